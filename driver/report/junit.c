// junit.xml. A new finding is a failure, what leaves the run undecided is an error, and what is
// accepted though it is not right is skipped.
#include "driver/report/escape.h"
#include "driver/report/report.h"
#include "driver/report/wording.h"

typedef enum result { PASSED, FAILURE, ERROR, SKIPPED, NUM_RESULTS } result;

typedef struct suite {
  irv_buffer cases;
  size_t counts[NUM_RESULTS];
} suite;

// Any of the `details` may be NULL.
static void add_case(suite *s, const char *group, const char *name, result outcome,
                     const char *message, const char *const *details, size_t count) {
  static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
  irv_buffer *out = &s->cases;
  s->counts[outcome]++;
  irv_buffer_printf(out, "  <testcase classname=\"irvet%s%s\" name=\"", *group ? "." : "", group);
  irv_escape_markup(out, name);
  irv_buffer_printf(out, "\">\n    <%s", elements[outcome]);
  if (outcome != PASSED) {
    irv_buffer_puts(out, " message=\"");
    irv_escape_markup(out, message);
    irv_buffer_putc(out, '"');
  }
  irv_buffer_putc(out, '>');
  for (size_t i = 0; i < count; i++) {
    if (!details[i] || !*details[i]) continue;
    irv_escape_markup(out, details[i]);
    irv_buffer_putc(out, '\n');
  }
  irv_buffer_printf(out, "</%s>\n  </testcase>\n", elements[outcome]);
}

static void add_evidence(suite *s, const irv_conclusion *c) {
  const irv_counters *counters = &c->store->summary.counters;
  char *totals = irv_totals_text(&c->store->summary), *decision = irv_decision_text(c);
  IRV_VEC(const char *) lines = {0};
  IRV_PUSH(lines, totals);
  for (size_t i = 0; i < counters->notes.count; i++) IRV_PUSH(lines, counters->notes.items[i]);
  const result outcome = counters->has_wrong_rule                ? FAILURE
                         : c->decision == IRV_DECISION_UNDECIDED ? ERROR
                                                                 : PASSED;
  add_case(s, "", "evidence", outcome, decision, lines.items, lines.count);
  IRV_VEC_FREE(lines);
  free(totals);
  free(decision);
}

static void add_finding(suite *s, const irv_conclusion *c, const irv_ranked_finding *ranked) {
  const irv_finding *finding = ranked->finding;
  const bool is_open =
      ranked->standing == IRV_STANDING_UNREDUCED ||
      (ranked->standing == IRV_STANDING_SUSPECT && c->store->summary.policy.needs_all_judged);
  char *title = irv_finding_title(finding), *place = irv_finding_place(finding);
  char *message = irv_format("%s, %s: %s", irv_severity_name(finding->severity),
                             irv_standing_name(ranked->standing), title);
  irv_shown_code code = irv_shown_code_of(finding);
  const char *const details[] = {place, finding->command, code.source, code.target,
                                 finding->counterexample};
  add_case(s, irv_finding_kind_name(finding->kind), irv_finding_id_of(finding).text,
           ranked->standing == IRV_STANDING_NEW ? FAILURE
           : is_open                            ? ERROR
                                                : SKIPPED,
           message, details, IRV_COUNT_OF(details));
  irv_shown_code_free(&code);
  free(message);
  free(title);
  free(place);
}

static void add_open_verdict(suite *s, const irv_open_verdict *open) {
  char *place = irv_file_verdict_place(open->verdict);
  char *message = irv_format("%s%s: %s", open->is_known ? "known, " : "",
                             irv_verdict_name(open->verdict->verdict),
                             open->verdict->reason ? open->verdict->reason : "");
  add_case(s, "open", place, open->is_known ? SKIPPED : ERROR, message, NULL, 0);
  free(message);
  free(place);
}

void irv_report_junit(const irv_conclusion *c, irv_buffer *out) {
  const irv_summary *summary = &c->store->summary;
  suite s = {0};
  add_evidence(&s, c);
  for (size_t i = 0; i < c->findings.count; i++) add_finding(&s, c, &c->findings.items[i]);
  for (size_t i = 0; i < c->open.count; i++) add_open_verdict(&s, &c->open.items[i]);
  const irv_named_texts *shards = &summary->counters.unfinished_shards;
  for (size_t i = 0; i < shards->count; i++)
    add_case(&s, "shards", shards->items[i].name, summary->counters.lost_shards ? ERROR : SKIPPED,
             shards->items[i].name, NULL, 0);
  irv_buffer_printf(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<testsuite name=\"irvet\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                    "skipped=\"%zu\" time=\"%.1f\">\n%s</testsuite>\n",
                    s.counts[PASSED] + s.counts[FAILURE] + s.counts[ERROR] + s.counts[SKIPPED],
                    s.counts[FAILURE], s.counts[ERROR], s.counts[SKIPPED], summary->seconds,
                    irv_buffer_text(&s.cases));
  irv_buffer_free(&s.cases);
}
