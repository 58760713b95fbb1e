#include "oracle/rule_proof/prove.h"

#include "ir/core/context.h"
#include "ir/support/process.h"
#include "oracle/rule_proof/instance.h"
#include "oracle/smt/solver.h"

enum { MAX_SHRINKING_QUERIES = 80 };

struct irv_prover {
  irv_context *context;
  irv_solver *solver;
  irv_oracle *oracle;
};

// The work on one rule.
typedef struct attempt {
  irv_prover *prover;
  const irv_prove_options *options;
  double deadline;
  double slice; // the most that one query may take
  irv_proof proof;
  bool partly_undef; // such an input refutes the rule
} attempt;

irv_prover *irv_prover_create(void) {
  irv_prover *prover = IRV_NEW(irv_prover);
  *prover = (irv_prover){irv_context_create(), irv_solver_new(0), irv_oracle_create()};
  return prover;
}

void irv_prover_destroy(irv_prover *prover) {
  if (!prover) return;
  irv_oracle_destroy(prover->oracle);
  irv_solver_free(prover->solver);
  irv_context_destroy(prover->context);
  free(prover);
}

void irv_proof_free(irv_proof *proof) {
  IRV_VEC_FREE(proof->proved);
  IRV_VEC_FREE(proof->unproved);
  IRV_VEC_FREE(proof->spare_flags);
  free(proof->reason);
  free(proof->counterexample);
}

static double now(const irv_prover *prover) {
  return irv_cpu_seconds() + irv_solver_totals(prover->solver).seconds;
}

// Wider typings are rarely easier, so each query that runs out of time leaves the next ones less.
// With none left, the simplifier alone may still answer.
static irv_solver_answer ask(attempt *a, const irv_rule_formula *f, irv_term formula,
                             irv_model **model) {
  if (f->too_large) return IRV_GAVE_UP;
  const double seconds = IRV_MIN(a->slice, a->deadline - now(a->prover));
  const irv_query query = {formula, f->choices.items, f->choices.count, .seconds = seconds};
  const irv_solver_answer answer = irv_solver_check(a->prover->solver, &query, model);
  if (answer > IRV_SAT) a->slice = a->slice > a->options->timeout / 100 ? a->slice / 2 : 0;
  return answer;
}

// Makes `term` zero in the model if the rule stays refuted, and keeps it so.
static bool try_zero(attempt *a, const irv_rule_formula *f, irv_term term, irv_term *refuted,
                     irv_model **model, size_t *queries) {
  const irv_term stricter = irv_bv_and(*refuted, irv_bv_is_zero(term));
  if (!irv_term_is_zero(irv_model_eval(*model, term))) {
    irv_model *better = NULL;
    if (++*queries > MAX_SHRINKING_QUERIES || ask(a, f, stricter, &better) != IRV_SAT) return false;
    irv_model_free(*model);
    *model = better;
  }
  *refuted = stricter;
  return true;
}

// Prefers a counterexample without poison, and then small numbers.
static void shrink(attempt *a, const irv_rule *rule, const irv_rule_formula *f, irv_model **model) {
  irv_term refuted = f->refuted;
  size_t queries = 0;
  const double slice = a->slice;
  a->slice = IRV_MIN(slice, a->options->timeout / 100);
  for (size_t i = 0; i < rule->count; i++)
    if (f->inputs[i].poison) try_zero(a, f, f->inputs[i].poison, &refuted, model, &queries);
  for (size_t i = 0; i < rule->count; i++) {
    const bool is_symbol = rule->nodes[i].kind == IRV_RULE_SYMBOL;
    for (size_t k = 0; k < (is_symbol ? 1 : f->inputs[i].values.count); k++) {
      const irv_term value = is_symbol ? f->constants[i] : f->inputs[i].values.items[k];
      if (try_zero(a, f, value, &refuted, model, &queries)) continue;
      for (uint32_t bit = value->width; bit--;)
        try_zero(a, f, irv_bv_extract(value, bit, 1), &refuted, model, &queries);
    }
  }
  a->slice = slice;
}

static void report(attempt *a, const irv_rule *rule, irv_rule_typing typing,
                   const irv_rule_formula *f, irv_model **model) {
  shrink(a, rule, f, model);
  irv_refine_result run =
      irv_rule_confirm(a->prover->oracle, a->prover->context, rule, typing, f, *model);
  const bool confirmed = run.verdict == IRV_VERDICT_WRONG;
  a->proof.verdict = confirmed ? IRV_VERDICT_WRONG : IRV_VERDICT_UNKNOWN;
  irv_buffer reason = {0};
  irv_buffer_puts(&reason,
                  confirmed ? run.reason : "the interpreter does not confirm Z3's counterexample");
  if (rule->variables) {
    irv_buffer_puts(&reason, ", at ");
    irv_typings_describe(rule, &(irv_rule_typings){&typing, 1}, &reason);
  }
  a->proof.reason = irv_buffer_take(&reason);
  a->proof.counterexample = irv_strdup(run.counterexample);
  irv_refine_result_free(&run);
}

static irv_solver_answer refute_with(attempt *a, const irv_rule *rule, irv_rule_typing typing,
                                     irv_rule_undef undef, bool reports, bool *reuses_input) {
  irv_rule_formula *f = irv_rule_encode(a->prover->context, rule, typing, undef);
  irv_model *model = NULL;
  const irv_solver_answer answer = ask(a, f, f->refuted, &model);
  if (answer == IRV_SAT && reports) report(a, rule, typing, f, &model);
  *reuses_input = f->reuses_input;
  irv_model_free(model);
  irv_rule_formula_free(f);
  return answer;
}

// Says whether the rule is proved at one typing. If the target uses each input once, the source can
// match whatever an undef input gives it, so undef needs no query of its own.
static bool holds_at(attempt *a, const irv_rule *rule, irv_rule_typing typing, bool reports) {
  bool reuses = false;
  if (refute_with(a, rule, typing, IRV_UNDEF_NEVER, reports, &reuses) != IRV_UNSAT) return false;
  if (!reuses || a->options->no_undef) return true;
  const irv_solver_answer answer = refute_with(a, rule, typing, IRV_UNDEF_PARTLY, false, &reuses);
  if (answer != IRV_SAT || !reports) return answer == IRV_UNSAT;
  // No argument of a function is partly undef for `tv`, so such a rule is not called wrong here.
  if (refute_with(a, rule, typing, IRV_UNDEF_WHOLLY, false, &reuses) == IRV_SAT)
    refute_with(a, rule, typing, IRV_UNDEF_PARTLY, true, &reuses);
  else
    a->partly_undef = true;
  return false;
}

static void check_vacuity(attempt *a, const irv_rule *rule) {
  irv_proof *proof = &a->proof;
  proof->vacuous = proof->never_applies = true;
  for (size_t i = 0; i < proof->proved.count && proof->vacuous; i++) {
    irv_rule_formula *f =
        irv_rule_encode(a->prover->context, rule, proof->proved.items[i], IRV_UNDEF_NEVER);
    proof->vacuous = ask(a, f, f->defined, NULL) == IRV_UNSAT;
    proof->never_applies &= proof->vacuous && ask(a, f, f->precondition, NULL) == IRV_UNSAT;
    irv_rule_formula_free(f);
  }
}

static void infer_flags(attempt *a, const irv_rule *rule) {
  irv_rule_node nodes[IRV_RULE_MAX_NODES];
  irv_rule stronger = *rule;
  stronger.nodes = memcpy(nodes, rule->nodes, rule->count * sizeof *nodes);
  for (irv_rule_ref i = 0; i < rule->count; i++)
    for (unsigned bit = 0; nodes[i].part == IRV_RULE_TARGET && bit < IRV_NUM_FLAGS; bit++) {
      const irv_flags flag = 1U << bit;
      if (!nodes[i].name || !(irv_rule_possible_flags(&nodes[i]) & ~nodes[i].flags & flag))
        continue;
      nodes[i].flags |= flag;
      bool holds = true;
      for (size_t k = 0; k < a->proof.proved.count && holds; k++)
        holds = holds_at(a, &stronger, a->proof.proved.items[k], false);
      if (holds)
        IRV_PUSH(a->proof.spare_flags, (irv_spare_flag){i, (irv_flag)flag});
      else
        nodes[i].flags &= ~flag;
    }
}

static void name_the_rest(const irv_rule *rule, irv_proof *proof, bool partly_undef) {
  irv_buffer reason = {0};
  if (partly_undef) irv_buffer_puts(&reason, "it fails for an input that is only partly undef; ");
  irv_buffer_printf(&reason, "no %s%s", partly_undef ? "proof" : "answer",
                    rule->variables ? " at " : "");
  irv_typings_describe(rule, &proof->unproved, &reason);
  proof->reason = irv_buffer_take(&reason);
  proof->verdict = proof->proved.count || partly_undef ? IRV_VERDICT_BOUNDED : IRV_VERDICT_UNKNOWN;
}

irv_proof irv_prove(irv_prover *prover, const irv_rule *rule, const irv_prove_options *options) {
  if (rule->unsupported)
    return (irv_proof){IRV_VERDICT_UNSUPPORTED, .reason = irv_strdup(rule->unsupported)};
  irv_rule_typings typings = {0};
  irv_rule_list_typings(rule, &typings);
  attempt a = {prover,
               options,
               now(prover) + options->timeout,
               options->timeout / (typings.count > 1 ? 4 : 1),
               {IRV_VERDICT_PROVED}};
  irv_proof *proof = &a.proof;
  for (size_t i = 0; i < typings.count; i++) {
    const bool settled = proof->counterexample && !options->go_on;
    if (!settled && holds_at(&a, rule, typings.items[i], !proof->counterexample))
      IRV_PUSH(proof->proved, typings.items[i]);
    else
      IRV_PUSH(proof->unproved, typings.items[i]);
  }
  IRV_VEC_FREE(typings);
  if (proof->counterexample) return *proof;
  if (proof->unproved.count)
    name_the_rest(rule, proof, a.partly_undef);
  else
    check_vacuity(&a, rule);
  if (options->infer_flags && proof->verdict == IRV_VERDICT_PROVED && !proof->vacuous)
    infer_flags(&a, rule);
  return *proof;
}
