#include "driver/judge/tv_row.h"

#include "driver/report/console.h"
#include "driver/report/wording.h"
#include "driver/triage/departure.h"

static const irv_schema coverage_pointer_schema = IRV_POINTER_SCHEMA(&irv_coverage_schema);

static const irv_field row_fields[] = {
    {IRV_FIELD(irv_tv_row, function)},
    {IRV_FIELD_OF(irv_tv_row, verdict, &irv_verdict_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD_OF(irv_tv_row, by, &irv_rung_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_tv_row, reason), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_tv_row, counterexample), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_tv_row, vacuous), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_tv_row, runs), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_tv_row, internal)},
    {IRV_FIELD(irv_tv_row, optnone)},
    {IRV_FIELD(irv_tv_row, file)},
    {IRV_FIELD(irv_tv_row, judged_earlier)},
    {IRV_FIELD_OF(irv_tv_row, severity, &irv_severity_schema)},
    {IRV_FIELD(irv_tv_row, departure)},
    {IRV_FIELD_OF(irv_tv_row, coverage, &coverage_pointer_schema)},
    {IRV_FIELD(irv_tv_row, pass)},
    {IRV_FIELD(irv_tv_row, assumes)},
    {0}};
const irv_schema irv_tv_row_schema = IRV_STRUCT_SCHEMA(irv_tv_row, row_fields);

irv_tv_row irv_tv_row_of(const char *function, const irv_refine_result *result) {
  const bool has_coverage =
      result->verdict == IRV_VERDICT_TESTED || result->verdict == IRV_VERDICT_BOUNDED;
  const irv_tv_row view = {(char *)function,
                           NULL,
                           result->verdict,
                           result->by,
                           result->reason,
                           result->counterexample,
                           result->vacuous,
                           result->runs,
                           result->internal,
                           .severity = result->severity,
                           .coverage = has_coverage ? (irv_coverage *)&result->coverage : NULL,
                           .pass = result->pass};
  irv_tv_row row;
  irv_schema_copy(&irv_tv_row_schema, &row, &view);
  for (size_t i = 0; i < result->assumes.count; i++)
    IRV_PUSH(row.assumes, irv_strdup(result->assumes.items[i]->data));
  return row;
}

static void print_verdict(const irv_tv_row *row) {
  char *testing = irv_verdict_detail(row->verdict, NULL, row->runs,
                                     row->coverage ? row->coverage : &(irv_coverage){0});
  printf("@%s: %s", row->function, irv_verdict_name(row->verdict));
  if (row->verdict == IRV_VERDICT_TESTED && *testing)
    printf(" (%s)", testing);
  else if (row->by)
    printf(" (by %s%s%s)", irv_rung_name(row->by), *testing ? "; " : "", testing);
  if (row->reason) printf(": %s", row->reason);
  putchar('\n');
  free(testing);
}

void irv_tv_print_row(const irv_tv_row *row, bool knows_pass, bool json) {
  if (json) {
    irv_json_print_line(irv_schema_write(&irv_tv_row_schema, row));
    return;
  }
  print_verdict(row);
  const irv_departure *departure = irv_departure_named(row->departure);
  if (row->pass) printf("  pass: %s\n", row->pass);
  for (size_t i = 0; i < row->assumes.count; i++)
    printf("%s @%s%s", i ? "," : "  assumes:", row->assumes.items[i],
           i + 1 < row->assumes.count ? "" : "\n");
  if (row->vacuous) printf("  vacuous: %s\n", irv_vacuous_reason(row->verdict));
  if (row->optnone) puts("  warning: it is optnone, " IRV_OPTNONE_ADVICE);
  if (row->severity) printf("  severity: %s\n", irv_severity_name(row->severity));
  if (departure)
    printf("  LLVM's known departure %s%s: %s (%s)\n", departure->name,
           knows_pass ? "" : ", if its own pass made the target", departure->title,
           departure->link);
  irv_print_indented(row->counterexample);
  fflush(stdout);
}

void irv_tv_print_change(const irv_module_change *change, bool json) {
  const char *verdict = irv_verdict_name(change->verdict);
  if (json)
    irv_json_print_line(json_pack("{so ss so}", "global", irv_json_text(change->name), "verdict",
                                  verdict, "reason", irv_json_text(change->reason)));
  else
    printf("the module: %s: %s\n", verdict, change->reason);
}

void irv_tv_print_finding(const char *function, irv_finding_kind kind, const char *message,
                          bool json) {
  if (json)
    irv_json_print_line(json_pack("{so ss so}", "function", irv_json_text(function), "kind",
                                  irv_finding_kind_name(kind), "reason", irv_json_text(message)));
  else
    printf("%s%s: %s: %s\n", function ? "@" : "", function ? function : "the module",
           irv_finding_kind_name(kind), message);
}
