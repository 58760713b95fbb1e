#include "corpus/store/finding.h"

#include "ir/support/hash.h"

#include <ctype.h>

static const struct {
  const char *name;
  irv_severity severity;
  irv_grouping grouping;
} kinds[] = {
#define X(name, spelling, severity, grouping) \
  {spelling, IRV_SEVERITY_##severity, IRV_BY_##grouping},
    IRV_FINDING_KIND_TABLE(X)
#undef X
};

#define X(name, spelling) spelling,
static const char *const file_names[] = {IRV_FINDING_FILE_TABLE(X)};
static const char *const job_names[] = {IRV_JOB_KIND_TABLE(X)};
#undef X

const char *irv_finding_kind_name(irv_finding_kind kind) { return kinds[kind].name; }

const char *irv_finding_file_name(irv_finding_file file) { return file_names[file]; }

static const char *job_name(irv_job_kind job) { return job_names[job]; }

bool irv_is_grouped_by_code(irv_finding_kind kind) { return kinds[kind].grouping == IRV_BY_CODE; }

// Each rung is one bit, so most numbers name none.
static const char *rung_name(unsigned rung) {
  return rung & (rung - 1) ? NULL : irv_rung_name((irv_rung)rung);
}

const irv_schema irv_job_kind_schema = IRV_ENUM_SCHEMA(job_name, IRV_NUM_JOB_KINDS);
const irv_schema irv_severity_schema = IRV_ENUM_SCHEMA(irv_severity_name, IRV_NUM_SEVERITIES);
const irv_schema irv_finding_kind_schema =
    IRV_ENUM_SCHEMA(irv_finding_kind_name, IRV_NUM_FINDING_KINDS);
const irv_schema irv_rung_schema = IRV_ENUM_SCHEMA(rung_name, IRV_RUNGS_ALL);
static const irv_schema difference_schema =
    IRV_ENUM_SCHEMA(irv_difference_name, IRV_NUM_DIFFERENCE_KINDS);
static const irv_schema cause_schema = IRV_ENUM_SCHEMA(irv_cause_name, IRV_NUM_CAUSES);
static const irv_schema files_schema =
    IRV_TABLE_SCHEMA(&irv_text_schema, irv_finding_file_name, IRV_NUM_FINDING_FILES);

static const irv_field origin_fields[] = {
    {IRV_FIELD_OF(irv_case_origin, job, &irv_job_kind_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_case_origin, path)},
    {IRV_FIELD(irv_case_origin, seed)},
    {IRV_FIELD(irv_case_origin, first)},
    {IRV_FIELD(irv_case_origin, count)},
    {0}};
static const irv_schema origin_schema = IRV_STRUCT_SCHEMA(irv_case_origin, origin_fields);

static const irv_field settings_fields[] = {
    {IRV_FIELD_OF(irv_oracle_settings, by, &irv_rung_schema)},
    {IRV_FIELD(irv_oracle_settings, undef), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_oracle_settings, thorough), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_oracle_settings, seed), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_oracle_settings, unroll), IRV_FIELD_ALWAYS},
    {0}};
static const irv_schema settings_schema = IRV_STRUCT_SCHEMA(irv_oracle_settings, settings_fields);

static const irv_field versions_fields[] = {
    {IRV_FIELD(irv_versions, irvet)}, {IRV_FIELD(irv_versions, subject), IRV_FIELD_ALWAYS}, {0}};
const irv_schema irv_versions_schema = IRV_STRUCT_SCHEMA(irv_versions, versions_fields);

static const irv_field finding_fields[] = {
    {IRV_FIELD_OF(irv_finding, kind, &irv_finding_kind_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD_OF(irv_finding, severity, &irv_severity_schema)},
    {IRV_FIELD(irv_finding, count), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_finding, reduced), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_finding, pass)},
    {IRV_FIELD(irv_finding, signature)},
    {IRV_FIELD(irv_finding, symptom)},
    {IRV_FIELD(irv_finding, departure)},
    {IRV_FIELD(irv_finding, without_plugin)},
    {IRV_FIELD(irv_finding, message)},
    {IRV_FIELD(irv_finding, function), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_finding, source_file)},
    {IRV_FIELD(irv_finding, location)},
    {IRV_FIELD(irv_finding, reduced_function)},
    {IRV_FIELD(irv_finding, global)},
    {IRV_FIELD(irv_finding, command), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_finding, counterexample), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_finding, steps)},
    {IRV_FIELD_OF(irv_finding, difference, &difference_schema)},
    {IRV_FIELD_OF(irv_finding, cause_kind, &cause_schema)},
    {IRV_FIELD(irv_finding, cause)},
    {IRV_FIELD(irv_finding, plugin_differs)},
    {IRV_FIELD(irv_finding, needs_one_pass)},
    {IRV_FIELD_OF(irv_finding, subject, &irv_subject_spec_schema)},
    {IRV_FIELD_OF(irv_finding, versions, &irv_versions_schema)},
    {IRV_FIELD_OF(irv_finding, oracle, &settings_schema)},
    {IRV_FIELD_OF(irv_finding, origin, &origin_schema)},
    {IRV_FIELD(irv_finding, footprint)},
    {IRV_FIELD(irv_finding, triage)},
    {IRV_FIELD(irv_finding, needs_undef), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_finding, grouping)},
    {IRV_FIELD(irv_finding, folded)},
    {IRV_FIELD(irv_finding, whole_signature)},
    {IRV_FIELD(irv_finding, sharing_pass)},
    {IRV_FIELD(irv_finding, found_in)},
    {IRV_FIELD(irv_finding, original_passes)},
    {IRV_FIELD(irv_finding, other_releases)},
    {IRV_FIELD(irv_finding, met_as)},
    {IRV_FIELD(irv_finding, false_likenesses)},
    {IRV_FIELD_OF(irv_finding, files, &files_schema)},
    {0}};
const irv_schema irv_finding_schema = IRV_STRUCT_SCHEMA(irv_finding, finding_fields);
const irv_schema irv_finding_pointer_schema = IRV_POINTER_SCHEMA(&irv_finding_schema);
const irv_schema irv_findings_schema = IRV_LIST_SCHEMA(&irv_finding_pointer_schema);

// The text as it will be when it is read back from disk, so that the ID stays the same.
static char *storable(const char *text) {
  json_t *string = irv_json_text(text);
  char *copy = irv_strdup(json_string_value(string));
  json_decref(string);
  return copy;
}

irv_finding *irv_finding_create(irv_finding_kind kind, const char *pass, const char *signature,
                                const char *message) {
  irv_finding *finding = IRV_NEW(irv_finding);
  *finding = (irv_finding){kind,
                           storable(pass),
                           storable(signature),
                           .severity = kinds[kind].severity,
                           .message = storable(message),
                           .count = 1};
  return finding;
}

irv_finding *irv_finding_copy(const irv_finding *finding) {
  irv_finding *copy;
  irv_schema_copy(&irv_finding_pointer_schema, &copy, &finding);
  return copy;
}

void irv_finding_destroy(irv_finding *finding) {
  irv_schema_free(&irv_finding_pointer_schema, &finding);
}

void irv_findings_free(irv_findings *findings) { irv_schema_free(&irv_findings_schema, findings); }

void irv_finding_set(char **field, char *text) {
  free(*field);
  *field = text;
}

void irv_finding_set_copy(char **field, const char *text) {
  irv_finding_set(field, text ? irv_strdup(text) : NULL);
}

// A constant of the wrong type or size breaks the verifier, or its user, in many ways.
static const char *grouping_text(const irv_finding *finding) {
  return finding->folded ? finding->folded : finding->signature;
}

int irv_finding_compare(const irv_finding *a, const irv_finding *b) {
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  const char *const texts[][2] = {{a->pass, b->pass},
                                  {grouping_text(a), grouping_text(b)},
                                  {a->symptom, b->symptom},
                                  {a->departure, b->departure}};
  for (size_t i = 0; i < IRV_COUNT_OF(texts); i++) {
    const int order = strcmp(texts[i][0] ? texts[i][0] : "", texts[i][1] ? texts[i][1] : "");
    if (order) return order;
  }
  return a->without_plugin - b->without_plugin;
}

irv_finding_id irv_finding_id_of(const irv_finding *finding) {
  char pass[25] = {0};
  size_t size = 0;
  for (const char *at = finding->pass; *at && size + 1 < sizeof pass; at++) {
    if (isalnum((unsigned char)*at))
      pass[size++] = *at;
    else if (size && pass[size - 1] != '-')
      pass[size++] = '-';
  }
  // A part that a finding lacks adds nothing, so that a stored finding keeps its folder's name.
  const char *const parts[] = {grouping_text(finding), finding->symptom, finding->departure,
                               finding->without_plugin ? "without plugin" : NULL};
  uint64_t hash = irv_hash_bytes(finding->pass, strlen(finding->pass));
  for (size_t i = 0; i < IRV_COUNT_OF(parts); i++)
    if (parts[i]) hash = irv_hash_mix(hash, irv_hash_bytes(parts[i], strlen(parts[i])));
  irv_finding_id id;
  snprintf(id.text, sizeof id.text, "%s-%s%s%010llx", kinds[finding->kind].name, pass,
           size && pass[size - 1] != '-' ? "-" : "", (unsigned long long)(hash >> 24));
  return id;
}

const char *irv_finding_stored_function(const irv_finding *finding) {
  if (finding->global) return NULL;
  return finding->reduced_function ? finding->reduced_function : finding->function;
}

irv_finding_file irv_finding_add_case(irv_finding *finding, const char *text) {
  const char *source = finding->files[IRV_FILE_SOURCE];
  if (!text || (source && !strcmp(source, text))) return IRV_NUM_FINDING_FILES;
  for (irv_finding_file file = IRV_FILE_ALSO_1; file <= IRV_FILE_ALSO_4; file++) {
    if (finding->files[file] && !strcmp(finding->files[file], text)) break;
    if (finding->files[file]) continue;
    finding->files[file] = irv_strdup(text);
    return file;
  }
  return IRV_NUM_FINDING_FILES;
}

json_t *irv_finding_to_json(const irv_finding *finding, bool with_files) {
  irv_finding shown = *finding;
  if (!with_files) memset(shown.files, 0, sizeof shown.files);
  json_t *object =
      json_pack("{si ss}", "format", IRV_RUN_FORMAT, "id", irv_finding_id_of(finding).text);
  json_object_update_new(object, irv_schema_write(&irv_finding_schema, &shown));
  return object;
}
