// Debug-info nodes, each by itself: what its fields may hold, its tag, and how fields agree.
#include "checker/verifier/rules.h"

#include "ir/core/debug_info.h"

// Sets of what metadata may be: a bit for each kind of node, and three more.
#define K(kind) (UINT64_C(1) << IRV_NODE_##kind)
#define NONE (UINT64_C(1) << 61)
#define CONSTANT (UINT64_C(1) << 62)
#define STRING (UINT64_C(1) << 63)
#define TYPE_ \
  (K(BASIC_TYPE) | K(FIXED_POINT_TYPE) | K(STRING_TYPE) | K(SUBRANGE_TYPE) | K(DERIVED_TYPE) | \
   K(COMPOSITE_TYPE) | K(SUBROUTINE_TYPE))
#define LOCAL_SCOPE (K(SUBPROGRAM) | K(LEXICAL_BLOCK) | K(LEXICAL_BLOCK_FILE))
#define SCOPE_ \
  (TYPE_ | LOCAL_SCOPE | K(FILE) | K(COMPILE_UNIT) | K(NAMESPACE) | K(MODULE) | K(COMMON_BLOCK))
#define BOUND (CONSTANT | K(LOCAL_VARIABLE) | K(GLOBAL_VARIABLE) | K(EXPRESSION))
#define PARAMETER (K(TEMPLATE_TYPE_PARAMETER) | K(TEMPLATE_VALUE_PARAMETER))
#define MACRO_ (K(MACRO) | K(MACRO_FILE))
#define ENTITY_ ((2 * K(IMPORTED_ENTITY) - 1) & ~(K(GENERIC) - 1))
#define ANYTHING UINT64_MAX

// What a field may be, or for a list, what its entries may be.
typedef struct field_rule {
  uint64_t allowed;
  bool is_list;
} field_rule;

#define IS(set) ((field_rule){(set), false})
#define LIST_OF(set) ((field_rule){(set), true})

static field_rule scope_rule(irv_node_kind kind) {
  switch (kind) {
  case IRV_NODE_LOCATION:
  case IRV_NODE_LEXICAL_BLOCK:
  case IRV_NODE_LEXICAL_BLOCK_FILE:
  case IRV_NODE_LOCAL_VARIABLE:
  case IRV_NODE_LABEL: return IS(LOCAL_SCOPE);
  case IRV_NODE_MODULE:
  case IRV_NODE_SUBRANGE_TYPE: return IS(ANYTHING);
  default: return IS(SCOPE_ | NONE);
  }
}

static field_rule rule_for(irv_node_kind kind, irv_di_field field) {
  const uint64_t in_generic = kind == IRV_NODE_GENERIC_SUBRANGE ? 0 : NONE;
  const uint64_t bound = kind == IRV_NODE_SUBRANGE_TYPE ? BOUND | K(DERIVED_TYPE) : BOUND;
  switch (field) {
  case IRV_DI_SCOPE: return scope_rule(kind);
  case IRV_DI_FILE: return IS(kind == IRV_NODE_COMPILE_UNIT ? K(FILE) : K(FILE) | NONE);
  case IRV_DI_TYPE: return IS(NONE | (kind == IRV_NODE_SUBPROGRAM ? K(SUBROUTINE_TYPE) : TYPE_));
  case IRV_DI_BASE_TYPE:
  case IRV_DI_VTABLE_HOLDER:
  case IRV_DI_CONTAINING_TYPE: return IS(TYPE_ | NONE);
  case IRV_DI_INLINED_AT: return IS(K(LOCATION) | NONE);
  case IRV_DI_COUNT:
  case IRV_DI_UPPER_BOUND:
  case IRV_DI_BIAS: return IS(bound | NONE);
  case IRV_DI_LOWER_BOUND:
  case IRV_DI_STRIDE: return IS(bound | in_generic);
  case IRV_DI_SIZE:
    return IS(NONE |
              (kind == IRV_NODE_BASIC_TYPE || kind == IRV_NODE_SUBRANGE_TYPE ? CONSTANT : BOUND));
  case IRV_DI_ELEMENTS: return kind == IRV_NODE_COMPOSITE_TYPE ? LIST_OF(ANYTHING) : IS(ANYTHING);
  case IRV_DI_DISCRIMINATOR: return IS(K(DERIVED_TYPE) | NONE);
  case IRV_DI_DECLARATION:
    return IS(NONE | (kind == IRV_NODE_SUBPROGRAM     ? K(SUBPROGRAM)
                      : kind == IRV_NODE_COMMON_BLOCK ? K(GLOBAL_VARIABLE)
                                                      : K(DERIVED_TYPE)));
  case IRV_DI_UNIT: return IS(K(COMPILE_UNIT) | NONE);
  case IRV_DI_VAR: return IS(K(GLOBAL_VARIABLE));
  case IRV_DI_EXPR: return IS(K(EXPRESSION) | NONE);
  case IRV_DI_ENTITY: return IS(ENTITY_ | NONE);
  case IRV_DI_TEMPLATE_PARAMS:
    return kind == IRV_NODE_GLOBAL_VARIABLE ? IS(ANYTHING) : LIST_OF(PARAMETER);
  case IRV_DI_TYPES: return LIST_OF(TYPE_ | NONE);
  case IRV_DI_THROWN_TYPES: return LIST_OF(TYPE_);
  case IRV_DI_ENUMS: return LIST_OF(K(COMPOSITE_TYPE));
  case IRV_DI_RETAINED_TYPES: return LIST_OF(TYPE_ | K(SUBPROGRAM));
  case IRV_DI_RETAINED_NODES:
    return LIST_OF(K(LOCAL_VARIABLE) | K(LABEL) | K(IMPORTED_ENTITY) | TYPE_);
  case IRV_DI_GLOBALS: return LIST_OF(K(GLOBAL_VARIABLE_EXPRESSION));
  case IRV_DI_IMPORTS: return LIST_OF(K(IMPORTED_ENTITY));
  case IRV_DI_MACROS:
  case IRV_DI_NODES: return LIST_OF(MACRO_);
  default: return IS(ANYTHING);
  }
}

static uint64_t class_of(const irv_md *md) {
  if (!md) return NONE;
  if (md->class_ == IRV_MD_NODE) return UINT64_C(1) << irv_as_node(md)->kind;
  return md->class_ == IRV_MD_STRING ? STRING : CONSTANT;
}

static bool fits(const irv_md *md, field_rule rule) {
  if (!rule.is_list) return class_of(md) & rule.allowed;
  const irv_md_node *list = irv_as_node_of(md, IRV_NODE_TUPLE);
  for (uint32_t i = 0; list && rule.allowed != ANYTHING && i < list->num_operands; i++)
    if (!(class_of(irv_node_operand(list, i)) & rule.allowed)) return false;
  return list || !md;
}

static bool fields(irv_checker *c, const irv_md_node *node) {
  const irv_di_schema *schema = &irv_di_schemas[node->kind];
  uint32_t slot = 0;
  for (const irv_di_rule *rule = schema->rules; rule < schema->rules + schema->count; rule++) {
    if (!irv_di_is_operand(rule)) continue;
    const irv_md *md = irv_node_operand(node, slot++);
    const field_rule wanted =
        rule->form == IRV_DI_FORM_STRING ? IS(STRING | NONE) : rule_for(node->kind, rule->field);
    IRV_REQUIRE(fits(md, wanted), DEBUG_FIELD, "its field `%s` is %s",
                irv_di_field_name(rule->field), md ? "of the wrong kind" : "missing");
  }
  return true;
}

#define T(name) IRV_DW_TAG_##name

// The tags that each kind may have, where it has a choice. Each list ends in 0.
static const uint16_t *const tags[IRV_NUM_NODE_KINDS] = {
    [IRV_NODE_BASIC_TYPE] =
        (const uint16_t[]){T(base_type), T(unspecified_type), T(string_type), 0},
    [IRV_NODE_FIXED_POINT_TYPE] = (const uint16_t[]){T(base_type), 0},
    [IRV_NODE_STRING_TYPE] = (const uint16_t[]){T(string_type), 0},
    [IRV_NODE_DERIVED_TYPE] =
        (const uint16_t[]){T(member), T(pointer_type), T(typedef), T(const_type), T(reference_type),
                           T(rvalue_reference_type), T(ptr_to_member_type), T(immutable_type),
                           T(volatile_type), T(restrict_type), T(atomic_type), T(LLVM_ptrauth_type),
                           T(variable), T(inheritance), T(friend), T(set_type), T(template_alias),
                           0},
    [IRV_NODE_COMPOSITE_TYPE] =
        (const uint16_t[]){T(structure_type), T(class_type), T(array_type), T(union_type),
                           T(enumeration_type), T(variant_part), T(variant), T(namelist), 0},
    [IRV_NODE_TEMPLATE_VALUE_PARAMETER] =
        (const uint16_t[]){T(template_value_parameter), T(GNU_template_template_param),
                           T(GNU_template_parameter_pack), 0},
    [IRV_NODE_IMPORTED_ENTITY] = (const uint16_t[]){T(imported_module), T(imported_declaration), 0},
};

static bool tag_fits(irv_checker *c, const irv_md_node *node) {
  const uint64_t tag = irv_di_number(node, IRV_DI_TAG);
  const uint16_t *allowed = tags[node->kind];
  while (*allowed && *allowed != tag) allowed++;
  IRV_REQUIRE(*allowed, DEBUG_TAG, "it cannot have this tag");
  return true;
}

static bool has(const irv_md_node *node, irv_di_field field) { return irv_di_operand(node, field); }

static bool is_definition(const irv_md_node *subprogram) {
  return irv_di_number(subprogram, IRV_DI_SP_FLAGS) & IRV_DISPFlagDefinition;
}

static bool one_kind_of_reference(irv_checker *c, const irv_md_node *node) {
  const uint64_t flags = irv_di_number(node, IRV_DI_FLAGS);
  const uint64_t references = IRV_DIFlagLValueReference | IRV_DIFlagRValueReference;
  const uint64_t passing = IRV_DIFlagTypePassByValue | IRV_DIFlagTypePassByReference;
  IRV_REQUIRE((flags & references) != references && (flags & passing) != passing, DEBUG_NODE,
              "its flags exclude each other");
  return true;
}

static bool can_be_in_set(const irv_md_node *type) {
  const uint64_t encoding = irv_di_number(type, IRV_DI_ENCODING);
  return type->kind == IRV_NODE_SUBRANGE_TYPE ||
         irv_di_number(type, IRV_DI_TAG) == T(enumeration_type) || encoding == IRV_DW_ATE_boolean ||
         (encoding >= IRV_DW_ATE_signed && encoding <= IRV_DW_ATE_unsigned_char);
}

static bool derived_type(irv_checker *c, const irv_md_node *node) {
  const uint64_t tag = irv_di_number(node, IRV_DI_TAG);
  const irv_md_node *base = irv_di_node(node, IRV_DI_BASE_TYPE);
  IRV_REQUIRE(tag != T(variable) || (irv_di_number(node, IRV_DI_FLAGS) & IRV_DIFlagStaticMember),
              DEBUG_TAG, "only a static member has a variable's tag");
  IRV_REQUIRE(tag != T(ptr_to_member_type) ||
                  fits(irv_di_operand(node, IRV_DI_EXTRA_DATA), IS(TYPE_ | NONE)),
              DEBUG_NODE, "a pointer to a member names its class in `extraData`");
  IRV_REQUIRE(tag != T(set_type) || !base || can_be_in_set(base), DEBUG_NODE,
              "a set holds integers or an enumeration");
  IRV_REQUIRE(irv_di_number(node, IRV_DI_DWARF_ADDRESS_SPACE) == IRV_DI_ABSENT ||
                  tag == T(pointer_type) || tag == T(reference_type) ||
                  tag == T(rvalue_reference_type),
              DEBUG_NODE, "only a pointer or reference has an address space");
  return true;
}

static bool composite_type(irv_checker *c, const irv_md_node *node) {
  const uint64_t tag = irv_di_number(node, IRV_DI_TAG);
  const uint64_t flags = irv_di_number(node, IRV_DI_FLAGS);
  const irv_md_node *elements = irv_di_node(node, IRV_DI_ELEMENTS);
  IRV_REQUIRE(!(flags & IRV_DIFlagReservedBit4), DEBUG_NODE, "it has a reserved flag");
  IRV_REQUIRE_SINCE(22, fits(irv_node_md(elements), LIST_OF(~NONE)), DEBUG_FIELD,
                    "one of its `elements` is null");
  IRV_REQUIRE(!(flags & IRV_DIFlagVector) ||
                  (elements && elements->num_operands == 1 &&
                   fits(irv_node_operand(elements, 0), IS(K(SUBRANGE) | K(SUBRANGE_TYPE)))),
              DEBUG_NODE, "a vector has one subrange");
  IRV_REQUIRE(tag == T(variant_part) || !has(node, IRV_DI_DISCRIMINATOR), DEBUG_NODE,
              "only a variant part has a discriminator");
  if (tag == T(array_type))
    IRV_REQUIRE_SINCE(19, has(node, IRV_DI_BASE_TYPE), DEBUG_FIELD, "an array needs a `baseType`");
  else
    IRV_REQUIRE(!has(node, IRV_DI_DATA_LOCATION) && !has(node, IRV_DI_ASSOCIATED) &&
                    !has(node, IRV_DI_ALLOCATED) && !has(node, IRV_DI_RANK),
                DEBUG_NODE, "it has a field that only an array has");
  return one_kind_of_reference(c, node);
}

static bool fixed_point_type(irv_checker *c, const irv_md_node *node) {
  const uint64_t encoding = irv_di_number(node, IRV_DI_ENCODING);
  int64_t numerator = 0;
  int64_t denominator = 0;
  irv_di_constant(node, IRV_DI_NUMERATOR, &numerator);
  irv_di_constant(node, IRV_DI_DENOMINATOR, &denominator);
  IRV_REQUIRE(encoding == IRV_DW_ATE_signed_fixed || encoding == IRV_DW_ATE_unsigned_fixed,
              DEBUG_NODE, "its encoding is not fixed point");
  IRV_REQUIRE(irv_di_number(node, IRV_DI_KIND) == IRV_DI_FixedPointRational
                  ? !irv_di_number(node, IRV_DI_FACTOR)
                  : !numerator && !denominator,
              DEBUG_NODE, "a rational has a fraction, and any other kind a factor");
  return true;
}

static bool file(irv_checker *c, const irv_md_node *node) {
  static const uint32_t digits[] = {[IRV_CSK_MD5] = 32, [IRV_CSK_SHA1] = 40, [IRV_CSK_SHA256] = 64};
  const irv_symbol *sum = irv_di_text(node, IRV_DI_CHECKSUM);
  const uint64_t kind = irv_di_number(node, IRV_DI_CHECKSUM_KIND);
  IRV_REQUIRE(!sum || (kind - 1 < IRV_CSK_SHA256 && sum->size == digits[kind] &&
                       strspn(sum->data, "0123456789abcdefABCDEF") == sum->size),
              DEBUG_NODE, "its checksum is not of its kind");
  return true;
}

static bool compile_unit(irv_checker *c, const irv_md_node *node) {

  IRV_REQUIRE(node->storage == IRV_DISTINCT, DEBUG_UNIT, "a unit must be distinct");
  IRV_REQUIRE(has(irv_di_node(node, IRV_DI_FILE), IRV_DI_FILENAME), DEBUG_UNIT,
              "a unit's file needs a name");
  const irv_md_node *enums = irv_di_node(node, IRV_DI_ENUMS);
  for (uint32_t i = 0; enums && i < enums->num_operands; i++)
    IRV_REQUIRE(irv_di_number(irv_as_node(irv_node_operand(enums, i)), IRV_DI_TAG) ==
                    T(enumeration_type),
                DEBUG_FIELD, "one of its `enums` is none");
  const irv_md_node *types = irv_di_node(node, IRV_DI_RETAINED_TYPES);
  for (uint32_t i = 0; types && i < types->num_operands; i++)
    IRV_REQUIRE(!is_definition(irv_as_node(irv_node_operand(types, i))), DEBUG_FIELD,
                "one of its `retainedTypes` is a function's definition");
  return true;
}

static bool subprogram(irv_checker *c, const irv_md_node *node) {
  IRV_REQUIRE_SINCE(IRV_SINCE_SUBPROGRAM_TYPE, has(node, IRV_DI_TYPE), DEBUG_NODE,
                    "it has no type");
  IRV_REQUIRE(has(node, IRV_DI_FILE) || !irv_di_number(node, IRV_DI_LINE), DEBUG_NODE,
              "it has a line but no file");
  IRV_REQUIRE(!is_definition(irv_di_node(node, IRV_DI_DECLARATION)), DEBUG_NODE,
              "its `declaration` is a definition");
  if (is_definition(node))
    IRV_REQUIRE(node->storage == IRV_DISTINCT && has(node, IRV_DI_UNIT), DEBUG_NODE,
                "a definition must be distinct, and have a unit");
  else
    IRV_REQUIRE(
        !has(node, IRV_DI_UNIT) &&
            (c->llvm < IRV_SINCE_DECLARATION_FIELD_CHECKED || !has(node, IRV_DI_DECLARATION)) &&
            !(irv_di_number(node, IRV_DI_FLAGS) & IRV_DIFlagAllCallsDescribed),
        DEBUG_NODE, "it has what only a definition has");
  const irv_md_node *retained = irv_di_node(node, IRV_DI_RETAINED_NODES);
  for (uint32_t i = 0; retained && i < retained->num_operands; i++)
    IRV_REQUIRE_SINCE(22,
                      irv_rule_debug_home(c, irv_di_node(irv_as_node(irv_node_operand(retained, i)),
                                                         IRV_DI_SCOPE)) == node,
                      DEBUG_SCOPE, "it retains a node of another scope");
  return one_kind_of_reference(c, node);
}

static bool within_code(irv_checker *c, const irv_md_node *node) {
  const irv_md_node *scope = irv_di_node(node, IRV_DI_SCOPE);
  IRV_REQUIRE(scope->kind != IRV_NODE_SUBPROGRAM || is_definition(scope), DEBUG_SCOPE,
              "its scope is only a declaration");
  return true;
}

static bool subrange(irv_checker *c, const irv_md_node *node) {
  int64_t count = 0;
  IRV_REQUIRE(!has(node, IRV_DI_COUNT) || !has(node, IRV_DI_UPPER_BOUND), DEBUG_NODE,
              "it has both a count and an upper bound");
  IRV_REQUIRE(node->kind != IRV_NODE_SUBRANGE || !irv_di_constant(node, IRV_DI_COUNT, &count) ||
                  count >= -1,
              DEBUG_NODE, "its count is below -1");
  return true;
}

bool irv_rule_debug_node(irv_checker *c, const irv_md_node *node) {
  if (!fields(c, node) || (tags[node->kind] && !tag_fits(c, node))) return false;
  switch (node->kind) {
  case IRV_NODE_LOCATION:
  case IRV_NODE_LEXICAL_BLOCK:
  case IRV_NODE_LEXICAL_BLOCK_FILE: return within_code(c, node);
  case IRV_NODE_EXPRESSION: return irv_rule_debug_expression(c, node);
  case IRV_NODE_SUBRANGE:
  case IRV_NODE_GENERIC_SUBRANGE: return subrange(c, node);
  case IRV_NODE_FIXED_POINT_TYPE: return fixed_point_type(c, node);
  case IRV_NODE_DERIVED_TYPE: return derived_type(c, node);
  case IRV_NODE_COMPOSITE_TYPE: return composite_type(c, node);
  case IRV_NODE_SUBROUTINE_TYPE: return one_kind_of_reference(c, node);
  case IRV_NODE_FILE: return file(c, node);
  case IRV_NODE_COMPILE_UNIT: return compile_unit(c, node);
  case IRV_NODE_SUBPROGRAM: return subprogram(c, node);
  case IRV_NODE_GLOBAL_VARIABLE_EXPRESSION:
    return irv_rule_debug_fragment(c, irv_di_node(node, IRV_DI_VAR),
                                   irv_di_node(node, IRV_DI_EXPR));
  case IRV_NODE_GENERIC:
    IRV_REQUIRE(irv_di_number(node, IRV_DI_TAG), DEBUG_TAG, "it has no tag");
    return true;
  case IRV_NODE_ASSIGN_ID:
    IRV_REQUIRE(node->storage == IRV_DISTINCT, DEBUG_ASSIGNMENT, "it must be distinct");
    return true;
  case IRV_NODE_MODULE:
    IRV_REQUIRE(has(node, IRV_DI_NAME), DEBUG_FIELD, "it has no `name`");
    return true;
  case IRV_NODE_GLOBAL_VARIABLE:
    IRV_REQUIRE(has(node, IRV_DI_TYPE) || !irv_di_number(node, IRV_DI_IS_DEFINITION), DEBUG_FIELD,
                "a definition needs a `type`");
    return true;
  case IRV_NODE_LOCAL_VARIABLE:
    IRV_REQUIRE(!irv_as_node_of(irv_di_operand(node, IRV_DI_TYPE), IRV_NODE_SUBROUTINE_TYPE),
                DEBUG_FIELD, "a variable cannot have a function's type");
    return true;
  case IRV_NODE_MACRO:
    IRV_REQUIRE(irv_di_number(node, IRV_DI_TYPE) - 1 < IRV_DW_MACINFO_undef &&
                    has(node, IRV_DI_NAME),
                DEBUG_NODE, "a macro defines or undefines a name");
    return true;
  case IRV_NODE_MACRO_FILE:
    IRV_REQUIRE(irv_di_number(node, IRV_DI_TYPE) == IRV_DW_MACINFO_start_file, DEBUG_NODE,
                "it must start a file");
    return true;
  default: return true;
  }
}
