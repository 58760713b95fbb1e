// Instructions. Each reader starts after the opcode and its flags, and pushes the operands.
#include "ir/core/layout.h"
#include "ir/text/parser.h"

static irv_value *push_operand(irv_ll_parser *p) { return push_value(p, irv_ll_read_operand(p)); }

static irv_value *push_next_operand(irv_ll_parser *p) {
  expect(p, ',');
  return push_operand(p);
}

static void push_of_kind(irv_ll_parser *p, irv_type_kind kind) {
  const char *at = here(p);
  const irv_value *value = push_value(p, irv_ll_read_value(p, irv_type_simple(p->context, kind)));
  if (kind == IRV_TYPE_LABEL && !irv_as_block(value)) irv_ll_fail(p, at, "this is no block");
}

void irv_ll_read_label(irv_ll_parser *p) {
  EXPECT_WORD(p, "label");
  push_of_kind(p, IRV_TYPE_LABEL);
}

static void read_next_label(irv_ll_parser *p) {
  expect(p, ',');
  irv_ll_read_label(p);
}

void irv_ll_read_labels(irv_ll_parser *p) {
  expect(p, '[');
  if (!looking_at(p, ']')) do
      irv_ll_read_label(p);
    while (take(p, ','));
  expect(p, ']');
}

static void read_ret(irv_ll_parser *p) {
  const char *at = here(p);
  const irv_type *type = irv_ll_read_result_type(p);
  const irv_type *wanted = irv_function_type(p->function)->element;
  if (type != wanted)
    irv_ll_fail(p, at, "the function returns %s, not %s", irv_ll_spell_type(p, wanted),
                irv_ll_spell_type(p, type));
  if (!irv_type_is_void(type)) push_value(p, irv_ll_read_value(p, type));
}

static void read_br(irv_ll_parser *p) {
  const char *at = here(p);
  if (meaning(p, IRV_LL_TYPES) == IRV_TYPE_LABEL) {
    irv_ll_read_label(p);
    return;
  }
  if (!irv_type_is_bool(push_operand(p)->type)) irv_ll_fail(p, at, "a condition must be i1");
  read_next_label(p);
  read_next_label(p);
}

static void read_switch(irv_ll_parser *p) {
  const char *at = here(p);
  const irv_type *type = push_operand(p)->type;
  if (!irv_type_is_int(type)) irv_ll_fail(p, at, "a switch takes an integer");
  read_next_label(p);
  expect(p, '[');
  irv_map seen = {0};
  while (!p->failed && !take(p, ']')) {
    at = here(p);
    const irv_value *value = push_operand(p);
    if (value->kind != IRV_VALUE_INT || value->type != type)
      irv_ll_fail(p, at, "a case must be a number of type %s", irv_ll_spell_type(p, type));
    if (!irv_map_add(&seen, value)) irv_ll_fail(p, at, "this case is listed twice");
    read_next_label(p);
  }
  irv_map_free(&seen);
}

// Reads `unwind to caller` or `unwind label %name`, and says whether there is a block.
static bool read_unwind(irv_ll_parser *p) {
  EXPECT_WORD(p, "unwind");
  if (take_word(p, "to")) {
    EXPECT_WORD(p, "caller");
    return false;
  }
  irv_ll_read_label(p);
  return true;
}

static void read_catchswitch(irv_ll_parser *p, irv_operation *op) {
  EXPECT_WORD(p, "within");
  push_of_kind(p, IRV_TYPE_TOKEN);
  const size_t first = p->values.count;
  irv_ll_read_labels(p);
  if (p->values.count == first) irv_ll_fail(p, here(p), "a catchswitch needs a handler");
  op->has_unwind = read_unwind(p);
  if (!op->has_unwind) return;
  irv_value **blocks = p->values.items + first;
  irv_value *unwind = IRV_LAST(p->values);
  memmove(blocks + 1, blocks, (p->values.count - first - 1) * sizeof *blocks);
  blocks[0] = unwind;
}

static void read_pad(irv_ll_parser *p) {
  EXPECT_WORD(p, "within");
  push_of_kind(p, IRV_TYPE_TOKEN);
  expect(p, '[');
  if (!looking_at(p, ']')) do {
      const irv_type *type = irv_ll_read_type(p);
      push_value(p, type->kind == IRV_TYPE_METADATA
                        ? irv_md_as_value(p->context, irv_ll_read_md(p, true))
                        : irv_ll_read_value(p, type));
    } while (take(p, ','));
  expect(p, ']');
}

// Reads the type of a result.
static const irv_type *read_value_type(irv_ll_parser *p) {
  const char *at = here(p);
  const irv_type *type = irv_ll_read_type(p);
  if (type->kind == IRV_TYPE_FUNCTION)
    irv_ll_fail(p, at, "a value cannot have type %s", irv_ll_spell_type(p, type));
  return type;
}

static const irv_type *read_landingpad(irv_ll_parser *p, irv_operation *op) {
  const irv_type *type = read_value_type(p);
  op->flags = irv_ll_take_flags(p, IRV_FLAG_CLEANUP);
  for (bool is_filter; (is_filter = take_word(p, "filter")) || take_word(p, "catch");) {
    const char *at = here(p);
    if ((push_value(p, irv_ll_read_typed_constant(p))->type->kind == IRV_TYPE_ARRAY) != is_filter)
      irv_ll_fail(p, at, "a filter is an array, and a catch is not");
  }
  return type;
}

static const irv_type *read_phi(irv_ll_parser *p) {
  const irv_type *type = read_value_type(p);
  if (looking_at(p, '[')) do {
      expect(p, '[');
      push_value(p, irv_ll_read_value(p, type));
      expect(p, ',');
      push_of_kind(p, IRV_TYPE_LABEL);
      expect(p, ']');
    } while (irv_ll_take_comma(p));
  return type;
}

static const irv_type *read_alloca(irv_ll_parser *p, irv_operation *op) {
  const char *at = here(p);
  op->type = irv_ll_read_type(p);
  irv_value *count = NULL;
  uint32_t address_space = 0;
  while (irv_ll_take_comma(p)) {
    if (take_word(p, "align"))
      op->align = irv_ll_read_alignment(p);
    else if (count || op->align || token_is(p, IRV_LL_KEYWORD, "addrspace"))
      address_space = irv_ll_take_address_space(p, UINT32_MAX);
    else
      count = irv_ll_read_operand(p);
    if (address_space == UINT32_MAX) irv_ll_expected(p, "'align' or 'addrspace'");
  }
  push_value(p, count ? count : irv_const_uint(irv_type_int(p->context, 32), 1));
  if (!op->type->sized)
    irv_ll_fail(p, at, "%s has no size to allocate", irv_ll_spell_type(p, op->type));
  else if (count && !irv_type_is_int(count->type))
    irv_ll_fail(p, at, "the count of an alloca must be an integer");
  else if (!op->align)
    op->align = irv_align_of_bytes(irv_layout_preferred_align(p->module->layout, op->type));
  return irv_type_pointer(p->context, p->failed ? 0 : address_space);
}

static irv_ordering read_ordering(irv_ll_parser *p, irv_operation *op) {
  const char *at = here(p);
  if (take_word(p, "syncscope")) {
    expect(p, '(');
    if (!irv_sync_scope_get(p->context, irv_ll_read_string(p), &op->scope))
      irv_ll_fail(p, at, "there are more than 256 synchronisation scopes");
    expect(p, ')');
  }
  return (irv_ordering)expect_meaning(p, IRV_LL_ORDERINGS, "an ordering");
}

// Returns why an atomic instruction cannot have its orderings or its type, or NULL.
static const char *atomic_fault(const irv_operation *op, const irv_type *type) {
  const irv_ordering order = op->ordering;
  const irv_ordering failure = op->failure_ordering;
  const bool ordered = order != IRV_ORDER_UNORDERED;
  bool valid;
  switch (op->code) {
  case IRV_OP_LOAD: valid = order != IRV_ORDER_RELEASE && order != IRV_ORDER_ACQ_REL; break;
  case IRV_OP_STORE: valid = order != IRV_ORDER_ACQUIRE && order != IRV_ORDER_ACQ_REL; break;
  case IRV_OP_FENCE: valid = order > IRV_ORDER_MONOTONIC; break;
  case IRV_OP_CMPXCHG:
    valid = ordered && failure != IRV_ORDER_UNORDERED && failure != IRV_ORDER_RELEASE &&
            failure != IRV_ORDER_ACQ_REL;
    break;
  default:
    if (!irv_domain_holds(irv_rmws[op->rmw].domain, type) || type->has_scalable ||
        irv_type_is_aggregate(type) ||
        (irv_type_is_vector(type) && op->rmw == IRV_RMW_XCHG &&
         !(op->flags & IRV_FLAG_ELEMENTWISE)))
      return "this type";
    valid = ordered;
  }
  return valid ? NULL : "this ordering";
}

static void push_pointer(irv_ll_parser *p) {
  const char *at = here(p);
  if (!irv_type_is_pointer(push_operand(p)->type)) irv_ll_fail(p, at, "this must be a pointer");
}

// Reads the operands of a load, store, cmpxchg or atomicrmw, and returns the type in memory.
static const irv_type *read_accessed(irv_ll_parser *p, irv_operation *op) {
  if (op->code == IRV_OP_LOAD || op->code == IRV_OP_STORE) {
    const irv_type *type = op->code == IRV_OP_LOAD ? irv_ll_read_type(p) : push_operand(p)->type;
    expect(p, ',');
    push_pointer(p);
    return type;
  }
  if (op->code == IRV_OP_ATOMICRMW) {
    op->rmw = (irv_rmw)expect_meaning(p, IRV_LL_RMWS, "an atomic operation");
    irv_ll_need_release(p, here(p), irv_rmws[op->rmw].since, irv_rmws[op->rmw].name);
  }
  push_pointer(p);
  const char *at = here(p);
  const irv_type *type = push_next_operand(p)->type;
  if (op->code == IRV_OP_CMPXCHG && push_next_operand(p)->type != type)
    irv_ll_fail(p, at, "the expected and the new value differ in type");
  return type;
}

// Reads a load, store, cmpxchg or atomicrmw, and returns the type in memory.
static const irv_type *read_access(irv_ll_parser *p, const char *at, irv_operation *op) {
  const bool is_plain = op->code == IRV_OP_LOAD || op->code == IRV_OP_STORE;
  const bool atomic = !is_plain || (!op->flags && take_word(p, "atomic"));
  op->flags |= irv_ll_take_flags(p, irv_opcodes[op->code].flags);
  const irv_type *type = read_accessed(p, op);
  if (atomic) op->ordering = read_ordering(p, op);
  if (op->code == IRV_OP_CMPXCHG)
    op->failure_ordering = (irv_ordering)expect_meaning(p, IRV_LL_ORDERINGS, "an ordering");
  while (irv_ll_take_comma(p)) {
    EXPECT_WORD(p, "align");
    op->align = irv_ll_read_alignment(p);
  }
  const char *name = irv_opcodes[op->code].name;
  const char *fault = atomic ? atomic_fault(op, type) : NULL;
  if (fault) irv_ll_fail(p, at, "%s cannot have %s", name, fault);
  if (!type->sized) irv_ll_fail(p, at, "%s has no size to %s", irv_ll_spell_type(p, type), name);
  if (op->align || p->failed) return type;
  if (atomic && is_plain) irv_ll_fail(p, at, "an atomic %s needs an alignment", name);
  const irv_layout *layout = p->module->layout;
  const uint64_t bytes =
      is_plain ? irv_layout_abi_align(layout, type) : irv_layout_store_size(layout, type);
  op->align = bytes ? irv_align_of_bytes(bytes) : 1;
  return type;
}

// Reads an instruction of IRV_FORM_OTHER. Returns the type of its result, where the text gives it.
static const irv_type *read_other(irv_ll_parser *p, const char *at, irv_operation *op) {
  switch (op->code) {
  case IRV_OP_RET: read_ret(p); break;
  case IRV_OP_BR: read_br(p); break;
  case IRV_OP_SWITCH: read_switch(p); break;
  case IRV_OP_INDIRECTBR:
    push_pointer(p);
    expect(p, ',');
    irv_ll_read_labels(p);
    break;
  case IRV_OP_CLEANUPRET:
  case IRV_OP_CATCHRET:
    EXPECT_WORD(p, "from");
    push_of_kind(p, IRV_TYPE_TOKEN);
    if (op->code == IRV_OP_CLEANUPRET) {
      read_unwind(p);
    } else {
      EXPECT_WORD(p, "to");
      irv_ll_read_label(p);
    }
    break;
  case IRV_OP_CATCHSWITCH: read_catchswitch(p, op); break;
  case IRV_OP_CATCHPAD:
  case IRV_OP_CLEANUPPAD: read_pad(p); break;
  case IRV_OP_LANDINGPAD: return read_landingpad(p, op);
  case IRV_OP_PHI: return read_phi(p);
  case IRV_OP_ALLOCA: return read_alloca(p, op);
  case IRV_OP_LOAD: return read_access(p, at, op);
  case IRV_OP_STORE:
  case IRV_OP_CMPXCHG:
  case IRV_OP_ATOMICRMW: read_access(p, at, op); break;
  case IRV_OP_FENCE:
    op->ordering = read_ordering(p, op);
    if (atomic_fault(op, NULL)) irv_ll_fail(p, at, "fence cannot have this ordering");
    break;
  case IRV_OP_GEP:
    op->type = irv_ll_read_type(p);
    push_next_operand(p);
    while (irv_ll_take_comma(p)) push_operand(p);
    break;
  case IRV_OP_BITEXTRACT: {
    const irv_type *type = irv_ll_read_type(p);
    push_next_operand(p);
    push_next_operand(p);
    return type;
  }
  case IRV_OP_VA_ARG:
    push_operand(p);
    expect(p, ',');
    return read_value_type(p);
  default:
    for (uint32_t i = 0; i < irv_opcodes[op->code].min_operands; i++)
      i ? push_next_operand(p) : push_operand(p);
    if (op->code == IRV_OP_EXTRACTVALUE || op->code == IRV_OP_INSERTVALUE)
      op->indices = irv_ll_read_path(p);
  }
  return NULL;
}

// Reads what follows the flags. Returns the type of the result, where the text gives it.
static const irv_type *read_operands(irv_ll_parser *p, const char *at, irv_operation *op) {
  switch (irv_opcodes[op->code].form) {
  case IRV_FORM_UNARY: push_operand(p); return NULL;
  case IRV_FORM_COMPARE: op->predicate = irv_ll_read_predicate(p, op->code); // fall through
  case IRV_FORM_BINARY: {
    const irv_type *type = push_operand(p)->type;
    expect(p, ',');
    push_value(p, irv_ll_read_value(p, type));
    return NULL;
  }
  case IRV_FORM_CAST:
    push_operand(p);
    EXPECT_WORD(p, "to");
    return irv_ll_read_type(p);
  case IRV_FORM_CALL: irv_ll_read_call(p, op); return op->type->element;
  default: return read_other(p, at, op);
  }
}

irv_inst *irv_ll_read_inst(irv_ll_parser *p, irv_block *block) {
  const char *at = here(p);
  irv_operation op = {0};
  if (meaning(p, IRV_LL_OPCODES) < 0) {
    op.tail = (irv_tail)irv_ll_take_spelling(p, irv_ll_tails, IRV_TAIL_NONE);
    if (op.tail && meaning(p, IRV_LL_OPCODES) != IRV_OP_CALL) irv_ll_expected(p, "'call'");
    if (looking_at(p, '}') || looking_at(p, IRV_LL_LABEL))
      irv_ll_fail(p, at, "the block before this has no terminator");
  }
  op.code = (irv_opcode)expect_meaning(p, IRV_LL_OPCODES, "an instruction");
  op.flags = irv_ll_take_flags(p, irv_opcodes[op.code].flags & ~(irv_flags)IRV_FLAG_CLEANUP);
  if (op.code >= IRV_OP_BITEXTRACT)
    irv_ll_need_release(p, at, irv_opcode_since(op.code), irv_opcodes[op.code].name);
  const irv_type *type = irv_ll_check_operation(p, at, &op, 0, read_operands(p, at, &op));
  for (unsigned llvm = IRV_LLVM_DEFAULT;
       op.flags && (op.flags & ~irv_opcode_flags_in(op.code, llvm));)
    irv_ll_need_release(p, at, ++llvm, "a flag of this instruction");
  const size_t count = p->values.count;
  p->values.count = 0;
  if (p->failed) return NULL;
  irv_inst *inst = irv_inst_create(irv_at_end(block), &op, type, p->values.items, count);
  if (irv_inst_fast_math(inst) && !irv_inst_takes_fast_math(inst))
    irv_ll_fail(p, at, "fast-math flags need a floating-point type");
  if (irv_opcodes[op.code].form == IRV_FORM_CALL) irv_ll_claim_groups(p, &inst->value);
  return inst;
}
