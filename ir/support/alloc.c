#include "ir/support/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *memory) {
  if (memory) return memory;
  fputs("irvet: out of memory\n", stderr);
  abort();
}

void *irv_alloc(size_t count, size_t size) {
  return checked(calloc(IRV_MAX(count, 1), IRV_MAX(size, 1)));
}

void *irv_realloc(void *memory, size_t count, size_t size) {
  return checked(reallocarray(memory, IRV_MAX(count, 1), IRV_MAX(size, 1)));
}

char *irv_strdup(const char *text) { return checked(strdup(text)); }

char *irv_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  const int size = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(size < 0 ? NULL : text);
}
