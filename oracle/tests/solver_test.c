// The solver's answers, its lemmas and its limits.
#include "ir/tests/testing.h"
#include "oracle/smt/abstraction.h"
#include "oracle/smt/backend.h"
#include "oracle/smt/cases.h"
#include "oracle/term/graph.h"
#include "oracle/tests/random_terms.h"

#include <signal.h>

static irv_solver_answer check(irv_solver *solver, irv_term formula, double seconds) {
  return irv_solver_check(solver, &(irv_query){.formula = formula, .seconds = seconds}, NULL);
}

// Says whether, for some values of the first three samples, the formula holds: for all values of
// the third one, if `universal`.
static bool enumerate(const irv_samples *s, irv_term formula, bool universal) {
  irv_model *model = irv_model_new(s->graph);
  bool found = false;
  for (uint64_t outer = 0; outer < 2U << s->width && !found; outer++) {
    irv_model_set(model, s->items[0].term, irv_bv_bool(s->graph, outer & 1));
    irv_model_set(model, s->items[1].term, irv_bv_uint(s->graph, s->width, outer / 2));
    uint64_t holds = 0;
    for (uint64_t inner = 0; inner < 1U << s->width; inner++) {
      irv_model_set(model, s->items[2].term, irv_bv_uint(s->graph, s->width, inner));
      holds += irv_model_eval(model, formula)->ones;
    }
    found = universal ? holds == 1U << s->width : holds > 0;
  }
  irv_model_free(model);
  return found;
}

static irv_solver_answer ask_z3(irv_solver *solver, irv_term formula, irv_theory theory,
                                double seconds) {
  irv_abstraction abstraction;
  irv_abstraction_init(&abstraction, formula, theory == IRV_AS_INTEGERS);
  const double deadline = irv_solver_clock(solver) + seconds;
  irv_solver_answer answer = IRV_SAT;
  for (bool again = true; again;) {
    irv_model *model = irv_model_new(formula->graph);
    answer = irv_backend_check(solver, abstraction.formula, theory, deadline, model);
    again = answer == IRV_SAT && theory == IRV_AS_BITS &&
            irv_abstraction_refine(&abstraction, model, true);
    irv_model_free(model);
  }
  irv_abstraction_free(&abstraction);
  return answer;
}

// The solver enumerates such small formulas, so its other methods are checked on their own.
static void check_each_method(irv_solver *solver, irv_term formula, bool satisfiable) {
  assert_int_equal(ask_z3(solver, formula, IRV_AS_BITS, 60), satisfiable ? IRV_SAT : IRV_UNSAT);
  if (satisfiable) assert_int_not_equal(ask_z3(solver, formula, IRV_AS_INTEGERS, 0.1), IRV_UNSAT);
  assert_int_equal(check(solver, irv_bv_xor(formula, irv_propagate(formula)), 60), IRV_UNSAT);
  for (irv_split how = 0; how <= IRV_SPLIT_CONDITION; how++) {
    irv_term_list conditions = {0};
    irv_term missed =
        irv_split_cases(formula, how, &conditions) ? formula : irv_bv_bool(formula->graph, false);
    for (size_t i = 0; i < conditions.count; i++)
      missed = irv_bv_and(missed, irv_bv_not(conditions.items[i]));
    assert_int_equal(check(solver, missed, 60), IRV_UNSAT);
    IRV_VEC_FREE(conditions);
  }
}

IRV_TEST(answers_agree_with_enumeration) {
  irv_solver *solver = irv_solver_new(0);
  unsigned satisfiable = 0;
  const uint64_t rounds = irv_test_rounds(500);
  for (uint64_t seed = 0; seed < rounds; seed++) {
    irv_samples s;
    irv_samples_init(&s, seed, 2 + (uint32_t)(seed % 3));
    irv_term formula = irv_bv_bool(s.graph, true);
    for (int step = 0; step < 12; step++) {
      const irv_term t = irv_samples_grow(&s).term;
      const irv_term fact = irv_bv_eq(t, irv_random_constant(s.graph, &s.rng, t->width));
      if (step % 4 == 3 && !irv_term_is_const(fact)) formula = irv_bv_and(formula, fact);
    }
    const bool universal = seed % 2;
    const irv_query query = {formula, &s.items[2].term, universal, .seconds = 60};
    const bool expected = enumerate(&s, formula, universal);
    assert_int_equal(irv_solver_check(solver, &query, NULL), expected ? IRV_SAT : IRV_UNSAT);
    satisfiable += expected;
    if (!universal) check_each_method(solver, formula, expected);
    irv_samples_free(&s);
  }
  assert_in_range(satisfiable, rounds / 10, rounds - rounds / 10);
  irv_solver_free(solver);
}

// With its variables fixed, Z3 must find the value that folding does.
IRV_TEST(z3_agrees_with_folding) {
  static const uint32_t widths[] = {7, 16, 64, 65};
  irv_solver *solver = irv_solver_new(0);
  for (uint64_t seed = 0; seed < irv_test_rounds(600) / 5; seed++) {
    irv_samples s;
    irv_samples_init(&s, seed, widths[seed % IRV_COUNT_OF(widths)]);
    irv_term results = irv_bv_bool(s.graph, true);
    irv_term pins = results;
    for (int step = 0; step < 6; step++) irv_samples_grow(&s);
    for (size_t i = 0; i < s.count; i++) {
      irv_term *all = s.items[i].term->op == IRV_TERM_VAR ? &pins : &results;
      *all = irv_bv_and(*all, irv_bv_eq(s.items[i].term, s.items[i].values[0]));
    }
    if (seed % 4 < 2)
      assert_int_equal(ask_z3(solver, irv_bv_and(pins, results), IRV_AS_BITS, 60), IRV_SAT);
    assert_int_not_equal(ask_z3(solver, irv_bv_and(pins, results), IRV_AS_INTEGERS, 0.05),
                         IRV_UNSAT);
    assert_int_not_equal(ask_z3(solver, results, IRV_AS_INTEGERS, 0.02), IRV_UNSAT);
    irv_samples_free(&s);
  }
  irv_solver_free(solver);
}

// Returns a hard operation on operands that often repeat, so that the lemmas on pairs apply.
static irv_term random_hard_term(irv_samples *s) {
  static const irv_term_op integer[] = {IRV_TERM_MUL,           IRV_TERM_MUL,
                                        IRV_TERM_UDIV,          IRV_TERM_SDIV,
                                        IRV_TERM_SREM,          IRV_TERM_UMUL_OVERFLOWS,
                                        IRV_TERM_SMUL_OVERFLOWS};
  const bool is_float = s->width == 16;
  const uint32_t width =
      is_float ? 16
               : s->width * (1 + irv_rng_below(&s->rng, 5) / 3) + irv_rng_below(&s->rng, 9) / 8;
  const bool is_signed = irv_rng_percent(&s->rng, 50);
  irv_term args[3];
  for (size_t i = 0; i < 3; i++) {
    args[i] =
        irv_bv_resize(s->items[1 + irv_rng_below(&s->rng, s->count - 1)].term, width, is_signed);
    if (irv_rng_percent(&s->rng, 10)) args[i] = irv_random_constant(s->graph, &s->rng, width);
  }
  if (!is_float)
    return irv_term_build(integer[irv_rng_below(&s->rng, IRV_COUNT_OF(integer))], width, 0, args,
                          2);
  const irv_term_op op = (irv_term_op)(IRV_TERM_FADD + irv_rng_below(&s->rng, 12));
  if (irv_rng_percent(&s->rng, 20)) {
    const irv_term wide = irv_fp_convert(IRV_FP_HALF, IRV_FP_FLOAT, args[0]);
    const irv_term step = irv_bv_zext(irv_bv_and(args[1], args[2]), 32);
    return irv_fp_convert(IRV_FP_FLOAT, (irv_fp_format)is_signed, irv_bv_xor(wide, step));
  }
  const uint32_t param =
      irv_fp_param(IRV_FP_HALF, op == IRV_TERM_FCONVERT || op == IRV_TERM_FROUND);
  return irv_term_build(op, width, param, args, op == IRV_TERM_FMA ? 3 : op < IRV_TERM_FMA ? 2 : 1);
}

static irv_term random_half(irv_samples *s) {
  static const uint64_t special[] = {0, 1, 0x3c00, 0x3bff, 0x4000, 0x7bff, 0x7c00, 0x7c01, 0x7e00};
  const uint64_t bits = irv_rng_next(&s->rng);
  return irv_bv_uint(s->graph, 16,
                     bits >> 63 ? bits : special[bits % IRV_COUNT_OF(special)] | (bits & 0x8000));
}

// A false lemma would be a false proof. With every site at its true value, all must hold.
IRV_TEST(lemmas_and_circuits_are_true) {
  static const uint32_t widths[] = {2, 3, 4, 16, 5, 3, 8, 16};
  for (uint64_t seed = 0; seed < irv_test_rounds(800); seed++) {
    irv_samples s;
    irv_samples_init(&s, seed, widths[seed % IRV_COUNT_OF(widths)]);
    irv_samples_grow(&s);
    irv_term terms[3];
    irv_term formula = irv_bv_bool(s.graph, true);
    irv_term results[3];
    for (size_t i = 0; i < 3; i++) {
      terms[i] = random_hard_term(&s);
      results[i] = irv_bv_var(s.graph, terms[i]->width);
      formula = irv_bv_and(formula, irv_bv_eq(terms[i], results[i]));
    }
    irv_abstraction abstraction;
    irv_abstraction_init(&abstraction, formula, false);
    irv_abstraction_add_algebra(&abstraction);
    for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++) {
      irv_model *model = s.models[m];
      for (size_t i = 1; i < 3 && s.width == 16; i++)
        irv_model_set(model, s.items[i].term, random_half(&s));
      for (size_t i = 0; i < 3; i++)
        irv_model_set(model, results[i], irv_model_eval(model, terms[i]));
      for (size_t i = 0; i < abstraction.sites.count; i++) {
        const irv_hard_site *site = abstraction.sites.items[i];
        const irv_term value = irv_model_eval(model, irv_site_meaning(site, site->args.items));
        if (m < 3) assert_ptr_equal(irv_model_eval(model, irv_site_circuit(site)), value);
        irv_model_set(model, site->result, value);
      }
      if (!irv_term_is_true(irv_model_eval(model, abstraction.formula)))
        irv_fail_with_term(formula, seed);
    }
    irv_abstraction_free(&abstraction);
    irv_samples_free(&s);
  }
}

IRV_TEST(functions_are_consistent) {
  irv_solver *solver = irv_solver_new(0);
  irv_terms *g = irv_terms_new();
  const uint32_t f = irv_terms_new_function(g);
  const irv_term x = irv_bv_var(g, 64);
  const irv_term y = irv_bv_var(g, 64);
  const irv_term next = irv_bv_add(x, irv_term_like(x, 1));
  const irv_term differ = irv_bv_ne(irv_bv_apply(f, 8, &next, 1), irv_bv_apply(f, 8, &y, 1));
  assert_int_equal(check(solver, differ, 60), IRV_SAT);
  assert_int_equal(check(solver, irv_bv_and(differ, irv_bv_eq(next, y)), 60), IRV_UNSAT);
  irv_terms_free(g);
  irv_solver_free(solver);
}

IRV_TEST(a_universal_variable_is_solved_for) {
  irv_solver *solver = irv_solver_new(0);
  irv_terms *g = irv_terms_new();
  const irv_term x = irv_bv_var(g, 64);
  const irv_term z = irv_bv_var(g, 64);
  const irv_term y = irv_bv_var(g, 64);
  irv_query query = {irv_bv_ne(irv_bv_xor(irv_bv_add(y, x), z), irv_bv_and(x, z)), &y, 1,
                     .seconds = 60};
  assert_int_equal(irv_solver_check(solver, &query, NULL), IRV_UNSAT);
  query.formula = irv_bv_ne(irv_bv_add(y, y), x);
  irv_model *model = NULL;
  assert_int_equal(irv_solver_check(solver, &query, &model), IRV_SAT);
  assert_true(irv_model_eval(model, x)->ones & 1);
  irv_model_free(model);
  irv_terms_free(g);
  irv_solver_free(solver);
}

// Asks for the factors of a product of two large primes.
static irv_term factoring(irv_terms *g, uint32_t width) {
  const irv_term a = irv_bv_zext(irv_bv_var(g, width / 2), width);
  const irv_term b = irv_bv_zext(irv_bv_var(g, width / 2), width);
  const irv_term one = irv_term_like(a, 1);
  const irv_term product = irv_bv_mul(irv_term_like(a, 2305843009213693951),
                                      irv_bv_sub(irv_term_power_of_two(a, 89), one));
  return irv_bv_and(irv_bv_eq(irv_bv_mul(a, b), product),
                    irv_bv_and(irv_bv_ult(one, a), irv_bv_ult(one, b)));
}

IRV_TEST(the_next_query_is_answered_after_a_limit_or_a_crash) {
  irv_terms *g = irv_terms_new();
  const irv_term x = irv_bv_var(g, 32);
  const irv_term easy = irv_bv_eq(irv_bv_mul(x, x), irv_term_like(x, 1522756));
  irv_solver *solver = irv_solver_new(0);
  assert_int_equal(check(solver, factoring(g, 180), 0.2), IRV_OUT_OF_TIME);
  assert_int_equal(check(solver, easy, 60), IRV_SAT);
  kill(solver->child.pid, SIGKILL);
  assert_int_not_equal(check(solver, easy, 60), IRV_UNSAT);
  assert_true(irv_solver_totals(solver).restarts > 0);
  assert_int_equal(check(solver, easy, 60), IRV_SAT);
  irv_solver_free(solver);
  solver = irv_solver_new(100);
  assert_int_equal(ask_z3(solver, factoring(g, 2000), IRV_AS_BITS, 60), IRV_OUT_OF_MEMORY);
  assert_int_equal(check(solver, irv_bv_ult(x, irv_bv_var(g, 32)), 60), IRV_SAT);
  irv_solver_free(solver);
  irv_terms_free(g);
}

typedef struct counted_answer {
  irv_solver_answer answer;
  uint64_t a;
  double work;
} counted_answer;

// Asks for two numbers of `width` bits that solve an equation, as many pairs do.
static counted_answer ask_counted(irv_solver *solver, uint32_t width, double limit) {
  irv_terms *g = irv_terms_new();
  const irv_term a = irv_bv_var(g, width);
  const irv_term b = irv_bv_var(g, width);
  const irv_term mixed = irv_bv_xor(irv_bv_mul(a, irv_bv_xor(a, b)), irv_bv_mul(b, b));
  counted_answer result = {0};
  const irv_query query = {irv_bv_eq(mixed, irv_term_like(a, 1234567)), .seconds = limit,
                           .work = &result.work};
  irv_model *model = NULL;
  result.answer = irv_solver_check(solver, &query, &model);
  if (model) result.a = irv_term_uint(irv_model_eval(model, a));
  irv_model_free(model);
  irv_terms_free(g);
  return result;
}

IRV_TEST(a_counted_answer_does_not_depend_on_earlier_queries) {
  irv_solver *used = irv_solver_new(0);
  unsigned answered = 0, cut_short = 0;
  for (int round = 0; round < 6; round++) {
    const double limit = 0.002 * (1 << 2 * round);
    irv_solver *fresh = irv_solver_new(0);
    const counted_answer expected = ask_counted(fresh, 32, limit);
    assert_true(irv_solver_totals(fresh).solved_by_z3 > 0);
    irv_solver_free(fresh);
    ask_counted(used, 24, 0.02);
    const counted_answer got = ask_counted(used, 32, limit);
    assert_int_equal(got.answer, expected.answer);
    assert_int_equal(got.a, expected.a);
    assert_true(got.work == expected.work);
    answered += got.answer == IRV_SAT;
    cut_short += got.answer == IRV_OUT_OF_TIME;
  }
  assert_true(answered && cut_short);
  irv_solver_free(used);
}

IRV_TEST(a_counted_limit_ends_a_hard_query_and_does_not_outlive_it) {
  irv_terms *g = irv_terms_new();
  irv_solver *solver = irv_solver_new(0);
  double work = 0;
  const irv_query query = {factoring(g, 180), .seconds = 0.02, .work = &work};
  assert_int_equal(irv_solver_check(solver, &query, NULL), IRV_OUT_OF_TIME);
  assert_true(work >= query.seconds && work < 2 * query.seconds);
  const irv_term x = irv_bv_var(g, 64);
  const irv_term square = irv_bv_eq(irv_bv_mul(x, x), irv_term_like(x, 1522756));
  assert_int_equal(ask_z3(solver, square, IRV_AS_BITS, 60), IRV_SAT);
  irv_solver_free(solver);
  irv_terms_free(g);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(answers_agree_with_enumeration),
      cmocka_unit_test(z3_agrees_with_folding),
      cmocka_unit_test(lemmas_and_circuits_are_true),
      cmocka_unit_test(functions_are_consistent),
      cmocka_unit_test(a_universal_variable_is_solved_for),
      cmocka_unit_test(the_next_query_is_answered_after_a_limit_or_a_crash),
      cmocka_unit_test(a_counted_answer_does_not_depend_on_earlier_queries),
      cmocka_unit_test(a_counted_limit_ends_a_hard_query_and_does_not_outlive_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
