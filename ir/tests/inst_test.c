#include "ir/analysis/cfg.h"
#include "ir/core/build.h"
#include "ir/core/constant.h"
#include "ir/core/inst_query.h"
#include "ir/support/alloc.h"
#include "ir/support/rng.h"
#include "ir/tests/fixture.h"

#define INST(name) irv_test_inst(f, name)
#define LOCAL(name) irv_test_local(f, name)

static irv_function *parse_f(irv_context *context, const char *text) {
  return irv_test_function(irv_test_parse(context, text), "f");
}

IRV_CONTEXT_TEST(instructions_are_placed_moved_and_erased) {
  irv_function *f = parse_f(context, "define i8 @f(i8 %x) { %a = add i8 %x, 1\n ret i8 %a }");
  irv_value *before =
      irv_build_binary(irv_before(INST("a")), IRV_OP_MUL, 0, LOCAL("x"), LOCAL("x"));
  irv_value *after = irv_build_unary(irv_after(INST("a")), IRV_OP_FREEZE, 0, LOCAL("x"));
  irv_value_set_name_text(before, "a");
  irv_value_set_name_text(after, "z");
  assert_int_equal(irv_value_count_uses(LOCAL("x")), 4);
  irv_inst_move(INST("z"), irv_before(f->first->first));
  irv_inst *a = INST("a");
  irv_replace_all_uses(&a->value, before);
  irv_inst_remove(a);
  assert_null(irv_function_find(f, a->value.name));
  irv_inst_erase(a);
  assert_int_equal(irv_value_count_uses(LOCAL("x")), 3);
  irv_assert_module_is(f->global.module, "define i8 @f(i8 %x) { %z = freeze i8 %x\n"
                                         "%a1 = mul i8 %x, %x\n ret i8 %a1 }");
}

IRV_CONTEXT_TEST(splitting_and_erasing_blocks_keeps_phis_and_addresses_right) {
  irv_function *f =
      parse_f(context, "@g = global ptr blockaddress(@f, %dead)\n"
                       "define i8 @f(i8 %x) { a: %y = add i8 %x, 1\n br label %b\n"
                       "b: %p = phi i8 [%y, %a]\n ret i8 %p\n dead: br label %dead }");
  irv_block *head = f->first;
  irv_block *tail = irv_block_split(head->last);
  irv_value_set_name_text(&tail->value, "tail");
  irv_build_br(irv_at_end(head), tail);
  irv_block_erase(irv_as_block(LOCAL("dead")));
  irv_assert_module_is(f->global.module,
                       "@g = global ptr inttoptr (i32 1 to ptr)\n"
                       "define i8 @f(i8 %x) { a: %y = add i8 %x, 1\n br label %tail\n"
                       "tail: br label %b\n b: %p = phi i8 [%y, %tail]\n ret i8 %p }");
}

IRV_CONTEXT_TEST(fast_math_flags_are_set_and_copied) {
  irv_function *f = parse_f(context, "define void @f(float %x, i1 %c) {\n"
                                     "%a = fadd nnan nsz float %x, %x\n"
                                     "%b = select ninf i1 %c, float %x, float %x\n"
                                     "%i = select i1 %c, i1 %c, i1 %c\n ret void }");
  assert_false(irv_inst_takes_fast_math(INST("i")));
  assert_false(irv_inst_is_associative(INST("a")));
  irv_inst_copy_fast_math(INST("b"), INST("a"));
  assert_int_equal(irv_inst_fast_math(INST("b")), IRV_FLAG_NNAN | IRV_FLAG_NSZ);
  irv_inst_set_fast_math(INST("a"), IRV_FLAGS_FAST);
  assert_true(irv_inst_is_associative(INST("a")));
  irv_assert_module_has(f->global.module, "fadd fast float");
  assert_string_equal(irv_inst_name(INST("a")), "fadd");
}

IRV_CONTEXT_TEST(sameness_has_degrees) {
  irv_function *f = parse_f(context, "define void @f(i8 %x, i8 %y, <2 x i8> %v, ptr %p) {\n"
                                     "%a = add i8 %x, 1\n %twin = add i8 %x, 1\n"
                                     "%nsw = add nsw i8 %x, 1\n %other = add i8 %y, 1\n"
                                     "%wide = add <2 x i8> %v, %v\n"
                                     "%l1 = load i8, ptr %p, align 1\n"
                                     "%l4 = load i8, ptr %p, align 4\n"
                                     "%lv = load volatile i8, ptr %p, align 1\n ret void }");
  assert_true(irv_inst_identical(INST("a"), INST("twin")));
  assert_false(irv_inst_identical(INST("a"), INST("nsw")));
  assert_true(irv_inst_identical_when_defined(INST("a"), INST("nsw")));
  assert_false(irv_inst_identical_when_defined(INST("a"), INST("other")));
  assert_false(irv_inst_identical_when_defined(INST("l1"), INST("lv")));
  assert_true(irv_inst_same_operation(INST("a"), INST("other"), IRV_SAME_EXACTLY));
  assert_false(irv_inst_same_operation(INST("a"), INST("wide"), IRV_SAME_EXACTLY));
  assert_true(irv_inst_same_operation(INST("a"), INST("wide"), IRV_SAME_BY_SCALAR_TYPES));
  assert_false(irv_inst_same_operation(INST("l1"), INST("l4"), IRV_SAME_EXACTLY));
  assert_true(irv_inst_same_operation(INST("l1"), INST("l4"), IRV_SAME_IGNORING_ALIGNMENT));
}

IRV_CONTEXT_TEST(a_phi_uses_its_value_in_the_incoming_block) {
  irv_function *f = parse_f(context, "define i8 @f(i8 %x) { a: %in = add i8 %x, 1\n"
                                     "%out = add i8 %x, 2\n br label %b\n"
                                     "b: %p = phi i8 [%in, %a]\n ret i8 %out }");
  assert_false(irv_inst_used_outside(INST("in"), f->first));
  assert_true(irv_inst_used_outside(INST("in"), f->last));
  assert_true(irv_inst_used_outside(INST("out"), f->first));
}

IRV_CONTEXT_TEST(effects_follow_opcodes_and_attributes) {
  // r reads, w writes, t throws, h may hang, n never returns
  static const char *const cases[][2] = {
      {"udiv i8 1, 0", ""},
      {"load i8, ptr %p", "r"},
      {"load volatile i8, ptr %p", "rw"},
      {"load atomic i8, ptr %p unordered, align 1", "r"},
      {"load atomic i8, ptr %p acquire, align 1", "rw"},
      {"store i8 0, ptr %p", "w"},
      {"store volatile i8 0, ptr %p", "rwh"},
      {"fence seq_cst", "rw"},
      {"call void @g()", "rwth"},
      {"call void @g() nounwind memory(read)", "rh"},
      {"call void @g() noreturn", "rwthn"},
      {"call void @pure()", ""},
      {"call void @pure() [\"deopt\"()]", "r"},
      {"call void asm sideeffect \"\", \"\"() nounwind willreturn memory(none)", "rwh"},
      {"call i8 @llvm.ctpop.i8(i8 1)", ""},
      {"call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 1, i1 false)", "w"},
      {"call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 1, i1 true)", "rwh"},
      {"call void @llvm.trap()", "rwhn"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    char *text = irv_format("declare void @g()\n declare void @pure() nounwind willreturn "
                            "memory(none)\n define void @f(ptr %%p) { %s\n ret void }",
                            cases[i][0]);
    const irv_inst *inst = parse_f(context, text)->first->first;
    char *found =
        irv_format("%s%s%s%s%s", irv_inst_may_read(inst) ? "r" : "",
                   irv_inst_may_write(inst) ? "w" : "", irv_inst_may_throw(inst) ? "t" : "",
                   irv_inst_will_return(inst) ? "" : "h", irv_inst_may_return(inst) ? "" : "n");
    if (strcmp(found, cases[i][1]) != 0) fail_msg("%s: %s", cases[i][0], found);
    free(text);
    free(found);
  }
}

enum { MAX_BLOCKS = 12 };

static irv_function *random_graph(irv_context *context, irv_rng *rng, irv_block **blocks,
                                  size_t count) {
  irv_function *f = parse_f(context, "declare void @f(i8)");
  for (size_t i = 0; i < count; i++) blocks[i] = irv_block_append(f, NULL);
  for (size_t i = 0; i < count; i++) {
    irv_value *selector = irv_function_argument(f, 0);
    irv_inst *branch = irv_as_inst(irv_build_switch(irv_at_end(blocks[i]), selector,
                                                    blocks[1 + irv_rng_below(rng, count - 1)]));
    for (uint32_t edges = irv_rng_below(rng, 3); edges; edges--)
      irv_switch_add(branch, irv_const_uint(selector->type, edges),
                     blocks[1 + irv_rng_below(rng, count - 1)]);
  }
  return f;
}

// Returns, as bits, the blocks that the entry reaches without passing `avoided`.
static unsigned reached_without(irv_block *const *blocks, size_t count, size_t avoided) {
  unsigned reached = avoided ? 1 : 0;
  for (size_t step = 0; step < count * count; step++) {
    const irv_inst *last = blocks[step % count]->last;
    for (size_t i = 0; (reached >> step % count & 1) && i < irv_inst_num_successors(last); i++)
      reached |= 1U << irv_inst_successor(last, i)->value.index & ~(1U << avoided);
  }
  return reached;
}

IRV_CONTEXT_TEST(dominators_agree_with_their_definition) {
  irv_rng rng = {3};
  for (size_t round = 0; round < 2000; round++) {
    irv_block *blocks[MAX_BLOCKS];
    const size_t count = 2 + irv_rng_below(&rng, MAX_BLOCKS - 1);
    irv_function *f = random_graph(context, &rng, blocks, count);
    irv_cfg cfg = irv_cfg_build(f);
    for (size_t a = 0; a < count; a++) {
      const unsigned reached = reached_without(blocks, count, a);
      for (size_t b = 0; b < count; b++)
        assert_int_equal(irv_block_dominates(&cfg, blocks[a], blocks[b]), !(reached >> b & 1));
      const irv_cfg_node *node = irv_cfg_at(&cfg, blocks[a]);
      if (node->dominator) assert_true(irv_cfg_at(&cfg, node->dominator)->order < node->order);
    }
    irv_cfg_free(&cfg);
    irv_module_destroy(f->global.module);
  }
}

IRV_CONTEXT_TEST(an_invoke_defines_its_value_on_the_normal_edge_only) {
  irv_function *f = parse_f(context, "declare i8 @g()\n define void @f() personality ptr @g {\n"
                                     "a: %r = invoke i8 @g() to label %ok unwind label %pad\n"
                                     "ok: %p = phi i8 [%r, %a]\n %good = add i8 0, 0\n ret void\n"
                                     "pad: %bad = landingpad i8 cleanup\n ret void }");
  irv_cfg cfg = irv_cfg_build(f);
  assert_true(irv_dominates_use(&cfg, LOCAL("r"), LOCAL("p")->operands));
  assert_true(irv_dominates_inst(&cfg, LOCAL("r"), INST("good")));
  assert_false(irv_dominates_inst(&cfg, LOCAL("r"), INST("bad")));
  assert_false(irv_dominates_inst(&cfg, LOCAL("good"), INST("good")));
  irv_cfg_free(&cfg);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(instructions_are_placed_moved_and_erased),
      cmocka_unit_test(splitting_and_erasing_blocks_keeps_phis_and_addresses_right),
      cmocka_unit_test(fast_math_flags_are_set_and_copied),
      cmocka_unit_test(sameness_has_degrees),
      cmocka_unit_test(a_phi_uses_its_value_in_the_incoming_block),
      cmocka_unit_test(effects_follow_opcodes_and_attributes),
      cmocka_unit_test(dominators_agree_with_their_definition),
      cmocka_unit_test(an_invoke_defines_its_value_on_the_normal_edge_only),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
