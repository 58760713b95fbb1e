// Metadata, attachments and debug records.
//
// A forward reference is a temporary tuple whose one number is where it was first used. A node
// whose operands may yet change stays temporary until the end, so that it is uniqued once, and no
// node merges, and is freed, while the table of numbers points at it.
#include "ir/core/attachment.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"
#include "ir/text/parser.h"

enum { LOOKAHEAD = 8 }; // nodes fetched into the cache before their turn

static bool is_forward(const irv_md_node *node) {
  return node && node->kind == IRV_NODE_TUPLE && node->num_numbers;
}

static bool may_change(const irv_md *md) {
  const irv_value *value = irv_md_value(md);
  if (!value) return is_forward(irv_as_node(md));
  return value->kind == IRV_VALUE_PLACEHOLDER || (irv_is_uniqued(value) && value->num_operands);
}

static irv_md_node *no_node(irv_ll_parser *p) { return irv_node_tuple(p->context, NULL, 0); }

irv_md_node *irv_ll_make_node(irv_ll_parser *p, const irv_node_spec *spec, irv_storage storage) {
  if (p->failed) return no_node(p);
  for (size_t i = 0; storage == IRV_UNIQUED && i < spec->num_operands; i++)
    if (may_change(spec->operands[i])) storage = IRV_TEMPORARY;
  irv_md_node *node = irv_node_get(p->context, spec, storage);
  if (storage == IRV_TEMPORARY) IRV_PUSH(p->unfinished_nodes, node);
  return node;
}

static irv_ll_id read_node_id(irv_ll_parser *p) {
  const char *at = here(p);
  return (irv_ll_id){.number = (uint32_t)irv_ll_read_unsigned(p, 32), .at = at};
}

// Reads the number after `!`.
static irv_md_node *read_reference(irv_ll_parser *p) {
  const irv_ll_id id = read_node_id(p);
  if (p->failed) return no_node(p);
  void **slot = irv_ll_slot(&p->nodes, id);
  if (!*slot) {
    const uint64_t offset = (uint64_t)(id.at - 1 - p->text);
    const irv_node_spec spec = {IRV_NODE_TUPLE, NULL, 0, &offset, 1};
    *slot = irv_node_get(p->context, &spec, IRV_TEMPORARY);
    IRV_PUSH(p->forward_nodes, id.number);
    p->undefined_nodes++;
  }
  return *slot;
}

void irv_ll_read_md_list(irv_ll_parser *p) {
  expect(p, '{');
  if (!looking_at(p, '}')) do {
      irv_md *md = take_word(p, "null") ? NULL : irv_ll_read_md(p, false);
      IRV_PUSH(p->mds, md);
    } while (take(p, ','));
  expect(p, '}');
}

// Pops the operands from `base` on into the contents of a node.
static irv_node_spec popped(irv_ll_parser *p, irv_node_kind kind, size_t base) {
  const size_t count = p->mds.count - base;
  p->mds.count = base;
  return (irv_node_spec){kind, count ? p->mds.items + base : NULL, count};
}

static irv_md_node *read_tuple(irv_ll_parser *p, irv_storage storage) {
  const size_t base = p->mds.count;
  descend(p, false);
  irv_ll_read_md_list(p);
  p->depth--;
  const irv_node_spec spec = popped(p, IRV_NODE_TUPLE, base);
  return irv_ll_make_node(p, &spec, storage);
}

static irv_md *read_handle(irv_ll_parser *p, bool allow_local) {
  const char *at = here(p);
  const irv_type *type = irv_ll_read_type(p);
  if (type->kind == IRV_TYPE_METADATA || type->kind == IRV_TYPE_LABEL)
    irv_ll_fail(p, at, "metadata cannot hold a value of type %s", irv_ll_spell_type(p, type));
  irv_value *value = allow_local ? irv_ll_read_value(p, type) : irv_ll_read_constant(p, type);
  return p->failed ? irv_node_md(no_node(p)) : irv_md_handle_get(value);
}

static irv_md *read_argument_list(irv_ll_parser *p) {
  const size_t base = p->mds.count;
  advance(p);
  expect(p, '(');
  if (!looking_at(p, ')')) do {
      irv_md *handle = read_handle(p, true);
      IRV_PUSH(p->mds, handle);
    } while (take(p, ','));
  expect(p, ')');
  const irv_node_spec spec = popped(p, IRV_NODE_ARG_LIST, base);
  return irv_node_md(p->failed ? no_node(p) : irv_node_get(p->context, &spec, IRV_UNIQUED));
}

irv_md *irv_ll_read_md(irv_ll_parser *p, bool allow_local) {
  if (allow_local && token_is(p, IRV_LL_MD_NAME, "DIArgList")) return read_argument_list(p);
  if (looking_at(p, IRV_LL_MD_NAME)) return irv_node_md(irv_ll_read_debug_node(p, IRV_UNIQUED));
  if (!take(p, '!')) return read_handle(p, allow_local);
  if (looking_at(p, IRV_LL_STRING)) {
    const irv_symbol *text = irv_ll_read_string(p);
    return irv_md_string_get(p->context, text->data, text->size);
  }
  return irv_node_md(looking_at(p, '{') ? read_tuple(p, IRV_UNIQUED) : read_reference(p));
}

irv_md_node *irv_ll_read_node(irv_ll_parser *p) {
  if (looking_at(p, IRV_LL_MD_NAME)) return irv_ll_read_debug_node(p, IRV_UNIQUED);
  if (!take(p, '!')) irv_ll_expected(p, "a metadata node");
  return looking_at(p, '{') ? read_tuple(p, IRV_UNIQUED) : read_reference(p);
}

void irv_ll_read_attachment(irv_ll_parser *p, irv_value *owner) {
  if (!looking_at(p, IRV_LL_MD_NAME)) {
    irv_ll_expected(p, "an attachment");
    return;
  }
  const irv_md_kind kind = token_is(p, IRV_LL_MD_NAME, "dbg")
                               ? IRV_KIND_DBG
                               : irv_md_kind_intern(p->context, irv_ll_token_symbol(p));
  advance(p);
  irv_md_node *node = irv_ll_read_node(p);
  p->saw_tbaa |= kind == IRV_KIND_TBAA;
  if (irv_is_global(owner))
    irv_attachment_add(owner, kind, node);
  else
    irv_attachment_set(owner, kind, node);
}

void irv_ll_read_record(irv_ll_parser *p, irv_block *block) {
  const irv_ll_token *token = &p->lexer.token;
  if (!p->first_record) p->first_record = here(p);
  advance(p);
  irv_record_kind kind = IRV_RECORD_VALUE;
  for (; kind <= IRV_RECORD_LABEL; kind++) {
    const char *name = irv_record_kind_name(kind);
    if (token->kind == IRV_LL_KEYWORD && token->size == 4 + strlen(name) &&
        !memcmp(token->text, "dbg_", 4) && !memcmp(token->text + 4, name, token->size - 4))
      break;
  }
  if (kind > IRV_RECORD_LABEL) irv_ll_expected(p, "a kind of debug record");
  advance(p);
  expect(p, '(');
  irv_md *fields[IRV_NUM_RECORD_FIELDS] = {0};
  for (const irv_record_field *field = irv_ll_record_fields(kind);; field++) {
    const bool is_value = *field == IRV_RECORD_OPERAND || *field == IRV_RECORD_ADDRESS;
    fields[*field] = is_value ? irv_ll_read_md(p, true) : irv_node_md(irv_ll_read_node(p));
    if (*field == IRV_RECORD_DEBUG_LOC) break;
    expect(p, ',');
  }
  expect(p, ')');
  if (!p->failed) irv_record_append(p->context, &block->trailing_records, kind, fields);
}

void irv_ll_read_node_definition(irv_ll_parser *p) {
  const char *at = here(p);
  advance(p);
  const irv_ll_id id = read_node_id(p);
  expect(p, '=');
  const irv_storage storage = take_word(p, "distinct") ? IRV_DISTINCT : IRV_UNIQUED;
  irv_md_node *node;
  if (looking_at(p, IRV_LL_MD_NAME)) {
    node = irv_ll_read_debug_node(p, storage);
  } else {
    if (!take(p, '!')) irv_ll_expected(p, "a metadata node");
    node = read_tuple(p, storage);
  }
  if (p->failed) return;
  void **slot = irv_ll_slot(&p->nodes, id);
  if (*slot && !is_forward(*slot)) {
    irv_ll_fail(p, at, "!%u is defined twice", id.number);
    return;
  }
  if (*slot) {
    irv_node_replace_all_uses(*slot, irv_node_md(node));
    p->undefined_nodes--;
  }
  *slot = node;
}

void irv_ll_read_named_md(irv_ll_parser *p) {
  irv_named_md *list = irv_named_md_get(p->module, irv_ll_token_symbol(p));
  advance(p);
  expect(p, '=');
  expect(p, '!');
  expect(p, '{');
  if (!looking_at(p, '}')) do {
      if (token_is(p, IRV_LL_MD_NAME, "DIExpression")) {
        irv_named_md_append(list, irv_ll_read_node(p));
      } else {
        expect(p, '!');
        irv_named_md_append(list, read_reference(p));
      }
    } while (take(p, ','));
  expect(p, '}');
}

void irv_ll_finish_nodes(irv_ll_parser *p) {
  for (size_t i = 0; p->undefined_nodes && i < p->forward_nodes.count; i++) {
    const uint32_t number = p->forward_nodes.items[i];
    irv_md_node *node = *irv_ll_slot(&p->nodes, (irv_ll_id){.number = number});
    if (!is_forward(node)) continue;
    if (!p->failed) irv_ll_fail(p, p->text + *irv_node_numbers(node), "!%u is not defined", number);
    irv_node_replace_all_uses(node, irv_node_md(no_node(p)));
  }
  // Operands mostly follow their users, so backwards each node is final when its users are filed.
  for (size_t i = p->unfinished_nodes.count; i--;) {
    if (i >= LOOKAHEAD) __builtin_prefetch(p->unfinished_nodes.items[i - LOOKAHEAD]);
    irv_node_finish(p->unfinished_nodes.items[i], IRV_UNIQUED);
  }
}
