#include "ir/core/md_kind.h"

#include "ir/core/internal.h"

static const struct {
  const char *name;
  irv_kind_role role;
} fixed_kinds[] = {
#define X(name, spelling, role) {spelling, IRV_ROLE_##role},
    IRV_MD_KIND_TABLE(X)
#undef X
};

void irv_md_kinds_init(irv_context *context) {
  for (size_t i = 0; i < IRV_NUM_FIXED_KINDS; i++)
    irv_md_kind_intern(context, irv_intern_text(context, fixed_kinds[i].name));
}

static bool has_name(const void *item, const void *name) {
  return ((const irv_kind_entry *)item)->name == name;
}

irv_md_kind irv_md_kind_intern(irv_context *context, const irv_symbol *name) {
  irv_kind_entry *entry = irv_table_find(&context->kinds_by_name, name->hash, has_name, name);
  if (!entry) {
    entry = irv_pool_alloc(&context->pool, sizeof *entry);
    *entry = (irv_kind_entry){.name = name, .kind = (irv_md_kind)context->kinds.count};
    irv_table_add(&context->kinds_by_name, name->hash, entry);
    IRV_PUSH(context->kinds, entry);
  }
  return entry->kind;
}

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool irv_md_kind_register(irv_context *context, const char *name, irv_md_kind *kind) {
  if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789_-.")]) return false;
  *kind = irv_md_kind_intern(context, irv_intern_text(context, name));
  return true;
}

bool irv_md_kind_find(const irv_context *context, const char *name, irv_md_kind *kind) {
  const irv_symbol *symbol = irv_symbol_find(context, name, strlen(name));
  const irv_kind_entry *entry =
      symbol ? irv_table_find(&context->kinds_by_name, symbol->hash, has_name, symbol) : NULL;
  if (entry) *kind = entry->kind;
  return entry;
}

size_t irv_md_kind_count(const irv_context *context) { return context->kinds.count; }

const irv_symbol *irv_md_kind_name(const irv_context *context, irv_md_kind kind) {
  assert(kind < context->kinds.count);
  return context->kinds.items[kind]->name;
}

irv_kind_role irv_md_kind_role(irv_md_kind kind) {
  return kind < IRV_NUM_FIXED_KINDS ? fixed_kinds[kind].role : IRV_ROLE_CUSTOM;
}

void irv_md_kind_set_handler(irv_context *context, irv_md_kind kind, irv_rauw_handler *handler,
                             void *data) {
  assert(kind < context->kinds.count);
  context->kinds.items[kind]->handler = handler;
  context->kinds.items[kind]->handler_data = data;
}
