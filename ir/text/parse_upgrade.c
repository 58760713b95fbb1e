// Old metadata, and calls of the debug intrinsics.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/debug_build.h"
#include "ir/text/parser.h"

static irv_md *with_deref(irv_ll_parser *p, irv_md *md) {
  const irv_md_node *expression = irv_as_node_of(md, IRV_NODE_EXPRESSION);
  if (!expression) return md;
  const uint64_t *elements = irv_node_numbers(expression);
  size_t end = 0; // of the operations that come before the value is final
  while (end < expression->num_numbers && elements[end] != IRV_DW_OP_stack_value &&
         elements[end] != IRV_DW_OP_LLVM_fragment)
    end += 1 + irv_dwarf_op_arguments(elements[end]);
  end = IRV_MIN(end, expression->num_numbers);
  for (size_t i = 0; i <= expression->num_numbers; i++)
    IRV_PUSH(p->numbers, i == end ? IRV_DW_OP_deref : elements[i - (i > end)]);
  const size_t count = p->numbers.count;
  p->numbers.count = 0;
  return irv_node_md(irv_di_expression(p->context, p->numbers.items, count));
}

// Replaces a call by a record. Returns false, and leaves the call, if its arguments make none.
static bool make_record(irv_ll_parser *p, irv_inst *call, irv_record_kind kind, bool is_address) {
  if (call->op.code != IRV_OP_CALL || call->value.uses) return false;
  const size_t count = irv_call_num_arguments(call);
  // llvm.dbg.value once had an offset, and is dropped unless that is zero.
  const bool has_offset = kind == IRV_RECORD_VALUE && count == 4;
  irv_md *fields[IRV_NUM_RECORD_FIELDS] = {0};
  size_t next = 0;
  for (const irv_record_field *field = irv_ll_record_fields(kind); *field != IRV_RECORD_DEBUG_LOC;
       field++, next++) {
    next += has_offset && next == 1;
    irv_md *md = next < count ? irv_value_as_md(irv_inst_operand(call, next)) : NULL;
    if (!md) return false;
    const bool is_value = *field == IRV_RECORD_OPERAND || *field == IRV_RECORD_ADDRESS;
    fields[*field] = is_value ? md : irv_node_md(irv_as_node(md));
  }
  fields[IRV_RECORD_DEBUG_LOC] = irv_node_md(irv_attachment_get(&call->value, IRV_KIND_DBG));
  if (is_address) fields[IRV_RECORD_EXPRESSION] = with_deref(p, fields[IRV_RECORD_EXPRESSION]);
  if (!has_offset || irv_const_is_null(irv_inst_operand(call, 1)))
    irv_record_append(p->context, &call->records, kind, fields);
  irv_inst_erase(call);
  return true;
}

bool irv_ll_upgrade_debug_intrinsic(irv_ll_parser *p, irv_function *function) {
  irv_value *value = irv_function_value(function);
  if (!irv_symbol_starts_with(value->name, "llvm.dbg.")) return false;
  const char *name = value->name->data + strlen("llvm.dbg.");
  const bool is_address = strcmp(name, "addr") == 0;
  irv_record_kind kind = IRV_RECORD_VALUE;
  while (!is_address && strcmp(name, irv_record_kind_name(kind)) != 0)
    if (kind++ == IRV_RECORD_LABEL) return false;
  IRV_VEC(irv_inst *) calls = {0};
  IRV_FOR_EACH_USE (use, value) {
    irv_inst *call = irv_as_inst(use->user);
    if (call && irv_inst_is_call(call) && irv_use_index(use) + 1 == call->value.num_operands)
      IRV_PUSH(calls, call);
  }
  if (calls.count && p->first_record)
    irv_ll_fail(p, p->first_record, "a module cannot have both debug records and calls of %s",
                value->name->data);
  for (size_t i = 0; i < calls.count; i++) make_record(p, calls.items[i], kind, is_address);
  IRV_VEC_FREE(calls);
  if (!value->uses) irv_global_erase(&function->global);
  return true;
}

// A scalar type as a TBAA tag stands for an access to that type at offset 0.
static void upgrade_tbaa(irv_context *context, irv_inst *inst) {
  irv_md_node *tag = irv_attachment_get(&inst->value, IRV_KIND_TBAA);
  if (!tag || !tag->num_operands ||
      (tag->num_operands >= 3 && irv_as_node(irv_node_operand(tag, 0))))
    return;
  const bool has_flag = tag->num_operands == 3;
  irv_md *type = irv_node_md(tag);
  if (has_flag)
    type = irv_node_md(irv_node_tuple(
        context, (irv_md *[]){irv_node_operand(tag, 0), irv_node_operand(tag, 1)}, 2));
  irv_md *operands[] = {type, type, irv_md_handle_get(irv_const_null(irv_type_int(context, 64))),
                        has_flag ? irv_node_operand(tag, 2) : NULL};
  irv_attachment_set(&inst->value, IRV_KIND_TBAA, irv_node_tuple(context, operands, 3U + has_flag));
}

void irv_ll_upgrade(irv_ll_parser *p) {
  for (irv_global *global = p->module->functions.first; global;) {
    irv_function *function = irv_as_function(&global->value);
    global = global->next;
    if (p->saw_tbaa)
      IRV_FOR_EACH_BLOCK (block, function) {
        IRV_FOR_EACH_INST (inst, block) upgrade_tbaa(p->context, inst);
      }
    irv_ll_upgrade_intrinsic(p, function);
  }
}
