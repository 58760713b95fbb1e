#include "ir/core/global.h"

#include "ir/core/attachment.h"
#include "ir/core/internal.h"
#include "ir/support/list.h"

static irv_global_list *list_of(const irv_global *global) {
  irv_module *module = global->module;
  switch (global->value.kind) {
  case IRV_VALUE_FUNCTION: return &module->functions;
  case IRV_VALUE_VARIABLE: return &module->variables;
  case IRV_VALUE_ALIAS: return &module->aliases;
  default: return &module->ifuncs;
  }
}

static size_t size_of(irv_value_kind kind) {
  return kind == IRV_VALUE_FUNCTION ? sizeof(irv_function) : sizeof(irv_global);
}

static void create_arguments(irv_function *function) {
  const irv_type *type = irv_function_type(function);
  assert(type->kind == IRV_TYPE_FUNCTION);
  function->num_arguments = type->num_members;
  function->arguments =
      irv_pool_alloc(&type->context->pool, type->num_members * sizeof(irv_argument));
  for (uint32_t i = 0; i < type->num_members; i++)
    function->arguments[i] = (irv_argument){
        {.kind = IRV_VALUE_ARGUMENT, .type = type->members[i], .index = i}, function};
}

static void free_function_parts(irv_function *function) {
  irv_function_clear_body(function);
  for (size_t i = 0; i < function->num_arguments; i++)
    irv_value_retire(&function->arguments[i].value);
  irv_pool_release(&function->global.module->context->pool, function->arguments,
                   function->num_arguments * sizeof(irv_argument));
  irv_table_free(&function->names.values);
}

irv_global *irv_global_create(irv_module *module, irv_value_kind kind, const irv_symbol *name,
                              const irv_type *value_type, uint32_t address_space) {
  irv_global *global =
      irv_value_allocate(kind, irv_type_pointer(module->context, address_space), size_of(kind),
                         NULL, kind == IRV_VALUE_FUNCTION ? IRV_NUM_FUNCTION_OPERANDS : 1);
  assert(irv_is_global(&global->value));
  global->module = module;
  global->value_type = value_type;
  irv_global_list *list = list_of(global);
  IRV_LIST_INSERT(list->first, list->last, global, NULL);
  if (kind == IRV_VALUE_FUNCTION) create_arguments(irv_as_function(&global->value));
  irv_value_set_name(&global->value, name);
  return global;
}

void irv_global_move(irv_global *global, irv_global *before) {
  irv_global_list *list = list_of(global);
  assert(!before || list_of(before) == list);
  if (before == global) return;
  IRV_LIST_REMOVE(list->first, list->last, global);
  IRV_LIST_INSERT(list->first, list->last, global, before);
}

void irv_global_erase(irv_global *global) {
  irv_value *value = &global->value;
  if (value->kind == IRV_VALUE_FUNCTION) free_function_parts(irv_as_function(value));
  irv_value_drop_operands(value);
  irv_attachments_clear(value);
  irv_const_remove_dead_users(value);
  irv_global_list *list = list_of(global);
  IRV_LIST_REMOVE(list->first, list->last, global);
  irv_names_remove(&global->module->names, value);
  irv_value_free(value, size_of(value->kind));
}

bool irv_global_is_declaration(const irv_global *global) {
  const irv_function *function = irv_as_function(&global->value);
  if (function) return !function->first;
  return global->value.kind == IRV_VALUE_VARIABLE && !irv_global_target(global);
}

bool irv_global_is_interposable(const irv_global *global) {
  const irv_linkage linkage = global->props.linkage;
  return linkage == IRV_LINKAGE_LINKONCE || linkage == IRV_LINKAGE_WEAK ||
         linkage == IRV_LINKAGE_COMMON || linkage == IRV_LINKAGE_EXTERN_WEAK;
}

const char *irv_linkage_name(irv_linkage linkage) {
  static const char *const names[] = {
#define X(name, spelling) spelling,
      IRV_LINKAGE_TABLE(X)
#undef X
  };
  return names[linkage];
}
