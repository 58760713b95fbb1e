// The attributes of a function or call as a whole.
#include "checker/verifier/rules.h"

// Says whether `text` is one of the words in `choices`, each of which ends in `|`.
static bool is_among(const char *text, size_t size, const char *choices) {
  for (const char *end; (end = strchr(choices, '|')); choices = end + 1)
    if ((size_t)(end - choices) == size && !memcmp(choices, text, size)) return true;
  return false;
}

static bool is_unsigned(const char *text) {
  const size_t digits = strspn(text, "0123456789");
  return digits && !text[digits] && strtoull(text, NULL, 10) <= UINT32_MAX;
}

static bool is_denormal_mode(const char *text) {
  static const char modes[] = "|ieee|preserve-sign|positive-zero|dynamic|";
  const size_t first = strcspn(text, ",");
  const char *second = text + first + (text[first] != '\0');
  return is_among(text, first, modes) && is_among(second, strlen(second), modes);
}

static bool is_not_empty(const char *text) { return *text; }

#define BOOLEAN "|true|false|"

// String attributes whose values LLVM checks: against a list of choices, or by a test.
static const struct string_rule {
  const char *key;
  unsigned since;
  const char *choices;
  bool (*test)(const char *);
} string_rules[] = {
    {"less-precise-fpmad", 14, BOOLEAN},
    {"no-infs-fp-math", 14, BOOLEAN},
    {"no-inline-line-tables", 14, BOOLEAN},
    {"no-jump-tables", 14, BOOLEAN},
    {"no-nans-fp-math", 14, BOOLEAN},
    {"no-signed-zeros-fp-math", 14, BOOLEAN},
    {"profile-sample-accurate", 14, BOOLEAN},
    {"use-sample-profile", 14, BOOLEAN},
    {"frame-pointer", 14, "all|non-leaf|none|reserved|non-leaf-no-reserve|"},
    {"sign-return-address", 19, "none|all|non-leaf|"},
    {"sign-return-address-key", 19, "a_key|b_key|"},
    {"branch-target-enforcement", 19, BOOLEAN},
    {"branch-protection-pauth-lr", 19, BOOLEAN},
    {"guarded-control-stack", 19, BOOLEAN},
    {"patchable-function-prefix", 14, NULL, is_unsigned},
    {"patchable-function-entry", 14, NULL, is_unsigned},
    {"warn-stack-size", 14, NULL, is_unsigned},
    {"denormal-fp-math", 22, NULL, is_denormal_mode},
    {"denormal-fp-math-f32", 22, NULL, is_denormal_mode},
    {"patchable-function-entry-section", 22, NULL, is_not_empty},
    {"alloc-variant-zeroed", 22, NULL, is_not_empty},
};

// Groups of string attributes of which a function has at most one.
static const char *const exclusive_strings[] = {
    "aarch64_pstate_sm_enabled|aarch64_pstate_sm_compatible|",
    "aarch64_new_za|aarch64_in_za|aarch64_out_za|aarch64_inout_za|aarch64_preserves_za|"
    "aarch64_za_state_agnostic|",
    "aarch64_new_zt0|aarch64_in_zt0|aarch64_out_zt0|aarch64_inout_zt0|aarch64_preserves_zt0|"
    "aarch64_za_state_agnostic|",
};

// `groups` is the set of exclusive groups met so far.
static bool string_attribute(irv_checker *c, const irv_attr *attr, unsigned *groups) {
  const char *text = attr->text ? attr->text->data : "";
  for (size_t i = 0; i < IRV_COUNT_OF(string_rules); i++) {
    const struct string_rule *rule = &string_rules[i];
    if (!irv_symbol_is(attr->key, rule->key)) continue;
    IRV_REQUIRE_SINCE(rule->since,
                      rule->test ? rule->test(text) : is_among(text, strlen(text), rule->choices),
                      ATTRIBUTE_VALUE, "\"%s\" cannot be \"%s\"", rule->key, text);
  }
  for (unsigned i = 0; i < IRV_COUNT_OF(exclusive_strings); i++) {
    if (!is_among(attr->key->data, attr->key->size, exclusive_strings[i])) continue;
    IRV_REQUIRE_SINCE(i ? 19 : 16, !(*groups >> i & 1), ATTRIBUTE_CONFLICT,
                      "\"%s\" excludes another of the attributes", attr->key->data);
    *groups |= 1U << i;
  }
  return true;
}

static bool allocation_kind(irv_checker *c, uint64_t kind) {
  const uint64_t role = kind & (IRV_ALLOC_ALLOC | IRV_ALLOC_REALLOC | IRV_ALLOC_FREE);
  const uint64_t contents = IRV_ALLOC_UNINITIALIZED | IRV_ALLOC_ZEROED;
  IRV_REQUIRE(role && !(role & (role - 1)), ATTRIBUTE_VALUE,
              "allockind takes one of alloc, realloc and free");
  IRV_REQUIRE((role != IRV_ALLOC_FREE || kind == role) && (kind & contents) != contents,
              ATTRIBUTE_VALUE, "the parts of allockind exclude each other");
  return true;
}

static bool vscale_range(irv_checker *c, uint32_t least, uint32_t most) {
  IRV_REQUIRE(least && (!most || least <= most), ATTRIBUTE_VALUE,
              "vscale_range starts above 0 and does not descend");
  IRV_REQUIRE_SINCE(19, !(least & (least - 1)) && !(most & (most - 1)), ATTRIBUTE_VALUE,
                    "vscale_range takes powers of two");
  return true;
}

// What depends on the set alone.
static bool own_rules(irv_checker *c, const irv_attr_set *set) {
  static const irv_attr_kind pairs[][2] = {
      {IRV_ATTR_NOINLINE, IRV_ATTR_ALWAYSINLINE},
      {IRV_ATTR_OPTNONE, IRV_ATTR_OPTSIZE},
      {IRV_ATTR_OPTNONE, IRV_ATTR_MINSIZE},
      {IRV_ATTR_OPTNONE, IRV_ATTR_OPTDEBUG},
      {IRV_ATTR_OPTDEBUG, IRV_ATTR_OPTSIZE},
      {IRV_ATTR_OPTDEBUG, IRV_ATTR_MINSIZE},
      {IRV_ATTR_SANITIZE_REALTIME, IRV_ATTR_SANITIZE_REALTIME_BLOCKING}};
  for (size_t i = 0; i < IRV_COUNT_OF(pairs); i++)
    IRV_REQUIRE(!irv_attr_has(set, pairs[i][0]) || !irv_attr_has(set, pairs[i][1]),
                ATTRIBUTE_CONFLICT, "%s and %s exclude each other",
                irv_attr_kinds[pairs[i][0]].name, irv_attr_kinds[pairs[i][1]].name);
  IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_OPTNONE) || irv_attr_has(set, IRV_ATTR_NOINLINE),
              ATTRIBUTE_CONFLICT, "optnone needs noinline");
  unsigned groups = 0;
  for (uint32_t i = 0; i < set->count; i++) {
    const irv_attr *attr = &set->items[i];
    IRV_REQUIRE(irv_attr_kinds[attr->kind].places & IRV_ON_FUNCTION, ATTRIBUTE_PLACE,
                "a function cannot be %s", irv_attr_kinds[attr->kind].name);
    if ((attr->kind == IRV_ATTR_STRING && !string_attribute(c, attr, &groups)) ||
        (attr->kind == IRV_ATTR_ALLOCKIND && !allocation_kind(c, attr->number)) ||
        (attr->kind == IRV_ATTR_VSCALE_RANGE &&
         !vscale_range(c, (uint32_t)(attr->number >> 32), (uint32_t)attr->number)))
      return false;
  }
  return true;
}

static bool is_integer_parameter(const irv_type *type, uint32_t index) {
  return index < type->num_members && irv_type_is_int(type->members[index]);
}

// Counts the parameters in a vector variant's name: _ZGV, target, mask, lanes, parameters, `_`.
// Returns -1 if it has no such form.
static long variant_parameters(const char *name) {
  if (strncmp(name, "_ZGV", 4) != 0 || !name[4]) return -1;
  name += strncmp(name + 4, "_LLVM_", 6) ? 5 : 10;
  if (*name != 'M' && *name != 'N') return -1;
  const size_t lanes = name[1] == 'x' ? 1 : strspn(name + 1, "0123456789");
  long count = 0;
  for (name += 1 + lanes; *name && *name != '_'; name++) count += strchr("vulRLU", *name) != NULL;
  return lanes && *name ? count : -1;
}

static bool vector_variants(irv_checker *c, const irv_attr *attr, const irv_type *type) {
  for (const char *name = attr && attr->text ? attr->text->data : ""; *name;) {
    IRV_REQUIRE_SINCE(19, variant_parameters(name) == (long)type->num_members, ATTRIBUTE_VALUE,
                      "a vector variant's name does not describe this function");
    name += strcspn(name, ",");
    name += *name == ',';
  }
  return true;
}

bool irv_rule_function_attributes(irv_checker *c, const irv_attr_list *list, const irv_type *type) {
  const irv_attr_set *set = list->function;
  if (irv_check_mark(c, set, IRV_MARK_FUNCTION_ATTRS) && !own_rules(c, set)) return false;
  if (irv_attr_has(set, IRV_ATTR_ALLOCSIZE)) {
    const uint64_t both = irv_attr_number(set, IRV_ATTR_ALLOCSIZE);
    IRV_REQUIRE(is_integer_parameter(type, (uint32_t)(both >> 32)) &&
                    ((uint32_t)both == UINT32_MAX || is_integer_parameter(type, (uint32_t)both)),
                ATTRIBUTE_VALUE, "allocsize must name integer parameters");
  }
  return !irv_attr_has(set, IRV_ATTR_STRING) ||
         vector_variants(c, irv_attr_find_string(set, "vector-function-abi-variant"), type);
}
