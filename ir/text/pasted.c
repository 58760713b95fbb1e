#include "ir/text/pasted.h"

#include <fnmatch.h>
#include <stdio.h>

typedef struct character_range {
  uint32_t first, last;
  const char *name;
  const char *advice;
} character_range;

#define SPACE "space", "use a plain one"
#define INVISIBLE "invisible character", "delete it"
#define QUOTE "curly quote", "use a straight one"
#define DASH "typographic dash", "use a plain '-'"
#define SIGN "typographic sign", "use ASCII"

// The first range that holds a character names it.
static const character_range ranges[] = {
    {0x1B, 0x1B, "escape character", "remove the terminal's colour codes"},
    {0xA0, 0xA0, "no-break " SPACE},
    {0x202F, 0x202F, "no-break " SPACE},
    {0x1680, 0x1680, "Unicode " SPACE},
    {0x2000, 0x200A, "Unicode " SPACE},
    {0x205F, 0x205F, "Unicode " SPACE},
    {0x3000, 0x3000, "Unicode " SPACE},
    {0xFEFF, 0xFEFF, "byte-order mark in the middle of the text", "delete it"},
    {0x85, 0x85, "Unicode line break", "use a newline"},
    {0x2028, 0x2029, "Unicode line break", "use a newline"},
    {0xAD, 0xAD, INVISIBLE},
    {0x200B, 0x200F, INVISIBLE},
    {0x202A, 0x202E, INVISIBLE},
    {0x2060, 0x206F, INVISIBLE},
    {0xAB, 0xAB, QUOTE},
    {0xBB, 0xBB, QUOTE},
    {0x2018, 0x201F, QUOTE},
    {0x2010, 0x2015, DASH},
    {0x2212, 0x2212, DASH},
    {0x2026, 0x2026, "ellipsis", "use three dots, or fill in what was left out"},
    {0xD7, 0xD7, SIGN},
    {0x2016, 0x22FF, SIGN},
    {0x3001, 0x3002, SIGN},
    {0xFF01, 0xFF5E, "full-width character", "use ASCII"},
    {0xFFFD, 0xFFFD, "replacement character", "the text was damaged by a change of encoding"},
};

// Shell patterns for a line without its indentation. None of them fits a line of IR or of a rule.
static const char *const foreign_lines[][2] = {
    {"```*", "this is a Markdown fence; remove it, and any text outside the fences"},
    {"~~~*", "this is a Markdown fence; remove it, and any text outside the fences"},
    {"[*][*][*] IR Dump *",
     "this is a banner of -print-after or its kin; keep only the IR of one dump"},
    {"@(<<<<<<<|>>>>>>>) *", "this is the marker of a merge conflict; resolve it"},
    {"@(diff --git|--- a/|+++ b/|@@ -)*", "this is a diff; give the files themselves"},
    {"[-+]*( )@(define |declare |%*= |ret )*", "this line starts with a diff's sign; remove it"},
    {"> *", "this line is quoted as in a mail; remove each '> '"},
    {"[$%#] @(opt|clang|llc|cat|irvet|llvm-)*", "this is a shell command; keep only the IR"},
    {"+([0-9])?([:|.])+([ \t|])@(define |declare |target |;|[%@]*= )*",
     "the lines are numbered; remove the numbers"},
    {"<@(!DOCTYPE|!doctype|html|pre|code)*", "this is a web page; save the raw text"},
    {"*&@(lt|gt|quot|nbsp|amp|#+([0-9]));*", "this line has an HTML escape; save the raw text"},
    {"{\\\\rtf*", "this is rich text; save it as plain text"},
};

// Returns the character at `at` if its UTF-8 has up to three bytes, else 0.
static uint32_t decode(const char *at) {
  const uint8_t *b = (const uint8_t *)at;
  if (b[0] < 0x80) return b[0];
  if (b[0] < 0xC0 || b[0] >= 0xF0 || (b[1] & 0xC0) != 0x80) return 0;
  if (b[0] < 0xE0) return (b[0] & 0x1FU) << 6 | (b[1] & 0x3FU);
  return (b[2] & 0xC0) == 0x80 ? (b[0] & 0x0FU) << 12 | (b[1] & 0x3FU) << 6 | (b[2] & 0x3FU) : 0;
}

static const character_range *range_of(const char *at) {
  const uint32_t character = decode(at);
  for (size_t i = 0; i < IRV_COUNT_OF(ranges); i++)
    if (ranges[i].first <= character && character <= ranges[i].last) return &ranges[i];
  return NULL;
}

bool irv_is_typographic(const char *at) { return range_of(at); }

// Returns the first typographic character of `line` that is in no string or comment, or NULL.
static const char *find_typographic(const char *line) {
  for (bool quoted = false; *line && (quoted || *line != ';'); line++) {
    quoted ^= *line == '"';
    if (!quoted && range_of(line)) return line;
  }
  return NULL;
}

// Says what is wrong with a dump that has the commented banners of newer releases, or returns NULL.
static const char *why_dump_fails(const char *text, size_t size) {
  static const char banner[] = "; *** IR Dump ";
  const char *first = memmem(text, size, banner, strlen(banner));
  if (!first) return NULL;
  if (memmem(first + 1, size - (size_t)(first + 1 - text), banner, strlen(banner)))
    return "the text holds several dumps of -print-after or its kin; keep only one";
  return memmem(text, size, "; ModuleID", strlen("; ModuleID"))
             ? NULL
             : "this dump holds only part of a module; make it with -print-module-scope";
}

void irv_name_pasted_cause(irv_diagnostic *diagnostic, const char *text, size_t size,
                           size_t offset) {
  enum { LONGEST_MATCH = 100 }; // matching is not linear
  size_t start = offset, end = offset;
  while (start && text[start - 1] != '\n' && text[start - 1] != '\r') start--;
  while (end < size && text[end] != '\n' && text[end] != '\r') end++;
  irv_buffer copy = {0};
  irv_buffer_add(&copy, text + start, end - start);
  const char *line = irv_buffer_text(&copy), *odd = find_typographic(line);
  const size_t indent = strspn(line, " \t");
  char head[LONGEST_MATCH];
  snprintf(head, sizeof head, "%s", line + indent);
  const char *cause = NULL;
  for (size_t i = 0; !cause && i < IRV_COUNT_OF(foreign_lines); i++)
    if (!fnmatch(foreign_lines[i][0], head, FNM_EXTMATCH)) cause = foreign_lines[i][1];
  char *message = diagnostic->message;
  if (cause) {
    snprintf(message, sizeof diagnostic->message, "%s", cause);
  } else if (odd) {
    snprintf(message, sizeof diagnostic->message, "unexpected %s (U+%04X); %s", range_of(odd)->name,
             decode(odd), range_of(odd)->advice);
  } else if ((cause = why_dump_fails(text, size))) {
    snprintf(message + strlen(message), sizeof diagnostic->message - strlen(message), " (%s)",
             cause);
    cause = NULL;
  }
  if (cause || odd) {
    diagnostic->status = IRV_TEXT_MALFORMED;
    irv_diagnostic_locate(diagnostic, text, size, start + (cause ? indent : (size_t)(odd - line)));
  }
  irv_buffer_free(&copy);
}
