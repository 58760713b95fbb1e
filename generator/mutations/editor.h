// What the kinds of edit are written with. A kind offers its edits in a fixed order, and makes the
// one that is wanted. With none wanted it changes nothing, and so only counts them.
#pragma once

#include "generator/engine/constants.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/release.h"

typedef struct irv_editor {
  irv_context *context;
  irv_function *function; // follows it if it is replaced
  irv_inst *inst;
  unsigned llvm;
  uint32_t wanted, offered;
  bool has_failed;        // the wanted edit could not be made, and the function was not replaced
  const char *usual_form; // what the instruction or function now is, if passes mostly take that too
} irv_editor;

// Offers edits at the editor's instruction. Returns true once it has made the wanted one.
typedef bool irv_edit_kind(irv_editor *e);

// Offers one edit, which the statements make.
#define IRV_OFFER(e, ...) \
  do { \
    if ((e)->offered++ == (e)->wanted) { \
      __VA_ARGS__; \
      return true; \
    } \
  } while (0)

#define IRV_FOR_EACH_INST_OF(inst, function) \
  IRV_FOR_EACH_BLOCK (inst##_block, function) \
    IRV_FOR_EACH_INST_SAFE (inst, inst##_block)

// operations.c
irv_edit_kind irv_edit_flags, irv_edit_opcode, irv_edit_signedness, irv_edit_form;
// numbers.c
irv_edit_kind irv_edit_constant, irv_edit_magnitude, irv_edit_constants_together, irv_edit_lane;
// operands.c
irv_edit_kind irv_edit_operand, irv_edit_wrapping, irv_edit_uses;
// shapes.c
irv_edit_kind irv_edit_widths, irv_edit_vectors, irv_edit_shuffle;
// effects.c
irv_edit_kind irv_edit_access, irv_edit_added_access, irv_edit_added_call, irv_edit_order;
// promises.c
irv_edit_kind irv_edit_attributes, irv_edit_signature;
// origins.c
irv_edit_kind irv_edit_origins, irv_edit_globals;
// flow.c
irv_edit_kind irv_edit_edges, irv_edit_flow;

// Says whether code may be put before an instruction.
bool irv_is_open(const irv_inst *inst);

// Says whether an operand may be any value of its type, which is of numbers or pointers.
bool irv_is_free_operand(const irv_inst *inst, uint32_t index);

// Returns the instruction before which an operand must be ready: for a phi, its block's last.
irv_inst *irv_place_of_operand(irv_inst *inst, uint32_t index);

enum { IRV_MOST_NEARBY = 6 };

// Stores values of `type` that can be used before `inst`, the nearest first and then arguments.
// Returns how many.
size_t irv_values_before(const irv_inst *inst, const irv_type *type,
                         irv_value *values[IRV_MOST_NEARBY]);

// Returns a new argument of the function; or for one in use, a load of a global before `inst`.
irv_value *irv_new_input(irv_editor *e, const irv_type *type, irv_inst *before);

// Returns an external variable of `type`, whose name starts with `stem`.
irv_value *irv_external_variable(irv_editor *e, const char *stem, const irv_type *type);

// Writes a call of an unknown function, whose name starts with `stem`, with these attributes. It
// takes `argument`, unless that is NULL.
void irv_call_declared(irv_editor *e, irv_position at, const char *stem, const irv_attr_list *attrs,
                       irv_value *argument);

// Writes a call of an intrinsic.
irv_value *irv_call_intrinsic(irv_editor *e, irv_position at, irv_intrinsic intrinsic,
                              const irv_type *const *overloads, irv_value *const *arguments);

// Says whether a function can take a landing pad.
bool irv_may_invoke(const irv_function *function);

// Makes a call an invoke, whose landing pad returns.
void irv_call_to_invoke(irv_editor *e, irv_inst *call);

// Puts `value` in the place of an instruction, which is erased.
void irv_supersede(irv_inst *inst, irv_value *value);

// Says whether `value` is an integer constant of at most 128 bits or a splat of one, and stores it.
bool irv_is_plain_int(const irv_value *value, irv_gen_bits *bits);
