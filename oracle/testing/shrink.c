// Shrinks a wrong input to what matters: it zeroes the memory and numbers, and drops the callees'
// side effects, that the difference can do without.
#include "oracle/testing/state.h"

// A shorter run is readable as it is.
enum { LEAST_STEPS = 100, MAX_TRIES = 600, MAX_STEPS = 8000000 };

// One byte of the input's pages, or a whole pointer.
typedef struct field {
  uint32_t page;
  uint16_t at, size;
} field;

typedef struct shrinker {
  irv_tester *tester;
  char reason[sizeof((irv_tester *)0)->reason];
  uint64_t steps; // of the source, on the best input so far
  uint64_t tries, spent;
  IRV_VEC(field) fields;
} shrinker;

static bool begin_edit(shrinker *s) {
  if (s->tries++ >= MAX_TRIES || s->spent >= MAX_STEPS) return false;
  irv_save_input(s->tester, &s->tester->before_edit);
  return true;
}

// Keeps the edit if the same difference shows, in a run that is no longer.
static bool end_edit(shrinker *s) {
  irv_tester *tester = s->tester;
  const bool is_wrong = irv_keep_if_wrong(tester);
  const uint64_t steps = tester->source.machine.run.steps;
  s->spent += tester->steps;
  if (!is_wrong) return false;
  if (steps > s->steps + s->steps / 16 || strcmp(s->reason, tester->reason) != 0) {
    irv_restore_input(tester, &tester->before_edit);
    return false;
  }
  s->steps = IRV_MIN(s->steps, steps);
  return true;
}

// Returns whether the outcome had any side effect.
static bool calm(irv_call_outcome *outcome) {
  const bool had_any = outcome->writes || outcome->touches || outcome->reads || outcome->modifies ||
                       outcome->captures || outcome->frees;
  outcome->writes = NULL;
  outcome->reads = outcome->modifies = outcome->captures = 0;
  outcome->touches = 0;
  outcome->frees = false;
  return had_any;
}

static void calm_callees(shrinker *s, size_t first, size_t count) {
  if (!count || !begin_edit(s)) return;
  bool has_changed = false;
  for (size_t i = first; i < first + count; i++)
    has_changed |= calm(s->tester->input.outcomes.items[i]);
  if (!has_changed || end_edit(s) || count == 1) return;
  calm_callees(s, first, count / 2);
  calm_callees(s, first + count / 2, count - count / 2);
}

static void shrink_arguments(shrinker *s) {
  const irv_type *type = irv_function_type(s->tester->source.function);
  for (size_t i = 0, at = 0; i < type->num_members; at += irv_words_of(type->members[i++])) {
    if (!irv_type_is_int(type->members[i]) || type->members[i]->bits > 64) continue;
    for (uint64_t smaller = 0;
         !s->tester->input.arguments[at].state &&
         smaller < IRV_MIN(s->tester->input.arguments[at].bits, 1 << 12) && begin_edit(s);
         smaller = IRV_MAX(1, 4 * smaller)) {
      s->tester->input.arguments[at].bits = smaller;
      end_edit(s);
    }
  }
}

static void list_fields(shrinker *s) {
  const irv_input *input = &s->tester->input;
  for (uint32_t page = 0; page < input->pages.count; page++) {
    const irv_byte *bytes = input->pages.items[page].bytes;
    for (uint16_t at = 0; bytes && at < IRV_INPUT_PAGE_SIZE; at++) {
      if (bytes[at].state & IRV_UNREAD) continue;
      if (at && bytes[at].piece > 1 && bytes[at - 1].piece + 1 == bytes[at].piece)
        IRV_LAST(s->fields).size++;
      else if (bytes[at].bits || bytes[at].piece || bytes[at].state)
        IRV_PUSH(s->fields, (field){page, at, 1});
    }
  }
}

// A block's byte is left unread, which gives 0 if a run does read it.
static void clear(irv_input *input, field c) {
  const irv_input_page *page = &input->pages.items[c.page];
  for (size_t i = 0; i < c.size; i++)
    page->bytes[c.at + i] = (irv_byte){.state = page->block ? IRV_UNREAD : 0};
}

static void clear_fields(shrinker *s, size_t first, size_t count) {
  if (!count || !begin_edit(s)) return;
  for (size_t i = first; i < first + count; i++) clear(&s->tester->input, s->fields.items[i]);
  if (end_edit(s) || count == 1) return;
  // What is read last is least likely to have led the run here.
  clear_fields(s, first + count / 2, count - count / 2);
  clear_fields(s, first, count / 2);
}

// Leaves unread the zeros that no run reads any more.
static void forget_zeros(shrinker *s) {
  irv_input *input = &s->tester->input;
  irv_save_input(s->tester, &s->tester->before_edit);
  for (uint32_t page = 0; page < input->pages.count; page++) {
    const irv_byte *bytes = input->pages.items[page].bytes;
    for (uint16_t at = 0; bytes && at < IRV_INPUT_PAGE_SIZE; at++)
      if (!bytes[at].bits && !bytes[at].piece && !bytes[at].state)
        clear(input, (field){page, at, 1});
  }
  end_edit(s);
}

static void set_fill(irv_input *input, bool has_fill) {
  for (size_t i = 0; i < input->blocks.count; i++) input->blocks.items[i].has_fill = has_fill;
}

void irv_shrink_input(irv_tester *tester) {
  irv_rerun_culprit(tester, false);
  shrinker s = {tester, .steps = tester->source.machine.run.steps};
  if (s.steps < LEAST_STEPS) return;
  memcpy(s.reason, tester->comparer.difference.reason, sizeof s.reason);
  // A solver's model has a fill of its own.
  const bool had_fill = tester->input.blocks.count && tester->input.blocks.items->has_fill;
  set_fill(&tester->input, true);
  calm_callees(&s, 0, tester->input.outcomes.count);
  shrink_arguments(&s);
  list_fields(&s);
  clear_fields(&s, 0, s.fields.count);
  forget_zeros(&s);
  if (!had_fill) set_fill(&tester->input, false);
  IRV_VEC_FREE(s.fields);
}
