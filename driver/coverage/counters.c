#include "driver/coverage/counters.h"

#include "driver/subject/outcome.h"
#include "ir/support/hash.h"
#include "ir/support/worker.h"

#include <unistd.h>

enum { POINTS_FOR_ADDRESSES = 1 << 22 };

static const char first_run[] = "start";

static const char *const extensions[] = {[IRV_DUMP_PROFILE] = ".profraw",
                                         [IRV_DUMP_BYTES] = ".counters",
                                         [IRV_DUMP_ADDRESSES] = ".sancov"};

static uint64_t word_at(const irv_buffer *bytes, size_t offset) {
  uint64_t word = 0;
  if (offset + sizeof word <= bytes->size) memcpy(&word, bytes->data + offset, sizeof word);
  return word;
}

// Finds the counters of a raw profile, which follow its header, build IDs and records.
static bool locate_in_profile(const irv_buffer *bytes, irv_dump *dump, irv_buffer *why) {
  enum { VERSION = 1, IDS_SIZE, RECORDS, PADDING, COUNTERS };
  static const struct {
    uint64_t version;
    size_t header_words, record_size;
  } layouts[] = {{8, 11, 48}, {9, 14, 64}, {10, 16, 64}}; // of clang 14, 18 and 19 on
  uint64_t header[COUNTERS + 1];
  for (size_t i = 0; i <= COUNTERS; i++) header[i] = word_at(bytes, i * sizeof *header);
  // The version's top byte has flags, of which this one makes each counter a byte.
  const uint64_t version = header[VERSION] & UINT32_MAX, has_bytes = header[VERSION] >> 60 & 1;
  for (size_t i = 0; !has_bytes && i < IRV_COUNT_OF(layouts); i++) {
    if (layouts[i].version != version) continue;
    dump->offset = layouts[i].header_words * sizeof *header + header[IDS_SIZE] +
                   header[RECORDS] * layouts[i].record_size + header[PADDING];
    dump->count = header[COUNTERS];
    if (dump->offset <= bytes->size && dump->count <= (bytes->size - dump->offset) / sizeof *header)
      return true;
  }
  if (!why->size)
    irv_buffer_printf(why, "irvet cannot read the subject's profile, whose format is %u%s",
                      (unsigned)version, has_bytes ? " with a byte for each counter" : "");
  return false;
}

static char *with_options(const char *variable, const char *folder) {
  const char *own = getenv(variable);
  return irv_format(
      "%s=%s:coverage=1:coverage_dir=\"%s\":cov_8bit_counters_out=\"%s/own.counters\":"
      "cov_pcs_out=\"%s/own.pcs\"",
      variable, own ? own : "", folder, folder, folder);
}

// Runs the subject so that it dumps its counters into a new `folder`, whichever runtime it has.
static bool run_into(const irv_subject_counters *c, const irv_subject *subject,
                     const irv_buffer *text, const char *folder) {
  irv_remove_tree(folder);
  if (!irv_folder_make(folder, NULL)) return false;
  irv_subject counted = *subject;
  counted.runtime = c->runtime;
  irv_paths *settings = &counted.environment;
  *settings = (irv_paths){0};
  IRV_PUSH(*settings, irv_format("IRVET_COVERAGE=%s", folder));
  IRV_PUSH(*settings, irv_format("LLVM_PROFILE_FILE=%s/%%m%s", folder, extensions[0]));
  IRV_PUSH(*settings, with_options("UBSAN_OPTIONS", folder));
  IRV_PUSH(*settings, with_options("ASAN_OPTIONS", folder));
  irv_process_result result = irv_subject_exec(&counted, text, NULL, subject->timeout);
  const bool ok = irv_process_succeeded(&result);
  irv_process_result_free(&result);
  irv_paths_free(settings);
  return ok;
}

static bool has_extension(const char *path, irv_dump_format format) {
  const char *dot = strrchr(path, '.');
  return dot && !strcmp(dot, extensions[format]);
}

// Returns the dump that a later run's file stands for, or NULL. A file of addresses is named
// OBJECT.PID.sancov.
static const irv_dump *dump_for(const irv_subject_counters *c, const char *path) {
  const char *name = strrchr(path, '/');
  size_t size = SIZE_MAX;
  if (has_extension(name, IRV_DUMP_ADDRESSES)) {
    size = (size_t)(strrchr(name, '.') - name);
    while (size && name[size - 1] != '.') size--;
  }
  for (size_t i = 0; i < c->dumps.count; i++)
    if (!strncmp(strrchr(c->dumps.items[i].path, '/'), name, size)) return &c->dumps.items[i];
  return NULL;
}

static void add_hit(const irv_subject_counters *c, size_t point, uint64_t count, bool counts,
                    irv_numbers *points) {
  if (counts && !atomic_fetch_add(&c->totals[point], count))
    atomic_fetch_add(&c->totals[c->num_points], 1);
  if (!c->is_of_start[point]) IRV_PUSH(*points, (unsigned)point);
}

static void read_dump(const irv_subject_counters *c, const irv_dump *dump, const irv_buffer *bytes,
                      bool counts, irv_numbers *points) {
  const size_t word = sizeof(uint64_t);
  if (dump->format == IRV_DUMP_ADDRESSES) {
    for (size_t at = word; at + word <= bytes->size; at += word)
      add_hit(c, dump->first + irv_hash_mix(1, word_at(bytes, at)) % dump->count, 1, counts,
              points);
    return;
  }
  for (size_t i = 0; i < dump->count; i++) {
    const uint64_t count = dump->format == IRV_DUMP_PROFILE
                               ? word_at(bytes, dump->offset + i * word)
                               : i < bytes->size && bytes->data[i];
    if (count) add_hit(c, dump->first + i, count, counts, points);
  }
}

static void read_dumps(const irv_subject_counters *c, const char *folder, bool counts,
                       irv_numbers *points) {
  irv_paths files = {0};
  irv_buffer bytes = {0};
  irv_folder_list(folder, &files, NULL);
  for (size_t i = 0; i < files.count; i++) {
    const irv_dump *dump = dump_for(c, files.items[i]);
    if (dump && irv_file_read(files.items[i], &bytes, NULL))
      read_dump(c, dump, &bytes, counts, points);
  }
  irv_buffer_free(&bytes);
  irv_paths_free(&files);
}

static void add_dump(irv_subject_counters *c, const char *path, irv_dump_format format,
                     irv_buffer *why) {
  irv_buffer bytes = {0};
  irv_dump dump = {.format = format, .first = c->num_points};
  if (irv_file_read(path, &bytes, NULL) && bytes.size) {
    dump.count = format == IRV_DUMP_BYTES ? bytes.size : POINTS_FOR_ADDRESSES;
    if (format == IRV_DUMP_PROFILE && !locate_in_profile(&bytes, &dump, why)) dump.count = 0;
  }
  irv_buffer_free(&bytes);
  if (!dump.count) return;
  dump.path = irv_strdup(path);
  c->num_points += dump.count;
  IRV_PUSH(c->dumps, dump);
}

char *irv_subject_counters_path(const irv_subject_counters *c, const char *name) {
  return irv_format("%s/%s/%s", c->folder, first_run, name);
}

irv_subject_counters *irv_subject_counters_open(const irv_subject *subject, const char *folder,
                                                irv_buffer *why) {
  if ((subject->kind != IRV_SUBJECT_OPT && subject->kind != IRV_SUBJECT_LLC) || subject->library)
    return NULL;
  irv_subject_counters *c = IRV_NEW(irv_subject_counters);
  *c = (irv_subject_counters){irv_strdup(folder), irv_coverage_runtime_open()};
  irv_remove_tree(folder);
  char *start = irv_format("%s/%s", folder, first_run);
  irv_paths files = {0};
  irv_buffer text = {0};
  irv_buffer_puts(&text, "@probe = global i8 0\n");
  if (run_into(c, subject, &text, start)) irv_folder_list(start, &files, NULL);
  irv_buffer_free(&text);
  for (size_t i = 0; i < files.count; i++)
    for (irv_dump_format format = IRV_DUMP_PROFILE; format <= IRV_DUMP_ADDRESSES; format++)
      if (has_extension(files.items[i], format)) add_dump(c, files.items[i], format, why);
  irv_paths_free(&files);
  if (c->num_points) {
    c->is_of_start = IRV_NEW_ARRAY(bool, c->num_points);
    c->totals = irv_shared_alloc((c->num_points + 1) * sizeof *c->totals);
    irv_numbers points = {0};
    read_dumps(c, start, true, &points);
    for (size_t i = 0; i < points.count; i++) c->is_of_start[points.items[i]] = true;
    IRV_VEC_FREE(points);
  }
  free(start);
  if (c->num_points) return c;
  irv_subject_counters_close(c);
  return NULL;
}

void irv_subject_counters_close(irv_subject_counters *c) {
  if (!c) return;
  irv_remove_tree(c->folder);
  irv_coverage_runtime_close(&c->runtime);
  for (size_t i = 0; i < c->dumps.count; i++) free(c->dumps.items[i].path);
  IRV_VEC_FREE(c->dumps);
  if (c->totals) irv_shared_free((void *)c->totals, (c->num_points + 1) * sizeof *c->totals);
  free(c->is_of_start);
  free(c->folder);
  free(c);
}

bool irv_subject_counters_run(const irv_subject_counters *c, const irv_subject *subject,
                              const irv_module *module, bool counts, irv_numbers *points) {
  char *folder = irv_format("%s/%d", c->folder, (int)getpid());
  char *text = irv_module_text(module, subject->llvm);
  const bool ok = run_into(c, subject, &(irv_buffer){text, strlen(text)}, folder);
  if (ok) read_dumps(c, folder, counts, points);
  irv_remove_tree(folder);
  free(text);
  free(folder);
  return ok;
}
