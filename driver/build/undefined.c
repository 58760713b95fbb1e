#include "driver/build/undefined.h"

#include "driver/build/behaviour.h"
#include "driver/report/escape.h"
#include "driver/subject/crash_log.h"
#include "ir/core/attachment.h"
#include "ir/core/debug_info.h"
#include "ir/core/function.h"
#include "ir/support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct place {
  char *function, *file; // on the heap; either may be NULL
  uint64_t line;
} place;

// It takes the place's texts.
static irv_finding *undefined_at(place where, const char *what, const char *details) {
  char *location = where.file && where.line
                       ? irv_format("%s:%" PRIu64, where.file, where.line)
                       : irv_strdup(where.file ? where.file : "an unknown place");
  char *message = irv_format("%s at %s", what, location), *general = irv_message_in_general(what);
  char *signature = irv_format("%s in %s", general, where.function ? where.function : location);
  irv_finding *finding = irv_finding_create(IRV_FINDING_UNDEFINED, "", signature, message);
  finding->function = where.function;
  finding->source_file = where.file;
  finding->location = location;
  finding->triage = irv_strdup("the program is at fault");
  finding->files[IRV_FILE_LOG] = irv_strdup(details);
  irv_buffer report = {0};
  irv_buffer_puts(&report, "# Undefined behaviour: ");
  irv_escape_markdown_span(&report, message);
  irv_buffer_puts(&report, "\n\nThe program has undefined behaviour on this run, so a compiler may "
                           "make anything of it, and no pass is to blame.\n\n");
  irv_escape_markdown_block(&report, "text", details);
  finding->files[IRV_FILE_REPORT] = irv_buffer_take(&report);
  free(message);
  free(general);
  free(signature);
  return finding;
}

// Reads "FILE:LINE" or "FILE:LINE:COLUMN", which is all of `text`.
static bool read_location(const char *text, size_t size, place *where) {
  for (const char *colon = text; (colon = memchr(colon, ':', size - (size_t)(colon - text)));
       colon++) {
    if (!isdigit((unsigned char)colon[1])) continue;
    where->file = irv_format("%.*s", (int)(colon - text), text);
    where->line = strtoull(colon + 1, NULL, 10);
    return true;
  }
  return false;
}

// A frame is "#0 0x55d0 in FUNCTION FILE:LINE:COLUMN". The sanitizer's own, and those of the
// system's headers, come before the user's.
static place first_frame_of_user(const char *log) {
  for (const char *at = log; (at = strstr(at, "    #")); at++) {
    const char *end = at + strcspn(at, "\n"),
               *in = memmem(at, (size_t)(end - at), " in ", strlen(" in "));
    const char *file = in ? memrchr(in, ' ', (size_t)(end - in)) : NULL;
    place where = {0};
    if (!file || file <= in + strlen(" in") ||
        !read_location(file + 1, (size_t)(end - file - 1), &where))
      continue;
    if (!strstr(where.file, "compiler-rt") && strncmp(where.file, "/usr/", strlen("/usr/")) != 0) {
      in += strlen(" in ");
      where.function = irv_format("%.*s", (int)(file - in), in);
      return where;
    }
    free(where.file);
  }
  return (place){0};
}

// Paths under the present folder are shown as the user would type them.
static void make_relative(char **path) {
  char *folder = getcwd(NULL, 0);
  const size_t size = folder ? strlen(folder) : 0;
  if (*path && size && !strncmp(*path, folder, size) && (*path)[size] == '/')
    irv_finding_set_copy(path, *path + size + 1);
  free(folder);
}

// Returns the finding for the first report in a sanitizer's log, or NULL if it has none.
static irv_finding *finding_of_sanitizer_log(const char *log) {
  static const char undefined[] = ": runtime error: ", address[] = "Sanitizer: ";
  const char *by_ubsan = strstr(log, undefined), *by_other = strstr(log, address);
  if (by_other && by_ubsan > by_other) by_ubsan = NULL;
  if (!by_ubsan && !by_other) return NULL;
  place where = first_frame_of_user(by_ubsan ? by_ubsan : by_other);
  const char *text = by_ubsan ? by_ubsan + strlen(undefined) : by_other + strlen(address);
  char *what;
  if (by_ubsan) {
    const char *line = by_ubsan;
    while (line > log && line[-1] != '\n') line--;
    if (!where.file) read_location(line, (size_t)(by_ubsan - line), &where);
    what = irv_first_line(text);
  } else {
    const char *access = strstr(text, "\nREAD of")    ? " (a read)"
                         : strstr(text, "\nWRITE of") ? " (a write)"
                                                      : "";
    const char *on = strstr(text, " on ");
    what = irv_format("%.*s%s",
                      (int)IRV_MIN(strcspn(text, ":(\n"), on ? (size_t)(on - text) : SIZE_MAX),
                      text, access);
  }
  make_relative(&where.file);
  // An unoptimised program may need more stack, or more memory under a sanitizer, than there is.
  const bool is_defined = by_other && !by_ubsan &&
                          (strstr(what, "stack-overflow") || strstr(what, "out of memory") ||
                           strstr(what, "requested allocation size") || !where.file);
  irv_finding *finding = undefined_at(where, what, log);
  free(what);
  if (!is_defined) return finding;
  irv_finding_destroy(finding);
  return NULL;
}

static const irv_unit *first_of_clang(const irv_watch *watch) {
  for (size_t i = 0; i < watch->units.count; i++)
    if (!watch->units.items[i].is_rust) return &watch->units.items[i];
  return NULL;
}

static irv_finding *read_logs(const char *folder) {
  irv_paths logs = {0};
  irv_buffer text = {0};
  irv_finding *finding = NULL;
  irv_folder_list(folder, &logs, NULL);
  for (size_t i = 0; !finding && i < logs.count; i++)
    if (irv_file_read(logs.items[i], &text, NULL)) finding = finding_of_sanitizer_log(text.data);
  irv_paths_free(&logs);
  irv_buffer_free(&text);
  return finding;
}

irv_finding *irv_sanitize(irv_watch *watch, const char *sanitizers, const char *run, double seconds,
                          irv_paths *remarks) {
  const irv_unit *unit = first_of_clang(watch);
  if (!unit) return NULL;
  irv_buffer why = {0};
  char *folder = irv_format("%s/sanitizer", watch->folder);
  const bool is_built =
      irv_folder_make(folder, &why) &&
      irv_watch_build(watch, &(irv_build_plan){IRV_BUILD_SANITIZED, sanitizers}, &why);
  if (!is_built && strstr(irv_buffer_text(&why), "clang_rt"))
    IRV_PUSH(*remarks,
             irv_format("the sanitizers were not used, for want of their library (in Debian, "
                        "libclang-rt-%u-dev)",
                        irv_unit_release(unit)));
  else if (!is_built)
    IRV_PUSH(*remarks, irv_strdup("the sanitizers were not used, since the build fails with them"));
  irv_paths environment = {0};
  IRV_PUSH(environment, irv_format("ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:"
                                   "detect_odr_violation=0:log_path=%s/log",
                                   folder));
  IRV_PUSH(environment,
           irv_format("UBSAN_OPTIONS=print_stacktrace=1:halt_on_error=1:log_path=%s/log", folder));
  IRV_PUSH(environment, irv_format("MSAN_OPTIONS=log_path=%s/log", folder));
  IRV_PUSH(environment, irv_strdup("TYSAN_OPTIONS=print_stacktrace=1:halt_on_error=1"));
  char *symbolizer = irv_format("%.*s/llvm-symbolizer",
                                (int)(strrchr(unit->program, '/') - unit->program), unit->program);
  static const char *const readers[] = {"ASAN", "MSAN", "TYSAN"};
  for (size_t i = 0; i < IRV_COUNT_OF(readers) && access(symbolizer, X_OK) == 0; i++)
    IRV_PUSH(environment, irv_format("%s_SYMBOLIZER_PATH=%s", readers[i], symbolizer));
  irv_process_result result =
      is_built ? irv_run_program(run, &environment, seconds) : (irv_process_result){0};
  irv_finding *finding = read_logs(folder);
  // TypeSanitizer writes to no log.
  if (!finding && result.err.size) finding = finding_of_sanitizer_log(result.err.data);
  irv_process_result_free(&result);
  irv_paths_free(&environment);
  irv_buffer_free(&why);
  irv_remove_tree(folder);
  free(symbolizer);
  free(folder);
  return finding;
}

irv_finding *irv_finding_of_undefined(const irv_unit *unit, const irv_inst *inst, const char *what,
                                      const char *details) {
  const irv_md_node *location = irv_attachment_get(&inst->value, IRV_KIND_DBG);
  const irv_md_node *scope = location ? irv_di_node(location, IRV_DI_SCOPE) : NULL;
  const irv_md_node *file = scope ? irv_di_node(scope, IRV_DI_FILE) : NULL;
  const irv_symbol *name = file ? irv_di_text(file, IRV_DI_FILENAME) : NULL;
  place where = {irv_strdup(inst->block->function->global.value.name->data),
                 irv_strdup(name ? name->data : unit->source),
                 location ? irv_di_number(location, IRV_DI_LINE) : 0};
  make_relative(&where.file);
  return undefined_at(where, what, details);
}
