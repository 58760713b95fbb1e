#include "oracle/lower/lower.h"

#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/support/vec.h"
#include "oracle/lower/expand.h"
#include "oracle/lower/fixed_length.h"
#include "oracle/lower/meanings.h"
#include "oracle/lower/relative_table.h"
#include "oracle/model/linkage.h"

// RISC-V's vscale is the length of a vector register in units of this many bits.
enum { RISCV_BITS_A_VSCALE = 64 };

typedef struct surveyor {
  irv_lowering_needs *needs;
  IRV_VEC(const irv_value *) work;
} surveyor;

static void survey_value(surveyor *s, const irv_value *value) {
  const irv_operation *op = irv_operation_of(value);
  s->needs->scalable_values |= value->type->has_scalable;
  s->needs->vscale |= value->type->has_scalable || (op && op->type && op->type->has_scalable);
  for (uint32_t i = 0; i < value->num_operands; i++) {
    const irv_value *operand = irv_operand(value, i);
    if (operand && irv_is_constant(operand) &&
        (operand->num_operands || operand->type->has_scalable) &&
        irv_map_add(&s->needs->reached, operand))
      IRV_PUSH(s->work, operand);
  }
}

static uint64_t stated_range(const irv_function *function) {
  return irv_attr_number(irv_attrs_of_function(function->global.props.attrs),
                         IRV_ATTR_VSCALE_RANGE);
}

static void survey_function(surveyor *s, const irv_function *function) {
  irv_lowering_needs *needs = s->needs;
  needs->vscale |= function->intrinsic == IRV_INTRINSIC_VSCALE;
  if (!needs->first) needs->first = function;
  // A callee with a range of its own may rule out a machine that its caller runs on.
  needs->vscale |= function->first && stated_range(function) &&
                   stated_range(function) != stated_range(needs->first);
  char *formula = irv_meaning_of(function);
  needs->intrinsics |= formula || function->intrinsic == IRV_INTRINSIC_LOAD_RELATIVE;
  needs->vscale |= formula && strstr(formula, "vscale");
  needs->vector_length |= formula && strstr(formula, "splits_tail");
  free(formula);
  for (uint32_t i = 0; i < function->num_arguments; i++)
    survey_value(s, irv_function_argument(function, i));
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) survey_value(s, &inst->value);
  }
}

void irv_lowering_survey(irv_lowering_needs *needs, const irv_function *function) {
  surveyor s = {needs};
  if (irv_map_add(&needs->reached, function)) IRV_PUSH(s.work, irv_function_value(function));
  while (s.work.count) {
    const irv_value *value = IRV_POP(s.work);
    const irv_global *global = irv_as_global(value);
    survey_value(&s, value);
    if (irv_as_function(value)) survey_function(&s, irv_as_function(value));
    if (!global) continue;
    if (value->name) irv_map_add(&needs->reached, value->name);
    needs->rests_on_context |=
        !value->name || (irv_global_is_local(global) && !global->props.is_constant);
  }
  IRV_VEC_FREE(s.work);
}

void irv_lowering_needs_free(irv_lowering_needs *needs) { irv_map_free(&needs->reached); }

static bool is_reached(void *reached, const irv_global *global) {
  return global->value.name && irv_map_find(reached, global->value.name);
}

irv_module *irv_lowering_copy(const irv_lowering_needs *needs, const irv_module *module) {
  return needs->rests_on_context || irv_has_constructors(module)
             ? irv_module_clone(module)
             : irv_module_extract(module, is_reached, (void *)&needs->reached, true);
}

uint32_t irv_least_vscale_of_features(const char *features) {
  unsigned long bits = 0;
  for (const char *at = features; (at = strchr(at, '+')); at++) {
    if (at[1] == 'v' && (!at[2] || at[2] == ',')) bits = IRV_MAX(bits, 128);
    if (!strncmp(at, "+zvl", 4)) bits = IRV_MAX(bits, strtoul(at + 4, NULL, 10));
  }
  const bool is_valid = bits >= RISCV_BITS_A_VSCALE && bits <= 1 << 16 && !(bits & (bits - 1));
  return is_valid ? (uint32_t)bits / RISCV_BITS_A_VSCALE : 1;
}

irv_vscale_range irv_vscale_range_of(const irv_function *function) {
  const irv_attr_set *set = irv_attrs_of_function(function->global.props.attrs);
  const uint64_t stated = stated_range(function);
  irv_vscale_range range = {IRV_MAX((uint32_t)(stated >> 32), 1), (uint32_t)stated};
  const irv_attr *features = irv_attr_find_string(set, "target-features");
  if (!stated && features && features->text &&
      irv_symbol_starts_with(function->global.module->triple, "riscv"))
    range.least = irv_least_vscale_of_features(features->text->data);
  return range;
}

// Running a function on a machine that it rules out is undefined behaviour.
static void rule_out(irv_function *function) {
  irv_module *module = function->global.module;
  irv_value *never = irv_const_bool(module->context, false);
  irv_build_call(irv_before(function->first->first),
                 irv_intrinsic_declare(module, IRV_INTRINSIC_ASSUME, NULL), &never, 1);
}

const char *irv_lower_for_machine(irv_module *module, irv_vector_unit unit,
                                  const irv_function *target, bool all_are_targets,
                                  irv_repeated_undefs *repeated) {
  irv_state_default_alignments(module);
  irv_expand_relative_loads(module);
  const char *refusal = unit.vscale ? irv_fix_vector_lengths(module, unit.vscale) : NULL;
  if (refusal) return refusal;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (unit.vscale && function->first && irv_function_has_attr(function, IRV_ATTR_VSCALE_RANGE) &&
        !irv_vscale_range_holds(irv_vscale_range_of(function), unit.vscale))
      rule_out(function);
    irv_expand_intrinsics(function, unit, all_are_targets || function == target, repeated);
  }
  return NULL;
}
