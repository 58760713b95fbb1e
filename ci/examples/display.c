// A line of a text display. clang 22 miscompiles one of these functions at -O2.
#include <string.h>

void put(char c);
unsigned width(void);
void blank_and_scroll(int is_visible);

char line[48];
unsigned cursor;

void put(char c) {
  if (cursor < sizeof line) line[cursor++] = c;
}

unsigned width(void) { return cursor * 8; }

void blank_and_scroll(int is_visible) {
  if (!is_visible) return;
  cursor = cursor > 8 ? cursor - 8 : 0;
  memset(line, '.', 24);
  memmove(line, line + 8, 24);
}
