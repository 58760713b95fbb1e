#include "ir/support/text.h"

#include "ir/support/alloc.h"

#include <unistd.h>

char *irv_first_line(const char *text) {
  return irv_format("%.*s", (int)strcspn(text, "\n"), text);
}

char *irv_absolute_path(const char *path) {
  char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
  const char *rest = irv_after_prefix(path, "./");
  char *whole = folder ? irv_format("%s/%s", folder, rest ? rest : path) : irv_strdup(path);
  free(folder);
  return whole;
}
