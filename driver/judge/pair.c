#include "driver/judge/pair.h"

#include "oracle/identity.h"

#include <stdio.h>
#include <string.h>

irv_pair irv_pair_in(const irv_function *source, const irv_module *target) {
  const irv_global *found = irv_module_find(target, source->global.value.name);
  // mergefunc leaves an alias in the place of a duplicate.
  if (found && found->value.kind == IRV_VALUE_ALIAS)
    found = irv_as_global(irv_global_target(found));
  const irv_function *function = found ? irv_as_function(&found->value) : NULL;
  return (irv_pair){source, function && function->first ? function : NULL};
}

// Counts the unnamed definitions, and names them if asked.
static size_t number_unnamed(irv_module *module, bool name_them) {
  size_t count = 0;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (!function->first || function->global.value.name) continue;
    char name[24];
    snprintf(name, sizeof name, "%zu", count++);
    if (name_them) irv_value_set_name_text(&function->global.value, name);
  }
  return count;
}

void irv_pairs_between(irv_module *source, irv_module *target, irv_pairs *pairs) {
  number_unnamed(target, number_unnamed(source, true) == number_unnamed(target, false));
  IRV_FOR_EACH_FUNCTION (function, source) {
    if (function->first) IRV_PUSH(*pairs, irv_pair_in(function, target));
  }
}

void irv_pairs_within(const irv_module *module, irv_pairs *pairs) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    const irv_symbol *name = function->global.value.name;
    if (!function->first || !irv_symbol_starts_with(name, "src")) continue;
    char *twin = irv_format("tgt%s", name->data + strlen("src"));
    const irv_function *target = irv_module_find_function(module, twin);
    IRV_PUSH(*pairs, (irv_pair){function, target && target->first ? target : NULL});
    free(twin);
  }
}

const char *irv_pair_name(const irv_pair *pair) { return pair->source->global.value.name->data; }

static bool may_be_dropped(const irv_global *global) {
  const irv_linkage linkage = global->props.linkage;
  return irv_global_is_local(global) || linkage == IRV_LINKAGE_AVAILABLE_EXTERNALLY ||
         linkage == IRV_LINKAGE_LINKONCE || linkage == IRV_LINKAGE_LINKONCE_ODR;
}

const char *irv_visible_change(const irv_global *source, const irv_module *target) {
  if (source->value.kind == IRV_VALUE_FUNCTION || !source->value.name || may_be_dropped(source) ||
      irv_global_is_declaration(source))
    return NULL;
  const irv_global *twin = irv_module_find(target, source->value.name);
  if (!twin || twin->value.kind != source->value.kind || irv_global_is_declaration(twin))
    return "the target does not define this global";
  const irv_global_properties *before = &source->props, *after = &twin->props;
  if (before->linkage != after->linkage || before->is_constant != after->is_constant ||
      before->thread_local_mode != after->thread_local_mode)
    return "the target declares this global otherwise";
  return irv_same_constant(irv_global_target(source), irv_global_target(twin))
             ? NULL
             : "the target gives this global another value";
}

bool irv_pair_judge(irv_oracle *oracle, const irv_pair *pair, const irv_refine_options *options,
                    irv_refine_result *result) {
  if (!pair->target) {
    if (may_be_dropped(&pair->source->global)) return false;
    *result = (irv_refine_result){.verdict = IRV_VERDICT_UNKNOWN,
                                  .reason = irv_strdup("the target does not define it")};
    return true;
  }
  const bool stands_alone = options->local_view || irv_refine_stands_alone(pair->source);
  if (!stands_alone && irv_function_type(pair->source) != irv_function_type(pair->target))
    return false;
  *result = irv_refine(oracle, pair->source, pair->target, options);
  if (stands_alone || result->verdict == IRV_VERDICT_PROVED) return true;
  irv_refine_result_free(result);
  return false;
}
