#include "corpus/store/signature.h"
#include "ir/tests/text.h"

#include <stdlib.h>

#define LOOP(before, body, after) \
  "define i8 @f(ptr %p, ptr %q, i1 %c) { entry: " before "\n br label %loop\n" \
  "loop: " body "\n br i1 %c, label %loop, label %out\n out: " after "\n ret i8 %v }"
#define LOAD "%v = load i8, ptr %p\n"
#define STORE "store i8 0, ptr %q\n"
#define PLAIN(body) "define i8 @f(i8 %x, i8 %y) { " body "\n ret i8 %v }"
#define CALLER PLAIN("%v = call i8 @g(i8 %x)")

IRV_TEST(a_signature_names_the_rewrite_and_not_what_carries_it) {
  static const struct {
    const char *source, *target, *signature;
  } cases[] = {
      {PLAIN("%m = mul nsw i8 %x, 4\n %v = udiv i8 %y, %m"),
       PLAIN("%m = shl i8 %x, 2\n %v = udiv i8 %y, %m"), "mul nsw -> shl"},
      // The same, from a subject that drops names.
      {PLAIN("%m = mul nsw i8 %x, 4\n %v = udiv i8 %y, %m"),
       "define i8 @f(i8 %0, i8 %1) { %3 = shl i8 %0, 2\n %4 = udiv i8 %1, %3\n ret i8 %4 }",
       "mul nsw -> shl"},
      {PLAIN("%a = add nsw i8 %x, 1\n %c = icmp slt i8 %a, 5\n %v = zext i1 %c to i8"),
       PLAIN("%c = icmp slt i8 %x, 4\n %v = zext i1 %c to i8"), "icmp, given add nsw"},
      {PLAIN("%a = add nsw i8 %x, %y\n %b = add i8 %x, %y\n %v = udiv i8 %a, %b"),
       PLAIN("%a = add nsw i8 %x, %y\n %v = udiv i8 %a, %a"), "add, given add nsw"},
      {PLAIN("%v = add i8 %x, %y"), PLAIN("%v = add nuw i8 %x, %y"), "add gains a flag"},
      {PLAIN("%m = call i8 @llvm.smin.i8(i8 %x, i8 %y)\n %v = add i8 %m, 1"),
       PLAIN("%v = add i8 %x, 1"), "smax/smin"},
      {"declare i8 @g(ptr) define i8 @f(ptr %p) { store volatile i8 0, ptr %p\n"
       " %v = call i8 @g(ptr %p)\n ret i8 %v }",
       "declare i8 @g(ptr) define i8 @f(ptr %p) { store volatile i8 0, ptr %p\n"
       " %v = call i8 @g(ptr nonnull %p)\n ret i8 %v }",
       "call gains nonnull"},
      {"define half @f(float %x) { %m = fmul ninf float %x, %x\n %v = fptrunc float %m to half\n"
       " ret half %v }",
       "define half @f(float %x) { ret half 0.0 }", "fptrunc, given arithmetic, fast-math flags"},
      {LOOP("", STORE LOAD, ""), LOOP(LOAD, STORE, ""), "load hoisted, given a branch, store"},
      {LOOP("", STORE LOAD "%w = xor i8 %v, 1\n store i8 %w, ptr %q", ""),
       LOOP(LOAD, STORE "%w = xor i8 %v, 1\n store i8 %w, ptr %q", ""),
       "load hoisted, given a branch, store"},
      {LOOP("", STORE LOAD, ""), LOOP("", LOAD, STORE), "store sunk, given a branch"},
      {LOOP("",
            "%v = phi i8 [ 0, %entry ], [ 1, %loop ]\n %k = phi ptr [ %p, %entry ], [ %q, %loop "
            "]\n store i8 0, ptr %k",
            ""),
       LOOP("",
            "%v = phi i8 [ 0, %entry ], [ 1, %loop ]\n %k = phi ptr [ %p, %entry ], [ %p, %loop "
            "]\n store i8 0, ptr %k",
            ""),
       "argument replaced in a phi, given a branch"},
      {"define i8 @g(i8 %a) { ret i8 %a }" CALLER, "define i8 @g(i8 %a) { ret i8 0 }" CALLER,
       "in a callee: argument replaced"},
      {PLAIN("%v = add i8 %x, %y"),
       "define noundef i8 @f(i8 %x, i8 %y) { %v = add i8 %x, %y\n ret i8 %v }", "noundef inferred"},
      {"define i8 @g(i8 %x, i8 %y) { %s = shl nsw i8 %x, 1\n %v = xor i8 %s, %y\n ret i8 %v "
       "}" PLAIN("%s = shl i8 %x, 1\n %v = xor i8 %s, %y"),
       "define i8 @g(i8 %x, i8 %y) { %s = shl nsw i8 %x, 1\n %v = xor i8 %s, %y\n ret i8 %v "
       "}" PLAIN("%v = call i8 @g(i8 %x, i8 %y)"),
       "merged with another function, which lacks shl, which has shl nsw"},
      {PLAIN("%dead = mul i8 %x, %x\n %s = shl nuw i8 %x, 1\n %v = add i8 %s, %y"), NULL,
       "add, shl nuw"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_context *context = irv_context_create();
    const irv_module *target = cases[i].target ? irv_test_parse(context, cases[i].target) : NULL;
    char *signature =
        irv_signature_of(irv_test_function(irv_test_parse(context, cases[i].source), "f"),
                         target ? irv_test_function(target, "f") : NULL);
    assert_string_equal(signature, cases[i].signature);
    free(signature);
    irv_context_destroy(context);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_signature_names_the_rewrite_and_not_what_carries_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
