// Edits of control flow: edges that lead elsewhere, and new exits, conditions and loops.
#include "generator/mutations/editor.h"

enum { MOST_TARGETS = 8 };

// Gives each phi of `to` an entry for a new edge. A block that is a predecessor already keeps its
// values; any other brings a constant.
static void add_edge(irv_block *from, irv_block *to) {
  for (irv_inst *phi = to->first; phi->op.code == IRV_OP_PHI; phi = phi->next) {
    const irv_type *type = phi->value.type;
    irv_value *value = irv_phi_value_from(phi, from);
    if (!value) value = irv_type_is_int_like(type) ? irv_const_int(type, 5) : irv_const_null(type);
    irv_phi_add(phi, value, from);
  }
}

static void redirect(irv_inst *branch, uint32_t index, irv_block *to) {
  irv_block *old = irv_inst_successor(branch, index);
  add_edge(branch->block, to);
  irv_block_remove_incoming(old, branch->block);
  irv_set_operand(&branch->value, irv_inst_successor_operand(branch, index), &to->value);
}

static irv_block *unreachable_block(irv_editor *e) {
  irv_block *block = irv_block_append(e->function, "never");
  irv_build_unreachable(irv_at_end(block));
  return block;
}

static void split_edge(irv_editor *e, uint32_t index) {
  irv_inst *branch = e->inst;
  irv_block *to = irv_inst_successor(branch, index),
            *between = irv_block_append(e->function, "edge");
  irv_build_br(irv_at_end(between), to);
  for (irv_inst *phi = to->first; phi->op.code == IRV_OP_PHI; phi = phi->next)
    irv_phi_add(phi, irv_phi_value_from(phi, branch->block), between);
  redirect(branch, index, between);
}

static irv_value *new_condition(irv_editor *e) {
  return irv_new_input(e, irv_type_int(e->context, 1), e->inst);
}

static void add_second_successor(irv_editor *e, irv_block *to) {
  irv_inst *jump = e->inst;
  add_edge(jump->block, to);
  irv_value *condition = new_condition(e);
  irv_build_cond_br(irv_before(jump), condition, irv_inst_successor(jump, 0), to);
  irv_inst_erase(jump);
}

// Two of its cases share the edge's target, so that a phi there names one block twice.
static void branch_to_switch(irv_editor *e) {
  irv_inst *branch = e->inst;
  const irv_type *type = irv_type_int(e->context, 8);
  irv_value *selector = irv_new_input(e, type, branch);
  irv_block *taken = irv_inst_successor(branch, 0);
  irv_inst *choice =
      irv_as_inst(irv_build_switch(irv_before(branch), selector, irv_inst_successor(branch, 1)));
  irv_switch_add(choice, irv_const_int(type, 0), taken);
  irv_switch_add(choice, irv_const_int(type, 1), taken);
  add_edge(branch->block, taken);
  irv_inst_erase(branch);
}

static bool offer_cases(irv_editor *e) {
  irv_inst *inst = e->inst;
  const uint32_t count = irv_switch_count(inst);
  for (uint32_t i = 0; i < IRV_MIN(count, 2 * MOST_TARGETS); i++)
    IRV_OFFER(e, irv_block_remove_incoming(irv_switch_block(inst, i), inst->block),
              irv_inst_remove_operands(inst, 2 * i + 2, 2));
  static const int64_t steps[] = {1, 2, 64, -1};
  irv_gen_bits last;
  if (!count || !irv_is_plain_int(irv_switch_value(inst, count - 1), &last)) return false;
  irv_block *to = irv_switch_block(inst, 0);
  for (size_t i = 0; i < IRV_COUNT_OF(steps); i++) {
    const irv_gen_bits number = steps[i] < 0 ? (irv_gen_bits)-1 : last + (uint64_t)steps[i];
    IRV_OFFER(e, add_edge(inst->block, to),
              irv_switch_add(inst, irv_gen_exactly(irv_inst_operand(inst, 0)->type, number), to));
  }
  return false;
}

bool irv_edit_edges(irv_editor *e) {
  irv_inst *inst = e->inst;
  if (inst->op.code != IRV_OP_BR && inst->op.code != IRV_OP_SWITCH) return false;
  irv_block *targets[MOST_TARGETS];
  size_t count = 0;
  for (irv_block *block = e->function->first->next; block && count < MOST_TARGETS;
       block = block->next)
    if (!irv_opcode_has(irv_block_first_non_phi(block)->op.code, IRV_TRAIT_PAD))
      targets[count++] = block;
  const uint32_t successors = irv_inst_num_successors(inst);
  for (uint32_t i = 0; i < IRV_MIN(successors, MOST_TARGETS); i++) {
    for (size_t k = 0; k < count; k++)
      if (targets[k] != irv_inst_successor(inst, i)) IRV_OFFER(e, redirect(inst, i, targets[k]));
    IRV_OFFER(e, split_edge(e, i));
    if (successors > 1) IRV_OFFER(e, redirect(inst, i, unreachable_block(e)));
  }
  if (inst->op.code == IRV_OP_SWITCH) return offer_cases(e);
  for (size_t k = 0; successors == 1 && k < count; k++)
    IRV_OFFER(e, add_second_successor(e, targets[k]));
  if (successors == 1) return false;
  irv_value *taken = irv_inst_operand(inst, 1);
  IRV_OFFER(e, irv_set_operand(&inst->value, 1, irv_inst_operand(inst, 2)),
            irv_set_operand(&inst->value, 2, taken));
  IRV_OFFER(e, branch_to_switch(e));
  return false;
}

// Returns a new condition: an input, or if `phi` is given, that it has reached one.
static irv_value *exit_condition(irv_editor *e, irv_inst *phi) {
  if (!phi) return new_condition(e);
  irv_value *bound = irv_new_input(e, phi->value.type, e->inst);
  return irv_build_compare(irv_before(e->inst), IRV_ICMP_EQ, 0, &phi->value, bound);
}

static void add_exit(irv_editor *e, irv_inst *phi) {
  irv_value *condition = exit_condition(e, phi);
  const irv_type *result = irv_function_type(e->function)->element;
  irv_block *head = e->inst->block, *rest = irv_block_split(e->inst),
            *out = irv_block_append(e->function, "early");
  irv_build_ret(irv_at_end(out), irv_type_is_void(result) ? NULL : irv_const_null(result));
  irv_build_cond_br(irv_at_end(head), condition, out, rest);
}

// The instruction runs only if an input says so. Otherwise its value is zero.
static void make_conditional(irv_editor *e) {
  irv_inst *inst = e->inst;
  irv_value *condition = new_condition(e);
  irv_block *head = inst->block, *body = irv_block_split(inst), *rest = irv_block_split(inst->next);
  irv_build_cond_br(irv_at_end(head), condition, body, rest);
  irv_build_br(irv_at_end(body), rest);
  if (!inst->value.uses) return;
  irv_value *phi = irv_build_phi(irv_before(rest->first), inst->value.type);
  irv_replace_all_uses(&inst->value, phi);
  irv_phi_add(irv_as_inst(phi), &inst->value, body);
  irv_phi_add(irv_as_inst(phi), irv_const_null(phi->type), head);
}

// A loop counts to an input. With a step of two it may miss it, and never end. With `holds`, the
// instruction is its body.
static void add_loop(irv_editor *e, int64_t step, bool holds) {
  irv_inst *inst = e->inst;
  const irv_type *type = irv_type_int(e->context, 4);
  irv_value *bound = irv_new_input(e, type, inst);
  irv_inst *after = holds ? inst->next : inst;
  irv_block *head = inst->block, *loop = irv_block_split(inst);
  irv_value *counter = irv_build_phi(irv_before(inst), type);
  irv_block *rest = irv_block_split(after);
  irv_build_br(irv_at_end(head), loop);
  irv_value *next =
      irv_build_binary(irv_at_end(loop), IRV_OP_ADD, 0, counter, irv_const_int(type, step));
  irv_value *goes_on = irv_build_compare(irv_at_end(loop), IRV_ICMP_NE, 0, next, bound);
  irv_build_cond_br(irv_at_end(loop), goes_on, loop, rest);
  irv_phi_add(irv_as_inst(counter), irv_const_null(type), head);
  irv_phi_add(irv_as_inst(counter), next, loop);
}

bool irv_may_invoke(const irv_function *function) {
  return !irv_operand(&function->global.value, IRV_FUNCTION_PERSONALITY);
}

void irv_call_to_invoke(irv_editor *e, irv_inst *call) {
  irv_module *module = e->function->global.module;
  const irv_type *word = irv_type_int(e->context, 32),
                 *result = irv_function_type(e->function)->element;
  irv_function *personality = irv_module_find_function(module, "__gxx_personality_v0");
  if (!personality)
    personality =
        irv_function_create(module, "__gxx_personality_v0", irv_type_function(word, NULL, 0, true));
  irv_set_operand(irv_function_value(e->function), IRV_FUNCTION_PERSONALITY,
                  irv_function_value(personality));
  irv_block *head = call->block, *rest = irv_block_split(call->next),
            *pad = irv_block_append(e->function, "caught");
  const irv_type *fields[] = {irv_type_pointer(e->context, 0), word};
  irv_inst_create(irv_at_end(pad), &(irv_operation){IRV_OP_LANDINGPAD, .flags = IRV_FLAG_CLEANUP},
                  irv_type_struct(e->context, fields, 2, false), NULL, 0);
  irv_build_ret(irv_at_end(pad), irv_type_is_void(result) ? NULL : irv_const_null(result));
  const irv_operation op = {IRV_OP_INVOKE, .type = call->op.type, .attrs = call->op.attrs,
                            .calling_convention = call->op.calling_convention};
  irv_inst *invoke = irv_inst_create(irv_at_end(head), &op, call->value.type, NULL, 0);
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++)
    irv_inst_append_operand(invoke, irv_inst_operand(call, i));
  irv_inst_append_operand(invoke, &rest->value);
  irv_inst_append_operand(invoke, &pad->value);
  irv_inst_append_operand(invoke, irv_call_callee(call));
  irv_supersede(call, &invoke->value);
}

bool irv_edit_flow(irv_editor *e) {
  irv_inst *inst = e->inst, *first = inst->block->first;
  if (!irv_is_open(inst) || inst->op.code == IRV_OP_ALLOCA) return false;
  const bool is_last = irv_inst_is_terminator(inst);
  IRV_OFFER(e, add_exit(e, NULL));
  if (first->op.code == IRV_OP_PHI && irv_type_is_int(first->value.type))
    IRV_OFFER(e, add_exit(e, first));
  if (!is_last) IRV_OFFER(e, make_conditional(e));
  if (!is_last) IRV_OFFER(e, add_loop(e, 1, true));
  if (inst->op.code == IRV_OP_CALL && !irv_inst_intrinsic(inst) && !inst->op.bundles &&
      !irv_as_inline_asm(irv_call_callee(inst)) && irv_may_invoke(e->function))
    IRV_OFFER(e, irv_call_to_invoke(e, inst));
  if (is_last || irv_type_is_void(inst->value.type)) {
    IRV_OFFER(e, add_loop(e, 1, false));
    IRV_OFFER(e, add_loop(e, 2, false));
  }
  return false;
}
