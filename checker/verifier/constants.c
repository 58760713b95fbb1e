// Constants: their parts fit their types, and they stay within their module.
#include "checker/verifier/rules.h"

#include "checker/audit/audit.h"

const irv_value *irv_strip_casts_and_aliases(const irv_value *value) {
  irv_cycle_guard guard = {0};
  for (;;) {
    value = irv_strip_pointer_casts(value);
    if (value->kind != IRV_VALUE_ALIAS || !irv_operand(value, 0) || irv_cycle_found(&guard, value))
      return value;
    value = irv_operand(value, 0);
  }
}

bool irv_folds_to_number(const irv_value *value) {
  IRV_VEC(const irv_value *) pending = {0};
  irv_map seen = {0};
  bool folds = value->kind == IRV_VALUE_EXPR;
  IRV_PUSH(pending, value);
  while (folds && pending.count) {
    const irv_value *part = IRV_POP(pending);
    folds = irv_is_uniqued(part);
    for (uint32_t i = 0; i < part->num_operands; i++)
      if (irv_map_add(&seen, &part->operands[i])) IRV_PUSH(pending, irv_operand(part, i));
  }
  IRV_VEC_FREE(pending);
  irv_map_free(&seen);
  return folds;
}

static bool aggregate(irv_checker *c, const irv_value *constant) {
  const irv_type *type = constant->type;
  const uint64_t count = constant->kind == IRV_VALUE_SPLAT ? 1 : type->count;
  IRV_REQUIRE(constant->num_operands == count, CONSTANT_FORM,
              "a constant has another number of elements than its type");
  for (uint32_t i = 0; i < constant->num_operands; i++)
    IRV_REQUIRE(irv_operand(constant, i)->type == irv_type_member(type, i), CONSTANT_FORM,
                "element %u of a constant has the wrong type", i);
  return true;
}

static bool expression(irv_checker *c, const irv_value *constant) {
  const irv_operation *op = irv_operation_of(constant);
  const irv_opcode_info *info = &irv_opcodes[op->code];
  IRV_REQUIRE(info->form != IRV_FORM_CALL && op->code != IRV_OP_PHI && op->code != IRV_OP_ALLOCA &&
                  !(info->traits &
                    (IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD | IRV_TRAIT_READS | IRV_TRAIT_WRITES)),
              CONSTANT_FORM, "%s cannot be a constant expression", info->name);
  IRV_REQUIRE(
      constant->num_operands >= info->min_operands && constant->num_operands <= info->max_operands,
      OPERAND_COUNT, "a constant %s cannot have %u operands", info->name, constant->num_operands);
  return irv_rule_operation(c, constant, op);
}

static bool block_address(irv_checker *c, const irv_value *constant) {
  const irv_function *function = irv_as_function(irv_operand(constant, 0));
  const irv_block *block = irv_as_block(irv_operand(constant, 1));
  IRV_REQUIRE(function && block && block->function == function, BLOCK_ADDRESS,
              "blockaddress names a block that is not in its function");
  IRV_REQUIRE(block != function->first || !irv_const_is_used(constant), BLOCK_ADDRESS,
              "the entry block's address is taken");
  return true;
}

static bool signed_pointer(irv_checker *c, const irv_value *constant) {
  for (uint32_t i = 0; i < constant->num_operands; i++) {
    const irv_value *part = irv_operand(constant, i);
    if (i == 1 || i == 2)
      IRV_REQUIRE(part->kind == IRV_VALUE_INT && part->type->bits == 32 * i, PTRAUTH,
                  "operand %u of ptrauth must be an i%u number", i, 32 * i);
    else
      IRV_REQUIRE(irv_type_is_pointer(part->type) && (i || part->type == constant->type), PTRAUTH,
                  "operand %u of ptrauth must be a pointer", i);
  }
  return true;
}

static bool own_form(irv_checker *c, const irv_value *constant) {
  const irv_type *type = constant->type;
  if (!irv_rule_type(c, type)) return false;
  for (uint32_t i = 0; i < constant->num_operands; i++)
    IRV_REQUIRE(irv_is_constant(irv_operand(constant, i)) ||
                    constant->kind == IRV_VALUE_BLOCK_ADDRESS,
                CONSTANT_FORM, "a constant is built on a value that is none");
  switch (constant->kind) {
  case IRV_VALUE_PLACEHOLDER:
    return irv_check_fail(c, IRV_INV_UNRESOLVED, "a forward reference was never resolved");
  case IRV_VALUE_NULL:
    IRV_REQUIRE(type->kind != IRV_TYPE_TARGET || irv_rule_type_can(c, type, IRV_CAN_BE_ZERO),
                TARGET_TYPE, "target(\"%s\") has no zeroinitializer", type->name->data);
    return true;
  case IRV_VALUE_AGGREGATE:
  case IRV_VALUE_SPLAT: return aggregate(c, constant);
  case IRV_VALUE_EXPR: return expression(c, constant);
  case IRV_VALUE_BLOCK_ADDRESS: return block_address(c, constant);
  case IRV_VALUE_DSO_LOCAL_EQUIVALENT:
  case IRV_VALUE_NO_CFI: {
    const irv_global *global = irv_as_global(irv_operand(constant, 0));
    IRV_REQUIRE(global && (constant->kind == IRV_VALUE_NO_CFI ||
                           global->value_type->kind == IRV_TYPE_FUNCTION),
                CONSTANT_FORM, "no_cfi takes a global, and dso_local_equivalent a function");
    return true;
  }
  case IRV_VALUE_PTRAUTH: return signed_pointer(c, constant);
  default: return true;
  }
}

// Checks a leaf at once, and queues anything else that is new.
static void reach(irv_checker *c, const irv_value *constant) {
  const irv_global *global = irv_as_global(constant);
  if (global) {
    if (global->module != c->module)
      irv_check_fail(c, IRV_INV_OPERAND_SCOPE, "@%s is in another module",
                     constant->name ? constant->name->data : "(unnamed)");
  } else if (constant->kind == IRV_VALUE_INT) {
    irv_rule_type(c, constant->type);
  } else if (irv_is_constant(constant) && irv_check_mark(c, constant, IRV_MARK_SEEN)) {
    IRV_PUSH(c->values, constant);
  }
}

void irv_rule_constant(irv_checker *c, const irv_value *constant) {
  reach(c, constant);
  while (c->values.count) {
    const irv_value *next = IRV_POP(c->values);
    if (c->groups & IRV_CHECK_LINKS) irv_audit_operands(c, next);
    own_form(c, next);
    for (uint32_t i = 0; i < next->num_operands; i++) reach(c, irv_operand(next, i));
  }
}
