// The command line, `tv` and its subjects, from end to end.
#include "driver/tests/shell.h"

static const char pairs[] = "define i8 @src(i8 %x) { %r = mul i8 %x, 2\n ret i8 %r }\n"
                            "define i8 @tgt(i8 %x) { %r = shl i8 %x, 1\n ret i8 %r }\n"
                            "define i8 @src2(i8 %x) { %r = add i8 %x, 1\n ret i8 %r }\n"
                            "define i8 @tgt2(i8 %x) { %r = add nsw i8 %x, 1\n ret i8 %r }\n";

static const char three[] = "define i8 @a(i8 %x) { %r = add i8 %x, 0\n ret i8 %r }\n"
                            "define i8 @b(i8 %x) { %r = sub i8 %x, 42\n ret i8 %r }\n"
                            "define i8 @c(i8 %x) { %r = xor i8 %x, 3\n ret i8 %r }\n";

typedef struct expectation {
  int status;
  const char *part;
  const char *command;
} expectation;

static void expect_all(const expectation *cases, size_t count) {
  irv_test_write("pairs.ll", pairs);
  irv_test_write("three.ll", three);
  for (size_t i = 0; i < count; i++)
    irv_expect(cases[i].status, cases[i].part, "%s", cases[i].command);
}

IRV_TEST(the_command_line_is_checked) {
  static const expectation cases[] = {
      {0, "exit status", "irvet --help"},
      {0, "irvet 0.", "irvet --version"},
      {0, "--subject-timeout T", "irvet fuzz -h"},
      {2, "unknown command 'frob'", "irvet frob"},
      {2, "unknown option '--frob'", "irvet tv pairs.ll --frob"},
      {2, "too few arguments", "irvet tv"},
      {2, "--time takes a time", "irvet fuzz --passes dce --time 5x -o out"},
      {2, "-j takes a whole number", "irvet tv pairs.ll -j0"},
      {2, "--shard takes I/N", "irvet fuzz --passes dce --shard 2/2 -o out"},
      {2, "needs -o DIR", "irvet fuzz --passes dce"},
      {2, "LLVM's passes need --opt", "irvet tv three.ll --passes instcombine"},
      {2, "--opt needs --passes", "irvet tv three.ll --opt opt-22"},
      {2, "--load-pass-plugin needs --opt",
       "irvet tv three.ll --passes dce --load-pass-plugin p.so"},
      {2, "No space left", "irvet --version > /dev/full"},
  };
  expect_all(cases, IRV_COUNT_OF(cases));
}

IRV_TEST(tv_has_three_forms) {
  static const expectation cases[] = {
      {1, "@src2: wrong", "irvet tv pairs.ll"},
      {1, "%x = 127", "irvet tv - < pairs.ll"},
      {0, "{\"function\": \"src\", \"verdict\": \"proved\"",
       "irvet tv pairs.ll --function src --json"},
      {0, "3 proved", "irvet tv three.ll three.ll -j2"},
      {1, "the module: wrong: @c is no longer defined",
       "head -4 three.ll > two.ll; irvet tv three.ll two.ll"},
      {0, "3 proved", "irvet tv three.ll --passes default"},
      {1, "wrong: the initializer of @g has changed",
       "(echo '@g = global i8 7'; cat three.ll) | irvet tv - --command 'sed /^@g/s/7/8/'"},
      {1, "3 proved",
       "printf '%s\\n' '%r = xor %x, 3' '=>' '%r = or %x, 3' > wrong.opt; irvet tv three.ll "
       "--passes peephole --rules wrong.opt"},
      {0, "3 proved", "irvet tv three.ll --opt opt-14 --passes instcombine"},
      {0, "vacuous",
       "echo 'define i8 @f() { %r = udiv i8 1, 0 ret i8 %r }' | irvet tv - --opt opt-22 --passes "
       "instcombine"},
  };
  expect_all(cases, IRV_COUNT_OF(cases));
}

IRV_TEST(a_proof_names_what_it_assumes) {
  irv_test_write("calls.ll", "define void @callee(ptr %p, i32 noundef %n) {\n"
                             "entry: br label %loop\n"
                             "loop: %i = phi i32 [0, %entry], [%next, %loop]\n"
                             "  %d = mul i32 %i, 2\n store volatile i32 %d, ptr %p\n"
                             "  %next = add i32 %i, 1\n %more = icmp ult i32 %next, %n\n"
                             "  br i1 %more, label %loop, label %exit\n"
                             "exit: ret void }\n"
                             "define void @caller(ptr %p, i32 noundef %n) {\n"
                             "  call void @callee(ptr %p, i32 %n)\n ret void }\n");
  static const expectation cases[] = {
      {0, "assumes: @callee",
       "sed 's/mul i32 %i, 2/shl i32 %i, 1/' calls.ll > shl.ll; irvet tv calls.ll shl.ll"},
      {3, "\"assumes\": [\"callee\"]", "irvet tv calls.ll shl.ll --function caller --json"},
      {1, "@callee: wrong", "sed 's/i32 %i, 2/i32 %i, 3/' calls.ll | irvet tv calls.ll -"},
  };
  expect_all(cases, IRV_COUNT_OF(cases));
}

IRV_TEST(tv_says_why_a_private_function_has_no_verdict) {
  irv_test_write("before.ll", "define internal i8 @f() { ret i8 1 }\n");
  irv_test_write("after.ll", "define internal i8 @f() { ret i8 2 }\n");
  irv_expect(3, "@f: unknown: it is private, and has no caller", "irvet tv before.ll after.ll");
  irv_expect(0, "@f: private, so judged only through its callers",
             "echo 'define void @g() { call i8 @f() ret void }' | tee -a before.ll >> after.ll; "
             "irvet tv before.ll after.ll");
}

IRV_TEST(bad_input_is_no_finding) {
  static const expectation cases[] = {
      {2, "bad.ll:1:22: error",
       "echo 'define i8 @f() { ret j8 1 }' > bad.ll; irvet tv bad.ll bad.ll"},
      {2, "[", "echo 'define i8 @src() { %a = add i8 %a, 1 ret i8 %a }' | irvet tv -"},
      {2, "absent.ll", "irvet tv absent.ll"},
      {2, "defines no @src and @tgt", "irvet tv three.ll"},
      {2, "has no function d", "irvet tv three.ll three.ll --function d"},
      {2, "irvet: opt-99 could not be started", "irvet tv three.ll --opt opt-99 --passes dce"},
      {2, "names no release", "irvet tv three.ll --opt true --passes dce"},
      {2, "irvet: opt-22: unknown pass name 'frob'\n",
       "irvet tv three.ll --opt opt-22 --passes frob"},
      {2, "frob", "irvet tv three.ll --passes frob"},
      {2, "Failed to load",
       "irvet tv three.ll --opt opt-14 --load-pass-plugin ./none.so --passes dce"},
      {2, "Could not load",
       "irvet fuzz --opt opt-22 --load-pass-plugin ./none.so --passes dce -o out"},
      {2, "not found", "irvet tv three.ll --command no-such-filter"},
      {2, "writes no textual IR", "irvet tv three.ll --command 'echo hello'"},
      {1, "", "test -e out"},
  };
  expect_all(cases, IRV_COUNT_OF(cases));
}

IRV_TEST(one_bad_function_leaves_the_others_judged) {
  static const struct {
    const char *action;
    const char *row;
  } cases[] = {
      {"kill -SEGV $$", "@b: crash: the subject died of signal 11"},
      {"while :; do :; done", "@b: hang"},
      {"echo @", "@b: invalid: unreadable output"},
      {"text=$(echo \"$text\" | sed 's/sub i8 %x/sub i8 %r/')", "@b: invalid"},
  };
  irv_test_write("three.ll", three);
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_test_write("action", cases[i].action);
    irv_expect(1, cases[i].row,
               "irvet tv three.ll --subject-timeout 0.2 --command "
               "'text=$(cat); case $text in *\"x, 42\"*) . ./action;; esac; printf \"%%s\\n\" "
               "\"$text\"' > said; "
               "status=$?; cat said; grep -q '^2 proved' said && exit $status");
  }
}

IRV_TEST(a_loss_that_takes_several_passes_is_no_finding) {
  // The recursion becomes a loop, the fcmp is hoisted from it, and the blocks are joined again.
  irv_test_write("hoisted.ll",
                 "define float @f(float %x) {\n"
                 "entry: %c = fcmp olt float %x, 0.0\n br i1 %c, label %again, label %out\n"
                 "out: ret float %x\n"
                 "again: %r = call float @f(float %x)\n ret float %r }\n");
  irv_expect(1, "", "irvet tv hoisted.ll --opt opt-22 --passes 'default<O2>' | grep debug-loc");
  irv_expect(1, "debug-loc",
             "irvet tv $SOURCE/corpus/regressions/dbg-sccp-signed-to-unsigned.ll --opt opt-16 "
             "--passes 'function(sroa,sccp,adce)'");
}

IRV_TEST(llc_s_code_is_run) {
  static const expectation cases[] = {
      {3, "3 tested", "irvet tv three.ll --llc llc-22"},
      {1, "@put_halves: wrong",
       "irvet tv $SOURCE/corpus/regressions/dag-store-merge-through-narrow.ll --llc llc-16"},
      {3, "only compiled", "irvet tv three.ll --llc llc-22 --llc-arg=-mtriple=wasm32"},
      {2, "llc-22", "irvet tv three.ll --llc llc-22 --llc-arg=-frob"},
      // Only the option keeps the verdict from being `bounded`.
      {0, "@f: proved",
       "echo 'define <vscale x 2 x i8> @f(<vscale x 2 x i8> %x) { %r = add <vscale x 2 x i8> %x, "
       "%x ret <vscale x 2 x i8> %r }' | irvet tv - --no-undef --opt opt-22 --passes instcombine "
       "--opt-arg=-mtriple=riscv64 --opt-arg=-riscv-v-vector-bits-max=256"},
      // The variable has 16 bytes, of which its type takes 12.
      {3, "@f: tested",
       "echo '@g = external global <3 x i32> define void @f(i32 %x) { %p = getelementptr i32, ptr "
       "@g, i64 3 store i32 %x, ptr %p ret void }' | irvet tv - --llc llc-22"},
      {3, "other features",
       "echo 'define <5 x i32> @g() { ret <5 x i32> zeroinitializer } define <5 x i32> @f() "
       "\"target-features\"=\"+avx2\" { "
       "%r = call <5 x i32> @g() ret <5 x i32> %r }' | irvet tv - --llc llc-22"},
      {3, "names no machine",
       "echo 'define <vscale x 2 x i1> @f(<vscale x 2 x i1> %x) { ret <vscale x 2 x i1> %x }' | "
       "irvet tv - --llc llc-22"},
      // The host's abort must not be called, nor the loop entered, nor the division by zero done.
      {3, "@f: tested",
       "echo 'declare void @abort() define i8 @f(i8 %x) { call void @abort() %q = udiv i8 9, %x %c "
       "= icmp eq i8 %x, 1 "
       "br i1 %c, label %l, label %e l: br label %l e: ret i8 %q }' | irvet tv - --llc llc-22"},
  };
  expect_all(cases, IRV_COUNT_OF(cases));
}

IRV_TEST(a_private_function_that_escapes_through_an_annotation_is_judged) {
  irv_test_write("a.ll", "define internal i32 @g() {\n  ret i32 1\n}\ndefine ptr @f() {\n"
                         "  %p = call ptr @llvm.ptr.annotation.p0.p0(ptr @g, ptr null, ptr null, "
                         "i32 1, ptr null)\n  ret ptr %p\n}\n");
  irv_expect(1, "@g: wrong", "sed 's/ret i32 1/ret i32 2/' a.ll | irvet tv a.ll -");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_private_function_that_escapes_through_an_annotation_is_judged),
      cmocka_unit_test(the_command_line_is_checked),
      cmocka_unit_test(tv_has_three_forms),
      cmocka_unit_test(a_proof_names_what_it_assumes),
      cmocka_unit_test(tv_says_why_a_private_function_has_no_verdict),
      cmocka_unit_test(bad_input_is_no_finding),
      cmocka_unit_test(one_bad_function_leaves_the_others_judged),
      cmocka_unit_test(a_loss_that_takes_several_passes_is_no_finding),
      cmocka_unit_test(llc_s_code_is_run),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
