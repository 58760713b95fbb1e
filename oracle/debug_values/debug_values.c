#include "oracle/debug_values/debug_values.h"

#include "ir/core/attachment.h"
#include "oracle/debug_values/wording.h"
#include "oracle/identity.h"
#include "oracle/refine.h"
#include "oracle/testing/observe.h"

enum {
  FUEL = 20000,          // of one run
  WORK_PER_INPUT = 1500, // on average, before the check stops early
};

struct irv_debug_checker {
  irv_tester *tester;
  irv_history source;
  irv_debugger target;
};

irv_debug_checker *irv_debug_checker_create(void) {
  irv_debug_checker *checker = IRV_NEW(irv_debug_checker);
  checker->tester = irv_tester_create();
  return checker;
}

void irv_debug_checker_destroy(irv_debug_checker *checker) {
  if (!checker) return;
  irv_tester_destroy(checker->tester);
  irv_history_free(&checker->source);
  irv_debugger_free(&checker->target);
  free(checker);
}

void irv_debug_result_free(irv_debug_result *result) {
  free(result->signature);
  free(result->message);
  free(result->explanation);
  result->signature = result->message = result->explanation = NULL;
}

static const irv_md_node *subprogram_of(const irv_function *function) {
  return irv_attachment_get(irv_function_value(function), IRV_KIND_DBG);
}

static bool same_operands(const irv_md *a, const irv_md *b) {
  for (size_t i = 0; a != b; i++) {
    const irv_value *x = irv_record_operand_at(a, i), *y = irv_record_operand_at(b, i);
    if (!x || !y) return x == y;
    if (x != y && !(irv_is_local(x) && irv_is_local(y) && x->index == y->index)) return false;
  }
  return true;
}

static bool same_location(const irv_debug_function *source, uint32_t ours,
                          const irv_debug_function *target, uint32_t theirs) {
  const irv_debug_location *a = &source->locations.items[ours];
  const irv_debug_location *b = &target->locations.items[theirs];
  return a->kind == b->kind && a->expression == b->expression && a->first_bit == b->first_bit &&
         a->num_bits == b->num_bits && same_operands(a->operand, b->operand) &&
         source->variables.items[a->variable].key.offset ==
             target->variables.items[b->variable].key.offset;
}

// The two functions have the same code.
static bool same_records(const irv_debug_function *source, const irv_debug_function *target) {
  if (source->records.count != target->records.count) return false;
  for (uint32_t i = 0; i < source->function->num_values; i++)
    if (source->points[i].num_records != target->points[i].num_records) return false;
  for (size_t i = 0; i < source->records.count; i++)
    if (!same_location(source, source->records.items[i].assigned, target,
                       target->records.items[i].shown))
      return false;
  return true;
}

static bool is_unchanged(irv_debug_checker *checker, const irv_function *source,
                         const irv_function *target) {
  return irv_same_function(source, target) && source->num_blocks == target->num_blocks &&
         same_records(irv_timeline_function(&checker->source.timeline, source),
                      irv_timeline_function(&checker->target.timeline, target));
}

// Returns the work that one input took.
static uint64_t try_input(irv_debug_checker *checker, uint32_t number, irv_debug_result *result) {
  uint64_t steps = 0;
  irv_tester_draw_input(checker->tester, number);
  irv_history_start(&checker->source);
  irv_debugger_start(&checker->target);
  const bool ran =
      irv_tester_observe(checker->tester, false, irv_history_observe, &checker->source, &steps) &&
      irv_tester_observe(checker->tester, true, irv_debugger_observe, &checker->target, &steps);
  result->runs += ran;
  irv_wrong_value wrong;
  if (ran && irv_find_wrong_value(&checker->source, &checker->target, &result->compared, &wrong)) {
    irv_buffer explanation = {0};
    irv_word_wrong_value(&checker->source, &checker->target, &wrong, result, &explanation);
    const bool holds = irv_tester_explain_agreement(checker->tester, &explanation);
    result->explanation = irv_buffer_take(&explanation);
    result->is_certain = holds && wrong.kind == IRV_SHOWS_OTHER_VALUE &&
                         !wrong.shown->location->reads_memory &&
                         wrong.variable->assignments.items[wrong.right].origin;
    if (!holds) irv_debug_result_free(result);
    steps *= 4;
  }
  return steps + checker->source.work + checker->target.work;
}

irv_debug_result irv_check_debug_values(irv_debug_checker *checker, const irv_function *source,
                                        const irv_function *target,
                                        const irv_debug_options *options) {
  const irv_debug_options given = options ? *options : (irv_debug_options){0};
  irv_debug_result result = {0};
  const bool is_one_module = source->global.module == target->global.module;
  const irv_test_options testing = {
      given.llvm,   .no_undef = true,   .local_view = given.local_view || is_one_module,
      .fuel = FUEL, .seed = given.seed, .keeps_allocas = true};
  if (!subprogram_of(source) || !subprogram_of(target) ||
      !(testing.local_view || irv_refine_stands_alone(source)))
    return result;
  irv_timeline_load(&checker->source.timeline, is_one_module ? subprogram_of(source) : NULL);
  irv_timeline_load(&checker->target.timeline, is_one_module ? subprogram_of(target) : NULL);
  result.is_changed = !is_unchanged(checker, source, target);
  if (!result.is_changed || !irv_tester_load(checker->tester, source, target, &testing))
    return result;
  const uint32_t inputs = given.inputs ? given.inputs : IRV_DEFAULT_DEBUG_INPUTS;
  uint64_t work = 0;
  for (uint32_t i = 0; i < inputs && work < (uint64_t)inputs * WORK_PER_INPUT && !result.message;
       i++)
    work += try_input(checker, i, &result);
  return result;
}
