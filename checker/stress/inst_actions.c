// Actions that make, place, change and erase instructions and debug records.
#include "checker/stress/actions.h"

#include "ir/analysis/cfg.h"

static irv_entity *block_of(const irv_stress_state *s, const irv_entity *inst) {
  return irv_state_entity(s, ((const irv_inst *)inst->address)->block);
}

// Returns the index in its block of the first record that stands before an instruction.
static size_t place_of(const irv_entity *block, const irv_entity *inst) {
  size_t index = irv_entity_index_of(block, inst);
  while (index && block->edges.items[index - 1].to->shape.sort == IRV_SORT_RECORD) index--;
  return index;
}

static void model_insert(irv_stress_state *s, irv_entity *inst, const irv_entity *before) {
  irv_entity *block = block_of(s, before);
  irv_entity_insert(block, place_of(block, before), IRV_EDGE_PART, inst);
}

void irv_shadow_erase_inst(irv_stress_state *s, irv_entity *inst) {
  irv_shadow_mark_dependents(&s->model, inst);
  irv_shadow_erase_marked(&s->model);
}

static bool available(const irv_cfg *cfg, const irv_value *value, const irv_inst *at) {
  return !irv_is_local(value) ||
         (irv_value_function(value) == cfg->function && irv_dominates_inst(cfg, value, at));
}

// Makes an instruction in the library, and tells the model what it must hold.
static void create(irv_stress_state *s, const irv_operation *op, const irv_type *type,
                   irv_entity *const *operands, size_t count) {
  irv_value *values[2];
  for (size_t i = 0; i < count; i++) values[i] = operands[i]->address;
  irv_inst *inst = irv_inst_create(irv_before(s->arg[0]->address), op, type, values, count);
  const irv_shape shape = irv_view((irv_object){inst, IRV_SORT_VALUE}, &s->model.view);
  s->made = irv_bound(irv_shadow_get(&s->model, shape, operands, count), inst);
  model_insert(s, s->made, s->arg[0]);
}

bool irv_act_create_inst(void *state, const uint32_t *arguments) {
  static const irv_opcode arithmetic[] = {IRV_OP_ADD, IRV_OP_MUL, IRV_OP_XOR, IRV_OP_SHL};
  irv_stress_state *s = state;
  const irv_inst *before = s->arg[0]->address;
  if (!irv_state_has_room(s)) return false;
  irv_cfg cfg = irv_cfg_build(before->block->function);
  const bool defined =
      available(&cfg, s->arg[1]->address, before) && available(&cfg, s->arg[2]->address, before);
  irv_cfg_free(&cfg);
  if (!defined) return false;
  const uint32_t choice = arguments[3];
  const irv_type *type = s->arg[1]->shape.type;
  irv_operation op = {IRV_OP_FREEZE};
  if (irv_type_is_int_like(type)) {
    op.code = arithmetic[choice % IRV_COUNT_OF(arithmetic)];
  } else if (irv_type_is_pointer(type)) {
    op = (irv_operation){choice % 3 ? IRV_OP_LOAD : IRV_OP_STORE, .align = irv_align_of_bytes(4)};
    if (choice % 3 == 0) type = irv_type_simple(s->context, IRV_TYPE_VOID);
    if (choice % 3 == 1) type = irv_type_int(s->context, 32);
  }
  create(s, &op, type, &s->arg[1], irv_opcodes[op.code].min_operands);
  irv_state_name(s, s->made, choice / 12);
  return true;
}

bool irv_act_call_with_metadata(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  const irv_function *keep = irv_module_find_function(s->module, IRV_KEEP_INTRINSIC);
  if (!keep || !s->arg[1] || !irv_state_has_room(s)) return false;
  irv_entity *md = irv_state_as_md(s, s->arg[1]);
  irv_value *wrapper = irv_md_as_value(s->context, md->address);
  const irv_shape shape = {.type = wrapper->type, .kind = IRV_VALUE_METADATA, .uniqued = true};
  irv_entity *const operands[] = {irv_bound(irv_shadow_get(&s->model, shape, &md, 1), wrapper),
                                  irv_state_entity(s, keep)};
  const irv_operation op = {IRV_OP_CALL, .type = irv_function_type(keep)};
  create(s, &op, op.type->element, operands, 2);
  return true;
}

bool irv_act_clone_inst(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const irv_entity *original = s->arg[0];
  if (!irv_state_has_room(s)) return false;
  irv_entity *copy = s->made = irv_shadow_add(&s->model, original->shape);
  for (size_t i = 0; i < original->edges.count; i++)
    IRV_PUSH(copy->edges, original->edges.items[i]);
  model_insert(s, copy, original);
  irv_inst_insert(irv_bound(copy, irv_inst_clone(original->address))->address,
                  irv_before(original->address));
  copy->shape.name = NULL;
  if (arguments[1] % 2) irv_state_name(s, copy, arguments[1] / 2);
  return true;
}

static bool can_move(const irv_inst *inst, const irv_inst *before) {
  irv_cfg cfg = irv_cfg_build(inst->block->function);
  bool can = true;
  for (uint32_t i = 0; i < inst->value.num_operands; i++)
    can &= irv_inst_operand(inst, i) != &inst->value &&
           available(&cfg, irv_inst_operand(inst, i), before);
  IRV_FOR_EACH_USE (use, &inst->value)
    can &= use->user == &before->value || irv_dominates_use(&cfg, &before->value, use);
  irv_cfg_free(&cfg);
  return can;
}

bool irv_act_move_inst(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_inst *inst = s->arg[0]->address;
  irv_inst *before = s->arg[1]->address;
  if (inst == before || inst->op.code == IRV_OP_PHI || !can_move(inst, before)) return false;
  irv_entity *block = block_of(s, s->arg[0]);
  irv_entity_remove(block, irv_entity_index_of(block, s->arg[0]));
  model_insert(s, s->arg[0], s->arg[1]);
  if (arguments[2] % 2) {
    irv_inst_move(inst, irv_before(before));
  } else {
    irv_inst_remove(inst);
    irv_inst_insert(inst, irv_before(before));
  }
  return true;
}

bool irv_act_erase_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  if (s->arg[0]->uses) return false;
  irv_shadow_erase_inst(s, s->arg[0]);
  irv_inst_erase(s->arg[0]->address);
  return true;
}

// Prefers an instruction that metadata names.
void irv_steer_erase_inst(void *state, irv_rng *rng, uint32_t *arguments) {
  for (int draw = 0; draw < 4; draw++) {
    const irv_entity *inst = irv_state_any(state, rng, 'l', NULL);
    if (!inst || inst->uses) continue;
    arguments[0] = inst->id;
    if (((const irv_value *)inst->address)->has_handle) return;
  }
}

static bool edge_is_repeated(const irv_inst *phi, uint32_t entry) {
  for (uint32_t i = 0; i < irv_phi_count(phi); i++)
    if (i != entry && irv_phi_block(phi, i) == irv_phi_block(phi, entry)) return true;
  return false;
}

bool irv_act_set_operand(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_inst *inst = s->arg[0]->address;
  irv_value *value = s->arg[1]->address;
  if (!inst->value.num_operands) return false;
  const uint32_t index = s->index = arguments[2] % inst->value.num_operands;
  if (!irv_operand_is_plain(inst, index) || irv_inst_operand(inst, index)->type != value->type ||
      (inst->op.code == IRV_OP_PHI && edge_is_repeated(inst, index / 2)))
    return false;
  irv_cfg cfg = irv_cfg_build(inst->block->function);
  const bool defined = irv_dominates_use(&cfg, value, &inst->value.operands[index]);
  irv_cfg_free(&cfg);
  if (!defined) return false;
  s->arg[0]->edges.items[index].to = s->arg[1];
  irv_set_operand(&inst->value, index, value);
  return true;
}

// Draws the value from those of the operand's type.
void irv_steer_set_operand(void *state, irv_rng *rng, uint32_t *arguments) {
  const irv_entity *inst = irv_state_by_id(state, arguments[0]);
  const uint32_t count = inst ? ((const irv_value *)inst->address)->num_operands : 0;
  if (!count) return;
  const irv_entity *value =
      irv_state_any(state, rng, 't', inst->edges.items[arguments[2] % count].to);
  if (value) arguments[1] = value->id;
}

bool irv_act_set_flags(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_inst *inst = s->arg[0]->address;
  const irv_flags allowed = irv_opcodes[inst->op.code].flags;
  if (irv_inst_takes_fast_math(inst)) {
    s->arg[0]->shape.flags = arguments[1] & IRV_FLAGS_FAST;
    irv_inst_set_fast_math(inst, arguments[1] & IRV_FLAGS_FAST);
  } else if (allowed && irv_opcodes[inst->op.code].form == IRV_FORM_BINARY) {
    s->arg[0]->shape.flags = inst->op.flags = arguments[1] & allowed;
  } else {
    return false;
  }
  return true;
}

// What lists a global, as !llvm.used does, or a comdat, may need its name.
bool irv_act_rename(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const irv_global *global = irv_as_global(s->arg[0]->address);
  if (global && (global->props.comdat || arguments[1] % 6 == 0)) return false;
  irv_state_name(s, s->arg[0], arguments[1]);
  return true;
}

bool irv_act_rotate_phi(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_inst *phi = s->arg[0]->address;
  if (phi->op.code != IRV_OP_PHI || !irv_phi_count(phi)) return false;
  for (int part = 0; part < 2; part++) {
    irv_entity_append(s->arg[0], IRV_EDGE_OPERAND, s->arg[0]->edges.items[0].to);
    irv_entity_remove(s->arg[0], 0);
  }
  irv_phi_add(phi, irv_phi_value(phi, 0), irv_phi_block(phi, 0));
  irv_inst_remove_operands(phi, 0, 2);
  return true;
}

void irv_steer_rotate_phi(void *state, irv_rng *rng, uint32_t *arguments) {
  const irv_entity *block = irv_state_any(state, rng, 'b', NULL);
  if (block) arguments[0] = block->edges.items[0].to->id;
}

bool irv_act_split_block(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_inst *first = s->arg[0]->address;
  irv_block *block = first->block;
  if (!irv_state_has_room(s)) return false;
  irv_entity *head = block_of(s, s->arg[0]);
  irv_entity *tail = irv_shadow_add(&s->model, head->shape);
  tail->shape.name = NULL;
  for (const size_t index = place_of(head, s->arg[0]); index < head->edges.count;) {
    IRV_PUSH(tail->edges, head->edges.items[index]);
    irv_entity_remove(head, index);
  }
  irv_entity *function = irv_state_entity(s, block->function);
  irv_entity_insert(function, irv_entity_index_of(function, head) + 1, IRV_EDGE_PART, tail);
  for (size_t i = 0; i < s->model.all.count; i++) {
    const irv_entity *phi = s->model.all.items[i];
    if (!irv_entity_is_value(phi, IRV_VALUE_INST) || phi->shape.detail != IRV_OP_PHI) continue;
    for (size_t k = 0; k < phi->edges.count; k++)
      if (phi->edges.items[k].to == head) phi->edges.items[k].to = tail;
  }
  irv_value *target = &irv_block_split(first)->value;
  const irv_inst *branch = irv_inst_create(irv_at_end(block), &(irv_operation){IRV_OP_BR},
                                           irv_type_simple(s->context, IRV_TYPE_VOID), &target, 1);
  const irv_shape shape = irv_view((irv_object){(void *)branch, IRV_SORT_VALUE}, &s->model.view);
  irv_entity_append(head, IRV_EDGE_PART, irv_shadow_get(&s->model, shape, &tail, 1));
  return true;
}

// Returns the list that holds a record, and stores its instruction.
static irv_record **list_of(const irv_stress_state *s, const irv_entity *record,
                            irv_entity **inst) {
  for (size_t i = 0;; i++) {
    *inst = s->model.all.items[i];
    if (!irv_entity_is_value(*inst, IRV_VALUE_INST)) continue;
    irv_record **list = &((irv_inst *)(*inst)->address)->records;
    for (const irv_record *each = *list; each; each = each->next)
      if (each == record->address) return list;
  }
}

// Describes the variable of another record in the function, by a value or a list of it.
bool irv_act_add_record(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const irv_entity *like = s->arg[0];
  irv_inst *before = s->arg[1]->address;
  irv_entity *other;
  list_of(s, like, &other);
  if (like->shape.kind != IRV_RECORD_VALUE || !irv_state_has_room(s) ||
      irv_value_function(other->address) != before->block->function)
    return false;
  irv_entity *fields[IRV_RECORD_EXPRESSION + 1];
  irv_md *mds[IRV_RECORD_EXPRESSION + 1];
  for (size_t i = 0; i < IRV_COUNT_OF(fields); i++) fields[i] = like->edges.items[i].to;
  irv_entity *operand = irv_state_as_md(s, s->arg[2]);
  if (arguments[3] % 2) {
    irv_md *handle = operand->address;
    const irv_shape shape = {.sort = IRV_SORT_METADATA,
                             .kind = IRV_MD_NODE,
                             .detail = IRV_NODE_ARG_LIST,
                             .uniqued = true};
    const irv_node_spec spec = {IRV_NODE_ARG_LIST, &handle, 1};
    operand = irv_bound(irv_shadow_get(&s->model, shape, &operand, 1),
                        irv_node_get(s->context, &spec, IRV_UNIQUED));
  }
  fields[IRV_RECORD_OPERAND] = operand;
  for (size_t i = 0; i < IRV_COUNT_OF(fields); i++) mds[i] = fields[i]->address;
  irv_entity *block = block_of(s, s->arg[1]);
  irv_entity_insert(block, irv_entity_index_of(block, s->arg[1]), IRV_EDGE_PART,
                    irv_shadow_get(&s->model, like->shape, fields, IRV_COUNT_OF(fields)));
  irv_record_append(s->context, &before->records, IRV_RECORD_VALUE, mds);
  return true;
}

bool irv_act_erase_record(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_entity *inst;
  irv_record **list = list_of(s, s->arg[0], &inst);
  irv_entity *block = block_of(s, inst);
  irv_entity_remove(block, irv_entity_index_of(block, s->arg[0]));
  irv_record_erase(s->context, list, s->arg[0]->address);
  return true;
}
