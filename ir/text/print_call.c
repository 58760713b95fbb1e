// call, invoke and callbr, and the old forms of intrinsics.
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/text/old_intrinsic.h"
#include "ir/text/printer.h"

const irv_ll_old_intrinsic *irv_ll_form_for(irv_ll_printer *w, const irv_function *function) {
  if (!function || w->llvm >= irv_intrinsics[function->intrinsic].since) return NULL;
  const irv_ll_old_intrinsic *form = irv_ll_old_form(function->intrinsic);
  const irv_type *overloads[IRV_MAX_OVERLOADS];
  if (form && irv_intrinsic_match(function->intrinsic, irv_function_type(function), overloads)) {
    // A pointer that was not in the name could only be of address space 0.
    bool fits = true;
    for (size_t i = form->num_suffixes; irv_intrinsics[form->intrinsic].overloads[i]; i++)
      fits &= !overloads[i]->address_space;
    if (fits) return form;
  }
  require(w, irv_intrinsics[function->intrinsic].since, "the intrinsic",
          function->global.value.name->data);
  return NULL;
}

void irv_ll_write_old_name(irv_ll_printer *w, const irv_function *function,
                           const irv_ll_old_intrinsic *form) {
  const char *name = function->global.value.name->data + strlen("llvm.");
  const irv_intrinsic_info *info = &irv_intrinsics[form->intrinsic];
  size_t size = strlen(name);
  if (form->num_suffixes < strlen(info->overloads)) {
    size = strlen(info->name);
    for (size_t i = 0; i < form->num_suffixes && name[size]; i++)
      size += 1 + strcspn(name + size + 1, ".");
  }
  char *old = irv_format("llvm.%s%.*s", form->prefix, (int)size, name);
  irv_print_name(w->out, '@', irv_intern_text(function->global.module->context, old));
  free(old);
}

// Returns the bytes that an old lifetime call names: the alloca's, or -1 for all there are.
static int64_t object_size(const irv_layout *layout, const irv_value *pointer) {
  const irv_inst *object = irv_as_inst(pointer);
  uint64_t count;
  int64_t size;
  if (!object || object->op.code != IRV_OP_ALLOCA || !object->op.type->sized ||
      object->op.type->has_scalable || !irv_const_to_uint(irv_inst_operand(object, 0), &count) ||
      __builtin_mul_overflow(count, irv_layout_alloc_size(layout, object->op.type), &size))
    return -1;
  return size;
}

static void write_arguments(irv_ll_printer *w, const irv_inst *call, size_t count,
                            const irv_ll_old_intrinsic *form) {
  for (size_t i = 0; i < count; i++) {
    const irv_value *argument = irv_inst_operand(call, i);
    const irv_attr_set *attrs = irv_attrs_of_parameter(call->op.attrs, i);
    const bool has_alignment =
        form && form->parameter == IRV_LL_ALIGNMENT_PARAMETER && i + 1 == form->position;
    put_comma(w, i);
    if (form && form->parameter == IRV_LL_SIZE_PARAMETER) {
      put(w, "i64 ");
      put_int(w, object_size(w->module->layout, argument));
      put(w, ", ");
    }
    irv_ll_write_type(w, argument ? argument->type : NULL);
    irv_ll_write_attrs(
        w, has_alignment ? irv_attr_set_remove(w->module->context, attrs, IRV_ATTR_ALIGN) : attrs);
    put_char(w, ' ');
    irv_ll_write_value(w, argument);
    if (has_alignment) {
      put(w, ", i32 ");
      put_uint(w, IRV_MAX(irv_attr_number(attrs, IRV_ATTR_ALIGN), 1));
    }
  }
}

// Writes the bundles, whose operands start at `first`, and returns where they end.
static size_t write_bundles(irv_ll_printer *w, const irv_inst *call, size_t first) {
  const irv_bundles *bundles = call->op.bundles;
  put(w, " [ ");
  for (size_t i = 0; i < bundles->count; i++) {
    put_comma(w, i);
    irv_ll_write_string(w, bundles->items[i].tag);
    put_char(w, '(');
    irv_ll_write_operands(w, &call->value, first, first + bundles->items[i].num_operands);
    put_char(w, ')');
    first += bundles->items[i].num_operands;
  }
  put(w, " ]");
  return first;
}

static void write_successors(irv_ll_printer *w, const irv_inst *call, size_t first) {
  put(w, "\n          to ");
  irv_ll_write_operand(w, irv_inst_operand(call, first));
  if (call->op.code == IRV_OP_INVOKE) {
    put(w, " unwind ");
    irv_ll_write_operand(w, irv_inst_operand(call, first + 1));
  } else {
    irv_ll_write_bracketed(w, call, first + 1, call->value.num_operands - 1);
  }
}

// Writes a callbr's labels as further arguments, as LLVM 14 has them.
static void write_label_arguments(irv_ll_printer *w, const irv_inst *call, size_t arguments) {
  const irv_asm_spec *spec = irv_as_inline_asm(irv_call_callee(call));
  if (!spec || !spec->constraints || !strchr(spec->constraints->data, '!')) return;
  const size_t labels = irv_inst_num_successors(call) - 1;
  if (irv_ll_label_constraints(spec->constraints, labels) != strchr(spec->constraints->data, '!'))
    irv_ll_refuse(w, "a label constraint that comes before an input");
  const irv_value *function = irv_function_value(w->function);
  for (size_t i = 0; i < labels; i++) {
    put_comma(w, arguments + i);
    irv_ll_write_type(w, function->type);
    put(w, " blockaddress(");
    irv_ll_write_value(w, function);
    put(w, ", ");
    irv_ll_write_value(w, irv_inst_operand(call, irv_inst_successor_operand(call, i + 1)));
    put_char(w, ')');
  }
}

static bool is_whole(const irv_inst *call) {
  const irv_operation *op = &call->op;
  if (!op->type || op->type->kind != IRV_TYPE_FUNCTION) return false;
  const size_t arguments = op->code == IRV_OP_CALLBR ? op->type->num_members : 0;
  return call->value.num_operands >= irv_opcodes[op->code].min_operands + arguments +
                                         (op->bundles ? op->bundles->num_operands : 0);
}

void irv_ll_write_call(irv_ll_printer *w, const irv_inst *call) {
  const irv_operation *op = &call->op;
  put_char(w, ' ');
  if (!is_whole(call)) {
    irv_ll_refuse(w, "a call without its type or operands");
    irv_ll_write_operands(w, &call->value, 0, call->value.num_operands);
    return;
  }
  const irv_value *callee = irv_call_callee(call);
  irv_ll_write_convention(w, op->calling_convention);
  irv_ll_write_result_attrs(w, irv_attrs_of_result(op->attrs));
  const uint32_t space = callee ? callee->type->address_space : 0;
  if (space ||
      (w->module && w->module->layout->program_address_space && op->code != IRV_OP_CALLBR)) {
    irv_ll_write_address_space(w, space);
    put_char(w, ' ');
  }
  irv_ll_write_type(w, op->type->variadic ? op->type : op->type->element);
  put_char(w, ' ');
  irv_ll_write_value(w, callee);
  put_char(w, '(');
  size_t next = irv_call_num_arguments(call);
  write_arguments(w, call, next, irv_ll_form_for(w, irv_as_function(callee)));
  if (op->code == IRV_OP_CALLBR && w->llvm < IRV_SINCE_ASM_LABEL_CONSTRAINTS)
    write_label_arguments(w, call, next);
  const irv_function *caller = op->tail == IRV_TAIL_MUST ? irv_value_function(&call->value) : NULL;
  if (caller && irv_function_type(caller)->variadic) put(w, next ? ", ..." : "...");
  put_char(w, ')');
  irv_ll_write_function_attrs(w, irv_attrs_of_function(op->attrs));
  if (op->bundles) next = write_bundles(w, call, next);
  if (op->code != IRV_OP_CALL) write_successors(w, call, next);
}
