#include "ir/core/context.h"

#include "ir/core/internal.h"
#include "ir/core/layout.h"

#include <string.h>

irv_context *irv_context_create(void) {
  irv_context *context = IRV_NEW(irv_context);
  irv_md_kinds_init(context);
  const irv_symbol *system = irv_intern_text(context, "");
  const irv_symbol *single_thread = irv_intern_text(context, "singlethread");
  IRV_PUSH(context->sync_scopes, system);
  IRV_PUSH(context->sync_scopes, single_thread);
  return context;
}

void irv_context_destroy(irv_context *context) {
  if (!context) return;
  for (irv_module *module = context->modules; module; module = module->next)
    irv_module_free_tables(module);
  for (uint32_t slot = 0; slot < context->layouts.capacity; slot++) {
    irv_layout *layout = context->layouts.items[slot];
    if (layout) irv_map_free(&layout->structs);
  }
  irv_table *const tables[] = {
      &context->symbols,     &context->types,         &context->constants,   &context->nodes,
      &context->other_nodes, &context->md_strings,    &context->handles,     &context->wrappers,
      &context->attr_sets,   &context->attr_lists,    &context->index_lists, &context->bundle_lists,
      &context->inline_asms, &context->kinds_by_name, &context->layouts};
  for (size_t i = 0; i < IRV_COUNT_OF(tables); i++) irv_table_free(tables[i]);
  IRV_VEC_FREE(context->kinds);
  IRV_VEC_FREE(context->sync_scopes);
  irv_pool_free(&context->pool);
  free(context);
}

typedef struct bytes_key {
  const char *bytes;
  size_t size;
} bytes_key;

static bool has_bytes(const void *item, const void *key) {
  const irv_symbol *symbol = item;
  const bytes_key *wanted = key;
  return symbol->size == wanted->size &&
         (!wanted->size || memcmp(symbol->data, wanted->bytes, wanted->size) == 0);
}

const irv_symbol *irv_symbol_find(const irv_context *context, const char *bytes, size_t size) {
  return irv_table_find(&context->symbols, irv_hash_bytes(bytes, size), has_bytes,
                        &(bytes_key){bytes, size});
}

const irv_symbol *irv_intern(irv_context *context, const char *bytes, size_t size) {
  assert(size < UINT32_MAX);
  const uint64_t hash = irv_hash_bytes(bytes, size);
  irv_symbol *symbol =
      irv_table_find(&context->symbols, hash, has_bytes, &(bytes_key){bytes, size});
  if (symbol) return symbol;
  symbol = irv_pool_alloc(&context->pool, sizeof *symbol + size + 1);
  symbol->size = (uint32_t)size;
  symbol->hash = (uint32_t)hash;
  if (size) memcpy(symbol->data, bytes, size);
  irv_table_add(&context->symbols, hash, symbol);
  return symbol;
}

const irv_symbol *irv_intern_text(irv_context *context, const char *text) {
  return irv_intern(context, text, strlen(text));
}

bool irv_symbol_is(const irv_symbol *symbol, const char *text) {
  return symbol && has_bytes(symbol, &(bytes_key){text, strlen(text)});
}

bool irv_symbol_starts_with(const irv_symbol *symbol, const char *prefix) {
  return symbol && strncmp(symbol->data, prefix, strlen(prefix)) == 0;
}
