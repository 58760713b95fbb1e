// The lines in which a source and its target differ.
#pragma once

#include "ir/support/vec.h"

typedef struct irv_line {
  const char *text; // points into the text that was compared
  size_t size;      // without the line break
  bool differs;
} irv_line;

typedef IRV_VEC(irv_line) irv_lines;

// Splits two texts into lines, and marks those that are not in both in the same order. A block's
// list of predecessors does not count. It takes little more than linear time.
void irv_diff_lines(const char *source, const char *target, irv_lines *source_lines,
                    irv_lines *target_lines);

// Returns, on the heap, the definition of a function in a module's text, or NULL if it has none.
char *irv_definition_text(const char *module, const char *function);
