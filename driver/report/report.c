// The reports for CI systems, and the writing of all.
#include "driver/report/report.h"

#include "driver/report/console.h"
#include "driver/report/escape.h"

#include <inttypes.h>

enum { MOST_IN_MARKDOWN = 20, LONGEST_IN_MARKDOWN = 4000 };

static const char undecided[] = "the subject changed nothing that could be judged";

bool irv_run_is_undecided(const irv_store *store) {
  return json_object_get(store->summary, "subject") &&
         !irv_json_get_count(store->summary, "judged");
}

static void add_test_case(const irv_store *store, const irv_finding *finding, irv_buffer *out) {
  const char *element = irv_store_is_known(store, finding) ? "skipped" : "failure";
  irv_buffer_printf(out, "  <testcase classname=\"irvet.%s\" name=\"%s\">\n    <%s message=\"",
                    irv_finding_kind_name(finding->kind), irv_finding_id_of(finding).text, element);
  irv_escape_markup(out, finding->message);
  irv_buffer_puts(out, "\">");
  const char *const parts[] = {finding->command, finding->files[IRV_FILE_SOURCE],
                               finding->files[IRV_FILE_TARGET], finding->counterexample};
  for (size_t i = 0; i < IRV_COUNT_OF(parts); i++) {
    irv_escape_markup(out, parts[i]);
    if (parts[i]) irv_buffer_putc(out, '\n');
  }
  irv_buffer_printf(out, "</%s>\n  </testcase>\n", element);
}

void irv_report_junit(const irv_store *store, irv_buffer *out) {
  const size_t count = store->findings.count, fresh = irv_store_count_new(store);
  const bool no_evidence = !fresh && irv_run_is_undecided(store);
  irv_buffer_printf(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<testsuite name=\"irvet\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" "
                    "skipped=\"%zu\" time=\"%.1f\">\n"
                    "  <testcase classname=\"irvet\" name=\"evidence\">\n",
                    count + 1, fresh, no_evidence, count - fresh,
                    irv_json_get_number(store->summary, "seconds"));
  if (no_evidence) irv_buffer_printf(out, "    <error message=\"%s\"/>\n", undecided);
  irv_buffer_puts(out, "    <system-out>");
  irv_describe_totals(store->summary, out);
  irv_buffer_puts(out, "</system-out>\n  </testcase>\n");
  for (size_t i = 0; i < count; i++) add_test_case(store, store->findings.items[i], out);
  irv_buffer_puts(out, "</testsuite>\n");
}

static void add_section(const irv_store *store, const irv_finding *finding, irv_buffer *out) {
  const bool known = irv_store_is_known(store, finding);
  irv_buffer_printf(out, "### %s%s in ", known ? "Known: " : "",
                    irv_finding_kind_name(finding->kind));
  irv_escape_markdown_span(out, finding->pass);
  irv_buffer_puts(out, "\n\n");
  irv_escape_markdown_span(out, finding->message);
  irv_buffer_printf(out, " (%" PRIu64 " case%s, `findings/%s`)\n\n", finding->count,
                    finding->count == 1 ? "" : "s", irv_finding_id_of(finding).text);
  const char *const parts[] = {finding->files[IRV_FILE_SOURCE], finding->files[IRV_FILE_TARGET],
                               finding->counterexample};
  for (size_t i = 0; !known && i < IRV_COUNT_OF(parts); i++)
    if (parts[i] && strlen(parts[i]) <= LONGEST_IN_MARKDOWN)
      irv_escape_markdown_block(out, i < 2 ? "llvm" : "text", irv_module_text_body(parts[i]));
}

void irv_report_markdown(const irv_store *store, irv_buffer *out) {
  const size_t count = store->findings.count, fresh = irv_store_count_new(store);
  if (fresh)
    irv_buffer_printf(out, "## irvet: %zu new finding%s\n\n", fresh, fresh == 1 ? "" : "s");
  else
    irv_buffer_printf(out, "## irvet: %s\n\n",
                      irv_run_is_undecided(store) ? undecided : "nothing new found");
  irv_describe_totals(store->summary, out);
  irv_buffer_puts(out, "\n\n");
  size_t shown = 0;
  for (int known = 0; known <= 1; known++)
    for (size_t i = 0; i < count; i++)
      if (irv_store_is_known(store, store->findings.items[i]) == known &&
          shown++ < MOST_IN_MARKDOWN)
        add_section(store, store->findings.items[i], out);
  if (count > MOST_IN_MARKDOWN)
    irv_buffer_printf(out, "%zu more are in `report.html`.\n", count - MOST_IN_MARKDOWN);
}

bool irv_report_save(irv_store *store, irv_buffer *error) {
  static const struct {
    const char *name;
    void (*write)(const irv_store *store, irv_buffer *out);
  } reports[] = {{"report.html", irv_report_html},
                 {"junit.xml", irv_report_junit},
                 {"summary.md", irv_report_markdown}};
  bool ok = irv_store_save_summary(store, error);
  for (size_t i = 0; ok && i < IRV_COUNT_OF(reports); i++) {
    irv_buffer text = {0};
    reports[i].write(store, &text);
    ok = irv_store_write(store, reports[i].name, &text, error);
    irv_buffer_free(&text);
  }
  return ok;
}
