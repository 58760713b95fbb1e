// Takes out of a wrong input the undef, poison and NaN payloads that the difference does not need,
// so that those which remain say how much it matters.
#include "oracle/interp/float_format.h"
#include "oracle/testing/state.h"

// How many sets of ordinary values are tried in the place of undef, and then of poison.
enum { FILLINGS = 6 };

typedef struct edit {
  irv_tester *tester;
  uint8_t from, to; // states; with `from` 0, it is NaNs that are replaced
  unsigned number;  // of the filling
  bool applies;     // else it only looks
  bool found;
} edit;

static uint64_t filling(const edit *e, uint32_t bits) {
  if (e->to || !e->number) return 0;
  if (e->number < 3) return (e->number == 1 ? 1 : UINT64_MAX) & irv_low_mask(bits);
  return irv_choose_integer(&e->tester->chooser.hints, &e->tester->input.rng, bits);
}

static void edit_nan(edit *e, const irv_float_format *format, irv_word *word) {
  const uint64_t plain = (word->bits & format->sign) | format->infinity | format->quiet;
  if (word->state || !irv_float_is_nan(format, word->bits) || word->bits == plain) return;
  e->found = true;
  if (e->applies) word->bits = plain;
}

static void edit_value(edit *e, const irv_type *type, irv_word *words) {
  for (uint32_t at = 0, count = irv_words_of(type); at < count;) {
    const irv_type *scalar = irv_scalar_at(type, at);
    if (!e->from && irv_float_format_of(scalar))
      edit_nan(e, irv_float_format_of(scalar), words + at);
    for (uint32_t part = 0; part < irv_scalar_words(scalar); part++, at++) {
      if (!(words[at].state & e->from)) continue;
      e->found = true;
      if (!e->applies) continue;
      words[at] = (irv_word){.state = e->to};
      if (!irv_type_is_pointer(scalar))
        words[at].bits = filling(e, IRV_MIN(scalar->bits - 64 * part, 64));
      else if (!e->to && e->number)
        irv_choose_value(&e->tester->chooser, scalar, &(irv_facts){.noundef = true}, words + at);
    }
  }
}

// Returns whether the input has anything that the edit is for.
static bool edit_input(edit e) {
  irv_input *input = &e.tester->input;
  const irv_type *type = irv_function_type(e.tester->source.function);
  irv_word *words = input->arguments;
  for (size_t i = 0; i < type->num_members; words += irv_words_of(type->members[i++]))
    edit_value(&e, type->members[i], words);
  for (size_t i = 0; i < input->outcomes.count; i++) {
    const irv_call_outcome *outcome = input->outcomes.items[i];
    if (outcome->type && outcome->result) edit_value(&e, outcome->type, outcome->result);
  }
  for (size_t i = 0; i < input->pages.count; i++) {
    irv_byte *bytes = input->pages.items[i].bytes;
    for (size_t at = 0; bytes && at < IRV_INPUT_PAGE_SIZE; at++) {
      if (!(bytes[at].state & e.from)) continue;
      e.found = true;
      if (e.applies) bytes[at] = (irv_byte){(uint8_t)filling(&e, 8), e.to ? 0xFF : 0, e.to};
    }
  }
  return e.found;
}

bool irv_input_has_state(irv_tester *tester, irv_state state) {
  return edit_input((edit){tester, state});
}

bool irv_input_has_nan_payload(irv_tester *tester) { return edit_input((edit){tester}); }

static bool try_edit(edit e) {
  if (!edit_input(e)) return true;
  irv_save_input(e.tester, &e.tester->before_edit);
  e.applies = true;
  edit_input(e);
  return irv_keep_if_wrong(e.tester);
}

bool irv_keep_if_wrong(irv_tester *tester) {
  tester->steps = 0;
  if (irv_judge_input(tester, tester->before_edit.fuel) == IRV_JUDGED_WRONG) return true;
  irv_restore_input(tester, &tester->before_edit);
  return false;
}

static bool fill(irv_tester *tester, irv_state state) {
  for (unsigned number = 0; number < FILLINGS; number++)
    if (try_edit((edit){tester, state, 0, number})) return true;
  return false;
}

void irv_simplify_input(irv_tester *tester) {
  if (!fill(tester, IRV_UNDEF)) try_edit((edit){tester, IRV_UNDEF, IRV_POISON});
  fill(tester, IRV_POISON);
  try_edit((edit){tester});
}
