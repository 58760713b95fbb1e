// Compares the encoder with the interpreter, which share no code: on every operation, input by
// input, and on whole generated functions.
#include "generator/generate.h"
#include "generator/mutate.h"
#include "ir/core/clone.h"
#include "ir/tests/text.h"
#include "oracle/encode/problem.h"
#include "oracle/refine.h"
#include "oracle/term/model.h"
#include "oracle/testing/tester.h"

enum { MAX_OPERANDS = 3, MAX_VALUES = 32 };

// Code that computes %r from %a, %b and %c, in which `T` stands for their type.
typedef struct operation {
  const char *code;
  const char *result; // NULL for `T`
} operation;

typedef struct comparison {
  irv_tester *allows; // has the interpreter allow the encoder's result
  irv_tester *forces; // and give no other
  irv_problem *problem;
  irv_model *model;
  const char *text;
  irv_term inputs[MAX_OPERANDS]; // NULL is poison
} comparison;

static char *with_type(const char *text, const char *type) {
  irv_buffer out = {0};
  for (; *text; text++) {
    if (*text == 'T')
      irv_buffer_puts(&out, type);
    else
      irv_buffer_putc(&out, *text);
  }
  return irv_buffer_take(&out);
}

static irv_word *put_words(irv_word *words, uint32_t width, irv_term value) {
  for (uint32_t i = 0; i < (width + 63) / 64; i++)
    *words++ = value ? (irv_word){irv_term_words(value)[i]} : (irv_word){.state = IRV_POISON};
  return words;
}

static irv_judgement judge(const comparison *c, irv_tester *tester, irv_term result) {
  irv_word *words = irv_tester_new_input(tester)->arguments;
  for (size_t i = 0; i <= MAX_OPERANDS; i++)
    words = put_words(words, c->problem->inputs.items[i].value.bits->width,
                      i < MAX_OPERANDS ? c->inputs[i] : result);
  return irv_tester_judge(tester);
}

static void compare_on_inputs(const comparison *c) {
  const irv_side *side = c->problem->sides;
  for (size_t i = 0; i < MAX_OPERANDS; i++) {
    const irv_sym input = c->problem->inputs.items[i].value;
    irv_model_set(c->model, input.poison, c->inputs[i] ? side->no : side->yes);
    irv_model_set(c->model, input.bits, c->inputs[i] ? c->inputs[i] : number_like(input.bits, 1));
  }
  const bool undefined = irv_model_eval(c->model, side->undefined) == side->yes;
  const bool poison = irv_model_eval(c->model, side->result.at->poison) == side->yes;
  const irv_term result = poison ? NULL : irv_model_eval(c->model, side->result.at->bits);
  const irv_judgement allowed = judge(c, c->allows, result);
  bool agrees = allowed == (undefined ? IRV_JUDGED_UNDEFINED : IRV_JUDGED_AGREES);
  // Where there are choices, the interpreter need not hit on the same one, but may not rule it out.
  if (side->choices.count && !undefined && !poison)
    agrees = agrees || allowed == IRV_JUDGED_SUSPECT;
  else if (!undefined)
    agrees = agrees && judge(c, c->forces, result) == IRV_JUDGED_AGREES;
  if (agrees) return;
  irv_buffer text = {0};
  for (size_t i = 0; i <= MAX_OPERANDS; i++) {
    const irv_term value = i < MAX_OPERANDS ? c->inputs[i] : result;
    irv_buffer_printf(&text, value ? " %#llx" : " poison",
                      value ? (unsigned long long)irv_term_uint(value) : 0);
  }
  fail_msg("%s\noperands and the encoder's result:%s%s", c->text, irv_buffer_text(&text),
           undefined ? ", undefined" : "");
}

static size_t integer_values(irv_terms *graph, uint32_t width, irv_term *values) {
  size_t count = 0;
  for (; width <= 4 && count < 1U << width; count++)
    values[count] = irv_bv_uint(graph, width, count);
  if (count) return count;
  const int64_t small[] = {0, 1, 2, -1, -2, width - 1, width, 0x5a3c96e1f00d1234};
  for (; count < IRV_COUNT_OF(small); count++)
    values[count] = irv_bv_int(graph, width, small[count]);
  values[count++] = irv_bv_signed_min(graph, width);
  values[count++] = plus(irv_bv_signed_min(graph, width), 1);
  values[count++] = irv_bv_signed_max(graph, width);
  return count;
}

static size_t float_values(irv_terms *graph, const irv_type *type, irv_term *values) {
  const uint32_t fraction = type->kind == IRV_TYPE_HALF     ? 10
                            : type->kind == IRV_TYPE_BFLOAT ? 7
                            : type->bits == 32              ? 23
                                                            : 52;
  const uint64_t unit = UINT64_C(1) << fraction, sign = UINT64_C(1) << (type->bits - 1);
  const uint64_t infinity = sign - unit, one = (infinity >> 1) & ~(unit - 1);
  const uint64_t bits[] = {0,
                           sign,
                           1,
                           unit,
                           one,
                           one + 1,
                           sign | one,
                           one - unit,
                           one + unit + unit / 4,
                           sign | (one + 7 * unit),
                           one + 8 * unit,
                           infinity - 1,
                           infinity,
                           sign | infinity,
                           infinity | unit / 2,
                           sign | infinity | 1};
  for (size_t i = 0; i < IRV_COUNT_OF(bits); i++)
    values[i] = irv_bv_uint(graph, type->bits, bits[i]);
  return IRV_COUNT_OF(bits);
}

static void compare_operation(operation op, const char *type, unsigned llvm) {
  const char *result = op.result ? op.result : "T";
  char *pattern = irv_format("define %s @op(T %%a, T %%b, T %%c, %s %%e) {\n%s\nret %s %%r\n}\n"
                             "define %s @given(T %%a, T %%b, T %%c, %s %%e) { ret %s %%e }",
                             result, result, op.code, result, result, result, result);
  char *text = with_type(pattern, type);
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(context, text);
  const irv_function *computed = irv_test_function(module, "op"),
                     *given = irv_test_function(module, "given");
  comparison c = {irv_tester_create(), irv_tester_create(),
                  irv_problem_create(computed, given, &(irv_encode_options){.llvm = llvm}),
                  .text = text};
  if (c.problem->refusal) fail_msg("%s\n%s", text, c.problem->refusal);
  assert_true(irv_tester_load(c.allows, computed, given, &(irv_test_options){.llvm = llvm}));
  assert_true(irv_tester_load(c.forces, given, computed, &(irv_test_options){.llvm = llvm}));
  c.model = irv_model_new(c.problem->graph);
  irv_term values[MAX_VALUES] = {0};
  const irv_type *scalar = computed->arguments->value.type;
  const size_t count =
      1 + (irv_type_is_int(scalar) ? integer_values(c.problem->graph, scalar->bits, values + 1)
                                   : float_values(c.problem->graph, scalar, values + 1));
  size_t total = 1;
  for (size_t i = 0; i < MAX_OPERANDS; i++) total *= computed->arguments[i].value.uses ? count : 1;
  for (size_t n = 0; n < total; n++) {
    for (size_t i = 0, rest = n; i < MAX_OPERANDS; i++, rest /= count)
      c.inputs[i] = values[rest % count];
    compare_on_inputs(&c);
  }
  irv_model_free(c.model);
  irv_problem_free(c.problem);
  irv_tester_destroy(c.allows);
  irv_tester_destroy(c.forces);
  irv_context_destroy(context);
  free(pattern);
  free(text);
}

static const char *const integer_types[] = {"i1",  "i2",  "i3",   "i4", "i8",
                                            "i33", "i64", "i128", NULL};
static const char *const float_types[] = {"half", "bfloat", "float", "double", NULL};

// Compares `pattern` on each of `types`, with each of the words of `list`, parted by `|`, for `#`.
static void compare_under(unsigned llvm, const char *const *types, const char *pattern,
                          const char *result, const char *list) {
  for (const char *word = list; word; word = strchr(word, '|') ? strchr(word, '|') + 1 : NULL) {
    const char *hole = strchr(pattern, '#');
    char *code = irv_format("%.*s%.*s%s", (int)(hole - pattern), pattern, (int)strcspn(word, "|"),
                            word, hole + 1);
    for (const char *const *type = types; *type; type++)
      compare_operation((operation){code, result}, *type, llvm);
    free(code);
  }
}

static void compare_each(const char *const *types, const char *pattern, const char *result,
                         const char *list) {
  compare_under(IRV_LLVM_DEFAULT, types, pattern, result, list);
}

IRV_TEST(agrees_on_integer_instructions) {
  compare_each(
      integer_types, "%r = # T %a, %b", NULL,
      "add|add nsw|add nuw|add nuw nsw|sub|sub nsw|sub nuw|mul|mul nsw|mul nuw|udiv|udiv exact|"
      "sdiv|sdiv exact|urem|srem|shl|shl nsw|shl nuw|lshr|lshr exact|ashr|ashr exact|and|or|"
      "or disjoint|xor");
  compare_each(integer_types, "%r = icmp # T %a, %b", "i1",
               "eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle|samesign ult|samesign sge|samesign eq");
  compare_each(integer_types, "%r = # T %a to i130", "i130", "zext|zext nneg|sext");
  compare_each(integer_types + 2, "%r = # T %a to i2", "i2", "trunc|trunc nuw|trunc nsw");
  compare_each(integer_types, "%t = icmp # T %a, 1\n%r = select i1 %t, T %b, T %c", NULL, "ult");
  compare_each(integer_types, "%r = # T %a", NULL, "freeze");
}

IRV_TEST(agrees_on_integer_intrinsics) {
  compare_each(integer_types, "%r = call T @llvm.#(T %a, T %b)", NULL,
               "smax|smin|umax|umin|sadd.sat|uadd.sat|ssub.sat|usub.sat|sshl.sat|ushl.sat|clmul");
  compare_each(integer_types, "%r = call T @llvm.#(T %a, i1 false)", NULL, "abs|ctlz|cttz");
  compare_each(integer_types, "%r = call T @llvm.#(T %a, i1 true)", NULL, "abs|ctlz|cttz");
  compare_each(integer_types, "%r = call T @llvm.#(T %a)", NULL, "ctpop|bitreverse");
  compare_each(integer_types + 6, "%r = call T @llvm.#(T %a)", NULL, "bswap");
  compare_each(integer_types, "%r = call T @llvm.#(T %a, T %b, T %c)", NULL, "fshl|fshr");
  compare_each(integer_types, "%r = call i2 @llvm.#(T %a, T %b)", "i2", "scmp|ucmp");
  const char *const checked = "sadd|uadd|ssub|usub|smul|umul";
  compare_each(
      integer_types,
      "%p = call {T, i1} @llvm.#.with.overflow(T %a, T %b)\n%r = extractvalue {T, i1} %p, 0", NULL,
      checked);
  compare_each(
      integer_types,
      "%p = call {T, i1} @llvm.#.with.overflow(T %a, T %b)\n%r = extractvalue {T, i1} %p, 1", "i1",
      checked);
  compare_each(integer_types,
               "%t = icmp # T %a, %b\ncall void @llvm.assume(i1 %t)\n%r = add T %a, 0", NULL,
               "ult");
  compare_each(integer_types + 2, "%r = call # T @llvm.umin(T %a, T %b)", NULL,
               "noundef|range(T 1, 3)|range(T 3, 1)");
}

#define PAIR \
  "%u = insertelement <2 x T> poison, T %a, i32 0\n%v = insertelement <2 x T> %u, T %b, i32 1\n"

IRV_TEST(agrees_on_vectors) {
  compare_each(integer_types, PAIR "%r = call T @llvm.vector.reduce.#(<2 x T> %v)", NULL,
               "add|mul|and|or|xor|smax|smin|umax|umin");
  compare_each(integer_types, PAIR "%w = #\n%r = extractelement <2 x T> %w, T %c", NULL,
               "shufflevector <2 x T> %v, <2 x T> %u, <2 x i32> <i32 2, i32 1>|"
               "shufflevector <2 x T> %v, <2 x T> %u, <2 x i32> <i32 poison, i32 0>|"
               "insertelement <2 x T> %v, T 1, T %a|call <2 x T> @llvm.vector.reverse(<2 x T> %v)");
  compare_each((const char *const[]){"i3", NULL},
               PAIR "%w = # <2 x T> %v to <3 x i2>\n%r = extractelement <3 x i2> %w, T %c", "i2",
               "bitcast");
}

IRV_TEST(agrees_on_memory) {
  compare_each(integer_types,
               PAIR
               "%p = alloca [64 x i8], align 32\nstore <2 x T> %v, ptr %p\n%w = # <2 x T>, ptr %p\n"
               "%r = extractelement <2 x T> %w, i32 1",
               NULL, "load");
  compare_each(
      (const char *const[]){"i8", "i64", NULL},
      "%p = alloca T\nstore T %a, ptr %p\n%o = atomicrmw # ptr %p, T %b monotonic\n%r = load T, "
      "ptr %p",
      NULL,
      "add|sub|and|nand|or|xor|max|min|umax|umin|xchg|uinc_wrap|udec_wrap|usub_cond|usub_sat");
}

IRV_TEST(agrees_on_floating_point) {
  compare_each(float_types, "%r = # T %a, %b", NULL,
               "fadd|fsub|fmul|fdiv|frem|fadd nnan|fmul ninf|fsub nsz|fdiv nsz");
  compare_each(
      float_types, "%r = fcmp # T %a, %b", "i1",
      "false|oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une|true|nnan olt|ninf une");
  compare_each(float_types, "%r = # T %a", NULL, "fneg|fneg nnan|fneg nsz");
  compare_each(float_types, "%r = call T @llvm.#(T %a)", NULL,
               "fabs|sqrt|floor|ceil|trunc|rint|nearbyint|round|roundeven|canonicalize");
  compare_each(float_types, "%r = call T @llvm.#(T %a, T %b)", NULL,
               "copysign|minnum|maxnum|minimum|maximum|minimumnum|maximumnum");
  compare_each(float_types + 2, "%r = call T @llvm.#(T %a, T %b, T %c)", NULL, "fma|fmuladd");
  compare_each(float_types, "%r = call i1 @llvm.is.fpclass(T %a, i32 #)", "i1",
               "1|2|4|8|16|32|64|128|256|512");
  compare_each(float_types, "%r = # T %a to i8", "i8", "fptosi|fptoui");
  compare_each(float_types, "%r = call i8 @llvm.#.sat(T %a)", "i8", "fptosi|fptoui");
  compare_each(float_types + 2, "%r = # T %a to half", "half", "fptrunc|fptrunc ninf");
  compare_each((const char *const[]){"half", "bfloat", "float", NULL}, "%r = # T %a to double",
               "double", "fpext");
  compare_each(integer_types, "%r = # T %a to half", "half", "sitofp|uitofp|uitofp nneg");
  compare_each(integer_types, "%r = # T %a to float", "float", "sitofp|uitofp");
}

// The last release of each set of rules in llvm_rules.h.
static const unsigned older_releases[] = {16, 17, 19, 20};

IRV_TEST(agrees_on_what_older_releases_rule_otherwise) {
  const char *const *floats = (const char *const[]){"half", "double", NULL};
  const char *const *integers = (const char *const[]){"i3", "i64", NULL};
  for (size_t i = 0; i < IRV_COUNT_OF(older_releases); i++) {
    const unsigned llvm = older_releases[i];
    compare_under(llvm, floats, "%r = # T %a, %b", NULL, "fadd|fdiv|frem|fmul nnan|fsub nsz");
    compare_under(llvm, floats, "%r = call T @llvm.#(T %a)", NULL, "fabs|sqrt|floor|canonicalize");
    compare_under(llvm, floats, "%r = call T @llvm.#(T %a, T %b)", NULL,
                  "copysign|minnum|maxnum|minimum|maximum|minimumnum|maximumnum");
    compare_under(llvm, floats + 1, "%r = # T %a to half", "half", "fptrunc");
    compare_under(llvm, floats,
                  "%p = alloca T\nstore T %a, ptr %p\n%o = atomicrmw # ptr %p, T %b monotonic\n"
                  "%r = load T, ptr %p",
                  NULL, "fadd|fmin|fmax");
    // Where the flags may cover both arms, the interpreter declines to say.
    compare_under(llvm, floats, "%t = fcmp olt T %a, 1.0\n%r = select # i1 %t, T %a, T %b", NULL,
                  irv_llvm_rules_of(llvm).select_flags_cover_arms ? "nsz" : "nnan|ninf|nsz");
    compare_under(llvm, integers,
                  PAIR "%w = shufflevector <2 x T> %v, <2 x T> %u, <2 x i32> <i32 #, i32 0>\n"
                       "%r = extractelement <2 x T> %w, T %c",
                  NULL, "undef|poison");
    compare_under(llvm, integers, "%r = call T @llvm.umin(T %a, T %b), #", NULL,
                  "!range !{T 1, T 3}|!range !{T 3, T 1}");
  }
}

static unsigned setting(const char *name, unsigned otherwise) {
  const char *text = getenv(name);
  return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

typedef struct tally {
  unsigned proved, wrong, contradictions;
} tally;

// Judges a pair by testing alone and by terms alone. The solver's counterexamples go to the
// interpreter in any case, so this looks for a proof of what testing refutes.
static void judge_both_ways(irv_oracle *oracle, const irv_function *source,
                            const irv_function *target, unsigned llvm, bool undef, tally *seen) {
  irv_refine_options options = {.llvm = llvm,
                                .rungs = IRV_RUNG_TESTING,
                                .timeout = 0.03,
                                .unroll = 2,
                                .undef = undef,
                                .local_view = true};
  irv_refine_result tested = irv_refine(oracle, source, target, &options);
  options.rungs = IRV_RUNGS_SYMBOLIC;
  irv_refine_result solved = irv_refine(oracle, source, target, &options);
  seen->proved += solved.verdict == IRV_VERDICT_PROVED || solved.verdict == IRV_VERDICT_BOUNDED;
  seen->wrong += tested.verdict == IRV_VERDICT_WRONG;
  if (tested.internal || solved.internal ||
      (tested.verdict == IRV_VERDICT_WRONG && solved.verdict == IRV_VERDICT_PROVED)) {
    char *before = irv_test_print(source->global.module, 0),
         *after = irv_test_print(target->global.module, 0);
    print_error("%s\n%s\n%s\n%s\n", before, after, tested.reason ? tested.reason : solved.reason,
                tested.counterexample ? tested.counterexample : solved.counterexample);
    free(before);
    free(after);
    seen->contradictions++;
  }
  irv_refine_result_free(&tested);
  irv_refine_result_free(&solved);
}

// IRVET_TEST_CASES and IRVET_TEST_SEED make a longer or another run.
static void compare_mutants(unsigned llvm, unsigned usual_cases) {
  static const irv_profile profiles[] = {IRV_PROFILE_INT, IRV_PROFILE_FP,  IRV_PROFILE_VEC,
                                         IRV_PROFILE_MEM, IRV_PROFILE_CFG, IRV_PROFILE_LOOP,
                                         IRV_PROFILE_IPO};
  const unsigned cases = setting("IRVET_TEST_CASES", usual_cases),
                 seed = setting("IRVET_TEST_SEED", 1);
  irv_oracle *oracle = irv_oracle_create();
  tally seen = {0};
  for (unsigned n = 0; n < cases * IRV_COUNT_OF(profiles); n++) {
    irv_context *context = irv_context_create();
    const irv_gen_options generation = {.seed = seed + IRV_LLVM_DEFAULT - llvm,
                                        .first = n,
                                        .count = 1,
                                        .profile = profiles[n % IRV_COUNT_OF(profiles)],
                                        .undef = n % 4 == 0};
    const irv_module *source = irv_generate(context, &generation),
                     *target = irv_module_clone(source);
    char *name = irv_format("f%u", n);
    irv_mutate(irv_test_function(target, name),
               &(irv_mutate_options){.seed = n + seed, .count = 1, .keep_signature = true});
    judge_both_ways(oracle, irv_test_function(source, name), irv_test_function(target, name), llvm,
                    n % 2, &seen);
    free(name);
    irv_context_destroy(context);
  }
  irv_oracle_destroy(oracle);
  print_message("%u proved, %u refuted\n", seen.proved, seen.wrong);
  assert_int_equal(seen.contradictions, 0);
  assert_true(seen.proved >= cases && seen.wrong >= cases);
}

IRV_TEST(agrees_on_mutants_of_every_profile) { compare_mutants(IRV_LLVM_DEFAULT, 8); }

IRV_TEST(agrees_on_mutants_under_older_rules) {
  for (size_t i = 0; i < IRV_COUNT_OF(older_releases); i++) compare_mutants(older_releases[i], 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_on_integer_instructions),
      cmocka_unit_test(agrees_on_integer_intrinsics),
      cmocka_unit_test(agrees_on_vectors),
      cmocka_unit_test(agrees_on_memory),
      cmocka_unit_test(agrees_on_floating_point),
      cmocka_unit_test(agrees_on_what_older_releases_rule_otherwise),
      cmocka_unit_test(agrees_on_mutants_of_every_profile),
      cmocka_unit_test(agrees_on_mutants_under_older_rules),
  };
  if (getenv("IRVET_TEST_CASES")) cmocka_set_test_filter("*mutants*");
  return cmocka_run_group_tests(tests, NULL, NULL);
}
