// The constant folder. It shares no code with the oracle, which is what checks it.
#pragma once

#include "ir/core/inst.h"
#include "ir/core/intrinsic.h"

// An operation applied to operands.
typedef struct irv_fold_request {
  const irv_operation *op;
  irv_intrinsic intrinsic; // for a call, whose operands are then just its arguments
  const irv_type *type;    // of the result
  irv_value *const *operands;
  size_t count;
} irv_fold_request;

// Returns a constant that refines the result, or NULL if an operand is no constant or the folder
// does not know. Division by zero and the like are left alone, and so are undef operands.
irv_value *irv_fold(const irv_fold_request *request);

// As irv_fold(), for an instruction.
irv_value *irv_fold_inst(const irv_inst *inst);

// As irv_fold(), where every operand is one IRV_VALUE_INT and the result is an integer, or the pair
// of an overflow intrinsic.
irv_value *irv_fold_integers(const irv_fold_request *request);

// As irv_fold(), where every operand is one number, and one of them or the result is floating
// point.
irv_value *irv_fold_floats(const irv_fold_request *request);
