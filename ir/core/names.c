// The names of values, unique in each function and module.
#include "ir/core/internal.h"

static bool has_name(const void *item, const void *name) {
  return ((const irv_value *)item)->name == name;
}

irv_value *irv_names_find(const irv_names *names, const irv_symbol *name) {
  return name ? irv_table_find(&names->values, name->hash, has_name, name) : NULL;
}

static const irv_symbol *free_name(irv_names *names, const irv_value *value) {
  irv_buffer text = {0};
  irv_buffer_add(&text, value->name->data, value->name->size);
  if (irv_is_global(value)) irv_buffer_putc(&text, '.');
  const size_t stem = text.size;
  const irv_symbol *name;
  do {
    text.size = stem;
    irv_buffer_put_uint(&text, ++names->last_suffix);
    name = irv_intern(irv_value_context(value), text.data, text.size);
  } while (irv_names_find(names, name));
  irv_buffer_free(&text);
  return name;
}

void irv_names_add(irv_names *names, irv_value *value) {
  if (!value->name) return;
  if (irv_names_find(names, value->name) && !IRV_FAULT("name-not-made-unique"))
    value->name = free_name(names, value);
  irv_table_add(&names->values, value->name->hash, value);
}

void irv_names_remove(irv_names *names, const irv_value *value) {
  if (value->name) irv_table_remove(&names->values, value->name->hash, value);
}

static irv_names *names_around(const irv_value *value) {
  const irv_global *global = irv_as_global(value);
  if (global) return &global->module->names;
  irv_function *function = irv_value_function(value);
  return function ? &function->names : NULL;
}

void irv_value_set_name(irv_value *value, const irv_symbol *name) {
  assert(irv_is_local(value) || irv_is_global(value));
  if (name && !name->size) name = NULL;
  if (name == value->name) return;
  irv_names *names = names_around(value);
  if (names) irv_names_remove(names, value);
  value->name = name;
  if (names) irv_names_add(names, value);
  irv_function *function = irv_as_function(value);
  if (function) function->intrinsic = irv_intrinsic_of_name(value->name);
}

void irv_value_set_name_text(irv_value *value, const char *name) {
  irv_value_set_name(value, name ? irv_intern_text(irv_value_context(value), name) : NULL);
}
