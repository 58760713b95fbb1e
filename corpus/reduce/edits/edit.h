// The reducer's edits. An edit names its place by position, so it applies to any copy of the code
// that it was listed for. Its result may be invalid or no lighter: the reducer checks both.
#pragma once

#include "ir/core/module.h"
#include "ir/support/vec.h"

typedef struct irv_edit irv_edit;

// An edit of a function returns it, or the function that took its place and name.
typedef irv_function *irv_function_edit(irv_function *function, const irv_edit *edit);
typedef void irv_module_edit(irv_module *module, const irv_edit *edit);

// One of the two functions is set. What the numbers mean is up to it.
struct irv_edit {
  irv_function_edit *on_function;
  irv_module_edit *on_module;
  uint32_t at; // an instruction or a global, in order from 0
  uint32_t count;
  uint32_t choice;
  irv_value *constant;
};

typedef IRV_VEC(irv_edit) irv_edits;

// Each appends the edits of one family, the boldest first.
// Globals, named metadata, debug info and the target. `focus`, which may be NULL, is to stay.
// `only_bold` leaves out those that only simplify a global which is in use.
void irv_list_module_edits(const irv_module *module, const irv_function *focus, bool only_bold,
                           irv_edits *edits);
// The unused parameters, convention and declared attributes of what is only called.
void irv_list_callee_edits(const irv_module *module, irv_edits *edits);
// Runs of instructions, ever shorter, and branches.
void irv_list_code_edits(const irv_function *function, irv_edits *edits);
// Single instructions that have side effects.
void irv_list_effect_removals(const irv_function *function, irv_edits *edits);
// Instructions that become the constants that `value_of` gives.
void irv_list_known_edits(const irv_function *function,
                          irv_value *(*value_of)(void *data, const irv_value *value), void *data,
                          irv_edits *edits);
// Narrower integers, and shorter vectors or none.
void irv_list_type_edits(const irv_function *function, irv_edits *edits);
// Plainer opcodes.
void irv_list_opcode_edits(const irv_function *function, irv_edits *edits);
// Flags, attributes, attachments, constants and arguments.
void irv_list_detail_edits(const irv_function *function, irv_edits *edits);

// Returns how much there is to read in a function, or a module. Each accepted edit lessens it.
uint64_t irv_function_weight(const irv_function *function);
uint64_t irv_module_weight(const irv_module *module);

// Erases the function declarations that nothing uses.
void irv_drop_unused_declarations(irv_module *module);
