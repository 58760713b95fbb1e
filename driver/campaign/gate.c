#include "driver/campaign/gate.h"

#include "driver/build/unit_ir.h"
#include "driver/campaign/lit_samples.h"
#include "driver/campaign/tally.h"

#include <sys/stat.h>

enum { SMALLEST_SLICED_BYTES = 1 << 15, SLICES_A_WORKER = 4 };

static char *real_path(const char *path) {
  char *real = realpath(path, NULL);
  return real ? real : irv_strdup(path);
}

// Returns what follows a folder's real path in a file's, from the slash on; or NULL.
static const char *within(const char *file, const char *folder) {
  const size_t size = strlen(folder);
  return !strncmp(file, folder, size) && (!file[size] || file[size] == '/') ? file + size : NULL;
}

static bool lies_in(const char *path, const char *folder, const char *subfolder) {
  char *file = real_path(path), *real = real_path(folder);
  char *place = irv_format("%s%s", real, subfolder);
  const bool is_inside = within(file, place) != NULL;
  free(file);
  free(real);
  free(place);
  return is_inside;
}

static bool can_load(const irv_subject *subject, const irv_sample *sample, irv_buffer *error) {
  const irv_subject reader = sample->run ? irv_subject_for_run(subject, sample->run) : *subject;
  irv_context *context = irv_context_create();
  const bool ok = irv_load_for_subject(context, &reader, sample->path, NULL, error) != NULL;
  irv_context_destroy(context);
  return ok;
}

static bool add_file(const irv_subject *subject, irv_lit_reader *lit, const char *path,
                     bool is_named, irv_gate_files *files, irv_buffer *error) {
  const size_t first = files->samples.count;
  irv_buffer why = {0};
  if (!lit)
    IRV_PUSH(files->samples, (irv_sample){irv_strdup(path)});
  else if (!irv_lit_add_samples(lit, path, &files->samples, &files->remarks, &why) && !is_named)
    irv_tally_skipped(&files->remarks, &(irv_sample){(char *)path}, irv_buffer_text(&why));
  else if (why.size)
    irv_buffer_printf(error, "%s: %s", path, irv_buffer_text(&why));
  irv_buffer_free(&why);
  return !error->size && (!is_named || can_load(subject, &files->samples.items[first], error));
}

static bool add_path(const irv_subject *subject, irv_lit_reader *lit, const char *path,
                     const char *output, irv_gate_files *files, irv_buffer *error) {
  const bool is_folder = irv_is_folder(path);
  irv_paths found = {0}, unreadable = {0};
  irv_ir_files_under(path, &found, &unreadable);
  if (!found.count && !unreadable.count)
    irv_buffer_printf(error, "%s holds no .ll or .bc file", path);
  else if (!found.count)
    irv_buffer_puts(error, unreadable.items[0]);
  else if (lies_in(path, output, "/corpus"))
    irv_buffer_printf(error, "%s is in the corpus that this run overwrites; name another -o", path);
  for (size_t i = 0; i < unreadable.count; i++)
    irv_tally_skipped(&files->remarks, &(irv_sample){(char *)path}, unreadable.items[i]);
  const bool is_of_output = lies_in(path, output, "");
  for (size_t i = 0; !error->size && i < found.count; i++) {
    const char *file = found.items[i];
    // lit takes no test from a folder of this name.
    const bool is_test_data = lit && is_folder && strstr(file + strlen(path), "/Inputs/");
    if (!is_test_data && (is_of_output || !lies_in(file, output, "")))
      add_file(subject, lit, file, !is_folder, files, error);
  }
  irv_paths_free(&found);
  irv_paths_free(&unreadable);
  return !error->size;
}

bool irv_gate_find_files(const irv_subject *subject, const char *const *paths, size_t count,
                         const char *output, irv_gate_files *files, irv_buffer *error) {
  irv_lit_reader *lit = count ? irv_lit_reader_open(subject) : NULL;
  for (size_t i = 0; i < count && add_path(subject, lit, paths[i], output, files, error);) i++;
  irv_lit_reader_close(lit);
  return !error->size;
}

void irv_gate_add_units(const irv_subject *subject, const irv_units *units, const char *folder,
                        bool own_pipeline, irv_gate_files *files) {
  for (size_t i = 0; i < units->count; i++) {
    fprintf(stderr, "irvet: compiling %s (%zu of %zu)\n", units->items[i].source, i + 1,
            units->count);
    irv_unit_ir ir = irv_write_unit_ir(&units->items[i], folder, own_pipeline, subject);
    if (!ir.failure && own_pipeline && ir.llvm != subject->llvm)
      ir.failure =
          irv_format("its compiler is of LLVM %u, and the others' of %u", ir.llvm, subject->llvm);
    if (ir.failure)
      irv_tally_skipped(&files->remarks, &(irv_sample){ir.name}, ir.failure);
    else
      irv_schema_add(
          &irv_samples_schema, &files->samples,
          &(irv_samples){&(irv_sample){ir.source, ir.target, own_pipeline ? &ir.run : NULL}, 1});
    irv_unit_ir_free(&ir);
  }
}

irv_paths irv_gate_real_paths(const irv_samples *samples) {
  irv_paths paths = {0};
  for (size_t i = 0; i < samples->count; i++) IRV_PUSH(paths, real_path(samples->items[i].path));
  return paths;
}

void irv_gate_follow_moves(irv_samples *samples, const irv_paths *real_paths,
                           const irv_named_texts *moves) {
  for (size_t i = 0; i < samples->count; i++) {
    for (size_t k = 0; k < moves->count; k++) {
      const char *rest = within(real_paths->items[i], moves->items[k].name);
      if (rest)
        irv_finding_set(&samples->items[i].path, irv_format("%s%s", moves->items[k].text, rest));
    }
  }
}

irv_samples irv_gate_slice_files(const irv_samples *samples, unsigned jobs) {
  irv_samples sliced = {0};
  for (size_t i = 0; i < samples->count; i++) {
    irv_sample sample = samples->items[i];
    struct stat status;
    if (jobs > 1 && samples->count < SLICES_A_WORKER * jobs && stat(sample.path, &status) == 0 &&
        status.st_size >= SMALLEST_SLICED_BYTES)
      sample.slices = SLICES_A_WORKER * jobs / (unsigned)samples->count;
    do irv_schema_add(&irv_samples_schema, &sliced, &(irv_samples){&sample, 1});
    while (++sample.slice < sample.slices);
  }
  return sliced;
}

void irv_gate_files_free(irv_gate_files *files) {
  irv_schema_free(&irv_samples_schema, &files->samples);
  irv_schema_free(&irv_counters_schema, &files->remarks);
}
