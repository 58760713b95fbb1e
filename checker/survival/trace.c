#include "checker/survival/trace.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/debug_info.h"
#include "ir/core/record.h"
#include "ir/text/print.h"

#include <ctype.h>

static irv_origin *at_line(const irv_trace *trace, uint64_t line) {
  return line && line <= trace->num_lines && trace->origins[line].inst ? &trace->origins[line]
                                                                       : NULL;
}

// Returns the origin with a location's line, unless the location is of other code, inlined here.
static irv_origin *at_location(const irv_trace *trace, const irv_md_node *location) {
  if (irv_di_node(location, IRV_DI_INLINED_AT)) return NULL;
  return at_line(trace, irv_di_number(location, IRV_DI_LINE));
}

const irv_origin *irv_trace_by_location(const irv_trace *trace, const irv_inst *inst) {
  return at_location(trace, irv_attachment_get(&inst->value, IRV_KIND_DBG));
}

const irv_origin *irv_trace_by_mark(const irv_trace *trace, const irv_inst *inst) {
  const irv_md_node *mark = irv_attachment_get(&inst->value, trace->mark);
  const irv_value *number =
      mark && mark->num_operands ? irv_md_value(irv_node_operand(mark, 0)) : NULL;
  uint64_t line;
  return number && irv_const_to_uint(number, &line) ? at_line(trace, line) : NULL;
}

const irv_origin *irv_trace_by_name(const irv_trace *trace, const irv_inst *inst) {
  const irv_symbol *name = inst->value.name;
  for (const char *at = name ? name->data : ""; (at = strchr(at, IRV_TRACE_INST_LETTER)); at++) {
    char *end;
    const uint64_t line = strtoull(at + 1, &end, 10);
    if (isdigit((unsigned char)at[1]) && *end == '_') return at_line(trace, line);
  }
  return NULL;
}

static bool names_something(const irv_md *operand) {
  const irv_md_node *list = irv_as_node(operand);
  if (!list) {
    const irv_value *value = irv_md_value(operand);
    return value && value->kind != IRV_VALUE_POISON && value->kind != IRV_VALUE_UNDEF;
  }
  for (uint32_t i = 0; i < list->num_operands; i++)
    if (!irv_md_value(irv_node_operand(list, i)) || !names_something(irv_node_operand(list, i)))
      return false;
  return list->num_operands > 0;
}

static void note_record(irv_trace *trace, const irv_record *record) {

  if (record->kind == IRV_RECORD_LABEL) return;
  const irv_md_node *variable = irv_as_node(record->fields[IRV_RECORD_VARIABLE].md);
  if (irv_di_subprogram(variable) != trace->subprogram) return;
  irv_origin *origin = at_line(trace, irv_di_number(variable, IRV_DI_LINE));
  const irv_md *operand = record->fields[IRV_RECORD_OPERAND].md;
  if (!origin || !origin->variable || !names_something(operand)) return;
  const irv_md_node *expression = irv_as_node(record->fields[IRV_RECORD_EXPRESSION].md);
  const bool direct = irv_md_value(operand) && expression && !expression->num_numbers;
  origin->variable = IRV_MAX(origin->variable, direct ? IRV_FATE_KEPT : IRV_FATE_MERGED);
  const irv_inst *holder = direct ? irv_as_inst(irv_md_value(operand)) : NULL;
  if (!holder || irv_value_function(&holder->value) != trace->after) return;
  uint32_t *held = &trace->variables[holder->value.index];
  const bool mixed = *held == IRV_TRACE_MIXED ||
                     (*held && trace->origins[*held].inst->block != origin->inst->block);
  *held = mixed ? IRV_TRACE_MIXED : (uint32_t)(origin - trace->origins);
}

static void note_input(irv_trace *trace) {
  IRV_FOR_EACH_BLOCK (block, trace->before) {
    for (uint32_t i = 0; i < irv_inst_num_successors(block->last); i++)
      trace->may_loop |= irv_inst_successor(block->last, i)->value.index <= block->value.index;
    IRV_FOR_EACH_INST (inst, block) {
      for (const irv_record *record = inst->records; record; record = record->next) {
        irv_origin *origin =
            at_location(trace, irv_as_node(record->fields[IRV_RECORD_DEBUG_LOC].md));
        if (origin) origin->variable = IRV_FATE_DROPPED;
      }
      const uint64_t line =
          irv_di_number(irv_attachment_get(&inst->value, IRV_KIND_DBG), IRV_DI_LINE);
      if (line && line <= trace->num_lines) trace->origins[line].inst = inst;
    }
  }
}

static void note_output(irv_trace *trace) {
  IRV_FOR_EACH_BLOCK (block, trace->after) {
    IRV_FOR_EACH_INST (inst, block) {
      for (const irv_record *record = inst->records; record; record = record->next)
        note_record(trace, record);
      irv_origin *origin = at_location(trace, irv_attachment_get(&inst->value, IRV_KIND_DBG));
      if (!origin) continue;
      if (!origin->heir || irv_trace_by_mark(trace, inst) == origin) origin->heir = inst;
      origin->copies += inst->op.code == origin->inst->op.code;
    }
  }
}

// Says whether code of other blocks may have been drawn into `old`, which is now `block`: the body
// of a callee that branches, or something that it used and that is no longer where it was.
static bool may_have_drawn_in(const irv_trace *trace, const irv_block *old,
                              const irv_block *block) {
  IRV_FOR_EACH_INST (inst, old) {
    const irv_function *callee =
        irv_inst_is_call(inst) ? irv_as_function(irv_call_callee(inst)) : NULL;
    if (callee && callee->first != callee->last) return true;
    for (uint32_t i = 0; inst->op.code != IRV_OP_PHI && i < inst->value.num_operands; i++) {
      const irv_inst *used = irv_as_inst(irv_inst_operand(inst, i));
      if (!used || used->block == old) continue;
      const irv_origin *origin = irv_trace_by_location(trace, used);
      if (!origin || !origin->heir || origin->heir->block == block) return true;
    }
  }
  return false;
}

static const irv_block *settled_origin(const irv_trace *trace, const irv_block *block) {
  const irv_block *old = irv_as_block(irv_function_find(trace->before, block->value.name));
  const irv_origin *end = irv_trace_by_location(trace, block->last);
  if (!end) end = irv_trace_by_mark(trace, block->last);
  if (!old || !end || end->inst != old->last) return NULL;
  if (irv_inst_num_successors(block->last) != irv_inst_num_successors(old->last)) return NULL;
  IRV_FOR_EACH_INST (inst, block) {
    const irv_origin *origin = irv_trace_by_location(trace, inst);
    if (!origin) origin = irv_trace_by_mark(trace, inst);
    if (!origin) origin = irv_trace_by_name(trace, inst);
    if (origin && origin->inst->block != old && inst->op.code != IRV_OP_PHI) return NULL;
  }
  return may_have_drawn_in(trace, old, block) ? NULL : old;
}

bool irv_trace_build(irv_trace *trace, const irv_function *before, const irv_function *after) {
  irv_context *context = before->global.module->context;
  *trace = (irv_trace){before, after,
                       irv_md_kind_intern(context, irv_intern_text(context, IRV_TRACE_MARK)),
                       irv_attachment_get(irv_function_value(after), IRV_KIND_DBG)};
  if (!trace->subprogram || !after->first) return false;
  irv_function_number(before);
  irv_function_number(after);
  trace->num_lines = before->num_values - before->num_arguments;
  trace->origins = IRV_NEW_ARRAY(irv_origin, trace->num_lines + 1);
  trace->variables = IRV_NEW_ARRAY(uint32_t, after->num_values);
  trace->settled = IRV_NEW_ARRAY(const irv_block *, after->num_blocks);
  note_input(trace);
  note_output(trace);
  IRV_FOR_EACH_BLOCK (block, after) {
    if (block->value.name) trace->settled[block->value.index] = settled_origin(trace, block);
  }
  return true;
}

void irv_trace_free(irv_trace *trace) {
  free(trace->origins);
  free(trace->variables);
  free(trace->settled);
}

const char *irv_trace_operation(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  return intrinsic > IRV_UNKNOWN_INTRINSIC ? irv_intrinsics[intrinsic].name : irv_inst_name(inst);
}

char *irv_trace_quote(const irv_inst *inst) {
  irv_buffer buffer = {0};
  irv_print_inst(&buffer, inst);
  char *text = irv_buffer_take(&buffer);
  text[strcspn(text, "\n")] = '\0';
  char *attachments = strstr(text, ", !");
  if (attachments) *attachments = '\0';
  return text;
}
