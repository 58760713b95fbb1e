#include "ir/core/debug_info.h"

#include "ir/core/constant.h"
#include "ir/core/named_md.h"

const char *irv_di_field_name(irv_di_field field) {
#define X(name, spelling) spelling,
  static const char *const names[] = {IRV_DI_FIELD_TABLE(X)};
#undef X
  return names[field];
}

const irv_di_rule *irv_di_find(irv_node_kind kind, irv_di_field field, size_t *slot) {
  const irv_di_schema *schema = &irv_di_schemas[kind];
  size_t operands = 0;
  for (size_t i = 0; i < schema->count; i++) {
    const irv_di_rule *rule = &schema->rules[i];
    if (rule->field == field) {
      if (slot) *slot = irv_di_is_operand(rule) ? operands : i - operands;
      return rule;
    }
    operands += irv_di_is_operand(rule);
  }
  return NULL;
}

irv_md *irv_di_operand(const irv_md_node *node, irv_di_field field) {
  size_t slot;
  const irv_di_rule *rule = node ? irv_di_find(node->kind, field, &slot) : NULL;
  if (!rule || !irv_di_is_operand(rule) || slot >= node->num_operands) return NULL;
  return irv_node_operand(node, slot);
}

irv_md_node *irv_di_node(const irv_md_node *node, irv_di_field field) {
  return irv_as_node(irv_di_operand(node, field));
}

const irv_symbol *irv_di_text(const irv_md_node *node, irv_di_field field) {
  return irv_md_text(irv_di_operand(node, field));
}

uint64_t irv_di_number(const irv_md_node *node, irv_di_field field) {
  size_t slot;
  const irv_di_rule *rule = node ? irv_di_find(node->kind, field, &slot) : NULL;
  if (!rule || irv_di_is_operand(rule)) return 0;
  return slot < node->num_numbers ? irv_node_numbers(node)[slot] : rule->fallback;
}

bool irv_di_constant(const irv_md_node *node, irv_di_field field, int64_t *result) {
  const irv_value *value = irv_md_value(irv_di_operand(node, field));
  return value && irv_const_to_int(value, result);
}

static size_t slot_of(irv_node_kind kind, irv_di_field field, bool is_operand) {
  size_t slot = 0;
  const irv_di_rule *rule = irv_di_find(kind, field, &slot);
  assert(rule && irv_di_is_operand(rule) == is_operand);
  return slot;
}

irv_md_node *irv_di_set_operand(irv_md_node *node, irv_di_field field, irv_md *operand) {
  return irv_node_set_operand(node, slot_of(node->kind, field, true), operand);
}

irv_di_draft irv_di_draft_of_kind(irv_node_kind kind) {
  const irv_di_schema *schema = &irv_di_schemas[kind];
  irv_di_draft draft = {.kind = kind};
  for (size_t i = 0; i < schema->count; i++) {
    if (irv_di_is_operand(&schema->rules[i]))
      draft.num_operands++;
    else
      draft.numbers[draft.num_numbers++] = schema->rules[i].fallback;
  }
  return draft;
}

irv_di_draft irv_di_draft_of_node(const irv_md_node *node) {
  irv_di_draft draft = irv_di_draft_of_kind(node->kind);
  for (size_t i = 0; i < IRV_MIN(node->num_operands, draft.num_operands); i++)
    draft.operands[i] = irv_node_operand(node, i);
  for (size_t i = 0; i < IRV_MIN(node->num_numbers, draft.num_numbers); i++)
    draft.numbers[i] = irv_node_numbers(node)[i];
  return draft;
}

void irv_di_put_operand(irv_di_draft *draft, irv_di_field field, irv_md *operand) {
  draft->operands[slot_of(draft->kind, field, true)] = operand;
}

void irv_di_put_number(irv_di_draft *draft, irv_di_field field, uint64_t number) {
  draft->numbers[slot_of(draft->kind, field, false)] = number;
}

irv_md_node *irv_di_get(irv_context *context, const irv_di_draft *draft, irv_storage storage) {
  const irv_node_spec spec = {draft->kind, draft->operands, draft->num_operands, draft->numbers,
                              draft->num_numbers};
  return irv_node_get(context, &spec, storage);
}

bool irv_di_is_type(const irv_md *md) {
  const irv_md_node *node = irv_as_node(md);
  return node && node->kind >= IRV_NODE_BASIC_TYPE && node->kind <= IRV_NODE_SUBROUTINE_TYPE;
}

bool irv_di_is_scope(const irv_md *md) {
  const irv_md_node *node = irv_as_node(md);
  return node && node->kind >= IRV_NODE_BASIC_TYPE && node->kind <= IRV_NODE_COMMON_BLOCK;
}

bool irv_di_is_local_scope(const irv_md *md) {
  const irv_md_node *node = irv_as_node(md);
  return node && node->kind >= IRV_NODE_SUBPROGRAM && node->kind <= IRV_NODE_LEXICAL_BLOCK_FILE;
}

// Notices a cycle in a chain in constant space, by comparing with a mark that moves ever more
// rarely.
typedef struct cycle_finder {
  const irv_md_node *mark;
  size_t steps;
} cycle_finder;

static bool closes_cycle(cycle_finder *finder, const irv_md_node *node) {
  if (node == finder->mark) return true;
  finder->steps++;
  if ((finder->steps & (finder->steps - 1)) == 0) finder->mark = node;
  return false;
}

irv_md_node *irv_di_subprogram(const irv_md_node *node) {
  if (!irv_di_is_local_scope(irv_node_md(node))) node = irv_di_node(node, IRV_DI_SCOPE);
  cycle_finder finder = {0};
  while (irv_di_is_local_scope(irv_node_md(node)) && !closes_cycle(&finder, node)) {
    if (node->kind == IRV_NODE_SUBPROGRAM) return (irv_md_node *)node;
    node = irv_di_node(node, IRV_DI_SCOPE);
  }
  return NULL;
}

irv_md_node *irv_di_outermost_location(const irv_md_node *location) {
  cycle_finder finder = {0};
  while (location && location->kind == IRV_NODE_LOCATION && !closes_cycle(&finder, location)) {
    const irv_md *outer = irv_di_operand(location, IRV_DI_INLINED_AT);
    if (!outer) return (irv_md_node *)location;
    location = irv_as_node(outer);
  }
  return NULL;
}

uint64_t irv_di_version(const irv_module *module) {
  const irv_named_md *flags = irv_named_md_find(module, "llvm.module.flags");
  for (size_t i = 0; flags && i < flags->count; i++) {
    const irv_md_node *flag = irv_named_md_operand(flags, i);
    if (flag->num_operands < 3 ||
        !irv_symbol_is(irv_md_text(irv_node_operand(flag, 1)), "Debug Info Version"))
      continue;
    const irv_value *value = irv_md_value(irv_node_operand(flag, 2));
    uint64_t version;
    return value && irv_const_to_uint(value, &version) ? version : 0;
  }
  return 0;
}
