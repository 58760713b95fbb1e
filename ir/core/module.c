#include "ir/core/module.h"

#include "ir/core/internal.h"
#include "ir/core/layout.h"
#include "ir/core/named_md.h"

irv_module *irv_module_create(irv_context *context) {
  irv_module *module = irv_pool_alloc(&context->pool, sizeof *module);
  module->context = context;
  const char *no_error;
  module->layout = irv_layout_get(context, irv_intern_text(context, ""), &no_error);
  module->next = context->modules;
  if (module->next) module->next->previous = module;
  context->modules = module;
  return module;
}

void irv_module_free_tables(irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) irv_table_free(&function->names.values);
  irv_table_free(&module->names.values);
  irv_table_free(&module->comdats);
  irv_table_free(&module->named_mds);
}

void irv_module_destroy(irv_module *module) {
  if (!module) return;
  irv_context *context = module->context;
  while (module->first_named_md) irv_named_md_erase(module->first_named_md);
  IRV_FOR_EACH_GLOBAL (global, module) irv_value_drop_operands(&global->value);
  IRV_FOR_EACH_FUNCTION (function, module) irv_function_clear_body(function);
  for (irv_global *global; (global = irv_module_next_global(module, NULL));)
    irv_global_erase(global);
  for (irv_comdat *comdat = module->first_comdat, *next; comdat; comdat = next) {
    next = comdat->next;
    irv_pool_release(&context->pool, comdat, sizeof *comdat);
  }
  irv_module_free_tables(module);
  *(module->previous ? &module->previous->next : &context->modules) = module->next;
  if (module->next) module->next->previous = module->previous;
  irv_pool_release(&context->pool, module, sizeof *module);
}

irv_global *irv_module_next_global(const irv_module *module, const irv_global *global) {
  if (global && global->next) return global->next;
  const irv_global_list *const lists[] = {&module->variables, &module->aliases, &module->ifuncs,
                                          &module->functions};
  bool passed = !global;
  for (size_t i = 0; i < IRV_COUNT_OF(lists); i++) {
    if (passed && lists[i]->first) return lists[i]->first;
    passed |= lists[i]->last == global;
  }
  return NULL;
}

irv_global *irv_module_find(const irv_module *module, const irv_symbol *name) {
  return irv_as_global(irv_names_find(&module->names, name));
}

irv_function *irv_module_find_function(const irv_module *module, const char *name) {
  const irv_symbol *symbol = irv_symbol_find(module->context, name, strlen(name));
  return irv_as_function(irv_names_find(&module->names, symbol));
}

static bool has_name(const void *item, const void *name) {
  return ((const irv_comdat *)item)->name == name;
}

irv_comdat *irv_comdat_get(irv_module *module, const irv_symbol *name) {
  irv_comdat *comdat = irv_table_find(&module->comdats, name->hash, has_name, name);
  if (comdat) return comdat;
  comdat = irv_pool_alloc(&module->context->pool, sizeof *comdat);
  comdat->name = name;
  *(module->last_comdat ? &module->last_comdat->next : &module->first_comdat) = comdat;
  module->last_comdat = comdat;
  irv_table_add(&module->comdats, name->hash, comdat);
  return comdat;
}
