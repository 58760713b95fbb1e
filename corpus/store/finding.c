#include "corpus/store/finding.h"

#include "ir/support/file.h"
#include "ir/support/hash.h"

#include <ctype.h>
#include <unistd.h>

#define X(name, spelling) spelling,
static const char *const kind_names[] = {IRV_FINDING_KIND_TABLE(X)};
static const char *const file_names[] = {IRV_FINDING_FILE_TABLE(X)};
#undef X

static const struct {
  const char *key;
  size_t offset;
} text_fields[] = {
#define FIELD(name) {#name, offsetof(irv_finding, name)}
    FIELD(pass),     FIELD(signature), FIELD(message),
    FIELD(function), FIELD(command),   FIELD(counterexample),
#undef FIELD
};

static char **text_field(const irv_finding *finding, size_t index) {
  return (char **)((char *)finding + text_fields[index].offset);
}

const char *irv_finding_kind_name(irv_finding_kind kind) { return kind_names[kind]; }

const char *irv_finding_file_name(irv_finding_file file) { return file_names[file]; }

// The text as it will be after a trip through JSON, so that the ID stays the same.
static char *storable(const char *text) {
  json_t *string = irv_json_text(text);
  char *copy = irv_strdup(json_string_value(string));
  json_decref(string);
  return copy;
}

irv_finding *irv_finding_create(irv_finding_kind kind, const char *pass, const char *signature,
                                const char *message) {
  irv_finding *finding = IRV_NEW(irv_finding);
  *finding =
      (irv_finding){kind,       storable(pass),          storable(signature), storable(message),
                    .count = 1, .details = json_object()};
  return finding;
}

void irv_finding_destroy(irv_finding *finding) {
  if (!finding) return;
  for (size_t i = 0; i < IRV_COUNT_OF(text_fields); i++) free(*text_field(finding, i));
  for (size_t i = 0; i < IRV_NUM_FINDING_FILES; i++) free(finding->files[i]);
  json_decref(finding->details);
  free(finding);
}

void irv_findings_free(irv_findings *findings) {
  for (size_t i = 0; i < findings->count; i++) irv_finding_destroy(findings->items[i]);
  IRV_VEC_FREE(*findings);
}

void irv_finding_set(char **field, char *text) {
  free(*field);
  *field = text;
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
  const uint64_t hash =
      irv_hash_mix(irv_hash_bytes(finding->pass, strlen(finding->pass)),
                   irv_hash_bytes(finding->signature, strlen(finding->signature)));
  irv_finding_id id;
  snprintf(id.text, sizeof id.text, "%s-%s%s%010llx", kind_names[finding->kind], pass,
           size && pass[size - 1] != '-' ? "-" : "", (unsigned long long)(hash >> 24));
  return id;
}

json_t *irv_finding_to_json(const irv_finding *finding, bool with_files) {
  json_t *object = json_pack("{si ss ss sI sb}", "format", IRV_RUN_FORMAT, "id",
                             irv_finding_id_of(finding).text, "kind", kind_names[finding->kind],
                             "count", (json_int_t)finding->count, "reduced", finding->reduced);
  for (size_t i = 0; i < IRV_COUNT_OF(text_fields); i++)
    irv_json_set_text(object, text_fields[i].key, *text_field(finding, i));
  json_object_update_missing(object, finding->details);
  for (size_t i = 0; with_files && i < IRV_NUM_FINDING_FILES; i++)
    if (finding->files[i])
      irv_json_set_text(irv_json_child(object, "files"), file_names[i], finding->files[i]);
  return object;
}

irv_finding *irv_finding_from_json(const json_t *object) {
  const char *name = irv_json_get_text(object, "kind");
  size_t kind = 0;
  while (name && kind < IRV_NUM_FINDING_KINDS && strcmp(name, kind_names[kind]) != 0) kind++;
  if (!name || kind == IRV_NUM_FINDING_KINDS) return NULL;
  irv_finding *finding = IRV_NEW(irv_finding);
  *finding = (irv_finding){(irv_finding_kind)kind, .count = irv_json_get_count(object, "count"),
                           .reduced = irv_json_get_bool(object, "reduced"),
                           .details = json_deep_copy(object)};
  for (size_t i = 0; i < IRV_COUNT_OF(text_fields); i++) {
    *text_field(finding, i) = irv_json_copy_text(object, text_fields[i].key);
    json_object_del(finding->details, text_fields[i].key);
  }
  for (size_t i = 0; i < IRV_NUM_FINDING_FILES; i++)
    finding->files[i] = irv_json_copy_text(json_object_get(object, "files"), file_names[i]);
  static const char *const others[] = {"format", "id", "kind", "count", "reduced", "files"};
  for (size_t i = 0; i < IRV_COUNT_OF(others); i++) json_object_del(finding->details, others[i]);
  if (finding->pass && finding->signature && finding->message) return finding;
  irv_finding_destroy(finding);
  return NULL;
}

irv_finding *irv_finding_copy(const irv_finding *finding) {
  json_t *object = irv_finding_to_json(finding, true);
  irv_finding *copy = irv_finding_from_json(object);
  json_decref(object);
  return copy;
}

bool irv_finding_save(const irv_finding *finding, const char *folder, irv_buffer *error) {
  bool ok = true;
  for (size_t i = 0; ok && i < IRV_NUM_FINDING_FILES; i++) {
    if (!finding->files[i]) continue;
    char *path = irv_format("%s/%s", folder, file_names[i]);
    ok = irv_file_write(path, finding->files[i], strlen(finding->files[i]), error);
    free(path);
  }
  char *path = irv_format("%s/finding.json", folder);
  json_t *object = irv_finding_to_json(finding, false);
  ok = ok && irv_json_save(path, object, error);
  json_decref(object);
  free(path);
  return ok;
}

static bool load_one(const char *folder, irv_findings *findings, irv_buffer *error) {
  char *path = irv_format("%s/finding.json", folder);
  json_t *object = irv_json_load(path, IRV_RUN_FORMAT, error);
  irv_finding *finding = object ? irv_finding_from_json(object) : NULL;
  if (object && !finding)
    irv_buffer_printf(error, "%s describes no finding that irvet knows", path);
  json_decref(object);
  free(path);
  if (!finding) return false;
  for (size_t i = 0; i < IRV_NUM_FINDING_FILES; i++) {
    irv_buffer text = {0};
    path = irv_format("%s/%s", folder, file_names[i]);
    if (irv_file_read(path, &text, NULL))
      irv_finding_set(&finding->files[i], irv_buffer_take(&text));
    irv_buffer_free(&text);
    free(path);
  }
  IRV_PUSH(*findings, finding);
  return true;
}

static bool holds(const char *folder, const char *name) {
  char *path = irv_format("%s/%s", folder, name);
  const bool found = access(path, F_OK) == 0;
  free(path);
  return found;
}

bool irv_findings_load(const char *folder, irv_findings *findings, irv_buffer *error) {
  if (holds(folder, "finding.json")) return load_one(folder, findings, error);
  if (!holds(folder, "findings")) {
    // Archives and version control drop an empty findings/.
    if (holds(folder, "summary.json")) return true;
    irv_buffer_printf(error,
                      irv_is_folder(folder) ? "%s is not the folder of a run or a finding"
                                            : "%s: no such folder",
                      folder);
    return false;
  }
  char *list = irv_format("%s/findings", folder);
  irv_paths entries = {0};
  bool ok = irv_folder_list(list, &entries, error);
  for (size_t i = 0; ok && i < entries.count; i++)
    if (irv_is_folder(entries.items[i])) ok = load_one(entries.items[i], findings, error);
  irv_paths_free(&entries);
  free(list);
  return ok;
}
