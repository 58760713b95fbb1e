// Starting, stepping and stopping.
#include "oracle/interp/machine.h"

#include "oracle/interp/audit.h"
#include "oracle/interp/call.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/endless.h"
#include "oracle/interp/fast.h"

enum { MAX_TRACE = 4000 };

bool irv_stop(irv_machine *machine, irv_end end, const char *why) {
  if (irv_running(machine)) {
    machine->run.end = end;
    machine->run.why = why;
  }
  return false;
}

void irv_approximate(irv_machine *machine, irv_approximation approximation) {
  const irv_approximation_info *info = &irv_approximations[approximation];
  irv_run_state *run = &machine->run;
  if (info->side == IRV_AFFECTS_SOURCE && machine->setting.is_target) return;
  if (info->effect == IRV_EFFECT_VALUE)
    run->inexact = approximation;
  else
    run->approximation = irv_weightier_approximation(run->approximation, approximation);
}

void irv_stop_forever(irv_machine *machine, bool progresses) {
  if (machine->frame->in_willreturn) irv_undefined(machine, "a willreturn call never ends");
  if (!progresses && machine->frame->mustprogress)
    irv_undefined(machine, "a mustprogress function loops for ever");
  for (size_t i = 0; i < machine->depth && !progresses; i++) {
    const irv_frame *frame = machine->frames.items[i];
    const irv_op *op =
        frame == machine->frame ? machine->run.op : machine->frames.items[i + 1]->call;
    if ((frame == machine->frame || machine->program->rules.progress_covers_callees) &&
        (frame->mustprogress || irv_may_be_in_finite_loop(frame, op)))
      irv_approximate(machine, IRV_APPROX_PROGRESS);
  }
  irv_stop(machine, IRV_END_NEVER,
           machine->run.op && machine->run.op->from ? "a callee never returns"
                                                    : "it loops for ever");
}

void irv_make_poison(irv_machine *machine, irv_word *words, size_t count, const char *why) {
  const irv_op *op = machine->run.op;
  const irv_value *value = op ? op->value : NULL;
  irv_map_entry *entry = irv_map_at(&machine->origin_numbers, value ? (const void *)value : why);
  if (!entry->number || machine->origins.items[entry->number - 1].why != why) {
    IRV_PUSH(machine->origins, (irv_origin){value, why});
    entry->number = machine->origins.count;
  }
  for (size_t i = 0; i < count; i++)
    words[i] = (irv_word){.origin = (uint32_t)entry->number, .state = IRV_POISON};
}

void irv_spread_poison(irv_machine *machine, irv_word *words, size_t count, uint32_t earlier) {
  irv_make_poison(machine, words, count, "some of its bits are poison, and so all are");
  irv_origin *origin = &machine->origins.items[words->origin - 1];
  origin->spreads = true;
  if (earlier < words->origin) origin->earlier = earlier;
}

bool irv_require_defined(irv_machine *machine, const irv_word *word, const char *why) {
  if (word->state & IRV_POISON && irv_running(machine)) {
    machine->run.by_poison = true;
    machine->run.blamed_origin = word->origin;
  }
  if (irv_varies(word) && irv_running(machine)) machine->run.by_undef = true;
  if (word->state & IRV_POISON || irv_varies(word)) return irv_undefined(machine, why);
  if (word->state & (IRV_UNDEF | IRV_MAYBE_POISON)) machine->run.open = true;
  if (word->state & IRV_UNDEF) machine->run.may_be_undefined = true;
  return true;
}

static void reset(irv_machine *machine, const irv_policy *policy) {
  machine->policy = *policy;
  machine->run = (irv_run_state){.rng = {policy->seed}, .rounding = machine->input->rounding};
  machine->serial++;
  machine->depth = 0;
  machine->frame = NULL;
  machine->objects.count = machine->locals.count = machine->spare_objects.count = 0;
  machine->imports.count = machine->origins.count = machine->choices.count = 0;
  machine->picked.count = machine->trace.count = machine->calls.count = 0;
  machine->volatiles.count = machine->atomics.count = machine->plain_accesses.count = 0;
  machine->output.size = 0;
  if (machine->accesses.count) irv_map_clear(&machine->accesses);
  if (machine->scopes.count) irv_map_clear(&machine->scopes);
  if (machine->invariant_groups.count) irv_map_clear(&machine->invariant_groups);
  machine->edges.count = 0;
  machine->cycle.op = NULL;
  machine->cycle.renew_at = 0;
  if (machine->global_objects.count) irv_map_clear(&machine->global_objects);
  if (machine->origin_numbers.count) irv_map_clear(&machine->origin_numbers);
  if (machine->visits.count) irv_map_clear(&machine->visits);
  if (machine->pool.chunks) irv_pool_clear(&machine->pool);
}

static void drop_middle_of_trace(irv_machine *machine) {
  enum { DROPPED = MAX_TRACE / 4 };
  irv_trace_entry *middle = machine->trace.items + MAX_TRACE / 2;
  for (size_t i = 0; i < DROPPED; i++) {
    irv_pool_release(&machine->pool, (void *)middle[i].result,
                     middle[i].op->num_words * sizeof(irv_word));
    middle[i] = middle[i + DROPPED];
  }
  machine->trace.count -= DROPPED;
}

static void trace(irv_machine *machine, const irv_op *op, const irv_word *words, size_t depth) {
  if (machine->policy.listener)
    machine->policy.listener(machine->policy.observer_data, machine, op, words);
  if (machine->trace.count == MAX_TRACE) drop_middle_of_trace(machine);
  const irv_word *result =
      irv_pool_copy(&machine->pool, words + op->out, op->num_words * sizeof *words);
  IRV_PUSH(machine->trace, (irv_trace_entry){op, result, (uint32_t)depth});
}

static void checked_step(irv_machine *machine, const irv_op *op) {
  irv_run_state *run = &machine->run;
  const irv_frame *frame = machine->frame;
  const size_t depth = machine->depth, choices = machine->choices.count + run->seeded_choices;
  run->visit = (uint32_t)irv_map_at(&machine->visits, op->value)->number++;
  irv_audit_op(machine, op);
  op->handler(machine, op, frame->words);
  if (!irv_running(machine)) return;
  if (machine->depth == depth) {
    trace(machine, op, frame->words, depth);
    if (machine->policy.records_choices && machine->choices.count + run->seeded_choices != choices)
      irv_record_choice(machine, op, frame->words + op->out);
  } else if (machine->depth < depth && op->operation->code == IRV_OP_RET) {
    trace(machine, frame->call, machine->frame->words, machine->depth);
  }
}

// No caller calls a source on an input on which it is undefined, but the call of a speculatable
// target may be hoisted out of the test that prevented it. Its result is then unused.
static void leave_uncalled(irv_machine *machine, const irv_function *function) {
  const size_t count = irv_words_of(irv_function_type(function)->element);
  irv_word *result = irv_pool_alloc(&machine->pool, (count + 1) * sizeof *result);
  irv_make_poison(machine, result, count,
                  "it is undefined, so that only the speculatable target may be called here");
  machine->run.result = result;
  machine->run.end = IRV_END_RETURNED;
}

void irv_machine_run(irv_machine *machine, const irv_function *function, const irv_policy *policy) {
  reset(machine, policy);
  irv_run_state *run = &machine->run;
  run->function = function;
  if (irv_is_audited(machine) && !machine->setting.is_target) irv_audit_globals(machine);
  irv_enter_from_outside(machine, function);
  while (irv_running(machine)) {
    if (!policy->checked && !policy->observer) irv_run_fast_path(machine);
    if (!irv_running(machine)) break;
    const irv_op *op = run->next;
    if (++run->steps > machine->fuel && irv_stop_if_endless(machine)) break;
    run->op = op;
    run->next = op + 1;
    if (run->steps > machine->fuel)
      irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
    else if (policy->checked)
      checked_step(machine, op);
    else if (policy->observer)
      policy->observer(policy->observer_data, machine, op);
    else
      op->handler(machine, op, machine->frame->words);
  }
  if (run->end == IRV_END_UB && machine->setting.speculates && !machine->setting.is_target)
    leave_uncalled(machine, function);
}

bool irv_machine_has_entered(const irv_machine *machine, const irv_function *function) {
  const irv_code *code = irv_map_get(&machine->program->known, function);
  return code && code->linked_in == machine->serial;
}

void irv_machine_free(irv_machine *machine) {
  for (size_t i = 0; i < machine->frames.count; i++) {
    irv_frame *frame = machine->frames.items[i];
    free(frame->words);
    irv_map_free(&frame->history);
    free(frame);
  }
  IRV_VEC_FREE(machine->frames);
  IRV_VEC_FREE(machine->objects);
  IRV_VEC_FREE(machine->locals);
  IRV_VEC_FREE(machine->spare_objects);
  IRV_VEC_FREE(machine->imports);
  IRV_VEC_FREE(machine->origins);
  IRV_VEC_FREE(machine->choices);
  IRV_VEC_FREE(machine->picked);
  IRV_VEC_FREE(machine->trace);
  IRV_VEC_FREE(machine->edges);
  IRV_VEC_FREE(machine->calls);
  IRV_VEC_FREE(machine->volatiles);
  IRV_VEC_FREE(machine->atomics);
  IRV_VEC_FREE(machine->plain_accesses);
  irv_map_free(&machine->accesses);
  irv_map_free(&machine->scopes);
  irv_map_free(&machine->invariant_groups);
  IRV_VEC_FREE(machine->cycle.words);
  IRV_VEC_FREE(machine->bytes);
  IRV_VEC_FREE(machine->words);
  irv_map_free(&machine->global_objects);
  irv_map_free(&machine->origin_numbers);
  irv_map_free(&machine->visits);
  irv_buffer_free(&machine->output);
  irv_pool_free(&machine->pool);
}
