// Makers of arithmetic, comparisons, casts and selects, drawn from the opcode table. All work on
// vectors as on scalars.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_binary;
irv_gen_maker irv_gen_compare;
irv_gen_maker irv_gen_negation; // fneg, `0 - x` or `x ^ -1`
irv_gen_maker irv_gen_select;
irv_gen_maker irv_gen_short_circuit; // a select that stands for && or ||
irv_gen_maker irv_gen_cast;
irv_gen_maker irv_gen_bitcast;
irv_gen_maker irv_gen_freeze;
irv_gen_maker irv_gen_extract_value;
irv_gen_maker irv_gen_insert_value;
irv_gen_action irv_gen_assume;

// Returns the flags that an instruction could gain in this case. `type` is what it computes on.
irv_flags irv_gen_possible_flags(const irv_gen *g, irv_opcode code, const irv_type *type);

// Returns a random subset of those.
irv_flags irv_gen_flags(irv_gen *g, irv_opcode code, const irv_type *type);

// Returns a binary opcode for `type`. With `total`, it is one that is defined on all operands.
irv_opcode irv_gen_binary_opcode(irv_gen *g, const irv_type *type, bool total);

// Returns a predicate for operands of `type`.
irv_predicate irv_gen_predicate(irv_gen *g, const irv_type *type);

// Each writes that instruction with random flags, and puts it in scope.
irv_value *irv_gen_emit_binary(irv_gen *g, irv_opcode code, irv_value *left, irv_value *right);
irv_value *irv_gen_emit_compare(irv_gen *g, irv_predicate predicate, irv_value *left,
                                irv_value *right);
irv_value *irv_gen_emit_cast(irv_gen *g, irv_opcode code, irv_value *value, const irv_type *to);
irv_value *irv_gen_emit_select(irv_gen *g, irv_value *condition, irv_value *if_true,
                               irv_value *if_false);

// Writes a binary instruction with exactly these flags and a constant on the right, and puts it in
// scope.
irv_value *irv_gen_emit_by(irv_gen *g, irv_opcode code, irv_flags flags, irv_value *left,
                           uint64_t right);
