// Rewrites IR into what the interpreter and the encoder understand. A scalable vector becomes the
// fixed one that it is on one machine, and an intrinsic that meanings.h lists becomes generic
// instructions.
#pragma once

#include "ir/core/module.h"
#include "ir/support/map.h"
#include "oracle/lower/repeated_undef.h"

// What a machine decides about its vectors.
typedef struct irv_vector_unit {
  uint32_t vscale; // a power of two; 0 leaves scalable vectors as they are
  // llvm.experimental.get.vector.length shares the last two iterations' work evenly, as RISC-V
  // allows, rather than filling the first.
  bool splits_tail;
  bool is_real; // machine code is run on it, which calls no function but those that the IR calls
} irv_vector_unit;

// What some functions, with all that they reach, need of lowering. A zeroed one has seen nothing.
typedef struct irv_lowering_needs {
  bool vscale;               // something depends on it
  bool scalable_values;      // and not only through llvm.vscale and addresses
  bool vector_length;        // something depends on `splits_tail`
  bool intrinsics;           // an intrinsic has its meaning in meanings.h
  bool rests_on_context;     // a global's meaning depends on code that is not reached
  const irv_function *first; // that was surveyed
  irv_map reached;           // constants, and the names of the globals among them
} irv_lowering_needs;

// Adds what `function` and all that it reaches need.
void irv_lowering_survey(irv_lowering_needs *needs, const irv_function *function);

// Releases the storage.
void irv_lowering_needs_free(irv_lowering_needs *needs);

// Returns a copy of as much of `module` as the surveyed functions' meaning depends on.
irv_module *irv_lowering_copy(const irv_lowering_needs *needs, const irv_module *module);

// Lowers a module in place. Where the rules are unsettled, a source gets the laxest and a target
// the mildest: `target` is the one function that is a target, unless `all_are_targets`. Returns
// NULL, or the name of what cannot be lowered, and then the module is fit only to be destroyed. It
// adds to `repeated`, unless that is NULL.
const char *irv_lower_for_machine(irv_module *module, irv_vector_unit unit,
                                  const irv_function *target, bool all_are_targets,
                                  irv_repeated_undefs *repeated);

// The values of vscale that a function may meet: powers of two, if `most` is not 0.
typedef struct irv_vscale_range {
  uint32_t least;
  uint32_t most; // 0 if there is no limit
} irv_vscale_range;

// Returns what `vscale_range` and the function's target features allow.
irv_vscale_range irv_vscale_range_of(const irv_function *function);

// Returns the least vscale that a list of RISC-V features, such as "+v,+zvl256b", promises.
uint32_t irv_least_vscale_of_features(const char *features);

// Says whether a range holds `vscale`.
static inline bool irv_vscale_range_holds(irv_vscale_range range, uint32_t vscale) {
  return vscale >= range.least && (!range.most || vscale <= range.most);
}
