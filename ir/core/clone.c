#include "ir/core/clone.h"

#include "ir/core/attachment.h"
#include "ir/core/debug_build.h"
#include "ir/core/internal.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"

static irv_md_node *map_node(irv_cloner *cloner, irv_md_node *node) {
  return irv_as_node(irv_cloner_md(cloner, &node->md));
}

static void clone_attachments(irv_cloner *cloner, const irv_value *from, irv_value *to) {
  for (const irv_attachment *each = irv_attachments(from); each; each = each->next) {
    if (IRV_FAULT("function-clone-loses-custom-kind") && each->kind >= IRV_NUM_FIXED_KINDS)
      continue;
    irv_attachment_add(to, each->kind, map_node(cloner, irv_attachment_node(each)));
  }
}

static void clone_operands(irv_cloner *cloner, const irv_value *from, irv_value *to) {
  for (size_t i = 0; i < from->num_operands; i++) {
    irv_value *operand = irv_operand(from, i);
    const bool stale = IRV_FAULT("clone-keeps-incoming-block") && irv_as_block(operand) &&
                       irv_as_inst(from)->op.code == IRV_OP_PHI;
    irv_set_operand(to, i, stale ? operand : irv_cloner_value(cloner, operand));
  }
}

static void clone_records(irv_cloner *cloner, irv_context *context, const irv_record *from,
                          irv_record **to) {
  for (; from; from = from->next) {
    irv_md *fields[IRV_NUM_RECORD_FIELDS] = {0};
    for (size_t i = 0; i < from->num_fields; i++)
      fields[i] = irv_cloner_md(cloner, from->fields[i].md);
    if (IRV_FAULT("clone-keeps-record-operand"))
      fields[IRV_RECORD_OPERAND] = from->fields[from->num_fields / 2].md;
    const irv_inst *named = from->kind == IRV_RECORD_VALUE
                                ? irv_as_inst(irv_md_value(from->fields[IRV_RECORD_OPERAND].md))
                                : NULL;
    if (IRV_FAULT("clone-record-off-by-one") && named && named->previous &&
        named->previous->value.type == named->value.type)
      fields[IRV_RECORD_OPERAND] =
          irv_cloner_md(cloner, irv_md_handle_get(&named->previous->value));
    irv_record_append(context, to, from->kind, fields);
  }
}

// Makes the blocks and instructions, without operands and in no function yet. All of them must be
// mapped before any operand is, since a use or a block address may come before its definition.
static void outline_body(irv_cloner *cloner, const irv_function *from) {
  IRV_FOR_EACH_BLOCK (block, from) {
    irv_block *block_copy = irv_block_create(from->global.module->context);
    irv_value_set_name(&block_copy->value, block->value.name);
    irv_cloner_set(cloner, &block->value, &block_copy->value);
    IRV_FOR_EACH_INST (inst, block) {
      irv_inst *copy = irv_inst_create(irv_at_end(block_copy), &inst->op, inst->value.type, NULL,
                                       inst->value.num_operands);
      irv_value_set_name(&copy->value, inst->value.name);
      irv_cloner_set(cloner, &inst->value, &copy->value);
    }
  }
}

static irv_block *fill_body(irv_cloner *cloner, const irv_function *from, irv_function *to,
                            irv_block *before) {
  irv_context *context = to->global.module->context;
  IRV_VEC(irv_block *) copies = {0};
  IRV_FOR_EACH_BLOCK (block, from) {
    irv_block *block_copy = irv_map_get(&cloner->values, &block->value);
    IRV_PUSH(copies, block_copy);
    irv_inst *copy = block_copy->first;
    IRV_FOR_EACH_INST (inst, block) {
      clone_operands(cloner, &inst->value, &copy->value);
      clone_attachments(cloner, &inst->value, &copy->value);
      clone_records(cloner, context, inst->records, &copy->records);
      copy = copy->next;
    }
    clone_records(cloner, context, block->trailing_records, &block_copy->trailing_records);
  }
  // Only now, since `to` may be the function that was being walked.
  for (size_t i = 0; i < copies.count; i++) irv_block_insert(copies.items[i], to, before);
  irv_block *entry = copies.count ? copies.items[0] : NULL;
  IRV_VEC_FREE(copies);
  return entry;
}

irv_block *irv_clone_body(irv_cloner *cloner, const irv_function *from, irv_function *to,
                          irv_block *before) {
  outline_body(cloner, from);
  return fill_body(cloner, from, to, before);
}

static irv_global *outline_global(irv_cloner *cloner, const irv_global *global, irv_module *into) {
  irv_global *copy = irv_global_create(into, global->value.kind, global->value.name,
                                       global->value_type, global->value.type->address_space);
  copy->props = global->props;
  if (global->props.comdat) {
    copy->props.comdat = irv_comdat_get(into, global->props.comdat->name);
    copy->props.comdat->kind = global->props.comdat->kind;
  }
  irv_cloner_set(cloner, &global->value, &copy->value);
  const irv_function *function = irv_as_function(&global->value);
  if (!function) return copy;
  for (size_t i = 0; i < function->num_arguments; i++) {
    irv_value *argument = irv_function_argument(irv_as_function(&copy->value), i);
    irv_value_set_name(argument, irv_function_argument(function, i)->name);
    irv_cloner_set(cloner, irv_function_argument(function, i), argument);
  }
  outline_body(cloner, function);
  return copy;
}

static void fill_global(irv_cloner *cloner, const irv_global *global) {
  irv_value *copy = irv_map_get(&cloner->values, &global->value);
  clone_operands(cloner, &global->value, copy);
  clone_attachments(cloner, &global->value, copy);
  const irv_function *function = irv_as_function(&global->value);
  if (function) fill_body(cloner, function, irv_as_function(copy), NULL);
}

static void list_compile_unit(irv_module *module, irv_md_node *unit) {
  irv_named_md *units = irv_named_md_get(module, irv_intern_text(module->context, "llvm.dbg.cu"));
  for (size_t i = 0; i < units->count; i++)
    if (irv_named_md_operand(units, i) == unit) return;
  irv_named_md_append(units, unit);
  irv_di_add_version(module);
}

irv_function *irv_function_clone(const irv_function *function, irv_module *into) {
  const bool abroad = into != function->global.module;
  const irv_md_node *subprogram = irv_attachment_get(&function->global.value, IRV_KIND_DBG);
  irv_cloner cloner = {IRV_CLONE_FUNCTION, abroad ? into : NULL, subprogram};
  irv_global *copy = outline_global(&cloner, &function->global, into);
  fill_global(&cloner, &function->global);
  irv_cloner_free(&cloner);
  irv_md_node *unit = irv_di_node(subprogram, IRV_DI_UNIT);
  if (abroad && unit) list_compile_unit(into, unit);
  return irv_as_function(&copy->value);
}

// Copies the globals in `chosen`, or all if that is NULL.
static irv_module *clone_globals(const irv_module *module, const irv_map *chosen) {
  irv_module *copy = irv_module_create(module->context);
  copy->source_filename = module->source_filename;
  copy->triple = module->triple;
  copy->layout_origin = module->layout_origin;
  copy->assembly = module->assembly;
  copy->assembly_parts = module->assembly_parts;
  copy->written_by = module->written_by;
  copy->layout = module->layout;
  for (const irv_comdat *comdat = module->first_comdat; comdat && !chosen; comdat = comdat->next)
    irv_comdat_get(copy, comdat->name)->kind = comdat->kind;
  irv_cloner cloner = {.depth = IRV_CLONE_MODULE, .declare_in = chosen ? copy : NULL};
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (!chosen || irv_map_find(chosen, global)) outline_global(&cloner, global, copy);
  }
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (!chosen || irv_map_find(chosen, global)) fill_global(&cloner, global);
  }
  for (const irv_named_md *list = module->first_named_md; list; list = list->next) {
    irv_named_md *list_copy = irv_named_md_get(copy, list->name);
    for (size_t i = 0; i < list->count; i++)
      irv_named_md_append(list_copy, map_node(&cloner, irv_named_md_operand(list, i)));
  }
  irv_cloner_free(&cloner);
  return copy;
}

irv_module *irv_module_clone(const irv_module *module) { return clone_globals(module, NULL); }

typedef struct reach {
  irv_map chosen;
  IRV_VEC(const irv_value *) pending;
  bool with_callees;
} reach;

static void reach_value(reach *r, const irv_value *value) {
  if (irv_map_add(&r->chosen, value)) IRV_PUSH(r->pending, value);
}

// Whether a function that `user` names is of no use to it as a mere declaration.
static bool needs_a_body(const irv_value *user) {
  return user->kind == IRV_VALUE_ALIAS || user->kind == IRV_VALUE_IFUNC ||
         user->kind == IRV_VALUE_BLOCK_ADDRESS;
}

static void reach_operands(reach *r, const irv_value *user) {
  for (size_t i = 0; i < user->num_operands; i++) {
    const irv_value *operand = irv_operand(user, i);
    if (!operand || !irv_is_constant(operand)) continue;
    const irv_function *function = irv_as_function(operand);
    if (!function || !function->first || r->with_callees) reach_value(r, operand);
    if (!needs_a_body(user)) continue;
    while (operand->kind == IRV_VALUE_EXPR) operand = irv_operand(operand, 0);
    reach_value(r, operand);
  }
}

irv_module *irv_module_extract(const irv_module *module, irv_global_filter *keep, void *data,
                               bool with_callees) {
  reach r = {.with_callees = with_callees};
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (keep(data, global)) reach_value(&r, &global->value);
  }
  while (r.pending.count) {
    const irv_value *value = IRV_POP(r.pending);
    reach_operands(&r, value);
    const irv_function *function = irv_as_function(value);
    if (!function) continue;
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) reach_operands(&r, &inst->value);
    }
  }
  irv_module *extract = clone_globals(module, &r.chosen);
  irv_map_free(&r.chosen);
  IRV_VEC_FREE(r.pending);
  return extract;
}
