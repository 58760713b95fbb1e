// What the generator knows while it writes a case. Code is made on demand: whoever needs a value of
// some type asks for one, with `fuel` for about that many new instructions, and gets either one
// that is in scope or a new one. So nearly all code is live, and all of it is valid.
#pragma once

#include "generator/engine/feature.h"
#include "generator/target.h"
#include "ir/core/build.h"
#include "ir/core/constant.h"
#include "ir/support/vec.h"

enum {
  IRV_GEN_MAX_ARGUMENTS = 6,
  IRV_GEN_MAX_GLOBALS = 4,
  IRV_GEN_MAX_HELPERS = 4,
  IRV_GEN_MAX_LANES = 16,
  IRV_GEN_MAX_SOURCE_TYPES = 8,
  IRV_GEN_RECENT = 6,
  IRV_GEN_WINDOW = 24, // how many of the latest values are candidates for reuse
  IRV_GEN_MAX_VISIBLE = IRV_GEN_MAX_ARGUMENTS + IRV_GEN_MAX_GLOBALS + IRV_GEN_WINDOW,
  // What a function takes for granted of a pointer argument, in bytes.
  IRV_GEN_ARGUMENT_EXTENT = 32,
  IRV_GEN_ARGUMENT_ALIGN = 8,
};

// A value in scope, with what keeps its uses defined. Zero is "not known" throughout.
typedef struct irv_gen_slot {
  irv_value *value;
  uint32_t
      extent; // a pointer: the bytes that can be accessed from it; an integer: it is below this
  uint32_t before; // a pointer: the bytes of its object that lie before it
  uint32_t align;
  bool read_only;
} irv_gen_slot;

// The function being written. Its arguments are placeholders, added as they are wanted, so its type
// is known only at the end.
typedef struct irv_gen_body {
  irv_position at;
  irv_block *entry;
  IRV_VEC(irv_block *) blocks;
  IRV_VEC(irv_gen_slot) scope; // each dominates `at`
  irv_gen_slot arguments[IRV_GEN_MAX_ARGUMENTS];
  uint32_t num_arguments;
  const irv_type *result;
  irv_function *function; // once there is one, no argument is added
  unsigned call_depth;    // 0 in the case's main function
  unsigned loop_depth;
  unsigned branch_depth;
  bool unwinds; // it needs a personality
} irv_gen_body;

// A loop's counter: `start`, then `counter = counter step_code step` while the test holds.
typedef struct irv_gen_count {
  const irv_type *type; // NULL for none
  uint64_t start, step, bound;
  irv_opcode step_code;
  irv_flags flags;         // those of the step that hold on every turn
  irv_predicate predicate; // true to go on
  bool tests_next;         // the stepped value is compared, not the counter
  bool tests_first;        // the test comes before the body
  uint32_t extent;         // the counter stays below this in the body; 0 if it is large
} irv_gen_count;

// A type of the IR, and what debug info calls it.
typedef struct irv_gen_source_type {
  const irv_type *type;
  irv_md_node *node;
} irv_gen_source_type;

typedef struct irv_gen {
  irv_context *context;
  irv_module *module;
  unsigned llvm;
  irv_rng rng;
  uint64_t number; // of the case
  irv_gen_features features;
  irv_gen_features focus;
  irv_gen_features owed; // of the focus, what the case has none of yet
  uint64_t muted;        // a bit for each binary opcode or kind of intrinsic that this case avoids
  bool careful;          // each division and shift must be defined whatever its operands are
  unsigned flag_percent;
  irv_flags usual_flags; // on nearly all that can carry them, as in one compiler's output
  unsigned effect_percent;
  unsigned
      constant_percent; // how often a constant stands where an input would, for folders to fold
  size_t made;          // instructions so far
  // The few types that the case keeps to, so that its values can meet.
  const irv_type *bool_type;
  const irv_type *pointer_type;
  const irv_type *int_types[3];
  const irv_type *float_types[2];
  uint32_t lanes[2];
  irv_value *recent[IRV_GEN_RECENT]; // scalar constants lately used
  size_t num_recent;                 // ever added
  irv_gen_slot globals[IRV_GEN_MAX_GLOBALS];
  uint32_t num_globals;
  irv_function *helpers[IRV_GEN_MAX_HELPERS];
  uint32_t num_helpers;
  uint32_t num_names; // given to the case's own globals
  irv_gen_source_type source_types[IRV_GEN_MAX_SOURCE_TYPES];
  uint32_t num_source_types;
  irv_gen_count last_count;
  irv_gen_body body;
} irv_gen;

// Says whether the case has all of these features.
static inline bool irv_gen_has(const irv_gen *g, irv_gen_features features) {
  return (g->features & features) == features;
}

// Shorthands for the case's random numbers. Draw at most once in a list of arguments.
static inline uint32_t irv_gen_below(irv_gen *g, size_t bound) {
  return irv_rng_below(&g->rng, bound);
}
static inline bool irv_gen_percent(irv_gen *g, unsigned percent) {
  return irv_rng_percent(&g->rng, percent);
}
static inline bool irv_gen_maybe(irv_gen *g, irv_gen_features features, unsigned percent) {
  return irv_gen_has(g, features) && irv_gen_percent(g, percent);
}
#define IRV_GEN_PICK(g, array) ((array)[irv_gen_below(g, IRV_COUNT_OF(array))])

// Takes a random part of `*fuel` out of it, and returns that.
static inline unsigned irv_gen_share(irv_gen *g, unsigned *fuel) {
  const unsigned part = irv_gen_below(g, *fuel + 1);
  *fuel -= part;
  return part;
}

// Says whether a value is a real constant, which the placeholder of an argument is not.
static inline bool irv_gen_is_constant(const irv_value *value) {
  return value->kind > IRV_VALUE_PLACEHOLDER;
}

// Starts a case that is written into `module`, and draws its types and leanings.
void irv_gen_start(irv_gen *g, irv_module *module, unsigned llvm, irv_rng rng,
                   irv_gen_features features);

// Puts a new instruction's value in scope, and returns it.
irv_value *irv_gen_keep(irv_gen *g, irv_value *value);

// As irv_gen_keep(), with what is known of it.
irv_gen_slot irv_gen_keep_slot(irv_gen *g, irv_gen_slot slot);

// Stores the values of `type` that can be reused here, or those of any type if it is NULL, the
// latest last. Returns how many.
size_t irv_gen_visible(const irv_gen *g, const irv_type *type,
                       irv_gen_slot slots[IRV_GEN_MAX_VISIBLE]);

// Adds an argument. The slot's value is NULL if the function can take no more.
irv_gen_slot irv_gen_add_argument(irv_gen *g, const irv_type *type);

// Writes `stem`, a number and a NUL, several times faster than snprintf(). Returns the NUL's place.
char *irv_gen_spell(char *at, const char *stem, uint64_t number);

// Returns a new name for one of the case's own globals.
const irv_symbol *irv_gen_own_name(irv_gen *g, const char *stem);

// Goes on writing in a block that is in no function yet.
void irv_gen_enter(irv_gen *g, irv_block *block);

// Starts a function's body. The caller saves any body that is under way.
void irv_gen_open(irv_gen *g, const irv_type *result, unsigned call_depth);

// Makes the function, with the arguments that it has now, unless it is made already.
irv_function *irv_gen_seal(irv_gen *g, const irv_symbol *name);

// Gives the sealed function its blocks, each of which must be terminated, and returns it.
irv_function *irv_gen_close(irv_gen *g);
