// call, invoke and callbr.
#include "ir/core/layout.h"
#include "ir/text/parser.h"

static irv_asm_spec read_asm(irv_ll_parser *p) {
  irv_asm_spec spec = {0};
  spec.side_effects = take_word(p, "sideeffect");
  spec.align_stack = take_word(p, "alignstack");
  spec.intel_dialect = take_word(p, "inteldialect");
  spec.can_unwind = take_word(p, "unwind");
  spec.text = irv_ll_read_string(p);
  expect(p, ',');
  spec.constraints = irv_ll_read_string(p);
  return spec;
}

static irv_value *read_of_type(irv_ll_parser *p, const irv_type *type) {
  if (type->kind != IRV_TYPE_METADATA) return irv_ll_read_value(p, type);
  return irv_md_as_value(p->context, irv_ll_read_md(p, true));
}

// Reads `(...)`, and pushes each argument and its attributes. `type` is the callee's, if written.
static void read_arguments(irv_ll_parser *p, const irv_operation *op, const irv_type *type) {
  const bool forwards = op->tail == IRV_TAIL_MUST && irv_function_type(p->function)->variadic;
  bool has_dots = false;
  expect(p, '(');
  if (!looking_at(p, ')')) do {
      if ((has_dots = forwards && take(p, IRV_LL_DOTS))) break;
      const char *at = here(p);
      const size_t index = p->values.count;
      const irv_type *found = irv_ll_read_type(p);
      irv_ll_check_parameter_type(p, at, found);
      if (type && index >= type->num_members && !type->variadic)
        irv_ll_fail(p, at, "the call has too many arguments");
      if (type && index < type->num_members && type->members[index] != found)
        irv_ll_fail(p, at, "this argument must have type %s",
                    irv_ll_spell_type(p, type->members[index]));
      IRV_PUSH(p->sets, irv_ll_take_attrs(p, IRV_ON_PARAMETER));
      push_value(p, read_of_type(p, found));
    } while (take(p, ','));
  if (forwards && !has_dots) irv_ll_expected(p, "'...' in a musttail call of a variadic function");
  if (type && p->values.count < type->num_members)
    irv_ll_fail(p, here(p), "the call has too few arguments");
  expect(p, ')');
}

static const irv_type *type_of_arguments(irv_ll_parser *p, const irv_type *result) {
  for (size_t i = 0; i < p->values.count; i++) IRV_PUSH(p->members, p->values.items[i]->type);
  p->members.count = 0;
  return irv_type_function(result, p->members.items, (uint32_t)p->values.count, false);
}

static const irv_bundles *read_bundles(irv_ll_parser *p) {
  p->bundles.count = 0;
  do {
    const irv_symbol *tag = irv_ll_read_string(p);
    const size_t base = p->values.count;
    expect(p, '(');
    if (!looking_at(p, ')')) do
        push_value(p, read_of_type(p, irv_ll_read_type(p)));
      while (take(p, ','));
    expect(p, ')');
    IRV_PUSH(p->bundles, (irv_bundle){tag, (uint32_t)(p->values.count - base)});
  } while (take(p, ','));
  expect(p, ']');
  return irv_bundles_get(p->context, p->bundles.items, p->bundles.count);
}

static void read_successors(irv_ll_parser *p, irv_opcode code) {
  EXPECT_WORD(p, "to");
  irv_ll_read_label(p);
  if (code == IRV_OP_INVOKE) {
    EXPECT_WORD(p, "unwind");
    irv_ll_read_label(p);
  } else {
    irv_ll_read_labels(p);
  }
}

// LLVM 14 passes a callbr's labels as block addresses, in its last arguments. Since then they have
// constraints that start with `!` instead.
static void upgrade_labels(irv_ll_parser *p, irv_operation *op, irv_asm_spec *assembly) {
  const size_t arguments = op->type->num_members;
  if (p->failed || op->bundles || op->type->variadic || strchr(assembly->constraints->data, '!'))
    return;
  const size_t labels = p->values.count - arguments - 1;
  const char *first = irv_ll_label_constraints(assembly->constraints, labels);
  if (!labels || labels > arguments || !first) return;
  irv_value **addresses = p->values.items + arguments - labels;
  for (size_t i = 0; i < labels; i++)
    if (addresses[i]->kind != IRV_VALUE_BLOCK_ADDRESS ||
        irv_operand(addresses[i], 1) != addresses[labels + 1 + i])
      return;
  memmove(addresses, addresses + labels, (labels + 1) * sizeof *addresses);
  p->values.count -= labels;
  op->type = assembly->function_type = irv_type_function(op->type->element, op->type->members,
                                                         (uint32_t)(arguments - labels), false);
  p->scratch.size = 0;
  for (const char *at = assembly->constraints->data; *at; at++) {
    if (at >= first && (at == first || at[-1] == ',') && *at != '~')
      irv_buffer_putc(&p->scratch, '!');
    irv_buffer_putc(&p->scratch, *at);
  }
  assembly->constraints = irv_intern(p->context, p->scratch.data, p->scratch.size);
}

void irv_ll_read_call(irv_ll_parser *p, irv_operation *op) {
  op->calling_convention = irv_ll_take_convention(p);
  const irv_attr_set *result_attrs = irv_ll_take_attrs(p, IRV_ON_RESULT);
  const uint32_t space = irv_ll_take_address_space(p, p->module->layout->program_address_space);
  const char *at = here(p);
  const irv_type *written = irv_ll_read_result_type(p);
  const irv_type *type = written->kind == IRV_TYPE_FUNCTION ? written : NULL;
  if (!type) irv_ll_check_result_type(p, at, written);

  irv_asm_spec assembly = {0};
  irv_value *callee = NULL;
  if (take_word(p, "asm"))
    assembly = read_asm(p);
  else
    callee = irv_ll_read_value(p, irv_type_pointer(p->context, space));
  read_arguments(p, op, type);
  op->type = assembly.function_type = type ? type : type_of_arguments(p, written);

  const irv_attr_set *attrs = irv_ll_take_attrs(p, IRV_ON_FUNCTION);
  op->attrs = irv_attr_list_get(p->context, attrs, result_attrs, p->sets.items, p->sets.count);
  p->sets.count = 0;
  if (take(p, '[')) op->bundles = read_bundles(p);
  if (op->code != IRV_OP_CALL) read_successors(p, op->code);
  if (op->code == IRV_OP_CALLBR && !callee) upgrade_labels(p, op, &assembly);
  push_value(p, callee ? callee : irv_inline_asm_get(&assembly));
}
