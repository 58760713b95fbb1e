#include "oracle/callers.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/support/map.h"
#include "oracle/refine.h"

// Says whether a call only reasons about its operands.
static bool is_hint(const irv_inst *call) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  // This one gives its operand back.
  if (intrinsic == IRV_INTRINSIC_PTR_ANNOTATION) return !call->value.uses;
  return intrinsic == IRV_INTRINSIC_ASSUME || intrinsic == IRV_INTRINSIC_OBJECTSIZE ||
         intrinsic == IRV_INTRINSIC_IS_CONSTANT || intrinsic == IRV_INTRINSIC_INVARIANT_START ||
         intrinsic == IRV_INTRINSIC_INVARIANT_END || intrinsic == IRV_INTRINSIC_VAR_ANNOTATION;
}

static bool has_address_taken(const irv_value *pointer, bool is_cast) {
  IRV_FOR_EACH_USE (use, pointer) {
    const irv_inst *user = irv_as_inst(use->user);
    const irv_operation *op = irv_operation_of(use->user);
    if (op && (op->code == IRV_OP_BITCAST || op->code == IRV_OP_ADDRSPACECAST) && !is_cast) {
      if (has_address_taken(use->user, true)) return true;
    } else if (user) {
      const bool calls_it = !is_cast && irv_inst_is_call(user) &&
                            irv_use_index(use) + 1 == user->value.num_operands &&
                            irv_call_function(user);
      if (!calls_it && !is_hint(user)) return true;
    } else if (irv_is_global(use->user) ||
               (use->user->kind != IRV_VALUE_BLOCK_ADDRESS && irv_const_is_used(use->user))) {
      return true;
    }
  }
  return false;
}

bool irv_has_address_taken(const irv_function *function) {
  return has_address_taken(irv_function_value(function), false);
}

bool irv_refine_stands_alone(const irv_function *function) {
  return !irv_global_is_local(&function->global) || irv_has_address_taken(function);
}

void irv_find_outer_callers(const irv_function *function, irv_callers *out) {
  irv_callers inner = {0};
  irv_map seen = {0};
  IRV_PUSH(inner, function);
  irv_map_add(&seen, function);
  for (size_t i = 0; i < inner.count; i++) {
    IRV_FOR_EACH_USE (use, irv_function_value(inner.items[i])) {
      const irv_inst *call = irv_as_inst(use->user);
      const irv_function *caller = call ? call->block->function : NULL;
      if (!caller || !irv_map_add(&seen, caller)) continue;
      irv_callers *list = irv_refine_stands_alone(caller) ? out : &inner;
      IRV_PUSH(*list, caller);
    }
  }
  IRV_VEC_FREE(inner);
  irv_map_free(&seen);
}
