#include "driver/lit/substitute.h"

#include "driver/lit/condition.h"
#include "ir/support/text.h"

#include <ctype.h>

enum { MAX_DEPTH = 32, MAX_UNDECIDED = 5, MAX_STEPS = 1 << 16 };

// Stands for "%%" until the paths are replaced, so that "%%s" is not taken for one.
static const char literal_percent = '\1';

static const char *const path_spellings[][2] = {
    {"%/s", "%s"},       {"%{s:real}", "%s"},  {"%{/s:real}", "%s"}, {"%/S", "%S"},
    {"%{S:real}", "%S"}, {"%{/S:real}", "%S"}, {"%p/", "%S/"},       {"%/p", "%S"},
    {"%/t", "%t"},       {"%{t:real}", "%t"},  {"%{/t:real}", "%t"}, {"%T", "%t.dir"},
    {"%{fs-sep}", "/"},
};

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

static size_t index_of(const irv_substitutions *substitutions, const char *at) {
  size_t i = 0;
  while (i < substitutions->names.count && !irv_after_prefix(at, substitutions->names.items[i]))
    i++;
  return i;
}

bool irv_substitutions_define(irv_substitutions *substitutions, const char *text) {
  text = skip_blanks(text);
  const size_t size = strcspn(text, "} =") + 1;
  if (!irv_after_prefix(text, "%{") || text[size - 1] != '}') return false;
  const char *value = irv_after_prefix(skip_blanks(text + size), "=");
  if (!value) return false;
  const size_t index = index_of(substitutions, text);
  if (index == substitutions->names.count) {
    IRV_PUSH(substitutions->names, irv_format("%.*s", (int)size, text));
    IRV_PUSH(substitutions->values, NULL);
  }
  free(substitutions->values.items[index]);
  substitutions->values.items[index] = irv_strdup(skip_blanks(value));
  return true;
}

void irv_substitutions_free(irv_substitutions *substitutions) {
  irv_paths_free(&substitutions->names);
  irv_paths_free(&substitutions->values);
}

typedef struct expander {
  const irv_substitutions *substitutions;
  irv_assumptions *assumptions;
  irv_buffer *out;
  size_t steps;
  const char *problem;
} expander;

static const char *expand(expander *e, const char *at, unsigned depth, bool in_branch);

// Expands a branch from after its "%{", and keeps it only if it is `taken`.
static const char *expand_branch(expander *e, const char *at, unsigned depth, bool taken) {
  const size_t before = e->out->size;
  at = expand(e, at, depth + 1, true);
  if (!taken) e->out->size = before;
  if (irv_after_prefix(at, "%}")) return at + 2;
  if (!e->problem) e->problem = "a branch of %if has no %}";
  return at;
}

static const char *expand_if(expander *e, const char *condition, unsigned depth) {
  const char *at = strstr(condition, "%{");
  if (!at) {
    e->problem = "%if has no %{";
    return condition;
  }
  const irv_truth truth = irv_lit_condition(condition, (size_t)(at - condition));
  irv_assumptions *assumptions = e->assumptions;
  if (truth == IRV_UNDECIDED && assumptions->count == MAX_UNDECIDED) {
    e->problem = "it has more than five %if that depend on LLVM's build";
    return condition;
  }
  const bool holds = truth == IRV_UNDECIDED ? !(assumptions->fails >> assumptions->count++ & 1)
                                            : truth == IRV_TRUE;
  at = expand_branch(e, at + 2, depth, holds);
  const char *other = irv_after_prefix(skip_blanks(at), "%else");
  if (!other) return at;
  if ((other = irv_after_prefix(skip_blanks(other), "%{")))
    return expand_branch(e, other, depth, !holds);
  e->problem = "%else has no %{";
  return at;
}

// Expands the substitution at `at`, and returns what follows it.
static const char *expand_one(expander *e, const char *at, unsigned depth) {
  if (irv_after_prefix(at, "%if ")) return expand_if(e, at + strlen("%if "), depth);
  if (irv_after_prefix(at, "%%")) {
    irv_buffer_putc(e->out, literal_percent);
    return at + 2;
  }
  const size_t index = index_of(e->substitutions, at);
  if (index < e->substitutions->names.count) {
    expand(e, e->substitutions->values.items[index], depth + 1, false);
    return irv_after_prefix(at, e->substitutions->names.items[index]);
  }
  for (size_t i = 0; i < IRV_COUNT_OF(path_spellings); i++) {
    if (!irv_after_prefix(at, path_spellings[i][0])) continue;
    irv_buffer_puts(e->out, path_spellings[i][1]);
    return irv_after_prefix(at, path_spellings[i][0]);
  }
  irv_buffer_putc(e->out, '%');
  return at + 1;
}

static const char *expand(expander *e, const char *at, unsigned depth, bool in_branch) {
  if (depth > MAX_DEPTH) e->problem = "its substitutions nest more than 32 deep";
  while (*at && !e->problem && !(in_branch && irv_after_prefix(at, "%}"))) {
    if (++e->steps > MAX_STEPS)
      e->problem = "it grows past 64 KiB";
    else if (*at == '%')
      at = expand_one(e, at, depth);
    else
      irv_buffer_putc(e->out, *at++);
  }
  return at;
}

const char *irv_substitute(const irv_substitutions *substitutions, const char *line,
                           irv_assumptions *assumptions, irv_buffer *out) {
  assumptions->count = 0;
  expander e = {substitutions, assumptions, out};
  expand(&e, line, 0, false);
  return e.problem;
}

char *irv_substitute_paths(const char *word, const char *path) {
  const char *slash = strrchr(path, '/');
  irv_buffer out = {0};
  for (; *word; word++) {
    const bool is_path =
        *word == '%' && (word[1] == 's' || word[1] == 'S') && !isalpha((unsigned char)word[2]);
    if (!is_path)
      irv_buffer_putc(&out, *word == literal_percent ? '%' : *word);
    else if (*++word == 's')
      irv_buffer_puts(&out, path);
    else
      irv_buffer_add(&out, slash ? path : ".", slash ? (size_t)(slash - path) : 1);
  }
  return irv_buffer_take(&out);
}
