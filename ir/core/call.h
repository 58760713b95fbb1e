// Questions about call, invoke and callbr. The arguments are the first operands.
#pragma once

#include "ir/core/attribute.h"
#include "ir/core/inst.h"
#include "ir/core/intrinsic.h"

// Says whether an instruction is a call, invoke or callbr.
static inline bool irv_inst_is_call(const irv_inst *inst) {
  return irv_opcodes[inst->op.code].form == IRV_FORM_CALL;
}

// Returns what is called: any pointer, or inline assembly.
static inline irv_value *irv_call_callee(const irv_inst *call) {
  return irv_inst_operand(call, call->value.num_operands - 1);
}

// Returns the function that is called, if the call is direct and their types agree; else NULL.
irv_function *irv_call_function(const irv_inst *call);

// Returns the intrinsic that an instruction calls. IRV_NOT_INTRINSIC for any other instruction.
irv_intrinsic irv_inst_intrinsic(const irv_inst *inst);

// Returns how many arguments a call has.
uint32_t irv_call_num_arguments(const irv_inst *call);

// Each returns the attribute of `kind` from the call, else from the function called, else NULL.
// Where both have one, both hold: a caller that needs the exact meaning reads the two lists.
const irv_attr *irv_call_result_attr(const irv_inst *call, irv_attr_kind kind);
const irv_attr *irv_call_argument_attr(const irv_inst *call, size_t index, irv_attr_kind kind);

// Says whether the call or the function called has this function attribute. A known intrinsic has
// its nounwind, willreturn, noreturn and speculatable even where its declaration omits them.
bool irv_call_has_attr(const irv_inst *call, irv_attr_kind kind);

// Returns how the call may access memory, by its attributes, its callee's and its bundles.
irv_memory_effects irv_call_effects(const irv_inst *call);
