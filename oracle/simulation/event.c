#include "oracle/simulation/event.h"

#include "ir/core/call.h"
#include "ir/support/fault.h"
#include "oracle/model/linkage.h"
#include "oracle/simulation/access.h"
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/callee.h"
#include "oracle/simulation/compute.h"
#include "oracle/simulation/initializes.h"
#include "oracle/simulation/lookahead.h"
#include "oracle/simulation/memory.h"
#include "oracle/simulation/promises.h"

typedef IRV_VEC(sim_location) location_list;

// The event that the source is at.
typedef struct event {
  sim_prover *p;
  sim_state *state;
  const irv_inst *inst;
  sim_call call; // without an `inst` if it is no call
  const sim_value **operands;
  uint32_t count;
  location_list touched;
  location_list written;
} event;

// The result of a call that only reads.
typedef struct reading {
  const sim_value *result;
  uint32_t link;
  uint32_t events;
} reading;

// Returns the number of operands that are data: not the callee, nor blocks.
static uint32_t count_data(const irv_inst *inst) {
  if (!irv_inst_is_call(inst)) return inst->value.num_operands;
  return irv_call_num_arguments(inst) + (inst->op.bundles ? inst->op.bundles->num_operands : 0);
}

// Returns a value of the source's after what some attributes of its call say of it.
static const sim_value *with_attrs(const event *e, const sim_value *value,
                                   const irv_attr_set *attrs) {
  // What is dereferenceable in such a callee need not be in its caller.
  if (attrs && e->call.callee &&
      irv_function_has_attr(e->call.callee, IRV_ATTR_NULL_POINTER_IS_VALID))
    attrs = irv_attr_set_remove(e->inst->value.type->context, attrs, IRV_ATTR_DEREFERENCEABLE);
  return irv_sim_apply_attrs(e->p, e->state, SIM_SOURCE, value, attrs);
}

static bool start_event(sim_prover *p, sim_state *state, event *e) {
  const irv_inst *inst = state->sides[SIM_SOURCE].inst;
  *e = (event){p, state, inst, .count = count_data(inst)};
  if (irv_inst_is_call(inst)) e->call = irv_sim_describe_call(inst);
  e->operands = SIM_NEW(p, const sim_value *, e->count);
  for (uint32_t i = 0; i < e->count; i++) {
    const sim_value *value = irv_sim_operand(p, state, SIM_SOURCE, i);
    for (size_t k = 0; e->call.inst && i < irv_call_num_arguments(inst) && k < 2; k++)
      value = with_attrs(e, value, irv_attrs_of_parameter(e->call.attrs[k], i));
    if (!value) return false;
    e->operands[i] = value;
  }
  return irv_sim_tick(p);
}

void irv_sim_assume_operands(sim_prover *p, sim_state *state) {
  if (state->prepared == state->path) return;
  start_event(p, state, &(event){0});
  state->prepared = state->path;
}

static void add_location(event *e, sim_location at, irv_access access) {
  if (!access) return;
  at.active = irv_pool_copy(&e->p->pool, &e->state->active, sizeof e->state->active);
  at.tags = irv_sim_tags(e->p, e->state, SIM_SOURCE);
  IRV_PUSH(e->touched, at);
  if (access & IRV_ACCESS_WRITE) IRV_PUSH(e->written, at);
}

static irv_memory_effects effects_of(const event *e) {
  return e->call.inst ? e->call.effects : IRV_EFFECTS_ANY;
}

static bool is_argument(const event *e, uint32_t index) {
  return e->call.inst && index < irv_call_num_arguments(e->inst) && e->operands[index]->count == 1;
}

static unsigned captures_of(const event *e, uint32_t index) {
  return is_argument(e, index) ? irv_sim_argument_captures(&e->call, index) : 0xFF;
}

// Lists what the event may access, after letting escape what it may capture.
static bool find_locations(event *e) {
  sim_prover *p = e->p;
  const sim_set before = e->state->escaped;
  for (uint32_t i = 0; i < e->count; i++) {
    const sim_value *value = e->operands[i];
    const sim_set roots = irv_sim_roots_of(value);
    // A result that is no pointer may hide one, which then has got out.
    const unsigned captures =
        captures_of(e, i) | (irv_type_is_pointer(e->inst->value.type) ? 0 : captures_of(e, i) >> 4);
    if (!irv_sim_need_in_memory(p, &roots) ||
        !irv_sim_capture(p, e->state, SIM_SOURCE, &roots, captures))
      return false;
    for (uint32_t k = 0; k < value->count; k++)
      if (value->at[k]->provenance)
        add_location(e,
                     (sim_location){.object = value->at[k]->sym.object,
                                    .provenance = value->at[k]->provenance},
                     is_argument(e, i) ? irv_sim_argument_access(&e->call, i)
                                       : IRV_ACCESS_READ_WRITE);
  }
  // What an argument is used for is in its own location, even by way of a copy that is captured.
  const irv_memory_effects effects = effects_of(e);
  const irv_access other =
      irv_effects_at(effects, IRV_MEMORY_OTHER) | irv_effects_at(effects, IRV_MEMORY_ERRNO);
  add_location(e, (sim_location){.provenance = irv_sim_outside_provenance(p, &before)}, other);
  if (!e->call.inst) {
    // The tags of an atomic access do not speak of what other threads do meanwhile.
    IRV_LAST(e->touched).tags = IRV_LAST(e->written).tags = (sim_tags){0};
  }
  return true;
}

static void free_event(event *e) {
  IRV_VEC_FREE(e->touched);
  IRV_VEC_FREE(e->written);
}

static irv_term reading_key(const event *e) {
  irv_term key =
      irv_sim_key(e->p, (uintptr_t)e->call.callee, (uintptr_t)e->inst->op.type, SIM_RESULT);
  key = irv_sim_key(e->p, key->id, e->inst->op.calling_convention,
                    irv_abi_hash(irv_attrs_of_result(e->inst->op.attrs)));
  for (uint32_t i = 0; i < e->count; i++) {
    // The callee's type does not say how a variable argument is passed.
    if (e->inst->op.type->variadic)
      key = irv_sim_key(e->p, key->id, (uintptr_t)irv_inst_operand(e->inst, i)->type, 0);
    key = irv_sim_key(e->p, key->id, irv_abi_hash(irv_attrs_of_parameter(e->inst->op.attrs, i)), 0);
    for (uint32_t k = 0; k < e->operands[i]->count; k++) {
      const irv_sym x = e->operands[i]->at[k]->sym;
      key = irv_sim_key(e->p, (uint64_t)key->id << 32 | x.bits->id, x.poison->id,
                        x.object ? x.object->id : 0);
    }
  }
  return key;
}

static bool only_reads(const sim_call *call) {
  return call->inst && call->callee && !call->callee->intrinsic &&
         !(call->effects & IRV_EFFECTS_WRITE) && !call->inst->op.bundles &&
         !irv_sim_call_has(call, IRV_ATTR_CONVERGENT);
}

// Returns what the same call gave before, if it must give that again.
static const sim_value *earlier_result(const event *e) {
  const sim_path *fact = irv_sim_find(e->p, e->state->path, SIM_RESULT, reading_key(e), NULL);
  const reading *earlier = fact ? fact->data : NULL;
  if (!earlier || (e->call.effects & ~IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ) &&
                   earlier->events != e->state->epochs.events))
    return NULL;
  for (size_t i = 0; i < e->touched.count; i++)
    if (!irv_sim_is_unwritten_since(e->p, e->state, earlier->link, &e->touched.items[i]))
      return NULL;
  return earlier->result;
}

static bool gives_undef(const event *e) {
  sim_prover *p = e->p;
  if (p->task->undef || !e->call.inst || irv_sim_callee_makes_undef(p, &e->call)) return true;
  if (!e->call.callee->first && !e->call.library && !e->call.callee->intrinsic) return false;
  bool is_given_undef = e->touched.count && e->state->memory->may_be_undef;
  for (uint32_t i = 0; i < e->count; i++)
    for (uint32_t k = 0; k < e->operands[i]->count; k++)
      is_given_undef |= e->operands[i]->at[k]->undefs != NULL;
  for (size_t i = 0; i < e->touched.count; i++)
    is_given_undef |= irv_sim_may_hold_undef(p, e->state->memory, &e->touched.items[i]);
  return is_given_undef;
}

static bool has_attr_at(const sim_call *call, bool is_result, uint32_t index, irv_attr_kind kind) {
  for (size_t i = 0; call->inst && i < 2; i++)
    if (irv_attr_has(is_result ? irv_attrs_of_result(call->attrs[i])
                               : irv_attrs_of_parameter(call->attrs[i], index),
                     kind))
      return true;
  return false;
}

static const sim_provenance *result_provenance(event *e) {
  sim_prover *p = e->p;
  sim_set roots = e->state->escaped;
  bool may_be_argument = false;
  for (uint32_t i = 0; i < e->count; i++) {
    const sim_set given = irv_sim_roots_of(e->operands[i]);
    if (!(captures_of(e, i) >> 4 & IRV_CAPTURE_PROVENANCE)) continue;
    sim_set_unite(&roots, &given);
    may_be_argument |= sim_set_meets(&given, &p->roots.objects);
  }
  const sim_frame *frame = e->state->sides[SIM_SOURCE].block->frame;
  const uint32_t root =
      has_attr_at(&e->call, true, 0, IRV_ATTR_NOALIAS) && !may_be_argument
          ? irv_sim_root(p, irv_sim_key(p, frame->name, e->inst->value.index, SIM_RESULT), 0)
          : 0;
  if (!root) return irv_sim_outside_provenance(p, &roots);
  sim_set_add(&p->roots.objects, root);
  sim_provenance *fresh = SIM_NEW(p, sim_provenance, 1);
  sim_set_add(&fresh->may, root);
  sim_set_add(&fresh->may, SIM_ROOT_NO_ARGUMENT);
  return fresh;
}

static const sim_value *new_result(event *e, bool may_be_undef) {
  for (uint32_t i = 0; i < e->count; i++)
    if (has_attr_at(&e->call, false, i, IRV_ATTR_RETURNED) && !e->operands[i]->at[0]->undefs &&
        irv_inst_operand(e->inst, i)->type == e->inst->value.type &&
        irv_sim_knows(e->p, e->state->path, irv_bv_not(e->operands[i]->at[0]->sym.poison)) &&
        e->operands[i]->count == 1)
      return e->operands[i];
  const sim_value *result =
      irv_sim_unknown_value(e->p, e->inst->value.type, result_provenance(e), may_be_undef);
  if (only_reads(&e->call))
    e->state->path = irv_sim_note(
        e->p, e->state->path, SIM_RESULT, reading_key(e),
        SIM_COPY(e->p, (reading){result, e->state->memory->serial, e->state->epochs.events}));
  return result;
}

// Returns the source's result after its attributes and metadata, or NULL if it is undefined.
static const sim_value *as_promised(const event *e, const sim_value *result) {
  for (size_t i = 0; e->call.inst && i < 2; i++)
    result = with_attrs(e, result, irv_attrs_of_result(e->call.attrs[i]));
  return result ? irv_sim_apply_metadata(e->p, e->state, SIM_SOURCE, e->inst, result) : NULL;
}

static bool has_no_effect(const sim_call *call) {
  return only_reads(call) && irv_sim_call_has(call, IRV_ATTR_WILLRETURN) &&
         irv_sim_call_has(call, IRV_ATTR_NOUNWIND);
}

static uint64_t count_calls(const sim_prover *p, sim_which which, const irv_function *callee) {
  const irv_symbol *name = callee ? callee->global.value.name : NULL;
  const irv_map_entry *entry = name ? irv_map_find(&p->call_counts[which], name) : NULL;
  return entry ? entry->number : 0;
}

bool irv_sim_target_lacks_call(sim_prover *p, const sim_state *state) {
  const irv_inst *inst = state->sides[SIM_SOURCE].inst;
  const irv_function *callee = irv_call_function(inst);
  const uint64_t left = count_calls(p, SIM_TARGET, callee);
  if (count_calls(p, SIM_SOURCE, callee) <= left) return false;
  const sim_call call = irv_sim_describe_call(inst);
  if (!only_reads(&call)) return false;
  // One that was inlined is inlined here too, once the proof has failed without.
  if (!left && has_no_effect(&call) && !callee->first) return true;
  event e;
  const bool is_repeated = start_event(p, irv_sim_copy(p, (sim_state *)state), &e) &&
                           find_locations(&e) && earlier_result(&e);
  free_event(&e);
  return is_repeated;
}

const sim_value *irv_sim_skip_call(sim_prover *p, sim_state *state) {
  event e;
  const sim_value *result = NULL;
  if (start_event(p, state, &e) && find_locations(&e)) {
    result = earlier_result(&e);
    result = as_promised(&e, result ? result : new_result(&e, gives_undef(&e)));
  }
  free_event(&e);
  return result;
}

bool irv_sim_learn_inlining(sim_prover *p, const sim_state *state) {
  const sim_side *source = &state->sides[SIM_SOURCE];
  if (source->ending || !irv_inst_is_call(source->inst)) return false;
  const uint64_t name = irv_sim_frame_name(source->block->frame, source->inst);
  const irv_function *callee = irv_call_function(source->inst);
  if (!name ||
      (count_calls(p, SIM_SOURCE, callee) <= count_calls(p, SIM_TARGET, callee) &&
       !p->lessons.inlined.count) ||
      !irv_map_add(&p->lessons.inlined, irv_sim_key(p, name, 0, 0)))
    return false;
  irv_sim_retry(p, "a call that the target has inlined");
  return true;
}

// Says whether an event yields or stores a pointer into its function's stack.
static bool points_into_stack(const irv_inst *inst) {
  return inst->op.code == IRV_OP_ALLOCA || irv_inst_intrinsic(inst) == IRV_INTRINSIC_VA_START;
}

void irv_sim_survey_calls(sim_prover *p) {
  size_t choices[2] = {0};
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    for (size_t i = 0; i < p->programs[which].frames.count; i++) {
      const sim_frame *frame = p->programs[which].frames.items[i];
      IRV_FOR_EACH_BLOCK (block, frame->function) {
        IRV_FOR_EACH_INST (inst, block) {
          if (inst->op.code == IRV_OP_LANDINGPAD) p->exception_type = inst->value.type;
          // In a loop, it also comes before the calls that precede it.
          const sim_block *part = frame->parts[inst->value.index];
          if (which == SIM_TARGET && points_into_stack(inst) && part && part->loop != IRV_NO_LOOP)
            p->has_stack_without_root = true;
          choices[which] += inst->op.code == IRV_OP_FREEZE ||
                            (irv_type_is_float(irv_type_scalar(inst->value.type)) &&
                             irv_opcodes[inst->op.code].form == IRV_FORM_BINARY &&
                             !irv_type_is_vector(inst->value.type));
          const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
          if (callee && callee->global.value.name && !sim_frame_of_call(frame, inst))
            irv_map_at(&p->call_counts[which], callee->global.value.name)->number++;
        }
      }
    }
  }
  p->source_repeats_choices = choices[SIM_SOURCE] > choices[SIM_TARGET];
}

static bool same_kind(const irv_inst *source, const irv_inst *target) {
  if (irv_inst_is_call(source) && irv_inst_is_call(target))
    return irv_sim_same_call_shape(source, target) &&
           irv_inst_intrinsic(source) == irv_inst_intrinsic(target);
  irv_operation op = target->op;
  if (op.code != IRV_OP_ALLOCA && op.align <= source->op.align) op.align = source->op.align;
  return irv_operation_equal(&source->op, &op) && source->value.type == target->value.type;
}

static bool same_callee(const event *e, const irv_inst *target) {
  const irv_value *a = irv_call_callee(e->inst), *b = irv_call_callee(target);
  if (irv_inst_intrinsic(target)) return a->name == b->name;
  if (a->kind == IRV_VALUE_INLINE_ASM || b->kind == IRV_VALUE_INLINE_ASM) return a == b;
  const sim_value *source =
      irv_sim_operand(e->p, e->state, SIM_SOURCE, e->inst->value.num_operands - 1);
  const sim_value *other =
      irv_sim_operand(e->p, e->state, SIM_TARGET, target->value.num_operands - 1);
  if (irv_as_function(a) && irv_as_function(b))
    return source->at[0]->sym.object == other->at[0]->sym.object;
  // A call that becomes direct would take on its callee's attributes.
  return (!irv_as_function(b) || irv_sim_same_terms(source->at[0], other->at[0])) &&
         irv_sim_value_refines(e->p, e->state->path, source, other);
}

// Returns a value of the target's after the attributes that the source's does not have.
static const sim_value *with_new_attrs(const event *e, const irv_inst *target,
                                       const sim_value *value, bool is_result, uint32_t index) {
  const irv_attr_list *const lists[] = {e->call.attrs[0], e->call.attrs[1], target->op.attrs,
                                        irv_sim_declared_attrs(target)};
  const irv_attr_set *sets[4];
  for (size_t i = 0; i < 4; i++)
    sets[i] = is_result ? irv_attrs_of_result(lists[i]) : irv_attrs_of_parameter(lists[i], index);
  for (size_t i = 2; i < 4; i++)
    value = irv_sim_apply_attrs(e->p, e->state, SIM_TARGET, value,
                                irv_sim_new_value_attrs(e->p, sets[i], sets[0], sets[1]));
  return value;
}

static bool operands_refine(const event *e, const irv_inst *target) {
  sim_prover *p = e->p;
  for (uint32_t i = 0; i < e->count; i++) {
    const irv_value *a = irv_inst_operand(e->inst, i), *b = irv_inst_operand(target, i);
    if (a->kind == IRV_VALUE_METADATA && a != b) return false;
    const sim_value *source = e->operands[i], *value = irv_sim_operand(p, e->state, SIM_TARGET, i);
    if (source->count == 1 && value->count == 1 &&
        irv_sim_learn_partners(p, source->at[0]->sym.object, value->at[0]->sym.object))
      return false;
    if (!irv_sim_value_refines(p, e->state->path, source, value) &&
        !IRV_FAULT("arguments-may-differ"))
      return false;
  }
  return true;
}

// Each operand refines the source's, so it is enough that the source's meets the new attributes, or
// else that the target's own does.
static bool operands_meet_attrs(const event *e, const irv_inst *target) {
  for (uint32_t i = 0; e->call.inst && i < irv_call_num_arguments(target); i++) {
    const sim_value *own = irv_sim_operand(e->p, e->state, SIM_TARGET, i);
    const sim_value *value = with_new_attrs(e, target, own, false, i);
    if (!value) return false;
    if (value != own && !irv_sim_value_refines(e->p, e->state->path, e->operands[i], value))
      return irv_sim_fail(e->p, "an attribute that may make an argument poison");
  }
  return true;
}

static bool is_touched(const sim_prover *p, const sim_link *store, const void *context) {
  const location_list *touched = context;
  return irv_sim_may_touch(p, &store->at, touched->items, touched->count) ||
         (store->kind == SIM_LINK_COPY &&
          irv_sim_may_touch(p, &store->from, touched->items, touched->count));
}

static bool is_tail(const irv_inst *inst) {
  return inst->op.tail == IRV_TAIL_MAY || inst->op.tail == IRV_TAIL_MUST;
}

// A `tail` call may not touch the allocas of its caller.
static bool may_be_tail(const event *e, const sim_set *reached) {
  bool is_promised = is_tail(e->inst);
  for (const sim_frame *frame = e->state->sides[SIM_SOURCE].block->frame; frame->call;
       frame = frame->parent)
    is_promised &= is_tail(frame->call);
  if (is_promised) return true;
  return !irv_sim_may_be_on_stack(e->p, reached);
}

// Says whether an intrinsic may tell an inlined call from a real one.
static bool looks_at_frame(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (intrinsic != IRV_UNKNOWN_INTRINSIC)
    return intrinsic >= IRV_INTRINSIC_EXPERIMENTAL_GUARD && intrinsic <= IRV_INTRINSIC_GCROOT &&
           intrinsic != IRV_INTRINSIC_EH_TYPEID_FOR;
  const char *name = irv_call_callee(inst)->name->data;
  return strstr(name, "address") || strstr(name, "sponentry") || strstr(name, ".eh.") ||
         strstr(name, ".coro.");
}

static bool target_may_do_it(event *e, const irv_inst *target) {
  sim_prover *p = e->p;
  sim_state *state = e->state;
  const char *unfounded =
      e->call.inst ? irv_sim_unfounded_attr(p, state, &e->call, target, e->operands) : NULL;
  if (state->sides[SIM_SOURCE].block->frame->parent && looks_at_frame(e->inst))
    return irv_sim_give_up(p, "an inlined callee that looks at its own frame");
  if (unfounded) return irv_sim_fail(p, unfounded);
  if (!irv_sim_has_no_new_metadata(p, e->inst, target))
    return irv_sim_fail(p, "metadata that the source's call does not have");
  sim_set reached = {0};
  const sim_tags tags = irv_sim_tags(p, state, SIM_TARGET);
  for (const sim_location *at = e->touched.items; at < e->touched.items + e->touched.count; at++) {
    bool writes = false;
    for (size_t i = 0; i < e->written.count; i++)
      writes |= e->written.items[i].provenance == at->provenance;
    sim_set_unite(&reached, &at->provenance->may);
    const bool is_own = e->call.inst || at + 1 < e->touched.items + e->touched.count;
    if (is_own) irv_sim_add_claim(p, (sim_claim){tags, *at, writes, true, target, true});
  }
  if (e->call.inst && is_tail(target) && !may_be_tail(e, &reached))
    return irv_sim_fail(p, "an added tail marker");
  for (uint32_t i = 0; e->call.inst && i < irv_call_num_arguments(target); i++) {
    const sim_set roots = irv_sim_roots_of(e->operands[i]);
    if (irv_call_argument_attr(target, i, IRV_ATTR_DEREFERENCEABLE) ||
        irv_call_argument_attr(target, i, IRV_ATTR_DEREFERENCEABLE_OR_NULL))
      sim_set_unite(&reached, &roots);
  }
  if (!irv_sim_partners_live(p, state, &reached, false))
    return irv_sim_fail(p, "an alloca that is dead at a call");
  if (!IRV_FAULT("call-sees-no-memory") &&
      !irv_sim_flush(p, state, is_touched, &e->touched, SIM_FULLY))
    return irv_sim_fail(p, "memory that may differ at a call");
  return irv_sim_event_keeps_promises(p, state, &e->call, target, e->operands);
}

static void take_effect(event *e, bool may_be_undef) {
  sim_prover *p = e->p;
  sim_state *state = e->state;
  p->has_stack_without_root |= points_into_stack(e->inst);
  for (size_t i = 0; i < e->written.count; i++) {
    e->written.items[i].may_get_undef = may_be_undef;
    sim_set_unite(&p->roots.written_by_events, &e->written.items[i].provenance->may);
  }
  if (e->written.count)
    irv_sim_append(p, state,
                   (sim_link){SIM_LINK_CLOBBER, .num_written = e->written.count,
                              .may_be_undef = may_be_undef,
                              .written = irv_pool_copy(&p->pool, e->written.items,
                                                       e->written.count * sizeof(sim_location))});
  if (only_reads(&e->call)) return;
  state->epochs.events = sim_next_serial(p);
  // A callee that frees nothing itself may still have another thread do so.
  if (!e->call.inst || !irv_sim_call_has(&e->call, IRV_ATTR_NOFREE) ||
      !irv_sim_call_has(&e->call, IRV_ATTR_NOSYNC) || irv_inst_intrinsic(e->inst))
    state->epochs.frees = sim_next_serial(p);
}

// The clauses that an exception meets, from the innermost landing pad out.
typedef struct clauses {
  IRV_VEC(const irv_value *) list;
  bool is_cleanup;
  bool is_closed; // the last takes every exception
} clauses;

static clauses clauses_at(const sim_side *side) {
  clauses found = {0};
  const sim_frame *frame = side->block->frame;
  for (const irv_inst *invoke = side->inst;
       !found.is_closed && (invoke = irv_sim_enclosing_invoke(&frame, invoke));) {
    const irv_inst *pad = irv_block_first_non_phi(irv_inst_successor(invoke, 1));
    found.is_cleanup |= pad->op.flags & IRV_FLAG_CLEANUP;
    for (uint32_t i = 0; !found.is_closed && i < pad->value.num_operands; i++) {
      const irv_value *clause = irv_inst_operand(pad, i);
      bool is_new = true;
      for (size_t k = 0; k < found.list.count; k++) is_new &= found.list.items[k] != clause;
      if (is_new) IRV_PUSH(found.list, clause);
      found.is_closed = irv_clause_takes_all(clause);
    }
    invoke = frame->call;
    frame = frame->parent;
  }
  return found;
}

static bool catch_alike(const sim_state *state) {
  clauses a = clauses_at(&state->sides[SIM_SOURCE]), b = clauses_at(&state->sides[SIM_TARGET]);
  bool same = a.list.count == b.list.count &&
              (!a.list.count || a.is_closed || a.is_cleanup == b.is_cleanup);
  for (size_t i = 0; same && i < a.list.count; i++)
    same = irv_same_constant(a.list.items[i], b.list.items[i]);
  IRV_VEC_FREE(a.list);
  IRV_VEC_FREE(b.list);
  return same;
}

static bool target_claims(const irv_inst *target, irv_attr_kind kind) {
  return irv_attr_has(irv_attrs_of_function(target->op.attrs), kind) ||
         irv_attr_has(irv_attrs_of_function(irv_sim_declared_attrs(target)), kind);
}

// Says whether there are landing pads, and an exception may leave the function past them all.
static bool may_pass_pads(const sim_side *side) {
  clauses found = clauses_at(side);
  const bool may_pass = found.list.count && !found.is_closed && !found.is_cleanup;
  IRV_VEC_FREE(found.list);
  return may_pass;
}

// Follows an exception that the source's landing pads do not take.
static void unwind_past_pads(const event *e, const irv_inst *target, bool catches_alike) {
  sim_prover *p = e->p;
  sim_state *raised = irv_sim_copy(p, e->state);
  irv_sim_unwind(p, raised, SIM_SOURCE, NULL);
  if (raised->path == p->impossible) return;
  if (target_claims(target, IRV_ATTR_NOUNWIND) ||
      (!catches_alike && target->op.code == IRV_OP_INVOKE)) {
    irv_sim_fail(p, "an exception that the target does not let pass as the source does");
    return;
  }
  irv_sim_unwind(p, raised, SIM_TARGET, NULL);
  irv_sim_match_ends(p, raised);
}

// Says whether the callee has a body on both sides, so that the target's refines the source's.
static bool has_bodies(const event *e, const irv_inst *target) {
  const irv_function *callee = e->call.inst ? irv_call_function(target) : NULL;
  return e->call.callee && irv_is_followed(e->call.callee) && callee && irv_is_followed(callee);
}

// Returns the state in which the call unwinds, or NULL if that needs no following.
static sim_state *unwind(event *e, const irv_inst *target) {
  sim_prover *p = e->p;
  sim_state *state = e->state;
  // A callee that refines its source, and says that it cannot unwind, speaks for both.
  if (!e->call.inst || irv_sim_call_has(&e->call, IRV_ATTR_NOUNWIND) ||
      (has_bodies(e, target) &&
       irv_function_has_attr(irv_call_function(target), IRV_ATTR_NOUNWIND)))
    return NULL;
  const bool catches_alike = catch_alike(state);
  const bool is_ruled_out = target_claims(target, IRV_ATTR_NOUNWIND) || !catches_alike;
  if (may_pass_pads(&state->sides[SIM_SOURCE])) unwind_past_pads(e, target, catches_alike);
  sim_state *raised = irv_sim_copy(p, state);
  const sim_value *exception =
      p->exception_type
          ? irv_sim_unknown_value(p, p->exception_type,
                                  irv_sim_outside_provenance(p, &state->escaped), p->task->undef)
          : irv_sim_new_value(p, 0);
  irv_sim_unwind(p, raised, SIM_SOURCE, exception);
  if (is_ruled_out) {
    sim_lookahead look = irv_sim_look(raised);
    irv_sim_look_to_stop(p, &look);
    if (raised->path != p->impossible)
      irv_sim_fail(p, "an exception that the target does not take as the source does");
    return NULL;
  }
  irv_sim_unwind(p, raised, SIM_TARGET, exception);
  if (raised->path == p->impossible) return NULL;
  if (raised->sides[SIM_SOURCE].ending && raised->sides[SIM_TARGET].ending) {
    irv_sim_match_ends(p, raised);
    return NULL;
  }
  const irv_term throws = irv_bv_var(p->graph, 1);
  raised->path = irv_sim_fork(p, raised->path, throws);
  state->path = irv_sim_fork(p, state->path, irv_bv_not(throws));
  return raised;
}

static bool return_from(event *e, const irv_inst *target, bool may_be_undef) {
  sim_prover *p = e->p;
  sim_state *state = e->state;
  if (e->call.inst && irv_sim_call_has(&e->call, IRV_ATTR_NORETURN)) state->path = p->impossible;
  if (has_bodies(e, target) && irv_function_has_attr(irv_call_function(target), IRV_ATTR_NORETURN))
    state->path = p->impossible;
  if (state->path == p->impossible) return false;
  // The target's result refines what the source's callee promises, which holds of the target's too.
  const sim_value *raw = new_result(e, may_be_undef), *result = as_promised(e, raw);
  if (!result) return false;
  irv_sim_finish(p, state, SIM_SOURCE, result);
  for (size_t i = 0; e->call.inst && i < 2; i++)
    raw = with_attrs(e, raw, irv_attrs_of_result(e->call.attrs[i]));
  // The source has moved on, so the target cannot wait for it and try again.
  state->lead = SIM_CANNOT_WAIT;
  if (e->call.inst && target_claims(target, IRV_ATTR_NORETURN))
    return irv_sim_require(p, state, p->no, NULL);
  if (raw && e->call.inst) raw = with_new_attrs(e, target, raw, true, 0);
  if (raw) raw = irv_sim_apply_metadata(p, state, SIM_TARGET, target, raw);
  if (raw) irv_sim_finish(p, state, SIM_TARGET, raw);
  return raw;
}

static void note_assumption(event *e, const irv_inst *target) {
  sim_prover *p = e->p;
  if (!e->call.inst) return;
  // A call with another type than its callee's still runs that callee.
  const irv_function *callee = irv_as_function(irv_call_callee(e->inst)),
                     *other = irv_as_function(irv_call_callee(target));
  if (!callee && other && other->first) irv_sim_fail(p, "a call that has become direct");
  if (!irv_sim_callee_has_changed(p, callee, other)) return;
  for (size_t i = 0; i < p->assumed.count; i++)
    if (p->assumed.items[i] == callee) return;
  IRV_PUSH(p->assumed, callee);
}

bool irv_sim_match_event(sim_prover *p, sim_state *state, sim_state **unwinding) {
  const irv_inst *target = state->sides[SIM_TARGET].inst;
  event e;
  if (!start_event(p, state, &e)) return false;
  if (state->sides[SIM_TARGET].ending || !same_kind(e.inst, target) ||
      (e.call.inst && !same_callee(&e, target)) || !operands_refine(&e, target)) {
    if (p->obstacle || !has_no_effect(&e.call) || irv_sim_learn_inlining(p, state))
      return irv_sim_fail(p, "calls or other events that differ");
    const sim_value *result = irv_sim_skip_call(p, state);
    if (result) irv_sim_finish(p, state, SIM_SOURCE, result);
    return result;
  }
  sim_set initialized = {0};
  bool goes_on =
      operands_meet_attrs(&e, target) && find_locations(&e) && target_may_do_it(&e, target) &&
      irv_sim_event_initializes(p, state, e.touched.items, e.touched.count, &initialized);
  if (goes_on) {
    const bool may_be_undef = gives_undef(&e);
    note_assumption(&e, target);
    take_effect(&e, may_be_undef);
    *unwinding = unwind(&e, target);
    state->initialized = initialized;
    goes_on = !p->obstacle && return_from(&e, target, may_be_undef);
  }
  free_event(&e);
  return goes_on;
}

// The stores that nobody sees once the function has ended in some way.
static bool is_dead_at_end(const sim_prover *p, const sim_link *store, const void *dead_arguments) {
  sim_set objects = store->at.provenance->may;
  sim_set_intersect(&objects, &p->roots.objects);
  return sim_set_is_within(&objects, &p->roots.allocas) ||
         sim_set_meets(&store->at.provenance->must, dead_arguments);
}

bool irv_sim_match_ends(sim_prover *p, sim_state *state) {
  const sim_side *source = &state->sides[SIM_SOURCE], *target = &state->sides[SIM_TARGET];
  if (source->ending != target->ending)
    return irv_sim_fail(p, "one side unwinds where the other returns");
  const sim_value *result = irv_sim_end_keeps_promises(p, state);
  if (!result) return false;
  if (!irv_sim_value_refines(p, state->path, source->result, result) &&
      !IRV_FAULT("results-may-differ"))
    return irv_sim_fail(p, "results that may differ");
  sim_set dead = {0};
  for (uint32_t root = SIM_FIRST_ROOT; root < p->roots.count; root++) {
    if (!sim_set_has(&p->roots.arguments, root)) continue;
    const irv_attr_set *attrs =
        irv_attrs_of_parameter(p->task->source->global.props.attrs, p->roots.parameter[root]);
    const irv_attr *on_return = irv_attr_find(attrs, IRV_ATTR_DEAD_ON_RETURN);
    if ((on_return && !on_return->number) || irv_attr_has(attrs, IRV_ATTR_BYVAL) ||
        (source->ending == SIM_UNWOUND && irv_attr_has(attrs, IRV_ATTR_DEAD_ON_UNWIND)))
      sim_set_add(&dead, root);
  }
  irv_sim_drop_stores(p, state, is_dead_at_end, &dead);
  return IRV_FAULT("caller-sees-no-memory") ||
         irv_sim_flush(p, state, irv_sim_any_store, NULL, SIM_FULLY) ||
         irv_sim_fail(p, "memory that may differ at the end");
}
