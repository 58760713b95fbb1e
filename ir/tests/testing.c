#include "ir/tests/testing.h"

#include <string.h>

void irv_assert_contains(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("expected to find\n%s\nin\n%s", part, text);
}
