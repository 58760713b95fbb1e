#include "ir/core/function.h"

#include "ir/core/internal.h"

irv_function *irv_function_create(irv_module *module, const char *name, const irv_type *type) {
  const irv_symbol *symbol = name ? irv_intern_text(module->context, name) : NULL;
  return irv_as_function(&irv_global_create(module, IRV_VALUE_FUNCTION, symbol, type, 0)->value);
}

void irv_function_number(const irv_function *function) {
  if (function->numbered) return;
  irv_function *cache = (irv_function *)function;
  cache->num_blocks = 0;
  cache->num_values = function->num_arguments;
  IRV_FOR_EACH_BLOCK (block, function) {
    block->value.index = cache->num_blocks++;
    IRV_FOR_EACH_INST (inst, block) inst->value.index = cache->num_values++;
  }
  cache->numbered = true;
}

irv_value *irv_function_find(const irv_function *function, const irv_symbol *name) {
  return irv_names_find(&function->names, name);
}

void irv_function_clear_body(irv_function *function) {
  IRV_FOR_EACH_BLOCK (block, function) irv_block_drop_references(block);
  while (function->first) {
    irv_block *block = function->first;
    irv_block_remove(block);
    irv_block_free(block);
  }
}
