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

void irv_json_set_text(json_t *object, const char *key, const char *text) {
  json_object_set_new(object, key, irv_json_text(text));
}

void irv_json_set_count(json_t *object, const char *key, uint64_t count) {
  json_object_set_new(object, key, json_integer((json_int_t)count));
}

const char *irv_json_get_text(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

uint64_t irv_json_get_count(const json_t *object, const char *key) {
  return (uint64_t)json_integer_value(json_object_get(object, key));
}

double irv_json_get_number(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

bool irv_json_get_bool(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

char *irv_json_copy_text(const json_t *object, const char *key) {
  const char *text = irv_json_get_text(object, key);
  return text ? irv_strdup(text) : NULL;
}

json_t *irv_json_child(json_t *object, const char *key) {
  json_t *name = irv_json_text(key);
  key = json_string_value(name);
  if (!json_is_object(json_object_get(object, key)))
    json_object_set_new(object, key, json_object());
  json_t *child = json_object_get(object, key);
  json_decref(name);
  return child;
}

void irv_json_count(json_t *object, const char *key, uint64_t amount) {
  json_t *name = irv_json_text(key);
  key = json_string_value(name);
  irv_json_set_count(object, key, irv_json_get_count(object, key) + amount);
  json_decref(name);
}

double irv_json_sum(const json_t *object) {
  double sum = 0;
  const char *key;
  json_t *value;
  json_object_foreach((json_t *)object, key, value) sum += json_number_value(value);
  return sum;
}

void irv_json_add(json_t *totals, const json_t *amounts) {
  const char *key;
  json_t *amount;
  json_object_foreach((json_t *)amounts, key, amount) {
    if (json_is_object(amount)) irv_json_add(irv_json_child(totals, key), amount);
    if (json_is_integer(amount)) irv_json_count(totals, key, (uint64_t)json_integer_value(amount));
    if (json_is_real(amount))
      json_object_set_new(totals, key,
                          json_real(irv_json_get_number(totals, key) + json_real_value(amount)));
  }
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
  const uint64_t format = irv_json_get_count(value, "format");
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
