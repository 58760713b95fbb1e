#include "corpus/store/finding_folder.h"

#include <unistd.h>

static const char json_name[] = "finding.json";

bool irv_finding_save_file(const irv_finding *finding, irv_finding_file file, const char *folder,
                           irv_buffer *error) {
  char *path = irv_format("%s/%s", folder, irv_finding_file_name(file));
  const bool ok = irv_file_write(path, finding->files[file], strlen(finding->files[file]), error);
  free(path);
  return ok;
}

bool irv_finding_save_json(const irv_finding *finding, const char *folder, irv_buffer *error) {
  char *path = irv_format("%s/%s", folder, json_name);
  json_t *object = irv_finding_to_json(finding, false);
  const bool ok = irv_json_save(path, object, error);
  json_decref(object);
  free(path);
  return ok;
}

bool irv_finding_save(const irv_finding *finding, const char *folder, irv_buffer *error) {
  for (irv_finding_file file = 0; file < IRV_NUM_FINDING_FILES; file++)
    if (finding->files[file] && !irv_finding_save_file(finding, file, folder, error)) return false;
  return irv_finding_save_json(finding, folder, error);
}

bool irv_finding_delete(const char *folder) {
  for (irv_finding_file file = 0; file <= IRV_NUM_FINDING_FILES; file++) {
    char *path = irv_format("%s/%s", folder,
                            file < IRV_NUM_FINDING_FILES ? irv_finding_file_name(file) : json_name);
    unlink(path);
    free(path);
  }
  return rmdir(folder) == 0;
}

// Release 0.1.0 stored no severity. Its messages and counterexamples say enough to give one.
static irv_severity severity_of_unranked(const irv_finding *finding) {
  irv_finding *plain = irv_finding_create(finding->kind, "", "", "");
  const irv_severity of_kind = plain->severity;
  irv_finding_destroy(plain);
  if (finding->kind != IRV_FINDING_WRONG) return of_kind;
  const char *values = finding->counterexample ? finding->counterexample : "";
  if (finding->needs_undef || strstr(values, "= undef") ||
      (finding->cause && strstr(finding->cause, "NaN")))
    return IRV_SEVERITY_PEDANTIC;
  return strstr(values, "poison") || strstr(finding->message, "undefined") ? IRV_SEVERITY_POISON
                                                                           : of_kind;
}

static irv_finding *read_json(const char *folder, irv_buffer *error) {
  char *path = irv_format("%s/%s", folder, json_name);
  json_t *object = irv_json_load(path, IRV_RUN_FORMAT, error);
  irv_finding *finding = NULL;
  if (object && !(irv_schema_read(&irv_finding_pointer_schema, object, &finding) &&
                  json_object_get(object, "kind") && finding->pass && finding->signature &&
                  finding->message)) {
    irv_buffer_printf(error, "%s describes no finding that irvet knows", path);
    irv_finding_destroy(finding);
    finding = NULL;
  }
  if (finding && !finding->severity) finding->severity = severity_of_unranked(finding);
  json_decref(object);
  free(path);
  return finding;
}

static bool load_one(const char *folder, irv_findings *findings, irv_paths *damaged,
                     irv_buffer *error) {
  irv_buffer why = {0};
  irv_finding *finding = read_json(folder, damaged ? &why : error);
  if (!finding && damaged) IRV_PUSH(*damaged, irv_buffer_take(&why));
  if (!finding) return damaged != NULL;
  for (irv_finding_file file = 0; file < IRV_NUM_FINDING_FILES; file++) {
    irv_buffer text = {0};
    char *path = irv_format("%s/%s", folder, irv_finding_file_name(file));
    if (irv_file_read(path, &text, NULL))
      irv_finding_set(&finding->files[file], irv_buffer_take(&text));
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

bool irv_findings_load(const char *folder, irv_findings *findings, irv_paths *damaged,
                       irv_buffer *error) {
  if (holds(folder, json_name)) return load_one(folder, findings, damaged, error);
  const bool has_list = holds(folder, "findings");
  // Archives and version control drop an empty findings/.
  if (!has_list && holds(folder, "summary.json")) return true;
  char *list = irv_format("%s%s", folder, has_list ? "/findings" : "");
  irv_paths entries = {0};
  const size_t before = findings->count;
  bool ok = irv_folder_list(list, &entries, has_list ? error : NULL) || !has_list;
  for (size_t i = 0; ok && i < entries.count; i++)
    if (has_list ? irv_is_folder(entries.items[i]) : holds(entries.items[i], json_name))
      ok = load_one(entries.items[i], findings, damaged, error);
  if (ok && !has_list && findings->count == before) {
    irv_buffer_printf(error,
                      irv_is_folder(folder) ? "%s is not the folder of a run or a finding"
                                            : "%s: no such folder",
                      folder);
    ok = false;
  }
  irv_paths_free(&entries);
  free(list);
  return ok;
}
