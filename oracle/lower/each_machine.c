#include "oracle/lower/each_machine.h"

#include "ir/support/alloc.h"
#include "oracle/lower/lower.h"
#include "oracle/model/linkage.h"

typedef struct pair {
  irv_oracle *oracle;
  const irv_function *source, *target;
  irv_lowering_needs needs;
} pair;

// What the lengths have shown so far. Each set has the bit `vscale` for a length that is in it.
typedef struct tally {
  irv_refine_result weakest;
  bool has_result, all_vacuous;
  uint32_t solved, tested, left_open;
  uint64_t runs, discarded;
} tally;

static const irv_function *copy_in(const irv_module *module, const irv_function *function) {
  return irv_as_function(&irv_global_counterpart(&function->global, module)->value);
}

static const char *unknown_intrinsic_in(const irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    const irv_value *value = irv_function_value(function);
    if (function->intrinsic == IRV_UNKNOWN_INTRINSIC && value->uses &&
        !irv_symbol_starts_with(value->name, "llvm.experimental.constrained."))
      return value->name->data;
  }
  return NULL;
}

static void weaken(irv_refine_result *result, irv_verdict verdict, const char *why) {
  char *reason = result->reason ? irv_format("%s; %s", result->reason, why) : irv_strdup(why);
  free(result->reason);
  result->reason = reason;
  result->verdict = verdict;
}

// A source with too many outcomes can give a false proof, and such a target a false alarm.
static irv_refine_result judge_expanded(irv_oracle *oracle, const irv_function *source,
                                        const irv_function *target, irv_refine_options options,
                                        const irv_repeated_undefs *repeated) {
  irv_refine_result result = irv_refine(oracle, source, target, &options);
  const irv_undef_origin in_source = irv_undef_repeated_only_in(repeated, false);
  if (result.verdict <= IRV_VERDICT_BOUNDED && in_source == IRV_UNDEF_IN_CONSTANT)
    weaken(&result, result.runs ? IRV_VERDICT_TESTED : IRV_VERDICT_UNKNOWN,
           "undef in a constant operand of an intrinsic");
  if (result.verdict == IRV_VERDICT_PROVED && in_source && options.undef)
    weaken(&result, IRV_VERDICT_BOUNDED, "no undef operands of an intrinsic");
  if (result.verdict != IRV_VERDICT_WRONG || !options.undef ||
      !irv_undef_repeated_only_in(repeated, true))
    return result;
  options.undef = false;
  irv_refine_result plain = irv_refine(oracle, source, target, &options);
  const bool is_confirmed = plain.verdict == IRV_VERDICT_WRONG;
  irv_refine_result_free(is_confirmed ? &result : &plain);
  if (is_confirmed) return plain;
  weaken(&result, IRV_VERDICT_SUSPECT, "but an intrinsic may use its undef operand only once");
  return result;
}

static irv_refine_result judge_on(const pair *p, irv_vector_unit unit,
                                  const irv_refine_options *options) {
  const bool is_one_module = p->source->global.module == p->target->global.module;
  irv_module *before = irv_lowering_copy(&p->needs, p->source->global.module);
  irv_module *after =
      is_one_module ? before : irv_lowering_copy(&p->needs, p->target->global.module);
  const irv_function *source = copy_in(before, p->source), *target = copy_in(after, p->target);
  irv_repeated_undefs repeated = {0};
  const char *refusal = irv_lower_for_machine(before, unit, target, false, &repeated);
  if (!refusal && !is_one_module)
    refusal = irv_lower_for_machine(after, unit, NULL, true, &repeated);
  irv_refine_result result =
      refusal ? (irv_refine_result){IRV_VERDICT_UNSUPPORTED, .reason = irv_strdup(refusal)}
              : judge_expanded(p->oracle, source, target, *options, &repeated);
  irv_repeated_undefs_free(&repeated);
  // With nothing run, a solver's doubt about an intrinsic that has no meaning is no evidence.
  if (result.verdict == IRV_VERDICT_SUSPECT && !result.runs) {
    const char *name = unknown_intrinsic_in(before);
    if (name || (name = unknown_intrinsic_in(after))) {
      irv_refine_result_free(&result);
      result = (irv_refine_result){IRV_VERDICT_UNSUPPORTED, .reason = irv_strdup(name)};
    }
  }
  if (!is_one_module) irv_module_destroy(after);
  irv_module_destroy(before);
  if (result.counterexample && unit.vscale) {
    char *values = result.counterexample;
    result.counterexample = irv_format(
        "With vscale = %u%s:\n%s", unit.vscale,
        unit.splits_tail ? ", on a machine that splits the last two iterations evenly" : "",
        values);
    free(values);
  }
  return result;
}

// The heaviest verdict stands for all. A length at which nothing was learnt is named, but does not
// undo what the others have shown.
static int weight_of(const irv_refine_result *result) {
  static const int weights[IRV_NUM_VERDICTS] = {
      [IRV_VERDICT_PROVED] = 1,  [IRV_VERDICT_BOUNDED] = 2,     [IRV_VERDICT_TESTED] = 3,
      [IRV_VERDICT_SUSPECT] = 5, [IRV_VERDICT_UNSUPPORTED] = 0, [IRV_VERDICT_WRONG] = 6};
  return result->internal ? 7 : weights[result->verdict];
}

// Adds what one result assumes to what another does.
static void add_assumptions(irv_refine_result *to, const irv_refine_result *from) {
  for (size_t i = 0; i < from->assumes.count; i++) {
    size_t at = 0;
    while (at < to->assumes.count && to->assumes.items[at] != from->assumes.items[i]) at++;
    if (at == to->assumes.count) IRV_PUSH(to->assumes, from->assumes.items[i]);
  }
}

static void count(tally *t, uint32_t vscale, irv_refine_result result) {
  const irv_verdict verdict = result.verdict;
  *(verdict == IRV_VERDICT_PROVED || verdict == IRV_VERDICT_BOUNDED ? &t->solved
    : verdict == IRV_VERDICT_TESTED                                 ? &t->tested
                                                                    : &t->left_open) |= vscale;
  t->runs += result.runs;
  t->discarded += result.coverage.runs_discarded;
  t->all_vacuous &= result.vacuous;
  const bool replaces = !t->has_result || weight_of(&result) > weight_of(&t->weakest);
  irv_refine_result *kept = replaces ? &result : &t->weakest,
                    *dropped = replaces ? &t->weakest : &result;
  if (kept->verdict <= IRV_VERDICT_BOUNDED) add_assumptions(kept, dropped);
  irv_refine_result_free(dropped);
  if (replaces) t->weakest = result;
  t->has_result = true;
}

static void put_lengths(irv_buffer *out, const char *what, uint32_t set) {
  if (set) irv_buffer_printf(out, "%s%s vscale", out->size ? "; " : "", what);
  for (const char *comma = " "; set; set &= set - 1, comma = ", ")
    irv_buffer_printf(out, "%s%u", comma, set & -set);
}

static irv_refine_result conclude(tally t, bool covers_all) {
  irv_refine_result result = t.weakest;
  result.runs = t.runs;
  result.coverage.runs_discarded = t.discarded;
  result.vacuous = t.all_vacuous;
  if (result.internal || result.verdict > IRV_VERDICT_TESTED ||
      (result.verdict == IRV_VERDICT_PROVED && covers_all && !t.left_open))
    return result;
  if (result.verdict == IRV_VERDICT_PROVED) result.verdict = IRV_VERDICT_BOUNDED;
  irv_buffer reason = {0};
  if (result.reason) irv_buffer_puts(&reason, result.reason);
  put_lengths(&reason, "solved at", t.solved & ~t.tested & ~t.left_open);
  put_lengths(&reason, "tested at", t.tested & ~t.left_open);
  put_lengths(&reason, "left open at", t.left_open);
  free(result.reason);
  result.reason = irv_buffer_take(&reason);
  return result;
}

// Where the source says nothing of its machine, opt writes the features of its -mattr on the
// target.
static irv_vscale_range range_of(const pair *p) {
  const irv_attr_set *source = irv_attrs_of_function(p->source->global.props.attrs);
  const bool is_silent = !irv_attr_has(source, IRV_ATTR_VSCALE_RANGE) &&
                         !irv_attr_find_string(source, "target-features");
  return irv_vscale_range_of(is_silent && !irv_function_has_attr(p->target, IRV_ATTR_VSCALE_RANGE)
                                 ? p->target
                                 : p->source);
}

static irv_refine_result judge_on_each(const pair *p, irv_refine_options options) {
  const irv_vscale_range range = range_of(p);
  // An old release allows a least vscale that is no power of two.
  uint32_t least = 1;
  while (least < range.least && least < 1U << 30) least *= 2;
  uint32_t most = IRV_MAX(least, IRV_MIN(range.most ? range.most : UINT32_MAX, IRV_MAX_VSCALE));
  const unsigned machines = (unsigned)(__builtin_clz(least) - __builtin_clz(most) + 1)
                            << p->needs.vector_length;
  options.test_time = irv_refine_test_time(&options); // which the lengths then share
  options.test_time /= machines;
  options.timeout /= IRV_MIN(machines, 3);
  tally t = {.all_vacuous = true};
  for (unsigned i = 0; i < machines; i++) {
    const irv_vector_unit unit = {least << (i >> p->needs.vector_length),
                                  i & p->needs.vector_length};
    count(&t, unit.vscale, judge_on(p, unit, &options));
    if (t.weakest.internal || t.weakest.verdict == IRV_VERDICT_WRONG ||
        t.weakest.verdict == IRV_VERDICT_UNSUPPORTED)
      break;
    // What the solver cannot do for short vectors, it will not do for long ones.
    if ((t.tested || t.left_open) && options.rungs & IRV_RUNG_TESTING)
      options.rungs &= ~(unsigned)IRV_RUNGS_SYMBOLIC;
  }
  const bool is_power_of_two =
      options.llvm >= IRV_SINCE_VSCALE_POWER_OF_TWO || range.least == range.most;
  return conclude(t, range.most == most && is_power_of_two && !p->needs.vector_length);
}

// The encoder can leave vscale unknown where it is only a number, and so prove it for all.
static void prove_for_any_vscale(const pair *p, irv_refine_options options,
                                 irv_refine_result *result) {
  options.rungs &= IRV_RUNGS_SYMBOLIC;
  options.replay = NULL;
  if (result->verdict != IRV_VERDICT_BOUNDED || p->needs.scalable_values || p->needs.intrinsics ||
      !options.rungs)
    return;
  irv_refine_result general = irv_refine(p->oracle, p->source, p->target, &options);
  const bool is_proved = general.verdict == IRV_VERDICT_PROVED;
  irv_refine_result_free(is_proved ? result : &general);
  if (is_proved) *result = general;
}

bool irv_refine_lowered(irv_oracle *oracle, const irv_function *source, const irv_function *target,
                        const irv_refine_options *options, irv_refine_result *result) {
  if (options->as_written || irv_function_type(source) != irv_function_type(target)) return false;
  pair p = {oracle, source, target};
  irv_lowering_survey(&p.needs, source);
  irv_lowering_survey(&p.needs, target);
  irv_refine_options inner = *options;
  inner.as_written = true;
  if (p.needs.vscale) {
    *result = judge_on_each(&p, inner);
    prove_for_any_vscale(&p, inner, result);
  } else if (p.needs.intrinsics) {
    *result = judge_on(&p, (irv_vector_unit){0}, &inner);
  }
  irv_lowering_needs_free(&p.needs);
  return p.needs.vscale || p.needs.intrinsics;
}
