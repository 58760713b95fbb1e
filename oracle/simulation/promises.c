#include "oracle/simulation/promises.h"

#include "ir/core/call.h"
#include "oracle/model/attributes.h"
#include "oracle/model/captures.h"
#include "oracle/model/linkage.h"
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/compute.h"
#include "oracle/simulation/execute.h"
#include "oracle/simulation/initializes.h"

static const irv_attr_list *attrs_of(const sim_prover *p, sim_which which) {
  return (which == SIM_SOURCE ? p->task->source : p->task->target)->global.props.attrs;
}

static bool is_new_in(const irv_attr_set *source, const irv_attr_set *target, irv_attr_kind kind) {
  const irv_attr *attr = irv_attr_find(target, kind);
  return attr && !irv_sim_attr_follows(attr, source);
}

static bool is_new(const sim_prover *p, irv_attr_kind kind) {
  return is_new_in(irv_attrs_of_function(attrs_of(p, SIM_SOURCE)),
                   irv_attrs_of_function(attrs_of(p, SIM_TARGET)), kind);
}

static irv_promises promises_of(const sim_prover *p, sim_which which, uint32_t index) {
  return irv_facts_of(p->problem->layout, irv_attrs_of_parameter(attrs_of(p, which), index), NULL)
      .promises;
}

static bool is_checked(irv_attr_kind kind, irv_attr_place place) {
  switch (kind) {
  case IRV_ATTR_NOALIAS: return place == IRV_ON_RESULT;
  case IRV_ATTR_NOFREE: return place == IRV_ON_FUNCTION;
  case IRV_ATTR_MEMORY:
  case IRV_ATTR_NOUNWIND:
  case IRV_ATTR_NORETURN:
  case IRV_ATTR_WILLRETURN:
  case IRV_ATTR_MUSTPROGRESS:
  case IRV_ATTR_NOSYNC:
  case IRV_ATTR_NORECURSE:
  case IRV_ATTR_READNONE:
  case IRV_ATTR_READONLY:
  case IRV_ATTR_WRITEONLY:
  case IRV_ATTR_CAPTURES:
  case IRV_ATTR_RETURNED:
  case IRV_ATTR_INITIALIZES:
  case IRV_ATTR_STRING: return true; // irv_callee_change() knows the strings that matter
  default: return false;
  }
}

static bool can_check(sim_prover *p, const irv_attr_set *source, const irv_attr_set *target,
                      irv_attr_place place) {
  for (uint32_t i = 0; target && i < target->count; i++) {
    const irv_attr *attr = &target->items[i];
    const irv_attr_meaning meaning = irv_attr_meaning_of(attr->kind);
    if ((meaning == IRV_MEANS_BEHAVIOUR || meaning == IRV_MEANS_UNCHECKED) &&
        !irv_sim_attr_follows(attr, source) && !is_checked(attr->kind, place))
      return irv_sim_give_up(p, irv_attr_kinds[attr->kind].name);
  }
  return true;
}

bool irv_sim_can_check_promises(sim_prover *p) {
  const irv_attr_list *source = attrs_of(p, SIM_SOURCE), *target = attrs_of(p, SIM_TARGET);
  const char *unsupported = irv_unsupported_attribute(source);
  if (!unsupported) unsupported = irv_unsupported_attribute(target);
  if (unsupported) return irv_sim_give_up(p, unsupported);
  static const irv_attr_kind kept[] = {IRV_ATTR_NULL_POINTER_IS_VALID, IRV_ATTR_STRICTFP};
  for (size_t i = 0; i < IRV_COUNT_OF(kept); i++)
    if (irv_function_has_attr(p->task->source, kept[i]) !=
        irv_function_has_attr(p->task->target, kept[i]))
      return irv_sim_give_up(p, irv_attr_kinds[kept[i]].name);
  if (irv_is_newly_captured(p->task->source, p->task->target))
    return irv_sim_give_up(p, "an argument that only the target may capture");
  bool can =
      can_check(p, irv_attrs_of_function(source), irv_attrs_of_function(target), IRV_ON_FUNCTION) &&
      can_check(p, irv_attrs_of_result(source), irv_attrs_of_result(target), IRV_ON_RESULT);
  for (uint32_t i = 0; can && i < p->task->target->num_arguments; i++)
    can = can_check(p, irv_attrs_of_parameter(source, i), irv_attrs_of_parameter(target, i),
                    IRV_ON_PARAMETER);
  return can;
}

bool irv_sim_apply_new_argument_attrs(sim_prover *p, sim_state *state) {
  state->lead = SIM_CANNOT_WAIT;
  for (uint32_t i = 0; i < p->task->target->num_arguments; i++) {
    const irv_attr_set *added =
        irv_sim_new_value_attrs(p, irv_attrs_of_parameter(attrs_of(p, SIM_TARGET), i),
                                irv_attrs_of_parameter(attrs_of(p, SIM_SOURCE), i), NULL);
    // It would hold for the whole call, which an access at the start does not show.
    if (irv_sim_says_dereferenceable(added))
      return irv_sim_give_up(p, "an argument that has become dereferenceable");
    const sim_value *value =
        irv_sim_apply_attrs(p, state, SIM_TARGET, sim_get(state, SIM_TARGET, i), added);
    if (!value) return false;
    irv_sim_set(p, state, SIM_TARGET, i, value);
  }
  state->lead = 0;
  return true;
}

// Says whether the target rules out an access that the source, if it makes it too, does not.
static bool is_newly_ruled_out(irv_access source, irv_access target, irv_access how,
                               bool is_covered) {
  return how & ~target & (is_covered ? source : IRV_ACCESS_READ_WRITE);
}

static bool place_allows(const sim_prover *p, irv_memory_place place, irv_access how,
                         bool is_covered) {
  return !is_newly_ruled_out(
      irv_effects_at(irv_attr_effects(irv_attrs_of_function(attrs_of(p, SIM_SOURCE))), place),
      irv_effects_at(irv_attr_effects(irv_attrs_of_function(attrs_of(p, SIM_TARGET))), place), how,
      is_covered);
}

static bool arguments_allow(const sim_prover *p, const sim_set *roots, irv_access how,
                            bool is_covered) {
  for (uint32_t root = SIM_FIRST_ROOT;
       root < p->roots.count && sim_set_has(&p->roots.arguments, root); root++) {
    const uint32_t index = p->roots.parameter[root];
    if (sim_set_has(roots, root) &&
        (!place_allows(p, IRV_MEMORY_ARGUMENT, how, is_covered) ||
         is_newly_ruled_out(promises_of(p, SIM_SOURCE, index).allowed,
                            promises_of(p, SIM_TARGET, index).allowed, how, is_covered)))
      return false;
  }
  return true;
}

bool irv_sim_may_access(sim_prover *p, const sim_location *at, irv_access how, bool is_covered) {
  if (is_covered && attrs_of(p, SIM_SOURCE) == attrs_of(p, SIM_TARGET)) return true;
  const irv_sym_global *entry =
      at->object ? irv_enc_global_at(sim_encoder(p, SIM_TARGET), at->object) : NULL;
  const irv_global *global = entry ? entry->of[SIM_TARGET] : NULL;
  if (global && global->props.is_constant) return true;
  const sim_set *roots = &at->provenance->may;
  const bool may_be_errno = sim_set_has(roots, SIM_ROOT_OUTSIDE) && irv_may_be_errno(global);
  return (arguments_allow(p, roots, how, is_covered) &&
          (!sim_set_has(roots, SIM_ROOT_NO_ARGUMENT) ||
           (place_allows(p, IRV_MEMORY_OTHER, how, is_covered) &&
            (!may_be_errno || place_allows(p, IRV_MEMORY_ERRNO, how, is_covered))))) ||
         irv_sim_fail(p, "an access that the target's attributes may rule out");
}

bool irv_sim_may_capture(sim_prover *p, const sim_set *roots, unsigned components, bool by_return) {
  if (attrs_of(p, SIM_SOURCE) == attrs_of(p, SIM_TARGET)) return true;
  const unsigned ways = by_return ? components << 4 : components & IRV_CAPTURE_ALL;
  for (uint32_t root = SIM_FIRST_ROOT;
       root < p->roots.count && sim_set_has(&p->roots.arguments, root); root++) {
    const uint32_t index = p->roots.parameter[root];
    if (sim_set_has(roots, root) && ways & promises_of(p, SIM_SOURCE, index).captures &
                                        ~(unsigned)promises_of(p, SIM_TARGET, index).captures)
      return irv_sim_fail(p, "a capture that the target's attributes rule out");
  }
  return true;
}

bool irv_sim_may_test_for_null(sim_prover *p, const sim_state *state, const sim_value *pointers) {
  if (attrs_of(p, SIM_SOURCE) == attrs_of(p, SIM_TARGET)) return true;
  for (uint32_t root = SIM_FIRST_ROOT;
       root < p->roots.count && sim_set_has(&p->roots.arguments, root); root++) {
    const uint32_t index = p->roots.parameter[root];
    if (!(IRV_CAPTURE_ADDRESS & promises_of(p, SIM_SOURCE, index).captures &
          ~(unsigned)promises_of(p, SIM_TARGET, index).captures))
      continue;
    const sim_value *argument = sim_get(state, SIM_TARGET, index);
    for (uint32_t i = 0; i < pointers->count; i++) {
      const sim_scalar *x = pointers->at[i];
      if (!x->provenance || !sim_set_has(&x->provenance->may, root)) continue;
      const irv_term is_null = but_not(irv_bv_is_zero(x->sym.bits), x->sym.poison);
      if (!argument ||
          !irv_sim_prove(p, state->path,
                         irv_bv_implies(is_null, irv_bv_is_zero(argument->at[0]->sym.bits)),
                         SIM_BRIEFLY))
        return irv_sim_fail(p, "a test for null that tells more of an address");
    }
  }
  return true;
}

bool irv_sim_may_loop(sim_prover *p, bool source_must_progress, bool loop_must_progress) {
  const irv_function *target = p->task->target;
  // A loop that must progress, and can do nothing that counts as progress, ends.
  const bool must_end =
      source_must_progress && irv_function_has_attr(p->task->source, IRV_ATTR_MUSTPROGRESS) &&
      !(irv_attr_effects(irv_attrs_of_function(attrs_of(p, SIM_TARGET))) & IRV_EFFECTS_WRITE);
  if (is_new(p, IRV_ATTR_WILLRETURN) && !must_end)
    return irv_sim_fail(p, "a loop under an added willreturn");
  return source_must_progress ||
         !(loop_must_progress || irv_function_has_attr(target, IRV_ATTR_MUSTPROGRESS)) ||
         irv_sim_fail(p, "a loop that must progress only in the target");
}

// What is known of a call: from the source's, and from a callee that is taken to refine its source.
typedef struct known_call {
  const sim_call *source;
  sim_call own;
} known_call;

static bool is_known(const known_call *call, irv_attr_kind kind) {
  return irv_sim_call_has(call->source, kind) || irv_sim_call_has(&call->own, kind);
}

static bool call_keeps_effects(sim_prover *p, const sim_state *state, const known_call *call,
                               const sim_value *const *operands) {
  const irv_memory_effects effects = call->source->effects & call->own.effects;
  for (irv_memory_place place = IRV_MEMORY_INACCESSIBLE; place <= IRV_MEMORY_TARGET1; place++)
    if (!place_allows(p, place, irv_effects_at(effects, place), true)) return false;
  if (!arguments_allow(p, &state->escaped, irv_effects_at(effects, IRV_MEMORY_OTHER), true))
    return false;
  for (uint32_t i = 0; i < irv_call_num_arguments(call->own.inst); i++) {
    const sim_set roots = irv_sim_roots_of(operands[i]);
    const irv_access how =
        irv_sim_argument_access(call->source, i) & irv_sim_argument_access(&call->own, i);
    const unsigned captures =
        irv_sim_argument_captures(call->source, i) & irv_sim_argument_captures(&call->own, i);
    const bool returns_pointer = irv_type_is_pointer(call->own.inst->value.type);
    const unsigned components = returns_pointer ? captures : captures | captures >> 4;
    if (!irv_sim_may_capture(p, &roots, components, false) ||
        (components & IRV_CAPTURE_ADDRESS_IS_NULL &&
         !irv_sim_may_test_for_null(p, state, operands[i])))
      return false;
    for (uint32_t k = 0; k < operands[i]->count; k++)
      if (operands[i]->at[k]->provenance &&
          !irv_sim_may_access(p,
                              &(sim_location){.object = operands[i]->at[k]->sym.object,
                                              .provenance = operands[i]->at[k]->provenance},
                              how, true))
        return false;
  }
  return true;
}

// `mustprogress` says nothing of a callee's loops. So this says whether all that a call may reach
// must progress or return on its own account.
static bool must_progress_throughout(const irv_inst *call) {
  IRV_VEC(const irv_inst *) work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, call);
  bool must = true;
  while (work.count && must) {
    const sim_call next = irv_sim_describe_call(IRV_POP(work));
    if (irv_sim_call_has(&next, IRV_ATTR_WILLRETURN)) continue;
    must = next.callee && irv_is_followed(next.callee) &&
           irv_sim_call_has(&next, IRV_ATTR_MUSTPROGRESS);
    if (!must || !irv_map_add(&seen, next.callee)) continue;
    IRV_FOR_EACH_BLOCK (block, next.callee)
      IRV_FOR_EACH_INST (inst, block)
        if (irv_inst_is_call(inst)) IRV_PUSH(work, inst);
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return must;
}

// Says whether a call that only reads ends because the source must progress.
static bool must_end(const sim_prover *p, const sim_call *source) {
  return irv_function_has_attr(p->task->source, IRV_ATTR_MUSTPROGRESS) &&
         !(irv_attr_effects(irv_attrs_of_function(attrs_of(p, SIM_TARGET))) & IRV_EFFECTS_WRITE) &&
         (p->problem->rules.progress_covers_callees || must_progress_throughout(source->inst));
}

bool irv_sim_event_keeps_promises(sim_prover *p, const sim_state *state, const sim_call *source,
                                  const irv_inst *target, const sim_value *const *operands) {
  if (attrs_of(p, SIM_SOURCE) == attrs_of(p, SIM_TARGET)) return true;
  if (!source->inst || target->op.bundles) {
    // Nothing is known of it, so only what it cannot bear on may be new.
    bool is_harmless = !is_new(p, IRV_ATTR_MEMORY) && !is_new(p, IRV_ATTR_NOSYNC) &&
                       !is_new(p, IRV_ATTR_WILLRETURN) &&
                       arguments_allow(p, &state->escaped, IRV_ACCESS_READ_WRITE, true) &&
                       (!source->inst || irv_attrs_of_function(attrs_of(p, SIM_SOURCE)) ==
                                             irv_attrs_of_function(attrs_of(p, SIM_TARGET)));
    for (uint32_t i = 0;
         is_harmless &&
         i < target->value.num_operands - (source->inst ? 1 + irv_inst_num_successors(target) : 0);
         i++) {
      const sim_set roots = irv_sim_roots_of(operands[i]);
      is_harmless = arguments_allow(p, &roots, IRV_ACCESS_READ_WRITE, true) &&
                    irv_sim_may_capture(p, &roots, IRV_CAPTURE_ALL, false);
    }
    return is_harmless || irv_sim_fail(p, "an event under attributes that the target adds");
  }
  known_call call = {source, irv_sim_describe_call(target)};
  const irv_function *callee = call.own.callee;
  const bool is_leaf = callee && !callee->first &&
                       ((callee->intrinsic && !irv_intrinsic_may_call_back(callee->intrinsic)) ||
                        is_known(&call, IRV_ATTR_NOCALLBACK));
  const bool only_reads = (source->effects & call.own.effects & IRV_EFFECTS_WRITE) == 0;
  // A callee's own claim that it ends, or does not recurse, might rest on this function's.
  const bool returns = irv_sim_call_has(source, IRV_ATTR_WILLRETURN) ||
                       (is_known(&call, IRV_ATTR_WILLRETURN) &&
                        is_known(&call, IRV_ATTR_NORECURSE) && callee != p->task->target);
  const bool keeps =
      (!is_new(p, IRV_ATTR_NOFREE) || only_reads || is_known(&call, IRV_ATTR_NOFREE)) &&
      (!is_new(p, IRV_ATTR_NOSYNC) || is_known(&call, IRV_ATTR_NOSYNC)) &&
      (!is_new(p, IRV_ATTR_WILLRETURN) || returns || (only_reads && must_end(p, source))) &&
      (!is_new(p, IRV_ATTR_MUSTPROGRESS) || returns ||
       irv_sim_call_has(source, IRV_ATTR_MUSTPROGRESS)) &&
      (!is_new(p, IRV_ATTR_NORECURSE) || is_leaf || irv_sim_call_has(source, IRV_ATTR_NORECURSE)) &&
      call_keeps_effects(p, state, &call, operands);
  return keeps || irv_sim_fail(p, "a call that the target's attributes may rule out");
}

// A result that is noalias is null, or a fresh allocation that nothing else knows.
static bool is_fresh(const sim_prover *p, const sim_state *state, const sim_scalar *result) {
  sim_set old = p->roots.allocas;
  sim_set_add(&old, SIM_ROOT_OUTSIDE);
  sim_set escaped = state->escaped;
  sim_set_intersect(&escaped, &p->roots.objects);
  sim_set_unite(&old, &escaped);
  return !sim_set_meets(&result->provenance->may, &old);
}

const sim_value *irv_sim_end_keeps_promises(sim_prover *p, sim_state *state) {
  const sim_side *target = &state->sides[SIM_TARGET];
  const bool returns = target->ending == SIM_RETURNED;
  const sim_value *result = target->result;
  const sim_set roots = irv_sim_roots_of(result);
  if (irv_function_has_attr(p->task->target, returns ? IRV_ATTR_NORETURN : IRV_ATTR_NOUNWIND)) {
    irv_sim_fail(p, returns ? "an added noreturn" : "an added nounwind");
    return NULL;
  }
  if (!irv_sim_need_in_memory(p, &roots) ||
      !irv_sim_may_capture(p, &roots, IRV_CAPTURE_ALL, returns))
    return NULL;
  if (!returns) return result;
  if (!irv_sim_has_initialized(p, state)) {
    irv_sim_fail(p, "an added initializes of bytes that may not be written");
    return NULL;
  }
  const irv_attr_set *old = irv_attrs_of_result(attrs_of(p, SIM_SOURCE)),
                     *own = irv_attrs_of_result(attrs_of(p, SIM_TARGET));
  bool keeps = !is_new_in(old, own, IRV_ATTR_NOALIAS) || is_fresh(p, state, result->at[0]);
  for (uint32_t i = 0; keeps && i < p->task->target->num_arguments; i++) {
    const irv_attr_set *attrs = irv_attrs_of_parameter(attrs_of(p, SIM_TARGET), i);
    const sim_value *argument = sim_get(state, SIM_TARGET, i);
    if (is_new_in(irv_attrs_of_parameter(attrs_of(p, SIM_SOURCE), i), attrs, IRV_ATTR_RETURNED))
      keeps = result->count == 1 && irv_sim_same_terms(argument->at[0], result->at[0]);
  }
  // The stack is gone by the time that the caller has the result.
  const irv_attr_set *added = irv_sim_new_value_attrs(p, own, old, NULL);
  if (irv_sim_says_dereferenceable(added) && irv_sim_may_be_on_stack(p, &roots)) keeps = false;
  if (keeps) return irv_sim_apply_attrs(p, state, SIM_TARGET, result, added);
  irv_sim_fail(p, "a result that the target's attributes may rule out");
  return NULL;
}
