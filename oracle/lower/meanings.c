#include "oracle/lower/meanings.h"

#include "ir/support/buffer.h"

#include <fnmatch.h>

enum { MAX_NAME = 128 };

static const struct {
  const char *prefix;
  const irv_meaning *rows;
} tables[] = {{"vp.", irv_predicated_meanings},     {"x86.", irv_x86_meanings},
              {"aarch64.neon.", irv_neon_meanings}, {"aarch64.sve.", irv_sve_meanings},
              {"riscv.", irv_riscv_meanings},       {"", irv_vector_meanings}};

static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

static bool is_type(const char *word) {
  static const char digits[] = "0123456789";
  const char *scalar = after(after(word, "nx"), "v");
  scalar = after(scalar + (scalar > word ? strspn(scalar, digits) : 0), "b");
  return *scalar && strchr("ifp", *scalar) && scalar[1] && !scalar[1 + strspn(scalar + 1, digits)];
}

static char *with_words(const char *formula, const char *name) {
  irv_buffer out = {0};
  for (; *formula; formula++) {
    if (*formula != '$') {
      irv_buffer_putc(&out, *formula);
      continue;
    }
    const char *word = name;
    for (int index = *++formula - '0'; index; index--) word = after(word + strcspn(word, "."), ".");
    irv_buffer_add(&out, word, strcspn(word, "."));
  }
  return irv_buffer_take(&out);
}

char *irv_meaning_of(const irv_symbol *name) {
  const char *whole = after(after(name->data, "llvm."), "experimental.");
  size_t table = 0;
  while (*tables[table].prefix && after(whole, tables[table].prefix) == whole) table++;
  whole = after(whole, tables[table].prefix);
  char plain[MAX_NAME];
  if (strlen(whole) >= sizeof plain) return NULL;
  memcpy(plain, whole, strlen(whole) + 1);
  for (char *dot; (dot = strrchr(plain, '.')) && is_type(dot + 1);) *dot = 0;
  for (const irv_meaning *row = tables[table].rows; row->name; row++)
    if (!fnmatch(row->name, plain, FNM_EXTMATCH)) return with_words(row->formula, plain);
  return NULL;
}
