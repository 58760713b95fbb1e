#include "driver/campaign/gate.h"

#include "driver/campaign/run_lines.h"
#include "driver/judge/load.h"

// Returns why the subject cannot run a pipeline, or NULL if it can.
static const char *objection_to(const irv_subject *subject, const char *pipeline,
                                json_t *pipelines) {
  if (!json_object_get(pipelines, pipeline)) {
    json_t *spec = irv_subject_spec(subject);
    irv_json_set_text(spec, "passes", pipeline);
    irv_buffer why = {0};
    irv_subject *tried = irv_subject_open(spec, &why);
    json_object_set_new_nocheck(pipelines, pipeline,
                                irv_json_text(tried ? NULL : irv_buffer_text(&why)));
    irv_subject_close(tried);
    irv_buffer_free(&why);
    json_decref(spec);
  }
  return irv_json_get_text(pipelines, pipeline);
}

static bool add_by_run_lines(const irv_subject *subject, const char *path, json_t *pipelines,
                             irv_samples *files, irv_buffer *error) {
  irv_buffer text = {0};
  irv_paths found = {0};
  const size_t before = files->count;
  const char *objection = "no --passes is given, and no RUN line has a pipeline";
  if (irv_file_read(path, &text, error)) irv_run_line_pipelines(text.data, &found);
  for (size_t i = 0; i < found.count; i++)
    if (!(objection = objection_to(subject, found.items[i], pipelines)))
      irv_samples_add(files, path, found.items[i]);
  if (files->count == before && !error->size) irv_buffer_printf(error, "%s: %s", path, objection);
  irv_paths_free(&found);
  irv_buffer_free(&text);
  return files->count > before;
}

static bool is_usable(const irv_subject *subject, const char *path, irv_buffer *error) {
  irv_context *context = irv_context_create();
  const bool usable = irv_load_file(context, path, subject->llvm, error);
  irv_context_destroy(context);
  return usable;
}

bool irv_gate_add_files(const irv_subject *subject, const char *path, json_t *pipelines,
                        irv_samples *files, irv_buffer *error) {
  const bool is_folder = irv_is_folder(path);
  irv_paths paths = {0};
  bool ok =
      irv_files_under(path, ".ll", &paths, error) && (is_folder || is_usable(subject, path, error));
  for (size_t i = 0; ok && i < paths.count; i++) {
    if (irv_spec_is_whole(subject->spec)) {
      irv_samples_add(files, paths.items[i], NULL);
    } else if (!add_by_run_lines(subject, paths.items[i], pipelines, files, error) &&
               (ok = is_folder)) {
      fprintf(stderr, "irvet: skipped %s\n", irv_buffer_text(error));
      error->size = 0;
    }
  }
  if (ok && !paths.count) irv_buffer_printf(error, "%s holds no .ll file", path);
  ok &= paths.count > 0;
  irv_paths_free(&paths);
  return ok;
}
