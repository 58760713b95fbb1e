// report.html.
#include "driver/report/console.h"
#include "driver/report/escape.h"
#include "driver/report/report.h"

#include <inttypes.h>

enum { MOST_ROWS = 15, MOST_OPEN = 5, LONGEST_TEXT = 20000, PLOT_WIDTH = 300, PLOT_HEIGHT = 90 };

static const char page_head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<title>irvet report</title><style>\n"
    ":root{color-scheme:light dark}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:1150px;margin:2em auto;padding:0 1em}\n"
    "h2{margin-top:1.6em;border-bottom:1px solid "
    "#8885}h3,figcaption{font-size:1em;font-weight:600;margin:.8em 0 .3em}\n"
    "pre{background:#8882;padding:.6em;margin:0;overflow:auto;font-size:13px}\n"
    "code,summary,td{overflow-wrap:anywhere}\n"
    "details{border:1px solid #8885;border-radius:4px;padding:.5em .8em;margin:.6em 0}\n"
    "summary{cursor:pointer}figure{margin:0}svg{width:100%;overflow:visible}\n"
    ".row{display:grid;grid-template-columns:repeat(auto-fit,minmax(300px,1fr));gap:0 2em}\n"
    ".row>*{min-width:0}table{border-collapse:collapse;width:100%}\n"
    "td,th{padding:.1em .5em;border-bottom:1px solid "
    "#8883;text-align:right;font-variant-numeric:tabular-nums}\n"
    "td:first-child,th:first-child{text-align:left}td+td{white-space:nowrap}\n"
    ".new,.known{color:#fff;border-radius:3px;padding:0 "
    ".4em}.new{background:#b3261e}.known{background:#666}\n"
    "</style></head><body>\n";

static void add_element(irv_buffer *out, const char *tag, const char *text) {
  irv_buffer_printf(out, "<%s>", tag);
  irv_escape_markup(out, text);
  irv_buffer_printf(out, "</%s>", tag);
}

static void add_text_block(irv_buffer *out, const char *heading, const char *text) {
  if (!text) return;
  text = irv_module_text_body(text);
  char *shown =
      irv_format("%.*s%s", LONGEST_TEXT, text, strlen(text) > LONGEST_TEXT ? "\n[cut short]" : "");
  irv_buffer_printf(out, "<div><h3>%s</h3>", heading);
  add_element(out, "pre", shown);
  irv_buffer_puts(out, "</div>\n");
  free(shown);
}

static void add_finding(irv_buffer *out, const irv_finding *finding, bool known, bool open) {
  irv_buffer_printf(out, "<details id=\"%s\"%s><summary><span class=\"%s\">%s%s</span> in ",
                    irv_finding_id_of(finding).text, open ? " open" : "", known ? "known" : "new",
                    known ? "known: " : "", irv_finding_kind_name(finding->kind));
  add_element(out, "code", finding->pass);
  irv_buffer_puts(out, ": ");
  irv_escape_markup(out, finding->message);
  irv_buffer_printf(out, " (%" PRIu64 " case%s)</summary>\n<p><code>findings/%s</code><br>",
                    finding->count, finding->count == 1 ? "" : "s",
                    irv_finding_id_of(finding).text);
  irv_escape_markup(out, finding->signature);
  irv_buffer_puts(out, "</p><div class=\"row\">");
  add_text_block(out, "Source", finding->files[IRV_FILE_SOURCE]);
  add_text_block(out, "Target", finding->files[IRV_FILE_TARGET]);
  irv_buffer_puts(out, "</div>");
  add_text_block(out, "Counterexample", finding->counterexample);
  add_text_block(out, "Trace", finding->files[IRV_FILE_TRACE]);
  add_text_block(out, "Standard error", finding->files[IRV_FILE_LOG]);
  add_text_block(out, "Command", finding->command);
  irv_buffer_puts(out, "</details>\n");
}

static void add_findings(irv_buffer *out, const irv_store *store) {
  irv_buffer_printf(out, "<h2>Findings</h2>\n<p>%zu new, %zu known.", irv_store_count_new(store),
                    store->findings.count - irv_store_count_new(store));
  const uint64_t unsaved = irv_json_get_count(store->summary, "unsaved");
  if (unsaved)
    irv_buffer_printf(out, " %" PRIu64 " more cases were past the cap, and not saved.", unsaved);
  if (irv_run_is_undecided(store))
    irv_buffer_puts(out, " <b>The subject changed nothing that could be judged.</b>");
  irv_buffer_puts(out, "</p>\n");
  size_t shown = 0;
  for (int known = 0; known <= 1; known++) {
    for (unsigned kind = 0; kind < IRV_NUM_FINDING_KINDS; kind++) {
      for (size_t i = 0; i < store->findings.count; i++) {
        const irv_finding *finding = store->findings.items[i];
        if (finding->kind == kind && irv_store_is_known(store, finding) == known)
          add_finding(out, finding, known, !known && shown++ < MOST_OPEN);
      }
    }
  }
}

static double coordinate(const json_t *points, size_t index, size_t column) {
  return json_number_value(json_array_get(json_array_get(points, index), column));
}

static double value_at(const json_t *points, size_t index, size_t column, bool as_rate) {
  if (!as_rate) return coordinate(points, index, column);
  const double seconds =
      coordinate(points, index, 0) - (index ? coordinate(points, index - 1, 0) : 0);
  const double amount =
      coordinate(points, index, column) - (index ? coordinate(points, index - 1, column) : 0);
  return amount / IRV_MAX(seconds, 0.5);
}

static void add_plot(irv_buffer *out, const char *title, const json_t *points, size_t column,
                     bool as_rate) {
  const size_t count = json_array_size(points);
  const double end = IRV_MAX(coordinate(points, count - 1, 0), 1e-3);
  double top = 1;
  for (size_t i = 0; i < count; i++) top = IRV_MAX(top, value_at(points, i, column, as_rate));
  irv_buffer_printf(
      out,
      "<figure><figcaption>%s</figcaption><svg role=\"img\" aria-label=\"%s\" viewBox=\"0 -14 %d "
      "%d\" "
      "font-size=\"10\" fill=\"currentColor\"><path d=\"M0 0V%dH%d\" fill=\"none\" "
      "stroke=\"#888\"/>"
      "<text y=\"-4\">%.0f</text><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.0f s</text>"
      "<polyline fill=\"none\" stroke=\"#2a7fd4\" stroke-width=\"1.5\" points=\"",
      title, title, PLOT_WIDTH, PLOT_HEIGHT + 28, PLOT_HEIGHT, PLOT_WIDTH, top, PLOT_WIDTH,
      PLOT_HEIGHT + 12, end);
  for (size_t i = 0; i < count; i++)
    irv_buffer_printf(out, "%.1f,%.1f ", (double)PLOT_WIDTH * coordinate(points, i, 0) / end,
                      (double)PLOT_HEIGHT * (1 - value_at(points, i, column, as_rate) / top));
  irv_buffer_puts(out, "\"/></svg></figure>\n");
}

typedef struct row {
  const char *name;
  const json_t *value;
} row;

static int by_amount(const void *a, const void *b) {
  const row *x = a, *y = b;
  const double first = json_number_value(x->value), second = json_number_value(y->value);
  return first < second ? 1 : first > second ? -1 : strcmp(x->name, y->name);
}

// Writes the largest members of an object, which are numbers or texts.
static void add_table(irv_buffer *out, const char *title, json_t *object) {
  IRV_VEC(row) rows = {0};
  const char *name;
  json_t *value;
  json_object_foreach(object, name, value) IRV_PUSH(rows, (row){name, value});
  if (!rows.count) return;
  qsort(rows.items, rows.count, sizeof *rows.items, by_amount);
  irv_buffer_printf(out, "<div><h3>%s</h3><table>\n", title);
  for (size_t i = 0; i < rows.count && i < MOST_ROWS; i++) {
    const json_t *amount = rows.items[i].value;
    irv_buffer_puts(out, "<tr>");
    add_element(out, "td", json_is_string(amount) ? json_string_value(amount) : rows.items[i].name);
    if (json_is_number(amount))
      irv_buffer_printf(out, "<td>%.*f</td>", json_is_real(amount), json_number_value(amount));
    irv_buffer_puts(out, "</tr>\n");
  }
  irv_buffer_puts(out, "</table></div>\n");
  IRV_VEC_FREE(rows);
}

static void add_survival(irv_buffer *out, json_t *survival) {
  static const char *const columns[] = {"kept", "merged", "dropped"};
  if (!json_object_size(survival)) return;
  irv_buffer_puts(out, "<h2>Metadata survival</h2>\n<table><tr><th>pass</th><th>kind</th>");
  for (size_t i = 0; i < IRV_COUNT_OF(columns); i++) add_element(out, "th", columns[i]);
  irv_buffer_puts(out, "</tr>\n");
  const char *pass, *kind;
  json_t *kinds, *counts;
  json_object_foreach(survival, pass, kinds) {
    json_object_foreach(kinds, kind, counts) {
      irv_buffer_puts(out, "<tr>");
      add_element(out, "td", pass);
      add_element(out, "td", kind);
      for (size_t i = 0; i < IRV_COUNT_OF(columns); i++)
        irv_buffer_printf(out, "<td>%" PRIu64 "</td>", irv_json_get_count(counts, columns[i]));
      irv_buffer_puts(out, "</tr>\n");
    }
  }
  irv_buffer_puts(out, "</table>\n");
}

static void add_heading(irv_buffer *out, const json_t *summary) {
  const json_t *subject = json_object_get(summary, "subject");
  irv_buffer_puts(out, "<h1>irvet ");
  irv_escape_markup(out, irv_json_get_text(summary, "command"));
  irv_buffer_puts(out, "</h1>\n<p>");
  const char *const parts[] = {irv_json_get_text(subject, "opt"), irv_json_get_text(subject, "llc"),
                               irv_json_get_text(subject, "command"),
                               irv_json_get_text(subject, "passes"),
                               irv_json_get_text(json_object_get(summary, "versions"), "subject")};
  for (size_t i = 0; i < IRV_COUNT_OF(parts); i++) {
    if (!parts[i]) continue;
    add_element(out, "code", parts[i]);
    irv_buffer_puts(out, " &middot; ");
  }
  if (json_object_get(summary, "seed"))
    irv_buffer_printf(out, "seed %" PRIu64 " &middot; ", irv_json_get_count(summary, "seed"));
  irv_buffer_printf(out, "%.0f s%s</p>\n<p>", irv_json_get_number(summary, "seconds"),
                    irv_json_get_bool(summary, "interrupted") ? ", interrupted" : "");
  irv_describe_totals(summary, out);
  irv_buffer_puts(out, "</p>\n");
}

void irv_report_html(const irv_store *store, irv_buffer *out) {
  static const char *const tables[][2] = {
      {"Verdicts on changed functions", "verdicts_on_changed"},
      {"Why functions were unsupported", "unsupported"},
      {"CPU seconds", "cpu_seconds"},
      {"Opcodes that the subject changed", "opcodes_changed"},
      {"Flags that the subject changed", "flags_changed"},
      {"Changed functions by profile", "changed_by_profile"},
      {"Files that could not be used", "unusable"},
      {"Shards that did not finish", "unfinished_shards"},
  };
  irv_buffer_puts(out, page_head);
  add_heading(out, store->summary);
  add_findings(out, store);
  const json_t *points = json_object_get(store->summary, "timeline");
  if (json_array_size(points) > 1) {
    irv_buffer_puts(out, "<h2>Over time</h2>\n<div class=\"row\">");
    add_plot(out, "Functions a second", points, 1, true);
    add_plot(out, "Rewrite shapes", points, 2, false);
    add_plot(out, "Findings", points, 3, false);
    irv_buffer_puts(out, "</div>\n");
  }
  if (json_object_get(store->summary, "subject"))
    irv_buffer_puts(out, "<h2>What was examined</h2>\n");
  irv_buffer_puts(out, "<div class=\"row\">");
  for (size_t i = 0; i < IRV_COUNT_OF(tables); i++)
    add_table(out, tables[i][0], json_object_get(store->summary, tables[i][1]));
  irv_buffer_puts(out, "</div>\n");
  add_survival(out, json_object_get(store->summary, "survival"));
  irv_buffer_puts(out, "</body></html>\n");
}
