#include "driver/report/escape.h"
#include "driver/report/html.h"
#include "driver/report/wording.h"

static const char table_head[] = "<table><tr><th>Where</th><th>Verdict</th><th>Why</th></tr>\n";

static void add_row(irv_buffer *out, const irv_file_verdict *verdict, bool is_known) {
  char *place = irv_file_verdict_place(verdict);
  char *detail =
      irv_verdict_detail(verdict->verdict, verdict->reason, verdict->runs, &verdict->coverage);
  irv_buffer_puts(out, "<tr><td style=\"width:45%\">");
  irv_html_element(out, "code", place);
  irv_buffer_printf(out, "</td><th>%s%s</th><td>", irv_verdict_name(verdict->verdict),
                    is_known ? "&nbsp;(known)" : "");
  irv_escape_markup(out, detail);
  if (verdict->coverage.unreached) {
    irv_buffer_puts(out, "<br><small>No run reached ");
    irv_html_element(out, "code", verdict->coverage.unreached);
    irv_buffer_puts(out, "</small>");
  }
  irv_buffer_puts(out, "</td></tr>\n");
  free(detail);
  free(place);
}

static void add_group(const irv_conclusion *c, irv_verdict verdict, const char *meaning,
                      irv_buffer *out) {
  size_t count = 0;
  for (size_t i = 0; i < c->by_file.count; i++) count += c->by_file.items[i].verdict == verdict;
  if (!count) return;
  irv_buffer_printf(out, "<details%s><summary><b>%zu %s</b>: %s</summary>\n%s",
                    verdict == IRV_VERDICT_WRONG ? " open" : "", count, irv_verdict_name(verdict),
                    meaning, table_head);
  for (size_t i = 0; i < c->by_file.count; i++)
    if (c->by_file.items[i].verdict == verdict) add_row(out, &c->by_file.items[i], false);
  irv_buffer_puts(out, "</table></details>\n");
}

void irv_html_file_verdicts(const irv_conclusion *c, irv_buffer *out) {
  static const struct {
    irv_verdict verdict;
    const char *meaning;
  } groups[] = {
      {IRV_VERDICT_WRONG, "a counterexample shows it"},
      {IRV_VERDICT_TESTED, "right on every input that was tried, but not proved"},
      {IRV_VERDICT_BOUNDED, "right on every input within a limit"},
      {IRV_VERDICT_PROVED, "right on every input"},
  };
  if (!c->by_file.count) return;
  irv_buffer_puts(out, "<h2>What changed in your files</h2>\n");
  if (c->open.count) {
    irv_buffer_printf(out,
                      "<details open><summary><b>%zu left open</b>: neither shown right nor "
                      "wrong</summary>\n%s",
                      c->open.count, table_head);
    for (size_t i = 0; i < c->open.count; i++)
      add_row(out, c->open.items[i].verdict, c->open.items[i].is_known);
    irv_buffer_puts(out, "</table></details>\n");
  }
  for (size_t i = 0; i < IRV_COUNT_OF(groups); i++)
    add_group(c, groups[i].verdict, groups[i].meaning, out);
}
