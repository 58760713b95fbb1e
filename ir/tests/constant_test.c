#include "ir/core/constant_query.h"
#include "ir/core/context_impl.h"
#include "ir/core/layout.h"
#include "ir/tests/fixture.h"

#define CONSTANT(text) irv_test_constant(module, text)

IRV_CONTEXT_TEST(equal_structure_is_one_address) {
  irv_module *module = irv_test_parse(context, "@g = global i8 0");
  static const char *const same[][2] = {
      {"i8 255", "i8 -1"},
      {"<2 x i8> <i8 7, i8 7>", "<2 x i8> splat (i8 7)"},
      {"{i8, ptr} {i8 0, ptr null}", "{i8, ptr} zeroinitializer"},
      {"[2 x i8] [i8 104, i8 105]", "[2 x i8] c\"hi\""},
      {"[1 x float] [float undef]", "[1 x float] undef"},
      {"<vscale x 2 x i8> splat (i8 0)", "<vscale x 2 x i8> zeroinitializer"},
      {"i64 ptrtoint (ptr @g to i64)", "i64 ptrtoint (i8* @g to i64)"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(same); i++)
    assert_ptr_equal(CONSTANT(same[i][0]), CONSTANT(same[i][1]));
  assert_ptr_not_equal(CONSTANT("float 0.0"), CONSTANT("float -0.0"));
  assert_int_equal(CONSTANT("[2 x i8] [i8 undef, i8 poison]")->kind, IRV_VALUE_AGGREGATE);
}

IRV_CONTEXT_TEST(number_tests_look_through_vectors) {
  irv_module *module = irv_test_parse(context, "@g = global i8 0");
  static const struct {
    char letter;
    bool (*test)(const irv_value *);
  } tests[] = {{'n', irv_const_is_null},          {'z', irv_const_is_zero},
               {'-', irv_const_is_negative_zero}, {'1', irv_const_is_one},
               {'a', irv_const_is_all_ones},      {'m', irv_const_is_min_signed},
               {'M', irv_const_is_not_min_signed}};
  static const char *const cases[][2] = {
      {"i8 0", "nz-M"},
      {"i1 true", "1am"},
      {"i65 18446744073709551616", "m"},
      {"i65 -1", "aM"},
      {"float 0.0", "nzM"},
      {"float -0.0", "z-m"},
      {"float 1.0", "M"},
      {"ptr null", "nz-"},
      {"ptr @g", ""},
      {"<2 x i8> <i8 1, i8 1>", "1M"},
      {"<2 x i8> <i8 1, i8 -128>", ""},
      {"<2 x i8> <i8 1, i8 undef>", ""},
      {"<2 x float> <float 0.0, float -0.0>", "z"},
      {"<2 x float> zeroinitializer", "nzM"},
      {"<vscale x 1 x i8> splat (i8 -128)", "m"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++)
    for (size_t j = 0; j < IRV_COUNT_OF(tests); j++)
      if (tests[j].test(CONSTANT(cases[i][0])) != (strchr(cases[i][1], tests[j].letter) != NULL))
        fail_msg("test '%c' is wrong on %s", tests[j].letter, cases[i][0]);
}

IRV_CONTEXT_TEST(numbers_convert_both_ways) {
  irv_module *module = irv_module_create(context);
  int64_t as_signed;
  uint64_t as_unsigned;
  assert_true(irv_const_to_int(CONSTANT("i100 -5"), &as_signed));
  assert_int_equal(as_signed, -5);
  assert_false(irv_const_to_uint(CONSTANT("i100 -5"), &as_unsigned));
  assert_false(irv_const_to_int(CONSTANT("i100 9223372036854775808"), &as_signed));
  mpz_t number;
  mpz_init(number);
  irv_const_to_mpz(CONSTANT("i3 4"), true, number);
  assert_int_equal(mpz_get_si(number), -4);
  assert_ptr_equal(irv_const_from_mpz(irv_type_int(context, 200), number), CONSTANT("i200 -4"));
  mpz_clear(number);
  const irv_type *pointer = irv_type_pointer(context, 0);
  assert_ptr_equal(irv_const_uint(pointer, 0), CONSTANT("ptr null"));
  assert_ptr_equal(irv_const_all_ones(irv_type_vector(pointer, 1, false)),
                   CONSTANT("<1 x ptr> <ptr inttoptr (i64 -1 to ptr)>"));
}

IRV_CONTEXT_TEST(elements_are_found_in_every_form) {
  irv_module *module = irv_test_parse(context, "@g = global i8 0");
  assert_ptr_equal(irv_const_element(CONSTANT("[2 x i16] [i16 1, i16 258]"), 1),
                   CONSTANT("i16 258"));
  assert_ptr_equal(irv_const_element(CONSTANT("{i8, ptr} zeroinitializer"), 1),
                   CONSTANT("ptr null"));
  assert_ptr_equal(irv_const_element_at(CONSTANT("<2 x i8> poison"), CONSTANT("i64 1")),
                   CONSTANT("i8 poison"));
  assert_null(irv_const_element(CONSTANT("<2 x i8> poison"), 2));
  assert_null(irv_const_element_at(CONSTANT("<2 x i8> poison"), CONSTANT("i8 undef")));
  const irv_value *holed = CONSTANT("<2 x i8> <i8 poison, i8 3>");
  assert_null(irv_const_splat_value(holed, false));
  assert_ptr_equal(irv_const_splat_value(holed, true), CONSTANT("i8 3"));
  assert_ptr_equal(irv_const_unique_int(CONSTANT("<2 x i8> zeroinitializer")), CONSTANT("i8 0"));
  assert_null(irv_const_unique_int(holed));
  assert_ptr_equal(irv_strip_pointer_casts(CONSTANT(
                       "ptr addrspace(1) addrspacecast (ptr getelementptr (i8, ptr @g, i8 0) "
                       "to ptr addrspace(1))")),
                   CONSTANT("ptr @g"));
  irv_value *offset = CONSTANT("ptr getelementptr (i8, ptr @g, i8 1)");
  assert_ptr_equal(irv_strip_pointer_casts(offset), offset);
}

static irv_value *divided(irv_opcode code, irv_value *dividend, irv_value *divisor) {
  return irv_const_expression(&(irv_operation){.code = code}, dividend->type,
                              (irv_value *[]){dividend, divisor}, 2);
}

IRV_CONTEXT_TEST(dependencies_are_seen_at_any_depth) {
  irv_module *module = irv_test_parse(context, "@far = external global i8\n"
                                               "@near = internal global i8 0\n"
                                               "@tls = thread_local global i8 0\n"
                                               "@dll = external dllimport global i8\n"
                                               "define void @f() { a: br label %b\n"
                                               "b: br label %c\n c: ret void }");
  assert_true(irv_const_is_thread_dependent(CONSTANT("{[1 x ptr]} {[1 x ptr] [ptr @tls]}")));
  assert_false(irv_const_is_thread_dependent(CONSTANT("{ptr} {ptr @dll}")));
  assert_true(irv_const_is_dllimport_dependent(CONSTANT("{ptr} {ptr @dll}")));
  assert_int_equal(irv_const_relocation(CONSTANT("i8 1")), IRV_RELOCATION_NONE);
  assert_int_equal(irv_const_relocation(CONSTANT("{ptr} {ptr @near}")), IRV_RELOCATION_LOCAL);
  assert_int_equal(irv_const_relocation(CONSTANT("[2 x ptr] [ptr @near, ptr @far]")),
                   IRV_RELOCATION_GLOBAL);
  assert_int_equal(
      irv_const_relocation(CONSTANT("i64 sub (i64 ptrtoint (ptr blockaddress(@f, %b) to i64), "
                                    "i64 ptrtoint (ptr blockaddress(@f, %c) to i64))")),
      IRV_RELOCATION_NONE);
  irv_value *address = CONSTANT("i8 ptrtoint (ptr @far to i8)");
  assert_false(irv_const_can_trap(address));
  assert_false(irv_const_can_trap(divided(IRV_OP_UDIV, address, CONSTANT("i8 -1"))));
  assert_true(irv_const_can_trap(divided(IRV_OP_SDIV, address, CONSTANT("i8 -1"))));
  assert_true(
      irv_const_can_trap(divided(IRV_OP_ADD, address, divided(IRV_OP_UREM, address, address))));
}

IRV_CONTEXT_TEST(replacing_a_global_merges_the_constants_over_it) {
  irv_module *module =
      irv_test_parse(context, "@a = global i8 0\n @b = global i8 0\n"
                              "@x = global {i64, ptr} {i64 ptrtoint (ptr @a to i64), ptr @a}\n"
                              "@y = global {i64, ptr} {i64 ptrtoint (ptr @b to i64), ptr @b}\n"
                              "@z = global [2 x ptr] [ptr @b, ptr null]");
  const uint32_t before = context->constants.count;
  irv_replace_all_uses(irv_test_global(module, "a"), irv_test_global(module, "b"));
  assert_null(irv_test_global(module, "a")->uses);
  assert_ptr_equal(irv_operand(irv_test_global(module, "x"), 0),
                   irv_operand(irv_test_global(module, "y"), 0));
  assert_int_equal(context->constants.count, before - 2);
  irv_replace_all_uses(irv_test_global(module, "b"), CONSTANT("ptr null"));
  irv_assert_module_has(module, "@z = global [2 x ptr] zeroinitializer");
}

IRV_CONTEXT_TEST(dead_constants_are_no_uses_and_can_be_removed) {
  irv_module *module = irv_test_parse(
      context, "@g = global i8 0\n @idle = global i8 0\n @p = global {ptr} {ptr @g}");
  irv_value *g = irv_test_global(module, "g");
  irv_value *idle = irv_test_global(module, "idle");
  CONSTANT("{{ptr}, ptr, i64} {{ptr} {ptr @g}, ptr @idle, i64 ptrtoint (ptr @g to i64)}");
  assert_true(irv_const_is_used(g));
  assert_false(irv_const_is_used(idle));
  assert_int_equal(irv_value_count_uses(g), 2);
  irv_const_remove_dead_users(g);
  assert_int_equal(irv_value_count_uses(g), 1);
  assert_null(idle->uses);

  CONSTANT("[1 x i8] [i8 ptrtoint (ptr @idle to i8)]");
  const uint32_t before = context->constants.count;
  irv_const_destroy(CONSTANT("i8 ptrtoint (ptr @idle to i8)"));
  assert_int_equal(context->constants.count, before - 2);
  assert_null(idle->uses);
}

IRV_CONTEXT_TEST(layouts_give_sizes_and_alignments) {
  static const struct {
    const char *layout;
    const char *type;
    uint64_t store, alloc, abi, preferred;
  } cases[] = {
      {"", "i64", 8, 8, 4, 8},
      {"", "i24", 3, 4, 4, 4},
      {"", "i256", 32, 32, 4, 8},
      {"", "{i8, i64, i8}", 16, 16, 4, 8},
      {"", "<{i8, i32}>", 5, 5, 1, 8},
      {"", "<3 x i32>", 12, 16, 16, 16},
      {"", "<9 x i1>", 2, 2, 2, 2},
      {"", "[3 x i24]", 12, 12, 4, 4},
      {"e-i64:64-f80:128", "{i8, i64, x86_fp80}", 32, 32, 16, 16},
      {"E-p:32:32-p1:16:16:32", "ptr addrspace(1)", 2, 2, 2, 4},
      {"E-p:32:32-p1:16:16:32", "ptr addrspace(2)", 4, 4, 4, 4},
      {"", "[4294967296 x [4294967296 x i8]]", UINT64_MAX, UINT64_MAX, 1, 1},
  };
  const char *error = NULL;
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    const irv_layout *layout =
        irv_layout_get(context, irv_intern_text(context, cases[i].layout), &error);
    const irv_type *type = irv_parse_type(context, cases[i].type, &(irv_diagnostic){0});
    assert_int_equal(irv_layout_store_size(layout, type), cases[i].store);
    assert_int_equal(irv_layout_alloc_size(layout, type), cases[i].alloc);
    assert_int_equal(irv_layout_abi_align(layout, type), cases[i].abi);
    assert_int_equal(irv_layout_preferred_align(layout, type), cases[i].preferred);
  }
  static const char *const malformed[] = {"e-", "q", "i32:24", "p:0:8", "i32:64:32", "ni:0", "m:z"};
  for (size_t i = 0; i < IRV_COUNT_OF(malformed); i++)
    assert_null(irv_layout_get(context, irv_intern_text(context, malformed[i]), &error));
  assert_string_equal(error, "unknown mangling mode");
}

IRV_CONTEXT_TEST(every_intrinsic_is_found_by_its_name_and_signature) {
  const irv_type *i32 = irv_type_int(context, 32);
  irv_module *module = irv_module_create(context);
  for (irv_intrinsic each = IRV_UNKNOWN_INTRINSIC + 1; each < IRV_NUM_INTRINSICS; each++) {
    const irv_type *overloads[IRV_MAX_OVERLOADS] = {0};
    for (size_t i = 0; irv_intrinsics[each].overloads[i]; i++) {
      const char letter = irv_intrinsics[each].overloads[i];
      overloads[i] = letter == 'f'   ? irv_type_simple(context, IRV_TYPE_FLOAT)
                     : letter == 'p' ? irv_type_pointer(context, 0)
                     : letter == 'v' ? irv_type_vector(i32, 4, false)
                                     : i32;
    }
    const irv_function *function = irv_intrinsic_declare(module, each, overloads);
    assert_int_equal(function->intrinsic, each);
    const irv_type *matched[IRV_MAX_OVERLOADS];
    assert_true(irv_intrinsic_match(each, irv_function_type(function), matched));
    assert_memory_equal(matched, overloads, sizeof matched);
  }
  irv_assert_module_has(module, "declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)");
  irv_assert_module_has(module, "@llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)");
  assert_true(irv_intrinsic_wants_immediate(IRV_INTRINSIC_CTLZ, 1));
  assert_false(irv_intrinsic_wants_immediate(IRV_INTRINSIC_CTLZ, 0));
  assert_int_equal(irv_intrinsic_of_name(irv_intern_text(context, "llvm.trap.i8")),
                   IRV_UNKNOWN_INTRINSIC);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(equal_structure_is_one_address),
      cmocka_unit_test(number_tests_look_through_vectors),
      cmocka_unit_test(numbers_convert_both_ways),
      cmocka_unit_test(elements_are_found_in_every_form),
      cmocka_unit_test(dependencies_are_seen_at_any_depth),
      cmocka_unit_test(replacing_a_global_merges_the_constants_over_it),
      cmocka_unit_test(dead_constants_are_no_uses_and_can_be_removed),
      cmocka_unit_test(layouts_give_sizes_and_alignments),
      cmocka_unit_test(every_intrinsic_is_found_by_its_name_and_signature),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
