// summary.md, for the page of a CI run. Such pages have a limit of size, so long lists are cut.
#include "driver/report/escape.h"
#include "driver/report/report.h"
#include "driver/report/wording.h"

#include <inttypes.h>

enum { MOST_ROWS = 1000, MOST_CASES = 10, LONGEST_CASE = 4000 };

// Takes `text`, which is on the heap.
static void add_cell(irv_buffer *out, char *text) {
  irv_buffer_putc(out, ' ');
  if (*text) irv_escape_markdown_cell(out, text);
  irv_buffer_puts(out, " |");
  free(text);
}

static void end_list(irv_buffer *out, size_t count) {
  if (count > MOST_ROWS)
    irv_buffer_printf(out, "\n%zu more are in `report.html`.\n", count - MOST_ROWS);
  irv_buffer_putc(out, '\n');
}

static void add_findings_table(const irv_conclusion *c, irv_buffer *out) {
  if (!c->findings.count) return;
  irv_buffer_puts(out, "| Severity | Pass | What went wrong | Where | Cases | Status | Folder |\n"
                       "|---|---|---|---|---:|---|---|\n");
  for (size_t i = 0; i < IRV_MIN(c->findings.count, MOST_ROWS); i++) {
    const irv_finding *finding = c->findings.items[i].finding;
    irv_buffer_printf(out, "| %s |", irv_severity_name(finding->severity));
    add_cell(out, irv_strdup(finding->pass));
    add_cell(out, irv_finding_title(finding));
    add_cell(out, irv_finding_place(finding));
    irv_buffer_printf(out, " %" PRIu64 " | %s | `findings/%s` |\n", finding->count,
                      irv_standing_name(c->findings.items[i].standing),
                      irv_finding_id_of(finding).text);
  }
  end_list(out, c->findings.count);
}

static void add_open_verdicts(const irv_conclusion *c, irv_buffer *out) {
  if (!c->open.count) return;
  irv_buffer_puts(out, "### Left open\n\n| Where | Verdict | Why |\n|---|---|---|\n");
  for (size_t i = 0; i < IRV_MIN(c->open.count, MOST_ROWS); i++) {
    const irv_file_verdict *verdict = c->open.items[i].verdict;
    irv_buffer_putc(out, '|');
    add_cell(out, irv_file_verdict_place(verdict));
    irv_buffer_printf(out, " %s%s |", irv_verdict_name(verdict->verdict),
                      c->open.items[i].is_known ? " (known)" : "");
    add_cell(out, irv_strdup(verdict->reason ? verdict->reason : ""));
    irv_buffer_putc(out, '\n');
  }
  end_list(out, c->open.count);
}

static void add_item(irv_buffer *out, const char *text) {
  irv_buffer_puts(out, "- ");
  irv_escape_markdown_span(out, text);
  irv_buffer_putc(out, '\n');
}

static void add_notes(const irv_counters *counters, irv_buffer *out) {
  const irv_named_texts *shards = &counters->unfinished_shards;
  if (!counters->notes.count && !shards->count) return;
  irv_buffer_puts(out, "### Notes\n\n");
  for (size_t i = 0; i < IRV_MIN(shards->count, MOST_ROWS); i++)
    add_item(out, shards->items[i].name);
  for (size_t i = 0; i < IRV_MIN(counters->notes.count, MOST_ROWS); i++)
    add_item(out, counters->notes.items[i]);
  end_list(out, IRV_MAX(counters->notes.count, shards->count));
}

static void add_case(const irv_finding *finding, irv_buffer *out) {
  irv_shown_code code = irv_shown_code_of(finding);
  if (code.source && strlen(code.source) <= LONGEST_CASE) {
    irv_buffer_printf(out, "### `%s`\n\n", irv_finding_id_of(finding).text);
    const char *const parts[] = {code.source, code.target, finding->counterexample};
    for (size_t i = 0; i < IRV_COUNT_OF(parts); i++)
      if (parts[i] && strlen(parts[i]) <= LONGEST_CASE)
        irv_escape_markdown_block(out, i < 2 ? "llvm" : "text", parts[i]);
  }
  irv_shown_code_free(&code);
}

void irv_report_markdown(const irv_conclusion *c, irv_buffer *out) {
  const irv_counters *counters = &c->store->summary.counters;
  const size_t fresh = c->standings[IRV_STANDING_NEW];
  if (fresh)
    irv_buffer_printf(out, "## irvet: %zu new finding%s\n\n", fresh, irv_plural(fresh));
  else if (counters->has_wrong_rule)
    irv_buffer_puts(out, "## irvet: a rule is wrong\n\n");
  else
    irv_buffer_printf(out, "## irvet: %s\n\n", c->gaps.count ? "undecided" : "nothing new found");
  char *totals = irv_totals_text(&c->store->summary), *standings = irv_standings_text(c);
  irv_buffer_printf(out, "%s%s%s.\n\n", totals, *totals ? ". " : "", standings);
  free(totals);
  free(standings);
  for (size_t i = 0; i < c->gaps.count; i++) add_item(out, c->gaps.items[i]);
  if (c->gaps.count) irv_buffer_putc(out, '\n');
  add_findings_table(c, out);
  add_open_verdicts(c, out);
  add_notes(counters, out);
  for (size_t i = 0; i < IRV_MIN(fresh, MOST_CASES); i++)
    add_case(c->findings.items[i].finding, out);
}
