#include "oracle/testing/observe.h"

#include "oracle/interp/handlers.h"
#include "oracle/testing/state.h"

void irv_tester_draw_input(irv_tester *tester, uint32_t number) {
  tester->replaying = tester->exhaustive = false;
  irv_clear_input(tester, irv_rng_for(tester->options.seed, number));
  if (number % 2)
    irv_choose_roomy_arguments(&tester->chooser, tester->source.function);
  else
    irv_choose_defined_arguments(&tester->chooser, tester->source.function, number / 2);
}

bool irv_tester_observe(irv_tester *tester, bool is_target, irv_observer *observer, void *data,
                        uint64_t *steps) {
  irv_tested_side *side = is_target ? &tester->target : &tester->source;
  irv_machine *machine = &side->machine;
  machine->fuel = is_target ? 2 * tester->options.fuel : tester->options.fuel;
  tester->chooser.running = machine;
  irv_machine_run(
      machine, side->function,
      &(irv_policy){.leaves_unknown = true, .observer = observer, .observer_data = data});
  const irv_run_state *run = &machine->run;
  *steps += run->steps;
  return run->end < IRV_END_UB && !run->open && !run->boundless && !run->approximation &&
         !machine->choices.count;
}

// A callee that is given poison, or other memory, may answer otherwise. Where the answer is not
// used, that does not keep the two runs from agreeing.
static bool calls_have_same_outcomes(const irv_machine *source, const irv_machine *target) {
  irv_map outcomes = {0};
  for (size_t i = 0; i < source->calls.count; i++)
    if (source->calls.items[i]->outcome) irv_map_add(&outcomes, source->calls.items[i]->outcome);
  bool same = true;
  for (size_t i = 0; same && i < target->calls.count; i++)
    same = !target->calls.items[i]->outcome ||
           irv_map_find(&outcomes, target->calls.items[i]->outcome);
  irv_map_free(&outcomes);
  return same;
}

static bool gives_function_undefined_value(const irv_machine *machine) {
  for (size_t i = 0; i < machine->calls.count; i++) {
    const irv_call_record *call = machine->calls.items[i];
    for (size_t k = 0; !call->is_event && k < call->num_arguments; k++)
      if (irv_words_have(irv_recorded_argument(call, k), irv_words_of(irv_op_type(call->op, k)),
                         UINT8_MAX))
        return true;
  }
  return false;
}

bool irv_tester_explain_agreement(irv_tester *tester, irv_buffer *out) {
  if (gives_function_undefined_value(&tester->source.machine) ||
      !calls_have_same_outcomes(&tester->source.machine, &tester->target.machine))
    return false;
  tester->effort = 1;
  tester->steps = 0;
  if (irv_judge_input(tester, tester->options.fuel) != IRV_JUDGED_AGREES) return false;
  irv_rerun_culprit(tester, false);
  const irv_run_state *source = &tester->source.machine.run;
  if (source->end >= IRV_END_UB || source->approximation) return false;
  irv_explain_runs(tester, false, out);
  return true;
}
