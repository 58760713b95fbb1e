// Checks what irvet says that intrinsics compute against the machine, or qemu. Each file in native/
// lists calls, and each call becomes a function whose machine code is run. Set IRVET_THOROUGH
// for many more inputs.
#include "driver/native/compare.h"
#include "ir/support/file.h"
#include "ir/tests/text.h"
#include "ir/text/print.h"

#include <ctype.h>

// Appends the type that `word` spells as in an intrinsic's name: "nxv4i32", or "{i8,f32}".
static void put_type(irv_buffer *out, const char *word) {
  if (*word == '{') {
    for (; *word != '}'; word += 1 + strcspn(word + 1, ",}")) {
      irv_buffer_putc(out, *word);
      put_type(out, word + 1);
    }
    irv_buffer_putc(out, '}');
    return;
  }
  const bool is_scalable = !strncmp(word, "nxv", 3);
  if (is_scalable || (*word == 'v' && isdigit((unsigned char)word[1]))) {
    char *element;
    const long lanes = strtol(word + (is_scalable ? 3 : 1), &element, 10);
    irv_buffer_printf(out, "<%s%ld x ", is_scalable ? "vscale x " : "", lanes);
    put_type(out, element);
    irv_buffer_putc(out, '>');
    return;
  }
  static const char *const spellings[][2] = {{"f16", "half"},   {"f32", "float"},
                                             {"f64", "double"}, {"f80", "x86_fp80"},
                                             {"f128", "fp128"}, {"p0", "ptr"}};
  for (size_t i = 0; i < IRV_COUNT_OF(spellings); i++)
    if (!strncmp(word, spellings[i][0], strlen(spellings[i][0]))) word = spellings[i][1];
  irv_buffer_add(out, word, strcspn(word, " =,}"));
}

static void put_arguments(irv_buffer *out, const char *line, bool with_constants) {
  const char *comma = "";
  for (const char *word = strchr(line, ' ') + 1; *word != ':'; word = strchr(word, ' ') + 1) {
    const char *rest = word + strcspn(word, " =");
    if (*rest == '=' && !with_constants) continue;
    irv_buffer_puts(out, comma);
    comma = ", ";
    put_type(out, word);
    if (*rest == '=')
      irv_buffer_printf(out, " %.*s", (int)strcspn(rest + 1, " "), rest + 1);
    else
      irv_buffer_printf(out, " %%a%d", (int)(word - line));
  }
}

static void put_function(irv_buffer *out, const char *prefix, const char *line, const char *name) {
  irv_buffer type = {0};
  put_type(&type, line);
  const bool is_void = !strcmp(irv_buffer_text(&type), "void");
  char *callee = irv_format("@llvm.%s%.*s", prefix, (int)strcspn(name, " "), name);
  irv_buffer_printf(out, "define %s @f%zu(", type.data, out->size);
  put_arguments(out, line, false);
  irv_buffer_printf(out, ") { %scall %s %s(", is_void ? "" : "%r = ", type.data, callee);
  put_arguments(out, line, true);
  irv_buffer_printf(out, ") ret %s%s }\n", type.data, is_void ? "" : " %r");
  free(callee);
  irv_buffer_free(&type);
}

static irv_buffer module_of(const char *file, const char *prefix) {
  irv_buffer list = {0}, text = {0}, error = {0};
  char *path = irv_format("%s/driver/tests/native/%s", IRVET_SOURCE_DIR, file);
  assert_true(irv_file_read(path, &list, &error));
  free(path);
  if (!prefix) return list;
  irv_buffer_text(&list);
  for (char *rest, *line = strtok_r(list.data, "\n", &rest); line;
       line = strtok_r(NULL, "\n", &rest))
    for (const char *name = strchr(line, ':'); *line != '#' && (name = strchr(name, ' '));)
      put_function(&text, prefix, line, ++name);
  irv_buffer_free(&list);
  return text;
}

static void expect_agreement(const char *file, const char *prefix, const char *triple,
                             const char *features) {
  char *arguments[] = {irv_format("-mtriple=%s-linux-gnu", triple),
                       irv_format("-mattr=%s", features)};
  char program[] = "llc-22";
  irv_subject_spec spec = {.arguments = {arguments, 2}};
  spec.programs[IRV_SUBJECT_LLC] = program;
  irv_buffer error = {0}, text = module_of(file, prefix);
  irv_subject *llc = irv_subject_open(&spec, &error);
  if (!llc) fail_msg("%s", irv_buffer_text(&error));
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, irv_buffer_text(&text));
  irv_outcome compiled = irv_subject_run(llc, module, NULL, 120);
  if (compiled.status != IRV_OUTCOME_RAN)
    fail_msg("%s\n%s", compiled.message, compiled.process.err.data);
  IRV_VEC(const irv_function *) functions = {0};
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->first) IRV_PUSH(functions, function);
  }
  irv_refine_result *results = IRV_NEW_ARRAY(irv_refine_result, functions.count);
  irv_native_compare(llc, &compiled, functions.items, functions.count,
                     &(irv_refine_options){.thorough = getenv("IRVET_THOROUGH")}, results, NULL,
                     NULL);
  size_t failures = 0;
  for (size_t i = 0; i < functions.count; i++) {
    const irv_refine_result *result = &results[i];
    // Neither every host nor qemu has AVX-512.
    if (result->verdict != IRV_VERDICT_TESTED && !strstr(result->reason, "no processor here")) {
      irv_buffer shown = {0};
      irv_print_function(&shown, functions.items[i]);
      print_error("%s%s\n%s\n", irv_buffer_text(&shown), result->reason,
                  result->counterexample ? result->counterexample : "");
      irv_buffer_free(&shown);
      failures++;
    }
    irv_refine_result_free(&results[i]);
  }
  assert_int_equal(failures, 0);
  free(results);
  IRV_VEC_FREE(functions);
  irv_outcome_free(&compiled);
  irv_context_destroy(context);
  irv_subject_close(llc);
  irv_buffer_free(&text);
  free(arguments[0]);
  free(arguments[1]);
}

IRV_TEST(x86) {
  expect_agreement("x86.txt", "x86.", "x86_64",
                   "+avx2,+avx512vl,+avx512bw,+sse4a,+bmi,+bmi2,+pclmul");
}

IRV_TEST(neon) { expect_agreement("neon.txt", "aarch64.neon.", "aarch64", "+dotprod"); }
IRV_TEST(sve) { expect_agreement("sve.txt", "aarch64.sve.", "aarch64", "+sve2"); }
IRV_TEST(riscv) { expect_agreement("riscv.txt", "riscv.", "riscv64", "+v"); }
IRV_TEST(predicated) { expect_agreement("predicated.txt", "vp.", "riscv64", "+v"); }
IRV_TEST(generic) { expect_agreement("vector.txt", "", "riscv64", "+v"); }

IRV_TEST(wide_floats) {
#ifndef __x86_64__
  skip();
#endif
  expect_agreement("wide_floats.txt", "", "x86_64", "");
  expect_agreement("wide_floats.ll", NULL, "x86_64", "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(x86),         cmocka_unit_test(neon),       cmocka_unit_test(sve),
      cmocka_unit_test(riscv),       cmocka_unit_test(predicated), cmocka_unit_test(generic),
      cmocka_unit_test(wide_floats),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
