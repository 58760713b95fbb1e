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

static bool takes_address(const irv_inst *user) {
  const irv_opcode code = user->op.code;
  return code == IRV_OP_ICMP || code == IRV_OP_PTRTOINT || code == IRV_OP_PTRTOADDR;
}

static bool may_yield_operand(const irv_inst *user) {
  const irv_opcode code = user->op.code;
  return !irv_inst_is_call(user) && code != IRV_OP_LOAD && code != IRV_OP_ATOMICRMW &&
         code != IRV_OP_CMPXCHG;
}

// What a function does with an argument, and with all that it computes from that.
typedef struct uses {
  bool hands_on;
  bool may_take_address; // itself, or in a callee
} uses;

// With `through_address`, numbers that are made of the address are followed too.
static uses uses_of(const irv_function *function, uint32_t argument, bool through_address) {
  IRV_VEC(const irv_value *) work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, irv_function_argument(function, argument));
  uses found = {0};
  while (work.count) {
    const irv_value *pointer = IRV_POP(work);
    IRV_FOR_EACH_USE (use, pointer) {
      const irv_inst *user = irv_as_inst(use->user);
      if (!user) continue;
      found.hands_on |= is_handed_on_at(user, pointer);
      found.may_take_address |=
          takes_address(user) || (irv_inst_is_call(user) && !irv_inst_intrinsic(user));
      if (may_yield_operand(user) && (through_address || !takes_address(user)) &&
          irv_map_add(&seen, user))
        IRV_PUSH(work, &user->value);
    }
  }
  irv_map_free(&seen);
  IRV_VEC_FREE(work);
  return found;
}

static const irv_attr *captures_of(const irv_function *function, uint32_t argument) {
  return irv_attr_find(irv_attrs_of_parameter(function->global.props.attrs, argument),
                       IRV_ATTR_CAPTURES);
}

bool irv_is_newly_captured(const irv_function *source, const irv_function *target) {
  for (uint32_t i = 0; i < target->num_arguments && i < source->num_arguments; i++)
    if (captures_of(target, i) && uses_of(target, i, false).hands_on &&
        !uses_of(source, i, false).hands_on)
      return true;
  return false;
}

bool irv_is_address_newly_captured(const irv_function *source, const irv_function *target) {
  for (uint32_t i = 0; i < target->num_arguments && i < source->num_arguments; i++) {
    const irv_attr *captures = captures_of(target, i);
    if (!captures || (captures->number & IRV_CAPTURE_ADDRESS) == IRV_CAPTURE_ADDRESS) continue;
    const uses before = uses_of(source, i, false);
    if (!before.hands_on && !before.may_take_address && uses_of(target, i, true).hands_on &&
        !uses_of(target, i, false).hands_on)
      return true;
  }
  return false;
}
