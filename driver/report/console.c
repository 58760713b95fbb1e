#include "driver/report/console.h"

#include <inttypes.h>

// A finding's texts are shown only while they leave room on the screen for the others.
enum { MOST_SHOWN_IN_FULL = 3, MOST_LINES_SHOWN = 40 };

void irv_print_indented(const char *text) {
  while (text && *text) {
    const size_t size = strcspn(text, "\n");
    printf("%s%.*s\n", size ? "  " : "", (int)size, text);
    text += size + (text[size] != '\0');
  }
}

const char *irv_module_text_body(const char *text) {
  while (*text == ';' || *text == '\n' ||
         !strncmp(text, "source_filename", strlen("source_filename"))) {
    text += strcspn(text, "\n");
    text += *text != '\0';
  }
  return text;
}

void irv_describe_totals(const json_t *summary, irv_buffer *out) {
  if (json_object_get(summary, "steps")) {
    irv_buffer_printf(out, "%" PRIu64 " steps", irv_json_get_count(summary, "steps"));
    return;
  }
  const json_t *verdicts = json_object_get(summary, "verdicts_on_changed");
  irv_buffer_printf(out, "%" PRIu64 " functions, %" PRIu64 " changed",
                    irv_json_get_count(summary, "functions"),
                    irv_json_get_count(summary, "changed"));
  if (!irv_json_get_count(summary, "changed")) return;
  irv_buffer_printf(out,
                    ": %" PRIu64 " proved, %" PRIu64 " bounded, %" PRIu64 " tested, %" PRIu64
                    " wrong, %" PRIu64 " not judged",
                    irv_json_get_count(verdicts, "proved"), irv_json_get_count(verdicts, "bounded"),
                    irv_json_get_count(verdicts, "tested"), irv_json_get_count(verdicts, "wrong"),
                    irv_json_get_count(verdicts, "unknown") +
                        irv_json_get_count(verdicts, "unsupported"));
  if (irv_json_get_count(summary, "vacuous"))
    irv_buffer_printf(out, " (%" PRIu64 " vacuous)", irv_json_get_count(summary, "vacuous"));
}

static void print_if_short(const char *heading, const char *text) {
  size_t lines = 0;
  for (const char *at = text; at && (at = strchr(at, '\n')); at++) lines++;
  if (!text || lines > MOST_LINES_SHOWN) return;
  printf("%s:\n", heading);
  irv_print_indented(irv_module_text_body(text));
}

static void print_finding(const irv_store *store, const irv_finding *finding, bool in_full) {
  printf("%s%s in %s: %s (%" PRIu64 " case%s)\n  %s/findings/%s\n",
         irv_store_is_known(store, finding) ? "known: " : "", irv_finding_kind_name(finding->kind),
         finding->pass, finding->message, finding->count, finding->count == 1 ? "" : "s",
         store->path, irv_finding_id_of(finding).text);
  if (!in_full) return;
  print_if_short("source", finding->files[IRV_FILE_SOURCE]);
  print_if_short("target", finding->files[IRV_FILE_TARGET]);
  print_if_short("counterexample", finding->counterexample);
  putchar('\n');
}

static void print_json(const irv_store *store) {
  for (size_t i = 0; i < store->findings.count; i++) {
    json_t *row = irv_finding_to_json(store->findings.items[i], false);
    json_object_set_new(row, "known",
                        json_boolean(irv_store_is_known(store, store->findings.items[i])));
    irv_json_print_line(row);
  }
  json_t *summary = json_copy(store->summary);
  json_object_del(summary, "timeline");
  json_object_del(summary, "resume");
  irv_json_print_line(summary);
}

void irv_print_run(const irv_store *store, bool json) {
  if (json) {
    print_json(store);
    return;
  }
  size_t shown = 0;
  for (size_t i = 0; i < store->findings.count; i++) {
    const irv_finding *finding = store->findings.items[i];
    print_finding(store, finding,
                  finding->reduced && !irv_store_is_known(store, finding) &&
                      shown++ < MOST_SHOWN_IN_FULL);
  }
  irv_buffer totals = {0};
  irv_describe_totals(store->summary, &totals);
  const size_t count = store->findings.count, known = count - irv_store_count_new(store);
  printf("%s\n%zu finding%s", irv_buffer_text(&totals), count, count == 1 ? "" : "s");
  if (known) printf(", %zu known", known);
  printf("; the report is %s/report.html\n", store->path);
  irv_buffer_free(&totals);
}
