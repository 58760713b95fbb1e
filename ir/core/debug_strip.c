// Removing debug info.
#include "ir/core/attachment.h"
#include "ir/core/debug_info.h"
#include "ir/core/module.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"

// Returns a loop's node without its locations: itself if it has none, NULL if it has nothing else.
static irv_md_node *loop_without_locations(irv_md_node *loop) {
  IRV_VEC(irv_md *) kept = {0};
  IRV_PUSH(kept, NULL);
  for (size_t i = 1; i < loop->num_operands; i++)
    if (!irv_as_node_of(irv_node_operand(loop, i), IRV_NODE_LOCATION))
      IRV_PUSH(kept, irv_node_operand(loop, i));
  irv_md_node *result = kept.count < loop->num_operands ? NULL : loop;
  if (!result && kept.count > 1) {
    const irv_node_spec spec = {IRV_NODE_TUPLE, kept.items, kept.count};
    result = irv_node_get(loop->context, &spec, IRV_DISTINCT);
    irv_node_set_operand(result, 0, irv_node_md(result));
  }
  IRV_VEC_FREE(kept);
  return result;
}

// `loops` maps each loop's node to its new one, since all latches of a loop must keep sharing it.
static bool strip_inst(irv_inst *inst, irv_map *loops) {
  irv_value *value = &inst->value;
  irv_context *context = irv_value_context(value);
  bool changed = inst->records;
  irv_records_clear(context, &inst->records);
  changed |= irv_attachment_remove(value, IRV_KIND_DBG);
  if (!inst->attachments) return changed;
  changed |= irv_attachment_remove(value, IRV_KIND_ASSIGN_ID);
  irv_md_kind allocation_type;
  if (irv_md_kind_find(context, "heapallocsite", &allocation_type))
    changed |= irv_attachment_remove(value, allocation_type);
  irv_md_node *loop = irv_attachment_get(value, IRV_KIND_LOOP);
  if (!loop) return changed;
  if (!irv_map_find(loops, loop)) irv_map_put(loops, loop, loop_without_locations(loop));
  irv_md_node *stripped = irv_map_get(loops, loop);
  irv_attachment_set(value, IRV_KIND_LOOP, stripped);
  return changed || stripped != loop;
}

bool irv_di_strip_function(irv_function *function) {
  bool changed = irv_attachment_remove(irv_function_value(function), IRV_KIND_DBG);
  irv_map loops = {0};
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) changed |= strip_inst(inst, &loops);
    changed |= block->trailing_records != NULL;
    irv_records_clear(function->global.module->context, &block->trailing_records);
  }
  irv_map_free(&loops);
  return changed;
}

bool irv_di_strip(irv_module *module) {
  bool changed = false;
  for (irv_named_md *list = module->first_named_md, *next; list; list = next) {
    next = list->next;
    if (irv_symbol_starts_with(list->name, "llvm.dbg.") || irv_symbol_is(list->name, "llvm.gcov")) {
      irv_named_md_erase(list);
      changed = true;
    }
  }
  IRV_FOR_EACH_FUNCTION (function, module) changed |= irv_di_strip_function(function);
  for (irv_global *variable = module->variables.first; variable; variable = variable->next)
    changed |= irv_attachment_remove(&variable->value, IRV_KIND_DBG);
  return changed;
}
