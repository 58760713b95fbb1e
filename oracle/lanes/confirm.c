// Hands the suspects to the complete interpreter.
#include "oracle/lanes/runner.h"

static irv_judgement judge(const irv_lanes *lanes, const uint64_t *values, irv_tester *tester) {
  irv_input *input = irv_tester_new_input(tester);
  for (size_t i = 0; i < lanes->num_outer; i++) {
    const irv_word word =
        values[2 * i + 1] ? (irv_word){.state = IRV_POISON} : (irv_word){.bits = values[2 * i]};
    if (i < lanes->num_arguments) {
      input->arguments[i] = word;
      continue;
    }
    const irv_inst *freeze = lanes->target.choices.items[i - lanes->num_arguments].freeze;
    const irv_fixed_choice fixed = {{freeze, 0}, IRV_CHOICE_OF_RESULT, irv_input_words(input, 1)};
    *fixed.value = word;
    IRV_PUSH(input->fixed_choices, fixed);
  }
  return irv_tester_judge(tester);
}

irv_judgement irv_lanes_confirm(const irv_lanes *lanes, irv_tester *tester) {
  const irv_lane_suspects *const lists[] = {&lanes->firm, &lanes->with_choices};
  const uint64_t *still_suspect = NULL;
  irv_judgement worst = IRV_JUDGED_AGREES;
  for (size_t k = 0; k < IRV_COUNT_OF(lists); k++)
    for (size_t i = 0; i < lists[k]->count; i++) {
      const uint64_t *values =
          lanes->num_outer ? lists[k]->values.items + 2 * lanes->num_outer * i : NULL;
      const irv_judgement judgement = judge(lanes, values, tester);
      if (judgement == IRV_JUDGED_WRONG) return judgement;
      if (judgement != IRV_JUDGED_SUSPECT || worst == IRV_JUDGED_SUSPECT) continue;
      worst = judgement;
      still_suspect = values;
    }
  return worst == IRV_JUDGED_SUSPECT ? judge(lanes, still_suspect, tester) : worst;
}
