// A campaign's worker. It tests every function, and spends its share of solver time on rewrites
// whose shape is new.
#include "driver/campaign/task.h"

#include "driver/campaign/tally.h"
#include "driver/judge/examine.h"
#include "driver/triage/excuse.h"
#include "driver/triage/triage.h"
#include "driver/triage/write_up.h"
#include "ir/core/clone.h"
#include "ir/support/hash.h"
#include "ir/support/worker.h"
#include "oracle/identity.h"

#include <stdatomic.h>

enum {
  // Where a subject changes more than one function in so many, testing is most of the cost, and new
  // functions find more than further inputs do.
  MOSTLY_CHANGED_ONE_IN = 4,
  FEW_CHANGES = 8,
  SEEN_BYTES = 1 << 23,  // a bit for each hash of a shape: flat memory, however long the run
  LARGEST_NEW_SHAPE = 8, // a larger one is several rewrites, whose mixture is nearly always new
  CORPUS_PER_TASK = 192, // functions kept for mutation
};

static const double query_seconds = 0.05, seconds_between_messages = 0.25;
// What a function usually costs without the solver. In a counted run it stands in for the clock.
static const double seconds_a_function = 400e-6;

struct irv_fuzzer {
  const irv_campaign_options *options;
  // The shapes seen, which all workers share.
  atomic_uchar *seen;
  const irv_novelty *novelty; // in its place, in a counted run
  irv_oracle *oracle;
  irv_shape shape;
  irv_tally tally;
  // The CPU time of this process, and of its children, goes to these two.
  irv_cost own_cost, children_cost;
  double own_seconds, children_seconds; // when they were last read
  double solver_credit;                 // in seconds

  bool has_fired; // the subject has been seen to change a function

  // The present task.
  irv_hand *hand;
  const json_t *task;
  bool is_file, is_generated;
  double until, last_message;
  size_t first, done, current;
  const irv_module *sent, *read_back; // see is_the_subject_s_doing()
  irv_map corpus;                     // the set of names to keep
  uint64_t functions, changed;
  // The same, in a counted run.
  double work; // the oracle's
  irv_map seen_in_task;
  json_t *shapes, *asked; // for the last message
};

irv_fuzzer *irv_fuzzer_create(const irv_campaign_options *options, const irv_novelty *novelty) {
  irv_fuzzer *f = IRV_NEW(irv_fuzzer);
  *f = (irv_fuzzer){options, irv_shared_alloc(SEEN_BYTES), novelty};
  return f;
}

void irv_fuzzer_destroy(irv_fuzzer *f) {
  irv_oracle_destroy(f->oracle);
  irv_shared_free(f->seen, SEEN_BYTES);
  irv_shape_free(&f->shape);
  irv_map_free(&f->seen_in_task);
  irv_map_free(&f->corpus);
  free(f);
}

static void charge(irv_fuzzer *f, irv_cost cost, double *last, double now) {
  const double seconds = IRV_MAX(now - *last, 0);
  *last = now;
  f->tally.seconds[cost] += seconds;
  if (!f->is_file && cost != IRV_COST_TRIAGE)
    f->solver_credit += seconds * (f->options->solver_share - (cost == IRV_COST_SOLVE));
}

static void spend_on(irv_fuzzer *f, irv_cost own, irv_cost children) {
  charge(f, f->own_cost, &f->own_seconds, irv_cpu_seconds());
  charge(f, f->children_cost, &f->children_seconds, irv_children_cpu_seconds());
  f->own_cost = own;
  f->children_cost = children;
}

static json_t *origin_of(const irv_fuzzer *f) {
  json_t *origin = json_pack("{sO sO*}", "job", json_object_get(f->task, "job"), "path",
                             json_object_get(f->task, "path"));
  if (!f->is_file) irv_json_set_count(origin, "seed", f->options->seed);
  return origin;
}

// Sends what has been counted and found since the last message, with the members of `message`.
static void report(irv_fuzzer *f, irv_exam *exam, json_t *message) {
  irv_excuse_joint_losses(exam);
  spend_on(f, f->own_cost, f->children_cost);
  irv_tally_drain(&f->tally, exam->counters);
  json_t *findings = json_array();
  for (size_t i = 0; i < exam->findings.count; i++) {
    irv_finding *finding = exam->findings.items[i];
    json_object_set_new(finding->details, "origin", origin_of(f));
    if (!f->options->reduce) irv_write_up(finding, exam->subject);
    json_array_append_new(findings, irv_finding_to_json(finding, true));
  }
  irv_findings_free(&exam->findings);
  json_object_set_new(message, "findings", findings);
  json_object_set_new(message, "counters", exam->counters);
  irv_json_set_count(message, "done", f->done);
  irv_hand_send(f->hand, message);
  exam->counters = json_object();
  f->last_message = irv_wall_seconds();
}

static bool at(irv_exam *exam, size_t done, size_t next) {
  irv_fuzzer *f = exam->data;
  const bool between = next == IRV_BETWEEN_CASES;
  if (between)
    spend_on(f, IRV_COST_TEXT, IRV_COST_SUBJECT);
  else if (f->own_cost != IRV_COST_TEST)
    spend_on(f, IRV_COST_TEST, IRV_COST_SOLVE);
  f->done = done - f->first;
  f->current = next;
  // Each case gets other inputs, and the same ones in whichever batch it is.
  if (!between && !f->is_file)
    exam->refine.seed =
        (uint32_t)irv_hash_mix(f->options->seed, irv_json_get_count(f->task, "first") + next);
  irv_hand_mark(f->hand, between ? IRV_NO_MARK : next - f->first);
  const double now = irv_wall_seconds();
  // What is done again after a crash starts at the last message, so no clock may set that either.
  if (exam->findings.count || (!f->novelty && now - f->last_message > seconds_between_messages))
    report(f, exam, json_object());
  return now < f->until;
}

// Says whether a hash is new, and remembers it: in a counted run, by adding its slot to `list`.
static bool is_new(irv_fuzzer *f, uint64_t hash, json_t *list) {
  if (!f->novelty) {
    const unsigned char bit = (unsigned char)(1 << hash % 8);
    return !(atomic_fetch_or(&f->seen[hash / 8 % SEEN_BYTES], bit) & bit);
  }
  const uint32_t slot = irv_novelty_slot(hash);
  if (irv_novelty_had(f->novelty, slot, (uint32_t)irv_json_get_count(f->task, "moment")) ||
      !irv_map_add(&f->seen_in_task, (void *)((uintptr_t)slot + 1)))
    return false;
  json_array_append_new(list, json_integer(slot));
  return true;
}

// A shape that is met while the solver has no credit stays new to it.
static bool deserves_solver(irv_fuzzer *f) {
  const double share = f->options->solver_share;
  const double credit =
      f->novelty ? share * (seconds_a_function * (double)f->functions + f->work) - f->work
                 : f->solver_credit;
  return share > 0 && credit > 0 && is_new(f, irv_hash_mix(f->shape.hash, 1), f->asked);
}

static void ask_solver(irv_exam *exam, const irv_pair *pair, irv_refine_result *result) {
  irv_fuzzer *f = exam->data;
  irv_refine_options options = exam->refine;
  options.rungs = IRV_RUNGS_SYMBOLIC;
  f->tally.solver_calls++;
  spend_on(f, IRV_COST_SOLVE, IRV_COST_SOLVE);
  irv_refine_result deeper = irv_refine(f->oracle, pair->source, pair->target, &options);
  spend_on(f, IRV_COST_TEST, IRV_COST_SOLVE);
  const bool says_more = deeper.internal || deeper.verdict == IRV_VERDICT_PROVED ||
                         deeper.verdict == IRV_VERDICT_BOUNDED ||
                         deeper.verdict == IRV_VERDICT_WRONG;
  irv_refine_result_free(says_more ? result : &deeper);
  if (says_more) *result = deeper;
}

static bool judge(irv_exam *exam, const irv_pair *pair, irv_refine_result *result) {
  irv_fuzzer *f = exam->data;
  f->functions++;
  exam->refine.hasty = !f->is_file && !exam->refine.thorough && f->changed >= FEW_CHANGES &&
                       f->changed * MOSTLY_CHANGED_ONE_IN > f->functions;
  if (!irv_pair_judge(f->oracle, pair, &exam->refine, result)) return false;
  if (result->by == IRV_RUNG_IDENTITY || !pair->target) return true;
  f->changed++;
  irv_shape_of(&f->shape, pair->source, pair->target);
  irv_tally_shape(&f->tally, &f->shape);
  if (result->vacuous || result->verdict == IRV_VERDICT_UNSUPPORTED) return true;
  const bool is_small = f->shape.removed.count + f->shape.added.count <= LARGEST_NEW_SHAPE;
  if (is_small && is_new(f, f->shape.hash, f->shapes)) {
    f->tally.shapes += !f->novelty;
    // Mutants of a case that already fails would only find its fault again.
    if (f->corpus.count < CORPUS_PER_TASK && result->verdict != IRV_VERDICT_WRONG)
      irv_map_add(&f->corpus, pair->source->global.value.name);
  }
  const bool is_open =
      result->verdict == IRV_VERDICT_TESTED || result->verdict == IRV_VERDICT_UNKNOWN;
  if (!f->is_file && is_open && !result->internal && is_small && deserves_solver(f))
    ask_solver(exam, pair, result);
  return true;
}

// opt's reader itself folds constant expressions and drops some flags. Until the subject has been
// seen to do more than that, a change is checked against what an empty pipeline gives.
static bool is_the_subject_s_doing(irv_exam *exam, const irv_pair *pair) {
  irv_fuzzer *f = exam->data;
  if (f->has_fired || exam->subject->kind != IRV_SUBJECT_OPT || exam->baseline || !pair->target)
    return true;
  if (f->sent != pair->source->global.module) {
    irv_subject reader = *exam->subject;
    reader.passes = "verify";
    irv_outcome outcome =
        irv_subject_run(&reader, pair->source->global.module, NULL, reader.timeout);
    f->sent = pair->source->global.module;
    f->read_back = outcome.target;
    irv_outcome_free(&outcome);
  }
  const irv_function *as_read =
      f->read_back ? irv_pair_in(pair->source, f->read_back).target : NULL;
  return f->has_fired = !as_read || !irv_same_function(as_read, pair->target);
}

static void tell(irv_exam *exam, const irv_pair *pair, const irv_refine_result *result,
                 bool changed) {
  irv_fuzzer *f = exam->data;
  changed = changed && is_the_subject_s_doing(exam, pair);
  irv_tally_verdict(&f->tally, result, changed);
  if (!f->is_generated || f->current == IRV_BETWEEN_CASES) return;
  const irv_profile profile =
      f->options->profile ? f->options->profile : irv_task_profile(f->options, f->task, f->current);
  f->tally.profile_functions[profile]++;
  f->tally.profile_changed[profile] += changed;
}

static irv_refine_options refine_options(irv_fuzzer *f) {
  irv_refine_options options = f->options->refine;
  if (f->is_file) return options;
  options.rungs = IRV_RUNGS_CHEAP;
  options.undef = f->options->undef;
  options.thorough = f->options->csmith && irv_task_is(f->task, "generate"); // for its fuel
  options.seed = f->options->seed;
  options.timeout = query_seconds;
  options.work = f->novelty ? &f->work : NULL;
  return options;
}

static bool is_for_corpus(void *data, const irv_global *global) {
  return irv_map_find(data, global->value.name);
}

static void save_crash(irv_exam *exam, const irv_batch *batch, const irv_piece *piece,
                       const char *how) {
  const irv_module *source = exam->independent ? piece->source : batch->module;
  const irv_function *function =
      piece->count == 1 ? batch->functions.items[irv_batch_start(batch, piece->first)] : NULL;
  IRV_PUSH(exam->findings,
           irv_finding_against(exam->subject, IRV_FINDING_INTERNAL, how, how, source, function));
}

static void examine(irv_fuzzer *f, irv_exam *exam, json_t *last_message) {
  irv_context *context = irv_context_create();
  irv_batch batch = {0};
  irv_piece piece;
  irv_buffer error = {0};
  const char *crash = irv_json_get_text(f->task, "crash");
  if (!irv_task_cases(f->options, f->task, context, &batch, &piece, &error)) {
    irv_json_set_text(last_message, "unusable", irv_buffer_text(&error));
  } else if (crash) {
    save_crash(exam, &batch, &piece, crash);
    f->done = piece.count;
  } else {
    f->first = piece.first;
    if (f->is_file) report(f, exam, json_pack("{sI}", "count", (json_int_t)piece.count));
    exam->survival_cases =
        f->is_file ? piece.count
                   : (piece.count + f->options->survival_one_in - 1) / f->options->survival_one_in;
    spend_on(f, IRV_COST_TEXT, IRV_COST_SUBJECT);
    irv_examine(exam, &batch, piece);
  }
  if (f->corpus.count && f->options->feedback && !f->is_file) {
    char *text =
        irv_module_text(irv_module_extract(batch.module, is_for_corpus, &f->corpus, true), 0);
    irv_json_set_text(last_message, "corpus", text);
    free(text);
  }
  irv_buffer_free(&error);
  irv_batch_free(&batch);
  irv_context_destroy(context);
}

static void beat(void *hand) { irv_hand_mark(hand, IRV_NO_MARK); }

static void triage(irv_fuzzer *f, json_t *last_message) {
  spend_on(f, IRV_COST_TRIAGE, IRV_COST_TRIAGE);
  irv_finding *raw = irv_finding_from_json(json_object_get(f->task, "finding"));
  const irv_triage_options options = {
      f->options->subject, f->oracle, json_object_get(f->task, "have"), beat, f->hand,
      f->novelty != NULL};
  irv_finding *better = irv_triage(raw, &options);
  json_object_set_new(last_message, "triaged", irv_finding_to_json(better, true));
  irv_finding_destroy(better);
  irv_finding_destroy(raw);
}

void irv_fuzzer_work(irv_fuzzer *f, irv_hand *hand, const json_t *task) {
  if (!f->oracle) f->oracle = irv_oracle_create();
  f->hand = hand;
  f->task = task;
  f->is_file = irv_task_is(task, "file");
  f->is_generated = irv_task_is(task, "generate") && !f->options->csmith;
  f->until = irv_json_get_number(task, "until");
  f->done = f->functions = f->changed = 0;
  f->work = 0;
  if (f->novelty) f->has_fired = irv_json_get_bool(task, "fired");
  f->current = IRV_BETWEEN_CASES;
  f->sent = NULL;
  irv_map_clear(&f->seen_in_task);
  irv_map_clear(&f->corpus);
  spend_on(f, IRV_COST_GENERATE, IRV_COST_GENERATE);

  irv_subject subject = *f->options->subject;
  if (json_object_get(task, "passes")) subject.passes = irv_json_get_text(task, "passes");
  irv_exam exam = {&subject,
                   f->options->baseline,
                   f->oracle,
                   refine_options(f),
                   .twice = irv_json_get_bool(task, "twice"),
                   .independent = !f->is_file,
                   .data = f,
                   .at = at,
                   .judge = judge,
                   .tell = tell,
                   .counters = json_object()};
  json_t *last_message = f->novelty ? json_pack("{s[] s[]}", "shapes", "asked") : json_object();
  f->shapes = json_object_get(last_message, "shapes");
  f->asked = json_object_get(last_message, "asked");
  if (irv_task_is(task, "triage"))
    triage(f, last_message);
  else
    examine(f, &exam, last_message);
  report(f, &exam, last_message);
  json_decref(exam.counters);
}
