// The context's tables: one object for each structure, each filed under its present key; handles
// that name live values; and no attachment without an owner.
#include "checker/audit/audit.h"

#include "ir/core/context_impl.h"

// A table's order has nothing to do with memory's, so each item would be a wait.
static inline void prefetch_ahead(const irv_table *table, uint32_t slot) {
  const char *item = table->items[(slot + 24) & (table->capacity - 1)];
  if (!item) return;
  for (size_t offset = 0; offset < 192; offset += 64)
    __builtin_prefetch((const void *)((uintptr_t)item + offset));
}

// Visits each item of a table, with the slot that holds it.
#define FOR_EACH_SLOT(slot, table) \
  for (uint32_t slot = 0; slot < (table)->capacity; slot++) \
    if (prefetch_ahead(table, slot), (table)->items[slot])

static bool same_type(const void *a, const void *b) { return irv_type_same_structure(a, b); }
static bool same_constant(const void *a, const void *b) { return irv_const_same_structure(a, b); }
static bool same_node(const void *a, const void *b) { return irv_node_same_structure(a, b); }

// Follows the search for the item in `slot`, and returns where that ends: at the item, at an equal
// one, or at NULL.
static const void *first_match(const irv_table *table, uint32_t slot, irv_table_match *same) {
  const uint32_t mask = table->capacity - 1;
  uint32_t at = table->hashes[slot] & mask;
  while (at != slot && table->items[at] &&
         (table->hashes[at] != table->hashes[slot] || !same(table->items[at], table->items[slot])))
    at = (at + 1) & mask;
  return table->items[at];
}

static bool types(irv_checker *c, const irv_table *table) {
  FOR_EACH_SLOT(slot, table) {
    const irv_type *type = table->items[slot];
    const void *found = first_match(table, slot, same_type);
    IRV_REQUIRE(found && table->hashes[slot] == (uint32_t)irv_type_hash(type), TYPE_FILING,
                "a type is not filed under its structure");
    IRV_REQUIRE(found == type, UNIQUE_TYPE, "two types have one structure");
  }
  return true;
}

// Counts the live values that say they have a handle, to compare with the table of handles.
static bool handle_of(irv_checker *c, const irv_value *value, size_t *handles) {
  if (!value->has_handle) return true;
  c->at = value;
  IRV_REQUIRE(irv_md_value(irv_md_handle_find(value)) == value, HANDLE,
              "it is marked as named by metadata, but no handle is filed for it");
  c->at = NULL;
  ++*handles;
  return true;
}

static bool is_filed(const irv_context *context, const irv_value *constant) {
  return irv_table_holds(&context->constants, constant->index, constant);
}

static bool constants(irv_checker *c, const irv_context *context, size_t *handles) {
  const irv_table *table = &context->constants;
  FOR_EACH_SLOT(slot, table) {
    const irv_value *constant = table->items[slot];
    const void *found = first_match(table, slot, same_constant);
    IRV_REQUIRE(found && !constant->unfiled && constant->index == table->hashes[slot] &&
                    constant->index == irv_const_hash(constant),
                CONSTANT_FILING, "a constant is not filed under its present structure");
    IRV_REQUIRE(found == constant, UNIQUE_CONSTANT, "two constants have one structure");
    if ((constant->num_operands && !irv_audit_operands(c, constant)) ||
        (constant->uses && !irv_audit_uses(c, constant)) || !handle_of(c, constant, handles))
      return false;
    for (uint32_t i = 0; i < constant->num_operands; i++) {
      const irv_value *operand = irv_operand(constant, i);
      IRV_REQUIRE(!irv_is_uniqued(operand) || is_filed(context, operand), CONSTANT_FILING,
                  "a constant is built on one that is not filed");
    }
  }
  return true;
}

static bool node_links(irv_checker *c, const irv_context *context, const irv_md_node *node) {
  for (uint32_t i = 0; i < node->num_operands; i++) {
    if (!node->operands[i].md) continue;
    if (!irv_audit_md_use(c, &node->operands[i], node)) return false;
    const irv_md_node *child = irv_as_node(node->operands[i].md);
    if (!child || child->storage != IRV_UNIQUED) continue;
    IRV_REQUIRE(child != node, NODE_FILING, "a uniqued node holds itself");
    IRV_REQUIRE(irv_table_holds(&context->nodes, child->hash, child), NODE_FILING,
                "it holds a uniqued node that is not filed");
  }
  return irv_audit_md_uses(c, &node->md);
}

static bool nodes(irv_checker *c, const irv_context *context) {
  const irv_table *table = &context->nodes;
  FOR_EACH_SLOT(slot, table) {
    const irv_md_node *node = c->node = table->items[slot];
    const void *found = first_match(table, slot, same_node);
    IRV_REQUIRE(found && node->storage == IRV_UNIQUED && !node->unfiled &&
                    node->hash == table->hashes[slot] && node->hash == irv_node_hash(node),
                NODE_FILING, "a node is not filed under its present contents");
    IRV_REQUIRE(found == node, UNIQUE_NODE, "two uniqued nodes have the same contents");
    if (!node_links(c, context, node)) return false;
  }
  FOR_EACH_SLOT(slot, &context->other_nodes) {
    const irv_md_node *node = c->node = context->other_nodes.items[slot];
    IRV_REQUIRE(node->storage != IRV_UNIQUED, NODE_FILING, "a uniqued node is filed as distinct");
    if (!node_links(c, context, node)) return false;
  }
  return true;
}

static size_t count_attachments(const irv_attachment *attachment) {
  size_t count = 0;
  for (; attachment; attachment = attachment->next) count++;
  return count;
}

static bool global_totals(irv_checker *c, const irv_global *global, size_t *handles,
                          size_t *attachments) {
  *attachments += count_attachments(global->attachments);
  if (!handle_of(c, &global->value, handles)) return false;
  const irv_function *function = irv_as_function(&global->value);
  if (!function) return true;
  for (uint32_t i = 0; i < function->num_arguments; i++)
    if (!handle_of(c, &function->arguments[i].value, handles)) return false;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      *attachments += count_attachments(inst->attachments);
      if (!handle_of(c, &inst->value, handles)) return false;
    }
  }
  return true;
}

// A dangling handle is found by counting, since following it would read freed memory.
static bool handles_and_attachments(irv_checker *c, const irv_context *context, size_t handles) {
  size_t attachments = 0;
  for (const irv_module *module = context->modules; module; module = module->next)
    IRV_FOR_EACH_GLOBAL (global, module)
      if (!global_totals(c, global, &handles, &attachments)) return false;
  FOR_EACH_SLOT(slot, &context->inline_asms)
  if (!handle_of(c, context->inline_asms.items[slot], &handles)) return false;
  IRV_REQUIRE(context->handles.count == handles, HANDLE,
              "there are %u handles, but %zu live values have one", context->handles.count,
              handles);
  IRV_REQUIRE(context->num_attachments == attachments, DEAD_ATTACHMENT,
              "there are %zu attachments, but live instructions and globals have %zu",
              context->num_attachments, attachments);
  FOR_EACH_SLOT(slot, &context->handles)
  if (!irv_audit_md_uses(c, context->handles.items[slot])) return false;
  return true;
}

static bool strings_and_wrappers(irv_checker *c, const irv_context *context) {
  FOR_EACH_SLOT(slot, &context->md_strings)
  if (!irv_audit_md_uses(c, context->md_strings.items[slot])) return false;
  FOR_EACH_SLOT(slot, &context->wrappers) {
    const irv_md_wrapper *wrapper = context->wrappers.items[slot];
    IRV_REQUIRE(wrapper->md && wrapper->md->has_wrapper, HANDLE,
                "a value wraps metadata that does not know of it");
    if (!irv_audit_uses(c, &wrapper->value)) return false;
  }
  return true;
}

void irv_audit_context(irv_checker *c, const irv_context *context) {
  size_t handles = 0;
  c->at = NULL;
  const bool sound =
      types(c, &context->types) && constants(c, context, &handles) && nodes(c, context);
  c->node = NULL;
  if (sound && handles_and_attachments(c, context, handles)) strings_and_wrappers(c, context);
}
