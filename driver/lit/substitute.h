// lit's substitutions in a RUN line: %if, those of DEFINE, and those for paths.
#pragma once

#include "ir/support/file.h"

typedef struct irv_substitutions {
  irv_paths names; // "%{opt}"
  irv_paths values;
} irv_substitutions;

// Takes in the text of a DEFINE or REDEFINE. Returns false if it is not "%{name} = value".
bool irv_substitutions_define(irv_substitutions *substitutions, const char *text);

// Releases them.
void irv_substitutions_free(irv_substitutions *substitutions);

// What is assumed of the conditions of a line's %if that are undecided.
typedef struct irv_assumptions {
  unsigned fails; // a bit for each, in order
  unsigned count; // how many there turned out to be
} irv_assumptions;

// Appends `line` with its %if and its defined names replaced. Every spelling of a path becomes %s,
// %S or %t, to be replaced only after the line is split, so that a space in a path splits nothing.
// Returns NULL, or what is wrong with the line.
const char *irv_substitute(const irv_substitutions *substitutions, const char *line,
                           irv_assumptions *assumptions, irv_buffer *out);

// Returns `word` on the heap, with %s and %S replaced by the test's `path` and folder.
char *irv_substitute_paths(const char *word, const char *path);
