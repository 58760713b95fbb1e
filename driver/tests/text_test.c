// The readers and writers of small texts: pipelines, crash logs and escapes.
#include "driver/report/escape.h"
#include "driver/subject/crash_log.h"
#include "driver/subject/pipeline_text.h"
#include "ir/tests/testing.h"

static void assert_text(char *actual, const char *expected) {
  assert_string_equal(actual ? actual : "(none)", expected);
  free(actual);
}

static char *joined(irv_paths *list) {
  irv_buffer text = {0};
  for (size_t i = 0; i < list->count; i++)
    irv_buffer_printf(&text, "%s%s", i ? " " : "", list->items[i]);
  irv_paths_free(list);
  return irv_buffer_take(&text);
}

IRV_TEST(instcombine_is_not_asked_for_a_fixpoint) {
  static const struct {
    const char *given;
    unsigned llvm;
    const char *sent;
  } cases[] = {
      {"instcombine", 22, "instcombine<no-verify-fixpoint>"},
      {"instcombine", 16, "instcombine"},
      {"function(aggressive-instcombine,instcombine),dce", 19,
       "function(aggressive-instcombine,instcombine<no-verify-fixpoint>),dce"},
      {"instcombine<max-iterations=2>", 22, "instcombine<max-iterations=2;no-verify-fixpoint>"},
      {"instcombine<verify-fixpoint>", 22, "instcombine<verify-fixpoint>"},
      {"instcombine<no-verify-fixpoint>,gvn", 14, "instcombine,gvn"},
      {"broken<(", 22, "broken<("},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++)
    assert_text(irv_pipeline_for_release(cases[i].given, cases[i].llvm), cases[i].sent);
}

IRV_TEST(a_pipeline_comes_apart_into_passes) {
  irv_paths leaves = {0};
  irv_pipeline_leaves("ipsccp,cgscc(devirt<4>(inline,function<eager-inv>(require<aa>,loop-mssa("
                      "licm<a;b>),dce))),verify",
                      &leaves);
  assert_text(joined(&leaves), "ipsccp cgscc(inline) loop-mssa(licm<a;b>) function(dce)");
  assert_text(irv_pipeline_only_pass("loop-mssa(licm<a;b>)"), "licm");
  assert_text(irv_pipeline_only_pass("default<O2>"), "(none)");
  assert_text(irv_pipeline_only_pass("dce,gvn"), "(none)");
}

IRV_TEST(passes_can_be_left_out_of_a_pipeline) {
  char *mine = (char *)"mine";
  const irv_paths names = {&mine, 1};
  assert_text(irv_pipeline_without("mine,dce", &names), "dce");
  assert_text(
      irv_pipeline_without("function(a<x>,mine<y>,loop(mine),b),cgscc(function(mine)),c", &names),
      "function(a<x>,b),c");
  assert_text(irv_pipeline_without("function(mine)", &names), "");
}

IRV_TEST(a_crash_is_known_by_its_message_and_top_frames) {
  static const char log[] =
      "opt: /src/a.cpp:12: Assertion `%v7 && 31' failed.\n"
      "2.\tRunning pass \"gvn\" on function \"f12\"\n"
      "0  libLLVM.so.22.1 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 54\n"
      "1  libc.so.6       0x00007f02 abort + 211\n"
      "2  libLLVM.so.22.1 0x00007f03\n"
      "3  libLLVM.so.22.1 0x00007f04 llvm::Value::getType() const + 4\n"
      "4  libLLVM.so.22.1 0x00007f05 llvm::GVNPass::run(llvm::Function&) + 99\n";
  irv_assert_contains(irv_log_cause(log), "Assertion `%v7");
  assert_text(irv_crash_signature("bad %v7 at /src/a.cpp:12", log),
              "bad % at a.cpp:N in llvm::Value::getType < llvm::GVNPass::run");
  assert_text(irv_crash_signature("Cannot select: 0x56a0: f16 = fcanonicalize nsz 0x5640",
                                  "  0x5640: f16 = X86ISD::FAND 0x5650, 0x5660\n"),
              "Cannot select: N: fN = fcanonicalize");
  assert_text(irv_crash_signature("error: <unknown>:0:0: in function f half (i8): no SSE", ""),
              "no SSE");
  assert_text(irv_log_last_function(log), "f12");
  assert_text(
      irv_log_last_function(
          "Running pass: SROAPass on f3 (4 instructions)\nRunning pass: X on Loop at depth 1\n"),
      "f3");
  assert_null(irv_log_rejection(log));
  assert_string_equal(irv_log_rejection("opt: <stdin>:1:2: error: expected type"), "expected type");
  assert_non_null(irv_log_decline("LLVM ERROR: failed to perform tail call elimination on a call "
                                  "site marked musttail"));
}

IRV_TEST(text_stays_text) {
  irv_buffer out = {0};
  irv_escape_markup(&out, "<a b=\"&\">\x01\xff");
  assert_text(irv_buffer_take(&out), "&#60;a b=&#34;&#38;&#34;&#62;\\01\\FF");
  irv_escape_shell(&out, "it's $(x)");
  irv_escape_shell(&out, "-a=b");
  assert_text(irv_buffer_take(&out), "'it'\\''s $(x)'-a=b");
  irv_escape_markdown_span(&out, "`a\nb");
  irv_escape_markdown_block(&out, "llvm", "````");
  assert_text(irv_buffer_take(&out), "`` `a b ```````llvm\n````\n`````\n\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(instcombine_is_not_asked_for_a_fixpoint),
      cmocka_unit_test(a_pipeline_comes_apart_into_passes),
      cmocka_unit_test(passes_can_be_left_out_of_a_pipeline),
      cmocka_unit_test(a_crash_is_known_by_its_message_and_top_frames),
      cmocka_unit_test(text_stays_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
