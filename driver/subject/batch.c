#include "driver/subject/batch.h"

#include "driver/subject/crash_log.h"
#include "generator/generate.h"
#include "ir/core/clone.h"
#include "ir/core/named_md.h"

// Below this many cases, halving is cheaper than asking opt where it was.
enum { FEWEST_WORTH_A_TRACE = 8 };

void irv_name_globals(irv_module *module) {
  size_t number = 0;
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (global->value.name) continue;
    char name[24];
    snprintf(name, sizeof name, "%zu", number++);
    irv_value_set_name_text(&global->value, name);
  }
}

void irv_batch_init(irv_batch *batch, irv_module *module) {
  *batch = (irv_batch){.module = module};
  irv_name_globals(module);
}

void irv_batch_add(irv_batch *batch, irv_function *function) {
  irv_map_at(&batch->cases, function)->number = batch->count++;
  IRV_PUSH(batch->starts, batch->functions.count);
  IRV_PUSH(batch->functions, function);
}

void irv_batch_of_functions(irv_batch *batch, irv_module *module) {
  irv_batch_init(batch, module);
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->first) irv_batch_add(batch, function);
  }
}

void irv_batch_of_whole(irv_batch *batch, irv_module *module) {
  irv_batch_of_functions(batch, module);
  for (size_t i = 0; i < batch->count; i++)
    irv_map_at(&batch->cases, batch->functions.items[i])->number = 0;
  batch->starts.count = 0;
  IRV_PUSH(batch->starts, 0);
  batch->count = 1;
}

// Named metadata goes into every piece with all that it names, and so would tie cases together.
static void drop_lists_of_cases(irv_module *module) {
  for (irv_named_md *list = module->first_named_md, *next; list; list = next) {
    next = list->next;
    if (!irv_symbol_starts_with(list->name, "llvm.")) irv_named_md_erase(list);
  }
}

void irv_batch_of_generated(irv_batch *batch, irv_module *module, uint64_t first, size_t count) {
  *batch = (irv_batch){.module = module, .count = count};
  drop_lists_of_cases(module);
  for (size_t i = 0; i < count; i++) IRV_PUSH(batch->starts, 0);
  size_t *next = batch->starts.items, total = 0;
  IRV_FOR_EACH_GLOBAL (global, module) {
    uint64_t number;
    if (!irv_gen_case_of(global, &number) || number - first >= count) continue;
    irv_map_at(&batch->cases, global)->number = number - first;
    const irv_function *function = irv_as_function(&global->value);
    if (function && function->first) next[number - first]++;
  }
  // A counting sort: each entry goes from a case's size to its end, and then down to its start.
  for (size_t i = 0; i < count; i++) next[i] = total += next[i];
  IRV_RESERVE(batch->functions, total);
  batch->functions.count = total;
  for (irv_global *global = module->functions.last; global; global = global->previous) {
    const irv_map_entry *entry = irv_map_find(&batch->cases, global);
    irv_function *function = irv_as_function(&global->value);
    if (entry && function->first) batch->functions.items[--next[entry->number]] = function;
  }
}

void irv_batch_like(irv_batch *batch, irv_module *module, const irv_batch *model, size_t first,
                    size_t count) {
  *batch = (irv_batch){.module = module, .count = count};
  for (size_t index = 0; index < count; index++) {
    IRV_PUSH(batch->starts, batch->functions.count);
    for (size_t i = irv_batch_start(model, first + index);
         i < irv_batch_start(model, first + index + 1); i++) {
      irv_global *namesake = irv_module_find(module, model->functions.items[i]->global.value.name);
      irv_map_at(&batch->cases, namesake)->number = index;
      IRV_PUSH(batch->functions, irv_as_function(&namesake->value));
    }
  }
}

void irv_batch_free(irv_batch *batch) {
  IRV_VEC_FREE(batch->functions);
  IRV_VEC_FREE(batch->starts);
  irv_map_free(&batch->cases);
}

typedef struct selection {
  const irv_batch *batch;
  size_t first;
  size_t count;
} selection;

static bool is_selected(void *data, const irv_global *global) {
  const selection *chosen = data;
  const irv_map_entry *entry = irv_map_find(&chosen->batch->cases, global);
  return entry && entry->number - chosen->first < chosen->count;
}

irv_piece irv_batch_piece(const irv_batch *batch, size_t first, size_t count) {
  selection chosen = {batch, first, count};
  return (irv_piece){first, count, irv_module_extract(batch->module, is_selected, &chosen, true)};
}

const irv_function *irv_piece_function(const irv_piece *piece, const irv_batch *batch,
                                       size_t index) {
  const irv_function *function = batch->functions.items[index];
  if (piece->source == batch->module) return function;
  return irv_as_function(&irv_module_find(piece->source, function->global.value.name)->value);
}

typedef struct case_filter {
  const irv_batch *batch;
  size_t index;
  const irv_module *also; // the globals that have a namesake here are kept too
} case_filter;

static bool is_of_case(void *data, const irv_global *global) {
  const case_filter *filter = data;
  const irv_global *original = irv_module_find(filter->batch->module, global->value.name);
  const irv_map_entry *entry = original ? irv_map_find(&filter->batch->cases, original) : NULL;
  return (entry && entry->number == filter->index) ||
         (entry && filter->also && irv_module_find(filter->also, global->value.name));
}

irv_module *irv_batch_case_in(const irv_batch *batch, size_t index, const irv_module *module,
                              const irv_module *also) {
  return irv_module_extract(module, is_of_case, &(case_filter){batch, index, also}, true);
}

typedef struct search {
  const irv_batch *batch;
  const irv_batch_runner *runner;
  size_t failures; // outcomes taken that were no plain runs
  double seconds;  // the CPU time of all outcomes taken
  bool is_stopped; // `take` has said so
  bool
      owes_failure; // independent cases have failed together, and the one at fault is not yet found
} search;

// Generated cases together get a short limit: they are called a hang only after a longer run.
static double time_allowed(const search *s, const irv_piece *piece) {
  const double timeout = s->runner->subject->timeout;
  const double seconds_an_instruction = s->runner->subject->kind == IRV_SUBJECT_LLC ? 2e-3 : 1e-4;
  if (piece->count <= 1) return timeout;
  size_t size = 0;
  IRV_FOR_EACH_FUNCTION (function, piece->source) {
    irv_function_number(function);
    size += function->num_values;
  }
  // A user's module may need its functions together to show a fault, so it gets the full time.
  const bool is_whole = piece->source == s->batch->module && !s->runner->independent;
  return (is_whole ? timeout : IRV_MIN(timeout, 0.5)) + seconds_an_instruction * (double)size;
}

static irv_outcome attempt(const search *s, const irv_piece *piece, double seconds) {
  const irv_subject *subject = s->runner->subject;
  irv_outcome outcome = irv_subject_run(subject, piece->source, NULL, seconds);
  if (outcome.status != IRV_OUTCOME_RAN || !s->runner->twice) return outcome;
  irv_outcome again = irv_subject_run(subject, piece->source, NULL, seconds);
  const irv_buffer *first = &outcome.process.out, *second = &again.process.out;
  if (again.status == IRV_OUTCOME_FAILED && again.kind == IRV_FINDING_HANG) {
    // It may only have been near its limit, which the search for a hang will show.
    irv_outcome_free(&outcome);
    return again;
  }
  if (again.status != IRV_OUTCOME_RAN) {
    const irv_buffer log = outcome.process.err;
    outcome.process.err = again.process.err;
    again.process.err = log;
    irv_outcome_fail(&outcome, IRV_FINDING_UNSTABLE,
                     irv_format("a second run on one input failed: %s", again.message));
    if (again.symptom) outcome.symptom = irv_strdup(again.symptom);
  } else if (first->size != second->size || memcmp(first->data, second->data, first->size) != 0) {
    irv_outcome_fail(&outcome, IRV_FINDING_UNSTABLE,
                     irv_strdup("two runs on one input gave different output"));
  }
  irv_module_destroy(again.target);
  irv_outcome_free(&again);
  return outcome;
}

// Finds the case that opt was at when it crashed or hung. It is only a guess of where to split.
static bool guess_culprit(const search *s, const irv_piece *piece, const irv_outcome *outcome,
                          double seconds, size_t *index) {
  const irv_subject *subject = s->runner->subject;
  if (subject->kind != IRV_SUBJECT_OPT || outcome->status != IRV_OUTCOME_FAILED) return false;
  char *name = irv_log_last_function(outcome->process.err.data);
  // The trace of a pass over modules names no function.
  if (!name && outcome->kind == IRV_FINDING_HANG && piece->count >= FEWEST_WORTH_A_TRACE &&
      (subject->local_view || !subject->spec.plugins.count)) {
    irv_outcome traced = irv_subject_run(subject, piece->source, "-debug-pass-manager", seconds);
    name = irv_log_last_function(traced.process.err.data);
    irv_outcome_free(&traced);
  }
  const irv_function *function = name ? irv_module_find_function(s->batch->module, name) : NULL;
  const irv_map_entry *entry = function ? irv_map_find(&s->batch->cases, function) : NULL;
  free(name);
  if (!entry || entry->number - piece->first >= piece->count) return false;
  *index = entry->number;
  return true;
}

// A failure that has been seen is not dropped because time is up: the search for its case goes on,
// though no other case is judged.
static bool deliver(search *s, const irv_piece *piece, const irv_outcome *outcome) {
  const bool has_failed = outcome->status == IRV_OUTCOME_FAILED;
  s->failures += outcome->status != IRV_OUTCOME_RAN;
  s->seconds += outcome->process.cpu_seconds;
  s->owes_failure &= !has_failed;
  if (s->is_stopped && !has_failed)
    irv_module_destroy(outcome->target);
  else if (!s->runner->take(s->runner->data, piece, outcome))
    s->is_stopped = true;
  return !s->is_stopped || s->owes_failure;
}

static bool run_piece(search *s, irv_piece piece, unsigned guesses);

// A guess costs a run of all that follows it, so after a few in a row it is back to halving.
static bool run_parts(search *s, const irv_piece *piece, const irv_outcome *outcome, double seconds,
                      unsigned guesses) {
  enum { MOST_GUESSES = 4, PARTS_OF_A_HANG = 12 };
  size_t cuts[PARTS_OF_A_HANG + 1] = {piece->first}, parts = 3;
  const bool guessed =
      guesses < MOST_GUESSES && guess_culprit(s, piece, outcome, seconds, &cuts[1]);
  if (guessed) {
    cuts[2] = cuts[1] + 1;
    cuts[3] = piece->first + piece->count;
  } else {
    // A part that hangs costs as much as many that do not, so a hang is split more finely.
    const bool hangs = outcome->status == IRV_OUTCOME_FAILED && outcome->kind == IRV_FINDING_HANG;
    parts = hangs && s->runner->independent ? PARTS_OF_A_HANG : 2;
    for (size_t i = 1; i <= parts; i++) cuts[i] = piece->first + piece->count * i / parts;
  }
  bool go_on = true;
  for (size_t i = 0; go_on && i < parts; i++)
    if (cuts[i] < cuts[i + 1])
      go_on = run_piece(s, irv_batch_piece(s->batch, cuts[i], cuts[i + 1] - cuts[i]),
                        guessed ? guesses + 1 : 0);
  return go_on;
}

// Many cases together may rightly be slow, so they hang only if they outlast, by the whole time
// limit, several times what they took apart.
static void confirm_hang(const search *s, const irv_piece *piece, double seconds_apart,
                         irv_outcome *outcome) {
  const double slowdown = 4;
  const double seconds = s->runner->subject->timeout + slowdown * seconds_apart;
  irv_outcome_free(outcome);
  *outcome = attempt(s, piece, seconds);
  if (outcome->status != IRV_OUTCOME_RAN) return;
  irv_module_destroy(outcome->target);
  irv_outcome_free(outcome);
  *outcome =
      (irv_outcome){IRV_OUTCOME_REFUSED,
                    .message = irv_strdup("the whole module passed --subject-timeout, so its "
                                          "functions were judged only apart")};
}

static bool has_unreadable(const irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->global.props.unreadable) return true;
  }
  return false;
}

static bool run_piece(search *s, irv_piece piece, unsigned guesses) {
  const double seconds = time_allowed(s, &piece);
  irv_outcome outcome = attempt(s, &piece, seconds);
  bool go_on;
  // A user's module may be refused for an unreadable function that its one case does not need.
  const bool has_more = outcome.status == IRV_OUTCOME_REFUSED && piece.count == 1 &&
                        piece.source == s->batch->module && has_unreadable(piece.source);
  if (outcome.status == IRV_OUTCOME_RAN || (piece.count <= 1 && !has_more)) {
    go_on = deliver(s, &piece, &outcome);
  } else {
    const search before = *s;
    s->owes_failure |= s->runner->independent && outcome.status == IRV_OUTCOME_FAILED;
    go_on = run_parts(s, &piece, &outcome, seconds, guesses);
    if (go_on && s->failures == before.failures) {
      if (outcome.status == IRV_OUTCOME_FAILED && outcome.kind == IRV_FINDING_HANG)
        confirm_hang(s, &piece, s->seconds - before.seconds, &outcome);
      outcome.only_together = true;
      // Independent cases that were all judged apart have lost nothing by a refusal.
      if (outcome.status == IRV_OUTCOME_FAILED || !s->runner->independent)
        go_on = deliver(s, &piece, &outcome);
    }
    s->owes_failure &= before.owes_failure;
  }
  irv_outcome_free(&outcome);
  return go_on;
}

bool irv_batch_run(const irv_batch *batch, irv_piece piece, const irv_batch_runner *runner) {
  search s = {batch, runner};
  run_piece(&s, piece, 0);
  return !s.is_stopped;
}
