#include "driver/build/sources.h"

#include "driver/build/preload/protocol.h"
#include "driver/build/unit_list.h"
#include "driver/lit/commands.h"
#include "driver/report/escape.h"

#include "ir/support/text.h"

#include <strings.h>
#include <unistd.h>

// An assembler that is a program of its own would still run, and empty the user's object.
#define NO_OBJECT "-o /dev/null"

static const double longest_build = 24 * 3600;

static bool has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(basename(path), '.');
  return dot && !strcasecmp(dot + 1, extension);
}

bool irv_is_source_input(const char *path) {
  static const char *const extensions[] = {"c", "i", "cc", "cpp", "cxx", "ii", "rs", "json", "sh"};
  for (size_t i = 0; i < IRV_COUNT_OF(extensions); i++)
    if (has_extension(path, extensions[i])) return true;
  return false;
}

static void take_units(const irv_watch *watch, irv_units *units, irv_named_texts *remarks) {
  irv_schema_add(&irv_units_schema, units, &watch->units);
  irv_watch_remarks(watch, remarks);
}

// `command` calls the compilers that the file `path` asks for.
static void list_units(const char *command, const char *path, irv_units *units,
                       irv_named_texts *remarks, irv_buffer *error) {
  const size_t first_remark = remarks->count;
  irv_watch watch;
  if (irv_watch_open(&watch, command, longest_build, error) &&
      irv_watch_build(&watch, &(irv_build_plan){IRV_BUILD_ONLY_LIST}, error)) {
    irv_watch_read_units(&watch);
    take_units(&watch, units, remarks);
    if (!watch.units.count)
      irv_buffer_printf(error, "%s: clang and rustc optimise nothing of it; %s", path,
                        remarks->count > first_remark ? remarks->items[first_remark].text
                                                      : "see that they get -O1 or more");
  }
  irv_watch_close(&watch);
}

static void add_word(irv_buffer *command, const char *word) {
  irv_escape_shell(command, word);
  irv_buffer_putc(command, ' ');
}

static void add_clang(irv_buffer *command, unsigned wanted) {
  irv_buffer_puts(command, "\"$(");
  if (wanted) irv_buffer_printf(command, "command -v clang-%u || ", wanted);
  for (unsigned llvm = IRV_LLVM_NEWEST; llvm >= IRV_LLVM_OLDEST; llvm--)
    irv_buffer_printf(command, "command -v clang-%u || ", llvm);
  irv_buffer_puts(command, "echo clang)\" ");
}

static void add_source_command(irv_buffer *command, const char *text, const char *path,
                               const irv_source_options *options) {
  const bool is_rust = has_extension(path, "rs");
  if (options->compiler || is_rust)
    add_word(command, options->compiler ? options->compiler : "rustc");
  else
    add_clang(command, options->llvm);
  bool has_level = false, has_type = false;
  for (size_t i = 0; i < options->flags.count; i++) {
    const char *flag = options->flags.items[i];
    has_level |= !strncmp(flag, "-O", 2) || strstr(flag, "opt-level");
    has_type |= strstr(flag, "--crate-type") != NULL;
    add_word(command, flag);
  }
  if (!has_level) add_word(command, is_rust ? "-O" : "-O2");
  // A library keeps only what it exports, and a program only what its main reaches.
  if (is_rust && !has_type && !strstr(text, "fn main")) add_word(command, "--crate-type=lib");
  if (!is_rust) irv_buffer_puts(command, "-c " NO_OBJECT " ");
  if (*path == '-') irv_buffer_puts(command, "./");
  add_word(command, path);
}

// Returns the list in a compilation database, or NULL with a message in `error`.
static json_t *parse_database(const char *text, const char *path, irv_buffer *error) {
  const char *after_mark = irv_after_prefix(text, "\xEF\xBB\xBF");
  json_error_t problem;
  json_t *entries = json_loads(after_mark ? after_mark : text, 0, &problem);
  if (json_array_size(entries)) return entries;
  if (entries)
    irv_buffer_printf(error, "%s is no compilation database: it is not a list of commands", path);
  else
    irv_buffer_printf(error, "%s:%d:%d: not JSON in UTF-8: %s", path, problem.line, problem.column,
                      problem.text);
  json_decref(entries);
  return NULL;
}

// Adds the first command that is no `cd`, after those that are.
static void add_first_call(irv_buffer *command, const irv_shell_commands *split) {
  for (size_t i = 0; i < split->count; i++) {
    const irv_paths *words = &split->items[i].words;
    for (size_t k = 0; k < words->count; k++) add_word(command, words->items[k]);
    if (!words->count || strcmp(words->items[0], "cd") != 0) return;
    irv_buffer_puts(command, "&& ");
  }
}

// Each entry is a folder and a command, as one text or as words. An entry that fails, such as one
// whose folder is gone, is noted.
static void add_database_commands(irv_buffer *command, const json_t *entries) {
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i), *words = json_object_get(entry, "arguments");
    const char *folder = json_string_value(json_object_get(entry, "directory")),
               *line = json_string_value(json_object_get(entry, "command"));
    irv_shell_commands split = {0};
    if (line && !words) irv_shell_commands_split(line, &split);
    irv_buffer_puts(command, "(cd ");
    add_word(command, folder ? folder : ".");
    irv_buffer_puts(command, "&& ");
    for (size_t k = 0; k < json_array_size(words); k++)
      if (json_is_string(json_array_get(words, k)))
        add_word(command, json_string_value(json_array_get(words, k)));
    add_first_call(command, &split);
    irv_buffer_puts(command, NO_OBJECT ") || echo ");
    const char *file = json_string_value(json_object_get(entry, "file"));
    add_word(command, file ? file : line ? line : "an entry");
    irv_buffer_puts(command, ">> \"$" IRV_WATCH_VARIABLE "/unwatched/failed\"\n");
    irv_shell_commands_free(&split);
  }
  irv_buffer_puts(command, "true\n");
}

static void list_database_units(const json_t *entries, const char *path, irv_units *units,
                                irv_named_texts *remarks, irv_buffer *error) {
  char *folder = irv_temporary_folder(error);
  if (!folder) return;
  // The commands may be too long for one argument.
  char *script = irv_format("%s/commands", folder);
  irv_buffer commands = {0}, call = {0};
  add_database_commands(&commands, entries);
  irv_buffer_puts(&call, ". ");
  add_word(&call, script);
  if (irv_file_write(script, commands.data, commands.size, error))
    list_units(irv_buffer_text(&call), path, units, remarks, error);
  irv_remove_tree(folder);
  irv_buffer_free(&commands);
  irv_buffer_free(&call);
  free(script);
  free(folder);
}

// The script is comments and one call of the front end, on a preprocessed source beside it.
static void add_crash_script_unit(const char *text, const char *path, irv_units *units,
                                  irv_buffer *error) {
  const char *line = text;
  while (*line && strchr("#\r\n", *line)) line = irv_next_line(line);
  irv_shell_commands split = {0};
  char *call = irv_format("%.*s", (int)strcspn(line, "\r\n"), line), *folder = realpath(path, NULL);
  irv_shell_commands_split(call, &split);
  irv_paths *words = split.count ? &split.items[0].words : &(irv_paths){0};
  const bool is_call = folder && words->count > 2 && !strcmp(words->items[1], "-cc1") &&
                       irv_after_prefix(basename(words->items[0]), "clang");
  irv_unit unit;
  if (is_call) {
    *strrchr(folder, '/') = '\0';
    IRV_PUSH(*words, NULL);
  }
  if (is_call &&
      irv_unit_of_call(words->items[0], (const char *const *)words->items + 1, folder, &unit))
    IRV_PUSH(*units, unit);
  else
    irv_buffer_printf(error,
                      is_call ? "%s optimises nothing, so its crash is not in LLVM's passes"
                              : "%s is not a script that clang wrote as it crashed",
                      path);
  irv_shell_commands_free(&split);
  free(call);
  free(folder);
}

bool irv_units_of_file(const char *path, const irv_source_options *options, irv_units *units,
                       irv_named_texts *remarks, irv_buffer *error) {
  irv_buffer text = {0}, command = {0};
  if (!irv_file_read(path, &text, error)) {
    irv_buffer_free(&text);
    return false;
  }
  if (has_extension(path, "sh")) {
    add_crash_script_unit(text.data, path, units, error);
  } else if (has_extension(path, "json")) {
    json_t *entries = parse_database(text.data, path, error);
    if (entries) list_database_units(entries, path, units, remarks, error);
    json_decref(entries);
  } else {
    add_source_command(&command, text.data, path, options);
    list_units(irv_buffer_text(&command), path, units, remarks, error);
  }
  irv_buffer_free(&command);
  irv_buffer_free(&text);
  return !error->size;
}

bool irv_units_of_build(const char *command, const char *folder, irv_units *units,
                        irv_named_texts *remarks, irv_buffer *error) {
  if (has_extension(command, "json") && access(command, F_OK) == 0)
    return irv_units_of_file(command, &(irv_source_options){0}, units, remarks, error);
  irv_watch watch;
  if (irv_watch_open(&watch, command, longest_build, error) &&
      irv_build_and_remember(&watch, folder, error)) {
    take_units(&watch, units, remarks);
    if (!watch.units.count) irv_watch_explain_no_unit(&watch, error);
  }
  irv_watch_close(&watch);
  return !error->size;
}
