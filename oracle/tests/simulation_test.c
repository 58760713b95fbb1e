// Proofs by regions, checked by mutation. A pass of opt makes the target, a mutation spoils it, and
// no pair that is proved all the same may be one that testing refutes.
//
// IRVET_TEST_CASES and IRVET_TEST_SEED make a longer or another run. IRVET_TEST_FIRST=N starts it
// at @fN.
#include "generator/generate.h"
#include "generator/mutate.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/support/process.h"
#include "ir/support/rng.h"
#include "ir/tests/text.h"
#include "oracle/modular.h"

#include <inttypes.h>
#include <stdio.h>

enum { BATCH = 10, MUTANTS = 4 };

static const char *const pipelines[] = {"loop(loop-rotate)",
                                        "loop-mssa(licm)",
                                        "instcombine<no-verify-fixpoint>",
                                        "gvn",
                                        "sroa",
                                        "loop(indvars)",
                                        "dse",
                                        "simplifycfg",
                                        "loop-unroll<runtime>",
                                        "early-cse<memssa>",
                                        "verify",
                                        "loop-mssa(simple-loop-unswitch<nontrivial>)",
                                        "cgscc(inline)",
                                        "jump-threading",
                                        "memcpyopt",
                                        "correlated-propagation",
                                        "cgscc(function-attrs)",
                                        "loop-vectorize",
                                        "loop(loop-deletion,loop-idiom)",
                                        "loop(indvars,loop-deletion)",
                                        "reassociate"};

static const irv_profile profiles[] = {IRV_PROFILE_LOOP, IRV_PROFILE_MEM, IRV_PROFILE_LOOP,
                                       IRV_PROFILE_MEM,  IRV_PROFILE_CFG, IRV_PROFILE_IPO};

typedef struct tally {
  irv_oracle *oracle;
  irv_solver *solver;
  unsigned pairs, proved, mutants, proved_mutants, false_proofs;
} tally;

static unsigned setting(const char *name, unsigned otherwise) {
  const char *text = getenv(name);
  return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

static irv_module *through_opt(irv_context *context, const irv_module *module, const char *passes) {
  char *text = irv_test_print(module, 0);
  const char *const argv[] = {"opt-22", "-S", "-force-vector-width=2", "-passes", passes, NULL};
  irv_process_result result = irv_process_run(argv, text, strlen(text), NULL);
  // A pass that crashes on a generated function is the fuzzer's business.
  irv_module *after =
      irv_test_parse(context, irv_process_succeeded(&result) ? irv_buffer_text(&result.out) : text);
  assert_int_not_equal(result.ending, IRV_ENDED_NOT_STARTED);
  irv_process_result_free(&result);
  free(text);
  return after;
}

static void print_function(const irv_function *function) {
  irv_buffer text = {0};
  irv_print_function(&text, function);
  fputs(irv_buffer_text(&text), stderr);
  irv_buffer_free(&text);
}

// Returns whether the pair is proved, after counting it as a false proof if testing refutes it.
static bool is_proved(tally *t, const irv_function *source, const irv_function *target,
                      bool undef) {
  double work = 0;
  irv_refine_options options = {IRV_LLVM_DEFAULT, IRV_RUNG_TESTING,   .timeout = 0.05,
                                .undef = undef,   .local_view = true, .work = &work};
  irv_refine_result proof = irv_prove_modularly(
      &(irv_symbolic_task){source, target, &options, t->solver}, undef, 0.05, &work);
  const bool proved = proof.verdict == IRV_VERDICT_PROVED;
  irv_refine_result_free(&proof);
  if (!proved) return false;
  irv_refine_result tested = irv_refine(t->oracle, source, target, &options);
  if (tested.verdict == IRV_VERDICT_WRONG) {
    print_function(source);
    print_function(target);
    fprintf(stderr, "proved, yet %s\n%s\n", tested.reason, tested.counterexample);
    t->false_proofs++;
  }
  irv_refine_result_free(&tested);
  return true;
}

// An input may point to a variable that only the source uses, so the target must have them all.
static bool is_kept(void *name, const irv_global *global) {
  return global->value.name == name || global->value.kind == IRV_VALUE_VARIABLE;
}

// Gives a phi another value once it has run some thousands of times. Returns whether there is one.
static bool spoil_late(irv_function *function, irv_rng *rng) {
  irv_inst *chosen = NULL;
  uint64_t count = 0;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block)
      if (inst->op.code == IRV_OP_PHI && irv_type_is_int(inst->value.type) && inst->value.uses &&
          inst->value.type->bits >= 16 && !irv_rng_below(rng, ++count))
        chosen = inst;
  }
  if (!chosen || irv_opcode_has(irv_block_first_non_phi(chosen->block)->op.code, IRV_TRAIT_PAD))
    return false;
  irv_context *context = irv_value_context(&chosen->value);
  const irv_type *type = chosen->value.type;
  const irv_position position = irv_before(irv_block_first_non_phi(chosen->block));
  irv_value *late = irv_const_int(type, 3000 + irv_rng_below(rng, 2000));
  irv_inst *test = irv_inst_create(position, &(irv_operation){IRV_OP_ICMP, IRV_ICMP_EQ},
                                   irv_type_int(context, 1), (irv_value *[]){late, late}, 2);
  irv_inst *spoilt =
      irv_inst_create(position, &(irv_operation){IRV_OP_SELECT}, type,
                      (irv_value *[]){&test->value, irv_const_int(type, 6000), late}, 3);
  irv_replace_all_uses(&chosen->value, &spoilt->value);
  irv_set_operand(&test->value, 0, &chosen->value);
  irv_set_operand(&spoilt->value, 2, &chosen->value);
  return true;
}

static void judge_mutants(tally *t, const irv_function *source, const irv_function *target,
                          uint64_t seed, bool undef) {
  irv_rng rng = irv_rng_for(seed, 0);
  for (unsigned i = 0; i < MUTANTS; i++) {
    const irv_symbol *name = target->global.value.name;
    irv_module *copy = irv_module_extract(target->global.module, is_kept, (void *)name, true);
    irv_function *mutant = irv_test_function(copy, name->data);
    const irv_mutate_options options = {irv_rng_next(&rng), .count = 1, .undef = i == 1,
                                        .keep_signature = true};
    if ((!i && spoil_late(mutant, &rng)) || irv_mutate(mutant, &options)) {
      t->mutants++;
      t->proved_mutants += is_proved(t, source, mutant, undef);
    }
    irv_module_destroy(copy);
  }
}

static void judge_batch(tally *t, unsigned seed, unsigned number) {
  irv_context *context = irv_context_create();
  const irv_gen_options generation = {seed,
                                      (uint64_t)number * BATCH,
                                      BATCH,
                                      number % 5 ? 0 : 40,
                                      profiles[number % IRV_COUNT_OF(profiles)],
                                      .undef = number % 4 == 1};
  const irv_module *source = irv_generate(context, &generation);
  // Half of the sources have been rotated and promoted, as most passes expect.
  if (number / IRV_COUNT_OF(pipelines) % 2)
    source = through_opt(context, source, "sroa,loop(loop-rotate)");
  const irv_module *target =
      through_opt(context, source, pipelines[number % IRV_COUNT_OF(pipelines)]);
  for (uint64_t n = generation.first; n < generation.first + BATCH; n++) {
    char *name = irv_format("f%" PRIu64, n);
    const irv_function *before = irv_test_function(source, name),
                       *after = irv_test_function(target, name);
    t->pairs++;
    t->proved += is_proved(t, before, after, n % 2);
    judge_mutants(t, before, after, n << 16 ^ seed, n % 2);
    free(name);
  }
  irv_context_destroy(context);
}

IRV_TEST(proves_no_mutant_that_testing_refutes) {
  const unsigned cases = setting("IRVET_TEST_CASES", IRV_COUNT_OF(pipelines) * BATCH * MUTANTS / 2);
  const unsigned seed = setting("IRVET_TEST_SEED", 1);
  tally t = {irv_oracle_create(), irv_solver_new(0)};
  for (unsigned number = setting("IRVET_TEST_FIRST", 0) / BATCH; t.mutants < cases; number++)
    judge_batch(&t, seed, number);
  irv_oracle_destroy(t.oracle);
  irv_solver_free(t.solver);
  print_message("%u of %u pairs proved, and %u of %u mutants\n", t.proved, t.pairs,
                t.proved_mutants, t.mutants);
  assert_int_equal(t.false_proofs, 0);
  assert_true(2 * t.proved > t.pairs);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(proves_no_mutant_that_testing_refutes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
