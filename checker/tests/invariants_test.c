// Breaks every invariant, in text where that can be done and else through the API, and sees it
// reported.
#include "checker/check.h"
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/context_impl.h"
#include "ir/support/file.h"
#include "ir/tests/text.h"

static const irv_check_options everything = {.groups = IRV_CHECK_ALL};

// Fails unless the first failure is the one named, or for "valid", unless there is none.
static void expect(const irv_module *module, const char *name, const char *what, bool *reported) {
  irv_failures failures = {0};
  const bool valid = irv_check_module(module, &everything, &failures);
  assert_int_equal(valid, !failures.count);
  if (strcmp(valid ? "valid" : failures.items[0].name, name) != 0)
    fail_msg("expected %s, not %s (%s), for: %s", name, valid ? "valid" : failures.items[0].name,
             valid ? "" : failures.items[0].message, what);
  if (!valid) reported[failures.items[0].invariant] = true;
  irv_failures_free(&failures);
}

static void break_in_text(bool *reported) {
  irv_buffer file = {0};
  assert_true(irv_file_read(IRVET_SOURCE_DIR "/checker/tests/cases.txt", &file, NULL));
  char *shared = strstr(file.data, "\nshared | ");
  *shared = '\0';
  shared += strlen("\nshared | ");
  char *rest = NULL;
  for (char *line = strtok_r(file.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    char *text = strstr(line, " | ");
    if (*line == '#') continue;
    *text = '\0';
    text += strlen(" | ");
    char *whole =
        irv_format("%s %s %s %s", text, strstr(text, "@p") ? "declare i32 @p(...)" : "",
                   strstr(text, "@v") ? "declare void @v()" : "", strstr(text, "!9") ? shared : "");
    irv_context *context = irv_context_create();
    expect(irv_test_parse(context, whole), line, text, reported);
    irv_context_destroy(context);
    free(whole);
  }
  irv_buffer_free(&file);
}

static const char sound[] = "@g = global [2 x ptr] [ptr @f, ptr @other]\n"
                            "@h = global [2 x ptr] [ptr @f, ptr @f]\n"
                            "define i8 @f(i8 %x, <2 x i8> %v, ptr %p) {\n"
                            "entry:\n"
                            "  %a = add i8 %x, 1, !note !0\n"
                            "  %c = icmp eq i8 %a, %x\n"
                            "  %z = zext i8 %a to i16\n"
                            "  %e = extractelement <2 x i8> %v, i8 0\n"
                            "  %s = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> poison\n"
                            "  %l = load i8, ptr %p\n"
                            "  ret i8 %a\n"
                            "}\n"
                            "define void @other(i8 %y) { ret void }\n"
                            "!list = !{!1, !2}\n"
                            "!0 = !{}\n"
                            "!1 = !{!\"a\"}\n"
                            "!2 = !{!\"b\"}\n";

// The module above, with the parts that the cases break.
typedef struct parts {
  irv_context *context;
  irv_module *module;
  irv_function *f;
  irv_inst *add;
  irv_inst *ret;
  irv_value *x;
  irv_value *foreign;
  irv_value *arrays[2];
  irv_md_node *nodes[2];
} parts;

static parts make_parts(void) {
  parts p = {irv_context_create()};
  p.module = irv_test_parse(p.context, sound);
  p.f = irv_test_function(p.module, "f");
  p.add = irv_test_inst(p.f, "a");
  p.ret = p.f->first->last;
  p.x = irv_function_argument(p.f, 0);
  p.foreign = irv_function_argument(irv_test_function(p.module, "other"), 0);
  p.arrays[0] = irv_global_target(p.module->variables.first);
  p.arrays[1] = irv_global_target(p.module->variables.last);
  for (size_t i = 0; i < 2; i++) {
    irv_md *text = irv_md_string_get(p.context, &"ab"[i], 1);
    p.nodes[i] = irv_node_tuple(p.context, &text, 1);
  }
  return p;
}

static void set_operand(const parts *p, const char *inst, size_t index, irv_value *value) {
  irv_set_operand(irv_test_local(p->f, inst), index, value);
}

static void add_variable(const parts *p, irv_value *initialiser) {
  irv_global *global = irv_global_create(p->module, IRV_VALUE_VARIABLE, NULL, initialiser->type, 0);
  irv_set_operand(&global->value, 0, initialiser);
}

// Breaks a rule that the parser would not let through. Returns false for any other invariant.
static bool break_rule(const parts *p, irv_invariant invariant) {
  const irv_type *i8 = p->x->type;
  irv_value *zero = irv_const_null(i8);
  irv_value *null = irv_const_null(irv_type_pointer(p->context, 0));
  irv_value *wrong[] = {null, zero, zero};
  switch (invariant) {
  case IRV_INV_TYPE_FORM: add_variable(p, irv_const_poison(irv_type_vector(i8, 0, false))); break;
  case IRV_INV_CONSTANT_FORM:
    add_variable(p, irv_const_aggregate(irv_type_array(i8, 1), &p->arrays[0]));
    break;
  case IRV_INV_PTRAUTH:
    add_variable(p, irv_const_wrapper(IRV_VALUE_PTRAUTH, null->type, wrong, 3));
    break;
  case IRV_INV_UNRESOLVED: set_operand(p, "a", 1, irv_placeholder_create(i8)); break;
  case IRV_INV_OPERAND_COUNT: irv_inst_append_operand(p->add, zero); break;
  case IRV_INV_OPERAND_KIND: set_operand(p, "a", 1, NULL); break;
  case IRV_INV_OPERAND_SCOPE: set_operand(p, "a", 1, p->foreign); break;
  case IRV_INV_OPERAND_TYPE: set_operand(p, "a", 1, null); break;
  case IRV_INV_SWITCH_CASE: {
    irv_block *next = irv_block_split(p->ret);
    irv_inst *branch = irv_as_inst(irv_build_switch(irv_at_end(p->f->first), p->x, next));
    irv_switch_add(branch, zero, next);
    irv_switch_add(branch, zero, next);
    break;
  }
  case IRV_INV_FLAGS: p->add->op.flags = IRV_FLAG_EXACT; break;
  case IRV_INV_PREDICATE: irv_test_inst(p->f, "c")->op.predicate = IRV_FCMP_OEQ; break;
  case IRV_INV_INDEX: set_operand(p, "e", 1, null); break;
  case IRV_INV_SHUFFLE_MASK:
    set_operand(p, "s", 2, irv_const_uint(irv_inst_operand(irv_test_inst(p->f, "s"), 2)->type, 4));
    break;
  case IRV_INV_TERMINATOR: irv_inst_erase(p->ret); break;
  case IRV_INV_RETURN_TYPE: irv_set_operand(&p->ret->value, 0, null); break;
  case IRV_INV_METADATA_SCOPE: {
    irv_value *wrapped = irv_md_as_value(p->context, irv_md_handle_get(p->foreign));
    const irv_type *type = irv_type_function(p->ret->value.type, &wrapped->type, 1, false);
    irv_build_call(irv_before(p->ret), irv_function_create(p->module, "llvm.x", type), &wrapped, 1);
    break;
  }
  default: return false;
  }
  return true;
}

// Files a second copy of an object under the same hash, as a failure to unique it would.
static void *file_again(irv_context *context, irv_table *table, uint64_t hash, const void *item,
                        size_t size) {
  void *copy = irv_pool_copy(&context->pool, item, size);
  irv_table_add(table, hash, copy);
  return copy;
}

// Corrupts the library's own state. Returns false for any other invariant.
static bool break_link(const parts *p, irv_invariant invariant) {
  irv_context *context = p->context;
  switch (invariant) {
  case IRV_INV_OPERAND_LINK: p->add->value.operands[1].value = irv_const_null(p->x->type); break;
  case IRV_INV_USE_LIST: p->x->uses->value = p->foreign; break;
  case IRV_INV_PARENT_LINK: p->add->next->previous = NULL; break;
  case IRV_INV_NUMBERING: p->add->value.index++; break;
  case IRV_INV_UNIQUE_NAME: p->add->value.name = p->x->name; break;
  case IRV_INV_ATTACHMENT_LIST:
    irv_attachment_add(&p->add->value, p->add->attachments->kind, p->nodes[0]);
    break;
  case IRV_INV_METADATA_LINK: p->add->attachments->use.md = &p->nodes[0]->md; break;
  case IRV_INV_METADATA_USE_LIST: p->add->attachments->use.next = p->nodes[0]->md.uses; break;
  case IRV_INV_TYPE_FILING: ((irv_type *)irv_type_array(p->x->type, 7))->count++; break;
  case IRV_INV_UNIQUE_TYPE:
    file_again(context, &context->types, irv_type_hash(p->x->type), p->x->type, sizeof(irv_type));
    break;
  case IRV_INV_CONSTANT_FILING: p->arrays[1]->index++; break;
  case IRV_INV_UNIQUE_CONSTANT: {
    const irv_value *undef = irv_const_undef(p->x->type);
    file_again(context, &context->constants, undef->index, undef, sizeof *undef);
    break;
  }
  case IRV_INV_NODE_FILING: p->nodes[0]->hash++; break;
  case IRV_INV_UNIQUE_NODE: {
    const irv_md_node *empty = irv_attachment_node(p->add->attachments);
    irv_md_node *copy = file_again(context, &context->nodes, empty->hash, empty, sizeof *empty);
    copy->md.uses = NULL;
    break;
  }
  case IRV_INV_HANDLE: irv_md_value(irv_md_handle_get(p->x))->has_handle = false; break;
  case IRV_INV_DEAD_ATTACHMENT: context->num_attachments++; break;
  default: return false;
  }
  return true;
}

IRV_TEST(every_invariant_is_reported_when_broken) {
  bool reported[IRV_NUM_INVARIANTS] = {0};
  break_in_text(reported);
  for (irv_invariant invariant = 0; invariant < IRV_NUM_INVARIANTS; invariant++) {
    const char *name = irv_invariant_name(invariant);
    const parts p = make_parts();
    expect(p.module, "valid", "the sound module", reported);
    if (break_rule(&p, invariant) || break_link(&p, invariant))
      expect(p.module, name, "a change through the API", reported);
    irv_context_destroy(p.context);
    if (!reported[invariant]) fail_msg("no case breaks %s", name);
  }
}

IRV_TEST(the_manual_lists_every_invariant) {
  irv_buffer page = {0};
  assert_true(irv_file_read(IRVET_SOURCE_DIR "/docs/invariants.md", &page, NULL));
  for (irv_invariant invariant = 0; invariant < IRV_NUM_INVARIANTS; invariant++) {
    char *row = irv_format("| `%s` |", irv_invariant_name(invariant));
    irv_assert_contains(page.data, row);
    free(row);
  }
  irv_buffer_free(&page);
}

// Returns the description of a module's first failure, or "valid".
static char *verdict(const char *text, irv_check_options options, bool *debug_info) {
  irv_context *context = irv_context_create();
  irv_failures failures = {0};
  irv_buffer line = {0};
  if (irv_check_module(irv_test_parse(context, text), &options, &failures))
    irv_buffer_puts(&line, "valid");
  else
    irv_failure_describe(&line, &failures.items[0]);
  *debug_info = failures.count && !irv_failures_first_error(&failures);
  irv_failures_free(&failures);
  irv_context_destroy(context);
  return irv_buffer_take(&line);
}

IRV_TEST(options_choose_the_rules_and_failures_say_where) {
  static const char naked[] = "define i8 @f(i8 %x) naked { ret i8 %x }";
  static const char described[] = "@g = global i8 0, !dbg !0  !0 = !DIExpression(DW_OP_swap)";
  static const struct {
    const char *text;
    irv_check_options options;
    const char *expected;
    bool debug_info;
  } cases[] = {
      {"define void @f(i8) { br label %2  add i8 %4, 1  add i8 1, 1  ret void }",
       {0},
       "@f, block %2, %3 = add: operand 0 is not defined on every path to it [dominance]"},
      {naked, {0}, "[function-signature]"},
      {naked, {.llvm = 23}, "[function-signature]"},
      {naked, {.llvm = 19}, "valid"},
      {naked, {.groups = IRV_CHECK_LINKS}, "valid"},
      {described, {0}, "@g: a variable's !dbg", true},
      {described, {.groups = IRV_CHECK_RULES}, "valid"},
      {"!kept = !{!DIExpression(DW_OP_swap)}", {0}, "[debug-expression]", false},
      {"declare void @\"\\1B[2J\"() optnone", {0}, "@\\1B[2J: optnone"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    bool debug_info;
    char *line = verdict(cases[i].text, cases[i].options, &debug_info);
    irv_assert_contains(line, cases[i].expected);
    assert_int_equal(debug_info, cases[i].debug_info);
    free(line);
  }
}

IRV_TEST(one_function_is_checked_alone) {
  const parts p = make_parts();
  p.add->op.flags = IRV_FLAG_EXACT;
  assert_false(irv_check_function(p.f, NULL, NULL));
  assert_true(irv_check_function(irv_test_function(p.module, "other"), NULL, NULL));
  assert_true(irv_check_context(p.context, NULL));
  irv_context_destroy(p.context);
}

// A change of any operand to any value, or of any opcode, must end in a verdict and no crash.
IRV_TEST(no_ill_formed_instruction_crashes_it) {
  size_t refused = 0;
  for (unsigned code = 0; code < IRV_NUM_OPCODES; code++) {
    const parts p = make_parts();
    irv_set_operand(irv_function_value(p.f), IRV_FUNCTION_PERSONALITY, irv_function_value(p.f));
    irv_value *values[] = {p.x,
                           &p.f->first->value,
                           irv_function_value(p.f),
                           p.arrays[0],
                           NULL,
                           irv_const_null(irv_type_simple(p.context, IRV_TYPE_TOKEN))};
    const size_t n = IRV_COUNT_OF(values);
    irv_block *block = irv_block_append(p.f, NULL);
    irv_build_unreachable(irv_at_end(block));
    for (size_t pick = 0; pick < n * n * n * 4; pick++) {
      irv_value *operands[] = {values[pick % n], values[pick / n % n], values[pick / n / n % n]};
      const irv_operation op = {(irv_opcode)code, .align = 1, .type = irv_function_type(p.f)};
      irv_inst *last = block->last;
      const irv_type *type = irv_opcodes[code].result == IRV_DOMAIN_VOID ? last->value.type
                             : operands[0]                               ? operands[0]->type
                                                                         : p.x->type;
      irv_inst *inst = irv_inst_create(irv_before(last), &op, type, operands, pick / n / n / n);
      if (irv_inst_is_terminator(inst)) irv_inst_remove(last);
      refused += !irv_check_function(p.f, NULL, NULL);
      if (!last->block) irv_inst_insert(last, irv_at_end(block));
      irv_inst_erase(inst);
    }
    irv_context_destroy(p.context);
  }
  assert_true(refused > 50000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_invariant_is_reported_when_broken),
      cmocka_unit_test(the_manual_lists_every_invariant),
      cmocka_unit_test(options_choose_the_rules_and_failures_say_where),
      cmocka_unit_test(one_function_is_checked_alone),
      cmocka_unit_test(no_ill_formed_instruction_crashes_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
