// Turns a function into steps. Every block runs in every lane; a row says where it is reached.
#include "oracle/lanes/program.h"

#include "ir/analysis/cfg.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "oracle/llvm_rules.h"

// Past this, the rows would not stay in the cache.
enum { MAX_VALUES = 2000 };

// Unused fields are zero.
typedef struct fields {
  irv_lane_value items[IRV_LANE_FIELDS];
} fields;

typedef struct compiler {
  irv_lane_program *program;
  irv_lane_side *side;
  const irv_function *function;
  irv_llvm_rules rules;
  irv_cfg cfg;
  fields *values;   // by index
  irv_row *reached; // by block index
  irv_row here;     // where the present block is reached
  bool declined;
} compiler;

static bool is_word(const irv_type *type) { return irv_type_is_int(type) && type->bits <= 64; }

static bool fits(const irv_type *type) {
  if (type->kind != IRV_TYPE_STRUCT) return is_word(type) || irv_type_is_void(type);
  return type->count == IRV_LANE_FIELDS && is_word(type->members[0]) && is_word(type->members[1]);
}

static irv_lane_value constant(compiler *c, const irv_value *value) {
  if (value && value->kind == IRV_VALUE_INT)
    return (irv_lane_value){irv_lane_const(c->program, irv_const_low_bits(value)), IRV_ROW_FALSE};
  c->declined |= !value || value->kind != IRV_VALUE_POISON;
  return (irv_lane_value){IRV_ROW_FALSE, IRV_ROW_TRUE};
}

static fields value_of(compiler *c, const irv_value *value) {
  fields result = {0};
  if (!fits(value->type))
    c->declined = true;
  else if (!irv_is_constant(value))
    result = c->values[value->index];
  else if (is_word(value->type))
    result.items[0] = constant(c, value);
  else
    for (size_t i = 0; i < IRV_LANE_FIELDS; i++)
      result.items[i] = constant(c, irv_const_element(value, i));
  return result;
}

static fields operand(compiler *c, const irv_inst *inst, size_t index) {
  return value_of(c, irv_inst_operand(inst, index));
}

static void undefined_if(compiler *c, irv_row condition) {
  const irv_row now = irv_lane_and(c->program, c->here, condition);
  c->side->undefined = irv_lane_or(c->program, c->side->undefined, now);
}

static void require_defined(compiler *c, fields value) {
  for (size_t i = 0; i < IRV_LANE_FIELDS; i++) undefined_if(c, value.items[i].poison);
}

static fields pick(compiler *c, irv_row condition, fields a, fields b) {
  for (size_t i = 0; i < IRV_LANE_FIELDS; i++) {
    irv_lane_value *x = &a.items[i];
    x->bits = irv_lane_select(c->program, condition, x->bits, b.items[i].bits);
    x->poison = irv_lane_select(c->program, condition, x->poison, b.items[i].poison);
  }
  return a;
}

static irv_row in_range(compiler *c, irv_row x, const irv_value *low, const irv_value *high) {
  const uint32_t width = low->type->bits;
  const uint64_t start = irv_const_low_bits(low);
  const irv_row offset =
      irv_lane_emit(c->program, IRV_LANE_SUB, width, x, irv_lane_const(c->program, start));
  const uint64_t size = (irv_const_low_bits(high) - start) & irv_lane_mask(width);
  return irv_lane_emit(c->program, IRV_LANE_ULT, width, offset, irv_lane_const(c->program, size));
}

// Applies the attributes of a parameter or result. A call's and its callee's both hold.
static void apply_attributes(compiler *c, const irv_attr_set *own, const irv_attr_set *callee,
                             fields *value) {
  const irv_attr_set *const sets[] = {own, callee};
  irv_lane_value *x = &value->items[0];
  for (size_t s = 0; s < IRV_COUNT_OF(sets) && !c->declined; s++)
    for (size_t i = 0; sets[s] && i < sets[s]->count; i++) {
      const irv_attr *attr = &sets[s]->items[i];
      if (attr->kind == IRV_ATTR_RANGE) {
        const irv_row inside = in_range(c, x->bits, attr->bounds[0], attr->bounds[1]);
        x->poison = irv_lane_or(c->program, x->poison, irv_lane_not(c->program, inside));
      } else
        c->declined |= attr->kind != IRV_ATTR_NOUNDEF && attr->kind != IRV_ATTR_IMMARG;
    }
  if (irv_attr_has(own, IRV_ATTR_NOUNDEF) || irv_attr_has(callee, IRV_ATTR_NOUNDEF))
    require_defined(c, *value);
}

static void apply_metadata(compiler *c, const irv_inst *inst, irv_lane_value *x) {
  for (const irv_attachment *a = inst->attachments; a; a = a->next) {
    if (a->kind != IRV_KIND_RANGE || inst->op.code != IRV_OP_CALL) {
      c->declined |= irv_md_kind_role(a->kind) == IRV_ROLE_FACT;
      continue;
    }
    const irv_md_node *node = irv_attachment_node(a);
    irv_row inside = IRV_ROW_FALSE;
    for (size_t i = 0; i < node->num_operands; i += 2) {
      const irv_value *low = irv_md_value(irv_node_operand(node, i));
      const irv_value *high = irv_md_value(irv_node_operand(node, i + 1));
      inside = irv_lane_or(c->program, inside, in_range(c, x->bits, low, high));
    }
    const irv_row outside = irv_lane_not(c->program, inside);
    if (c->rules.bad_metadata_is_ub)
      undefined_if(c, irv_lane_and(c->program, outside, irv_lane_not(c->program, x->poison)));
    else
      x->poison = irv_lane_or(c->program, x->poison, outside);
  }
}

// The other function attributes hold of any code that this path takes.
static bool claims_too_much(const irv_attr_list *attrs, bool is_definition) {
  const irv_attr_set *set = irv_attrs_of_function(attrs);
  return irv_attr_has(set, IRV_ATTR_NORETURN) || irv_attr_has(set, IRV_ATTR_NAKED) ||
         (is_definition && (irv_attr_has(set, IRV_ATTR_SPECULATABLE) ||
                            irv_attr_has(set, IRV_ATTR_NOCREATEUNDEFORPOISON)));
}

static fields arithmetic(compiler *c, const irv_inst *inst) {
  const bool is_call = inst->op.code == IRV_OP_CALL;
  const irv_function *callee = is_call ? irv_call_function(inst) : NULL;
  const irv_attr_list *own = inst->op.attrs;
  const irv_attr_list *declared = callee ? callee->global.props.attrs : NULL;
  const size_t count = is_call ? irv_call_num_arguments(inst) : inst->value.num_operands;
  irv_lane_operation operation = {inst};
  c->declined |= !count || count > IRV_COUNT_OF(operation.args) || inst->op.bundles ||
                 inst->op.calling_convention || claims_too_much(own, true) ||
                 claims_too_much(declared, false);
  for (size_t i = 0; i < count && !c->declined; i++) {
    fields x = operand(c, inst, i);
    apply_attributes(c, irv_attrs_of_parameter(own, i), irv_attrs_of_parameter(declared, i), &x);
    operation.args[i] = x.items[0];
  }
  c->declined = c->declined || !irv_lane_compute(c->program, &operation);
  fields result = {{operation.result[0], operation.result[1]}};
  if (c->declined) return result;
  undefined_if(c, operation.undefined);
  apply_metadata(c, inst, &result.items[0]);
  apply_attributes(c, irv_attrs_of_result(own), irv_attrs_of_result(declared), &result);
  return result;
}

// Returns where the terminator of `from` leads to `to`.
static irv_row edge(compiler *c, const irv_block *from, const irv_block *to) {
  irv_lane_program *p = c->program;
  const irv_inst *last = from->last;
  const irv_row reached = c->reached[from->value.index];
  if (reached == IRV_ROW_FALSE || last->value.num_operands == 1) return reached;
  const irv_row x = operand(c, last, 0).items[0].bits;
  irv_row taken = irv_inst_successor(last, 0) == to;
  if (last->op.code == IRV_OP_BR)
    taken = irv_lane_select(p, x, taken, irv_inst_successor(last, 1) == to);
  for (size_t i = 0; last->op.code == IRV_OP_SWITCH && i < irv_switch_count(last); i++) {
    const irv_row label = constant(c, irv_switch_value(last, i)).bits;
    const irv_row equal = irv_lane_emit(p, IRV_LANE_EQ, 64, x, label);
    taken = irv_lane_select(p, equal, irv_switch_block(last, i) == to, taken);
  }
  return irv_lane_and(p, reached, taken);
}

static fields phi(compiler *c, const irv_inst *inst) {
  fields result = {0};
  for (size_t i = 0; i < irv_phi_count(inst); i++) {
    if (!irv_cfg_reaches(&c->cfg, irv_phi_block(inst, i))) continue;
    const irv_row taken = edge(c, irv_phi_block(inst, i), inst->block);
    result = pick(c, taken, value_of(c, irv_phi_value(inst, i)), result);
  }
  return result;
}

static fields freeze(compiler *c, const irv_inst *inst) {
  fields x = operand(c, inst, 0);
  const irv_row poison = x.items[0].poison;
  c->declined |= !is_word(inst->value.type);
  if (poison == IRV_ROW_FALSE) return x;
  const irv_row choice = irv_lane_input(c->program);
  IRV_PUSH(c->side->choices, (irv_lane_choice){inst, choice});
  c->side->chose =
      irv_lane_or(c->program, c->side->chose, irv_lane_and(c->program, c->here, poison));
  return (fields){{{irv_lane_select(c->program, poison, choice, x.items[0].bits), IRV_ROW_FALSE}}};
}

static fields selection(compiler *c, const irv_inst *inst) {
  const irv_lane_value condition = operand(c, inst, 0).items[0];
  const fields then = operand(c, inst, 1);
  fields result = pick(c, condition.bits, then, operand(c, inst, 2));
  for (size_t i = 0; i < (is_word(inst->value.type) ? 1 : IRV_LANE_FIELDS); i++)
    result.items[i].poison = irv_lane_or(c->program, result.items[i].poison, condition.poison);
  return result;
}

static void leave(compiler *c, const irv_inst *inst) {
  if (!inst->value.num_operands) return;
  fields x = operand(c, inst, 0);
  apply_attributes(c, irv_attrs_of_result(c->function->global.props.attrs), NULL, &x);
  irv_lane_value *result = c->side->result;
  x = pick(c, c->here, x, (fields){{result[0], result[1]}});
  for (size_t i = 0; i < IRV_LANE_FIELDS; i++) result[i] = x.items[i];
}

static void branch(compiler *c, const irv_inst *inst) {
  if (inst->value.num_operands > 1) require_defined(c, operand(c, inst, 0));
  const uint32_t order = irv_cfg_at(&c->cfg, inst->block)->order;
  for (size_t i = 0; i < irv_inst_num_successors(inst) && !c->declined; i++) {
    const irv_block *to = irv_inst_successor(inst, i);
    c->declined |= irv_cfg_at(&c->cfg, to)->order <= order;
    irv_row *reached = &c->reached[to->value.index];
    *reached = irv_lane_or(c->program, *reached, edge(c, inst->block, to));
  }
}

static fields instruction(compiler *c, const irv_inst *inst) {
  fields result = {0};
  switch (inst->op.code) {
  case IRV_OP_RET: leave(c, inst); break;
  case IRV_OP_BR:
  case IRV_OP_SWITCH: branch(c, inst); break;
  case IRV_OP_UNREACHABLE: undefined_if(c, IRV_ROW_TRUE); break;
  case IRV_OP_STORE:
    c->declined |= irv_inst_operand(inst, 1)->kind != IRV_VALUE_POISON || inst->op.flags ||
                   !is_word(irv_inst_operand(inst, 0)->type);
    undefined_if(c, IRV_ROW_TRUE);
    break;
  case IRV_OP_PHI: result = phi(c, inst); break;
  case IRV_OP_SELECT: result = selection(c, inst); break;
  case IRV_OP_FREEZE: result = freeze(c, inst); break;
  case IRV_OP_EXTRACTVALUE:
    result = operand(c, inst, 0);
    if (!c->declined) result = (fields){{result.items[inst->op.indices->items[0]]}};
    break;
  case IRV_OP_INSERTVALUE:
    result = operand(c, inst, 0);
    result.items[inst->op.indices->items[0]] = operand(c, inst, 1).items[0];
    break;
  default: return arithmetic(c, inst);
  }
  apply_metadata(c, inst, &result.items[0]);
  return result;
}

bool irv_lane_compile(irv_lane_program *program, const irv_function *function,
                      const irv_lane_value *arguments, unsigned llvm, irv_lane_side *side) {
  const irv_attr_list *attrs = function->global.props.attrs;
  irv_function_number(function);
  if (function->num_values > MAX_VALUES || claims_too_much(attrs, true) ||
      !fits(irv_function_type(function)->element))
    return false;
  for (size_t i = 0; i < IRV_NUM_FUNCTION_OPERANDS; i++)
    if (irv_operand(irv_function_value(function), i)) return false;
  side->choices.count = 0;
  *side = (irv_lane_side){.choices = side->choices, .reached = side->reached};
  compiler c = {program, side, function, irv_llvm_rules_of(llvm), irv_cfg_build(function)};
  c.values = IRV_NEW_ARRAY(fields, function->num_values);
  side->reached.count = 0;
  for (size_t i = 0; i < function->num_blocks; i++) IRV_PUSH(side->reached, IRV_ROW_FALSE);
  c.reached = side->reached.items;
  c.here = c.reached[0] = IRV_ROW_TRUE;
  for (size_t i = 0; i < function->num_arguments; i++) {
    c.values[i].items[0] = arguments[i];
    apply_attributes(&c, irv_attrs_of_parameter(attrs, i), NULL, &c.values[i]);
  }
  for (size_t i = 0; i < c.cfg.num_reachable && !c.declined; i++) {
    c.here = c.reached[c.cfg.order[i]->value.index];
    IRV_FOR_EACH_INST (inst, c.cfg.order[i]) {
      c.declined |= !fits(inst->value.type) || inst->value.num_operands > MAX_VALUES / 4;
      if (!c.declined) c.values[inst->value.index] = instruction(&c, inst);
    }
  }
  free(c.values);
  irv_cfg_free(&c.cfg);
  return !c.declined;
}
