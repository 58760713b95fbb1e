#include "driver/report/conclusion.h"

#include "driver/report/wording.h"

#include <inttypes.h>

// Of the fuzzed functions that a subject changed, a gate may leave this many unjudged.
enum { MOST_PERCENT_NOT_JUDGED = 5 };

static int by_rank(const void *a, const void *b) {
  const irv_ranked_finding *x = a, *y = b;
  if (x->standing != y->standing) return x->standing < y->standing ? -1 : 1;
  if (x->finding->severity != y->finding->severity)
    return x->finding->severity < y->finding->severity ? -1 : 1;
  if (x->finding->count != y->finding->count) return x->finding->count > y->finding->count ? -1 : 1;
  return irv_finding_compare(x->finding, y->finding);
}

// Workers finish in any order, which is not to show.
static int by_place(const void *a, const void *b) {
  const irv_file_verdict *x = a, *y = b;
  const char *const texts[][2] = {
      {x->file, y->file}, {x->run, y->run}, {x->function, y->function}, {x->reason, y->reason}};
  int order = 0;
  for (size_t i = 0; !order && i < IRV_COUNT_OF(texts); i++)
    order = strcmp(texts[i][0] ? texts[i][0] : "", texts[i][1] ? texts[i][1] : "");
  return order;
}

static void rank_findings(irv_conclusion *c) {
  for (size_t i = 0; i < c->store->findings.count; i++) {
    const irv_finding *finding = c->store->findings.items[i];
    const irv_standing standing = irv_store_standing(c->store, finding);
    c->standings[standing]++;
    IRV_PUSH(c->findings, (irv_ranked_finding){finding, standing});
  }
  if (c->findings.count)
    qsort(c->findings.items, c->findings.count, sizeof *c->findings.items, by_rank);
}

static void list_verdicts(irv_conclusion *c) {
  const irv_file_verdicts *files = &c->store->summary.counters.files;
  for (size_t i = 0; i < files->count; i++) IRV_PUSH(c->by_file, files->items[i]);
  if (files->count) qsort(c->by_file.items, files->count, sizeof *files->items, by_place);
  for (size_t i = 0; i < files->count; i++) {
    const irv_file_verdict *verdict = &c->by_file.items[i];
    if (irv_verdict_is_open(verdict->verdict))
      IRV_PUSH(c->open,
               (irv_open_verdict){verdict, irv_file_verdict_is_known(&c->store->known, verdict)});
  }
}

// A reason that the known run had too has been seen, however often it came up there.
static void weigh_fuzzing(irv_conclusion *c) {
  const irv_counters *counters = &c->store->summary.counters;
  const irv_named_count *commonest = NULL;
  uint64_t unseen = 0;
  for (size_t i = 0; i < counters->not_judged.count; i++) {
    const irv_named_count *reason = &counters->not_judged.items[i];
    if (irv_counts_get(&c->store->known.summary.counters.not_judged, reason->name)) continue;
    unseen += reason->count;
    if (!commonest || reason->count > commonest->count) commonest = reason;
  }
  if (commonest && 100 * unseen > MOST_PERCENT_NOT_JUDGED * counters->fuzzed_changes)
    IRV_PUSH(c->gaps, irv_format("fuzzing could not judge %" PRIu64 " of %" PRIu64
                                 " changed functions (most often: %s)",
                                 unseen, counters->fuzzed_changes, commonest->name));
}

static void find_gate_gaps(irv_conclusion *c) {
  size_t functions = 0, others = 0;
  for (size_t i = 0; i < c->open.count; i++)
    if (!c->open.items[i].is_known) ++*(c->open.items[i].verdict->function ? &functions : &others);
  if (functions)
    IRV_PUSH(c->gaps,
             irv_format("%zu changed function%s left open", functions, irv_plural(functions)));
  if (others)
    IRV_PUSH(c->gaps,
             irv_format("%zu input%s skipped or judged in part", others, irv_plural(others)));
  const size_t suspects = c->standings[IRV_STANDING_SUSPECT];
  if (suspects)
    IRV_PUSH(c->gaps, irv_format("%zu suspect finding%s", suspects, irv_plural(suspects)));
  weigh_fuzzing(c);
  if (c->store->summary.interrupted) IRV_PUSH(c->gaps, irv_strdup("interrupted"));
  if (!c->store->summary.finished) IRV_PUSH(c->gaps, irv_strdup("the run did not finish"));
}

static void find_gaps(irv_conclusion *c) {
  const irv_summary *summary = &c->store->summary;
  const bool has_subject = irv_spec_is_whole(&summary->subject) || irv_spec_kind(&summary->subject);
  // A user who has accepted all that was left open has seen the subject fire.
  const bool has_evidence = summary->counters.judged || summary->policy.may_not_fire ||
                            (summary->counters.changed && c->open.count);
  if (has_subject && !has_evidence)
    IRV_PUSH(c->gaps, irv_strdup("the subject changed nothing that could be judged"));
  const uint64_t lost = summary->counters.lost_shards;
  if (lost)
    IRV_PUSH(c->gaps, irv_format("%" PRIu64 " shard%s missing, damaged or unfinished", lost,
                                 irv_plural(lost)));
  const size_t unreduced = c->standings[IRV_STANDING_UNREDUCED];
  if (unreduced)
    IRV_PUSH(c->gaps, irv_format("%zu finding%s not reduced, and so neither new nor known",
                                 unreduced, irv_plural(unreduced)));
  if (summary->policy.needs_all_judged) find_gate_gaps(c);
}

irv_conclusion irv_conclude(const irv_store *store) {
  irv_conclusion c = {store};
  rank_findings(&c);
  list_verdicts(&c);
  find_gaps(&c);
  c.decision = c.standings[IRV_STANDING_NEW] || store->summary.counters.has_wrong_rule
                   ? IRV_DECISION_REJECTED
               : c.gaps.count ? IRV_DECISION_UNDECIDED
                              : IRV_DECISION_ACCEPTED;
  return c;
}

void irv_conclusion_free(irv_conclusion *c) {
  irv_paths_free(&c->gaps);
  IRV_VEC_FREE(c->findings);
  IRV_VEC_FREE(c->open);
  IRV_VEC_FREE(c->by_file);
}

char *irv_decision_text(const irv_conclusion *c) {
  const irv_summary *summary = &c->store->summary;
  if (c->decision == IRV_DECISION_REJECTED)
    return irv_strdup(summary->counters.has_wrong_rule ? "rejected: a rule of --rules is wrong"
                                                       : "rejected");
  if (c->decision == IRV_DECISION_ACCEPTED)
    return irv_strdup(summary->policy.may_not_fire && !summary->counters.judged
                          ? "accepted, though the subject changed nothing that could be judged"
                          : "accepted");
  irv_buffer out = {0};
  for (size_t i = 0; i < c->gaps.count; i++)
    irv_buffer_printf(&out, "%s%s", i ? "; " : "undecided: ", c->gaps.items[i]);
  return irv_buffer_take(&out);
}

char *irv_standings_text(const irv_conclusion *c) {
  irv_buffer out = {0};
  irv_buffer_printf(&out, "%zu finding%s", c->findings.count, irv_plural(c->findings.count));
  if (c->standings[IRV_STANDING_NEW] < c->findings.count) {
    const char *separator = " (";
    for (irv_standing standing = 0; standing < IRV_NUM_STANDINGS; standing++) {
      if (!c->standings[standing]) continue;
      irv_buffer_printf(&out, "%s%zu %s", separator, c->standings[standing],
                        irv_standing_name(standing));
      separator = ", ";
    }
    irv_buffer_putc(&out, ')');
  }
  const uint64_t unsaved = c->store->summary.counters.unsaved;
  if (unsaved)
    irv_buffer_printf(&out, ", and %" PRIu64 " more cases that the folder had no room for",
                      unsaved);
  return irv_buffer_take(&out);
}
