// Small additions to Jansson, for text that comes from users' files and for stored files.
#pragma once

#include "ir/support/buffer.h"

#include <jansson.h>

// Returns a JSON string, or null for NULL. JSON holds only UTF-8, so in text that is not, each byte
// past ASCII is written as LLVM would: \FF.
json_t *irv_json_text(const char *text);

// Prints one line on standard output, and releases `value`.
void irv_json_print_line(json_t *value);

// Reads an object whose member "format" is at most `newest_format`. Else returns NULL and says why.
json_t *irv_json_load(const char *path, unsigned newest_format, irv_buffer *error);

// Writes a file atomically, indented.
bool irv_json_save(const char *path, const json_t *value, irv_buffer *error);
