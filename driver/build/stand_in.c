#include "driver/build/stand_in.h"

#include "driver/build/build_plan.h"
#include "driver/build/preload/protocol.h"
#include "driver/subject/pass_log.h"
#include "ir/support/hash.h"
#include "ir/support/text.h"

#include <inttypes.h>
#include <unistd.h>

enum { NOT_STARTED_STATUS = 127 };

static void write_note(const char *watch, const char *list, const char *name, const char *text) {
  char *path = irv_format("%s/%s/%s", watch, list, name);
  irv_file_write(path, text, strlen(text), NULL);
  free(path);
}

// irvet compiles the source again later, and must then know if it is no longer the same.
static void note_contents(const char *watch, const irv_unit *unit) {
  char *name = irv_format("%s.%016" PRIx64, unit->key, irv_unit_source_hash(unit));
  write_note(watch, "contents", name, "");
  free(name);
}

// Standard input cannot be read again. A build's probe of a flag keeps no output, and is no loss.
static bool read_call(const char *watch, char *const *words, const char *folder, irv_unit *unit) {
  if (!irv_unit_of_call(words[0], (const char *const *)words + 1, folder, unit)) return false;
  if (strcmp(unit->source, "-") != 0) return true;
  if (!unit->products.count || strcmp(IRV_LAST(unit->products), "/dev/null") != 0)
    write_note(watch, "unwatched", "stdin", "");
  irv_schema_free(&irv_unit_schema, unit);
  return false;
}

// A unit that is not noted would never be judged, so the compiler then fails.
static bool note_unit(const char *watch, const irv_unit *unit) {
  // The last product is the one that stays, where the first is the driver's temporary object.
  const char *product = unit->products.count ? IRV_LAST(unit->products) : "";
  char *path = irv_format("%s/units/%s.%016" PRIx64, watch, unit->key,
                          irv_hash_bytes(product, strlen(product)));
  irv_buffer error = {0};
  const bool ok =
      access(path, F_OK) == 0 || irv_watch_file_write(path, &irv_unit_schema, unit, &error);
  if (!ok) fprintf(stderr, "irvet: %s\n", irv_buffer_text(&error));
  irv_buffer_free(&error);
  free(path);
  return ok;
}

static bool copy_file(const char *from, const char *to) {
  irv_buffer bytes = {0};
  const bool ok =
      irv_file_read(from, &bytes, NULL) && irv_file_write(to, bytes.data, bytes.size, NULL);
  irv_buffer_free(&bytes);
  return ok;
}

// Where a unit's object and dependency file are kept from one build to the next.
typedef struct cache_entry {
  char *object, *dependencies;
} cache_entry;

// rustc writes many files, and these options make clang write more than two.
static bool is_cacheable(const irv_unit *unit) {
  return !unit->is_rust && irv_unit_option(unit, "-o") &&
         !irv_unit_option(unit, "-split-dwarf-output") &&
         !irv_unit_option(unit, "-coverage-notes-file");
}

// The build may generate a source anew, with other contents.
static cache_entry cache_entry_of(const char *watch, const irv_unit *unit, const char *variant) {
  const uint64_t hash = irv_unit_source_hash(unit);
  return (cache_entry){irv_format("%s/cache/%s-%016" PRIx64 "-%s", watch, unit->key, hash, variant),
                       irv_format("%s/cache/%s.d", watch, unit->key)};
}

static void pass_on_output(const irv_process_result *result) {
  fwrite(result->out.data, 1, result->out.size, stdout);
  for (const char *line = result->err.data; *line; line = irv_next_line(line))
    if (!irv_is_pass_log_line(line)) fwrite(line, 1, (size_t)(irv_next_line(line) - line), stderr);
}

static int compile(const char *watch, const irv_unit *unit, const irv_variant *variant) {
  irv_process_result result = irv_unit_compile(unit, variant);
  pass_on_output(&result);
  if (irv_compiler_crashed(&result)) write_note(watch, "crashed", unit->key, result.err.data);
  // Were it told of a crash, clang's driver would write a reproducer that irvet has no use for.
  const int status = !irv_process_succeeded(&result);
  irv_process_result_free(&result);
  return status;
}

static int build_unit(const char *watch, const irv_unit *unit, const irv_build_plan *plan,
                      const char *name) {
  const irv_variant variant = irv_plan_variant(plan, unit);
  if (plan->mode == IRV_BUILD_SANITIZED || !is_cacheable(unit))
    return compile(watch, unit, &variant);
  const cache_entry cached = cache_entry_of(watch, unit, name);
  const char *object = irv_unit_option(unit, "-o"),
             *dependencies = irv_unit_option(unit, "-dependency-file");
  const bool was_cached = copy_file(cached.object, object);
  const int status = was_cached ? 0 : compile(watch, unit, &variant);
  if (!was_cached && !status) copy_file(object, cached.object);
  // A build tool takes a missing list for one that is empty, and would forget the headers.
  if (dependencies && !status && !copy_file(cached.dependencies, dependencies))
    copy_file(dependencies, cached.dependencies);
  free(cached.object);
  free(cached.dependencies);
  return status;
}

int irv_stand_in_for_compiler(char *const *words) {
  const char *watch = getenv(IRV_WATCH_VARIABLE), *name = strrchr(words[0], '/');
  char *folder = getcwd(NULL, 0), *path = irv_format("%s/plan", watch ? watch : "");
  irv_build_plan plan = {0};
  irv_unit unit;
  const bool is_watched =
      watch && name && folder && irv_watch_file_read(path, &irv_build_plan_schema, &plan);
  const bool is_gcc = is_watched && irv_after_prefix(name, "/cc1");
  if (is_gcc) write_note(watch, "unwatched", "gcc", "");
  const bool is_unit = is_watched && !is_gcc && read_call(watch, words, folder, &unit);
  int status = 0;
  if (is_unit) {
    char *variant = irv_plan_variant_name(&plan, &unit);
    if (plan.mode != IRV_BUILD_SANITIZED) status = !note_unit(watch, &unit);
    note_contents(watch, &unit);
    if (!status && plan.mode != IRV_BUILD_ONLY_LIST)
      status = build_unit(watch, &unit, &plan, variant);
    if (!status) write_note(watch, "built", unit.key, variant);
    free(variant);
    irv_schema_free(&irv_unit_schema, &unit);
  } else if (plan.mode != IRV_BUILD_ONLY_LIST || strcmp(name, "/rustc") == 0) {
    execv(words[0], words);
    perror(words[0]);
    status = NOT_STARTED_STATUS;
  }
  irv_schema_free(&irv_build_plan_schema, &plan);
  free(path);
  free(folder);
  return status;
}
