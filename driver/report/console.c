#include "driver/report/console.h"

#include "driver/report/wording.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_LINES_SHOWN = 20, WIDEST_PASS = 24 };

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

// Prints a text that is on the heap, and frees it. A user's names cannot steer the terminal.
static void print_line(const char *prefix, char *text) {
  fputs(prefix, stdout);
  for (const char *at = text; *at; at++) putchar(iscntrl((unsigned char)*at) ? ' ' : *at);
  putchar('\n');
  free(text);
}

static bool is_short(const char *text) {
  size_t lines = 0;
  for (const char *at = text; at && (at = strchr(at, '\n')); at++) lines++;
  return text && lines <= MOST_LINES_SHOWN;
}

// A reduced miscompile says more than its title, in a few lines.
static void print_case(const irv_finding *finding) {
  const char *const parts[][2] = {{"source", finding->files[IRV_FILE_SOURCE]},
                                  {"target", finding->files[IRV_FILE_TARGET]},
                                  {"counterexample", finding->counterexample}};
  if (!finding->reduced || finding->severity == IRV_SEVERITY_DEBUG || !is_short(parts[0][1]))
    return;
  printf("The first finding, %s:\n", irv_finding_id_of(finding).text);
  for (size_t i = 0; i < IRV_COUNT_OF(parts); i++) {
    if (!is_short(parts[i][1])) continue;
    printf("%s:\n", parts[i][0]);
    irv_print_indented(irv_module_text_body(parts[i][1]));
  }
  putchar('\n');
}

static void print_findings(const irv_conclusion *c) {
  int status_width = (int)strlen("status"), pass_width = (int)strlen("pass");
  for (size_t i = 0; i < c->findings.count; i++) {
    const irv_ranked_finding *ranked = &c->findings.items[i];
    status_width = IRV_MAX(status_width, (int)strlen(irv_standing_name(ranked->standing)));
    pass_width = IRV_MAX(pass_width, (int)IRV_MIN(strlen(ranked->finding->pass), WIDEST_PASS));
  }
  printf("%-10s  %-*s  %6s  %-*s  what went wrong\n", "severity", status_width, "status", "cases",
         pass_width, "pass");
  for (size_t i = 0; i < c->findings.count; i++) {
    const irv_finding *finding = c->findings.items[i].finding;
    char *title = irv_finding_title(finding), *place = irv_finding_place(finding);
    print_line("", irv_format("%-10s  %-*s  %6" PRIu64 "  %-*.*s  %s",
                              irv_severity_name(finding->severity), status_width,
                              irv_standing_name(c->findings.items[i].standing), finding->count,
                              pass_width, pass_width, finding->pass, title));
    print_line("    ",
               irv_format("%s%s%s%s%s: %s/findings/%s", irv_finding_kind_name(finding->kind),
                          *finding->pass ? " in " : "", finding->pass, *place ? ", at " : "", place,
                          c->store->path, irv_finding_id_of(finding).text));
    free(title);
    free(place);
  }
  putchar('\n');
}

static void print_open(const irv_open_verdict *open) {
  const irv_file_verdict *verdict = open->verdict;
  char *place = irv_file_verdict_place(verdict);
  print_line(open->is_known ? "left open (known): " : "left open: ",
             irv_format("%s: %s: %s", place, irv_verdict_name(verdict->verdict),
                        verdict->reason ? verdict->reason : ""));
  free(place);
}

static void print_json(const irv_conclusion *c) {
  for (size_t i = 0; i < c->findings.count; i++) {
    const irv_standing standing = c->findings.items[i].standing;
    json_t *row = irv_finding_to_json(c->findings.items[i].finding, false);
    json_object_update_new(row, json_pack("{sb ss}", "known", standing == IRV_STANDING_KNOWN,
                                          "status", irv_standing_name(standing)));
    irv_json_print_line(row);
  }
  irv_summary brief = c->store->summary;
  brief.timeline.count = 0;
  brief.resume = NULL;
  irv_json_print_line(irv_summary_to_json(&brief));
}

void irv_print_run(const irv_conclusion *c, bool json) {
  if (json) {
    print_json(c);
    return;
  }
  const irv_counters *counters = &c->store->summary.counters;
  if (c->standings[IRV_STANDING_NEW]) print_case(c->findings.items[0].finding);
  if (c->findings.count) print_findings(c);
  for (size_t i = 0; i < counters->notes.count; i++)
    print_line("note: ", irv_strdup(counters->notes.items[i]));
  for (size_t i = 0; i < c->open.count; i++) print_open(&c->open.items[i]);
  char *standings = irv_standings_text(c);
  char *totals = irv_totals_text(&c->store->summary);
  if (*totals) puts(totals);
  free(totals);
  printf("%s; the report is %s/report.html\n", standings, c->store->path);
  free(standings);
}
