#include "oracle/later_release.h"

#include "ir/support/map.h"
#include "ir/support/vec.h"
#include "oracle/model/lowering.h"

// What a function and those that it names hold.
typedef struct survey {
  const irv_global *unreadable;
  const char *unknown_attribute;
  bool needs_lowering;
} survey;

unsigned irv_release_of_pair(unsigned llvm, const irv_module *source, const irv_module *target) {
  return llvm ? llvm : IRV_MAX(IRV_MAX(source->written_by, target->written_by), IRV_LLVM_DEFAULT);
}

static void survey_set(survey *s, const irv_attr_set *set) {
  // String attributes sort last.
  for (size_t i = set ? set->count : 0; i && set->items[i - 1].kind == IRV_ATTR_STRING; i--)
    if (irv_attr_is_unfamiliar(&set->items[i - 1]))
      s->unknown_attribute = set->items[i - 1].key->data;
}

static void survey_attrs(survey *s, const irv_attr_list *attrs) {
  if (!attrs) return;
  survey_set(s, attrs->function);
  survey_set(s, attrs->result);
  for (size_t i = 0; i < attrs->num_parameters; i++) survey_set(s, attrs->parameters[i]);
}

static survey survey_of(const irv_function *root) {
  survey s = {.needs_lowering = irv_type_holds_bytes(irv_function_type(root))};
  IRV_VEC(const irv_value *) work = {0};
  irv_map seen = {0};
  for (const irv_value *next = &root->global.value; next;
       next = work.count ? IRV_POP(work) : NULL) {
    if (!irv_map_add(&seen, next)) continue;
    for (size_t i = 0; i < next->num_operands; i++)
      if (irv_operand(next, i)) IRV_PUSH(work, irv_operand(next, i));
    const irv_global *global = irv_as_global(next);
    s.needs_lowering |= global && irv_type_holds_bytes(global->value_type);
    const irv_function *function = irv_as_function(next);
    if (!function) continue;
    if (global->props.unreadable) s.unreadable = global;
    // LLVM alone gives an intrinsic's declaration its attributes, which its meaning implies.
    if (!function->intrinsic) survey_attrs(&s, global->props.attrs);
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) {
        survey_attrs(&s, inst->op.attrs);
        s.needs_lowering |= irv_needs_lowering(inst);
        for (size_t i = 0; i < inst->value.num_operands; i++) {
          const irv_value *operand = irv_inst_operand(inst, i);
          if (irv_is_global(operand) || (irv_is_constant(operand) && operand->num_operands))
            IRV_PUSH(work, operand);
        }
      }
    }
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return s;
}

static irv_refine_result refine_lowered(irv_refiner *refine, irv_oracle *oracle,
                                        const irv_function *source, const irv_function *target,
                                        const irv_refine_options *options) {
  irv_module *modules[2] = {NULL};
  const bool has_two = source->global.module != target->global.module;
  irv_function *before = irv_copy_in_module(source, &modules[0]);
  irv_function *after = irv_copy_in_module(target, &modules[has_two]);
  irv_lower_signatures(&before, &after);
  for (size_t i = 0; i <= has_two; i++) irv_lower_module(modules[i]);
  const irv_refine_result result = refine(oracle, before, after, options);
  for (size_t i = 0; i <= has_two; i++) irv_module_destroy(modules[i]);
  return result;
}

// An attribute can only add undefined behaviour, to the side that has it.
static void heed_unknown_attribute(irv_refine_result *result, const char *name, bool in_source) {
  char *old = result->reason;
  if (result->verdict == IRV_VERDICT_WRONG && in_source) {
    result->verdict = IRV_VERDICT_SUSPECT;
    result->reason = irv_format("%s, unless the unknown attribute %s allows it", old, name);
  } else if ((result->verdict == IRV_VERDICT_PROVED && result->by != IRV_RUNG_IDENTITY) ||
             result->verdict == IRV_VERDICT_BOUNDED) {
    result->verdict = result->runs ? IRV_VERDICT_TESTED : IRV_VERDICT_UNKNOWN;
    result->by = result->runs ? IRV_RUNG_TESTING : 0;
    result->reason = irv_format("irvet does not know the attribute %s", name);
  } else {
    return;
  }
  free(old);
}

irv_refine_result irv_refine_later_release(irv_refiner *refine, irv_oracle *oracle,
                                           const irv_function *source, const irv_function *target,
                                           const irv_refine_options *options) {
  const survey before = survey_of(source), after = survey_of(target);
  const irv_global *unreadable = before.unreadable ? before.unreadable : after.unreadable;
  if (unreadable)
    return (irv_refine_result){
        IRV_VERDICT_UNSUPPORTED,
        .reason = irv_format("irvet cannot read @%s: %s",
                             unreadable->value.name ? unreadable->value.name->data : "(unnamed)",
                             unreadable->props.unreadable->data)};
  irv_refine_result result = before.needs_lowering || after.needs_lowering
                                 ? refine_lowered(refine, oracle, source, target, options)
                                 : refine(oracle, source, target, options);
  if (before.unknown_attribute || after.unknown_attribute)
    heed_unknown_attribute(
        &result, before.unknown_attribute ? before.unknown_attribute : after.unknown_attribute,
        before.unknown_attribute);
  return result;
}
