// What types may be made of.
#include "checker/verifier/rules.h"

enum { ANYWHERE = IRV_CAN_BE_GLOBAL | IRV_CAN_BE_LOCAL, ANY_COUNT = -1 };

// The target types that LLVM knows. The first name that is a prefix counts.
static const struct target_type {
  const char *prefix;
  unsigned abilities;
  int num_types;
  int num_numbers;
} target_types[] = {
    {"spirv.Image", ANYWHERE, ANY_COUNT, ANY_COUNT},
    {"spirv.SignedImage", ANYWHERE, ANY_COUNT, ANY_COUNT},
    {"spirv.", ANYWHERE | IRV_CAN_BE_ZERO, ANY_COUNT, ANY_COUNT},
    {"dx.", ANYWHERE, ANY_COUNT, ANY_COUNT},
    {"aarch64.svcount", IRV_CAN_BE_ZERO | IRV_CAN_BE_LOCAL, 0, 0},
    {"riscv.vector.tuple", IRV_CAN_BE_ZERO | IRV_CAN_BE_LOCAL, 1, 1},
    {"amdgcn.named.barrier", IRV_CAN_BE_GLOBAL, 0, 1},
    {"llvm.test.vectorelement", IRV_CAN_BE_LOCAL | IRV_CAN_BE_LANE, ANY_COUNT, ANY_COUNT},
    {"", 0, ANY_COUNT, ANY_COUNT},
};

static const struct target_type *target_type(const irv_type *type) {
  const struct target_type *row = target_types;
  while (*row->prefix && !irv_symbol_starts_with(type->name, row->prefix)) row++;
  return row;
}

bool irv_rule_type_can(irv_checker *c, const irv_type *type, irv_type_ability ability) {
  if (type->kind < IRV_TYPE_ARRAY) return true;
  irv_map_entry *known = irv_map_find(&c->facts, type);
  if (known) return known->number & ability;
  unsigned abilities = type->kind == IRV_TYPE_TARGET ? target_type(type)->abilities : ~0U;
  if (irv_type_is_aggregate(type)) {
    const uint32_t parts = type->kind == IRV_TYPE_ARRAY ? 1 : type->num_members;
    for (uint32_t i = 0; i < parts; i++)
      for (unsigned bit = IRV_CAN_BE_ZERO; bit <= IRV_CAN_BE_LANE; bit <<= 1)
        if (!irv_rule_type_can(c, irv_type_member(type, i), bit)) abilities &= ~bit;
  }
  irv_map_at(&c->facts, type)->number = abilities;
  return abilities & ability;
}

static bool can_be_member(const irv_type *type) {
  return type->kind > IRV_TYPE_TOKEN && type->kind != IRV_TYPE_FUNCTION;
}

static bool own_form(irv_checker *c, const irv_type *type) {
  const irv_type *element = type->element;
  switch (type->kind) {
  case IRV_TYPE_INT:
  case IRV_TYPE_BYTE:
    IRV_REQUIRE(type->bits - 1 < IRV_MAX_INT_BITS, TYPE_FORM, "an integer cannot have %u bits",
                type->bits);
    return true;
  case IRV_TYPE_VECTOR:
    IRV_REQUIRE(type->count - 1 < UINT32_MAX, TYPE_FORM, "a vector has 1 to 2^32 - 1 lanes");
    IRV_REQUIRE(
        irv_type_is_number(element) || irv_type_is_pointer(element) ||
            (element->kind == IRV_TYPE_TARGET && irv_rule_type_can(c, element, IRV_CAN_BE_LANE)),
        TYPE_FORM, "a vector holds only numbers or pointers");
    return true;
  case IRV_TYPE_ARRAY:
    IRV_REQUIRE(can_be_member(element) && element->kind != IRV_TYPE_X86_AMX, TYPE_FORM,
                "an array cannot hold this type");
    return true;
  case IRV_TYPE_STRUCT:
    for (uint32_t i = 0; i < type->num_members; i++)
      IRV_REQUIRE(can_be_member(type->members[i]), TYPE_FORM,
                  "field %u of a struct has a type that none can hold", i);
    return true;
  case IRV_TYPE_FUNCTION:
    IRV_REQUIRE(element->kind != IRV_TYPE_FUNCTION && element->kind != IRV_TYPE_LABEL &&
                    element->kind != IRV_TYPE_METADATA,
                TYPE_FORM, "a function cannot return a function, a label or metadata");
    for (uint32_t i = 0; i < type->num_members; i++)
      IRV_REQUIRE(
          irv_is_first_class(type->members[i]) &&
              (c->llvm < IRV_SINCE_NO_LABEL_ARGUMENTS || type->members[i]->kind != IRV_TYPE_LABEL),
          TYPE_FORM, "parameter %u has a type that no function can take", i);
    return true;
  case IRV_TYPE_TARGET: {
    const struct target_type *row = target_type(type);
    IRV_REQUIRE_SINCE(22,
                      row->num_types == ANY_COUNT || !irv_symbol_is(type->name, row->prefix) ||
                          (type->num_members == (uint32_t)row->num_types &&
                           type->count == (uint64_t)row->num_numbers),
                      TARGET_TYPE, "target(\"%s\") takes %d types and %d numbers", row->prefix,
                      row->num_types, row->num_numbers);
    return true;
  }
  default: return true;
  }
}

bool irv_rule_compound_type(irv_checker *c, const irv_type *type) {
  bool valid = true;
  IRV_PUSH(c->types, type);
  while (c->types.count) {
    const irv_type *next = IRV_POP(c->types);
    if (!irv_check_mark(c, next, IRV_MARK_SEEN)) continue;
    valid &= own_form(c, next);
    if (next->element) IRV_PUSH(c->types, next->element);
    for (uint32_t i = 0; i < next->num_members; i++) IRV_PUSH(c->types, next->members[i]);
  }
  return valid;
}
