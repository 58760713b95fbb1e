#include "corpus/store/summary.h"

enum { MOST_REASONS = 200 };

const char *irv_cost_name(irv_cost cost) {
#define X(name, spelling) spelling,
  static const char *const names[] = {IRV_COST_TABLE(X)};
#undef X
  return names[cost];
}

static const char *opcode_name(unsigned code) { return irv_opcodes[code].name; }

static const char *flag_name(unsigned bit) { return irv_flag_name((irv_flag)(1 << bit)); }

const irv_schema irv_verdict_schema = IRV_ENUM_SCHEMA(irv_verdict_name, IRV_NUM_VERDICTS);
static const irv_schema by_verdict =
    IRV_TABLE_SCHEMA(&irv_count_schema, irv_verdict_name, IRV_NUM_VERDICTS);
static const irv_schema by_opcode =
    IRV_TABLE_SCHEMA(&irv_count_schema, opcode_name, IRV_NUM_OPCODES);
static const irv_schema by_flag = IRV_TABLE_SCHEMA(&irv_count_schema, flag_name, IRV_NUM_FLAGS);
static const irv_schema by_profile =
    IRV_TABLE_SCHEMA(&irv_count_schema, irv_profile_name, IRV_NUM_PROFILES);
static const irv_schema by_cost = IRV_TABLE_SCHEMA(&irv_real_schema, irv_cost_name, IRV_NUM_COSTS);
const irv_schema irv_counts_by_suite_schema =
    IRV_MAP_SCHEMA(irv_suite_counts, counts, &irv_counts_schema);

static const irv_field coverage_fields[] = {
    {IRV_FIELD(irv_coverage, changed_blocks), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_coverage, reached), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_coverage, runs_discarded), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_coverage, unreached)},
    {0}};
const irv_schema irv_coverage_schema = IRV_STRUCT_SCHEMA(irv_coverage, coverage_fields);

static const irv_field file_verdict_fields[] = {
    {IRV_FIELD(irv_file_verdict, file)},
    {IRV_FIELD(irv_file_verdict, run)},
    {IRV_FIELD(irv_file_verdict, function)},
    {IRV_FIELD(irv_file_verdict, global)},
    {IRV_FIELD_OF(irv_file_verdict, verdict, &irv_verdict_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_file_verdict, reason)},
    {IRV_FIELD(irv_file_verdict, pass)},
    {IRV_FIELD(irv_file_verdict, runs)},
    {IRV_FIELD_OF(irv_file_verdict, coverage, &irv_coverage_schema)},
    {0}};
static const irv_schema file_verdict_schema =
    IRV_STRUCT_SCHEMA(irv_file_verdict, file_verdict_fields);
static const irv_schema file_verdicts_schema = IRV_LIST_SCHEMA(&file_verdict_schema);

static const irv_field survival_fields[] = {
    {IRV_FIELD(irv_survival_counts, kept), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_survival_counts, merged), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_survival_counts, dropped), IRV_FIELD_ALWAYS},
    {0}};
static const irv_schema survival_schema = IRV_STRUCT_SCHEMA(irv_survival_counts, survival_fields);
static const irv_schema survival_by_kind =
    IRV_MAP_SCHEMA(irv_kind_survival, counts, &survival_schema);
static const irv_schema survival_by_pass =
    IRV_MAP_SCHEMA(irv_pass_survival, kinds, &survival_by_kind);

static const irv_field counters_fields[] = {
    {IRV_FIELD(irv_counters, functions), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_counters, changed), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_counters, judged)},
    {IRV_FIELD(irv_counters, vacuous), IRV_FIELD_ALWAYS},
    {IRV_FIELD_OF(irv_counters, verdicts, &by_verdict), IRV_FIELD_ALWAYS},
    {IRV_FIELD_OF(irv_counters, verdicts_on_changed, &by_verdict), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_counters, fuzzed_changes)},
    {IRV_FIELD(irv_counters, not_judged)},
    {IRV_KEYED_FIELD("unsupported", irv_counters, not_judged), IRV_FIELD_READ_ONLY},
    {IRV_FIELD_OF(irv_counters, files, &file_verdicts_schema)},
    {IRV_FIELD(irv_counters, notes)},
    {IRV_FIELD(irv_counters, unusable)},
    {IRV_FIELD(irv_counters, unusable_files)},
    {IRV_FIELD(irv_counters, unsaved)},
    {IRV_FIELD(irv_counters, also_in_baseline)},
    {IRV_FIELD(irv_counters, has_wrong_rule)},
    {IRV_FIELD(irv_counters, judged_earlier)},
    {IRV_FIELD(irv_counters, debug_values_checked)},
    {IRV_FIELD(irv_counters, debug_values_not_checked)},
    {IRV_FIELD(irv_counters, shapes)},
    {IRV_FIELD(irv_counters, solver_calls)},
    {IRV_FIELD_OF(irv_counters, opcodes_changed, &by_opcode)},
    {IRV_FIELD_OF(irv_counters, flags_changed, &by_flag)},
    {IRV_FIELD_OF(irv_counters, functions_by_profile, &by_profile)},
    {IRV_FIELD_OF(irv_counters, changed_by_profile, &by_profile)},
    {IRV_FIELD_OF(irv_counters, survival, &survival_by_pass)},
    {IRV_FIELD_OF(irv_counters, cpu_seconds, &by_cost)},
    {IRV_FIELD(irv_counters, runs_merged)},
    {IRV_FIELD(irv_counters, shards_merged)},
    {IRV_FIELD(irv_counters, unfinished_shards)},
    {IRV_FIELD(irv_counters, lost_shards)},
    {IRV_FIELD(irv_counters, steps)},
    {IRV_FIELD(irv_counters, episodes)},
    // `stress` has one number under this key, where a campaign has an object.
    {IRV_KEYED_FIELD("cpu_seconds", irv_counters, stress_seconds)},
    {IRV_FIELD_OF(irv_counters, actions, &irv_counts_by_suite_schema)},
    {IRV_FIELD_OF(irv_counters, events, &irv_counts_by_suite_schema)},
    {0}};
const irv_schema irv_counters_schema = IRV_STRUCT_SCHEMA(irv_counters, counters_fields);

static const irv_field point_fields[] = {{IRV_FIELD(irv_timeline_point, seconds)},
                                         {IRV_FIELD(irv_timeline_point, functions)},
                                         {IRV_FIELD(irv_timeline_point, shapes)},
                                         {IRV_FIELD(irv_timeline_point, findings)},
                                         {0}};
static const irv_schema point_schema = {IRV_SCHEMA_TUPLE, sizeof(irv_timeline_point), point_fields};
static const irv_schema timeline_schema = IRV_LIST_SCHEMA(&point_schema);

static const irv_field policy_fields[] = {
    {IRV_FIELD_OF(irv_fail_policy, fail_on, &irv_severity_schema)},
    {IRV_FIELD(irv_fail_policy, fail_on_departures)},
    {IRV_FIELD(irv_fail_policy, may_not_fire)},
    {IRV_FIELD(irv_fail_policy, needs_all_judged)},
    {0}};
static const irv_schema policy_schema = IRV_STRUCT_SCHEMA(irv_fail_policy, policy_fields);

static const irv_field summary_fields[] = {
    {IRV_FIELD(irv_summary, command), IRV_FIELD_ALWAYS},
    {IRV_FIELD_OF(irv_summary, counters, &irv_counters_schema), IRV_FIELD_INLINE},
    {IRV_FIELD(irv_summary, findings), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_summary, new_findings), IRV_FIELD_ALWAYS},
    {IRV_FIELD_OF(irv_summary, policy, &policy_schema), IRV_FIELD_INLINE},
    {IRV_FIELD(irv_summary, conclusion)},
    {IRV_FIELD_OF(irv_summary, subject, &irv_subject_spec_schema)},
    {IRV_FIELD_OF(irv_summary, versions, &irv_versions_schema)},
    {IRV_FIELD(irv_summary, mixed_subjects)},
    {IRV_FIELD(irv_summary, against)},
    {IRV_FIELD(irv_summary, seed)},
    {IRV_FIELD(irv_summary, profile)},
    {IRV_FIELD(irv_summary, shard)},
    {IRV_FIELD(irv_summary, shards)},
    {IRV_FIELD(irv_summary, finished), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_summary, interrupted)},
    {IRV_FIELD(irv_summary, seconds)},
    {IRV_FIELD(irv_summary, corpus_writes)},
    {IRV_FIELD_OF(irv_summary, timeline, &timeline_schema)},
    {IRV_FIELD(irv_summary, resume)},
    {0}};
const irv_schema irv_summary_schema = IRV_STRUCT_SCHEMA(irv_summary, summary_fields);

irv_survival_counts *irv_survival_counts_of(irv_counters *counters, const char *pass,
                                            const char *kind) {
  irv_pass_survival *of_pass = irv_schema_entry(&survival_by_pass, &counters->survival, pass);
  irv_kind_survival *of_kind = irv_schema_entry(&survival_by_kind, &of_pass->kinds, kind);
  return &of_kind->counts;
}

void irv_counters_add(irv_counters *totals, const irv_counters *amounts) {
  irv_schema_add(&irv_counters_schema, totals, amounts);
  uint64_t others = 0;
  while (totals->not_judged.count > MOST_REASONS) {
    const irv_named_count last = IRV_POP(totals->not_judged);
    others += last.count;
    free(last.name);
  }
  if (others) irv_counts_add(&totals->not_judged, "other reasons", others);
}

double irv_counters_seconds(const irv_counters *counters) {
  double sum = 0;
  for (irv_cost cost = 0; cost < IRV_NUM_COSTS; cost++) sum += counters->cpu_seconds[cost];
  return sum;
}

json_t *irv_summary_to_json(const irv_summary *summary) {
  json_t *object = json_pack("{si}", "format", IRV_RUN_FORMAT);
  json_object_update_new(object, irv_schema_write(&irv_summary_schema, summary));
  return object;
}

bool irv_summary_load(const char *folder, irv_summary *summary, irv_buffer *error) {
  char *path = irv_format("%s/summary.json", folder);
  json_t *object = irv_json_load(path, IRV_RUN_FORMAT, error);
  const bool ok = object && irv_schema_read(&irv_summary_schema, object, summary);
  if (object && !ok) irv_buffer_printf(error, "%s describes no run that irvet knows", path);
  // Release 0.1.0 wrote the member only in a campaign's summary.
  summary->finished |= !json_object_get(object, "finished");
  json_decref(object);
  free(path);
  return ok;
}
