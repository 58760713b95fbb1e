// Writing: the samples, each release's spelling, and messages. Real opts are the judges.
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/core/triple.h"
#include "ir/support/file.h"
#include "ir/support/process.h"
#include "ir/tests/text.h"
#include "ir/text/float_bits.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define SAMPLE(name) IRVET_SOURCE_DIR "/ir/tests/samples/" name ".ll"
#define BODY(text) "define void @f(ptr %p, i32 %x) {\n" text "\nret void\n}\n"
#define OPAQUE(value) "%T = type opaque\n@g = global %T " value

static char *read_sample(const char *path) {
  irv_buffer text = {0};
  assert_true(irv_file_read(path, &text, NULL));
  return irv_buffer_take(&text);
}

// Returns what opt-RELEASE makes of a text, which it must accept without a word.
static irv_buffer through_opt(unsigned release, const char *text, const char *argument) {
  char program[16];
  snprintf(program, sizeof program, "opt-%u", release);
  const char *const argv[] = {
      program, argument, release < IRV_SINCE_OPAQUE_POINTERS ? "-opaque-pointers" : NULL, NULL};
  irv_process_result result = irv_process_run(argv, text, strlen(text), NULL);
  if (!irv_process_succeeded(&result) || result.err.size)
    fail_msg("%s fails: %s\n%s", program, irv_buffer_text(&result.err), text);
  irv_buffer_free(&result.err);
  return result.out;
}

// Returns irvet's text of a text.
static char *reprinted(const char *text, unsigned llvm) {
  irv_context *context = irv_context_create();
  char *printed = irv_test_print(irv_test_parse(context, text), llvm);
  irv_context_destroy(context);
  return printed;
}

IRV_TEST(prints_the_samples_as_they_stand_and_keeps_what_opt_makes_of_them) {
  static const char *const paths[] = {SAMPLE("globals"), SAMPLE("instructions"),
                                      SAMPLE("debug_info"), SAMPLE("portable")};
  for (size_t i = 0; i < IRV_COUNT_OF(paths); i++) {
    char *text = read_sample(paths[i]);
    char *printed = reprinted(text, 0);
    assert_string_equal(printed, text);
    irv_buffer theirs = through_opt(22, text, "-S");
    char *copy = reprinted(theirs.data, 22);
    irv_buffer again = through_opt(22, copy, "-S");
    assert_string_equal(again.data, theirs.data);
    irv_buffer_free(&again);
    irv_buffer_free(&theirs);
    free(copy);
    free(printed);
    free(text);
  }
}

static char *text_of_function(const char *text) {
  irv_context *context = irv_context_create();
  irv_buffer out = {0};
  irv_print_function(&out, irv_test_function(irv_test_parse(context, text), "f"));
  irv_context_destroy(context);
  return irv_buffer_take(&out);
}

IRV_TEST(comes_back_unchanged_from_each_older_opt) {
  static const unsigned releases[] = {14, 15, 16, 19};
  char *text = read_sample(SAMPLE("portable"));
  char *expected = text_of_function(text);
  for (size_t i = 0; i < IRV_COUNT_OF(releases); i++) {
    char *sent = reprinted(text, releases[i]);
    irv_assert_contains(sent, "@llvm.lifetime.start.p0(i64 12, ptr %a)");
    irv_buffer answer = through_opt(releases[i], sent, "-S");
    char *found = text_of_function(answer.data);
    assert_string_equal(found, expected);
    char *whole = reprinted(answer.data, 0);
    irv_assert_contains(whole, "inrange(-16, 8)");
    irv_assert_contains(whole, "@reads(ptr captures(none)) #0");
    irv_assert_contains(whole, "#0 = { memory(argmem: read) }");
    free(whole);
    free(found);
    irv_buffer_free(&answer);
    free(sent);
  }
  free(expected);
  free(text);
}

IRV_TEST(numbers_metadata_afresh_each_time) {
  irv_context *context = irv_context_create();
  const irv_module *first = irv_test_parse(context, "!n = !{!0, !1}\n!0 = !{i8 0}\n!1 = !{i8 1}");
  const irv_module *second =
      irv_test_parse(context, "!n = !{!1, !0, !1}\n!0 = !{i8 0}\n!1 = !{i8 1}");
  for (unsigned round = 0; round < 2; round++) {
    irv_assert_module_has(first, "!n = !{!0, !1}\n\n!0 = !{i8 0}\n!1 = !{i8 1}\n");
    irv_assert_module_has(second, "!n = !{!0, !1, !0}\n\n!0 = !{i8 1}\n!1 = !{i8 0}\n");
  }
  irv_context_destroy(context);
}

IRV_TEST(writes_the_labels_of_callbr_for_llvm_14) {
  char *sent = reprinted(
      BODY("callbr void asm \"\", \"r,!i\"(i32 %x) to label %a [label %b]\na:\nret void\nb:"), 14);
  irv_assert_contains(sent, "\"r,i\"(i32 %x, ptr blockaddress(@f, %b))");
  irv_buffer answer = through_opt(14, sent, "-S");
  irv_buffer_free(&answer);
  free(sent);
}

IRV_TEST(refuses_by_name_what_a_release_cannot_read) {
  static const struct {
    const char *text;
    unsigned reads;
    unsigned refuses;
    const char *name;
  } rows[] = {
      {BODY("or disjoint i32 %x, 1"), 19, 16, "'or disjoint', in @f"},
      {BODY("icmp samesign eq i32 %x, 1"), 22, 19, "'icmp samesign'"},
      {BODY("getelementptr nuw i8, ptr %p, i32 1"), 19, 16, "'getelementptr nuw'"},
      {BODY("ptrtoaddr ptr %p to i64"), 22, 19, "'ptrtoaddr'"},
      {BODY("atomicrmw uinc_wrap ptr %p, i32 1 seq_cst"), 16, 15, "'uinc_wrap'"},
      {BODY("call i8 @llvm.scmp(i32 %x, i32 1)"), 19, 16, "'llvm.scmp.i8.i32'"},
      {"declare range(i8 0, 2) i8 @g()", 19, 16, "'range'"},
      {"declare void @g(ptr captures(address))", 22, 19, "'captures'"},
      {"declare void @g() memory(read, argmem: write)", 16, 15, "memory(read, argmem: write)"},
      {"declare void @g() memory(errnomem: write)", 22, 19, "'errnomem'"},
      {"declare target(\"a\") @g()", 16, 15, "target type"},
      {"@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 3)", 19, 22, "'mul' as a constant"},
      {OPAQUE("undef"), 19, 22, "an opaque struct"},
      {OPAQUE("poison"), 16, 22, "an opaque struct"},
      {OPAQUE("zeroinitializer"), 15, 22, "an opaque struct"},
      {OPAQUE("{}"), 14, 22, "an opaque struct"},
      {"!n = !{!0}\n!0 = !DIBasicType(dataSize: 8)", 22, 19, "'dataSize'"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(rows); i++) {
    irv_context *context = irv_context_create();
    const irv_module *module = irv_test_parse(context, rows[i].text);
    irv_buffer out = {0};
    irv_diagnostic diagnostic;
    assert_false(irv_print_module(&out, module, rows[i].refuses, &diagnostic));
    assert_int_equal(out.size, 0);
    assert_int_equal(diagnostic.status, IRV_TEXT_UNWRITABLE);
    irv_assert_contains(diagnostic.message, rows[i].name);
    assert_true(irv_print_module(&out, module, rows[i].reads, &diagnostic));
    irv_buffer answer = through_opt(rows[i].reads, irv_buffer_text(&out), "-S");
    irv_buffer_free(&answer);
    irv_buffer_free(&out);
    irv_context_destroy(context);
  }
}

IRV_TEST(refuses_a_local_value_in_a_node) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(context, BODY("%a = add i32 %x, 1"));
  irv_value *value = irv_test_local(irv_test_function(module, "f"), "a");
  irv_md *handle = irv_md_handle_get(value);
  irv_attachment_set(value, IRV_KIND_ANNOTATION, irv_node_tuple(context, &handle, 1));
  irv_buffer out = {0};
  irv_diagnostic diagnostic;
  assert_false(irv_print_module(&out, module, 0, &diagnostic));
  irv_assert_contains(diagnostic.message, "a function's own value in a metadata node");
  irv_buffer_free(&out);
  irv_context_destroy(context);
}

IRV_TEST(keeps_apart_two_structs_of_one_name) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, "%t = type { i8 }\n@a = external global %t");
  const irv_module *other = irv_test_parse(context, "%t = type { i1 }\n@b = external global %t");
  irv_global_create(module, IRV_VALUE_VARIABLE, NULL, other->variables.first->value_type, 0);
  irv_assert_module_has(module, "%t = type { i8 }\n%t.0 = type { i1 }");
  irv_context_destroy(context);
}

IRV_TEST(writes_one_text_in_parts) {
  irv_print_progress progress = {0};
  irv_buffer out = {0};
  for (int part = 0; part < 2; part++) {
    char *text =
        irv_format("target triple = \"x86_64\"\ndeclare void @g()\n"
                   "define void @f%d() cold !note !1 { ret void }\n"
                   "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"a\", i32 1}\n!1 = !{i8 %d}",
                   part, part);
    irv_context *context = irv_context_create();
    assert_true(irv_print_module_part(&out, irv_test_parse(context, text), 0, &progress, NULL));
    irv_context_destroy(context);
    free(text);
  }
  irv_assert_contains(irv_buffer_text(&out), "@f1() #1 !note !2");
  irv_buffer answer = through_opt(22, out.data, "-S");
  irv_buffer_free(&answer);
  irv_buffer_free(&out);
  irv_print_progress_free(&progress);
}

IRV_TEST(writes_pieces_of_invalid_ir_for_messages) {
  irv_context *context = irv_context_create();
  const irv_function *function =
      irv_test_function(irv_test_parse(context, BODY("add i32 %x, 1\n%b = add i32 %1, 2")), "f");
  irv_inst *inst = irv_test_inst(function, "b");
  irv_buffer out = {0};
  irv_print_inst(&out, inst);
  irv_buffer_puts(&out, "; ");
  irv_print_operand(&out, &function->first->value);
  irv_buffer_puts(&out, "; ");
  irv_value *unplaced = irv_build_binary(IRV_NOWHERE, IRV_OP_SUB, 0, &inst->value, &inst->value);
  irv_inst_remove_operands(irv_as_inst(unplaced), 1, 1);
  irv_print_inst(&out, irv_as_inst(unplaced));
  assert_string_equal(irv_buffer_text(&out), "%b = add i32 %1, 2; label %0; <badref> = sub i32 %b");
  irv_inst_erase(irv_as_inst(unplaced));
  irv_buffer_free(&out);
  irv_context_destroy(context);
}

IRV_TEST(carries_every_half_and_bfloat_through_a_double) {
  for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
    uint64_t back;
    for (irv_type_kind kind = IRV_TYPE_HALF; kind <= IRV_TYPE_BFLOAT; kind++) {
      assert_true(irv_ll_narrow_float(kind, irv_ll_widen_float(kind, bits), &back));
      assert_int_equal(back, bits);
      assert_false(irv_ll_narrow_float(kind, irv_ll_widen_float(kind, bits) | 1, &back));
    }
    const union {
      uint32_t bits;
      float number;
    } narrow = {(uint32_t)(bits << 16 | bits)};
    const union {
      double number;
      uint64_t bits;
    } wide = {narrow.number};
    if (!isnan(wide.number))
      assert_int_equal(irv_ll_widen_float(IRV_TYPE_FLOAT, narrow.bits), wide.bits);
  }
}

static irv_module *parse_with(irv_context *context, const char *text, irv_parse_options options) {
  irv_diagnostic diagnostic;
  irv_module *module = irv_parse(context, text, strlen(text), &options, &diagnostic);
  assert_non_null(module);
  return module;
}

IRV_TEST(infers_the_layouts_that_opt_does) {
  static const char triples[] =
      "x86_64-unknown-linux-gnu x86_64-apple-macosx14 x86_64-pc-windows-msvc "
      "x86_64-pc-linux-gnux32 "
      "i686-pc-linux i386-apple-darwin9 i686-pc-win32 i686-w64-windows-gnu aarch64 aarch64_be "
      "arm64-apple-ios arm64_32-apple-watchos aarch64-pc-windows-msvc thumbv7m-none-eabi armeb "
      "armv7-apple-ios arm-unknown-freebsd powerpc powerpc64-unknown-linux-gnu "
      "powerpc64le-unknown-linux-gnu "
      "powerpc64-ibm-aix riscv32 riscv64 loongarch64 wasm32 wasm64-unknown-emscripten "
      "s390x-ibm-linux nvptx nvptx64-nvidia-cuda amdgcn-amd-amdhsa r600 avr bpfeb hexagon lanai "
      "m68k mips mips64el msp430 sparc sparcv9 ve xcore xtensa ";
  irv_context *context = irv_context_create();
  for (const char *at = triples; *at; at = strchr(at, ' ') + 1) {
    char *text = irv_format("target triple = \"%.*s\"", (int)strcspn(at, " "), at);
    for (unsigned llvm = 19; llvm <= 22; llvm += 3) {
      irv_buffer answer = through_opt(llvm, text, "-S");
      // An old release takes no layout from the triple, so this is the one that opt printed.
      const irv_module *printed = parse_with(context, answer.data, (irv_parse_options){.llvm = 16});
      const irv_module *read = parse_with(context, text, (irv_parse_options){.llvm = llvm});
      assert_string_equal(read->layout->text->data, printed->layout->text->data);
      assert_int_not_equal(read->layout_origin, IRV_LAYOUT_UNKNOWN);
      irv_buffer_free(&answer);
    }
    free(text);
  }
  irv_context_destroy(context);
}

IRV_TEST(a_layout_that_one_file_states_holds_for_both) {
  static const char bare[] = "target triple = \"new\"\n" BODY("%a = load i64, ptr %p");
  irv_context *context = irv_context_create();
  const irv_module *unknown = irv_test_parse(context, bare);
  const irv_module *stated =
      irv_test_parse(context, "target datalayout = \"E-i64:128\"\ntarget triple = \"new\"");
  assert_int_equal(unknown->layout_origin, IRV_LAYOUT_UNKNOWN);
  assert_null(irv_layout_to_borrow(stated, unknown));
  assert_null(irv_layout_to_borrow(irv_test_parse(context, "target triple = \"mips\""), stated));
  const irv_module *again = parse_with(
      context, bare, (irv_parse_options){.layout = irv_layout_to_borrow(unknown, stated)});
  assert_true(again->layout->big_endian);
  irv_assert_module_has(again, "ptr %p, align 16");
  irv_context_destroy(context);
}

IRV_TEST(reads_bitcode_through_llvm_dis) {
  irv_buffer bitcode = through_opt(14, BODY("%a = add i32 %x, 7"), "-f");
  char *path = irv_format(IRVET_BUILD_DIR "/bitcode-%d.bc", (int)getpid());
  assert_true(irv_file_write(path, bitcode.data, bitcode.size, NULL));
  irv_context *context = irv_context_create();
  irv_diagnostic diagnostic;
  irv_assert_module_has(irv_parse_file(context, path, NULL, &diagnostic), "%a = add i32 %x, 7");

  char *programs = irv_strdup(getenv("PATH"));
  setenv("PATH", IRVET_SOURCE_DIR "/docs", true);
  assert_null(irv_parse_file(context, path, NULL, &diagnostic));
  setenv("PATH", programs, true);
  irv_assert_contains(diagnostic.message, "there is no llvm-dis");

  unlink(path);
  assert_null(irv_parse_file(context, path, NULL, &diagnostic));
  assert_int_equal(diagnostic.status, IRV_TEXT_UNREADABLE);
  irv_context_destroy(context);
  irv_buffer_free(&bitcode);
  free(programs);
  free(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(prints_the_samples_as_they_stand_and_keeps_what_opt_makes_of_them),
      cmocka_unit_test(comes_back_unchanged_from_each_older_opt),
      cmocka_unit_test(numbers_metadata_afresh_each_time),
      cmocka_unit_test(writes_the_labels_of_callbr_for_llvm_14),
      cmocka_unit_test(refuses_by_name_what_a_release_cannot_read),
      cmocka_unit_test(refuses_a_local_value_in_a_node),
      cmocka_unit_test(keeps_apart_two_structs_of_one_name),
      cmocka_unit_test(writes_one_text_in_parts),
      cmocka_unit_test(writes_pieces_of_invalid_ir_for_messages),
      cmocka_unit_test(carries_every_half_and_bfloat_through_a_double),
      cmocka_unit_test(infers_the_layouts_that_opt_does),
      cmocka_unit_test(a_layout_that_one_file_states_holds_for_both),
      cmocka_unit_test(reads_bitcode_through_llvm_dis),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
