#include "driver/lit/condition.h"

#include "ir/support/alloc.h"

#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct reader {
  const char *at;
  bool malformed;
} reader;

static bool accept(reader *r, const char *token) {
  r->at += strspn(r->at, " \t");
  const bool found = !strncmp(r->at, token, strlen(token));
  if (found) r->at += strlen(token);
  return found;
}

static irv_truth read_feature(reader *r) {
  const char *start = r->at;
  bool has_regex = false;
  for (const char *end;; r->at = end + 2, has_regex = true) {
    r->at += strcspn(r->at, " \t!&|(){");
    if (strncmp(r->at, "{{", 2) != 0 || !(end = strstr(r->at, "}}"))) break;
  }
  char *name = irv_format("%.*s", (int)(r->at - start), start);
  r->malformed |= !*name;
  irv_truth truth = IRV_UNDECIDED;
  if (!strcmp(name, "true") || !strcmp(name, "system-linux") || !strcmp(name, "shell"))
    truth = IRV_TRUE;
  else if (!strcmp(name, "false") || (!has_regex && !strncmp(name, "system-", strlen("system-"))))
    truth = IRV_FALSE;
  free(name);
  return truth;
}

static irv_truth read_or(reader *r, unsigned depth);

static irv_truth read_not(reader *r, unsigned depth) {
  if ((r->malformed |= depth > MAX_DEPTH)) return IRV_UNDECIDED;
  if (accept(r, "!")) return IRV_TRUE - read_not(r, depth + 1);
  if (!accept(r, "(")) return read_feature(r);
  const irv_truth truth = read_or(r, depth + 1);
  r->malformed |= !accept(r, ")");
  return truth;
}

static irv_truth read_or(reader *r, unsigned depth) {
  irv_truth any = IRV_FALSE;
  do {
    irv_truth all = IRV_TRUE;
    do {
      const irv_truth next = read_not(r, depth);
      all = IRV_MIN(all, next);
    } while (accept(r, "&&"));
    any = IRV_MAX(any, all);
  } while (accept(r, "||"));
  return any;
}

irv_truth irv_lit_condition(const char *text, size_t size) {
  char *copy = irv_format("%.*s", (int)size, text);
  reader r = {copy};
  const irv_truth truth = read_or(&r, 0);
  const bool whole = !r.malformed && !*r.at;
  free(copy);
  return whole ? truth : IRV_UNDECIDED;
}
