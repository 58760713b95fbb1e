#include "driver/subject/pass_log.h"

#include "ir/support/text.h"

#include <string.h>

bool irv_is_pass_log_line(const char *line) {
  return !strncmp(line, "BISECT: ", strlen("BISECT: "));
}

// What a pass ran on is "f", "(f)" for a component of the call graph, "[module]", "loop %l in
// function f", or for the code generator's passes, "function (f)", "loop" or "module (m)".
static irv_pass_run_entry entry_of(const char *text) {
  const char *on = NULL;
  for (const char *at = text; (at = strstr(at, " on ")); at++) on = at;
  if (!on) return (irv_pass_run_entry){irv_strdup(text)};
  irv_pass_run_entry entry = {irv_format("%.*s", (int)(on - text), text)};
  const char *unit = on + strlen(" on "), *within = strstr(unit, "function ");
  entry.is_codegen = !strncmp(unit, "function (", strlen("function (")) ||
                     !strncmp(unit, "module (", strlen("module (")) || !strcmp(unit, "loop");
  const char *name = within ? within + strlen("function ") : unit;
  name += *name == '(';
  const size_t size = strcspn(name, ")");
  if (size && *name != '[' && strcmp(unit, "loop") != 0 && !memchr(name, ' ', size))
    entry.function = irv_format("%.*s", (int)size, name);
  return entry;
}

irv_pass_log irv_pass_log_read(const char *text) {
  static const char marker[] = "BISECT: running pass (";
  irv_pass_log log = {0};
  for (const char *at = text; (at = strstr(at, marker));) {
    at += strlen(marker);
    at += strspn(at, "0123456789");
    at += strspn(at, ") ");
    char *line = irv_first_line(at);
    irv_pass_run_entry entry = entry_of(line);
    // Once code generation has begun, all that follows is part of it.
    entry.is_codegen |= log.count && IRV_LAST(log).is_codegen;
    IRV_PUSH(log, entry);
    free(line);
  }
  return log;
}

void irv_pass_log_free(irv_pass_log *log) {
  for (size_t i = 0; i < log->count; i++) {
    free(log->items[i].pass);
    free(log->items[i].function);
  }
  IRV_VEC_FREE(*log);
}
