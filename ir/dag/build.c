// Building a block's DAG.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/dag/make.h"
#include "ir/dag/phases.h"
#include "ir/dag/query.h"

// A wider token factor would make each change to one of its loads cost too much.
enum { MAX_PARALLEL_LOADS = 64, MAX_OPERANDS = 4 };

typedef struct builder {
  irv_dag *dag;
  irv_map indices;                         // from an instruction to its place in `values`
  IRV_VEC(irv_dag_value) values;           // by order - 1; for a pair, its first result
  irv_dag_value chain;                     // the last side effect
  irv_dag_value loads[MAX_PARALLEL_LOADS]; // the chains of the simple loads since
  size_t num_loads;
} builder;

irv_inst *irv_dag_first_inst(const irv_block *block) {
  irv_inst *inst = irv_block_first_non_phi(block);
  return irv_opcode_has(inst->op.code, IRV_TRAIT_PAD) && inst->next ? inst->next : inst;
}

static irv_dag_value value_of(builder *b, irv_value *value) {
  const irv_map_entry *entry = irv_map_find(&b->indices, value);
  return entry ? b->values.items[entry->number] : irv_dag_leaf(b->dag, value);
}

// Returns a chain after everything so far.
static irv_dag_value flush_loads(builder *b) {
  if (b->num_loads) b->chain = irv_dag_token_factor(b->dag, b->loads, b->num_loads);
  b->num_loads = 0;
  return b->chain;
}

static irv_dag_node *sequence(builder *b, irv_dag_node *node) {
  b->chain = irv_dag_chain_out(node);
  return node;
}

static bool is_modelled_type(const irv_type *type) {
  if (irv_type_is_int(type)) return irv_dag_words_in(type) <= IRV_DAG_MAX_WORDS;
  return irv_type_is_float(type) || irv_type_is_pointer(type);
}

// A node with two values has no struct, so each user must pick one, in this block.
static bool is_only_taken_apart(const irv_inst *inst) {
  IRV_FOR_EACH_USE (use, &inst->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (user->op.code != IRV_OP_EXTRACTVALUE || user->block != inst->block) return false;
  }
  return true;
}

// Nodes have no room for attributes, nor for facts that could make moving them wrong.
static bool is_plain_call(const irv_inst *call) {
  const irv_attr_list *declared = irv_call_function(call)->global.props.attrs;
  if (declared && declared->result) return false;
  for (size_t i = 0; declared && i < declared->num_parameters; i++) {
    const irv_attr_set *set = declared->parameters[i];
    if (set && set->count > (irv_attr_has(set, IRV_ATTR_IMMARG) ? 1 : 0)) return false;
  }
  return !call->op.attrs && !call->op.bundles && !call->op.calling_convention &&
         call->op.tail != IRV_TAIL_MUST;
}

static bool states_facts(const irv_inst *inst) {
  for (const irv_attachment *each = inst->attachments; each; each = each->next)
    if (irv_md_kind_role(each->kind) == IRV_ROLE_FACT) return true;
  return false;
}

static uint32_t count_inputs(const irv_inst *inst) {
  return inst->value.num_operands - (inst->op.code == IRV_OP_CALL);
}

static bool find_opcode(const irv_inst *inst, irv_dag_opcode *opcode) {
  if (!irv_dag_opcode_for(inst->op.code, irv_inst_intrinsic(inst), opcode)) return false;
  if (inst->op.code == IRV_OP_CALL && !(irv_call_function(inst) && is_plain_call(inst)))
    return false;
  if (!irv_dag_opcode_has(*opcode, IRV_DAG_TRAIT_MEMORY) && states_facts(inst)) return false;
  for (size_t i = 0; i < count_inputs(inst); i++)
    if (!is_modelled_type(irv_inst_operand(inst, i)->type)) return false;
  const irv_type *type = inst->value.type;
  if (irv_dag_signature(*opcode)[1] == 'b') return is_only_taken_apart(inst);
  return irv_type_is_void(type) || is_modelled_type(type);
}

static irv_dag_node *build_opaque(builder *b, irv_inst *inst) {
  irv_dag *dag = b->dag;
  IRV_VEC(irv_dag_value) operands = {0};
  IRV_PUSH(operands, flush_loads(b));
  for (size_t i = 0; i < inst->value.num_operands; i++)
    IRV_PUSH(operands, value_of(b, irv_inst_operand(inst, i)));
  const irv_type *types[] = {inst->value.type, dag->chain};
  irv_dag_node *node = irv_dag_get(
      dag, &(irv_dag_spec){irv_inst_is_call(inst) ? IRV_DAG_CALL : IRV_DAG_OPAQUE,
                           irv_dag_types_get(dag, types, irv_type_is_void(types[0]) ? 1 : 2),
                           operands.items,
                           operands.count,
                           {&inst->value}});
  IRV_VEC_FREE(operands);
  return sequence(b, node);
}

static irv_dag_node *build_load(builder *b, const irv_inst *inst, irv_dag_access *access) {
  const bool is_simple = !inst->op.flags && !inst->op.ordering;
  access->chain = is_simple && b->num_loads < MAX_PARALLEL_LOADS ? b->chain : flush_loads(b);
  access->attrs.type = inst->value.type;
  irv_dag_node *load = irv_dag_load(b->dag, inst->value.type, access);
  if (!is_simple) return sequence(b, load);
  if (load->site.origin == inst) b->loads[b->num_loads++] = irv_dag_chain_out(load);
  return load;
}

static irv_dag_node *build_access(builder *b, const irv_inst *inst) {
  const irv_operation *op = &inst->op;
  irv_value *pointer = irv_inst_operand(inst, op->code == IRV_OP_STORE);
  irv_dag_access access = {.base = value_of(b, pointer),
                           .attrs = {.source = pointer,
                                     .flags = op->flags,
                                     .align = op->align,
                                     .ordering = op->ordering,
                                     .failure_ordering = op->failure_ordering,
                                     .scope = op->scope,
                                     .rmw = op->rmw}};
  if (op->code == IRV_OP_LOAD) return build_load(b, inst, &access);
  irv_dag_value values[2] = {value_of(b, irv_inst_operand(inst, op->code != IRV_OP_STORE))};
  if (op->code == IRV_OP_CMPXCHG) values[1] = value_of(b, irv_inst_operand(inst, 2));
  access.chain = flush_loads(b);
  access.attrs.type = irv_dag_type(values[0]);
  return sequence(b, op->code == IRV_OP_STORE
                         ? irv_dag_store(b->dag, values[0], &access)
                         : irv_dag_atomic(b->dag, values, values[1].node ? 2 : 1, &access));
}

// A GEP with several indices is modelled if they are constants that add up to a modest offset.
static bool find_offset(const irv_layout *layout, const irv_inst *gep, int64_t *offset) {
  const uint32_t bits = irv_layout_pointer(layout, gep->value.type->address_space)->index_bits;
  const irv_type *type = gep->op.type;
  if (type->has_scalable || bits < 32) return false;
  *offset = 0;
  for (size_t i = 1; i < gep->value.num_operands; i++) {
    const irv_value *operand = irv_inst_operand(gep, i);
    int64_t index;
    if (!irv_const_to_int(operand, &index) || index < INT16_MIN || index > INT16_MAX) return false;
    const bool is_field = i > 1 && type->kind == IRV_TYPE_STRUCT;
    if (i > 1 && irv_type_is_vector(type)) return false;
    const uint64_t field = is_field ? irv_layout_field_offset(layout, type, (size_t)index) : 0;
    if (i > 1) type = irv_gep_step(type, operand);
    const uint64_t size = is_field ? field : irv_layout_alloc_size(layout, type);
    if (size > INT32_MAX) return false;
    *offset += is_field ? (int64_t)size : index * (int64_t)size;
    if (*offset < INT32_MIN || *offset > INT32_MAX) return false;
  }
  return true;
}

static irv_dag_node *build_constant_gep(builder *b, irv_inst *inst) {
  irv_dag *dag = b->dag;
  int64_t offset;
  if (!find_offset(dag->layout, inst, &offset)) return build_opaque(b, inst);
  const irv_type *type = inst->value.type;
  const uint32_t bits = irv_layout_pointer(dag->layout, type->address_space)->index_bits;
  const irv_dag_value operands[] = {
      value_of(b, irv_inst_operand(inst, 0)),
      irv_dag_constant(dag, irv_type_int(dag->context, bits), offset)};
  const irv_dag_attrs attrs = {.type = irv_type_int(dag->context, 8), .flags = inst->op.flags};
  return irv_dag_make(dag, IRV_DAG_PTRADD, type, operands, 2, &attrs).node;
}

static irv_dag_node *build_operation(builder *b, const irv_inst *inst, irv_dag_opcode opcode) {
  irv_dag_value operands[MAX_OPERANDS];
  size_t count = 0;
  if (irv_opcode_has(inst->op.code, IRV_TRAIT_DIVIDES)) operands[count++] = b->chain;
  for (size_t i = 0; i < count_inputs(inst); i++)
    operands[count++] = value_of(b, irv_inst_operand(inst, i));
  if (irv_type_is_aggregate(inst->value.type))
    return irv_dag_make_pair(b->dag, opcode, b->dag->bit, operands, count);
  const irv_dag_attrs attrs = {.type = opcode == IRV_DAG_PTRADD ? inst->op.type : NULL,
                               .flags = inst->op.flags,
                               .predicate = inst->op.predicate};
  return irv_dag_make(b->dag, opcode, inst->value.type, operands, count, &attrs).node;
}

static irv_dag_value build_inst(builder *b, irv_inst *inst) {
  if (inst->op.code == IRV_OP_EXTRACTVALUE) {
    const irv_dag_value pair = value_of(b, irv_inst_operand(inst, 0));
    if (!irv_type_is_aggregate(irv_dag_type(pair)))
      return irv_dag_result(pair.node, inst->op.indices->items[0]);
  }
  irv_dag_opcode opcode;
  irv_dag_node *node;
  if (!find_opcode(inst, &opcode))
    node = build_opaque(b, inst);
  else if (irv_dag_opcode_has(opcode, IRV_DAG_TRAIT_MEMORY))
    node = build_access(b, inst);
  else if (opcode == IRV_DAG_PTRADD && inst->value.num_operands != 2)
    node = build_constant_gep(b, inst);
  else
    node = build_operation(b, inst, opcode);
  if (node->site.origin == inst) node->intact = true;
  return irv_dag_result(node, 0);
}

static bool is_needed_elsewhere(const irv_inst *inst) {
  IRV_FOR_EACH_USE (use, &inst->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (user->block != inst->block || user->op.code == IRV_OP_PHI) return true;
  }
  return false;
}

static void build_exports(builder *b, irv_inst *first) {
  size_t index = 0;
  for (irv_inst *inst = first; inst->next; inst = inst->next, index++) {
    if (!is_needed_elsewhere(inst)) continue;
    const irv_dag_value operands[] = {flush_loads(b), b->values.items[index]};
    b->chain = irv_dag_make(b->dag, IRV_DAG_EXPORT, b->dag->chain, operands, 2,
                            &(irv_dag_attrs){&inst->value});
  }
}

void irv_dag_build(irv_dag *dag, irv_block *block) {
  irv_dag_clear(dag);
  dag->block = block;
  builder b = {dag, .chain = irv_dag_label(dag, irv_dag_entry(dag), block)};
  irv_inst *first = irv_dag_first_inst(block);
  irv_md_node *location = irv_attachment_get(&first->value, IRV_KIND_DBG);
  if (location) b.chain = irv_dag_stop_point(dag, b.chain, location);
  for (irv_inst *inst = first; inst; inst = inst->next) {
    dag->site = (irv_dag_site){(uint32_t)b.values.count + 1, inst,
                               irv_attachment_get(&inst->value, IRV_KIND_DBG)};
    if (!inst->next) build_exports(&b, first);
    const irv_dag_value value = build_inst(&b, inst);
    if (inst->value.has_handle && irv_dag_type(value) == inst->value.type)
      irv_dag_watch_add(dag, inst, value);
    irv_map_at(&b.indices, &inst->value)->number = b.values.count;
    IRV_PUSH(b.values, value);
  }
  irv_dag_set_root(dag, b.chain);
  irv_dag_remove_all_dead(dag);
  dag->stage = IRV_DAG_BUILT;
  irv_map_free(&b.indices);
  IRV_VEC_FREE(b.values);
}
