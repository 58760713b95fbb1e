#include "driver/report/html.h"

#include <inttypes.h>

enum { MOST_ROWS = 15, PLOT_WIDTH = 300, PLOT_HEIGHT = 90 };

typedef enum series { FUNCTION_RATE, SHAPES, FINDINGS } series;

static double value_at(const irv_timeline_point *points, size_t index, series which) {
  const irv_timeline_point now = points[index];
  if (which != FUNCTION_RATE) return (double)(which == SHAPES ? now.shapes : now.findings);
  const irv_timeline_point before = index ? points[index - 1] : (irv_timeline_point){0};
  return ((double)now.functions - (double)before.functions) /
         IRV_MAX(now.seconds - before.seconds, 0.5);
}

static void add_plot(irv_buffer *out, const char *title, const irv_summary *summary, series which) {
  const irv_timeline_point *points = summary->timeline.items;
  const size_t count = summary->timeline.count;
  const double end = IRV_MAX(points[count - 1].seconds, 1e-3);
  double top = 1;
  for (size_t i = 0; i < count; i++) top = IRV_MAX(top, value_at(points, i, which));
  irv_buffer_printf(
      out,
      "<figure><figcaption>%s</figcaption>"
      "<svg role=\"img\" aria-label=\"%s\" viewBox=\"0 -14 %d %d\" font-size=\"10\" "
      "fill=\"currentColor\"><path d=\"M0 0V%dH%d\" fill=\"none\" stroke=\"#888\"/>"
      "<text y=\"-4\">%.0f</text><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.0f s</text>"
      "<polyline fill=\"none\" stroke=\"#2a7fd4\" stroke-width=\"1.5\" points=\"",
      title, title, PLOT_WIDTH, PLOT_HEIGHT + 28, PLOT_HEIGHT, PLOT_WIDTH, top, PLOT_WIDTH,
      PLOT_HEIGHT + 12, end);
  for (size_t i = 0; i < count; i++)
    irv_buffer_printf(out, "%.1f,%.1f ", (double)PLOT_WIDTH * points[i].seconds / end,
                      (double)PLOT_HEIGHT * (1 - value_at(points, i, which) / top));
  irv_buffer_puts(out, "\"/></svg></figure>\n");
}

typedef struct row {
  const char *name;
  double amount;
} row;

typedef IRV_VEC(row) rows;

static int by_amount(const void *a, const void *b) {
  const row *x = a, *y = b;
  return x->amount < y->amount ? 1 : x->amount > y->amount ? -1 : strcmp(x->name, y->name);
}

// Writes the largest rows with so many decimals, and empties the list.
static void add_table(irv_buffer *out, const char *title, rows *list, int decimals) {
  if (list->count) qsort(list->items, list->count, sizeof *list->items, by_amount);
  if (list->count && list->items[0].amount > 0) {
    irv_buffer_printf(out, "<div><h3>%s</h3><table>\n", title);
    for (size_t i = 0; i < IRV_MIN(list->count, MOST_ROWS) && list->items[i].amount > 0; i++) {
      irv_buffer_puts(out, "<tr>");
      irv_html_element(out, "td", list->items[i].name);
      irv_buffer_printf(out, "<td class=\"number\">%.*f</td></tr>\n", decimals,
                        list->items[i].amount);
    }
    irv_buffer_puts(out, "</table></div>\n");
  }
  list->count = 0;
}

static void add_tables(irv_buffer *out, const irv_counters *counters) {
  rows list = {0};
  for (size_t i = 0; i < counters->not_judged.count; i++)
    IRV_PUSH(list, (row){counters->not_judged.items[i].name,
                         (double)counters->not_judged.items[i].count});
  add_table(out, "Why fuzzed functions were not judged", &list, 0);
  for (irv_cost cost = 0; cost < IRV_NUM_COSTS; cost++)
    IRV_PUSH(list, (row){irv_cost_name(cost), counters->cpu_seconds[cost]});
  add_table(out, "CPU seconds", &list, 1);
  for (unsigned i = 0; i < IRV_NUM_OPCODES; i++)
    IRV_PUSH(list, (row){irv_opcodes[i].name, (double)counters->opcodes_changed[i]});
  add_table(out, "Opcodes that the subject changed", &list, 0);
  for (unsigned i = 0; i < IRV_NUM_FLAGS; i++)
    IRV_PUSH(list, (row){irv_flag_name((irv_flag)(1 << i)), (double)counters->flags_changed[i]});
  add_table(out, "Flags that the subject changed", &list, 0);
  for (unsigned i = 0; i < IRV_NUM_PROFILES; i++)
    IRV_PUSH(list,
             (row){irv_profile_name((irv_profile)i), (double)counters->changed_by_profile[i]});
  add_table(out, "Changed functions by profile", &list, 0);
  IRV_VEC_FREE(list);
}

static void add_unusable(irv_buffer *out, const irv_named_texts *unusable) {
  if (!unusable->count) return;
  irv_buffer_puts(out, "<h3>Files that could not be mutated</h3><ul>");
  for (size_t i = 0; i < unusable->count; i++) irv_html_element(out, "li", unusable->items[i].text);
  irv_buffer_puts(out, "</ul>\n");
}

static void add_survival(irv_buffer *out, const irv_counters *counters) {
  if (!counters->survival.count) return;
  irv_buffer_puts(out, "<h2>Metadata survival</h2>\n<table><tr><th>pass</th><th>kind</th>"
                       "<th class=\"number\">kept</th><th class=\"number\">merged</th>"
                       "<th class=\"number\">dropped</th></tr>\n");
  for (size_t i = 0; i < counters->survival.count; i++) {
    const irv_pass_survival *pass = &counters->survival.items[i];
    for (size_t k = 0; k < pass->kinds.count; k++) {
      const irv_survival_counts *counts = &pass->kinds.items[k].counts;
      const uint64_t columns[] = {counts->kept, counts->merged, counts->dropped};
      irv_buffer_puts(out, "<tr>");
      irv_html_element(out, "td", pass->name);
      irv_html_element(out, "td", pass->kinds.items[k].name);
      for (size_t column = 0; column < IRV_COUNT_OF(columns); column++)
        irv_buffer_printf(out, "<td class=\"number\">%" PRIu64 "</td>", columns[column]);
      irv_buffer_puts(out, "</tr>\n");
    }
  }
  irv_buffer_puts(out, "</table>\n");
  irv_buffer_printf(out,
                    "<p>Changed functions whose debug values were checked: %" PRIu64
                    ". That no input could run: %" PRIu64 ".</p>\n",
                    counters->debug_values_checked, counters->debug_values_not_checked);
}

void irv_html_statistics(const irv_summary *summary, irv_buffer *out) {
  if (summary->timeline.count > 1 && summary->profile) {
    irv_buffer_puts(out, "<h2>Over time</h2>\n<div class=\"row\">");
    add_plot(out, "Functions a second", summary, FUNCTION_RATE);
    add_plot(out, "Rewrite shapes", summary, SHAPES);
    add_plot(out, "Findings", summary, FINDINGS);
    irv_buffer_puts(out, "</div>\n");
  }
  if (summary->counters.functions) irv_buffer_puts(out, "<h2>What was validated</h2>\n");
  irv_buffer_puts(out, "<div class=\"row\">");
  add_tables(out, &summary->counters);
  irv_buffer_puts(out, "</div>\n");
  add_unusable(out, &summary->counters.unusable);
  add_survival(out, &summary->counters);
}
