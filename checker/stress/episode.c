#include "checker/stress/episode.h"

#include "checker/dag/stress.h"
#include "checker/stress/action_table.h"

#include <stdio.h>
#include <sys/time.h>

enum { SHORTEST = 30, LONGEST = 300, TRIES_PER_ACTION = 4, REFUSALS_IN_A_ROW = 200 };
enum { STEPS_PER_ALARM = 16 };

const irv_stress_suite *irv_stress_suite_at(size_t index) {
  static const irv_stress_suite *const suites[IRV_STRESS_MAX_SUITES] = {&irv_stress_ir_suite,
                                                                        &irv_stress_dag_suite};
  return index < IRV_STRESS_MAX_SUITES ? suites[index] : NULL;
}

bool irv_stress_fail(irv_stress_session *session, const char *name, const char *format, ...) {
  if (session->failed) return false;
  session->failed = true;
  snprintf(session->name, sizeof session->name, "%s", name);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(session->message, sizeof session->message, format, arguments);
  va_end(arguments);
  return false;
}

typedef struct episode {
  irv_journal *journal;
  const irv_stress_suite *suite;
  void *state;
  bool takes_notes;
} episode;

// A step takes well under a millisecond, so only a loop without end lets this alarm go off.
static void wind_alarm(void) {
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {IRV_HANG_SECONDS}}, NULL);
}

static void make_start(const episode *e, const irv_llvm *llvm) {
  irv_trace *trace = &e->journal->trace;
  irv_buffer text = {0};
  e->suite->start(&(irv_rng){trace->seed}, llvm, &text);
  assert(text.size < sizeof trace->start);
  memcpy(trace->start, irv_buffer_text(&text), text.size + 1);
  irv_buffer_free(&text);
}

static bool begin(episode *e, const irv_llvm *llvm) {
  irv_journal *journal = e->journal;
  journal->session = (irv_stress_session){.llvm = llvm};
  wind_alarm();
  if (e->suite->start && !*journal->trace.start) make_start(e, llvm);
  e->state = e->suite->create(&journal->session, journal->trace.start);
  if (e->state) e->suite->verify(e->state);
  return !journal->session.failed;
}

// A state that has failed may be unfit to free, and the process is about to end anyway.
static void end(const episode *e) {
  irv_journal *journal = e->journal;
  if (!journal->session.failed) e->suite->destroy(e->state);
  for (size_t i = 0; i < IRV_STRESS_MAX_EVENTS; i++)
    journal->counts.events[journal->trace.suite][i] += journal->session.events[i];
}

static void take_note(const episode *e, const irv_stress_action *action, const irv_step *step,
                      size_t at) {
  irv_buffer note = {0};
  if (e->suite->describe) e->suite->describe(e->state, action, step->arguments, &note);
  const char *text = irv_buffer_text(&note);
  snprintf(e->journal->notes + at, sizeof e->journal->notes - at, "%.*s\n",
           (int)IRV_MIN(strcspn(text, "\n"), 300), text);
  irv_buffer_free(&note);
}

// Returns false, having left no trace of it, if the step does not suit the state.
static bool make_step(const episode *e, const irv_step *step) {
  irv_journal *journal = e->journal;
  const irv_stress_action *action = &e->suite->actions[step->action];
  const size_t notes_end = e->takes_notes ? strlen(journal->notes) : 0;
  journal->session.label = step->label;
  journal->trace.steps[journal->trace.count++] = *step;
  bool suits = (action->mirror || !journal->session.llvm) &&
               (!e->suite->prepare || e->suite->prepare(e->state, action, step->arguments));
  if (suits && e->takes_notes) take_note(e, action, step, notes_end);
  if (!suits || !action->apply(e->state, step->arguments)) {
    journal->trace.count--;
    journal->notes[notes_end] = '\0';
    return false;
  }
  if (journal->session.llvm && !journal->session.failed) action->mirror(e->state, step->arguments);
  if (!journal->session.failed) e->suite->verify(e->state);
  if (++journal->counts.steps % STEPS_PER_ALARM == 0) wind_alarm();
  journal->counts.actions[journal->trace.suite][step->action]++;
  return true;
}

void irv_episode_replay(irv_journal *journal, const irv_trace *trace, const irv_llvm *llvm) {
  episode e = {journal, irv_stress_suite_at(trace->suite), .takes_notes = true};
  journal->trace.suite = trace->suite;
  journal->trace.count = 0;
  journal->trace.seed = trace->seed;
  journal->notes[0] = '\0';
  memcpy(journal->trace.against, trace->against, sizeof trace->against);
  memcpy(journal->trace.start, trace->start, strlen(trace->start) + 1);
  begin(&e, llvm);
  for (size_t i = 0; i < trace->count && !journal->session.failed; i++)
    make_step(&e, &trace->steps[i]);
  end(&e);
}

// Returns an index, each as often as its weight. `sums` holds the running totals.
static uint32_t draw(irv_rng *rng, const unsigned *sums, size_t count) {
  const uint32_t ticket = irv_rng_below(rng, sums[count - 1]);
  uint32_t index = 0;
  while (index + 1 < count && sums[index] <= ticket) index++;
  return index;
}

static bool random_step(const episode *e, irv_rng *rng, uint32_t index) {
  const irv_stress_action *action = &e->suite->actions[index];
  for (int attempt = 0; attempt < TRIES_PER_ACTION; attempt++) {
    irv_step step = {(uint32_t)e->journal->trace.count + 1, index};
    for (size_t i = 0; action->arguments[i]; i++)
      if (action->arguments[i] == 'n')
        step.arguments[i] = irv_rng_below(rng, 1 << 16);
      else
        e->suite->pick(e->state, rng, action->arguments[i], step.arguments, i);
    if (action->steer && irv_rng_percent(rng, 60)) action->steer(e->state, rng, step.arguments);
    if (make_step(e, &step)) return true;
  }
  return false;
}

// Each episode leaves some actions out and favours others, which reaches states that an even mix
// would not.
static void random_steps(const episode *e, irv_rng *rng, uint64_t budget) {
  static const unsigned factors[] = {0, 1, 1, 2, 2, 8};
  const irv_journal *journal = e->journal;
  unsigned sums[IRV_STRESS_MAX_ACTIONS];
  unsigned total = 0;
  for (size_t i = 0; i < e->suite->num_actions; i++) {
    const irv_stress_action *action = &e->suite->actions[i];
    const unsigned factor = factors[irv_rng_below(rng, IRV_COUNT_OF(factors))];
    sums[i] = total += action->mirror || !journal->session.llvm ? action->weight * factor : 0;
  }
  const uint64_t length = SHORTEST + irv_rng_below(rng, LONGEST - SHORTEST);
  for (int refusals = 0; refusals < REFUSALS_IN_A_ROW && !journal->session.failed &&
                         journal->trace.count < IRV_MIN(length, budget);)
    refusals = random_step(e, rng, draw(rng, sums, e->suite->num_actions)) ? 0 : refusals + 1;
}

// Only the first suite can be compared with LLVM.
static size_t choose_suite(irv_rng *rng, const irv_llvm *llvm) {
  unsigned sums[IRV_STRESS_MAX_SUITES];
  unsigned total = 0;
  size_t count = 0;
  for (; irv_stress_suite_at(count); count++)
    sums[count] = total += irv_stress_suite_at(count)->weight;
  return llvm ? 0 : draw(rng, sums, count);
}

void irv_episodes_explore(irv_journal *journal, const irv_stress_options *options) {
  irv_trace *trace = &journal->trace;
  while (!journal->session.failed && journal->counts.steps < options->steps) {
    irv_rng rng = irv_rng_for(options->seed, options->first_episode + journal->counts.episodes++);
    trace->suite = choose_suite(&rng, options->llvm);
    trace->seed = irv_rng_next(&rng);
    trace->count = 0;
    trace->start[0] = '\0';
    episode e = {journal, irv_stress_suite_at(trace->suite)};
    if (begin(&e, options->llvm)) random_steps(&e, &rng, options->steps - journal->counts.steps);
    end(&e);
  }
}
