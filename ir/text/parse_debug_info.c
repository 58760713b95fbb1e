// Debug-info nodes, read by their schema.
#include "ir/core/debug_build.h"
#include "ir/text/parser.h"

// A node being read.
typedef struct fields {
  irv_node_kind kind;
  uint32_t seen; // a bit for each rule
  union {
    irv_md *operand;
    uint64_t number;
  } values[IRV_DI_MAX_FIELDS];
  uint64_t old_sp_flags; // from the fields that spFlags replaced
} fields;

static uint64_t read_named(irv_ll_parser *p, irv_dwarf_group group) {
  const irv_ll_token *token = &p->lexer.token;
  uint64_t number = 0;
  if (!looking_at(p, IRV_LL_KEYWORD))
    irv_ll_expected(p, "a debug-info constant");
  else if (!irv_dwarf_number(group, token->text, token->size, &number) &&
           !irv_ll_is_from_later_release(p))
    irv_ll_unfamiliar(p, "debug-info constant");
  advance(p);
  return number;
}

static uint64_t read_named_or_number(irv_ll_parser *p, irv_dwarf_group group, unsigned bits) {
  return bits && looking_at(p, IRV_LL_INTEGER) ? irv_ll_read_unsigned(p, bits)
                                               : read_named(p, group);
}

static bool read_bool(irv_ll_parser *p) {
  if (take_word(p, "true")) return true;
  if (!take_word(p, "false")) irv_ll_expected(p, "true or false");
  return false;
}

static uint64_t read_number_field(irv_ll_parser *p, const irv_di_rule *rule) {
  uint64_t flags = 0;
  switch (rule->form) {
  case IRV_DI_FORM_BOOL: return read_bool(p);
  case IRV_DI_FORM_SIGNED: return (uint64_t)irv_ll_read_signed(p, 32);
  case IRV_DI_FORM_NAMED: return read_named_or_number(p, rule->group, rule->bits);
  case IRV_DI_FORM_FLAGS:
    do flags |= read_named_or_number(p, rule->group, rule->bits);
    while (take(p, '|'));
    return flags;
  default: return irv_ll_read_unsigned(p, rule->bits);
  }
}

static irv_md *handle_of(irv_ll_parser *p, uint64_t number) {
  return irv_md_handle_get(irv_const_uint(irv_type_int(p->context, 64), number));
}

static irv_md *read_big(irv_ll_parser *p) {
  const char *at = here(p);
  mpz_t number;
  mpz_init(number);
  irv_ll_read_big(p, number);
  const size_t bits = 64 * irv_words_for(mpz_sizeinbase(number, 2) + 1);
  if (bits > IRV_MAX_INT_BITS) irv_ll_fail(p, at, "this number is too large");
  const irv_type *type = irv_type_int(p->context, p->failed ? 64 : (uint32_t)bits);
  irv_md *md = irv_md_handle_get(irv_const_from_mpz(type, number));
  mpz_clear(number);
  return md;
}

static irv_md *read_bound(irv_ll_parser *p, irv_node_kind kind, irv_di_field field) {
  const char *at = here(p);
  const int64_t number = irv_ll_read_signed(p, 64);
  if (kind == IRV_NODE_GENERIC_SUBRANGE)
    return irv_node_md(
        irv_di_expression(p->context, (const uint64_t[]){IRV_DW_OP_consts, (uint64_t)number}, 2));
  if (field == IRV_DI_COUNT && number < -1) irv_ll_fail(p, at, "a count is at least -1");
  return handle_of(p, (uint64_t)number);
}

static irv_md *read_operand_field(irv_ll_parser *p, irv_node_kind kind, const irv_di_rule *rule) {
  if (rule->form == IRV_DI_FORM_BIG) return read_big(p);
  if (rule->form == IRV_DI_FORM_STRING) {
    const irv_symbol *text = irv_ll_read_string(p);
    if (!text->size && !(rule->traits & IRV_DI_KEEP_EMPTY)) return NULL;
    return irv_md_string_get(p->context, text->data, text->size);
  }
  if (looking_at(p, IRV_LL_INTEGER) && rule->form == IRV_DI_FORM_BOUND)
    return read_bound(p, kind, rule->field);
  if (looking_at(p, IRV_LL_INTEGER) && rule->form == IRV_DI_FORM_SIZE)
    return handle_of(p, irv_ll_read_unsigned(p, 64));
  return take_word(p, "null") ? NULL : irv_ll_read_md(p, false);
}

// Reads a field that has no rule, if the kind has such a field.
static bool take_special_field(irv_ll_parser *p, fields *node) {
  static const irv_ll_spelling old_flags[] = {{"isLocal", IRV_DISPFlagLocalToUnit},
                                              {"isDefinition", IRV_DISPFlagDefinition},
                                              {"isOptimized", IRV_DISPFlagOptimized},
                                              {"virtuality", 0},
                                              {0}};
  if (node->kind == IRV_NODE_GENERIC && token_is(p, IRV_LL_LABEL, "operands")) {
    advance(p);
    irv_ll_read_md_list(p);
    return true;
  }
  const irv_ll_spelling *old = irv_ll_by_name(old_flags, p->lexer.token.text, p->lexer.token.size);
  if (node->kind != IRV_NODE_SUBPROGRAM || !old) return false;
  advance(p);
  node->old_sp_flags &= ~(uint64_t)old->number;
  node->old_sp_flags |=
      old->number ? read_bool(p) * old->number : read_named_or_number(p, IRV_DWARF_VIRTUALITY, 2);
  return true;
}

// Reads `name: value`. Fields mostly come in order, so the search starts at rule `*next`.
static void read_field(irv_ll_parser *p, fields *node, size_t *next) {
  const irv_di_schema *schema = &irv_di_schemas[node->kind];
  const char *at = here(p);
  if (!looking_at(p, IRV_LL_LABEL)) {
    irv_ll_expected(p, "a field's name and a colon");
    return;
  }
  const int field = p->lexer.token.word->meanings[IRV_LL_FIELDS] - 1;
  for (size_t tried = 0, i = *next; tried < schema->count; tried++, i++) {
    if (i == schema->count) i = 0;
    const irv_di_rule *rule = &schema->rules[i];
    if (rule->field != field) continue;
    if (node->seen >> i & 1)
      irv_ll_fail(p, at, "%s is given twice", irv_di_field_name(rule->field));
    node->seen |= 1U << i;
    *next = i + 1;
    advance(p);
    if (!irv_di_is_operand(rule))
      node->values[i].number = read_number_field(p, rule);
    else if (!(node->values[i].operand = read_operand_field(p, node->kind, rule)) &&
             (rule->traits & IRV_DI_NOT_NULL))
      irv_ll_fail(p, at, "%s cannot be null or empty", irv_di_field_name(rule->field));
    return;
  }
  if (take_special_field(p, node)) return;
  if (irv_ll_is_from_later_release(p))
    irv_ll_skip_argument(p);
  else
    irv_ll_unfamiliar(p, "field");
}

static bool has(const fields *node, irv_di_field field) {
  const irv_di_rule *rule = irv_di_find(node->kind, field, NULL);
  return node->seen >> (rule - irv_di_schemas[node->kind].rules) & 1;
}

static uint64_t number_of(const irv_di_draft *draft, irv_di_field field) {
  size_t slot = 0;
  irv_di_find(draft->kind, field, &slot);
  return draft->numbers[slot];
}

// Returns what is wrong with a node's fields taken together, or NULL.
static const char *fault_of(const fields *node, const irv_di_draft *draft, irv_storage storage) {
  switch (node->kind) {
  case IRV_NODE_COMPILE_UNIT:
    if (has(node, IRV_DI_LANGUAGE) == has(node, IRV_DI_SOURCE_LANGUAGE_NAME))
      return "it needs either language or sourceLanguageName";
    if (has(node, IRV_DI_SOURCE_LANGUAGE_VERSION) && has(node, IRV_DI_LANGUAGE))
      return "sourceLanguageVersion needs sourceLanguageName";
    return storage == IRV_DISTINCT ? NULL : "it must be distinct";
  case IRV_NODE_ASSIGN_ID: return storage == IRV_DISTINCT ? NULL : "it must be distinct";
  case IRV_NODE_SUBPROGRAM:
    return storage != IRV_DISTINCT && (number_of(draft, IRV_DI_SP_FLAGS) & IRV_DISPFlagDefinition)
               ? "a definition must be distinct"
               : NULL;
  case IRV_NODE_FILE:
    return has(node, IRV_DI_CHECKSUM) == has(node, IRV_DI_CHECKSUM_KIND)
               ? NULL
               : "checksum and checksumkind go together";
  case IRV_NODE_ENUMERATOR: {
    const irv_value *value = irv_md_value(draft->operands[1]);
    const bool negative = irv_const_words(value)[value->type->bits / 64 - 1] >> 63;
    return negative && number_of(draft, IRV_DI_IS_UNSIGNED) ? "an unsigned value is negative"
                                                            : NULL;
  }
  default: return NULL;
  }
}

static irv_md_node *read_fields(irv_ll_parser *p, const char *at, irv_node_kind kind,
                                irv_storage storage) {
  const irv_di_schema *schema = &irv_di_schemas[kind];
  const size_t base = p->mds.count;
  fields node;
  node.kind = kind;
  node.seen = 0;
  node.old_sp_flags = IRV_DISPFlagDefinition;
  size_t next = 0;
  if (!looking_at(p, ')')) do
      read_field(p, &node, &next);
    while (take(p, ','));
  if (!looking_at(p, ')')) irv_ll_expected_char(p, ')');

  irv_di_draft draft;
  draft.kind = kind;
  draft.num_operands = draft.num_numbers = 0;
  for (size_t i = 0; i < schema->count; i++) {
    const irv_di_rule *rule = &schema->rules[i];
    const bool seen = node.seen >> i & 1;
    if (!seen && (rule->traits & IRV_DI_REQUIRED))
      irv_ll_fail(p, here(p), "!%s needs the field %s", irv_node_kind_name(kind),
                  irv_di_field_name(rule->field));
    const uint64_t fallback = rule->field == IRV_DI_SP_FLAGS ? node.old_sp_flags : rule->fallback;
    if (irv_di_is_operand(rule))
      draft.operands[draft.num_operands++] = seen ? node.values[i].operand : NULL;
    else
      draft.numbers[draft.num_numbers++] = seen ? node.values[i].number : fallback;
  }
  const char *fault = p->failed ? NULL : fault_of(&node, &draft, storage);
  if (fault) irv_ll_fail(p, at, "invalid !%s: %s", irv_node_kind_name(kind), fault);

  irv_node_spec spec = {kind, draft.operands, draft.num_operands, draft.numbers, draft.num_numbers};
  if (p->mds.count > base) {
    // A GenericDINode's own operands follow its header.
    IRV_PUSH(p->mds, NULL);
    irv_md **operands = p->mds.items + base;
    spec.num_operands = p->mds.count - base;
    memmove(operands + 1, operands, (spec.num_operands - 1) * sizeof *operands);
    operands[0] = draft.operands[0];
    spec.operands = operands;
    p->mds.count = base;
  }
  return irv_ll_make_node(p, &spec, storage);
}

static irv_md_node *read_expression(irv_ll_parser *p, irv_storage storage) {
  const size_t base = p->numbers.count;
  if (!looking_at(p, ')')) do {
      const irv_ll_token *token = &p->lexer.token;
      const bool is_encoding = token->size > 7 && memcmp(token->text, "DW_ATE_", 7) == 0;
      IRV_PUSH(p->numbers,
               read_named_or_number(p, is_encoding ? IRV_DWARF_ENCODING : IRV_DWARF_OP, 64));
    } while (take(p, ','));
  const size_t count = p->numbers.count - base;
  const irv_node_spec spec = {IRV_NODE_EXPRESSION, NULL, 0, count ? p->numbers.items + base : NULL,
                              count};
  p->numbers.count = base;
  return irv_ll_make_node(p, &spec, storage);
}

irv_md_node *irv_ll_read_debug_node(irv_ll_parser *p, irv_storage storage) {
  const char *at = here(p);
  const int kind = p->lexer.token.word->meanings[IRV_LL_NODE_KINDS] - 1;
  if (kind < 0 && irv_ll_is_from_later_release(p)) {
    advance(p);
    expect(p, '(');
    do irv_ll_skip_argument(p);
    while (take(p, ','));
    expect(p, ')');
    return irv_ll_make_node(p, &(irv_node_spec){IRV_NODE_TUPLE}, storage);
  }
  if (kind < 0) irv_ll_unfamiliar(p, "kind of node");
  if (kind == IRV_NODE_ARG_LIST)
    irv_ll_fail(p, at, "!DIArgList can only be a debug record's or a call's operand");
  advance(p);
  expect(p, '(');
  descend(p, false);
  irv_md_node *node = p->failed || kind == IRV_NODE_EXPRESSION
                          ? read_expression(p, storage)
                          : read_fields(p, at, (irv_node_kind)kind, storage);
  p->depth--;
  expect(p, ')');
  return node;
}
