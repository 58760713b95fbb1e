// The rule language, the prover, the matcher, and the shipped rules.
#include "ir/core/build.h"
#include "ir/core/constant.h"
#include "ir/passes/peephole.h"
#include "ir/passes/rules/evaluate.h"
#include "ir/passes/rules/ir_graph.h"
#include "ir/tests/text.h"
#include "oracle/rule_proof/formula.h"
#include "oracle/rule_proof/prove.h"
#include "oracle/tests/random_terms.h"

static void parse(irv_rule_set *set, const char *text) {
  irv_diagnostic diagnostic;
  if (!irv_rules_parse(set, "test.opt", text, strlen(text), &diagnostic))
    fail_msg("%u:%u: %s\n%s", diagnostic.line, diagnostic.column, diagnostic.message, text);
}

IRV_TEST(malformed_rules_are_located) {
  static const char *const cases[][2] = {
      {"%r = add %x 1\n=>\n%r = %x", "1:13: error: expected ','"},
      {"%r = add %x %y\n=>\n%r = %x", "1:13: error: expected ','"},
      {"%r = frob %x, 1\n=>\n%r = %x", "1:6: error: unknown instruction 'frob'"},
      {"%r = and nsw %x, 1\n=>\n%r = %x", "1:10: error: and cannot be nsw"},
      {"%r = add %x, 1\n=>\n%r = %y", "3:6: error: %y is not defined"},
      {"%r = add %x, 1\n=>\n%s = %x", "2:1: error: the target does not define %r"},
      {"%r = add %x, 1\n", "2:1: error: expected '=>'"},
      {"=>\n%r = 1", "1:1: error: the rule has no source"},
      {"Pre: C2 > 0\n%r = add %x, C\n=>\n%r = %x", "1:6: error: C2 is not defined in the source"},
      {"Pre: isOdd(C)\n%r = add %x, C\n=>\n%r = %x", "1:6: error: unknown function 'isOdd'"},
      {"Pre: %x == 0\n%r = add %x, C\n=>\n%r = %x", "1:9: error: only constants"},
      {"Pre: (C > 0\n%r = add %x, C\n=>\n%r = %x", "1:12: error: expected ')'"},
      {"Pre: C + 1\n%r = add %x, C\n=>\n%r = %x", "1:6: error: a precondition is"},
      {"Pre: isSignBit(C, C)\n%r = add %x, C\n=>\n%r = %x",
       "1:6: error: isSignBit takes 1 argument"},
      {"%r = add i8 %x, i4 1\n=>\n%r = %x", "1:17: error: this must be both i8 and i4"},
      {"%r = zext %x\n=>\n%r = %x", "1:1: error: no widths fit"},
      {"%r = add i4 %x, 16\n=>\n%r = %x", "1:1: error: no widths fit"},
      {"%r = add %r, 1\n=>\n%r = 0", "1:1: error: %r is defined by itself"},
      {"%r = add %x, 1\n%r = add %x, 2\n=>\n%r = 0", "2:1: error: %r is already defined"},
      {"%r = icmp less %x, 1\n=>\n%r = true", "1:11: error: expected a predicate"},
      {"Widths: 0..8\n%r = add %x, 0\n=>\n%r = %x", "1:9: error: widths go from 1 to 64"},
      {"%r = add %x, 99999999999999999999\n=>\n%r = %x", "1:14: error: the number does not fit"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_rule_set set = {0};
    irv_diagnostic diagnostic;
    irv_buffer message = {0};
    assert_false(irv_rules_parse(&set, "test.opt", cases[i][0], strlen(cases[i][0]), &diagnostic));
    irv_diagnostic_write(&message, &diagnostic);
    irv_assert_contains(irv_buffer_text(&message), cases[i][1]);
    irv_buffer_free(&message);
    irv_rules_free(&set);
  }
}

IRV_TEST(damaged_text_never_crashes_the_parser) {
  static const char text[] =
      "\xef\xbb\xbfName: a\r\nWidths: 2..8, 16\nPre: C1 u< C2 &&\n  !isPowerOf2(~C1 %u 0x3) ; why\n"
      "%s = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, C1)\n%o = extractvalue %s, 1\n"
      "%z = zext nneg T %o to i8\n%r = add nuw %z, C2\n  =>\nC3 = umax(C1, -C2)\n%r = C3\n\n"
      "%v = load i8* %p\n=>\n%v = undef\n";
  irv_rule_set set = {0};
  parse(&set, text);
  assert_int_equal(set.rules.count, 2);
  assert_string_equal(set.rules.items[0]->name, "a");
  assert_string_equal(set.rules.items[1]->unsupported, "load");
  irv_rules_free(&set);
  irv_rng rng = {1};
  for (uint64_t round = 0; round < irv_test_rounds(20000); round++) {
    const size_t size = round % 4 ? sizeof text - 1 : 1 + irv_rng_below(&rng, sizeof text - 1);
    char *damaged = memcpy(irv_alloc(size, 1), text, size);
    for (uint64_t k = 0; k <= round % 3; k++) {
      const size_t at = irv_rng_below(&rng, size);
      damaged[at] = text[irv_rng_below(&rng, sizeof text - 1)];
    }
    irv_diagnostic diagnostic;
    if (!irv_rules_parse(&set, "test.opt", damaged, size, &diagnostic))
      assert_true(diagnostic.line);
    irv_rules_free(&set);
    free(damaged);
  }
}

IRV_TEST(verdicts_are_explained) {
  static const char *const cases[][3] = {
      {"%r = add %x, 0\n=>\n%r = %x", "proved at i1..i64"},
      {"%r = add %x, %x\n=>\n%r = shl %x, 1", "wrong", "at i1"},
      {"%r = mul %x, 2\n=>\n%r = add %x, %x", "wrong", "undef: each use may differ"},
      {"Widths: 2..4\n%r = and %x, %x\n=>\n%a = or %x, %x\n%r = and %a, %x", "bounded",
       "partly undef"},
      {"%r = select %c, %x, false\n=>\n%r = and %c, %x", "wrong", "%x = i1 poison"},
      {"%r = select %c, %x, false\n=>\n%f = freeze %x\n%r = and %c, %f", "proved"},
      {"Widths: 8\n%r = freeze %x\n=>\n%r = %x", "wrong"},
      {"Widths: 1..8\n%r = add %x, undef\n=>\n%r = 1", "proved"},
      {"Widths: 1..8\n%r = or %x, undef\n=>\n%r = undef", "wrong"},
      {"Pre: C u< 40\n%r = lshr i64 1 << 39, C\n=>\n%r = lshr exact 1 << 39, C", "proved"},
      {"Pre: width(%x) != 37 || C == 0\n%r = and %x, C\n=>\n%r = and %x, C", "proved"},
      {"Pre: width(%x) == 37\n%r = and %x, C\n=>\n%r = %x", "wrong",
       "at i37\n  %x = i37 1\n  C = i37 0"},
      {"Pre: C > 1 && C < 1\n%r = add %x, C\n=>\n%r = 0", "nothing satisfies the precondition"},
      {"%r = udiv %x, 0\n=>\n%r = 0", "the source is always undefined"},
      {"Widths: 2..8\n%r = add nsw %x, %x\n=>\n%r = shl %x, 1", "%r could also be nsw"},
      {"Pre: !isPowerOf2(%x)\n%r = icmp eq %x, 1\n=>\n%r = false", "wrong"},
      {"Widths: 1..8\nPre: WillNotOverflowSignedAdd(%x, %y)\n%r = add %x, %y\n=>\n%r = add nsw %x, "
       "%y",
       "proved"},
      {"%a = zext %x\n%r = trunc %a\n=>\n%r = %x", "proved at all 78 combinations"},
      {"Widths: 8\n%s = usub.with.overflow %x, %y\n%r = extractvalue %s, 1\n=>\n%r = icmp ult %x, "
       "%y",
       "proved"},
      {"%r = fadd %x, %y\n=>\n%r = fadd %y, %x", "unsupported: fadd"},
  };
  irv_prover *prover = irv_prover_create();
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_rule_set set = {0};
    parse(&set, cases[i][0]);
    irv_proof proof =
        irv_prove(prover, set.rules.items[0], &(irv_prove_options){100, .infer_flags = true});
    irv_buffer text = {0};
    irv_buffer_printf(&text, "case %zu: ", i);
    irv_proof_describe(set.rules.items[0], &proof, &text);
    for (size_t k = 1; k < 3 && cases[i][k]; k++)
      irv_assert_contains(irv_buffer_text(&text), cases[i][k]);
    irv_buffer_free(&text);
    irv_proof_free(&proof);
    irv_rules_free(&set);
  }
  irv_prover_destroy(prover);
}

IRV_TEST(shipped_rules_are_proved_and_terminate) {
  irv_rule_set set = {0};
  irv_rules_add_shipped(&set);
  assert_true(set.rules.count >= 100);
  irv_prover *prover = irv_prover_create();
  for (size_t i = 0; i < set.rules.count; i++) {
    const irv_rule *rule = set.rules.items[i];
    irv_proof proof = irv_prove(prover, rule, &(irv_prove_options){.timeout = 100});
    if (proof.verdict != IRV_VERDICT_PROVED || proof.vacuous)
      fail_msg("%s: %s", rule->name, proof.reason);
    if (!irv_rule_shrinks(rule)) fail_msg("%s might not terminate", rule->name);
    irv_proof_free(&proof);
  }
  irv_prover_destroy(prover);
  irv_rules_free(&set);
  parse(&set, "%r = add %x, %y\n=>\n%r = add %y, %x\n\n%r = mul %x, 2\n=>\n%r = add %x, %x");
  assert_false(irv_rule_shrinks(set.rules.items[0]) || irv_rule_shrinks(set.rules.items[1]));
  irv_rules_free(&set);
}

static irv_value *random_number(irv_terms *graph, irv_rng *rng, const irv_type *type) {
  return irv_const_from_words(type, irv_term_words(irv_random_constant(graph, rng, type->bits)),
                              irv_words_for(type->bits));
}

// Adds a function that is the rule's source, with random constants, and fills in `match`. Some
// inputs have known bits. The caller frees ir->made.
static void instantiate(irv_module *module, irv_rule_match *match, irv_ir_graph *ir, irv_rng *rng) {
  const irv_rule *rule = match->rule;
  irv_context *context = module->context;
  const irv_type *types[IRV_RULE_MAX_NODES];
  for (size_t i = 0; i < rule->count; i++)
    types[i] = irv_type_int(context, irv_rule_width(rule, match->typing, i));
  irv_function *function = irv_function_create(
      module, "f", irv_type_function(types[rule->source], types, rule->count, false));
  ir->at = irv_at_end(irv_block_append(function, NULL));
  irv_terms *graph = irv_terms_new();
  for (size_t i = 0; i < rule->count; i++) {
    irv_value *number = random_number(graph, rng, types[i]);
    if (rule->nodes[i].kind == IRV_RULE_SYMBOL) match->values[i] = number;
    if (rule->nodes[i].kind != IRV_RULE_INPUT) continue;
    match->values[i] = irv_function_argument(function, i);
    const irv_opcode code = irv_rng_percent(rng, 50) ? IRV_OP_LSHR : IRV_OP_UREM;
    if (irv_rng_percent(rng, 30))
      match->values[i] = irv_build_binary(ir->at, code, 0, match->values[i], number);
  }
  irv_terms_free(graph);
  irv_rule_evaluate(match);
  irv_build_ret(ir->at, irv_rule_build(match, context, rule->source));
}

// Runs the pass, and returns its trace, which the caller frees.
static char *run_peephole(irv_module *module, const irv_rule_set *set) {
  char *trace = NULL;
  size_t size = 0;
  const irv_pass_options options = {.trace = open_memstream(&trace, &size), .rules = set};
  irv_buffer error = {0};
  assert_true(
      irv_passes_run((const irv_pass *[]){&irv_peephole_pass}, 1, module, &options, NULL, &error));
  fclose(options.trace);
  return trace;
}

IRV_TEST(every_shipped_rule_fires) {
  irv_rule_set set = {0};
  irv_rules_add_shipped(&set);
  irv_context *context = irv_context_create();
  irv_rng rng = {1};
  for (size_t i = 0; i < set.rules.count; i++) {
    const irv_rule *rule = set.rules.items[i];
    irv_rule_typings typings = {0};
    irv_rule_list_typings(rule, &typings);
    char *mark = irv_format("=> %s\n", rule->name);
    bool fired = false;
    for (size_t attempt = 0; attempt < 3000 && !fired; attempt++) {
      irv_module *module = irv_module_create(context);
      irv_ir_graph ir = {0};
      const irv_rule_graph graph = irv_ir_graph_of(&ir);
      instantiate(module, &(irv_rule_match){rule, &graph, typings.items[attempt % typings.count]},
                  &ir, &rng);
      char *trace = run_peephole(module, &set);
      fired = strstr(trace, mark);
      free(trace);
      IRV_VEC_FREE(ir.made);
      irv_module_destroy(module);
    }
    if (!fired) fail_msg("%s never fires", rule->name);
    free(mark);
    IRV_VEC_FREE(typings);
  }
  irv_context_destroy(context);
  irv_rules_free(&set);
}

// The matcher's numbers must be the prover's, and its analyses must claim only what is true.
static void compare_constants(irv_context *context, const irv_rule *rule, irv_rule_typing typing,
                              irv_rng *rng) {
  irv_module *module = irv_module_create(context);
  irv_ir_graph ir = {0};
  const irv_rule_graph graph = irv_ir_graph_of(&ir);
  irv_rule_match match = {rule, &graph, typing};
  instantiate(module, &match, &ir, rng);
  irv_rule_formula *f = irv_rule_encode(context, rule, typing, IRV_UNDEF_NEVER);
  irv_model *model = irv_model_new(f->graph);
  for (size_t i = 0; i < rule->count; i++) {
    if (!irv_rule_is_constant(&rule->nodes[i])) continue;
    const uint64_t words[] = {(uint64_t)match.numbers[i], (uint64_t)(match.numbers[i] >> 64)};
    const irv_term number = irv_bv_words(f->graph, f->constants[i]->width, words);
    if (rule->nodes[i].kind == IRV_RULE_SYMBOL) irv_model_set(model, f->constants[i], number);
    if (irv_model_eval(model, f->constants[i]) != number)
      fail_msg("node %zu differs at i%u", i, typing.widths[0]);
  }
  irv_model_free(model);
  irv_rule_formula_free(f);
  IRV_VEC_FREE(ir.made);
  irv_module_destroy(module);
}

IRV_TEST(matcher_and_prover_compute_the_same_constants) {
  irv_rule_set set = {0};
  parse(
      &set,
      "Pre: C1 + C2 < C1 - C2 || C1 * C2 <= C1 / C2 || C1 /u C2 > C1 % C2 || C1 %u C2 >= C1 << C2 "
      "||\n"
      " C1 >> C2 u< C1 u>> C2 || C1 & C2 u<= C1 | C2 || C1 ^ C2 u> -C1 || ~C1 u>= abs(C1) ||\n"
      " max(C1, C2) == min(C1, C2) || umax(C1, C2) != umin(C1, C2) || zext(C1) * sext(C2) == "
      "log2(C1) ||\n"
      " countLeadingZeros(C1) + countTrailingZeros(C1) + countPopulation(C1) == "
      "ComputeNumSignBits(C1) ||\n"
      " computeKnownZeroBits(C1) == computeKnownOneBits(C2) + width(C1) || isPowerOf2(C1) ||\n"
      " isPowerOf2OrZero(C1) || isSignBit(C1) || isShiftedMask(C1) || MaskedValueIsZero(C1, C2) "
      "||\n"
      " WillNotOverflowSignedAdd(C1, C2) || WillNotOverflowUnsignedAdd(C1, C2) ||\n"
      " WillNotOverflowSignedSub(C1, C2) || WillNotOverflowUnsignedSub(C1, C2) ||\n"
      " WillNotOverflowSignedMul(C1, C2) || WillNotOverflowUnsignedMul(C1, C2) ||\n"
      " WillNotOverflowSignedShl(C1, C2) || !WillNotOverflowUnsignedShl(C1, C2) || isConstant(C1)\n"
      "%r = add C1, C2\n=>\n%r = 0");
  irv_context *context = irv_context_create();
  irv_rng rng = {1};
  static const uint8_t widths[] = {1, 2, 3, 3, 4, 4, 8, 63, 64};
  for (uint64_t round = 0; round < irv_test_rounds(700); round++)
    compare_constants(context, set.rules.items[0],
                      (irv_rule_typing){{widths[round % IRV_COUNT_OF(widths)]}}, &rng);
  irv_context_destroy(context);
  irv_rules_free(&set);
}

IRV_TEST(the_matcher_keeps_to_what_was_proved) {
  static const struct {
    const char *rule;
    const char *body;
    bool fires;
  } cases[] = {
      {"%r = add nsw %x, 1\n=>\n%r = %x", "%r = add nuw nsw i8 1, %x", true},
      {"%r = add nsw %x, 1\n=>\n%r = %x", "%r = add nuw i8 %x, 1", false},
      {"Widths: 16\n%r = add %x, 1\n=>\n%r = %x", "%r = add i8 %x, 1", false},
      {"%r = sub C - 1, C\n=>\n%r = 0", "%a = add i8 %x, 2\n%r = sub i8 %a, 3", false},
      {"%a = add %x, C - 1\n%r = sub %a, C\n=>\n%r = 0", "%a = add i8 %x, 2\n%r = sub i8 %a, 3",
       true},
      {"%a = add %x, 1\n%r = select %c, 0, %a\n=>\n%r = %a",
       "%a = add i8 %x, 1\n%r = select i1 %c, i8 0, i8 %a", true},
      {"%a = add %x, 1\n%r = select %c, 0, %a\n=>\n%r = %a",
       "%a = add nuw i8 %x, 1\n%r = select i1 %c, i8 0, i8 %a", false},
      {"%f = freeze %x\n%r = add %f, %y\n=>\n%r = 0", "%f = freeze i8 %x\n%r = add i8 %f, %x",
       true},
      {"%f = freeze %x\n%r = add %f, %y\n=>\n%r = 0", "%f = freeze i8 %x\n%r = add i8 %f, %f",
       false},
      {"Pre: hasOneUse(%x)\n%r = add %x, %y\n=>\n%r = 0", "%r = add i8 %x, %x", false},
      {"%r = ctpop %x\n=>\n%r = 0", "%r = call range(i8 0, 2) i8 @llvm.ctpop.i8(i8 %x)", false},
      {"Pre: WillNotOverflowSignedAdd(%x, C)\n%r = add %x, C\n=>\n%r = 0",
       "%a = lshr i8 %x, 2\n%r = add i8 %a, 64", true},
      {"Pre: WillNotOverflowSignedAdd(%x, C)\n%r = add %x, C\n=>\n%r = 0",
       "%a = lshr i8 %x, 2\n%r = add i8 %a, 65", false},
      {"Pre: WillNotOverflowSignedAdd(%x, C)\n%r = add %x, C\n=>\n%r = 0",
       "%a = and i8 %x, -127\n%r = add i8 %a, -1", false},
      {"Pre: isPowerOf2(%y)\n%r = urem %x, %y\n=>\n%r = 0",
       "%a = shl i8 1, %x\n%r = urem i8 %x, %a", true},
      {"%r = add %x, %y\n=>\n%r = add %y, %x", "%r = add i8 %x, 7", true},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_rule_set set = {0};
    parse(&set, cases[i].rule);
    irv_context *context = irv_context_create();
    char *text = irv_format(
        "declare i8 @llvm.ctpop.i8(i8)\ndefine i8 @f(i8 %%x, i1 %%c) {\n%s\nret i8 %%r\n}",
        cases[i].body);
    char *trace = run_peephole(irv_test_parse(context, text), &set);
    if ((*trace != 0) != cases[i].fires) fail_msg("case %zu: %s", i, trace);
    free(trace);
    free(text);
    irv_context_destroy(context);
    irv_rules_free(&set);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(malformed_rules_are_located),
      cmocka_unit_test(damaged_text_never_crashes_the_parser),
      cmocka_unit_test(verdicts_are_explained),
      cmocka_unit_test(shipped_rules_are_proved_and_terminate),
      cmocka_unit_test(every_shipped_rule_fires),
      cmocka_unit_test(matcher_and_prover_compute_the_same_constants),
      cmocka_unit_test(the_matcher_keeps_to_what_was_proved),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
