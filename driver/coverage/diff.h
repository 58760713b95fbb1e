// The lines that a unified diff changes, by their numbers in the new files.
#pragma once

#include "corpus/store/schema.h"

typedef struct irv_changed_file {
  char *path;        // as the diff has it, without git's "b/"
  irv_numbers lines; // ascending: those added, and each that follows a mere deletion
} irv_changed_file;

typedef IRV_VEC(irv_changed_file) irv_diff;

// Reads a diff's text into a zeroed `diff`, which must be freed either way. Returns false, with a
// message in `error`, if it changes no line or a hunk is cut short.
bool irv_diff_parse(const char *text, irv_diff *diff, irv_buffer *error);

// Releases it and leaves it empty.
void irv_diff_free(irv_diff *diff);

// Returns the changed file that a compiler knew by the `size` bytes at `path`, or NULL. Either may
// have more folders in front than the other, and the longest match wins.
const irv_changed_file *irv_diff_find(const irv_diff *diff, const char *path, size_t size);
