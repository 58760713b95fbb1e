// Instructions that allocate or access memory.
#include "checker/verifier/rules.h"

static bool is_one_of(irv_ordering ordering, irv_ordering a, irv_ordering b) {
  return ordering == a || ordering == b;
}

static bool atomic_size(irv_checker *c, const irv_type *type) {
  const uint64_t bits = irv_layout_bits(c->module->layout, type);
  IRV_REQUIRE(!type->scalable && bits >= 8 && !(bits & (bits - 1)), ATOMIC,
              "an atomic access must span a power of two of bytes");
  return true;
}

static bool allocation(irv_checker *c, const irv_inst *inst) {
  const irv_type *type = inst->op.type;
  const irv_value *count = irv_inst_operand(inst, 0);
  IRV_REQUIRE(type && irv_has_size(type), SIZED, "the allocated type has no size");
  IRV_REQUIRE_SINCE(22, irv_rule_type_can(c, type, IRV_CAN_BE_LOCAL), TARGET_TYPE,
                    "this target type cannot be on the stack");
  IRV_REQUIRE(irv_type_is_int(count->type), OPERAND_TYPE, "the count must be an integer");
  IRV_REQUIRE(irv_type_is_pointer(inst->value.type), RESULT_TYPE, "alloca gives a pointer");
  IRV_REQUIRE_SINCE(22,
                    inst->value.type->address_space == 5 ||
                        !irv_symbol_starts_with(c->module->triple, "amdgcn"),
                    RESULT_TYPE, "on amdgcn the stack is in address space 5");
  if (inst->op.flags & IRV_FLAG_SWIFTERROR) {
    IRV_REQUIRE_SINCE(15, irv_type_is_pointer(type) && irv_const_is_one(count), SWIFTERROR,
                      "a swifterror alloca holds one pointer");
    if (!irv_rule_swifterror_uses(c, &inst->value)) return false;
  }
  return irv_rule_type(c, type);
}

static bool load_or_store(irv_checker *c, const irv_inst *inst) {
  const bool loads = inst->op.code == IRV_OP_LOAD;
  const irv_type *type = loads ? inst->value.type : irv_inst_operand(inst, 0)->type;
  IRV_REQUIRE(irv_has_size(type), SIZED, "the accessed type has no size");
  if (inst->op.ordering == IRV_ORDER_NOT_ATOMIC) {
    IRV_REQUIRE(inst->op.scope == IRV_SCOPE_SYSTEM, ATOMIC, "only an atomic access has a scope");
    return true;
  }
  IRV_REQUIRE(!is_one_of(inst->op.ordering, loads ? IRV_ORDER_RELEASE : IRV_ORDER_ACQUIRE,
                         IRV_ORDER_ACQ_REL),
              ATOMIC, "a %s cannot be %s", irv_inst_name(inst),
              irv_ordering_name(inst->op.ordering));
  IRV_REQUIRE(irv_type_is_number(irv_type_scalar(type)) || irv_type_is_pointer_like(type), ATOMIC,
              "only numbers and pointers can be accessed atomically");
  return atomic_size(c, type);
}

static bool exchange(irv_checker *c, const irv_inst *inst) {
  const irv_type *type = irv_inst_operand(inst, 1)->type;
  const irv_type *result = inst->value.type;
  IRV_REQUIRE(inst->op.ordering >= IRV_ORDER_MONOTONIC &&
                  inst->op.failure_ordering >= IRV_ORDER_MONOTONIC &&
                  !is_one_of(inst->op.failure_ordering, IRV_ORDER_RELEASE, IRV_ORDER_ACQ_REL),
              ATOMIC, "both orderings must be monotonic or stronger, and failure cannot release");
  IRV_REQUIRE(irv_inst_operand(inst, 2)->type == type, OPERAND_TYPE,
              "the expected and the new value differ in type");
  IRV_REQUIRE(irv_type_is_int(type) || irv_type_is_pointer(type), ATOMIC,
              "cmpxchg takes an integer or a pointer");
  IRV_REQUIRE(result->kind == IRV_TYPE_STRUCT && result->num_members == 2 &&
                  result->members[0] == type && irv_type_is_bool(result->members[1]),
              RESULT_TYPE, "cmpxchg gives the old value and an i1");
  return atomic_size(c, type);
}

static bool read_modify_write(irv_checker *c, const irv_inst *inst) {
  const irv_type *type = irv_inst_operand(inst, 1)->type;
  const irv_rmw_info *info = &irv_rmws[inst->op.rmw];
  IRV_REQUIRE(inst->op.ordering >= IRV_ORDER_MONOTONIC, ATOMIC,
              "atomicrmw must be monotonic or stronger");
  const bool takes_lanes =
      (inst->op.flags & IRV_FLAG_ELEMENTWISE) || info->domain == IRV_DOMAIN_FLOAT ||
      (info->domain == IRV_DOMAIN_INT && c->llvm >= IRV_SINCE_VECTOR_ATOMICRMW);
  const irv_type *lane = takes_lanes ? irv_type_scalar(type) : type;
  IRV_REQUIRE(irv_domain_holds(info->domain, lane) &&
                  (irv_type_is_int(lane) || irv_type_is_float(lane) || irv_type_is_pointer(lane)),
              ATOMIC, "atomicrmw %s cannot take this type", info->name);
  IRV_REQUIRE(inst->value.type == type, RESULT_TYPE, "atomicrmw gives the old value");
  return atomic_size(c, type);
}

bool irv_rule_memory_access(irv_checker *c, const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  if (code == IRV_OP_FENCE) {
    IRV_REQUIRE(inst->op.ordering >= IRV_ORDER_ACQUIRE, ATOMIC,
                "a fence must be acquire or stronger");
    return true;
  }
  IRV_REQUIRE(inst->op.align && inst->op.align <= IRV_MAX_ALIGN, ALIGNMENT,
              "the alignment must be from 1 to 2^32");
  if (code == IRV_OP_ALLOCA) return allocation(c, inst);
  IRV_REQUIRE(irv_type_is_pointer(irv_inst_operand(inst, code == IRV_OP_STORE)->type), OPERAND_TYPE,
              "the address must be a pointer");
  if (inst->op.flags & IRV_FLAG_ELEMENTWISE) {
    const irv_type *type =
        code == IRV_OP_STORE ? irv_inst_operand(inst, 0)->type : inst->value.type;
    IRV_REQUIRE(irv_type_is_vector(type) && !type->scalable && inst->op.ordering &&
                    inst->op.ordering != IRV_ORDER_SEQ_CST,
                ATOMIC, "elementwise takes a fixed vector, and an ordering short of seq_cst");
  }
  if (code == IRV_OP_CMPXCHG) return exchange(c, inst);
  return code == IRV_OP_ATOMICRMW ? read_modify_write(c, inst) : load_or_store(c, inst);
}

bool irv_rule_swifterror_uses(irv_checker *c, const irv_value *value) {
  IRV_FOR_EACH_USE (use, value) {
    const irv_inst *user = irv_as_inst(use->user);
    const uint32_t index = irv_use_index(use);
    IRV_REQUIRE(user && (user->op.code == IRV_OP_LOAD ||
                         (user->op.code == IRV_OP_STORE && index == 1) ||
                         (irv_inst_is_call(user) &&
                          (index >= irv_call_num_arguments(user) ||
                           irv_call_argument_attr(user, index, IRV_ATTR_SWIFTERROR)))),
                SWIFTERROR, "a swifterror value is only loaded, stored to or passed as such");
  }
  return true;
}
