#include "ir/core/named_md.h"

#include "ir/core/internal.h"
#include "ir/support/list.h"

static bool has_name(const void *item, const void *name) {
  return ((const irv_named_md *)item)->name == name;
}

irv_named_md *irv_named_md_get(irv_module *module, const irv_symbol *name) {
  irv_named_md *list = irv_table_find(&module->named_mds, name->hash, has_name, name);
  if (list) return list;
  list = irv_pool_alloc(&module->context->pool, sizeof *list);
  list->module = module;
  list->name = name;
  IRV_LIST_INSERT(module->first_named_md, module->last_named_md, list, NULL);
  irv_table_add(&module->named_mds, name->hash, list);
  return list;
}

irv_named_md *irv_named_md_find(const irv_module *module, const char *name) {
  const irv_symbol *symbol = irv_symbol_find(module->context, name, strlen(name));
  return symbol ? irv_table_find(&module->named_mds, symbol->hash, has_name, symbol) : NULL;
}

static void release_slots(const irv_named_md *list) {
  if (list->operands)
    irv_pool_release(&list->module->context->pool, list->operands,
                     list->capacity * sizeof *list->operands);
}

void irv_named_md_append(irv_named_md *list, irv_md_node *node) {
  assert(node);
  irv_pool *pool = &list->module->context->pool;
  if (list->count == list->capacity) {
    const size_t capacity = 2 * list->capacity + 4;
    irv_md_use **operands = irv_pool_alloc(pool, capacity * sizeof *operands);
    for (size_t i = 0; i < list->count; i++) operands[i] = list->operands[i];
    release_slots(list);
    list->operands = operands;
    list->capacity = capacity;
  }
  irv_md_use *use = irv_pool_alloc(pool, sizeof *use);
  irv_md_use_set(use, &node->md);
  list->operands[list->count++] = use;
}

void irv_named_md_remove(irv_named_md *list, size_t index) {
  assert(index < list->count);
  irv_md_use_set(list->operands[index], NULL);
  irv_pool_release(&list->module->context->pool, list->operands[index], sizeof(irv_md_use));
  list->count--;
  for (size_t i = index; i < list->count; i++) list->operands[i] = list->operands[i + 1];
}

irv_named_md *irv_named_md_copy(const irv_named_md *list, irv_module *to) {
  irv_named_md *copy = irv_named_md_get(to, list->name);
  const size_t count = list->count;
  for (size_t i = IRV_FAULT("named-copy-skips-first") ? 1 : 0; i < count; i++)
    irv_named_md_append(copy, irv_named_md_operand(list, i));
  return copy;
}

void irv_named_md_erase(irv_named_md *list) {
  irv_module *module = list->module;
  while (list->count) irv_named_md_remove(list, list->count - 1);
  release_slots(list);
  IRV_LIST_REMOVE(module->first_named_md, module->last_named_md, list);
  irv_table_remove(&module->named_mds, list->name->hash, list);
  irv_pool_release(&module->context->pool, list, sizeof *list);
}
