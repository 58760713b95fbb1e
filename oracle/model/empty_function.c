#include "oracle/model/empty_function.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/inst_query.h"
#include "oracle/model/linkage.h"

// How many instructions are looked at, which also bounds recursion.
enum { BUDGET = 2000 };

static bool does_nothing(const irv_function *function, int *budget);

static bool is_harmless(const irv_inst *inst, int *budget) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (intrinsic == IRV_INTRINSIC_LIFETIME_START || intrinsic == IRV_INTRINSIC_LIFETIME_END)
    return true;
  if (irv_inst_is_call(inst) && !intrinsic) return does_nothing(irv_call_function(inst), budget);
  if (inst->op.code != IRV_OP_STORE || inst->op.flags) return !irv_inst_has_side_effects(inst);
  const irv_inst *slot = irv_as_inst(irv_inst_operand(inst, 1));
  return slot && slot->op.code == IRV_OP_ALLOCA;
}

// Follows the one path from the entry. A function that branches counts as doing something.
static bool does_nothing(const irv_function *function, int *budget) {
  if (!function || !irv_is_followed(function)) return false;
  for (const irv_inst *inst = function->first->first; --*budget > 0 && is_harmless(inst, budget);) {
    if (inst->op.code == IRV_OP_RET) return true;
    if (!irv_inst_is_terminator(inst))
      inst = inst->next;
    else if (inst->op.code == IRV_OP_INVOKE || irv_inst_num_successors(inst) == 1)
      inst = irv_inst_successor(inst, 0)->first;
    else
      return false;
  }
  return false;
}

bool irv_registers_nothing(const irv_inst *call) {
  const irv_symbol *name = irv_call_callee(call)->name;
  int budget = BUDGET;
  return (irv_symbol_is(name, "__cxa_atexit") || irv_symbol_is(name, "atexit")) &&
         irv_call_num_arguments(call) && irv_type_is_int(call->value.type) &&
         does_nothing(irv_as_function(irv_strip_pointer_casts(irv_inst_operand(call, 0))), &budget);
}
