// Variants: code that is a copy of other code but for one small difference. A pass that takes the
// two for equal, or keeps what only one of them promises, is wrong.
#pragma once

#include "generator/engine/demand.h"

// Makes the variant of a value in scope.
irv_gen_maker irv_gen_variant;

// Writes the variant of an instruction in scope, and returns it. Returns NULL for a value that has
// none.
irv_value *irv_gen_variant_of(irv_gen *g, const irv_value *value);

// Likewise for a variant that differs in an operand, which is no constant, and perhaps in its
// flags.
irv_value *irv_gen_counterpart_of(irv_gen *g, const irv_value *value);

// Likewise for a variant that differs in a flag, a fact or a poison lane, which either of the two
// may get.
irv_value *irv_gen_rival_of(irv_gen *g, irv_value *value);

// Writes a variant of the instructions of a terminated block, if they can be copied, and returns
// whether they could. Each of `values` that is one of them is replaced by its copy.
bool irv_gen_variant_block(irv_gen *g, const irv_block *block, irv_value **values, size_t count);

// Makes one small change to an instruction that is in a block: to a flag, fact, predicate,
// constant, opcode, or the order of its operands. Returns it, or the one that replaced it, which
// frees it; NULL if nothing was changed.
irv_inst *irv_gen_tweak(irv_gen *g, irv_inst *inst);

// Says whether an operand can be any value of its type, and the generator handles that type.
bool irv_gen_operand_is_free(const irv_inst *inst, uint32_t index);

// Returns a constant for a free operand, like `model` if that is not NULL, that does not make the
// instruction undefined at once.
irv_value *irv_gen_constant_for(irv_gen *g, const irv_inst *inst, uint32_t index, irv_value *model);
