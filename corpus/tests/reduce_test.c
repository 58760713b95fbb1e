#include "checker/check.h"
#include "corpus/reduce/edits/edit.h"
#include "corpus/reduce/reduce.h"
#include "corpus/store/shape.h"
#include "generator/generate.h"
#include "ir/support/hash.h"
#include "ir/tests/text.h"

// A fault that lies in the text: every one of the parts is there.
static bool has_parts(void *data, irv_module *module) {
  assert_true(irv_check_module(module, NULL, NULL));
  char *text = irv_test_print(module, 0);
  bool all = true;
  for (const char *const *part = data; *part; part++) all &= strstr(text, *part) != NULL;
  free(text);
  return all;
}

IRV_TEST(each_kind_of_clutter_goes) {
  static const struct {
    const char *parts[4];
    const char *before, *after;
  } cases[] = {
      {{"mul nsw"},
       "target triple = \"x86_64-unknown-linux-gnu\"\n@g = global i32 5\n"
       "define i8 @other() { ret i8 1 }\n"
       "define noundef <4 x i32> @big(<4 x i32> %a, <4 x i32> %b, i1 %c) nounwind {\n"
       "entry: store i32 1, ptr @g\n br i1 %c, label %loop, label %out\n"
       "loop: %p = phi <4 x i32> [ %a, %entry ], [ %m, %loop ]\n"
       " %m = mul nuw nsw <4 x i32> %p, %b, !note !0\n br i1 %c, label %loop, label %out\n"
       "out: %r = phi <4 x i32> [ %b, %entry ], [ %m, %loop ]\n ret <4 x i32> %r }\n"
       "!0 = !{}\n!named = !{!0}",
       "define i8 @f(i8 %x) { %v1 = mul nsw i8 0, %x\n ret i8 %v1 }"},
      {{"udiv i32"},
       "define i32 @d(i32 %a, i32 %b) { %s = add i32 %b, 77\n %q = udiv exact i32 %a, %s\n ret i32 "
       "%q }",
       "define i32 @f(i32 %x, i32 %y) { %v1 = udiv i32 %x, %y\n ret i32 %v1 }"},
      {{"fmul n", "%y"},
       "define half @m(half %x, half %y) { %p = fmul ninf half %x, %y\n ret half %p }",
       "define half @f(half %x, half %y) { %v1 = fmul nnan half %x, %y\n ret half %v1 }"},
      {{"call void", "store"},
       "@counter = external global i8\ndeclare i32 @unwinder(...)\ndeclare void @callee()\n"
       "define void @caller() personality ptr @unwinder { call void @callee()\n"
       " store i8 0, ptr @counter\n ret void }",
       "@g1 = external global i8\ndeclare void @f1()\n"
       "define void @f() { call void @f1()\n store i8 0, ptr @g1\n ret void }"},
      {{"call", "udiv", "nounwind"},
       "declare fastcc i8 @outer(i8, i64 signext) nofree nounwind\n"
       "define i8 @caller(i8 %x, i8 %y) { %q = udiv i8 %x, %y\n"
       " %r = call fastcc i8 @outer(i8 %q, i64 signext 7)\n ret i8 %r }",
       "declare i8 @f1() nounwind\n"
       "define i8 @f(i8 %x, i8 %y) { %v1 = udiv i8 %x, %y\n %v2 = call i8 @f1()\n ret i8 %v2 }"},
      {{"call i8", "udiv"},
       "define i8 @r(i8 %x, i8 %y) { %q = udiv i8 %x, %y\n %r = call i8 @r(i8 %q, i8 %y)\n"
       " ret i8 %r }",
       "declare i8 @f1()\n"
       "define i8 @f(i8 %x, i8 %y) { %v1 = udiv i8 %x, %y\n %v2 = call i8 @f1()\n ret i8 %v2 }"},
      {{"switch", "i8 7"},
       "define void @s(i8 %x) { e: switch i8 %x, label %a [ i8 1, label %b\n i8 7, label %a ]\n"
       "a: br label %b\n b: ret void }",
       "define void @f(i8 %x) { entry: switch i8 %x, label %b1 [ i8 7, label %b1 ]\n b1: ret void "
       "}"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_context *context = irv_context_create();
    const irv_reduce_options options = {(void *)cases[i].parts, has_parts};
    irv_assert_module_is(irv_reduce(irv_test_parse(context, cases[i].before), &options),
                         cases[i].after);
    irv_context_destroy(context);
  }
}

static bool has_equal_twins(void *data, irv_module *module) {
  (void)data;
  const irv_function *a = irv_module_find_function(module, "a"),
                     *b = irv_module_find_function(module, "b");
  if (!a || !b || !a->first || !b->first) return false;
  irv_shape shape = {0};
  irv_shape_of(&shape, a, b);
  const bool are_equal = !shape.removed.count && !shape.added.count;
  irv_shape_free(&shape);
  return are_equal && has_parts((const char *[]){"udiv", NULL}, module);
}

IRV_TEST(twins_that_must_stay_alike_shrink_together) {
#define BODY \
  "(i8 %x, i8 %y) { %s = xor i8 %x, %y\n %q = udiv i8 %s, %y\n %m = mul i8 %q, %q\n ret i8 %m }\n"
  irv_context *context = irv_context_create();
  const irv_module *twins = irv_test_parse(context, "define i8 @a" BODY "define i8 @b" BODY);
  assert_int_equal(
      irv_count_instructions(irv_reduce(twins, &(irv_reduce_options){.shows = has_equal_twins})),
      4);
  irv_context_destroy(context);
}

// As opt does, gives a module with a triple the layout of that machine.
static bool needs_its_triple(void *data, irv_module *module) {
  const irv_module *original = data;
  if (module->triple) module->layout = original->layout;
  return module->triple;
}

static bool within_reason(void *data) {
  (void)data;
  static size_t turns;
  assert_true(++turns < 100);
  return true;
}

IRV_TEST(a_layout_that_comes_back_is_not_dropped_for_ever) {
  irv_context *context = irv_context_create();
  irv_module *module =
      irv_test_parse(context, "target datalayout = \"e-n8\"\ntarget triple = \"x86_64\"\n");
  const irv_reduce_options options = {module, needs_its_triple, .go_on = within_reason};
  irv_assert_module_has(irv_reduce(module, &options), "target triple");
  irv_context_destroy(context);
}

// What a reduction costs, by no clock: the weight of all the candidates that were tested.
typedef struct meter {
  bool (*has_fault)(const irv_module *module);
  size_t work, reports;
} meter;

static bool is_shown_at_a_cost(void *data, irv_module *module) {
  meter *m = data;
  m->work += irv_module_weight(module);
  return m->has_fault(module);
}

static void count_report(void *data, const irv_module *module) {
  meter *m = data;
  assert_true(m->has_fault(module));
  m->reports++;
}

static bool has_udiv(const irv_function *function) {
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block)
      if (inst->op.code == IRV_OP_UDIV) return true;
  }
  return false;
}

// As for the oracle, a private function counts only if an exported one calls it.
static bool runs_udiv(const irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (!has_udiv(function)) continue;
    while (irv_global_is_local(&function->global) && function->global.value.uses)
      function = irv_as_inst(function->global.value.uses->user)->block->function;
    return !irv_global_is_local(&function->global);
  }
  return false;
}

static bool has_case_77(const irv_module *module) {
  char *text = irv_test_print(module, 0);
  const bool has = strstr(text, "i32 77, label");
  free(text);
  return has;
}

// Appends a pattern, with `number` for `<` and the next for `>`.
static void put_numbered(irv_buffer *text, const char *pattern, unsigned number) {
  for (; *pattern; pattern++) {
    if (*pattern == '<' || *pattern == '>')
      irv_buffer_printf(text, "%u", number + (*pattern == '>'));
    else
      irv_buffer_putc(text, *pattern);
  }
}

IRV_TEST(the_work_grows_with_the_input) {
  // The part is repeated.
  static const struct {
    const char *start, *part, *end;
    bool (*has_fault)(const irv_module *module);
    const char *global; // is repeated likewise, after the end
  } shapes[] = {
      {"define i32 @f(i32 %v0) {\n", "%v> = xor i32 %v<, 3\n",
       "%q = udiv i32 %v<, 3\n ret i32 %q }", runs_udiv},
      {"define i32 @f(i32 %x) { %r = call i32 @f0(i32 %x)\n ret i32 %r }\n",
       "define internal i32 @f<(i32 %x) { %r = call i32 @f>(i32 %x)\n ret i32 %r }\n",
       "define internal i32 @f<(i32 %x) { %q = udiv i32 %x, 3\n ret i32 %q }", runs_udiv},
      {"define i32 @f(i32 %x, i1 %c) {\n", "b<: br i1 %c, label %out, label %b>\n",
       "b<: %q = udiv i32 %x, 3\n ret i32 %q\n out: ret i32 0 }", runs_udiv},
      {"define i32 @f(i32 %x) {\n", "store i32 %x, ptr @g<\n",
       "%q = udiv i32 %x, 3\n ret i32 %q }\n", runs_udiv, "@g< = global i32 1\n"},
      {"define void @f(i32 %x) { switch i32 %x, label %out [\n", "i32 <, label %out\n",
       "]\n out: ret void }", has_case_77},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(shapes); i++) {
    meter meters[2] = {{shapes[i].has_fault}, {shapes[i].has_fault}};
    for (unsigned large = 0; large < 2; large++) {
      const unsigned size = large ? 2000 : 200;
      irv_buffer text = {0};
      irv_buffer_puts(&text, shapes[i].start);
      for (unsigned n = 0; n < size; n++) put_numbered(&text, shapes[i].part, n);
      put_numbered(&text, shapes[i].end, size);
      for (unsigned n = 0; shapes[i].global && n < size; n++)
        put_numbered(&text, shapes[i].global, n);
      irv_context *context = irv_context_create();
      const irv_reduce_options options = {&meters[large], is_shown_at_a_cost,
                                          .improved = count_report};
      const irv_module *input = irv_test_parse(context, irv_buffer_text(&text));
      assert_int_equal(irv_count_instructions(irv_reduce(input, &options)), 2);
      irv_buffer_free(&text);
      irv_context_destroy(context);
    }
    assert_in_range(meters[1].work, 1, 15 * meters[0].work);
    assert_true(meters[1].reports > 0);
  }
}

typedef struct whim {
  size_t tests;
  bool had_undef;
} whim;

// Accepts one candidate in a few, so that every edit gets its turn on rich code.
static bool by_whim(void *data, irv_module *module) {
  whim *w = data;
  assert_true(irv_check_module(module, NULL, NULL));
  char *text = irv_test_print(module, 0);
  assert_true(w->had_undef || (!strstr(text, " undef") && !strstr(text, " poison")));
  free(text);
  return irv_hash_mix(1, ++w->tests) % 40 == 0;
}

static size_t first_by_whim(void *data, irv_module *module, irv_function *const *variants,
                            size_t count) {
  (void)variants;
  by_whim(data, module);
  return count - 1;
}

static bool always(void *data, irv_module *module) { return by_whim(data, module) || true; }

static bool for_a_while(void *data) { return ((whim *)data)->tests < 120; }

IRV_TEST(every_candidate_is_valid_and_gains_no_undef) {
  for (unsigned seed = 0; seed < 6 * IRV_NUM_PROFILES; seed++) {
    irv_context *context = irv_context_create();
    const irv_gen_options generate = {seed, .count = 1, .size = 12,
                                      .profile = (irv_profile)(seed % IRV_NUM_PROFILES),
                                      .no_poison = true};
    irv_module *module = irv_generate(context, &generate);
    char *text = irv_test_print(module, 0);
    whim w = {0, strstr(text, " undef") || strstr(text, " poison") || strstr(text, "#dbg_")};
    free(text);
    const bool in_waves = seed / IRV_NUM_PROFILES % 2;
    const irv_reduce_options options = {&w, in_waves ? always : by_whim,
                                        in_waves ? first_by_whim : NULL, .go_on = for_a_while};
    assert_true(irv_count_instructions(irv_reduce(module, &options)) <=
                irv_count_instructions(module));
    assert_true(irv_check_context(context, NULL));
    irv_context_destroy(context);
  }
}

IRV_TEST(a_shape_ignores_widths_constants_and_names) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(
      context,
      "define i8 @a(i8 %x) { %r = mul nsw i8 %x, 4\n ret i8 %r }\n"
      "define i8 @a2(i8 %x) { %r = shl i8 %x, 2\n ret i8 %r }\n"
      "define i33 @b(i33 %y) { %dead = xor i33 %y, 1\n %p = mul nsw i33 %y, 8\n %q = and i33 %p, "
      "%y\n ret i33 %q }\n"
      "define i33 @b2(i33 %y) { %p = shl i33 %y, 3\n %q = and i33 %p, %y\n ret i33 %q }\n");
  const irv_function *a = irv_test_function(module, "a"), *a2 = irv_test_function(module, "a2");
  const irv_function *b = irv_test_function(module, "b"), *b2 = irv_test_function(module, "b2");
  irv_shape one = {0}, other = {0};
  irv_shape_of(&one, a, a2);
  irv_shape_of(&other, b, b2);
  assert_int_equal(one.hash, other.hash);
  irv_shape_of(&other, a2, a);
  assert_int_not_equal(one.hash, other.hash);
  char *signature = irv_shape_signature(a, a2);
  assert_string_equal(signature, "unreduced: mul -> shl");
  assert_true(irv_footprint_covers(irv_footprint_of(b).digits, irv_footprint_of(a).digits));
  assert_false(irv_footprint_covers(irv_footprint_of(b2).digits, irv_footprint_of(a).digits));
  free(signature);
  irv_shape_free(&one);
  irv_shape_free(&other);
  irv_context_destroy(context);
}

IRV_TEST(what_is_only_moved_or_inferred_has_a_shape_too) {
#define MOVED(first, second) "(i8 %x) { " first "\n" second "\n %r = xor i8 %a, %m\n ret i8 %r }"
#define ADD "%a = add i8 %x, 1"
#define MUL "%m = mul i8 %x, 3"
  static const char *const targets[] = {"define i8 @f" MOVED(ADD, MUL),
                                        "define i8 @f" MOVED(MUL, ADD),
                                        "define noundef i8 @f" MOVED(ADD, MUL)};
  irv_context *context = irv_context_create();
  const irv_function *source = irv_test_function(irv_test_parse(context, targets[0]), "f");
  irv_shape shape = {0};
  uint64_t hashes[IRV_COUNT_OF(targets)];
  for (size_t i = 0; i < IRV_COUNT_OF(targets); i++) {
    irv_shape_of(&shape, source, irv_test_function(irv_test_parse(context, targets[i]), "f"));
    hashes[i] = shape.hash;
    for (size_t j = 0; j < i; j++) assert_int_not_equal(hashes[i], hashes[j]);
  }
  irv_shape_free(&shape);
  irv_context_destroy(context);
}

IRV_TEST(removed_accesses_differ_by_what_they_follow) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(
      context, "define i8 @a(ptr %p) { store i8 1, ptr %p\n %v = load i8, ptr %p\n ret i8 %v }\n"
               "define i8 @b(ptr %p) { store i8 1, ptr %p\n ret i8 1 }\n");
  char *signature =
      irv_shape_signature(irv_test_function(module, "a"), irv_test_function(module, "b"));
  assert_string_equal(signature, "unreduced: load, after store");
  free(signature);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_kind_of_clutter_goes),
      cmocka_unit_test(twins_that_must_stay_alike_shrink_together),
      cmocka_unit_test(a_layout_that_comes_back_is_not_dropped_for_ever),
      cmocka_unit_test(the_work_grows_with_the_input),
      cmocka_unit_test(every_candidate_is_valid_and_gains_no_undef),
      cmocka_unit_test(a_shape_ignores_widths_constants_and_names),
      cmocka_unit_test(what_is_only_moved_or_inferred_has_a_shape_too),
      cmocka_unit_test(removed_accesses_differ_by_what_they_follow),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
