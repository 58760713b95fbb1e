#include "driver/build/watch.h"

#include "driver/build/preload/protocol.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOG_LINES_SHOWN = 15 };

// The library is part of this program, so that there is no file to find or to install.
__asm__(".pushsection .rodata\n"
        "irv_preload_start: .incbin \"" IRV_PRELOAD_PATH "\"\n"
        "irv_preload_end:\n"
        ".popsection");
extern const char irv_preload_start[] __attribute__((visibility("hidden"))),
    irv_preload_end[] __attribute__((visibility("hidden")));

bool irv_watch_open(irv_watch *watch, const char *command, double seconds, irv_buffer *error) {
  static const char *const lists[] = {"units",   "built",     "cache",
                                      "crashed", "unwatched", "contents"};
  *watch = (irv_watch){irv_temporary_folder(error), .command = command, .seconds = seconds};
  if (!watch->folder) return false;
  for (size_t i = 0; !error->size && i < IRV_COUNT_OF(lists); i++) {
    char *path = irv_format("%s/%s", watch->folder, lists[i]);
    irv_folder_make(path, error);
    free(path);
  }
  watch->library = irv_format("%s/preload.so", watch->folder);
  if (*watch->folder != '/' || strpbrk(watch->folder, " :"))
    irv_buffer_printf(error, "TMPDIR must be an absolute path with no space or colon, not %s",
                      watch->folder);
  const size_t size = (size_t)((uintptr_t)irv_preload_end - (uintptr_t)irv_preload_start);
  return !error->size && irv_file_write(watch->library, irv_preload_start, size, error);
}

void irv_watch_close(irv_watch *watch) {
  if (watch->folder) irv_remove_tree(watch->folder);
  free(watch->folder);
  free(watch->library);
  irv_schema_free(&irv_units_schema, &watch->units);
}

static char *read_note(const irv_watch *watch, const char *list, const char *name) {
  char *path = irv_format("%s/%s/%s", watch->folder, list, name);
  irv_buffer text = {0};
  char *note = irv_file_read(path, &text, NULL) ? irv_buffer_take(&text) : NULL;
  irv_buffer_free(&text);
  free(path);
  return note;
}

char *irv_watch_crash_log(const irv_watch *watch, const irv_unit *unit) {
  return read_note(watch, "crashed", unit->key);
}

bool irv_watch_is_built(const irv_watch *watch, const irv_unit *unit, const irv_build_plan *plan) {
  char *built = read_note(watch, "built", unit->key), *wanted = irv_plan_variant_name(plan, unit);
  const bool is_built = built && !strcmp(built, wanted);
  free(built);
  free(wanted);
  return is_built;
}

static int by_source(const void *a, const void *b) {
  const irv_unit *x = a, *y = b;
  const int order = strcmp(x->source, y->source);
  return order ? order : strcmp(x->key, y->key);
}

// What the compiler would inherit from irvet anyway may hold secrets, and is not stored.
static void drop_inherited(irv_paths *variables) {
  size_t kept = 0;
  for (size_t i = 0; i < variables->count; i++) {
    char **own = environ;
    while (*own && strcmp(*own, variables->items[i]) != 0) own++;
    if (*own)
      free(variables->items[i]);
    else
      variables->items[kept++] = variables->items[i];
  }
  variables->count = kept;
}

void irv_watch_read_units(irv_watch *watch) {
  irv_units *units = &watch->units;
  irv_schema_free(&irv_units_schema, units);
  char *list = irv_format("%s/units", watch->folder);
  irv_paths files = {0};
  irv_folder_list(list, &files, NULL);
  for (size_t i = 0; i < files.count; i++) {
    irv_unit unit = {0};
    const bool is_read = irv_watch_file_read(files.items[i], &irv_unit_schema, &unit) && unit.key;
    if (is_read && !(units->count && !strcmp(IRV_LAST(*units).key, unit.key))) {
      drop_inherited(&unit.environment);
      IRV_PUSH(*units, unit);
      continue;
    }
    if (is_read) irv_schema_add(&irv_texts_schema, &IRV_LAST(*units).products, &unit.products);
    irv_schema_free(&irv_unit_schema, &unit);
  }
  if (units->count) qsort(units->items, units->count, sizeof *units->items, by_source);
  irv_paths_free(&files);
  free(list);
}

static char *aside_path(const char *product) { return irv_format("%s.irvet-aside", product); }

static void set_products_aside(const irv_unit *unit) {
  for (size_t i = 0; i < unit->products.count; i++) {
    char *aside = aside_path(unit->products.items[i]);
    struct stat status;
    if (lstat(unit->products.items[i], &status) == 0 && S_ISREG(status.st_mode))
      rename(unit->products.items[i], aside);
    free(aside);
  }
}

// What the build has not made again was none of its products, or is still as good as it was.
static void settle_products(const irv_watch *watch) {
  for (size_t i = 0; i < watch->units.count; i++) {
    const irv_paths *products = &watch->units.items[i].products;
    for (size_t k = 0; k < products->count; k++) {
      char *aside = aside_path(products->items[k]);
      if (access(products->items[k], F_OK) == 0)
        unlink(aside);
      else
        rename(aside, products->items[k]);
      free(aside);
    }
  }
}

// The front end is to be a process of its own, where it can be seen.
static char *driver_options(const irv_build_plan *plan) {
  if (plan->mode != IRV_BUILD_SANITIZED)
    return irv_strdup("CCC_OVERRIDE_OPTIONS=# +-fno-integrated-cc1");
  return irv_format(
      "CCC_OVERRIDE_OPTIONS=# +-fsanitize=%s +-fno-sanitize=vptr,function +-O0 +-g +-w "
      "+-Qunused-arguments x-flto x-flto=thin x-flto=full",
      plan->sanitizers);
}

static irv_process_result run_command(const irv_watch *watch, const irv_build_plan *plan) {
  char *self = realpath("/proc/self/exe", NULL);
  irv_paths words = {0};
  IRV_PUSH(words, irv_strdup("env"));
  if (plan->mode != IRV_BUILD_SANITIZED)
    IRV_PUSH(words, irv_format("LD_PRELOAD=%s", watch->library));
  IRV_PUSH(words, irv_format(IRV_SELF_VARIABLE "=%s", self ? self : "irvet"));
  IRV_PUSH(words, irv_format(IRV_WATCH_VARIABLE "=%s", watch->folder));
  IRV_PUSH(words, driver_options(plan));
  // A compiler's cache would hide its calls. A tool that the build makes and runs may leak.
  static const char *const rest[] = {
      "CCACHE_DISABLE=1", "RUSTC_WRAPPER=", "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0",
      "/bin/sh", "-c"};
  for (size_t i = 0; i < IRV_COUNT_OF(rest); i++) IRV_PUSH(words, irv_strdup(rest[i]));
  IRV_PUSH(words, irv_format("exec 2>&1\n%s", watch->command));
  IRV_PUSH(words, NULL);
  const irv_process_result result = irv_process_run((const char *const *)words.items, NULL, 0,
                                                    &(irv_limits){.wall_seconds = watch->seconds});
  irv_paths_free(&words);
  free(self);
  return result;
}

static void explain_failure(const irv_process_result *result, irv_buffer *error) {
  irv_buffer_puts(error, "the build ");
  irv_process_describe(result, error);
  const char *start = result->out.data + result->out.size;
  for (unsigned lines = 0; start > result->out.data && lines <= LOG_LINES_SHOWN;)
    lines += *--start == '\n';
  if (*start) irv_buffer_printf(error, ":\n%s", start + (*start == '\n'));
}

static void mark_built(const irv_watch *watch, const irv_unit *unit, const char *variant) {
  char *path = irv_format("%s/built/%s", watch->folder, unit->key);
  irv_file_write(path, variant, strlen(variant), NULL);
  free(path);
}

bool irv_watch_build(irv_watch *watch, const irv_build_plan *plan, irv_buffer *error) {
  char *path = irv_format("%s/plan", watch->folder);
  const bool is_planned = irv_watch_file_write(path, &irv_build_plan_schema, plan, error);
  free(path);
  if (!is_planned) return false;
  for (size_t i = 0; i < watch->units.count; i++) {
    const irv_unit *unit = &watch->units.items[i];
    if (plan->mode == IRV_BUILD_SANITIZED ? unit->is_rust : irv_watch_is_built(watch, unit, plan))
      continue;
    // Until its compiler says otherwise, nobody knows what the product is.
    mark_built(watch, unit, plan->mode == IRV_BUILD_SANITIZED ? IRV_SANITIZED_VARIANT : "");
    set_products_aside(unit);
  }
  irv_process_result result = run_command(watch, plan);
  settle_products(watch);
  if (!irv_process_succeeded(&result)) explain_failure(&result, error);
  irv_process_result_free(&result);
  return irv_process_succeeded(&result);
}

static bool has_missed(const irv_watch *watch, const char *part) {
  char *note = read_note(watch, "unwatched", part);
  free(note);
  return note != NULL;
}

// Takes `sentence`, which is on the heap.
static void add_remark(irv_named_texts *remarks, const char *part, char *sentence) {
  irv_named_text remark = {irv_strdup(part)};
  remark.text = sentence;
  IRV_PUSH(*remarks, remark);
}

// Each note is named after a unit's key and a hash of what its compiler has read.
static void remark_on_rewritten_sources(const irv_watch *watch, irv_named_texts *remarks) {
  char *list = irv_format("%s/contents", watch->folder);
  irv_paths notes = {0};
  irv_counts versions = {0}; // by key
  irv_folder_list(list, &notes, NULL);
  for (size_t i = 0; i < notes.count; i++) {
    *strrchr(notes.items[i], '.') = '\0';
    irv_counts_add(&versions, basename(notes.items[i]), 1);
  }
  for (size_t i = 0; i < watch->units.count; i++) {
    const irv_unit *unit = &watch->units.items[i];
    const uint64_t count = irv_counts_get(&versions, unit->key);
    if (!count) continue; // an earlier run compiled it
    char *name = irv_format("%s.%016" PRIx64, unit->key, irv_unit_source_hash(unit));
    char *present = read_note(watch, "contents", name);
    if (count > (present != NULL))
      add_remark(remarks, unit->source,
                 irv_format("the build has changed %s since compiling it, and irvet sees only what "
                            "it holds now",
                            unit->source));
    free(present);
    free(name);
  }
  irv_schema_free(&irv_counts_schema, &versions);
  irv_paths_free(&notes);
  free(list);
}

void irv_watch_remarks(const irv_watch *watch, irv_named_texts *remarks) {
  remark_on_rewritten_sources(watch, remarks);
  if (has_missed(watch, "stdin"))
    add_remark(remarks, "stdin",
               irv_strdup("some of the code comes from standard input, which irvet cannot read "
                          "again; write it to a file"));
  char *failed = read_note(watch, "unwatched", "failed");
  for (char *rest = NULL, *file = failed ? strtok_r(failed, "\n", &rest) : NULL; file;
       file = strtok_r(NULL, "\n", &rest))
    add_remark(remarks, file,
               irv_format("the database's command for %s fails; see that its folder, compiler and "
                          "source exist",
                          file));
  free(failed);
  if (has_missed(watch, "gcc"))
    add_remark(remarks, "gcc",
               irv_strdup("some of the code goes to gcc, which irvet cannot watch"));
  for (size_t i = 0; i < watch->units.count; i++) {
    if (!watch->units.items[i].uses_lto) continue;
    add_remark(remarks, "LTO",
               irv_strdup("the build uses LTO, and irvet cannot watch the passes that the linker "
                          "runs; build without it if the fault remains"));
    break;
  }
}

void irv_watch_explain_no_unit(const irv_watch *watch, irv_buffer *error) {
  irv_buffer_puts(error, "the build optimised nothing with clang or rustc");
  irv_buffer_puts(error, has_missed(watch, "gcc")
                             ? "; it runs gcc, which irvet cannot watch (try CC=clang CXX=clang++)"
                             : "; if it was up to date, give a command that builds anew, such as "
                               "`make -B`, and if not, see that it passes -O1 or more");
}

bool irv_watch_restore(irv_watch *watch, irv_buffer *error) {
  const irv_build_plan ordinary = {0};
  irv_watch_read_units(watch);
  settle_products(watch);
  for (size_t i = 0; i < watch->units.count; i++) {
    char *built = read_note(watch, "built", watch->units.items[i].key);
    const bool was_changed = built && !irv_watch_is_built(watch, &watch->units.items[i], &ordinary);
    free(built);
    if (was_changed) return irv_watch_build(watch, &ordinary, error);
  }
  return true;
}
