// What the attributes in force let an unknown callee do.
#include "ir/core/constant.h"
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/promises.h"
#include "oracle/interp/unknown.h"
#include "oracle/model/linkage.h"

#define ARGUMENT_EFFECTS IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ_WRITE)

irv_memory_effects irv_callee_effects(const irv_machine *machine, const irv_function *callee) {
  const irv_program *source = machine->setting.source_program;
  irv_memory_effects effects = IRV_EFFECTS_ANY & ~source->indirect_limits;
  if (!callee) return effects;
  const irv_global *counterpart = irv_global_counterpart(&callee->global, source->module);
  if (counterpart) effects &= irv_attr_effects(irv_attrs_of_function(counterpart->props.attrs));
  const irv_symbol *name = callee->global.value.name;
  const irv_map_entry *limits = name ? irv_map_find(&source->callee_limits, name) : NULL;
  return limits ? effects & ~(irv_memory_effects)limits->number : effects;
}

static void allow_for_argument(irv_machine *machine, irv_call_record *call, size_t index,
                               irv_access access) {
  irv_allowed_effects *allowed = &call->allowed;
  const uint64_t bit = UINT64_C(1) << IRV_MIN(index, 63);
  const irv_facts facts = irv_argument_facts(machine, call->op, call->callee, index);
  const irv_word *pointer = irv_recorded_argument(call, index);
  if (facts.byval) {
    // What the call itself promises is about the original, and the callee sees only the copy.
    const irv_access own = irv_argument_facts(machine, NULL, call->callee, index).promises.allowed;
    if (own & access & IRV_ACCESS_READ) allowed->reads |= bit;
    return;
  }
  if (irv_type_is_pointer(irv_op_type(call->op, index))) {
    const irv_object *object =
        pointer->state & IRV_POISON ? NULL : irv_base_at(machine, pointer->block);
    access &= facts.promises.allowed & irv_access_allowed(machine, pointer);
    if (object && irv_is_tail_call(call->op) && irv_is_on_stack(machine, object))
      access = IRV_ACCESS_NONE;
  }
  if (access & IRV_ACCESS_READ) allowed->reads |= bit;
  if (access & IRV_ACCESS_WRITE) allowed->modifies |= bit;
  if (!irv_type_is_pointer(irv_op_type(call->op, index))) return;
  const bool can_keep = allowed->effects & IRV_EFFECTS_WRITE & ~ARGUMENT_EFFECTS;
  if (can_keep && (facts.promises.captures & IRV_CAPTURE_ALL) == IRV_CAPTURE_ALL) {
    if (irv_may_capture(machine, pointer, IRV_CAPTURE_ALL))
      allowed->captures |= bit;
    else
      irv_approximate(machine, IRV_APPROX_CAPTURES);
  }
  if (can_keep && facts.promises.captures & IRV_CAPTURE_READ_PROVENANCE &&
      irv_may_capture(machine, pointer, IRV_CAPTURE_ADDRESS | IRV_CAPTURE_READ_PROVENANCE) &&
      !irv_is_noalias_pointer(machine, pointer->block))
    allowed->watches |= bit;
  if (facts.promises.captures >> 4 == IRV_CAPTURE_ALL) allowed->returns |= bit;
  // A nofree function may still have its own allocations freed.
  if (!irv_either_has(call->op, call->callee, IRV_ATTR_NOFREE) && access & IRV_ACCESS_WRITE &&
      !facts.promises.nofree && !(pointer->state & IRV_POISON) && irv_may_free(machine, pointer))
    allowed->frees |= bit;
}

void irv_find_allowed_effects(irv_machine *machine, irv_call_record *call,
                              irv_memory_effects callee_effects) {
  const irv_op *op = call->op;
  const irv_function *callee = call->callee;
  irv_allowed_effects *allowed = &call->allowed;
  irv_memory_effects effects = callee_effects & irv_attr_effects(irv_attrs_of_function(op->attrs));
  if (callee) effects &= irv_attr_effects(irv_attrs_of_function(callee->global.props.attrs));
  bool must_progress = irv_either_has(op, callee, IRV_ATTR_MUSTPROGRESS);
  const irv_asm_spec *assembly = irv_as_inline_asm(irv_call_callee(irv_as_inst(op->value)));
  allowed->may_free = !irv_either_has(op, callee, IRV_ATTR_NOFREE);
  allowed->may_unwind = !irv_either_has(op, callee, IRV_ATTR_NOUNWIND) && !call->speculatable &&
                        (!assembly || assembly->can_unwind) && irv_may_unwind(machine, op);
  allowed->may_hang = !irv_either_has(op, callee, IRV_ATTR_WILLRETURN) && !call->speculatable &&
                      (!assembly || assembly->side_effects);
  allowed->may_return = !irv_either_has(op, callee, IRV_ATTR_NORETURN);
  allowed->may_have_freed = !assembly && !call->is_library && !machine->frame->in_nosync &&
                            !irv_either_has(op, callee, IRV_ATTR_NOSYNC);
  allowed->may_call_back = !assembly && !irv_either_has(op, callee, IRV_ATTR_NOCALLBACK) &&
                           !irv_either_has(op, callee, IRV_ATTR_NORECURSE);
  for (size_t i = machine->depth; i-- > 0;) {
    const irv_frame *frame = machine->frames.items[i];
    allowed->may_call_back &= !frame->norecurse;
    effects &= frame->effects | ARGUMENT_EFFECTS;
    must_progress |= frame->mustprogress;
    allowed->may_free &= !frame->nofree;
    allowed->may_hang &= !frame->willreturn;
  }
  allowed->effects = effects;
  const bool writes = effects & IRV_EFFECTS_WRITE;
  allowed->may_free &= writes;
  allowed->may_have_freed &= (irv_effects_at(effects, IRV_MEMORY_OTHER) & IRV_ACCESS_WRITE) != 0;
  // LLVM takes what must make progress and cannot write to return.
  allowed->may_hang &= !must_progress || effects & IRV_EFFECTS_WRITE & ~ARGUMENT_EFFECTS;
  for (size_t i = 0; i < call->num_arguments; i++)
    allow_for_argument(machine, call, i, irv_effects_at(effects, IRV_MEMORY_ARGUMENT));
}

// A solver's callee may claim side effects that leave no trace, and that no real one could do.
static void audit_side_effects(irv_machine *machine, const irv_call_record *call) {
  const irv_call_outcome *outcome = call->outcome;
  bool can_free = call->allowed.effects & IRV_EFFECTS_WRITE & ~ARGUMENT_EFFECTS;
  for (size_t i = 0; i < call->num_arguments; i++) {
    if (!irv_type_is_pointer(irv_op_type(call->op, i))) continue;
    const irv_word *pointer = irv_recorded_argument(call, i);
    const irv_object *object = pointer->state ? NULL : irv_base_at(machine, pointer->block);
    if (object && (object->dead || object->dormant || irv_is_constant_object(object)) &&
        irv_mask_has(outcome->reads | outcome->modifies, i))
      irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
    // A pointer to no object has no provenance, by which the promises about it would be known.
    if (!object && (pointer->state & IRV_POISON || machine->run.watchers) &&
        irv_mask_has(outcome->reads | outcome->modifies | outcome->captures, i))
      irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
    // A model need not bother to give an object to a pointer that the function never follows.
    can_free |= irv_mask_has(call->allowed.frees, i) &&
                (!object || object->kind == IRV_OBJECT_HEAP || object->kind == IRV_OBJECT_OUTSIDE);
  }
  if (outcome->frees && !can_free) irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
}

void irv_check_side_effects(irv_machine *machine, const irv_call_record *call) {
  const irv_allowed_effects *allowed = &call->allowed;
  const irv_call_outcome *outcome = call->outcome;
  if (!machine->setting.is_target) audit_side_effects(machine, call);
  // LLVM knows which bytes such a function writes.
  if (call->is_library && (outcome->writes || outcome->end != IRV_CALL_RETURNS) &&
      allowed->may_return &&
      (!call->op->library || call->op->library->traits & IRV_LIBRARY_REWRITTEN))
    irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
  if (call->speculatable &&
      (outcome->modifies || outcome->writes || outcome->touches & IRV_EFFECTS_WRITE))
    irv_approximate(machine, IRV_APPROX_SPECULATABLE);
  if (outcome->touches & ~allowed->effects || outcome->reads & ~allowed->reads ||
      outcome->modifies & ~allowed->modifies)
    irv_undefined(machine, "the callee accesses memory that an attribute or `tail` rules out");
  if (outcome->captures & ~allowed->captures)
    irv_undefined(machine, "the callee captures a pointer that an attribute says it does not");
  if (call->speculatable && outcome->end != IRV_CALL_RETURNS)
    irv_approximate(machine, IRV_APPROX_SPECULATABLE);
  if (outcome->frees && !allowed->may_free) irv_undefined(machine, "a nofree call frees memory");
}
