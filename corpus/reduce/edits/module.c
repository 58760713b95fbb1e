// Edits of a module's globals and of what stands beside them.
#include "corpus/reduce/edits/surgery.h"
#include "corpus/reduce/reduce.h"

#include "ir/core/attachment.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/debug_info.h"
#include "ir/core/layout.h"
#include "ir/core/named_md.h"

#include <stdio.h>

typedef IRV_VEC(irv_global *) global_list;

static global_list globals_of(const irv_module *module) {
  global_list globals = {0};
  IRV_FOR_EACH_GLOBAL (global, module) IRV_PUSH(globals, global);
  return globals;
}

static bool erase_if_unused(irv_global *global) {
  irv_const_remove_dead_users(&global->value);
  if (global->value.uses) return false;
  irv_global_erase(global);
  return true;
}

void irv_drop_unused_declarations(irv_module *module) {
  for (irv_global *global = module->functions.first, *next; global; global = next) {
    next = global->next;
    if (irv_global_is_declaration(global)) erase_if_unused(global);
  }
}

static void undefine(irv_global *global) {
  irv_function *function = irv_as_function(&global->value);
  if (irv_global_is_declaration(global) || !(function || global->value.kind == IRV_VALUE_VARIABLE))
    return;
  if (function) irv_function_clear_body(function);
  for (uint32_t i = 0; i < global->value.num_operands; i++)
    irv_set_operand(&global->value, i, NULL);
  irv_attachments_clear(&global->value);
  global->props.linkage = IRV_LINKAGE_EXTERNAL;
  global->props.comdat = NULL;
}

// Removes the globals of a run, but for number `choice`; those still used become declarations.
static void remove_run(irv_module *module, const irv_edit *edit) {
  global_list globals = globals_of(module);
  for (uint32_t i = edit->at; i < edit->at + edit->count; i++)
    if (i != edit->choice) undefine(globals.items[i]);
  for (uint32_t i = edit->at + edit->count; i-- > edit->at;)
    if (i != edit->choice) erase_if_unused(globals.items[i]);
  IRV_VEC_FREE(globals);
  irv_drop_unused_declarations(module);
}

// Likewise, and exports the private functions that only the run used. Nothing could reach them
// otherwise, so a chain of private calls would shrink by one link at a time.
static void remove_callers(irv_module *module, const irv_edit *edit) {
  irv_map used = {0};
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->global.value.uses) irv_map_add(&used, function);
  }
  remove_run(module, edit);
  IRV_FOR_EACH_FUNCTION (function, module) {
    irv_global *global = &function->global;
    if (irv_global_is_local(global) && !global->value.uses && irv_map_find(&used, function))
      global->props.linkage = IRV_LINKAGE_EXTERNAL;
  }
  irv_map_free(&used);
}

static bool is_root(void *root, const irv_global *global) { return global == root; }

// Removes whatever global number `choice` does not reach. With `count`, that one is exported.
static void keep_reached(irv_module *module, const irv_edit *edit) {
  global_list globals = globals_of(module);
  irv_global *root = globals.items[edit->choice];
  if (edit->count) root->props.linkage = IRV_LINKAGE_EXTERNAL;
  irv_module *reached = irv_module_extract(module, is_root, root, true);
  size_t count = 0;
  for (size_t i = 0; i < globals.count; i++) {
    const irv_global *copy = irv_module_find(reached, globals.items[i]->value.name);
    if (!copy || irv_global_is_declaration(copy)) globals.items[count++] = globals.items[i];
  }
  irv_module_destroy(reached);
  for (size_t i = 0; i < count; i++) undefine(globals.items[i]);
  // An alias holds on to its target until it is erased itself.
  for (size_t before = 0; count != before;) {
    before = count;
    count = 0;
    for (size_t i = 0; i < before; i++)
      if (!erase_if_unused(globals.items[i])) globals.items[count++] = globals.items[i];
  }
  IRV_VEC_FREE(globals);
}

typedef enum part {
  DEBUG_INFO = 1,
  NAMED_METADATA = 2,
  TRIPLE = 4,
  LAYOUT = 8,
  ALL_PARTS = 15
} part;

static void drop_parts(irv_module *module, const irv_edit *edit) {
  const char *unused;
  if (edit->choice & DEBUG_INFO) irv_di_strip(module);
  while (edit->choice & NAMED_METADATA && module->first_named_md)
    irv_named_md_erase(module->first_named_md);
  if (edit->choice & TRIPLE) module->triple = module->assembly = NULL;
  if (edit->choice & LAYOUT)
    module->layout = irv_layout_get(module->context, irv_intern_text(module->context, ""), &unused);
}

static void drop_named(irv_module *module, const irv_edit *edit) {
  irv_named_md *list = module->first_named_md;
  for (uint32_t i = 0; i < edit->at; i++) list = list->next;
  irv_named_md_erase(list);
}

typedef enum facet { LINKAGE, ATTRIBUTES, INITIALISER, PERSONALITY, ATTACHMENTS, NUM_FACETS } facet;

static void simplify_global(irv_module *module, const irv_edit *edit) {
  global_list globals = globals_of(module);
  irv_global *global = globals.items[edit->at];
  IRV_VEC_FREE(globals);
  const irv_global_properties old = global->props;
  switch ((facet)edit->choice) {
  case LINKAGE:
    global->props = (irv_global_properties){.align = old.align,
                                            .is_constant = old.is_constant,
                                            .calling_convention = old.calling_convention,
                                            .attrs = old.attrs};
    break;
  case ATTRIBUTES: global->props.attrs = NULL; break;
  case INITIALISER:
    if (global->value.kind == IRV_VALUE_VARIABLE && irv_global_target(global))
      irv_set_operand(&global->value, 0, irv_const_null(global->value_type));
    break;
  case PERSONALITY:
    if (global->value.kind == IRV_VALUE_FUNCTION)
      irv_set_operand(&global->value, IRV_FUNCTION_PERSONALITY, NULL);
    irv_drop_unused_declarations(module);
    break;
  default: irv_attachments_clear(&global->value); break;
  }
}

static void add(irv_edits *edits, irv_module_edit *apply, size_t at, size_t count, size_t choice) {
  IRV_PUSH(*edits, (irv_edit){NULL, apply, (uint32_t)at, (uint32_t)count, (uint32_t)choice});
}

// Says whether removing a run would take away code, or a global for good.
static bool is_bold(const global_list *globals, size_t at, size_t count) {
  for (size_t i = at; i < at + count; i++) {
    const irv_value *value = &globals->items[i]->value;
    if (!value->uses || (irv_as_function(value) && irv_as_function(value)->first)) return true;
  }
  return false;
}

void irv_list_module_edits(const irv_module *module, const irv_function *focus, bool only_bold,
                           irv_edits *edits) {
  global_list globals = globals_of(module);
  size_t kept = 0;
  while (kept < globals.count && globals.items[kept] != (const irv_global *)focus) kept++;
  if (focus) add(edits, keep_reached, 0, 0, kept);
  if (focus && irv_global_is_local(&focus->global)) add(edits, keep_reached, 0, 1, kept);
  add(edits, drop_parts, 0, 0, ALL_PARTS);
  bool has_private_callee = false;
  IRV_FOR_EACH_FUNCTION (function, module)
    has_private_callee |= irv_global_is_local(&function->global) && function->global.value.uses;
  for (size_t size = globals.count; size; size = size > 1 ? (size + 1) / 2 : 0) {
    for (size_t at = 0; at < globals.count; at += size) {
      const size_t count = IRV_MIN(size, globals.count - at);
      if (only_bold && !is_bold(&globals, at, count)) continue;
      add(edits, remove_run, at, count, kept);
      if (has_private_callee && size > 1) add(edits, remove_callers, at, count, kept);
    }
  }
  if (focus && globals.count > 1) add(edits, remove_run, kept, 1, globals.count);
  for (unsigned one = 1; one < ALL_PARTS; one *= 2) add(edits, drop_parts, 0, 0, one);
  size_t index = 0;
  for (const irv_named_md *list = module->first_named_md; list; list = list->next)
    add(edits, drop_named, index++, 1, 0);
  for (size_t at = 0; !only_bold && at < globals.count; at++)
    for (size_t choice = 0; choice < NUM_FACETS; choice++)
      add(edits, simplify_global, at, 1, choice);
  IRV_VEC_FREE(globals);
}

static void name_next(irv_value *value, const char *prefix, unsigned number) {
  char name[24];
  snprintf(name, sizeof name, "%s%u", prefix, number);
  irv_value_set_name_text(value, name);
}

void irv_rename_locals(irv_function *function) {
  static const char *const letters[] = {"x", "y", "z", "w"};
  for (uint32_t i = 0; i < function->num_arguments; i++)
    irv_value_set_name(irv_function_argument(function, i), NULL);
  IRV_FOR_EACH_BLOCK (block, function) {
    irv_value_set_name(&block->value, NULL);
    IRV_FOR_EACH_INST (inst, block) irv_value_set_name(&inst->value, NULL);
  }
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    if (function->num_arguments <= IRV_COUNT_OF(letters))
      irv_value_set_name_text(irv_function_argument(function, i), letters[i]);
    else
      name_next(irv_function_argument(function, i), "a", i + 1);
  }
  unsigned blocks = 0, values = 0;
  IRV_FOR_EACH_BLOCK (block, function) {
    if (block->previous)
      name_next(&block->value, "b", ++blocks);
    else if (block->next)
      irv_value_set_name_text(&block->value, "entry");
    IRV_FOR_EACH_INST (inst, block) {
      if (!irv_type_is_void(inst->value.type)) name_next(&inst->value, "v", ++values);
    }
  }
}
