#include "oracle/simulation/execute.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "oracle/model/attributes.h"
#include "oracle/simulation/access.h"
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/compute.h"
#include "oracle/simulation/event.h"
#include "oracle/simulation/lockstep.h"
#include "oracle/simulation/memory.h"
#include "oracle/simulation/promises.h"

static const sim_frame *frame_of(const sim_state *state, sim_which which) {
  return state->sides[which].block->frame;
}

static const sim_value *value_in(sim_prover *p, const sim_state *state, sim_which which,
                                 const irv_value *operand) {
  irv_side *side = sim_encoder(p, which);
  if (operand->kind != IRV_VALUE_INST && operand->kind != IRV_VALUE_ARGUMENT) {
    side->running = frame_of(state, which)->function;
    side->site = (irv_sym_site){0};
    if (irv_enc_accepts(side, operand->type)) return irv_sim_constant(p, which, operand);
    if (!irv_type_is_int(operand->type) && !irv_type_is_pointer(operand->type))
      return irv_sim_new_value(p, 0);
    // Once the encoder has refused anything it accepts nothing, but the caller expects a scalar.
    irv_sim_give_up(p, "something that the encoder refuses");
    return irv_sim_unknown_value(p, operand->type, irv_sim_any_provenance(p), true);
  }
  const sim_value *value =
      sim_get(state, which, frame_of(state, which)->first_slot + operand->index);
  if (!value) {
    irv_sim_fail(p, "a value that a loop did not keep");
    return irv_sim_unknown_value(p, operand->type, irv_sim_any_provenance(p), true);
  }
  sim_value *settled = NULL;
  for (uint32_t i = 0; i < value->count; i++) {
    const sim_scalar *x = irv_sim_settled(p, state->path, value->at[i]);
    if (x != value->at[i] && !settled)
      settled = irv_pool_copy(&p->pool, value, sizeof *value + value->count * sizeof(sim_scalar *));
    if (settled) settled->at[i] = x;
  }
  return settled ? settled : value;
}

const sim_value *irv_sim_operand(sim_prover *p, const sim_state *state, sim_which which,
                                 size_t index) {
  const irv_inst *inst = state->sides[which].inst;
  const sim_value *value = value_in(p, state, which, irv_inst_operand(inst, index));
  sim_encoder(p, which)->site.inst = inst;
  return value;
}

sim_set irv_sim_roots_of(const sim_value *value) {
  sim_set roots = {0};
  for (uint32_t i = 0; i < value->count; i++)
    if (value->at[i]->provenance) sim_set_unite(&roots, &value->at[i]->provenance->may);
  return roots;
}

bool irv_sim_capture(sim_prover *p, sim_state *state, sim_which which, const sim_set *roots,
                     unsigned components) {
  if (components & IRV_CAPTURE_ADDRESS & ~(unsigned)IRV_CAPTURE_ADDRESS_IS_NULL)
    sim_set_unite(&p->roots.inspected, roots);
  if (components & IRV_CAPTURE_PROVENANCE) {
    if (!irv_sim_need_in_memory(p, roots)) return false;
    if (which == SIM_SOURCE) sim_set_unite(&state->escaped, roots);
  }
  return which == SIM_SOURCE || irv_sim_may_capture(p, roots, components, false);
}

static irv_term scope_key(sim_prover *p, const sim_frame *frame, const irv_md_node *scope) {
  return irv_sim_key(p, frame->name, (uintptr_t)scope, SIM_SLOT_SCOPE);
}

static const irv_md_node *declared_scope(const irv_inst *inst) {
  if (irv_inst_intrinsic(inst) != IRV_INTRINSIC_EXPERIMENTAL_NOALIAS_SCOPE_DECL) return NULL;
  const irv_md_node *list = irv_as_node(irv_value_as_md(irv_inst_operand(inst, 0)));
  return list && list->num_operands == 1 ? irv_as_node(irv_node_operand(list, 0)) : NULL;
}

// A scope without a declaration lasts for one call, which has a slot under the scope NULL.
void irv_sim_plan_scopes(sim_prover *p) {
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    irv_map *slots = &p->scope_slots[which];
    for (size_t i = 0; i < p->programs[which].frames.count; i++) {
      const sim_frame *frame = p->programs[which].frames.items[i];
      irv_map_at(slots, scope_key(p, frame, NULL))->number = p->num_slots[which]++;
      IRV_FOR_EACH_BLOCK (block, frame->function) {
        IRV_FOR_EACH_INST (inst, block) {
          const irv_md_node *scope = declared_scope(inst);
          if (scope && irv_map_add(slots, scope_key(p, frame, scope)))
            irv_map_at(slots, scope_key(p, frame, scope))->number = p->num_slots[which]++;
        }
      }
    }
  }
}

static void declare_scope(sim_prover *p, sim_state *state, sim_which which, const sim_frame *frame,
                          const irv_md_node *scope, uint32_t place) {
  const uint32_t clock = state->sides[which].clock;
  const irv_map_entry *slot = irv_map_find(&p->scope_slots[which], scope_key(p, frame, scope));
  irv_sim_set(p, state, which, (uint32_t)slot->number,
              SIM_COPY(p, (sim_scope){scope, irv_sim_key(p, frame->name, place, clock), clock}));
}

static const sim_scopes *scopes_of(sim_prover *p, const sim_state *state, sim_which which,
                                   irv_md_kind kind) {
  IRV_VEC(sim_scope) found = {0};
  const irv_inst *inst = state->sides[which].inst;
  for (const sim_frame *frame = frame_of(state, which); frame;
       inst = frame->call, frame = frame->parent) {
    const irv_md_node *list = irv_attachment_get(&inst->value, kind);
    for (uint32_t i = 0; list && i < list->num_operands; i++) {
      const irv_md_node *node = irv_as_node(irv_node_operand(list, i));
      if (!node) continue;
      const irv_map_entry *slot = irv_map_find(&p->scope_slots[which], scope_key(p, frame, node));
      if (!slot) slot = irv_map_find(&p->scope_slots[which], scope_key(p, frame, NULL));
      const sim_scope *declared = sim_get(state, which, (uint32_t)slot->number);
      IRV_PUSH(found, declared ? (sim_scope){node, declared->instance, declared->clock}
                               : (sim_scope){node});
    }
  }
  if (!found.count) return NULL;
  sim_scopes *scopes = irv_pool_alloc(&p->pool, sizeof *scopes + found.count * sizeof(sim_scope));
  scopes->count = (uint32_t)found.count;
  memcpy(scopes->at, found.items, found.count * sizeof(sim_scope));
  IRV_VEC_FREE(found);
  return scopes;
}

sim_tags irv_sim_tags(sim_prover *p, const sim_state *state, sim_which which) {
  return (sim_tags){irv_attachment_get(&state->sides[which].inst->value, IRV_KIND_TBAA),
                    scopes_of(p, state, which, IRV_KIND_ALIAS_SCOPE),
                    scopes_of(p, state, which, IRV_KIND_NOALIAS)};
}

static void move_to(sim_prover *p, sim_state *state, sim_which which, const sim_block *to) {
  sim_side *side = &state->sides[which];
  const bool goes_back = to->order <= side->block->order;
  side->clock += goes_back;
  side->block = to;
  side->inst = to->first;
  if (which == SIM_TARGET || !state->cut) return;
  // The cut may be at the header of an inner loop, whose own iterations do not count.
  if (to == state->cut->blocks[which] && (!goes_back || to->loop == state->cut->loops[which]))
    state->passes++;
  if (!sim_loop_holds(&p->programs[which], state->cut->loops[which], to))
    state->passes = SIM_LEFT_LOOP;
}

// `side->block` need only be in the frame of both blocks.
static void take_edge(sim_prover *p, sim_state *state, sim_which which, const irv_block *from,
                      const irv_block *to) {
  const sim_frame *frame = frame_of(state, which);
  IRV_VEC(const sim_value *) values = {0};
  for (const irv_inst *phi = to->first; phi->op.code == IRV_OP_PHI; phi = phi->next) {
    if (phi->op.flags && which == SIM_TARGET) irv_sim_give_up(p, "fast-math flags on a phi");
    const sim_value *value = value_in(p, state, which, irv_phi_value_from(phi, from));
    IRV_PUSH(values, value);
  }
  for (size_t i = 0; i < values.count; i++)
    irv_sim_set(p, state, which, frame->first_slot + to->first->value.index + (uint32_t)i,
                values.items[i]);
  IRV_VEC_FREE(values);
  move_to(p, state, which, frame->entries[to->value.index]);
}

void irv_sim_jump(sim_prover *p, sim_state *state, sim_which which, const irv_block *to) {
  take_edge(p, state, which, state->sides[which].inst->block, to);
}

void irv_sim_finish(sim_prover *p, sim_state *state, sim_which which, const sim_value *result) {
  sim_side *side = &state->sides[which];
  if (result && !irv_type_is_void(side->inst->value.type))
    irv_sim_set(p, state, which, side->block->frame->first_slot + side->inst->value.index, result);
  if (side->inst->op.code == IRV_OP_INVOKE)
    irv_sim_jump(p, state, which, irv_inst_successor(side->inst, 0));
  else
    side->inst = side->inst->next;
}

// Ends what lasts for one inlined call.
static void leave_frame(sim_prover *p, sim_state *state, const sim_frame *frame) {
  IRV_FOR_EACH_INST (inst, frame->function->first) {
    const sim_alloca *alloca =
        inst->op.code == IRV_OP_ALLOCA ? irv_sim_alloca_at(p, SIM_SOURCE, frame, inst) : NULL;
    if (alloca && may_hold(irv_sim_is_alive(state, SIM_SOURCE, alloca)))
      irv_sim_set_alive(p, state, SIM_SOURCE, alloca, false);
  }
  sim_set ended = {0};
  for (uint32_t root = SIM_FIRST_ROOT; root < p->roots.count; root++)
    if (p->roots.frame[root] == frame) sim_set_add(&ended, root);
  sim_set_subtract(&state->active, &ended);
}

void irv_sim_unwind(sim_prover *p, sim_state *state, sim_which which, const sim_value *exception) {
  sim_side *side = &state->sides[which];
  const sim_frame *frame = side->block->frame;
  const irv_inst *inst = side->inst;
  for (; inst->op.code != IRV_OP_INVOKE || !exception; inst = frame->call, frame = frame->parent) {
    const bool is_ruled_out = frame->call
                                  ? irv_call_has_attr(frame->call, IRV_ATTR_NOUNWIND)
                                  : irv_function_has_attr(frame->function, IRV_ATTR_NOUNWIND);
    if (is_ruled_out && which == SIM_SOURCE) state->path = p->impossible;
    if (!frame->parent) {
      side->ending = SIM_UNWOUND;
      side->result = exception ? exception : irv_sim_new_value(p, 0);
      return;
    }
    leave_frame(p, state, frame);
    side->block = frame->after;
  }
  const irv_block *pad = irv_inst_successor(inst, 1);
  const irv_inst *landing = irv_block_first_non_phi(pad);
  if (landing->op.code != IRV_OP_LANDINGPAD || landing->value.type != p->exception_type) {
    irv_sim_give_up(p, "this form of exception handling");
    return;
  }
  take_edge(p, state, which, inst->block, pad);
  irv_sim_set(p, state, which, frame->first_slot + landing->value.index, exception);
}

// Gives a parameter that makes promises, or any pointer argument of the function itself, a root.
static const sim_value *with_root(sim_prover *p, sim_state *state, const sim_frame *frame,
                                  uint32_t index, const sim_value *value) {
  const irv_attr_set *own = irv_attrs_of_parameter(frame->function->global.props.attrs, index);
  const irv_attr_set *site =
      frame->call ? irv_attrs_of_parameter(frame->call->op.attrs, index) : NULL;
  const bool is_noalias =
      irv_attr_has(own, IRV_ATTR_NOALIAS) || irv_attr_has(site, IRV_ATTR_NOALIAS);
  const bool is_readonly =
      irv_attr_has(own, IRV_ATTR_READONLY) || irv_attr_has(site, IRV_ATTR_READONLY);
  if (!irv_type_is_pointer(frame->function->arguments[index].value.type) ||
      (frame->parent && !is_noalias && !is_readonly))
    return value;
  const uint32_t clock = frame->parent ? state->sides[SIM_SOURCE].clock : 0;
  const uint32_t root = irv_sim_root(p, irv_sim_key(p, ~frame->name, index, clock), clock);
  if (!root && !frame->parent) irv_sim_give_up(p, "too many arguments");
  if (!root) return value;
  p->roots.frame[root] = frame;
  p->roots.parameter[root] = index;
  if (is_noalias) sim_set_add(&p->roots.noalias, root);
  if (is_readonly) sim_set_add(&p->roots.readonly, root);
  if (!frame->parent) sim_set_add(&p->roots.arguments, root);
  sim_set_add(&state->active, root);
  sim_scalar *based = irv_pool_copy(&p->pool, value->at[0], sizeof *based);
  based->provenance = irv_sim_based_on(p, based->provenance, root);
  return irv_sim_single(p, based);
}

bool irv_sim_enter(sim_prover *p, sim_state *state) {
  const sim_frame *frames[] = {frame_of(state, SIM_SOURCE), frame_of(state, SIM_TARGET)};
  const irv_function *source = frames[SIM_SOURCE]->function;
  sim_provenance *given = SIM_NEW(p, sim_provenance, 1);
  sim_set_add(&given->may, SIM_ROOT_OUTSIDE);
  for (uint32_t i = 0; i < source->num_arguments; i++) {
    const irv_type *type = source->arguments[i].value.type;
    if (!irv_enc_accepts(sim_encoder(p, SIM_SOURCE), type)) return irv_sim_tick(p);
    const sim_value *value = irv_sim_unknown_value(
        p, type, irv_type_is_pointer(type) ? given : p->entry_memory->provenance, p->task->undef);
    value = with_root(p, state, frames[SIM_SOURCE], i, value);
    const irv_attr_set *attrs = irv_attrs_of_parameter(source->global.props.attrs, i);
    const sim_path *earlier_access = state->path->access;
    value = irv_sim_apply_attrs(p, state, SIM_SOURCE, value, attrs);
    if (!value) return false;
    if (state->path->access != earlier_access &&
        (p->problem->rules.dereferenceable_lasts ||
         irv_facts_of(p->problem->layout, attrs, NULL).never_freed))
      irv_map_put(&p->kept_objects, value->at[0]->sym.object, (void *)state->path->access->data);
    irv_sim_set(p, state, SIM_SOURCE, i, value);
    irv_sim_set(p, state, SIM_TARGET, i, value);
  }
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++)
    declare_scope(p, state, which, frames[which], NULL, UINT32_MAX);
  return irv_sim_apply_new_argument_attrs(p, state);
}

static sim_stop enter_frame(sim_prover *p, sim_state *state, const sim_frame *callee) {
  const irv_attr_list *own = callee->function->global.props.attrs, *site = callee->call->op.attrs;
  for (uint32_t i = 0; i < callee->function->num_arguments; i++) {
    const sim_value *value = irv_sim_operand(p, state, SIM_SOURCE, i);
    value = irv_sim_apply_attrs(p, state, SIM_SOURCE, value, irv_attrs_of_parameter(site, i));
    value = irv_sim_apply_attrs(p, state, SIM_SOURCE, value, irv_attrs_of_parameter(own, i));
    if (!value || !irv_sim_tick(p)) return SIM_STUCK;
    irv_sim_set(p, state, SIM_SOURCE, callee->first_slot + i,
                with_root(p, state, callee, i, value));
  }
  declare_scope(p, state, SIM_SOURCE, callee, NULL, UINT32_MAX);
  move_to(p, state, SIM_SOURCE, callee->entries[0]);
  return SIM_MOVED;
}

static sim_stop run_return(sim_prover *p, sim_state *state, sim_which which) {
  sim_side *side = &state->sides[which];
  const sim_frame *frame = side->block->frame;
  const sim_value *result = side->inst->value.num_operands ? irv_sim_operand(p, state, which, 0)
                                                           : irv_sim_new_value(p, 0);
  if (which == SIM_SOURCE) {
    if (irv_function_has_attr(frame->function, IRV_ATTR_NORETURN)) state->path = p->impossible;
    result = irv_sim_apply_attrs(p, state, which, result,
                                 irv_attrs_of_result(frame->function->global.props.attrs));
  }
  if (result && frame->call)
    result =
        irv_sim_apply_attrs(p, state, which, result, irv_attrs_of_result(frame->call->op.attrs));
  if (result && frame->call) result = irv_sim_apply_metadata(p, state, which, frame->call, result);
  if (!result) return SIM_STUCK;
  if (!frame->parent) {
    side->ending = SIM_RETURNED;
    side->result = result;
    return SIM_MOVED;
  }
  leave_frame(p, state, frame);
  irv_sim_set(p, state, which, frame->parent->first_slot + frame->call->value.index, result);
  move_to(p, state, which, frame->after);
  return SIM_MOVED;
}

static void add_arm(sim_arms *arms, irv_term condition, const irv_block *to) {
  size_t i = 0;
  while (i < arms->count && arms->at[i].to != to) i++;
  arms->at[i] =
      (sim_arm){i < arms->count ? either(arms->at[i].condition, condition) : condition, to};
  arms->count += i == arms->count;
}

sim_arms irv_sim_arms(sim_prover *p, const sim_state *state, sim_which which) {
  const irv_inst *inst = state->sides[which].inst;
  sim_arms arms = {irv_sim_operand(p, state, which, 0)->at[0],
                   SIM_NEW(p, sim_arm, irv_inst_num_successors(inst))};
  const irv_term x = arms.value->sym.bits;
  if (inst->op.code == IRV_OP_BR) {
    add_arm(&arms, x, irv_inst_successor(inst, 0));
    add_arm(&arms, irv_bv_not(x), irv_inst_successor(inst, 1));
    return arms;
  }
  irv_term none = p->yes;
  for (uint32_t i = 0; i < irv_switch_count(inst); i++) {
    const irv_term is_it =
        irv_bv_eq(x, irv_sim_operand(p, state, which, 2 * i + 2)->at[0]->sym.bits);
    if (irv_switch_block(inst, i) == irv_inst_successor(inst, 0)) continue;
    add_arm(&arms, is_it, irv_switch_block(inst, i));
    none = but_not(none, is_it);
  }
  add_arm(&arms, none, irv_inst_successor(inst, 0));
  return arms;
}

static sim_stop run_branch(sim_prover *p, sim_state *state, sim_which which) {
  const irv_inst *inst = state->sides[which].inst;
  if (inst->value.num_operands == 1) {
    irv_sim_jump(p, state, which, irv_inst_successor(inst, 0));
    return SIM_MOVED;
  }
  if (which == SIM_TARGET) return SIM_AT_BRANCH;
  if (!irv_sim_insist_defined(p, state, which, irv_sim_operand(p, state, which, 0)->at[0]))
    return SIM_STUCK;
  const sim_arms arms = irv_sim_arms(p, state, which);
  const sim_arm *left = NULL;
  size_t count = 0;
  for (const sim_arm *arm = arms.at; arm < arms.at + arms.count; arm++) {
    if (irv_sim_knows(p, state->path, irv_bv_not(arm->condition))) continue;
    // An arm that is plainly undefined is as good as none.
    const bool is_undefined = arm->to->first->op.code == IRV_OP_UNREACHABLE;
    if (is_undefined) state->path = irv_sim_assume(p, state->path, irv_bv_not(arm->condition));
    if (is_undefined) continue;
    left = arm;
    count = irv_sim_knows(p, state->path, arm->condition) ? 1 : count + 1;
    if (irv_sim_knows(p, state->path, arm->condition)) break;
  }
  if (count > 1) return SIM_AT_BRANCH;
  state->path = left ? irv_sim_assume(p, state->path, left->condition) : p->impossible;
  if (left) irv_sim_jump(p, state, which, left->to);
  return SIM_MOVED;
}

static sim_stop finish(sim_prover *p, sim_state *state, sim_which which, const sim_value *result) {
  if (result) irv_sim_finish(p, state, which, result);
  return result ? SIM_MOVED : SIM_STUCK;
}

// Says whether the attributes of a hint can do no more than make its first argument poison.
static bool only_poisons(const irv_attr_list *attrs) {
  const irv_attr_set *first = irv_attrs_of_parameter(attrs, 0);
  return !attrs || (!attrs->function && attrs->num_parameters == 1 && first->count == 1 &&
                    irv_attr_has(first, IRV_ATTR_NONNULL));
}

static sim_stop run_call(sim_prover *p, sim_state *state, sim_which which) {
  const irv_inst *inst = state->sides[which].inst;
  const sim_frame *frame = frame_of(state, which), *callee = sim_frame_of_call(frame, inst);
  if (callee) return enter_frame(p, state, callee);
  if (irv_sim_only_computes(inst)) return finish(p, state, which, irv_sim_compute(p, state, which));
  if (irv_sim_is_plain_access(inst))
    return finish(p, state, which, irv_sim_access(p, state, which));
  switch (irv_inst_intrinsic(inst)) {
  case IRV_INTRINSIC_EXPERIMENTAL_NOALIAS_SCOPE_DECL:
    if (!declared_scope(inst) || irv_call_has_attr(inst, IRV_ATTR_NORETURN)) return SIM_AT_EVENT;
    declare_scope(p, state, which, frame, declared_scope(inst), inst->value.index);
    break;
  case IRV_INTRINSIC_DONOTHING:
  case IRV_INTRINSIC_PSEUDOPROBE:
  case IRV_INTRINSIC_PREFETCH:
    if (inst->op.bundles || !only_poisons(inst->op.attrs)) return SIM_AT_EVENT;
    break;
  default:
    return which == SIM_SOURCE && irv_sim_target_lacks_call(p, state)
               ? finish(p, state, which, irv_sim_skip_call(p, state))
               : SIM_AT_EVENT;
  }
  irv_sim_finish(p, state, which, NULL);
  return SIM_MOVED;
}

static sim_stop run(sim_prover *p, sim_state *state, sim_which which) {
  const sim_side *side = &state->sides[which];
  const irv_inst *inst = side->inst;
  if (side->block->after_invoke) {
    irv_sim_jump(p, state, which, irv_inst_successor(inst, 0));
    return SIM_MOVED;
  }
  switch (inst->op.code) {
  case IRV_OP_RET: return run_return(p, state, which);
  case IRV_OP_BR:
  case IRV_OP_SWITCH: return run_branch(p, state, which);
  case IRV_OP_UNREACHABLE: irv_sim_insist(p, state, which, p->no); return SIM_STUCK;
  case IRV_OP_RESUME:
    irv_sim_unwind(p, state, which, irv_sim_operand(p, state, which, 0));
    return SIM_MOVED;
  case IRV_OP_CALL:
  case IRV_OP_INVOKE: return run_call(p, state, which);
  case IRV_OP_ALLOCA: {
    sim_alloca *alloca = irv_sim_alloca_at(p, which, side->block->frame, inst);
    if (!alloca) return SIM_AT_EVENT;
    return finish(p, state, which, irv_sim_single(p, irv_sim_allocate(p, state, which, alloca)));
  }
  case IRV_OP_LOAD:
  case IRV_OP_STORE:
    if (!irv_sim_is_plain_access(inst)) return SIM_AT_EVENT;
    return finish(p, state, which, irv_sim_access(p, state, which));
  case IRV_OP_FENCE:
  case IRV_OP_CMPXCHG:
  case IRV_OP_ATOMICRMW:
  case IRV_OP_VA_ARG: return SIM_AT_EVENT;
  default:
    if (!irv_inst_is_terminator(inst) && !irv_opcode_has(inst->op.code, IRV_TRAIT_PAD))
      return finish(p, state, which, irv_sim_compute(p, state, which));
    irv_sim_give_up(p, irv_inst_name(inst));
    return SIM_STUCK;
  }
}

sim_stop irv_sim_step(sim_prover *p, sim_state *state, sim_which which) {
  const sim_side *side = &state->sides[which];
  if (state->path == p->impossible) return SIM_STUCK;
  if (side->ending) return SIM_AT_END;
  irv_enc_accepts(sim_encoder(p, which), side->inst->value.type);
  for (uint32_t i = 0; i < side->inst->value.num_operands; i++)
    if (irv_is_constant(irv_inst_operand(side->inst, i)))
      irv_enc_accepts(sim_encoder(p, which), irv_inst_operand(side->inst, i)->type);
  if (!irv_sim_tick(p)) return SIM_STUCK;
  const bool skips = which == SIM_SOURCE && irv_sim_is_at_lone_loop(p, state);
  const sim_stop stop = !skips                             ? run(p, state, which)
                        : irv_sim_skip_lone_loop(p, state) ? SIM_MOVED
                                                           : SIM_STUCK;
  return irv_sim_tick(p) && state->path != p->impossible ? stop : SIM_STUCK;
}
