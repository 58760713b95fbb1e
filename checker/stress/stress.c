// Runs episodes in children, and shrinks one that fails.
#include "checker/stress/episode.h"
#include "checker/stress/llvm_api.h"
#include "ir/support/worker.h"

#include <signal.h>
#include <stdio.h>

enum { SHORT_ENOUGH = 8 };
static const double shrinking_seconds = 120;

// One child's job.
typedef struct job {
  irv_journal *journal; // shared
  const irv_stress_options *options;
  const irv_trace *trace; // NULL to explore
} job;

static int run_job(void *data) {
  const job *j = data;
  if (j->trace)
    irv_episode_replay(j->journal, j->trace, j->options->llvm);
  else
    irv_episodes_explore(j->journal, j->options);
  return 0;
}

// Returns the line of a crash's output that says most, on the heap.
static char *crash_message(const irv_process_result *ended) {
  const char *log = ended->err.data ? ended->err.data : "";
  const char *line = strstr(log, "SUMMARY: ");
  line = line ? line + strlen("SUMMARY: ") : log + strspn(log, "\n");
  irv_buffer text = {0};
  irv_buffer_puts(&text, "the library ");
  irv_process_describe(ended, &text);
  if (*line) irv_buffer_printf(&text, ": %.*s", (int)IRV_MIN(strcspn(line, "\n"), 400), line);
  return irv_buffer_take(&text);
}

// Fills in all but the trace, which is left in the journal.
static irv_stress_result run_child(job *j) {
  irv_journal *journal = j->journal;
  const irv_limits limits = {.memory_bytes = (size_t)4 << 30};
  journal->session.failed = false;
  irv_process_result ended = irv_process_call(run_job, j, &limits);
  irv_stress_result result = {.counts = journal->counts, .cpu_seconds = ended.cpu_seconds};
  if (journal->session.failed) {
    result.verdict = IRV_STRESS_FAILED;
    result.name = irv_strdup(journal->session.name);
    result.message = irv_strdup(journal->session.message);
  } else if (!irv_process_succeeded(&ended)) {
    const bool crashed = ended.ending == IRV_ENDED_EXIT ||
                         (ended.ending == IRV_ENDED_SIGNAL && ended.code != SIGVTALRM);
    result.verdict = ended.ending == IRV_ENDED_NOT_STARTED ? IRV_STRESS_UNREADABLE
                     : crashed                             ? IRV_STRESS_CRASHED
                                                           : IRV_STRESS_HUNG;
    result.name = irv_strdup(crashed ? "crash" : "hang");
    result.message = ended.ending == IRV_ENDED_SIGNAL && !crashed
                         ? irv_strdup("a call does not return")
                         : crash_message(&ended);
    result.log = irv_buffer_take(&ended.err);
  }
  irv_process_result_free(&ended);
  return result;
}

static void add_trace(irv_stress_result *result, const irv_journal *journal) {
  const irv_trace *trace = &journal->trace;
  const irv_stress_action *actions = irv_stress_suite_at(trace->suite)->actions;
  result->action =
      irv_strdup(trace->count ? actions[trace->steps[trace->count - 1].action].name : "start");
  char *title = irv_format("%s: %s", result->name, result->message);
  irv_buffer text = {0};
  irv_trace_write(&text, trace, title, journal->notes);
  free(title);
  result->trace = irv_buffer_take(&text);
  result->trace_steps = trace->count;
}

typedef struct shrinker {
  job job;
  irv_trace *best;
  irv_trace *candidate;
  irv_stress_result *result; // of `best`
  double seconds;
} shrinker;

// Replays the candidate, and adopts it if it fails. Any failure will do, since a fault in memory
// shows in many ways.
static bool candidate_fails(shrinker *s) {
  irv_stress_result tried = run_child(&s->job);
  s->seconds += tried.cpu_seconds;
  if (tried.verdict == IRV_STRESS_PASSED || tried.verdict == IRV_STRESS_UNREADABLE) {
    irv_stress_result_free(&tried);
    return false;
  }
  *s->best = s->job.journal->trace;
  add_trace(&tried, s->job.journal);
  tried.counts = s->result->counts;
  tried.cpu_seconds = s->result->cpu_seconds;
  irv_stress_result_free(s->result);
  *s->result = tried;
  return true;
}

// Tries the steps of the best trace that `keep` has.
static bool still_fails(shrinker *s, const bool *keep) {
  s->candidate->count = 0;
  for (size_t i = 0; i < s->best->count; i++)
    if (keep[i]) s->candidate->steps[s->candidate->count++] = s->best->steps[i];
  return candidate_fails(s);
}

// Most failures need only the last step and those that made what it names.
static bool try_dependencies(shrinker *s) {
  const irv_trace *trace = s->best;
  const irv_stress_action *actions = irv_stress_suite_at(trace->suite)->actions;
  bool needed[IRV_TRACE_MAX_STEPS + 1] = {0};
  bool keep[IRV_TRACE_MAX_STEPS] = {0};
  for (size_t i = trace->count; i--;) {
    const irv_step *step = &trace->steps[i];
    keep[i] = i + 1 == trace->count || needed[step->label];
    const char *letters = actions[step->action].arguments;
    for (size_t k = 0; keep[i] && letters[k]; k++)
      if (letters[k] != 'n') needed[step->arguments[k] / IRV_STRESS_IDS_PER_STEP] = true;
  }
  return still_fails(s, keep);
}

// Tries the trace without each run of `size` steps, from the end. Returns whether any could go.
static bool drop_runs(shrinker *s, size_t size) {
  bool dropped = false;
  bool keep[IRV_TRACE_MAX_STEPS];
  for (size_t end = s->best->count; end && s->seconds < shrinking_seconds;) {
    const size_t start = end > size ? end - size : 0;
    for (size_t i = 0; i < s->best->count; i++) keep[i] = i < start || i >= end;
    dropped |= still_fails(s, keep);
    end = IRV_MIN(start, s->best->count);
  }
  return dropped;
}

// Tries the trace without one step, where later ones name `stand_in` for whatever that one made.
static bool bypass(shrinker *s, size_t dropped, uint32_t stand_in) {
  const irv_trace *trace = s->best;
  const irv_stress_action *actions = irv_stress_suite_at(trace->suite)->actions;
  bool named = false;
  s->candidate->count = 0;
  for (size_t i = 0; i < trace->count; i++) {
    irv_step step = trace->steps[i];
    const char *letters = actions[step.action].arguments;
    for (size_t k = 0; letters[k]; k++) {
      if (letters[k] == 'n' ||
          step.arguments[k] / IRV_STRESS_IDS_PER_STEP != trace->steps[dropped].label)
        continue;
      step.arguments[k] = stand_in;
      named = true;
    }
    if (i != dropped) s->candidate->steps[s->candidate->count++] = step;
  }
  return named && s->seconds < shrinking_seconds && candidate_fails(s);
}

// What a step makes is often no better than an object that it was made from, or than none.
static bool bypass_any(shrinker *s) {
  const irv_stress_action *actions = irv_stress_suite_at(s->best->suite)->actions;
  for (size_t i = s->best->count; i--;) {
    const irv_step *step = &s->best->steps[i];
    const char *letters = actions[step->action].arguments;
    for (size_t k = 0; letters[k]; k++)
      if (letters[k] != 'n' && bypass(s, i, step->arguments[k])) return true;
  }
  return false;
}

// A dearer search, for a trace that is still long: any older object that it names may stand in.
static bool bypass_widely(shrinker *s) {
  const irv_trace *trace = s->best;
  const irv_stress_action *actions = irv_stress_suite_at(trace->suite)->actions;
  IRV_VEC(uint32_t) named = {0};
  for (size_t i = 0; trace->count > SHORT_ENOUGH && i < trace->count; i++) {
    const irv_step *step = &trace->steps[i];
    for (size_t k = 0; actions[step->action].arguments[k]; k++) {
      size_t known = 0;
      while (known < named.count && named.items[known] != step->arguments[k]) known++;
      if (known == named.count && actions[step->action].arguments[k] != 'n')
        IRV_PUSH(named, step->arguments[k]);
    }
  }
  bool shorter = false;
  for (size_t i = 0; !shorter && i < trace->count; i++)
    for (size_t k = 0; !shorter && k < named.count; k++)
      shorter = named.items[k] / IRV_STRESS_IDS_PER_STEP < trace->steps[i].label &&
                bypass(s, i, named.items[k]);
  IRV_VEC_FREE(named);
  return shorter;
}

static void shrink(irv_stress_result *result, const job *explored) {
  shrinker s = {*explored, IRV_NEW(irv_trace), IRV_NEW(irv_trace), result};
  *s.best = *s.candidate = explored->journal->trace;
  s.job.trace = s.candidate;
  bool all[IRV_TRACE_MAX_STEPS];
  memset(all, true, sizeof all);
  // Even an unshrunk trace is replayed, for its notes.
  const bool shrinks = !explored->options->no_shrink;
  if (((shrinks && try_dependencies(&s)) || still_fails(&s, all)) && shrinks) {
    for (size_t size = s.best->count / 2; size > 1; size /= 2) drop_runs(&s, size);
    while (drop_runs(&s, 1) || bypass_any(&s) || (s.best->count > 2 && drop_runs(&s, 2)) ||
           bypass_widely(&s))
      continue;
  }
  free(s.best);
  free(s.candidate);
}

irv_stress_result irv_stress_run(const irv_stress_options *options) {
  job j = {irv_shared_alloc(sizeof *j.journal), options};
  if (options->llvm)
    snprintf(j.journal->trace.against, sizeof j.journal->trace.against, "%s", options->llvm->path);
  irv_stress_result result = run_child(&j);
  if (result.verdict != IRV_STRESS_PASSED && result.verdict != IRV_STRESS_UNREADABLE) {
    // A starting text that fails at once may itself be the fault's work, so it is made anew in a
    // replay.
    if (!j.journal->trace.count) j.journal->trace.start[0] = '\0';
    add_trace(&result, j.journal);
    if (result.trace_steps) shrink(&result, &j);
  }
  irv_shared_free(j.journal, sizeof *j.journal);
  return result;
}

irv_stress_result irv_stress_replay(const char *text) {
  irv_trace *trace = IRV_NEW(irv_trace);
  irv_buffer error = {0};
  irv_llvm *llvm = NULL;
  irv_stress_result result = {IRV_STRESS_UNREADABLE};
  if (irv_trace_read(trace, text, &error) &&
      (!*trace->against || (llvm = irv_llvm_open(trace->against, &error)))) {
    job j = {irv_shared_alloc(sizeof *j.journal), &(irv_stress_options){.llvm = llvm}, trace};
    result = run_child(&j);
    if (result.verdict != IRV_STRESS_PASSED) add_trace(&result, j.journal);
    irv_shared_free(j.journal, sizeof *j.journal);
  } else {
    result.message = irv_buffer_take(&error);
  }
  irv_llvm_close(llvm);
  free(trace);
  return result;
}

void irv_stress_result_free(irv_stress_result *result) {
  free(result->name);
  free(result->action);
  free(result->message);
  free(result->log);
  free(result->trace);
  *result = (irv_stress_result){0};
}
