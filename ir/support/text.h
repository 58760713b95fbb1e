// Small questions about C strings and paths.
#pragma once

#include <stdbool.h>
#include <string.h>

// Says whether two texts are equal. NULL equals only NULL.
static inline bool irv_same_text(const char *a, const char *b) {
  return a && b ? !strcmp(a, b) : a == b;
}

// Returns what follows `prefix` in `text`, or NULL if `text` does not start with it.
static inline const char *irv_after_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

// Returns the start of the next line, or the end of the text.
static inline const char *irv_next_line(const char *line) {
  line += strcspn(line, "\n");
  return line + (*line != '\0');
}

// Returns, on the heap, the first line of a text, without its line break.
char *irv_first_line(const char *text);

// Returns, on the heap, a path that names the same file from any folder. Links are not resolved,
// since a program may act on the name that it is called by.
char *irv_absolute_path(const char *path);
