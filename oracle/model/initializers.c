// Constants nest no deeper than the parser allows, so they are walked by recursion. The variables
// that they point to are queued.
#include "oracle/model/initializers.h"

#include "ir/core/constant_query.h"
#include "oracle/model/gep.h"
#include "oracle/model/interface.h"
#include "oracle/model/linkage.h"

enum { MAX_ALIAS_CHAIN = 1000 };

static int severity(irv_verdict verdict) {
  return verdict == IRV_VERDICT_WRONG     ? 3
         : verdict == IRV_VERDICT_SUSPECT ? 2
                                          : verdict == IRV_VERDICT_TESTED;
}

static void note(irv_constant_matcher *m, irv_verdict verdict) {
  if (severity(verdict) > severity(m->verdict)) m->verdict = verdict;
}

const irv_global *irv_pointee_of(const irv_layout *layout, const irv_value *pointer,
                                 uint64_t *offset) {
  for (int steps = 0; steps < MAX_ALIAS_CHAIN; steps++) {
    const irv_global *global = irv_as_global(pointer);
    if (global && (pointer->kind != IRV_VALUE_ALIAS || irv_global_is_interposable(global)))
      return global;
    const irv_operation *operation = irv_operation_of(pointer);
    uint64_t distance = 0;
    if (!global && !(operation && operation->code == IRV_OP_GEP &&
                     irv_gep_constant_offset(layout, pointer, &distance)))
      return NULL;
    *offset += distance;
    pointer = irv_operand(pointer, 0);
  }
  return NULL;
}

static void match_functions(irv_constant_matcher *m, const irv_function *a, const irv_function *b) {
  if (!m->oracle) m->oracle = irv_oracle_create();
  const irv_refine_options options = {
      .llvm = m->llvm, .rungs = IRV_RUNGS_CHEAP | IRV_RUNG_REWRITING, .timeout = 1};
  irv_refine_result result = irv_refine(m->oracle, a, b, &options);
  const irv_verdict verdict = result.verdict;
  irv_refine_result_free(&result);
  if (verdict == IRV_VERDICT_WRONG || verdict == IRV_VERDICT_TESTED)
    note(m, verdict);
  else if (verdict != IRV_VERDICT_PROVED)
    note(m, verdict == IRV_VERDICT_BOUNDED ? IRV_VERDICT_TESTED : IRV_VERDICT_SUSPECT);
}

// Says whether what the source's `a` holds is all that matters of it, so that `b` may replace it.
static bool may_be_replaced(irv_constant_matcher *m, const irv_global *a, const irv_global *b) {
  if (a->value.kind != b->value.kind || !irv_is_final(a) || !irv_is_final(b)) return false;
  const bool is_writable = a->value.kind == IRV_VALUE_VARIABLE && !a->props.is_constant;
  if (a->props.unnamed_addr == IRV_ADDRESS_UNNAMED && !is_writable) return true;
  if (!irv_global_is_local(a)) return false;
  irv_map_entry *earlier = irv_map_at(&m->backward, b);
  if (!earlier->pointer) earlier->pointer = (void *)a;
  if (earlier->pointer != a) return false;
  // It may have been renamed, but not mistaken for another that is still there.
  const irv_global *namesake = irv_module_find(a->module, b->value.name);
  return !namesake || namesake == a || namesake->value.kind == IRV_VALUE_ALIAS ||
         (!is_writable && namesake->props.unnamed_addr == IRV_ADDRESS_UNNAMED) ||
         (irv_global_is_local(namesake) && !irv_module_find(b->module, a->value.name));
}

static void match_globals(irv_constant_matcher *m, const irv_global *a, const irv_global *b) {
  const irv_function *function = irv_as_function(&a->value);
  const bool has_same_name = a->value.name && a->value.name == b->value.name;
  // These have verdicts of their own.
  if (has_same_name && (function || !irv_global_is_local(a))) return;
  if (function && (const irv_global *)irv_definition_in(function, b->module) == b) return;
  if (!may_be_replaced(m, a, b)) {
    note(m, IRV_VERDICT_WRONG);
  } else if (irv_map_get(&m->forward, a) != b) {
    irv_map_put(&m->forward, a, (void *)b);
    IRV_PUSH(m->work, (irv_global_pair){a, b});
  }
}

static bool is_plain(const irv_value *constant) {
  return constant->kind >= IRV_VALUE_INT && constant->kind <= IRV_VALUE_POISON;
}

static const irv_global *first_global_in(const irv_value *pointer) {
  while (!irv_is_global(pointer) && pointer->num_operands) pointer = irv_operand(pointer, 0);
  return irv_as_global(pointer);
}

static const irv_global *pointee(const irv_value *pointer, uint64_t *offset) {
  const irv_global *global = irv_type_is_pointer(pointer->type) ? first_global_in(pointer) : NULL;
  return global ? irv_pointee_of(global->module->layout, pointer, offset) : NULL;
}

static void match(irv_constant_matcher *m, const irv_value *a, const irv_value *b);

// For expressions, block addresses and the like, which irvet compares only part by part.
static void match_parts(irv_constant_matcher *m, const irv_value *a, const irv_value *b) {
  if (a->kind != b->kind || a->num_operands != b->num_operands ||
      (a->kind == IRV_VALUE_EXPR && irv_operation_of(a)->code != irv_operation_of(b)->code)) {
    note(m, IRV_VERDICT_SUSPECT);
    return;
  }
  // A pass may rename and merge blocks, so a block address is known by its function.
  const uint32_t count = a->kind == IRV_VALUE_BLOCK_ADDRESS ? 1 : a->num_operands;
  const irv_verdict before = m->verdict;
  for (uint32_t i = 0; i < count; i++) match(m, irv_operand(a, i), irv_operand(b, i));
  if (m->verdict == IRV_VERDICT_WRONG && before != IRV_VERDICT_WRONG)
    m->verdict = IRV_VERDICT_SUSPECT;
}

static void match(irv_constant_matcher *m, const irv_value *a, const irv_value *b) {
  if (a == b || m->verdict == IRV_VERDICT_WRONG) return;
  if (!a || !b) {
    note(m, IRV_VERDICT_WRONG);
    return;
  }
  if (!irv_same_shape(a->type, b->type)) {
    note(m, IRV_VERDICT_SUSPECT);
    return;
  }
  if (a->kind == IRV_VALUE_POISON || (a->kind == b->kind && a->kind == IRV_VALUE_NULL)) return;
  if (a->kind == IRV_VALUE_UNDEF && b->kind != IRV_VALUE_POISON && !b->num_operands) return;
  const bool has_members = irv_type_is_aggregate(a->type) || irv_type_is_vector(a->type);
  if (has_members && irv_const_element(a, 0) && irv_const_element(b, 0)) {
    for (uint64_t i = 0; i < a->type->count && m->verdict != IRV_VERDICT_WRONG; i++)
      match(m, irv_const_element(a, i), irv_const_element(b, i));
    return;
  }
  if ((has_members && !a->type->count) ||
      (a->kind == IRV_VALUE_UNDEF && b->kind != IRV_VALUE_POISON))
    return;
  uint64_t from = 0, to = 0;
  const irv_global *x = pointee(a, &from), *y = pointee(b, &to);
  if (x && y && from == to)
    match_globals(m, x, y);
  else if ((x || is_plain(a)) && (y || is_plain(b)))
    note(m, IRV_VERDICT_WRONG);
  else
    match_parts(m, a, b);
}

irv_verdict irv_match_constants(irv_constant_matcher *m, const irv_value *source,
                                const irv_value *target) {
  m->verdict = IRV_VERDICT_PROVED;
  match(m, source, target);
  while (m->work.count) {
    const irv_global_pair pair = IRV_POP(m->work);
    if (pair.source->value.kind == IRV_VALUE_FUNCTION)
      match_functions(m, irv_as_function(&pair.source->value),
                      irv_as_function(&pair.target->value));
    else
      match(m, irv_initializer_in(m->startup, pair.source), irv_global_target(pair.target));
  }
  return m->verdict;
}

void irv_constant_matcher_free(irv_constant_matcher *m) {
  irv_map_free(&m->forward);
  irv_map_free(&m->backward);
  IRV_VEC_FREE(m->work);
  irv_oracle_destroy(m->oracle);
}
