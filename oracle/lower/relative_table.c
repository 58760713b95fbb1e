#include "oracle/lower/relative_table.h"

#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/core/replace.h"
#include "ir/support/alloc.h"
#include "ir/support/vec.h"
#include "oracle/model/linkage.h"

enum { ENTRY_BITS = 32 };

// Returns the first operand of an expression with this opcode, or NULL.
static irv_value *under(const irv_value *value, irv_opcode code) {
  const irv_operation *op = value ? irv_operation_of(value) : NULL;
  return op && op->code == code ? irv_operand(value, 0) : NULL;
}

// Returns X for `trunc (sub (ptrtoint X, ptrtoint TABLE))`, or NULL.
static irv_value *pointer_of_entry(const irv_value *entry, const irv_value *table) {
  const irv_value *difference = under(entry, IRV_OP_TRUNC) ? irv_operand(entry, 0) : entry;
  irv_value *pointer = under(under(difference, IRV_OP_SUB), IRV_OP_PTRTOINT);
  const bool fits = pointer && pointer->type == table->type &&
                    under(irv_operand(difference, 1), IRV_OP_PTRTOINT) == table;
  return fits ? pointer : NULL;
}

// Returns a new constant with the pointers that a table stands for, or NULL.
static irv_global *table_of_pointers(const irv_global *table) {
  const irv_type *type = table->value_type;
  if (table->value.kind != IRV_VALUE_VARIABLE || !table->props.is_constant ||
      !irv_is_final(table) || type->kind != IRV_TYPE_ARRAY ||
      type->element != irv_type_int(type->context, ENTRY_BITS))
    return NULL;
  IRV_VEC(irv_value *) pointers = {0};
  for (irv_value *pointer;
       pointers.count < type->count &&
       (pointer = pointer_of_entry(irv_const_element(irv_global_target(table), pointers.count),
                                   &table->value));)
    IRV_PUSH(pointers, pointer);
  irv_global *plain = NULL;
  if (pointers.count && pointers.count == type->count) {
    const irv_type *array = irv_type_array(table->value.type, type->count);
    char *name = irv_format("%s.pointers", table->value.name ? table->value.name->data : "table");
    plain = irv_global_create(table->module, IRV_VALUE_VARIABLE,
                              irv_intern_text(type->context, name), array, 0);
    free(name);
    irv_set_operand(&plain->value, 0, irv_const_aggregate(array, pointers.items));
    plain->props.linkage = IRV_LINKAGE_PRIVATE;
    plain->props.is_constant = true;
    plain->props.unnamed_addr = IRV_ADDRESS_UNNAMED;
  }
  IRV_VEC_FREE(pointers);
  return plain;
}

static void expand(irv_inst *call, irv_global *pointers) {
  const irv_position at = irv_before(call);
  const irv_type *type = call->value.type;
  irv_value *offset = irv_inst_operand(call, 1);
  irv_value *operands[] = {
      &pointers->value,
      irv_build_binary(at, IRV_OP_ASHR, IRV_FLAG_EXACT, offset, irv_const_uint(offset->type, 2))};
  irv_value *entry = irv_build(at, &(irv_operation){.code = IRV_OP_GEP, .type = type}, operands, 2);
  irv_replace_all_uses(&call->value, irv_build_load(at, type, entry, 1));
  irv_inst_erase(call);
}

void irv_expand_relative_loads(irv_module *module) {
  IRV_VEC(irv_inst *) calls = {0};
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->intrinsic != IRV_INTRINSIC_LOAD_RELATIVE) continue;
    IRV_FOR_EACH_USE (use, irv_function_value(function)) {
      irv_inst *call = irv_as_inst(use->user);
      // Attributes would be lost.
      if (call && call->op.code == IRV_OP_CALL && !call->op.attrs) IRV_PUSH(calls, call);
    }
  }
  irv_map made = {0};
  for (size_t i = 0; i < calls.count; i++) {
    const irv_global *table = irv_as_global(irv_inst_operand(calls.items[i], 0));
    if (table && !irv_map_find(&made, table)) irv_map_put(&made, table, table_of_pointers(table));
    irv_global *pointers = table ? irv_map_get(&made, table) : NULL;
    if (pointers) expand(calls.items[i], pointers);
  }
  irv_map_free(&made);
  IRV_VEC_FREE(calls);
}
