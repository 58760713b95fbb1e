// The directives of a lit test, in order, with their continuation lines joined.
#pragma once

#include "ir/support/vec.h"

typedef enum irv_directive_kind {
  IRV_DIRECTIVE_RUN,
  IRV_DIRECTIVE_DEFINE,
  IRV_DIRECTIVE_REDEFINE,
  IRV_DIRECTIVE_REQUIRES,
  IRV_DIRECTIVE_UNSUPPORTED,
  IRV_DIRECTIVE_XFAIL,
} irv_directive_kind;

typedef struct irv_directive {
  irv_directive_kind kind;
  unsigned line;
  char *text;        // what follows the keyword
  bool unterminated; // it ends in a backslash, and no line continues it
} irv_directive;

typedef IRV_VEC(irv_directive) irv_directives;

// Returns the directives of `text`, as far as the line "END.".
irv_directives irv_directives_read(const char *text);

// Releases them.
void irv_directives_free(irv_directives *directives);
