// Instructions.
#include "ir/core/constant_query.h"
#include "ir/text/printer.h"

static void write_flags(irv_ll_printer *w, irv_opcode code, irv_flags flags) {
  if (flags & IRV_FLAG_INBOUNDS) flags &= ~(irv_flags)IRV_FLAG_NUSW;
  if (!flags) return;
  const irv_flags unknown = flags & ~irv_opcode_flags_in(code, w->limit);
  if (unknown)
    irv_ll_refuse(w, "'%s %s'", irv_opcodes[code].name,
                  irv_flag_name((irv_flag)(unknown & -unknown)));
  // uitofp alone has flags of both sorts, and takes the fast-math ones first.
  if ((flags & IRV_FLAG_NNEG) && (flags & IRV_FLAGS_FAST)) {
    write_flags(w, code, flags & IRV_FLAGS_FAST);
    flags &= ~IRV_FLAGS_FAST;
  }
  if ((flags & IRV_FLAGS_FAST) == IRV_FLAGS_FAST) {
    put(w, " fast");
    flags &= ~IRV_FLAGS_FAST;
  }
  for (; flags; flags &= flags - 1) put_suffix(w, irv_flag_name((irv_flag)(flags & -flags)));
}

void irv_ll_write_operation(irv_ll_printer *w, const irv_operation *op) {
  const irv_opcode_info *info = &irv_opcodes[op->code];
  require(w, irv_opcode_since(op->code), "the instruction", info->name);
  irv_ll_write_spelling(w, irv_ll_tails, op->tail);
  put(w, info->name);
  if (op->ordering && (op->code == IRV_OP_LOAD || op->code == IRV_OP_STORE)) put(w, " atomic");
  write_flags(w, op->code, op->flags & ~(irv_flags)IRV_FLAG_CLEANUP);
  if (info->form == IRV_FORM_COMPARE) put_suffix(w, irv_predicate_name(op->predicate));
}

void irv_ll_write_path(irv_ll_printer *w, const irv_indices *path) {
  for (size_t i = 0; path && i < path->count; i++) {
    put(w, ", ");
    put_uint(w, path->items[i]);
  }
}

// Returns an operand, or NULL past the last: invalid instructions are written too.
static const irv_value *operand(const irv_inst *inst, size_t index) {
  return index < inst->value.num_operands ? irv_inst_operand(inst, index) : NULL;
}

static void write_after(irv_ll_printer *w, const char *text, const irv_inst *inst, size_t index) {
  put(w, text);
  irv_ll_write_operand(w, operand(inst, index));
}

static void write_untyped(irv_ll_printer *w, const char *text, const irv_inst *inst, size_t index) {
  put(w, text);
  irv_ll_write_value(w, operand(inst, index));
}

static void write_type_after(irv_ll_printer *w, const char *text, const irv_type *type) {
  put(w, text);
  irv_ll_write_type(w, type);
}

static void write_rest(irv_ll_printer *w, const char *text, const irv_inst *inst, size_t first) {
  if (first < inst->value.num_operands) put(w, text);
  irv_ll_write_operands(w, &inst->value, first, inst->value.num_operands);
}

void irv_ll_write_bracketed(irv_ll_printer *w, const irv_inst *inst, size_t first, size_t end) {
  put(w, " [");
  irv_ll_write_operands(w, &inst->value, first, end);
  put_char(w, ']');
}

static void write_unwind(irv_ll_printer *w, const irv_inst *inst, bool has_block) {
  if (has_block)
    write_after(w, " unwind ", inst, 1);
  else
    put(w, " unwind to caller");
}

static void write_switch(irv_ll_printer *w, const irv_inst *inst) {
  write_after(w, " ", inst, 0);
  write_after(w, ", ", inst, 1);
  put(w, " [");
  for (size_t i = 2; i < inst->value.num_operands; i++)
    write_after(w, i % 2 ? ", " : "\n    ", inst, i);
  put(w, "\n  ]");
}

static void write_phi(irv_ll_printer *w, const irv_inst *inst) {
  write_type_after(w, " ", inst->value.type);
  for (size_t i = 0; i < inst->value.num_operands; i += 2) {
    write_untyped(w, i ? ", [ " : " [ ", inst, i);
    write_untyped(w, ", ", inst, i + 1);
    put(w, " ]");
  }
}

static void write_landingpad(irv_ll_printer *w, const irv_inst *inst) {
  write_type_after(w, " ", inst->value.type);
  if (inst->op.flags & IRV_FLAG_CLEANUP) put(w, "\n          cleanup");
  for (size_t i = 0; i < inst->value.num_operands; i++) {
    const irv_value *clause = operand(inst, i);
    const bool is_filter = clause && clause->type->kind == IRV_TYPE_ARRAY;
    write_after(w, is_filter ? "\n          filter " : "\n          catch ", inst, i);
  }
}

static void write_alloca(irv_ll_printer *w, const irv_inst *inst) {
  const irv_value *count = operand(inst, 0);
  write_type_after(w, " ", inst->op.type);
  if (!count || count->type->bits != 32 || !irv_const_is_one(count)) write_after(w, ", ", inst, 0);
  irv_ll_write_alignment(w, inst->op.align);
  if (!inst->value.type->address_space) return;
  put(w, ", ");
  irv_ll_write_address_space(w, inst->value.type->address_space);
}

static void write_ordering(irv_ll_printer *w, const irv_inst *inst) {
  const irv_operation *op = &inst->op;
  if (op->scope != IRV_SCOPE_SYSTEM) {
    put(w, " syncscope(");
    irv_ll_write_string(w, irv_sync_scope_name(irv_value_context(&inst->value), op->scope));
    put_char(w, ')');
  }
  put_suffix(w, irv_ordering_name(op->ordering));
  if (op->failure_ordering) put_suffix(w, irv_ordering_name(op->failure_ordering));
}

// Writes an instruction that is mostly its operands with their types.
static void write_plain(irv_ll_printer *w, const irv_inst *inst) {
  const irv_operation *op = &inst->op;
  const bool has_type =
      op->code == IRV_OP_LOAD || op->code == IRV_OP_GEP || op->code == IRV_OP_BITEXTRACT;
  if (has_type) write_type_after(w, " ", op->code == IRV_OP_GEP ? op->type : inst->value.type);
  if (op->code == IRV_OP_ATOMICRMW) {
    require(w, irv_rmws[op->rmw].since, "the atomic operation", irv_rmws[op->rmw].name);
    put_suffix(w, irv_rmws[op->rmw].name);
  }
  write_rest(w, has_type ? ", " : " ", inst, 0);
  if (op->code == IRV_OP_RET && !inst->value.num_operands) put(w, " void");
  if (op->code == IRV_OP_VA_ARG) write_type_after(w, ", ", inst->value.type);
  if (irv_opcodes[op->code].form == IRV_FORM_CAST) write_type_after(w, " to ", inst->value.type);
  irv_ll_write_path(w, op->indices);
  if (op->ordering) write_ordering(w, inst);
  irv_ll_write_alignment(w, op->align);
}

static void write_other(irv_ll_printer *w, const irv_inst *inst) {
  const size_t count = inst->value.num_operands;
  switch (inst->op.code) {
  case IRV_OP_SWITCH: write_switch(w, inst); break;
  case IRV_OP_PHI: write_phi(w, inst); break;
  case IRV_OP_LANDINGPAD: write_landingpad(w, inst); break;
  case IRV_OP_ALLOCA: write_alloca(w, inst); break;
  case IRV_OP_INDIRECTBR:
    write_after(w, " ", inst, 0);
    put_char(w, ',');
    irv_ll_write_bracketed(w, inst, 1, count);
    break;
  case IRV_OP_CLEANUPRET:
    write_untyped(w, " from ", inst, 0);
    write_unwind(w, inst, count > 1);
    break;
  case IRV_OP_CATCHRET:
    write_untyped(w, " from ", inst, 0);
    write_after(w, " to ", inst, 1);
    break;
  case IRV_OP_CATCHSWITCH:
  case IRV_OP_CATCHPAD:
  case IRV_OP_CLEANUPPAD:
    write_untyped(w, " within ", inst, 0);
    irv_ll_write_bracketed(w, inst, 1U + inst->op.has_unwind, count);
    if (inst->op.code == IRV_OP_CATCHSWITCH) write_unwind(w, inst, inst->op.has_unwind);
    break;
  default: write_plain(w, inst);
  }
}

void irv_ll_write_inst(irv_ll_printer *w, const irv_inst *inst) {
  if (!irv_type_is_void(inst->value.type)) {
    irv_ll_write_local(w, '%', &inst->value);
    put(w, " = ");
  }
  irv_ll_write_operation(w, &inst->op);
  const irv_form form = irv_opcodes[inst->op.code].form;
  const irv_value *left = operand(inst, 0);
  const irv_value *right = operand(inst, 1);
  if ((form == IRV_FORM_BINARY || form == IRV_FORM_COMPARE) && left && right &&
      left->type == right->type) {
    write_after(w, " ", inst, 0);
    write_untyped(w, ", ", inst, 1);
  } else if (form == IRV_FORM_CALL) {
    irv_ll_write_call(w, inst);
  } else {
    write_other(w, inst);
  }
  if (inst->attachments) irv_ll_write_attachments(w, &inst->value, true);
}
