#include "oracle/testing/compare.h"

#include "ir/core/constant.h"
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/model/captures.h"
#include "oracle/model/readers.h"

#include <stdio.h>

bool irv_differ(irv_comparer *comparer, irv_match match, irv_difference_kind kind,
                const char *format, ...) {
  irv_difference *difference = &comparer->difference;
  if (match <= difference->match) return false;
  difference->match = match;
  difference->kind = kind;
  difference->mismatch = IRV_MISMATCH_NONE;
  difference->on_undef = difference->is_late_store = false;
  difference->where = (irv_pairing){0};
  difference->excess = (irv_excess){0};
  if (match < IRV_MATCH_OPEN && !comparer->source->policy.checked) return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(difference->reason, sizeof difference->reason, format, arguments);
  va_end(arguments);
  return true;
}

void irv_excuse_difference(irv_comparer *comparer, irv_approximation approximation) {
  irv_difference *difference = &comparer->difference;
  difference->approximation = irv_weightier_approximation(difference->approximation, approximation);
}

void irv_keep_place(irv_comparer *comparer) {
  const irv_matcher *matcher = &comparer->matcher;
  irv_difference *difference = &comparer->difference;
  difference->sides[0] = matcher->sides[0];
  difference->sides[1] = matcher->sides[1];
  difference->where = matcher->where;
  difference->offset = matcher->offset;
  difference->excess = matcher->excess;
  difference->mismatch = matcher->mismatch;
  difference->on_undef = matcher->on_undef;
  if (matcher->mismatch == IRV_MISMATCH_POISON) difference->kind = IRV_DIFFERENCE_POISON;
  if (matcher->mismatch == IRV_MISMATCH_UNDEF) difference->kind = IRV_DIFFERENCE_UNDEF;
}

static const char *name_of(const irv_call_record *call) {
  const irv_symbol *name = call->callee ? call->callee->global.value.name : NULL;
  if (irv_as_inline_asm(irv_call_callee(irv_as_inst(call->op->value)))) return "(inline asm)";
  return name ? name->data : "(unnamed)";
}

static bool same_callee(const irv_call_record *a, const irv_call_record *b) {
  if (a->op->operation->type != b->op->operation->type ||
      a->op->operation->bundles != b->op->operation->bundles ||
      a->num_arguments != b->num_arguments)
    return false;
  for (size_t i = 0; i < a->num_arguments; i++)
    if (irv_op_type(a->op, i) != irv_op_type(b->op, i)) return false;
  if (!a->callee || !b->callee) return a->callee == b->callee && a->address.bits == b->address.bits;
  return a->callee->global.value.name == b->callee->global.value.name;
}

// Returns how an integer is extended at one place of a call: 0 is the result, then the arguments.
static unsigned extension_at(const irv_call_record *call, size_t place) {
  const irv_inst *inst = irv_as_inst(call->op->value);
  unsigned extension = 0;
  static const irv_attr_kind kinds[] = {IRV_ATTR_ZEROEXT, IRV_ATTR_SIGNEXT};
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    if (place ? irv_call_argument_attr(inst, place - 1, kinds[i])
              : irv_call_result_attr(inst, kinds[i]))
      extension |= 1U << i;
  return extension;
}

// The target may extend more arguments, and count on less of the result. LLVM adds the extensions
// that a library function needs.
static bool passes_alike(const irv_call_record *a, const irv_call_record *b) {
  if (a->is_library || !a->callee) return true;
  for (size_t place = 1; place <= a->num_arguments; place++)
    if (extension_at(a, place) && extension_at(a, place) != extension_at(b, place)) return false;
  return !(extension_at(b, 0) & ~extension_at(a, 0));
}

// Says whether the second call passes a smaller or less aligned copy of some byval argument.
static bool copies_less(irv_machine *first, const irv_call_record *a, irv_machine *second,
                        const irv_call_record *b) {
  for (size_t i = 0; i < a->num_arguments; i++) {
    if (!irv_type_is_pointer(irv_op_type(a->op, i))) continue;
    const irv_facts ours = irv_argument_facts(first, a->op, a->callee, i);
    if (!ours.byval) continue;
    const irv_facts theirs = irv_argument_facts(second, b->op, b->callee, i);
    const irv_layout *layout = first->program->layout;
    if (theirs.byval &&
        ((theirs.align && theirs.align < ours.align) ||
         irv_layout_alloc_size(layout, theirs.byval) < irv_layout_alloc_size(layout, ours.byval)))
      return true;
  }
  return false;
}

// Says whether a callee that has kept a pointer to a live object of the source's finds that the
// target has it again, for another object.
static bool has_merged_objects(const irv_comparer *comparer, const irv_call_record *call,
                               irv_pairing now) {
  const irv_object *ours = now.objects[0];
  for (size_t i = 0; !ours->shared && ours->size && i < comparer->escaped.count; i++) {
    const irv_pairing old = comparer->escaped.items[i];
    const irv_object *other = old.objects[0];
    if (old.objects[1] == now.objects[1] && old.shift == now.shift && other != ours &&
        other->kind == ours->kind && ours->kind != IRV_OBJECT_GLOBAL && other->size &&
        !other->shared && !call->memory.states[other->id - 1].dead)
      return true;
  }
  return false;
}

// Compares what two calls of one callee give it to see. They may be of the same run.
static irv_match match_calls(irv_comparer *comparer, irv_machine *first, const irv_call_record *a,
                             irv_machine *second, const irv_call_record *b) {
  irv_matcher *matcher = &comparer->matcher;
  irv_matcher_start(matcher, (irv_side){first, a->memory}, (irv_side){second, b->memory});
  matcher->claims = a->claims;
  if (!passes_alike(a, b)) irv_match_fails(matcher, IRV_MISMATCH_CONVENTION);
  if (copies_less(first, a, second, b)) irv_match_fails(matcher, IRV_MISMATCH_SMALLER);
  const irv_allowed_effects *allowed = &a->allowed;
  for (size_t i = 0; i < a->num_arguments && matcher->match != IRV_MATCH_NONE; i++) {
    const bool kept = a->is_event && irv_mask_has(allowed->captures, i);
    const size_t reached = matcher->reached.count;
    irv_match_values(
        matcher, irv_op_type(a->op, i), irv_recorded_argument(a, i), irv_recorded_argument(b, i),
        (kept ? IRV_REACH_KEEPS : 0U) | (irv_mask_has(allowed->reads, i) ? IRV_REACH_READS : 0U));
    if (kept && matcher->reached.count > reached &&
        has_merged_objects(comparer, a, matcher->reached.items[reached]))
      irv_match_fails(matcher, IRV_MISMATCH_POINTER);
    const bool stays = kept || (a->is_event && irv_mask_has(allowed->watches, i));
    for (size_t k = reached; stays && k < matcher->reached.count && comparer->escaped.count < 64;
         k++)
      IRV_PUSH(comparer->escaped, matcher->reached.items[k]);
  }
  const bool reads_all = irv_effects_at(allowed->effects, IRV_MEMORY_OTHER) & IRV_ACCESS_READ;
  if (reads_all) irv_match_reach_shared(matcher, false);
  const bool writes_all = irv_effects_at(allowed->effects, IRV_MEMORY_OTHER) & IRV_ACCESS_WRITE;
  for (size_t i = 0; a->is_event && i < comparer->escaped.count; i++) {
    if (reads_all)
      irv_match_reach(matcher, comparer->escaped.items[i]);
    else if (writes_all)
      irv_match_lives(matcher, comparer->escaped.items[i]);
  }
  irv_match_memory(matcher, reads_all);
  return matcher->match;
}

static irv_access hidden_access(const irv_call_record *call) {
  return irv_effects_at(call->allowed.effects, IRV_MEMORY_INACCESSIBLE);
}

static const irv_call_record *next_event(const irv_machine *machine, size_t *index) {
  while (*index < machine->calls.count)
    if (machine->calls.items[(*index)++]->is_event) return machine->calls.items[*index - 1];
  return NULL;
}

// An event that cannot read what it wrote may be merged with another, and one that may not write at
// all may be dropped.
static void excuse_order(irv_comparer *comparer) {
  size_t index = 0;
  for (const irv_call_record *call; (call = next_event(comparer->source, &index));)
    if (call->outcome && hidden_access(call) != IRV_ACCESS_READ_WRITE)
      irv_excuse_difference(comparer, IRV_APPROX_CALL_ORDER);
}

// Says whether a call has a noalias argument and another at the same address, of which its callee
// has written through one and used the other.
static bool breaks_noalias(irv_machine *machine, const irv_call_record *call,
                           const irv_call_outcome *outcome) {
  const uint64_t modifies = outcome->modifies & call->allowed.modifies;
  const uint64_t uses = modifies | (outcome->reads & call->allowed.reads);
  for (size_t i = 0; modifies && i < call->num_arguments; i++) {
    if (!irv_mask_has(uses, i) ||
        !irv_argument_facts(machine, call->op, call->callee, i).promises.noalias)
      continue;
    const irv_word *pointer = irv_recorded_argument(call, i);
    for (size_t k = 0; k < call->num_arguments; k++)
      if (k != i && irv_mask_has(irv_mask_has(modifies, i) ? uses : modifies, k) &&
          pointer->bits == irv_recorded_argument(call, k)->bits &&
          irv_object_holds(irv_base_at(machine, pointer->block), pointer, 1))
        return true;
  }
  return false;
}

// Looks for a promise that the target adds to a call, and that the source's callee may break.
static void compare_promises(irv_comparer *comparer, const irv_call_record *a,
                             const irv_call_record *b) {
  if (a->is_library || !a->outcome || a->outcome != b->outcome) return;
  if (breaks_noalias(comparer->target, b, a->outcome) &&
      !breaks_noalias(comparer->source, a, a->outcome))
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_CALL,
               "the target passes @%s a noalias pointer beside another to the same place",
               name_of(a));
  const irv_frame *tested = comparer->target->frames.items[0];
  if (a->allowed.may_call_back && a->allowed.effects == IRV_EFFECTS_ANY && a->outcome->touches &&
      !irv_global_is_local(&tested->code->function->global) &&
      (tested->norecurse || irv_either_has(b->op, b->callee, IRV_ATTR_NOCALLBACK)))
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_UNDEFINED_BEHAVIOUR,
               "the target has undefined behaviour: @%s may call it back, against %s", name_of(a),
               tested->norecurse ? "norecurse" : "nocallback");
}

static void compare_events(irv_comparer *comparer, bool target_is_cut_short) {
  irv_machine *source = comparer->source, *target = comparer->target;
  for (size_t i = 0, j = 0; comparer->difference.match != IRV_MATCH_NONE;) {
    const irv_call_record *a = next_event(source, &i), *b = next_event(target, &j);
    const bool is_over = !b && (!a || target_is_cut_short);
    comparer->difference.calls[0] = is_over ? NULL : a;
    comparer->difference.calls[1] = b;
    if (a && !b) excuse_order(comparer);
    if (is_over) return;
    if (a && b && a->op->operation->bundles != b->op->operation->bundles)
      irv_excuse_difference(comparer, IRV_APPROX_CALL_ORDER);
    if (!a || !b || !same_callee(a, b)) {
      if (a && b)
        irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_CALL,
                   "the target calls @%s where the source calls @%s", name_of(b), name_of(a));
      else if (a)
        irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_CALL, "the target does not call @%s",
                   name_of(a));
      else
        irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_CALL,
                   "the target calls @%s, and the source does not", name_of(b));
      excuse_order(comparer);
      return;
    }
    if (a->volatiles_before != b->volatiles_before && !irv_has_volatile_bulk(source) &&
        a->allowed.effects == IRV_EFFECTS_ANY)
      irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_VOLATILE,
                 "the target makes other volatile accesses before it calls @%s", name_of(a));
    if (a->printed_before != b->printed_before && a->allowed.effects == IRV_EFFECTS_ANY)
      irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_OUTPUT,
                 "the target prints something else before it calls @%s", name_of(a));
    const irv_match match = match_calls(comparer, source, a, target, b);
    const bool in_memory = comparer->matcher.where.objects[0];
    if (irv_differ(comparer, match, in_memory ? IRV_DIFFERENCE_MEMORY : IRV_DIFFERENCE_CALL,
                   in_memory ? "the target has %s in memory when it calls @%s"
                             : "the target passes %s to @%s",
                   comparer->matcher.what, name_of(a)))
      irv_keep_place(comparer);
    compare_promises(comparer, a, b);
    if (a->allowed.effects == IRV_EFFECTS_ANY && !a->is_library &&
        !irv_call_has_attr(irv_as_inst(a->op->value), IRV_ATTR_NOSYNC)) {
      comparer->last_release[0] = a;
      comparer->last_release[1] = b;
    }
    if (match == IRV_MATCH_NONE && comparer->matcher.mismatch != IRV_MISMATCH_DEAD)
      excuse_order(comparer);
    if (match != IRV_MATCH_NONE && a->outcome != b->outcome && b->outcome)
      irv_excuse_difference(comparer, IRV_APPROX_IMPOSSIBLE_CALLEE);
  }
}

static bool may_be_same_call(const irv_call_record *a, const irv_call_record *b) {
  return !a->is_event && !b->is_event && !a->is_access && !b->is_access && same_callee(a, b) &&
         (a->events_before == b->events_before || !(hidden_access(a) & IRV_ACCESS_READ));
}

// A callee may be undefined on all that the source does not give it.
static void compare_functions(irv_comparer *comparer) {
  irv_machine *source = comparer->source, *target = comparer->target;
  for (size_t j = 0; j < target->calls.count && comparer->difference.match != IRV_MATCH_NONE; j++) {
    const irv_call_record *b = target->calls.items[j];
    if (b->is_event || b->speculatable || b->is_access) continue;
    irv_match best = IRV_MATCH_NONE;
    irv_excess excess = {0};
    // The call in the same place is the likeliest.
    for (size_t i = 0; i < source->calls.count && best > IRV_MATCH_LIKELY; i++) {
      const irv_call_record *a = source->calls.items[(i + j) % source->calls.count];
      if (!may_be_same_call(a, b)) continue;
      const irv_match match = match_calls(comparer, source, a, target, b);
      best = IRV_MIN(best, match);
      if (!excess.exists) excess = comparer->matcher.excess;
    }
    if (irv_differ(comparer, best, excess.exists ? IRV_DIFFERENCE_POISON : IRV_DIFFERENCE_CALL,
                   "the target calls @%s with arguments or memory that the source does not",
                   name_of(b)))
      comparer->difference.excess = excess;
  }
}

static bool has_called(const irv_machine *machine, const irv_call_record *like) {
  for (size_t i = 0; i < machine->calls.count; i++)
    if (!machine->calls.items[i]->is_access && same_callee(like, machine->calls.items[i]))
      return true;
  return false;
}

// Returns the only call of a function in its module, or NULL.
static const irv_inst *only_call_of(const irv_global *callee) {
  const irv_use *use = callee ? callee->value.uses : NULL;
  return use && !use->next ? irv_as_inst(use->user) : NULL;
}

// A convergent call may go if nothing needs it. One that stays must be made by the same threads.
static void compare_convergent_calls(irv_comparer *comparer) {
  const irv_machine *source = comparer->source, *target = comparer->target;
  for (size_t i = 0; i < source->calls.count; i++) {
    const irv_call_record *a = source->calls.items[i];
    if (a->is_event || !a->callee || !irv_either_has(a->op, a->callee, IRV_ATTR_CONVERGENT) ||
        !only_call_of(&a->callee->global))
      continue;
    const irv_inst *kept =
        only_call_of(irv_global_counterpart(&a->callee->global, target->program->module));
    if (kept && irv_machine_has_entered(target, kept->block->function) && !has_called(target, a))
      irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_THREADS,
                 "the target makes its convergent call of @%s in fewer threads", name_of(a));
  }
}

// Compares the state that the C library and the processor keep, and the exception in flight.
static void compare_hidden_state(irv_comparer *comparer, irv_end end) {
  const irv_run_state *ours = &comparer->source->run, *theirs = &comparer->target->run;
  if (ours->rounding != theirs->rounding || ours->raised_exception > theirs->raised_exception)
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_MEMORY,
               "the target leaves another rounding mode or fewer floating-point exceptions");
  if (end == IRV_END_RETURNED && ours->math_error == IRV_ERRNO_DOMAIN && !theirs->math_error)
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_MEMORY,
               "the target does not set errno to EDOM");
  if (theirs->mixes_families && !ours->mixes_families)
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_CALL,
               "the target frees an object by another family of allocators than made it");
  if (end == IRV_END_UNWOUND && ours->thrower && theirs->thrower && !ours->thrower->is_library &&
      !same_callee(ours->thrower, theirs->thrower))
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_UNWINDING,
               "the target unwinds with the exception of @%s, and the source with that of @%s",
               name_of(theirs->thrower), name_of(ours->thrower));
}

static bool moves_floats(const irv_volatile_record *access) {
  const irv_value *inst = access->op->value;
  const bool is_store = access->op->operation->code == IRV_OP_STORE;
  return irv_type_is_float_like(is_store ? irv_operand(inst, 0)->type : inst->type);
}

// Returns the outcome that a device gave a run's volatile access number `index`, or NULL.
static const irv_call_outcome *answer_to(const irv_machine *machine, size_t index) {
  for (size_t i = 0; i < machine->calls.count; i++) {
    const irv_call_record *call = machine->calls.items[i];
    if (call->is_access && call->volatiles_before == index &&
        call->op == machine->volatiles.items[index].op && call->outcome->result)
      return call->outcome;
  }
  return NULL;
}

static bool have_like_volatiles(const irv_machine *source, const irv_machine *target) {
  bool are_alike = source->volatiles.count == target->volatiles.count;
  for (size_t i = 0; are_alike && i < source->volatiles.count; i++)
    are_alike = source->volatiles.items[i].kind == target->volatiles.items[i].kind &&
                source->volatiles.items[i].size == target->volatiles.items[i].size;
  return are_alike;
}

static void compare_volatiles(irv_comparer *comparer) {
  irv_machine *source = comparer->source, *target = comparer->target;
  // A volatile copy may be split into any number of accesses.
  const bool by_presence = irv_has_volatile_bulk(source) && !have_like_volatiles(source, target);
  if (by_presence ? !target->volatiles.count : source->volatiles.count != target->volatiles.count) {
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_VOLATILE,
               "the target makes %zu volatile accesses, and the source %zu",
               target->volatiles.count, source->volatiles.count);
    return;
  }
  for (size_t i = 0; !by_presence && i < source->volatiles.count; i++) {
    irv_volatile_record a = source->volatiles.items[i], b = target->volatiles.items[i];
    if (a.kind != b.kind || a.size != b.size || moves_floats(&a) != moves_floats(&b) ||
        (a.shared && a.address != b.address)) {
      irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_VOLATILE,
                 "the target's volatile access number %zu is another", i + 1);
      return;
    }
    // A device gives one answer to one read. A stored input may name it on one side only, and a
    // later run of the source may be the first to ask for it.
    if (a.address == b.address && answer_to(source, i) != answer_to(target, i))
      irv_excuse_difference(comparer, IRV_APPROX_IMPOSSIBLE_CALLEE);
    irv_matcher *matcher = &comparer->matcher;
    irv_matcher_start(matcher, (irv_side){source, {0}}, (irv_side){target, {0}});
    if (a.kind == IRV_VOLATILE_STORE || (a.kind == IRV_VOLATILE_BULK && a.shared))
      irv_match_bytes(matcher, a.bytes, b.bytes, IRV_MIN(a.size, IRV_MAX_OBSERVED_BYTES), false);
    if (irv_differ(comparer, matcher->match, IRV_DIFFERENCE_VOLATILE,
                   "the target stores %s in volatile access number %zu", matcher->what, i + 1))
      irv_keep_place(comparer);
  }
}

// Says whether the two runs differ in a byte that nothing can look at.
static bool is_out_of_sight(const irv_comparer *comparer) {
  const irv_object *object = comparer->matcher.where.objects[1];
  const irv_global *global = object && object->maker ? irv_as_global(object->maker) : NULL;
  const uint64_t offset = comparer->matcher.offset;
  return global && irv_global_is_local(global) && !comparer->target->setting.local_view &&
         !irv_may_be_read(global, offset, offset + 1);
}

static void compare_final_state(irv_comparer *comparer, const irv_type *result_type, irv_end end) {
  irv_machine *source = comparer->source, *target = comparer->target;
  irv_matcher *matcher = &comparer->matcher;
  irv_matcher_start(matcher, (irv_side){source, irv_take_snapshot(source)},
                    (irv_side){target, irv_take_snapshot(target)});
  if (end == IRV_END_RETURNED)
    irv_match_values(matcher, result_type, source->run.result, target->run.result,
                     IRV_REACH_READS | IRV_REACH_KEEPS);
  if (irv_differ(comparer, matcher->match, IRV_DIFFERENCE_VALUE, "the target returns %s",
                 matcher->what))
    irv_keep_place(comparer);
  if (!source->objects.count && !target->objects.count) return;
  irv_match_reach_shared(matcher, true);
  for (size_t i = 0; i < comparer->escaped.count; i++)
    irv_match_reach(matcher, comparer->escaped.items[i]);
  irv_match_memory(matcher, true);
  if (!irv_differ(comparer, matcher->match, IRV_DIFFERENCE_MEMORY, "the target leaves %s in memory",
                  matcher->what))
    return;
  irv_keep_place(comparer);
  if (is_out_of_sight(comparer)) irv_excuse_difference(comparer, IRV_APPROX_UNREAD_VARIABLE);
}

// Says whether two calls of one callee pass the same floating-point numbers. LLVM moves signs out
// of the arguments of odd and even functions.
static bool same_numbers(const irv_call_record *a, const irv_call_record *b) {
  for (size_t i = 0; i < a->num_arguments; i++)
    if (irv_type_is_float(irv_op_type(a->op, i)) &&
        irv_recorded_argument(a, i)->bits != irv_recorded_argument(b, i)->bits)
      return false;
  return true;
}

// Says whether one run has made a call that LLVM may have rewritten, and the other has not.
static bool has_lone_library_call(const irv_machine *one, const irv_machine *other) {
  for (size_t i = 0; i < one->calls.count; i++) {
    const irv_call_record *a = one->calls.items[i];
    if (!a->is_library || (a->op->library && !(a->op->library->traits & IRV_LIBRARY_REWRITTEN)))
      continue;
    size_t j = 0;
    while (j < other->calls.count &&
           !(other->calls.items[j]->outcome == a->outcome &&
             same_callee(a, other->calls.items[j]) && same_numbers(a, other->calls.items[j])))
      j++;
    if (j == other->calls.count) return true;
  }
  return false;
}

static const char *ending(irv_end end) {
  return end == IRV_END_RETURNED ? "returns" : end == IRV_END_UNWOUND ? "unwinds" : "never returns";
}

static void compare(irv_comparer *comparer, const irv_type *result_type, irv_end ours,
                    irv_end theirs) {
  const irv_machine *source = comparer->source, *target = comparer->target;
  if (source->atomics.count) irv_excuse_writes_at_merged_fences(comparer);
  if (source->calls.count || target->calls.count) {
    compare_events(comparer, theirs == IRV_END_UB || (theirs == IRV_END_NEVER && ours != theirs));
    // Where a callee cuts the source short, the order of such calls would come to matter.
    if (ours == IRV_END_RETURNED) compare_functions(comparer);
  }
  if (theirs == IRV_END_UB &&
      irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_UNDEFINED_BEHAVIOUR,
                 "the target has undefined behaviour: %s", target->run.why))
    comparer->difference.excess =
        (irv_excess){target->run.by_poison, .origin = target->run.blamed_origin};
  if (theirs != IRV_END_UB && ours != theirs)
    irv_differ(comparer, IRV_MATCH_NONE,
               ours == IRV_END_NEVER     ? IRV_DIFFERENCE_SOURCE_NEVER_RETURNS
               : theirs == IRV_END_NEVER ? IRV_DIFFERENCE_TARGET_NEVER_RETURNS
                                         : IRV_DIFFERENCE_UNWINDING,
               "the target %s, and the source %s", ending(theirs), ending(ours));
  if (comparer->difference.match == IRV_MATCH_NONE) return;
  compare_volatiles(comparer);
  if (source->atomics.count) irv_compare_atomics(comparer, ours != IRV_END_NEVER);
  compare_hidden_state(comparer, ours);
  if (ours == IRV_END_RETURNED) compare_convergent_calls(comparer);
  if (source->output.size != target->output.size ||
      (source->output.size &&
       memcmp(source->output.data, target->output.data, source->output.size) != 0))
    irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_OUTPUT, "the target prints something else");
  if (ours == IRV_END_NEVER) return;
  compare_final_state(comparer, result_type, ours);
  irv_compare_published(comparer);
  irv_compare_written_bytes(comparer);
}

// Poison keeps any captures(...), and the pointer that rightly refines it may not.
static bool has_made_poison_pointer(const irv_machine *source) {
  for (size_t i = 0; i < source->origins.count; i++) {
    const irv_value *maker = source->origins.items[i].value;
    if (maker && irv_type_is_pointer_like(maker->type)) return true;
  }
  return false;
}

// Looking at memory may evaluate initialisers, which takes a machine that is running.
typedef struct pause {
  irv_end end;
  const char *why;
  uint64_t steps;
} pause;

static pause wake(irv_machine *machine) {
  const pause before = {machine->run.end, machine->run.why, machine->run.steps};
  machine->run.end = IRV_RUNNING;
  machine->run.steps = 0;
  return before;
}

static void put_back(irv_comparer *comparer, irv_machine *machine, pause before) {
  if (!irv_running(machine)) irv_excuse_difference(comparer, IRV_APPROX_UNREADABLE_MEMORY);
  machine->run.end = before.end;
  machine->run.why = before.why;
  machine->run.steps = before.steps;
}

irv_match irv_compare_runs(irv_comparer *comparer, irv_machine *source, irv_machine *target,
                           const irv_type *result_type) {
  comparer->source = source;
  comparer->target = target;
  comparer->escaped.count = 0;
  comparer->last_release[0] = NULL;
  comparer->difference.match = IRV_MATCH_EXACT;
  comparer->difference.kind = IRV_DIFFERENCE_NONE;
  comparer->difference.excess = (irv_excess){0};
  comparer->difference.approximation = IRV_EXACT;
  comparer->difference.reason[0] = '\0';
  comparer->difference.where = (irv_pairing){0};
  const pause ours = wake(source), theirs = wake(target);
  compare(comparer, result_type, ours.end, theirs.end);
  if (comparer->difference.match > IRV_MATCH_LIKELY && !comparer->difference.approximation &&
      (has_lone_library_call(source, target) || has_lone_library_call(target, source)))
    comparer->difference.approximation = IRV_APPROX_LIBRARY_CALL;
  const irv_difference_kind kind = comparer->difference.kind;
  if (source->run.freed_too_soon && target->run.read_freed)
    irv_excuse_difference(comparer, IRV_APPROX_FREED_TOO_SOON);
  if (target->run.breaks_captures && has_made_poison_pointer(source) &&
      !irv_is_newly_captured(source->run.function, target->run.function))
    irv_excuse_difference(comparer, IRV_APPROX_CAPTURES);
  if (source->run.punned && (kind == IRV_DIFFERENCE_POISON || kind == IRV_DIFFERENCE_UNDEF))
    irv_excuse_difference(comparer, IRV_APPROX_SPLIT_POINTER);
  if (comparer->difference.match > IRV_MATCH_LIKELY && !irv_other_threads_are_possible(source))
    irv_excuse_difference(comparer, IRV_APPROX_IMPOSSIBLE_CALLEE);
  put_back(comparer, source, ours);
  put_back(comparer, target, theirs);
  return comparer->difference.match;
}

// A call that may refine one of the source's must have had the same outcome.
static bool is_consistent_with(irv_comparer *comparer, irv_machine *machine,
                               const irv_call_record *b) {
  irv_machine *source = comparer->source;
  for (size_t i = 0; i < source->calls.count; i++) {
    const irv_call_record *a = source->calls.items[i];
    if (a->outcome != b->outcome && may_be_same_call(a, b) &&
        match_calls(comparer, source, a, machine, b) != IRV_MATCH_NONE)
      return false;
  }
  return true;
}

bool irv_outcomes_are_consistent(irv_comparer *comparer) {
  irv_machine *machines[] = {comparer->source, comparer->target};
  const pause ours = wake(machines[0]), theirs = wake(machines[1]);
  bool consistent = true;
  for (size_t side = 0; side < 2; side++)
    for (size_t i = 0; consistent && i < machines[side]->calls.count; i++)
      consistent = is_consistent_with(comparer, machines[side], machines[side]->calls.items[i]);
  put_back(comparer, machines[0], ours);
  put_back(comparer, machines[1], theirs);
  return consistent;
}

void irv_comparer_free(irv_comparer *comparer) {
  IRV_VEC_FREE(comparer->matcher.reached);
  IRV_VEC_FREE(comparer->matcher.substitutes.known);
  IRV_VEC_FREE(comparer->escaped);
}
