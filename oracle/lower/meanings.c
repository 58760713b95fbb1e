#include "oracle/lower/meanings.h"

#include "ir/support/alloc.h"
#include "ir/support/buffer.h"

#include <fnmatch.h>
#include <stdio.h>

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

// glibc's __expf_finite and its kin do what the intrinsic does, if the result is finite.
static char *meaning_of_finite(const char *name) {
  static const char pattern[] =
      "__@(exp|exp2|exp10|log|log2|log10|pow|acos|asin|cosh|sinh)?(f)_finite";
  if (fnmatch(pattern, name, FNM_EXTMATCH)) return NULL;
  return irv_format("x=(%.*s a%s) (select (is.fpclass x 0x207) (unsettled x) x)",
                    (int)strcspn(name + 2, "f_"), name + 2, name[2] == 'p' ? " b" : "");
}

// The vector function ABI's name for a variant of sinf is _ZGV, a letter for the instruction set,
// N or M for a mask, the lanes, a `v` for each vector argument, and _sinf.
static char *meaning_of_variant(const char *name) {
  char mask, arguments[5], scalar[MAX_NAME];
  int end = 0;
  sscanf(name, "_ZGV%*[a-z]%c%*[0-9x]%4[v]_%127[A-Za-z0-9_]%n", &mask, arguments, scalar, &end);
  if (!end || name[end] || (mask != 'N' && mask != 'M')) return NULL;
  char *finite = mask == 'N' ? meaning_of_finite(scalar) : NULL;
  if (finite) return finite;
  const int count = (int)strlen(arguments);
  return mask == 'N' ? irv_format("(&%s%.*s)", scalar, 2 * count, " a b c d")
                     : irv_format("(?%s %c%.*s)", scalar, 'a' + count, 2 * count, " a b c d");
}

static char *meaning_of_intrinsic(const irv_symbol *name) {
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

char *irv_meaning_of(const irv_function *function) {
  const irv_symbol *name = function->global.value.name;
  if (function->intrinsic == IRV_UNKNOWN_INTRINSIC) return meaning_of_intrinsic(name);
  if (function->first) return NULL;
  return irv_symbol_starts_with(name, "_ZGV") ? meaning_of_variant(name->data)
         : irv_symbol_starts_with(name, "__") ? meaning_of_finite(name->data)
                                              : NULL;
}
