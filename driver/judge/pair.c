#include "driver/judge/pair.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include <stdio.h>
#include <string.h>

irv_pair irv_pair_in(const irv_function *source, const irv_module *target) {
  const irv_global *namesake = irv_module_find(target, source->global.value.name);
  if (namesake && namesake->props.unreadable)
    return (irv_pair){source, irv_as_function(&namesake->value)};
  return (irv_pair){source, irv_definition_in(source, target)};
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
    if (!(function->first || function->global.props.unreadable) ||
        !irv_symbol_starts_with(name, "src"))
      continue;
    char *name_of_target = irv_format("tgt%s", name->data + strlen("src"));
    const irv_function *target = irv_module_find_function(module, name_of_target);
    IRV_PUSH(*pairs,
             (irv_pair){function, target && (target->first || target->global.props.unreadable)
                                      ? target
                                      : NULL});
    free(name_of_target);
  }
}

const char *irv_pair_name(const irv_pair *pair) { return pair->source->global.value.name->data; }

static bool may_be_dropped(const irv_global *global) {
  const irv_linkage linkage = global->props.linkage;
  return irv_global_is_local(global) || linkage == IRV_LINKAGE_AVAILABLE_EXTERNALLY ||
         linkage == IRV_LINKAGE_LINKONCE || linkage == IRV_LINKAGE_LINKONCE_ODR;
}

bool irv_is_optnone(const irv_function *function) {
  return irv_attr_find(irv_attrs_of_function(function->global.props.attrs), IRV_ATTR_OPTNONE);
}

bool irv_pair_is_settled_by(const irv_pair *pair, const irv_module_changes *changes) {
  if (pair->target && irv_function_type(pair->source) == irv_function_type(pair->target))
    return false;
  for (size_t i = 0; i < changes->count; i++)
    if (changes->items[i].verdict == IRV_VERDICT_WRONG &&
        !strcmp(changes->items[i].name, irv_pair_name(pair)))
      return true;
  return false;
}

bool irv_pair_may_fail(const irv_pair *pair, const irv_refine_options *options) {
  return options->local_view || irv_refine_stands_alone(pair->source) ||
         (pair->target && pair->target->global.module == pair->source->global.module);
}

static bool has_reached_nothing(const irv_refine_result *result) {
  return result->verdict != IRV_VERDICT_PROVED && result->coverage.changed_blocks &&
         !result->coverage.reached;
}

// A caller's own verdict says nothing of a private callee that none of its runs has come to.
// Returns false if aiming at it leaves nothing to add.
static bool aim_callers_at(irv_oracle *oracle, const irv_pair *pair, irv_refine_options options,
                           irv_refine_result *result) {
  const irv_module *target = pair->target->global.module;
  const unsigned rungs = options.rungs;
  options.assume_callees = false;
  options.rungs &= IRV_RUNGS_CHEAP;
  *result = irv_refine_through_callers(oracle, pair->source, target, &options);
  if (has_reached_nothing(result) && rungs != options.rungs) {
    irv_refine_result_free(result);
    options.rungs = rungs;
    *result = irv_refine_through_callers(oracle, pair->source, target, &options);
  }
  if (result->verdict == IRV_VERDICT_WRONG) return true;
  const bool is_open = has_reached_nothing(result);
  irv_refine_result_free(result);
  if (is_open)
    *result = (irv_refine_result){
        IRV_VERDICT_UNKNOWN, .reason = irv_strdup("it is private and differs on its own, and no "
                                                  "run of a caller has reached what changed")};
  return is_open;
}

bool irv_pair_judge(irv_oracle *oracle, const irv_pair *pair, const irv_refine_options *options,
                    irv_refine_result *result) {
  if (!pair->target) {
    if (may_be_dropped(&pair->source->global)) return false;
    *result = (irv_refine_result){
        .verdict = IRV_VERDICT_UNKNOWN,
        .reason = irv_strdup(
            "the target does not define it, which is right only if no other module uses it")};
    return true;
  }
  const bool stands_alone = irv_pair_may_fail(pair, options);
  if (!stands_alone && irv_function_type(pair->source) != irv_function_type(pair->target))
    return false;
  *result = irv_refine(oracle, pair->source, pair->target, options);
  if (stands_alone || result->verdict == IRV_VERDICT_PROVED) return true;
  irv_refine_result_free(result);
  return result->differs_alone && options->thorough &&
         aim_callers_at(oracle, pair, *options, result);
}

static bool is_wrong_on(irv_oracle *oracle, const irv_function *source, const irv_function *target,
                        irv_refine_options options, const irv_counterexample *input,
                        irv_refine_result *result) {
  options.rungs = IRV_RUNG_IDENTITY;
  options.replay = input;
  *result = irv_refine(oracle, source, target, &options);
  if (result->verdict != IRV_VERDICT_WRONG) irv_refine_result_free(result);
  return result->verdict == IRV_VERDICT_WRONG;
}

bool irv_pair_adds_a_fault(irv_oracle *oracle, const irv_pair *pair, const irv_function *other,
                           const irv_refine_options *options, irv_refine_result *result) {
  irv_refine_result between = irv_refine(oracle, other, pair->target, options);
  const bool adds =
      between.verdict == IRV_VERDICT_WRONG && between.input &&
      is_wrong_on(oracle, pair->source, pair->target, *options, between.input, result);
  irv_refine_result_free(&between);
  return adds;
}
