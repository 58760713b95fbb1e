#include "oracle/model/captures.h"

#include "ir/core/call.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"

static bool is_handed_on_at(const irv_inst *user, const irv_value *pointer) {
  switch (user->op.code) {
  case IRV_OP_RET: return true;
  case IRV_OP_STORE: return irv_inst_operand(user, 0) == pointer;
  case IRV_OP_ATOMICRMW: return irv_inst_operand(user, 1) == pointer;
  case IRV_OP_CMPXCHG: return irv_inst_operand(user, 2) == pointer;
  default: break;
  }
  for (uint32_t i = 0; irv_inst_is_call(user) && i < irv_call_num_arguments(user); i++) {
    const irv_attr *captures = irv_call_argument_attr(user, i, IRV_ATTR_CAPTURES);
    if (irv_inst_operand(user, i) == pointer && (!captures || captures->number)) return true;
  }
  return false;
}

static bool may_yield_operand(const irv_inst *user) {
  const irv_opcode code = user->op.code;
  return !irv_inst_is_call(user) && code != IRV_OP_LOAD && code != IRV_OP_ICMP &&
         code != IRV_OP_PTRTOINT && code != IRV_OP_PTRTOADDR && code != IRV_OP_ATOMICRMW &&
         code != IRV_OP_CMPXCHG;
}

static bool hands_on(const irv_function *function, uint32_t argument) {
  IRV_VEC(const irv_value *) work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, irv_function_argument(function, argument));
  bool does = false;
  while (work.count && !does) {
    const irv_value *pointer = IRV_POP(work);
    IRV_FOR_EACH_USE (use, pointer) {
      const irv_inst *user = irv_as_inst(use->user);
      if (!user) continue;
      does |= is_handed_on_at(user, pointer);
      if (may_yield_operand(user) && irv_map_add(&seen, user)) IRV_PUSH(work, &user->value);
    }
  }
  irv_map_free(&seen);
  IRV_VEC_FREE(work);
  return does;
}

bool irv_is_newly_captured(const irv_function *source, const irv_function *target) {
  for (uint32_t i = 0; i < target->num_arguments && i < source->num_arguments; i++)
    if (irv_attr_has(irv_attrs_of_parameter(target->global.props.attrs, i), IRV_ATTR_CAPTURES) &&
        hands_on(target, i) && !hands_on(source, i))
      return true;
  return false;
}
