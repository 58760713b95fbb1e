// Small additions to Jansson, for text that comes from users' files and for counters.
#pragma once

#include "ir/support/buffer.h"

#include <jansson.h>

// Returns a JSON string, or null for NULL. JSON holds only UTF-8, so in text that is not, each byte
// past ASCII is written as LLVM would: \FF.
json_t *irv_json_text(const char *text);

// Sets a member to irv_json_text().
void irv_json_set_text(json_t *object, const char *key, const char *text);

// Sets a member to a whole number.
void irv_json_set_count(json_t *object, const char *key, uint64_t count);

// Each returns a member: NULL, 0 or false if it is missing or of another type. `object` may be
// NULL.
const char *irv_json_get_text(const json_t *object, const char *key);
uint64_t irv_json_get_count(const json_t *object, const char *key);
double irv_json_get_number(const json_t *object, const char *key);
bool irv_json_get_bool(const json_t *object, const char *key);

// Returns a heap copy of a text member, or NULL.
char *irv_json_copy_text(const json_t *object, const char *key);

// Returns the member that is an object, first adding an empty one if need be.
json_t *irv_json_child(json_t *object, const char *key);

// Adds to a counter, which starts from zero. `key` may be any text.
void irv_json_count(json_t *object, const char *key, uint64_t amount);

// Returns the sum of an object's numbers.
double irv_json_sum(const json_t *object);

// Adds each number in `amounts`, at any depth of objects, to the same place in `totals`.
void irv_json_add(json_t *totals, const json_t *amounts);

// Prints one line on standard output, and releases `value`.
void irv_json_print_line(json_t *value);

// Reads an object whose member "format" is at most `newest_format`. Else returns NULL and says why.
json_t *irv_json_load(const char *path, unsigned newest_format, irv_buffer *error);

// Writes a file atomically, indented.
bool irv_json_save(const char *path, const json_t *value, irv_buffer *error);
