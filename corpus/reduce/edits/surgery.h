// What the reducer's edits are built from.
#pragma once

#include "corpus/reduce/edits/edit.h"
#include "ir/support/map.h"

typedef IRV_VEC(irv_inst *) irv_insts;

// Returns a function's instructions in order. The caller releases the list.
irv_insts irv_insts_of(const irv_function *function);

// Returns instruction number `index`.
irv_inst *irv_inst_at(const irv_function *function, size_t index);

// Says whether a value of this type can be an argument, a result or a constant.
bool irv_is_plain_type(const irv_type *type);

// Says whether the function's type may change: nothing uses it.
bool irv_may_change_signature(const irv_function *function);

// Returns a new declaration of `type` that has the function's properties, and stands before it.
irv_function *irv_function_successor(irv_function *function, const irv_type *type);

// Erases a function, and gives its name to `successor`, which it returns.
irv_function *irv_function_hand_over(irv_function *function, irv_function *successor);

// Likewise, having first moved its blocks there.
irv_function *irv_hand_over_body(irv_function *function, irv_function *successor);

// Gives an argument's name and uses to one of the successor's.
void irv_hand_over_argument(irv_value *argument, irv_value *successor);

// Returns the function with the result type `result`, without its unused arguments, and with
// `count` new last ones of these types.
irv_function *irv_change_signature(irv_function *function, const irv_type *result,
                                   const irv_type *const *extra, size_t count);

// Returns simple constant number `choice` (0, 1 or -1) that may stand for `value` in every use
// without being sure to be undefined behaviour. Returns NULL if there is none.
irv_value *irv_harmless_constant(const irv_value *value, unsigned choice);

// Likewise for one use.
irv_value *irv_harmless_operand(const irv_use *use, unsigned choice);

enum { IRV_NUM_SIMPLE_CONSTANTS = 3 };

// Adds to `set` the instructions that are dead now. A fault may need them, so they are left to
// edits of their own.
void irv_note_dead(const irv_function *function, irv_map *set);

// Erases what has died since, and then the unused arguments. Releases `set`.
irv_function *irv_sweep(irv_function *function, irv_map *set);

// Removes unreachable blocks and needless phis, and joins blocks that follow each other. Phis may
// still have entries for edges that are gone.
void irv_tidy_blocks(irv_function *function);
