// RUN lines are read as lit reads them, and nothing harmful is taken from them.
#include "driver/lit/lit.h"
#include "ir/tests/testing.h"

static const char help_text[] = "OPTIONS:\n\n"
                                "  --O2                 - Optimization level 2\n"
                                "  Optimizations available (use \"-passes=\")\n"
                                "      --codegenprepare - Optimize for code generation\n"
                                "      --dot-cfg        - Print CFG of function to 'dot' file\n"
                                "      --loop-reduce    - Loop Strength Reduction\n"
                                "  --mattr=<a1,+a2,-a3,...> - Target specific attributes\n"
                                "  --mtriple=<string>   - Override target triple\n"
                                "  --novel=<filename>   - Unknown to the rules\n"
                                "  -o <filename>        - Override output filename\n"
                                "  --print-changed      - Print changed IRs\n"
                                "  --print-changed=<value> - Print changed IRs\n"
                                "    =quiet             -   Run in quiet mode\n"
                                "  --unroll-runtime     - Unroll loops with run-time trip counts\n";

static void describe_run(irv_buffer *out, const irv_lit_run *run) {
  if (run->previous) describe_run(out, run->previous);
  if (run->previous) irv_buffer_puts(out, " | ");
  if (!run->previous && strcmp(run->input, "my dir/t.ll") != 0)
    irv_buffer_printf(out, "%s: ", run->input);
  irv_buffer_puts(out, run->pipeline        ? run->pipeline
                       : run->legacy_passes ? run->legacy_passes
                                            : "-");
  for (size_t i = 0; i < run->flags.count; i++) irv_buffer_printf(out, " %s", run->flags.items[i]);
}

static irv_lit_test read_test(const char *text) {
  irv_opt_help *help = irv_opt_help_parse(help_text);
  const irv_lit_test test = irv_lit_read(text, "my dir/t.ll", help);
  irv_opt_help_free(help);
  return test;
}

// `expected` has each run, and then each skip as "LINE: reason", parted by "; ".
static void assert_reads(const char *text, const char *expected) {
  irv_lit_test test = read_test(text);
  irv_buffer out = {0};
  for (size_t i = 0; i < test.runs.count; i++) {
    if (out.size) irv_buffer_puts(&out, "; ");
    describe_run(&out, test.runs.items[i]);
  }
  for (size_t i = 0; i < test.skips.count; i++)
    irv_buffer_printf(&out, "%s%u: %s", out.size ? "; " : "", test.skips.items[i].line,
                      test.skips.items[i].reason);
  assert_string_equal(irv_buffer_text(&out), expected);
  irv_buffer_free(&out);
  irv_lit_free(&test);
}

IRV_TEST(a_line_that_may_run_a_pass_is_not_taken_for_one_that_runs_none) {
  static const char *const lines[] = {"opt -my-pass %s",       "opt -passes=%mine %s",
                                      "opt %{passes} %s",      "opt @%S/flags %s",
                                      "%opt_mine %s",          "timeout 9 opt -p gvn %s",
                                      "sh -c 'opt -p gvn %s'", "%tool -passes=gvn %s"};
  for (size_t i = 0; i < IRV_COUNT_OF(lines); i++) {
    char *text = irv_format("; RUN: %s", lines[i]);
    irv_lit_test test = read_test(text);
    assert_int_equal(test.skips.count, 1);
    assert_int_equal(test.skips.items->kind, IRV_LIT_UNCLEAR);
    irv_lit_free(&test);
    free(text);
  }
  assert_reads("; RUN: llc %s | FileCheck %s --check-prefix opt", "1: it runs llc, not opt");
}

IRV_TEST(a_pipeline_has_many_spellings) {
  assert_reads("; RUN: opt -S -passes=gvn %s\n; RUN: opt < %s --passes gvn -o - | FileCheck %s",
               "gvn");
  assert_reads("; RUN: /bin/opt-22 -p 'loop(licm)' %s", "loop(licm)");
  assert_reads("; RUN: %opt \"-passes=a<b;c>\" %s -p=d\\<e\\>", "d<e>");
  assert_reads("; RUN: opt -passes=function(dce,loop(licm)) %s", "function(dce,loop(licm))");
  assert_reads("; RUN: opt -Oz %s -unroll-runtime", "default<Oz> -unroll-runtime");
  assert_reads("; RUN: opt -codegenprepare -loop-reduce %s",
               "codegenprepare,loop-reduce -codegenprepare -loop-reduce");
  assert_reads("\xef\xbb\xbf; RUN: opt %s \\ \r\n; other\r\n; RUN:   -passes=gvn\r\n", "gvn");
}

IRV_TEST(flags_keep_their_values) {
  assert_reads("; RUN: opt -mtriple riscv64 -mattr -c,+v -unroll-runtime %s -p gvn --width 4 -t=-1",
               "gvn -mtriple=riscv64 -mattr=-c,+v -unroll-runtime -width=4 -t=-1");
  assert_reads("; RUN: opt %s -p gvn -data-layout='E-p:32:32' -aa-pipeline= -mtriple @x -mattr",
               "gvn -data-layout=E-p:32:32 -aa-pipeline= -mtriple=@x");
  assert_reads(
      "; RUN: opt %s -p gvn -profile-file %S/a.prof -mine=%p/Inputs/b -summary-file=%s.bc",
      "gvn -profile-file=my dir/a.prof -mine=my dir/Inputs/b -summary-file=my dir/t.ll.bc");
  assert_reads("; RUN: opt %s -p gvn -a\n; RUN: opt %s -p gvn -b", "gvn -a; gvn -b");
}

IRV_TEST(the_shell_parts_commands) {
  assert_reads("; RUN: opt -S %s -passes=gvn -o %t && llc -O2 %t", "gvn");
  assert_reads("; RUN: not grep foo %s && opt %s -passes=gvn>%t", "gvn");
  assert_reads("; RUN: opt %s -passes=gvn; opt %s -p dce 2>&1||true", "gvn; dce");
  assert_reads("; RUN: (opt %s -p gvn; opt %s -p loop(licm)) 2>/dev/null | FileCheck %s",
               "gvn; loop(licm)");
  assert_reads("; RUN: env -u A B=1 opt %s -p gvn &> %t", "gvn");
  assert_reads("; RUN: echo 'opt -p gvn | opt' %s", "1: it runs echo, not opt");
  assert_reads("; RUN: opt-viewer.py -p gvn %s", "1: it runs opt-viewer.py, not opt");
  assert_reads("; RUN: not --crash opt -p gvn %s", "1: it expects opt to fail");
  assert_reads("; RUN: opt -p 'gvn %s", "1: a quote is not closed");
  assert_reads("; RUN: opt -p gvn %s \\", "1: it ends in a backslash, and no line continues it");
}

IRV_TEST(a_stage_reads_what_the_last_one_wrote) {
  assert_reads("; RUN: opt %s -p mem2reg | opt -S -p gvn - | FileCheck %s",
               "mem2reg; mem2reg | gvn");
  assert_reads("; RUN: llvm-as < %s | opt -S | llvm-dis | opt -p gvn", "gvn");
  assert_reads("; RUN: opt -mtriple=arm %s | opt -p gvn", "- -mtriple=arm | gvn");
  assert_reads("; RUN: opt %s -p a -o %t.1\n; RUN: opt -p b > %t.1 < %t.1 && cp %t.1 %t2\n"
               "; RUN: opt -p c %t2",
               "a; a | b; a | b | c");
  assert_reads("; RUN: opt -p gvn %S/Inputs/a.ll", "my dir/Inputs/a.ll: gvn");
  assert_reads("; RUN: sed s/a/b/ %s | opt -p gvn", "1: its input is made by sed");
  assert_reads("; RUN: (echo; cat %s) | opt -p gvn", "1: its input is made by several commands");
  assert_reads("; RUN: split-file %s %t && opt -p gvn %t/a.ll",
               "1: its input is made by split-file");
  assert_reads("; RUN: opt -p gvn /etc/a.ll",
               "1: its input is neither the test nor a file beside it");
}

IRV_TEST(substitutions_are_replaced) {
  assert_reads("; DEFINE: %{pass} = gvn\n; DEFINE: %{run} = opt %s \\\n; DEFINE: -passes=%{pass}\n"
               "; RUN: %{run}\n; REDEFINE: %{pass} = dce\n; RUN: %{run} -x=5%%s",
               "gvn; dce -x=5%s");
  assert_reads("; RUN: %if asserts %{ opt %s -p gvn%}", "gvn");
  assert_reads("; RUN: opt %s %if x86-registered-target %{ -p gvn %} %else %{ -p dce %}",
               "gvn; dce");
  assert_reads("; RUN: opt %s %if system-windows && a %{-p a%} %else %{%if !false %{-p b%}%}", "b");
  assert_reads("; RUN: %if a %{ %if b %{ true %} %else %{ opt -p gvn %s %} %}", "gvn");
  assert_reads("; RUN: %if a %{ opt", "1: a branch of %if has no %}");
  assert_reads("; DEFINE: %{a} = %{a}%{a}\n; RUN: %{a}",
               "2: its substitutions nest more than 32 deep");
  assert_reads("; DEFINE: a = b", "1: it is not of the form %{name} = value");
}

IRV_TEST(directives_exclude_a_test_only_for_sure) {
  assert_reads("; END. not yet\n; RUN: opt %s -p gvn\n; END.\n; RUN: opt %s -p dce", "gvn");
  assert_reads("; REQUIRES: asserts, !(a || system-aix)\n; XFAIL: target={{.*}}-aix{{.*}}\n"
               "; UNSUPPORTED: system-windows\n; RUN: opt %s -p gvn",
               "gvn");
  assert_reads("; RUN: opt %s -p gvn\n; XFAIL: *", "1: the test says XFAIL: *");
  assert_reads("; REQUIRES: a, system-darwin\n; RUN: opt %s -p gvn",
               "2: the test says REQUIRES: a, system-darwin");
  assert_reads("; UNSUPPORTED: a || system-linux\n; RUN: opt %s -p gvn",
               "2: the test says UNSUPPORTED: a || system-linux");
}

IRV_TEST(harmful_flags_are_left_out_and_named) {
  static const struct {
    const char *words;
    irv_flag_hazard hazard;
  } cases[] = {
      {"-o a.ll", IRV_FLAG_OUTPUT_FORM},
      {"---o=a.ll", IRV_FLAG_OUTPUT_FORM},
      {"-disable-output", IRV_FLAG_OUTPUT_FORM},
      {"-print-changed", IRV_FLAG_REPORTS},
      {"-debug-only gvn", IRV_FLAG_REPORTS},
      {"-pass-remarks-output %t", IRV_FLAG_WRITES_FILE},
      {"-info-output-file=%S/Inputs/a", IRV_FLAG_WRITES_FILE},
      {"-lowertypetests-write-summary=a", IRV_FLAG_WRITES_FILE},
      {"-time-trace", IRV_FLAG_WRITES_FILE},
      {"-dot-cfg", IRV_FLAG_WRITES_FILE},
      {"-passes-ep-peephole=dot-cfg", IRV_FLAG_WRITES_FILE},
      {"-load a.so", IRV_FLAG_RUNS_CODE},
      {"--load-pass-plugin=%S/Inputs/a.so", IRV_FLAG_RUNS_CODE},
      {"-exec-on-ir-change=true", IRV_FLAG_RUNS_CODE},
      {"-x86-lvi-load-opt-plugin=a.so", IRV_FLAG_RUNS_CODE},
      {"@flags.txt", IRV_FLAG_RESPONSE_FILE},
      {"-novel a", IRV_FLAG_NAMES_FILE},
      {"-mine=%s", IRV_FLAG_NAMES_FILE},
      {"-mine=%S/Inputs/../t.ll", IRV_FLAG_NAMES_FILE},
      {"-profile-file=%t.prof", IRV_FLAG_NAMES_FILE},
      {"%loadbye", IRV_FLAG_SUBSTITUTION},
      {"-mcpu=%{cpu}", IRV_FLAG_SUBSTITUTION},
      {"-disable-verify", IRV_FLAG_SKIPS_VERIFIER},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    char *text = irv_format("; RUN: opt -S %s %%s -p gvn", cases[i].words);
    assert_reads(text, "gvn");
    irv_lit_test test = read_test(text);
    assert_int_equal(test.runs.items[0]->left_out.count, 1);
    assert_string_equal(irv_flag_hazard_text(test.runs.items[0]->left_out.items[0].hazard),
                        irv_flag_hazard_text(cases[i].hazard));
    irv_lit_free(&test);
    free(text);
  }
}

IRV_TEST(harmful_passes_are_left_out) {
  assert_reads("; RUN: opt %s -p 'gvn,dot-cfg,function(loop(print<ddg>),view-cfg),dce'", "gvn,dce");
  assert_reads("; RUN: opt %s -p 'print<loops>,licm,gvn'", "no-op-function,licm,gvn");
  assert_reads("; RUN: opt %s -p dot-product", "dot-product");
  assert_reads("; RUN: opt %s -p 'require<aa>,insert-gcov-profiling,verify'",
               "1: it names no pass of this opt that could change the code");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_line_that_may_run_a_pass_is_not_taken_for_one_that_runs_none),
      cmocka_unit_test(a_pipeline_has_many_spellings),
      cmocka_unit_test(flags_keep_their_values),
      cmocka_unit_test(the_shell_parts_commands),
      cmocka_unit_test(a_stage_reads_what_the_last_one_wrote),
      cmocka_unit_test(substitutions_are_replaced),
      cmocka_unit_test(directives_exclude_a_test_only_for_sure),
      cmocka_unit_test(harmful_flags_are_left_out_and_named),
      cmocka_unit_test(harmful_passes_are_left_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
