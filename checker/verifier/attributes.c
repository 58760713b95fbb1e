// The attributes of parameters and results.
#include "checker/verifier/rules.h"

static const char *name_of(irv_attr_kind kind) { return irv_attr_kinds[kind].name; }

bool irv_rule_holds_floats(const irv_type *type) {
  while (type->kind == IRV_TYPE_ARRAY) type = type->element;
  if (type->kind != IRV_TYPE_STRUCT) return irv_type_is_float_like(type);
  for (uint32_t i = 0; i < type->num_members; i++)
    if (type->members[i] != type->members[0]) return false;
  return type->num_members && !type->name && irv_type_is_float_like(type->members[0]);
}

static bool suits_type(const irv_attr *attr, const irv_type *type) {
  switch (attr->kind) {
  case IRV_ATTR_ALLOCALIGN: return irv_type_is_int(type);
  case IRV_ATTR_SIGNEXT:
  case IRV_ATTR_ZEROEXT: return irv_type_is_int(type) || irv_type_is_byte(type);
  case IRV_ATTR_RANGE:
    return attr->num_bounds == 2 && attr->bounds[0]->type == irv_type_scalar(type);
  case IRV_ATTR_ALIGN: return irv_type_is_pointer_like(type);
  case IRV_ATTR_NOFPCLASS: return irv_rule_holds_floats(type);
  case IRV_ATTR_NOUNDEF: return !irv_type_is_void(type);
  case IRV_ATTR_ALLOCPTR:
  case IRV_ATTR_CAPTURES:
  case IRV_ATTR_DEAD_ON_RETURN:
  case IRV_ATTR_DEAD_ON_UNWIND:
  case IRV_ATTR_DEREFERENCEABLE:
  case IRV_ATTR_DEREFERENCEABLE_OR_NULL:
  case IRV_ATTR_INITIALIZES:
  case IRV_ATTR_NEST:
  case IRV_ATTR_NOALIAS:
  case IRV_ATTR_NONNULL:
  case IRV_ATTR_NOFREEOBJ:
  case IRV_ATTR_READNONE:
  case IRV_ATTR_READONLY:
  case IRV_ATTR_SWIFTERROR:
  case IRV_ATTR_WRITABLE: return irv_type_is_pointer(type);
  default:
    return irv_attr_kinds[attr->kind].form != IRV_ATTR_FORM_TYPE || irv_type_is_pointer(type);
  }
}

static bool ascending(const irv_attr *attr) {
  int64_t last = 0;
  for (uint32_t i = 0; i < attr->num_bounds; i++) {
    int64_t bound;
    if (!irv_const_to_int(attr->bounds[i], &bound) || (i && bound <= last)) return false;
    last = bound;
  }
  return attr->num_bounds;
}

static bool own_value(irv_checker *c, const irv_attr *attr) {
  switch (attr->kind) {
  case IRV_ATTR_ALIGN:
    IRV_REQUIRE(attr->number - 1 < UINT64_C(1) << 32 && !(attr->number & (attr->number - 1)),
                ALIGNMENT, "align takes a power of two up to 2^32");
    return true;
  case IRV_ATTR_BYVAL:
    IRV_REQUIRE_SINCE(22, irv_rule_type_can(c, attr->type, IRV_CAN_BE_LOCAL), TARGET_TYPE,
                      "this target type cannot be passed byval");
    __attribute__((fallthrough));
  case IRV_ATTR_BYREF:
  case IRV_ATTR_INALLOCA:
  case IRV_ATTR_PREALLOCATED:
    IRV_REQUIRE(attr->type->sized, SIZED, "%s takes a type with a size", name_of(attr->kind));
    IRV_REQUIRE_SINCE(19, irv_layout_alloc_size(c->module->layout, attr->type) <= UINT32_MAX,
                      ATTRIBUTE_VALUE, "%s takes less than 4 GiB", name_of(attr->kind));
    return irv_rule_type(c, attr->type);
  case IRV_ATTR_NOFPCLASS:
    IRV_REQUIRE(attr->number - 1 < IRV_FP_ALL, ATTRIBUTE_VALUE, "nofpclass has no valid class");
    return true;
  case IRV_ATTR_RANGE:
    IRV_REQUIRE(attr->bounds[0] != attr->bounds[1] || irv_const_is_null(attr->bounds[0]),
                ATTRIBUTE_VALUE, "a range's ends are equal only in the empty one, (0, 0)");
    return true;
  case IRV_ATTR_INITIALIZES:
    IRV_REQUIRE(ascending(attr), ATTRIBUTE_VALUE, "initializes takes separate ranges, in order");
    return true;
  default: return true;
  }
}

static bool no_conflict(irv_checker *c, const irv_attr_set *set) {
  static const irv_attr_kind pairs[][2] = {
      {IRV_ATTR_INALLOCA, IRV_ATTR_READONLY},  {IRV_ATTR_SRET, IRV_ATTR_RETURNED},
      {IRV_ATTR_ZEROEXT, IRV_ATTR_SIGNEXT},    {IRV_ATTR_READNONE, IRV_ATTR_READONLY},
      {IRV_ATTR_READNONE, IRV_ATTR_WRITEONLY}, {IRV_ATTR_READONLY, IRV_ATTR_WRITEONLY},
      {IRV_ATTR_WRITABLE, IRV_ATTR_READNONE},  {IRV_ATTR_WRITABLE, IRV_ATTR_READONLY},
      {IRV_ATTR_NOEXT, IRV_ATTR_ZEROEXT},      {IRV_ATTR_NOEXT, IRV_ATTR_SIGNEXT}};
  for (size_t i = 0; i < IRV_COUNT_OF(pairs); i++)
    IRV_REQUIRE(!irv_attr_has(set, pairs[i][0]) || !irv_attr_has(set, pairs[i][1]),
                ATTRIBUTE_CONFLICT, "%s and %s exclude each other", name_of(pairs[i][0]),
                name_of(pairs[i][1]));
  const int ways = irv_attr_has(set, IRV_ATTR_BYVAL) + irv_attr_has(set, IRV_ATTR_INALLOCA) +
                   irv_attr_has(set, IRV_ATTR_PREALLOCATED) + irv_attr_has(set, IRV_ATTR_NEST) +
                   irv_attr_has(set, IRV_ATTR_BYREF) +
                   (irv_attr_has(set, IRV_ATTR_SRET) || irv_attr_has(set, IRV_ATTR_INREG));
  IRV_REQUIRE(ways <= 1, ATTRIBUTE_CONFLICT, "a parameter is passed in two ways");
  IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_IMMARG) ||
                  set->count == 1U + irv_attr_has(set, IRV_ATTR_RANGE),
              ATTRIBUTE_CONFLICT, "immarg allows no other attribute but range");
  return true;
}

bool irv_rule_value_attributes(irv_checker *c, const irv_attr_set *set, const irv_type *type,
                               irv_attr_place place) {
  if (!set) return true;
  for (uint32_t i = 0; i < set->count; i++) {
    const irv_attr *attr = &set->items[i];
    IRV_REQUIRE(irv_attr_kinds[attr->kind].places & place, ATTRIBUTE_PLACE, "a %s cannot be %s",
                place == IRV_ON_RESULT ? "result" : "parameter", name_of(attr->kind));
    IRV_REQUIRE(suits_type(attr, type), ATTRIBUTE_TYPE, "%s does not suit the value's type",
                name_of(attr->kind));
    if (!own_value(c, attr)) return false;
  }
  return set->count < 2 || no_conflict(c, set);
}

// Says whether a bitcast between the two keeps every bit.
static bool same_bits(const irv_type *a, const irv_type *b) {
  const bool both_wide = (irv_type_is_vector(a) || a->kind == IRV_TYPE_X86_AMX) &&
                         (irv_type_is_vector(b) || b->kind == IRV_TYPE_X86_AMX);
  return a == b || (both_wide && irv_type_primitive_bits(a) == irv_type_primitive_bits(b));
}

static bool parameter(irv_checker *c, const irv_attr_list *list, const irv_type *type,
                      uint32_t index, irv_attr_owner owner) {
  const irv_attr_set *set = list->parameters[index];
  IRV_REQUIRE(owner == IRV_OWNER_INTRINSIC || !irv_attr_has(set, IRV_ATTR_IMMARG), ATTRIBUTE_PLACE,
              "only an intrinsic's parameter can be immarg");
  IRV_REQUIRE(owner != IRV_OWNER_FUNCTION || !irv_attr_has(set, IRV_ATTR_ELEMENTTYPE),
              ATTRIBUTE_PLACE, "only intrinsics and inline assembly take elementtype");
  IRV_REQUIRE(index < 2 || !irv_attr_has(set, IRV_ATTR_SRET), ATTRIBUTE_PLACE,
              "only the first or second parameter can be sret");
  IRV_REQUIRE(index + 1 == type->num_members || !irv_attr_has(set, IRV_ATTR_INALLOCA),
              ATTRIBUTE_PLACE, "only the last parameter can be inalloca");
  IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_RETURNED) ||
                  same_bits(type->members[index], type->element),
              ATTRIBUTE_TYPE, "a returned parameter must have the result's type");
  IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_WRITABLE) ||
                  (irv_effects_at(irv_attr_effects(list->function), IRV_MEMORY_ARGUMENT) &
                   IRV_ACCESS_WRITE),
              ATTRIBUTE_CONFLICT, "writable needs a function that may write its arguments");
  return irv_rule_value_attributes(c, set, type->members[index], IRV_ON_PARAMETER);
}

bool irv_rule_attributes(irv_checker *c, const irv_attr_list *list, const irv_type *type,
                         irv_attr_owner owner) {
  static const irv_attr_kind once[] = {IRV_ATTR_NEST,       IRV_ATTR_RETURNED,
                                       IRV_ATTR_SRET,       IRV_ATTR_SWIFTSELF,
                                       IRV_ATTR_SWIFTASYNC, IRV_ATTR_SWIFTERROR};
  if (!list || (owner == IRV_OWNER_FUNCTION && irv_map_get(&c->attr_types, list) == type))
    return true;
  unsigned seen = 0;
  for (uint32_t i = 0; i < IRV_MIN(list->num_parameters, type->num_members); i++) {
    if (!list->parameters[i]) continue;
    if (!parameter(c, list, type, i, owner)) return false;
    for (unsigned k = 0; k < IRV_COUNT_OF(once); k++) {
      if (!irv_attr_has(list->parameters[i], once[k])) continue;
      IRV_REQUIRE(!(seen >> k & 1), ATTRIBUTE_CONFLICT, "two parameters are %s", name_of(once[k]));
      seen |= 1U << k;
    }
  }
  if (!irv_rule_value_attributes(c, list->result, type->element, IRV_ON_RESULT) ||
      (list->function && !irv_rule_function_attributes(c, list, type)))
    return false;
  if (owner == IRV_OWNER_FUNCTION) irv_map_put(&c->attr_types, list, (void *)type);
  return true;
}
