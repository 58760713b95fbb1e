#include "driver/extract.h"

#include "ir/core/clone.h"

static bool has_name(void *name, const irv_global *global) { return global->value.name == name; }

irv_module *irv_extract_named(const irv_module *module, const irv_symbol *name) {
  return irv_module_extract(module, has_name, (void *)name, true);
}
