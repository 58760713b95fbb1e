#include "driver/report/diff.h"
#include "driver/report/escape.h"
#include "driver/report/html.h"
#include "driver/report/report.h"
#include "driver/report/wording.h"
#include "driver/triage/departure.h"

#include <inttypes.h>

enum { MOST_UNFOLDED = 5 };

static void add_standing(irv_buffer *out, irv_standing standing) {
  irv_buffer_printf(out, "<span class=\"tag%s\">%s</span>",
                    standing == IRV_STANDING_NEW       ? " bad"
                    : standing <= IRV_STANDING_SUSPECT ? " open"
                                                       : "",
                    irv_standing_name(standing));
}

static void add_row(irv_buffer *out, const irv_ranked_finding *ranked) {
  const irv_finding *finding = ranked->finding;
  char *title = irv_finding_title(finding), *place = irv_finding_place(finding);
  irv_buffer_printf(out, "<tr><th>%s</th><td class=\"pass\">",
                    irv_severity_name(finding->severity));
  irv_html_element(out, "code", finding->pass);
  irv_buffer_printf(out, "</td><td><a href=\"#%s\">", irv_finding_id_of(finding).text);
  irv_escape_markup(out, title);
  irv_buffer_puts(out, *place ? "</a><br>" : "</a>");
  if (*place) irv_html_element(out, "small", place);
  irv_buffer_printf(out, "</td><td class=\"number\">%" PRIu64 "</td><td>", finding->count);
  add_standing(out, ranked->standing);
  irv_buffer_puts(out, "</td></tr>\n");
  free(title);
  free(place);
}

void irv_html_findings_table(const irv_conclusion *c, irv_buffer *out) {
  char *standings = irv_standings_text(c);
  irv_buffer_printf(out, "<h2>Findings</h2>\n<p>%s.</p>\n", standings);
  free(standings);
  if (!c->findings.count) return;
  irv_buffer_puts(out, "<table><tr><th>Severity</th><th>Pass</th><th>What went wrong</th>"
                       "<th class=\"number\">Cases</th><th>Status</th></tr>\n");
  for (size_t i = 0; i < c->findings.count; i++) add_row(out, &c->findings.items[i]);
  irv_buffer_puts(out, "</table>\n");
}

static void add_text(irv_buffer *out, const char *heading, const char *text) {
  if (!text) return;
  irv_buffer_printf(out, "<div><h3>%s</h3>", heading);
  irv_html_element(out, "pre", text);
  irv_buffer_puts(out, "</div>\n");
}

static void add_lines(irv_buffer *out, const char *heading, const char *tag, irv_lines *lines) {
  irv_buffer_printf(out, "<div><h3>%s</h3><pre>", heading);
  for (size_t i = 0; i < lines->count; i++) {
    char *text = irv_format("%.*s\n", (int)lines->items[i].size, lines->items[i].text);
    irv_html_element(out, lines->items[i].differs ? tag : "span", text);
    free(text);
  }
  irv_buffer_puts(out, "</pre></div>\n");
  IRV_VEC_FREE(*lines);
}

static void add_code(irv_buffer *out, const irv_finding *finding) {
  irv_shown_code code = irv_shown_code_of(finding);
  if (code.is_one_function)
    irv_buffer_puts(out,
                    "<p>This is the function that fails. The whole module is in the folder.</p>");
  irv_buffer_puts(out, "<div class=\"row\">");
  if (code.source && code.target) {
    irv_lines source = {0}, target = {0};
    irv_diff_lines(code.source, code.target, &source, &target);
    add_lines(out, "Source", "del", &source);
    add_lines(out, "Target", "ins", &target);
  } else {
    add_text(out, "Source", code.source);
  }
  irv_buffer_puts(out, "</div>");
  irv_shown_code_free(&code);
}

static void add_remarks(irv_buffer *out, const irv_finding *finding) {
  const irv_departure *departure = irv_departure_named(finding->departure);
  char *place = irv_finding_place(finding);
  irv_buffer_printf(out, "<p id=\"%s\"><code>findings/%s</code>", irv_finding_id_of(finding).text,
                    irv_finding_id_of(finding).text);
  const char *const lines[] = {*place ? place : NULL, finding->message,
                               finding->reduced ? NULL : finding->triage};
  for (size_t i = 0; i < IRV_COUNT_OF(lines); i++) {
    if (lines[i]) irv_buffer_puts(out, "<br>");
    irv_escape_markup(out, lines[i]);
  }
  if (departure)
    irv_buffer_printf(out, "<br>LLVM's known departure <code>%s</code>: %s (<code>%s</code>).",
                      departure->name, departure->title, departure->link);
  if (finding->without_plugin) irv_buffer_puts(out, "<br>The fault remains without the plugin.");
  irv_buffer_puts(out, "</p>\n");
  free(place);
}

static void add_case(irv_buffer *out, const irv_ranked_finding *ranked, bool is_unfolded) {
  const irv_finding *finding = ranked->finding;
  char *title = irv_finding_title(finding);
  irv_buffer_printf(out, "<details%s><summary>", is_unfolded ? " open" : "");
  add_standing(out, ranked->standing);
  irv_buffer_putc(out, ' ');
  irv_html_element(out, "code", finding->pass);
  irv_buffer_puts(out, ": ");
  irv_escape_markup(out, title);
  irv_buffer_puts(out, "</summary>\n");
  add_remarks(out, finding);
  add_code(out, finding);
  add_text(out, "Counterexample", finding->counterexample);
  add_text(out, "Trace", finding->files[IRV_FILE_TRACE]);
  add_text(out, "Standard error", finding->files[IRV_FILE_LOG]);
  add_text(out, "Command", finding->command);
  irv_buffer_puts(out, "</details>\n");
  free(title);
}

void irv_html_cases(const irv_conclusion *c, irv_buffer *out) {
  if (c->findings.count) irv_buffer_puts(out, "<h2>Cases</h2>\n");
  for (size_t i = 0; i < c->findings.count; i++)
    add_case(out, &c->findings.items[i],
             i < MOST_UNFOLDED && c->findings.items[i].standing <= IRV_STANDING_SUSPECT);
}
