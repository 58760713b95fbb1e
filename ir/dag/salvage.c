#include "ir/dag/salvage.h"

#include "ir/core/debug_build.h"
#include "ir/core/record.h"
#include "ir/support/fault.h"

void irv_dag_salvage_add(irv_dag_salvage *salvage, irv_inst *inst, irv_value *const *parts,
                         size_t count) {
  irv_dag_salvaged value = {inst, .num_parts = count};
  for (size_t i = 0; i < count; i++) value.parts[i] = parts[i];
  irv_map_at(&salvage->indices, inst)->number = salvage->values.count;
  IRV_PUSH(salvage->values, value);
}

void irv_dag_salvage_erase(irv_dag_salvage *salvage, irv_inst *inst) {
  if (!irv_map_find(&salvage->indices, inst)) {
    irv_inst_erase(inst);
    return;
  }
  irv_inst_remove(inst);
  irv_inst_remove_operands(inst, 0, inst->value.num_operands);
}

static const irv_dag_salvaged *find(const irv_dag_salvage *salvage, const irv_md *handle) {
  const irv_value *value = irv_md_value(handle);
  const irv_map_entry *entry = value ? irv_map_find(&salvage->indices, value) : NULL;
  return entry ? &salvage->values.items[entry->number] : NULL;
}

// A record's new operands and expression.
typedef struct draft {
  IRV_VEC(irv_md *) operands;
  IRV_VEC(uint64_t) elements;
  size_t num_pushes; // of operands
} draft;

static void put(draft *d, const uint64_t *elements, size_t count) {
  for (size_t i = 0; i < count; i++) IRV_PUSH(d->elements, elements[i]);
}

static void put_operand(draft *d, irv_md *operand) {
  size_t index = 0;
  while (index < d->operands.count && d->operands.items[index] != operand) index++;
  if (index == d->operands.count) IRV_PUSH(d->operands, operand);
  put(d, (uint64_t[]){IRV_DW_OP_LLVM_arg, IRV_FAULT("dag-salvage-repeats-operand") ? 0 : index}, 2);
  d->num_pushes++;
}

// Pushes what `operand` named on the expression's stack.
static void put_value(draft *d, const irv_dag_salvage *salvage, irv_md *operand) {
  const irv_dag_salvaged *value = find(salvage, operand);
  if (!value) put_operand(d, operand);
  for (size_t i = 0; value && i < value->num_parts; i++) {
    put_operand(
        d,
        irv_md_handle_get(
            value->parts[IRV_FAULT("dag-salvage-reverses-words") ? value->num_parts - 1 - i : i]));
    const uint64_t encoding =
        IRV_FAULT("dag-salvage-extends-sign") ? IRV_DW_ATE_signed : IRV_DW_ATE_unsigned;
    put(d, (uint64_t[]){IRV_DW_OP_LLVM_convert, value->parts[i]->type->bits, encoding}, 3);
    put(d, (uint64_t[]){IRV_DW_OP_LLVM_convert, value->inst->value.type->bits, IRV_DW_ATE_unsigned},
        3);
    if (i)
      put(d, (uint64_t[]){IRV_DW_OP_constu, i * IRV_DAG_WORD_BITS, IRV_DW_OP_shl, IRV_DW_OP_or}, 4);
  }
}

// Copies an expression, putting values in place of its operands. Returns false if it cannot.
static bool translate(draft *d, const irv_dag_salvage *salvage, irv_md *operand,
                      const irv_md_node *expression) {
  const irv_md_node *list = irv_as_node_of(operand, IRV_NODE_ARG_LIST);
  const uint64_t *at = irv_node_numbers(expression);
  const uint64_t *const end = at + expression->num_numbers;
  if (!list && (at == end || *at != IRV_DW_OP_LLVM_arg)) put_value(d, salvage, operand);
  for (size_t size; at < end && *at != IRV_DW_OP_LLVM_fragment; at += size) {
    size = 1 + irv_dwarf_op_arguments(*at);
    if (size > (size_t)(end - at) || *at == IRV_DW_OP_LLVM_entry_value ||
        *at == IRV_DW_OP_LLVM_implicit_pointer)
      return false;
    if (*at == IRV_DW_OP_LLVM_arg && at[1] >= (list ? list->num_operands : 1)) return false;
    if (*at == IRV_DW_OP_LLVM_arg)
      put_value(d, salvage, list ? irv_node_operand(list, at[1]) : operand);
    else if (*at != IRV_DW_OP_stack_value)
      put(d, at, size);
  }
  IRV_PUSH(d->elements, IRV_DW_OP_stack_value);
  put(d, at, (size_t)(end - at));
  return d->operands.count > 0;
}

static bool names_salvaged(const irv_dag_salvage *salvage, const irv_md *operand) {
  const irv_md_node *list = irv_as_node_of(operand, IRV_NODE_ARG_LIST);
  for (size_t i = 0; list && i < list->num_operands; i++)
    if (find(salvage, irv_node_operand(list, i))) return true;
  return find(salvage, operand);
}

static void rewrite(const irv_dag_salvage *salvage, irv_context *context, irv_record *record) {
  if (record->kind != IRV_RECORD_VALUE && record->kind != IRV_RECORD_ASSIGN) return;
  irv_md *operand = record->fields[IRV_RECORD_OPERAND].md;
  const irv_md_node *expression =
      irv_as_node_of(record->fields[IRV_RECORD_EXPRESSION].md, IRV_NODE_EXPRESSION);
  if (!expression || !names_salvaged(salvage, operand)) return;
  draft d = {0};
  if (translate(&d, salvage, operand, expression)) {
    // A lone operand is on the stack from the start, and needs no list.
    const bool is_lone = d.num_pushes == 1 && d.elements.items[0] == IRV_DW_OP_LLVM_arg;
    const size_t skipped = is_lone ? 2 : 0;
    const irv_node_spec list = {IRV_NODE_ARG_LIST, d.operands.items, d.operands.count};
    irv_md_track(&record->fields[IRV_RECORD_OPERAND],
                 is_lone ? d.operands.items[0]
                         : irv_node_md(irv_node_get(context, &list, IRV_UNIQUED)));
    irv_md_track(&record->fields[IRV_RECORD_EXPRESSION],
                 irv_node_md(irv_di_expression(context, d.elements.items + skipped,
                                               d.elements.count - skipped)));
  }
  IRV_VEC_FREE(d.operands);
  IRV_VEC_FREE(d.elements);
}

void irv_dag_salvage_finish(irv_dag_salvage *salvage, irv_function *function) {
  if (!salvage->values.count) return;
  irv_context *context = irv_value_context(irv_function_value(function));
  IRV_FOR_EACH_BLOCK (block, function)
    IRV_FOR_EACH_INST (inst, block)
      for (irv_record *record = inst->records; record; record = record->next)
        rewrite(salvage, context, record);
  for (size_t i = 0; i < salvage->values.count; i++) irv_inst_erase(salvage->values.items[i].inst);
  IRV_VEC_FREE(salvage->values);
  irv_map_free(&salvage->indices);
}
