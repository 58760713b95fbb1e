// The types of operands and results, for what instructions and constant expressions share.
#include "checker/verifier/rules.h"

static const char *const domain_names[] = {
    [IRV_DOMAIN_ANY] = "a value",
    [IRV_DOMAIN_INT] = "an integer",
    [IRV_DOMAIN_FLOAT] = "floating point",
    [IRV_DOMAIN_POINTER] = "a pointer",
    [IRV_DOMAIN_INT_OR_POINTER] = "an integer or a pointer",
    [IRV_DOMAIN_VOID] = "void",
};

static const irv_type *type_of(const irv_value *user, size_t index) {
  return user->operands[index].value->type;
}

static bool compare(irv_checker *c, const irv_value *user, const irv_operation *op) {
  IRV_REQUIRE(type_of(user, 0) == type_of(user, 1), OPERAND_TYPE,
              "the compared values differ in type");
  IRV_REQUIRE((op->code == IRV_OP_ICMP) == (op->predicate >= IRV_ICMP_EQ) &&
                  op->predicate <= IRV_ICMP_SLE,
              PREDICATE, "the predicate is not one of %s", irv_opcodes[op->code].name);
  IRV_REQUIRE(irv_type_is_bool(irv_type_scalar(user->type)) &&
                  irv_same_lanes(user->type, type_of(user, 0)),
              RESULT_TYPE, "a comparison gives an i1 for each lane");
  return true;
}

static bool cast(irv_checker *c, const irv_value *user, const irv_operation *op) {
  const irv_type *from = type_of(user, 0);
  IRV_REQUIRE(irv_cast_is_valid(op->code, from, user->type), CAST,
              "%s cannot convert between these types", irv_opcodes[op->code].name);
  if (op->code != IRV_OP_PTRTOADDR) return true;
  const uint32_t bits =
      irv_layout_pointer(c->module->layout, irv_type_scalar(from)->address_space)->index_bits;
  IRV_REQUIRE(irv_type_scalar(user->type)->bits == bits, CAST,
              "ptrtoaddr must give the address's %u bits", bits);
  return true;
}

static bool selection(irv_checker *c, const irv_value *user) {
  const irv_type *condition = type_of(user, 0);
  IRV_REQUIRE(irv_type_is_bool(irv_type_scalar(condition)) &&
                  (!irv_type_is_vector(condition) || irv_same_lanes(condition, type_of(user, 1))),
              OPERAND_TYPE, "the condition must be an i1, or one for each lane");
  IRV_REQUIRE(type_of(user, 1) == type_of(user, 2), OPERAND_TYPE, "the two arms differ in type");
  IRV_REQUIRE(type_of(user, 1)->kind != IRV_TYPE_TOKEN, OPERAND_TYPE, "a token cannot be selected");
  IRV_REQUIRE(user->type == type_of(user, 1), RESULT_TYPE, "the result's type is not the arms'");
  return true;
}

static bool gep(irv_checker *c, const irv_value *user, const irv_operation *op) {
  const irv_type *type = op->type;
  IRV_REQUIRE(type && type->sized, SIZED, "getelementptr steps over a type without a size");
  if (!irv_rule_type(c, type)) return false;
  IRV_REQUIRE_SINCE(19, type->kind != IRV_TYPE_STRUCT || !type->has_scalable, SIZED,
                    "getelementptr cannot step over a struct with a scalable vector");
  const irv_type *lanes = type_of(user, 0);
  for (uint32_t i = 1; i < user->num_operands; i++) {
    const irv_type *index = type_of(user, i);
    IRV_REQUIRE(irv_type_is_int_like(index), INDEX, "index %u is no integer", i);
    if (irv_type_is_vector(index)) {
      IRV_REQUIRE(!irv_type_is_vector(lanes) || irv_same_lanes(lanes, index), INDEX,
                  "index %u has another number of lanes", i);
      lanes = index;
    }
    if (i == 1) continue;
    IRV_REQUIRE(type->kind != IRV_TYPE_STRUCT ||
                    (irv_type_scalar(index)->bits == 32 && !index->scalable),
                INDEX, "index %u, of a struct, must be an i32", i);
    type = irv_gep_step(type, irv_operand(user, i));
    IRV_REQUIRE(type, INDEX, "index %u leads to no element", i);
  }
  IRV_REQUIRE(irv_type_scalar(user->type) == irv_type_scalar(type_of(user, 0)) &&
                  irv_same_lanes(user->type, lanes),
              RESULT_TYPE, "the result must be the base's kind of pointer, for each lane");
  return true;
}

static bool lane_access(irv_checker *c, const irv_value *user, bool inserts) {
  const irv_type *vector = type_of(user, 0);
  IRV_REQUIRE(irv_type_is_vector(vector), OPERAND_TYPE, "the first operand must be a vector");
  IRV_REQUIRE(!inserts || type_of(user, 1) == vector->element, OPERAND_TYPE,
              "the value is not of the vector's element type");
  IRV_REQUIRE(irv_type_is_int(type_of(user, inserts ? 2 : 1)), INDEX, "the index is no integer");
  IRV_REQUIRE(user->type == (inserts ? vector : vector->element), RESULT_TYPE,
              "the result's type does not follow from the vector's");
  return true;
}

static bool is_unspecified(const irv_value *value) {
  return value->kind == IRV_VALUE_UNDEF || value->kind == IRV_VALUE_POISON;
}

static bool shuffle(irv_checker *c, const irv_value *user) {
  const irv_type *vector = type_of(user, 0);
  const irv_value *mask = irv_operand(user, 2);
  IRV_REQUIRE(irv_type_is_vector(vector) && vector == type_of(user, 1), OPERAND_TYPE,
              "shufflevector takes two vectors of one type");
  IRV_REQUIRE(irv_type_is_vector(mask->type) && irv_is_int_of(mask->type->element, 32) &&
                  mask->type->scalable == vector->scalable,
              SHUFFLE_MASK, "the mask must be a vector of i32, scalable if the others are");
  IRV_REQUIRE(mask->kind == IRV_VALUE_NULL || mask->kind == IRV_VALUE_AGGREGATE ||
                  is_unspecified(mask),
              SHUFFLE_MASK, "the mask must be a list of numbers");
  for (uint32_t i = 0; i < mask->num_operands; i++) {
    const irv_value *lane = irv_operand(mask, i);
    IRV_REQUIRE(is_unspecified(lane) || irv_folds_to_number(lane) ||
                    (lane->kind == IRV_VALUE_INT && irv_const_low_bits(lane) < 2 * vector->count),
                SHUFFLE_MASK, "lane %u of the mask names no lane of the vectors", i);
  }
  IRV_REQUIRE(irv_same_lanes(user->type, mask->type) && user->type->element == vector->element,
              RESULT_TYPE, "the result must have an element for each lane of the mask");
  return true;
}

static bool member_access(irv_checker *c, const irv_value *user, const irv_operation *op) {
  const irv_type *member =
      op->indices && op->indices->count ? irv_indexed_type(type_of(user, 0), op->indices) : NULL;
  IRV_REQUIRE(member && irv_type_is_aggregate(type_of(user, 0)), INDEX,
              "the indices lead to no member");
  const bool inserts = op->code == IRV_OP_INSERTVALUE;
  IRV_REQUIRE(!inserts || type_of(user, 1) == member, OPERAND_TYPE,
              "the value is not of the member's type");
  IRV_REQUIRE(user->type == (inserts ? type_of(user, 0) : member), RESULT_TYPE,
              "the result's type does not follow from the aggregate's");
  return true;
}

static bool bit_range(irv_checker *c, const irv_value *user, bool inserts) {
  const irv_type *part = inserts ? type_of(user, 1) : user->type;
  IRV_REQUIRE(irv_type_is_byte(type_of(user, 0)), OPERAND_TYPE,
              "the first operand must be of a byte type");
  IRV_REQUIRE(irv_type_is_number(part) || irv_type_is_pointer(part), OPERAND_TYPE,
              "a range of bits holds a number, a byte type or a pointer");
  const irv_type *offset = type_of(user, inserts ? 2 : 1);
  IRV_REQUIRE(irv_type_is_int(offset) && offset->bits == 32, INDEX, "the offset must be an i32");
  IRV_REQUIRE(!inserts || user->type == type_of(user, 0), RESULT_TYPE,
              "the result must have the first operand's type");
  return true;
}

bool irv_rule_operation(irv_checker *c, const irv_value *user, const irv_operation *op) {
  const irv_opcode_info *info = &irv_opcodes[op->code];
  if (info->form == IRV_FORM_CAST) return cast(c, user, op);
  IRV_REQUIRE(irv_domain_holds(info->operand, type_of(user, 0)), OPERAND_TYPE,
              "the first operand of %s must be %s", info->name, domain_names[info->operand]);
  switch (info->form) {
  case IRV_FORM_BINARY:
    IRV_REQUIRE(type_of(user, 0) == type_of(user, 1), OPERAND_TYPE,
                "the operands of %s differ in type", info->name);
    __attribute__((fallthrough));
  case IRV_FORM_UNARY:
    IRV_REQUIRE(user->type == type_of(user, 0), RESULT_TYPE,
                "the result of %s must have its operand's type", info->name);
    return true;
  case IRV_FORM_COMPARE: return compare(c, user, op);
  default: break;
  }
  switch (op->code) {
  case IRV_OP_SELECT: return selection(c, user);
  case IRV_OP_GEP: return gep(c, user, op);
  case IRV_OP_EXTRACTELEMENT: return lane_access(c, user, false);
  case IRV_OP_INSERTELEMENT: return lane_access(c, user, true);
  case IRV_OP_BITEXTRACT: return bit_range(c, user, false);
  case IRV_OP_BITINSERT: return bit_range(c, user, true);
  case IRV_OP_SHUFFLEVECTOR: return shuffle(c, user);
  case IRV_OP_EXTRACTVALUE:
  case IRV_OP_INSERTVALUE: return member_access(c, user, op);
  default: return true;
  }
}
