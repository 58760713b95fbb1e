#include "corpus/store/json.h"

#include "ir/support/file.h"

json_t *irv_json_text(const char *text) {
  json_t *string = text ? json_string(text) : json_null();
  if (string) return string;
  irv_buffer escaped = {0};
  for (const unsigned char *at = (const unsigned char *)text; *at; at++)
    irv_buffer_printf(&escaped, *at < 0x80 ? "%c" : "\\%02X", *at);
  string = json_string(irv_buffer_text(&escaped));
  irv_buffer_free(&escaped);
  return string;
}

void irv_json_print_line(json_t *value) {
  json_dumpf(value, stdout, JSON_REAL_PRECISION(9));
  putchar('\n');
  fflush(stdout);
  json_decref(value);
}

json_t *irv_json_load(const char *path, unsigned newest_format, irv_buffer *error) {
  irv_buffer text = {0};
  json_error_t problem;
  const bool was_read = irv_file_read(path, &text, error);
  json_t *value = was_read ? json_loadb(text.data, text.size, 0, &problem) : NULL;
  irv_buffer_free(&text);
  const uint64_t format = (uint64_t)json_integer_value(json_object_get(value, "format"));
  if (format >= 1 && format <= newest_format) return value;
  if (format)
    irv_buffer_printf(error, "%s has format %llu, which needs a later irvet", path,
                      (unsigned long long)format);
  else if (value)
    irv_buffer_printf(error, "%s was not written by irvet: it has no \"format\"", path);
  else if (was_read)
    irv_buffer_printf(error, "%s:%d:%d: %s", path, problem.line, problem.column, problem.text);
  json_decref(value);
  return NULL;
}

bool irv_json_save(const char *path, const json_t *value, irv_buffer *error) {
  char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
  char *line = irv_format("%s\n", text);
  const bool ok = irv_file_write(path, line, strlen(line), error);
  free(line);
  free(text);
  return ok;
}
