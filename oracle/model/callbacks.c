// Which definitions stand for each other, and which of them a function can hand out.
#include "ir/core/call.h"
#include "oracle/identity.h"
#include "oracle/model/initializers.h"
#include "oracle/model/interface.h"
#include "oracle/model/linkage.h"

// Returns the definition that a function is, or that an alias names.
static const irv_function *definition_behind(const irv_global *global) {
  uint64_t offset = 0;
  if (global && global->value.kind == IRV_VALUE_ALIAS)
    global = irv_pointee_of(global->module->layout, irv_global_target(global), &offset);
  const irv_function *function = global && !offset ? irv_as_function(&global->value) : NULL;
  return function && function->first ? function : NULL;
}

const irv_function *irv_definition_in(const irv_function *source, const irv_module *target) {
  const irv_global *counterpart = irv_global_counterpart(&source->global, target);
  if (counterpart || !irv_global_is_local(&source->global)) return definition_behind(counterpart);
  IRV_FOR_EACH_USE (use, irv_function_value(source)) {
    if (use->user->kind != IRV_VALUE_ALIAS) continue;
    const irv_global *heir = irv_module_find(target, use->user->name);
    if (heir && heir->value.kind == IRV_VALUE_FUNCTION) return definition_behind(heir);
  }
  return NULL;
}

typedef struct search {
  IRV_VEC(const irv_value *) work;
  irv_map seen, taken;
  irv_function_list addressed;
} search;

static void reach(search *s, const irv_value *value, bool is_called) {
  if (!value || !irv_is_constant(value) || !value->num_operands) return;
  const irv_function *function = irv_as_function(value);
  if (function && function->first && !is_called && irv_map_add(&s->taken, function))
    IRV_PUSH(s->addressed, function);
  if (irv_map_add(&s->seen, value)) IRV_PUSH(s->work, value);
}

static void reach_from(search *s, const irv_value *value) {
  for (uint32_t i = 0; i < value->num_operands; i++) reach(s, irv_operand(value, i), false);
  const irv_function *function = irv_as_function(value);
  for (const irv_block *block = function ? function->first : NULL; block; block = block->next) {
    IRV_FOR_EACH_INST (inst, block) {
      const uint32_t count = inst->value.num_operands;
      for (uint32_t i = 0; i < count; i++)
        reach(s, irv_inst_operand(inst, i), irv_inst_is_call(inst) && i + 1 == count);
    }
  }
}

void irv_changed_callbacks(const irv_function *source, const irv_function *target,
                           irv_function_list *out) {
  if (source->global.module == target->global.module) return;
  search s = {0};
  reach(&s, irv_function_value(source), true);
  while (s.work.count) reach_from(&s, IRV_POP(s.work));
  for (size_t i = 0; i < s.addressed.count; i++) {
    const irv_function *before = s.addressed.items[i];
    const irv_function *after = irv_definition_in(before, target->global.module);
    if (before != source && after && !irv_same_function(before, after)) IRV_PUSH(*out, before);
  }
  IRV_VEC_FREE(s.work);
  IRV_VEC_FREE(s.addressed);
  irv_map_free(&s.seen);
  irv_map_free(&s.taken);
}
