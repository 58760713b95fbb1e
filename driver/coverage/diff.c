#include "driver/coverage/diff.h"

#include "ir/support/text.h"

// git quotes a name that has unusual bytes, with C's escapes.
static char *unquoted(const char *at) {
  irv_buffer name = {0};
  for (; !strchr("\"\n", *at); at++) {
    if (at[0] == '\\' && strspn(at + 1, "01234567") >= 3) {
      irv_buffer_putc(&name, (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0')));
      at += 3;
    } else {
      at += at[0] == '\\' && !strchr("\n", at[1]);
      irv_buffer_putc(&name, *at);
    }
  }
  return irv_buffer_take(&name);
}

static char *path_after_marker(const char *at) {
  size_t size = strcspn(at, "\t\r\n");
  // Text that is copied from a terminal has blanks at the ends of its lines.
  while (size && at[size - 1] == ' ') size--;
  char *path = *at == '"' ? unquoted(at + 1) : irv_format("%.*s", (int)size, at);
  // With diff.mnemonicPrefix, git has other letters than b.
  const bool has_prefix = path[0] && strchr("bciw.", path[0]) && path[1] == '/';
  if (has_prefix) memmove(path, path + 2, strlen(path + 2) + 1);
  return path;
}

// Reads "12,3" or "12", and returns what follows.
static const char *read_range(const char *at, unsigned long *first, unsigned long *count) {
  char *end;
  *first = strtoul(at, &end, 10);
  *count = *end == ',' ? strtoul(end + 1, &end, 10) : 1;
  return end;
}

static void add_line(irv_numbers *lines, unsigned long number) {
  if (!lines->count || IRV_LAST(*lines) < number) IRV_PUSH(*lines, (unsigned)number);
}

// Reads the hunk whose header is at `line`. Returns what follows it, or NULL if it is cut short.
static const char *read_hunk(const char *line, irv_numbers *lines) {
  unsigned long ignored, old_left, number, new_left;
  const char *rest = irv_after_prefix(read_range(line + strlen("@@ -"), &ignored, &old_left), " +");
  if (!rest) return NULL;
  read_range(rest, &number, &new_left);
  // An empty range names the line before it.
  number += !new_left;
  for (line = irv_next_line(line); old_left || new_left; line = irv_next_line(line)) {
    if (*line == '\\') continue;
    // Editors and mail strip the blank of an empty line of context.
    const bool is_context = *line && strchr(" \r\n", *line);
    const bool is_old = is_context || *line == '-', is_new = is_context || *line == '+';
    if ((!is_old && !is_new) || (is_old && !old_left--) || (is_new && !new_left--)) return NULL;
    if (!is_context) add_line(lines, number);
    number += is_new;
  }
  return line;
}

static int by_number(const void *a, const void *b) {
  return (*(const unsigned *)a > *(const unsigned *)b) -
         (*(const unsigned *)a < *(const unsigned *)b);
}

// Takes `path`. A series of patches may name a file several times.
static irv_changed_file *file_named(irv_diff *diff, char *path) {
  for (size_t i = 0; i < diff->count; i++) {
    if (strcmp(diff->items[i].path, path) != 0) continue;
    free(path);
    return &diff->items[i];
  }
  IRV_PUSH(*diff, (irv_changed_file){path});
  return &IRV_LAST(*diff);
}

static void add_lines(irv_numbers *all, const irv_numbers *more) {
  const size_t before = all->count;
  for (size_t i = 0; i < more->count; i++)
    if (!before || !bsearch(&more->items[i], all->items, before, sizeof *all->items, by_number))
      IRV_PUSH(*all, more->items[i]);
  if (before && all->count > before && all->items[before] < all->items[before - 1])
    qsort(all->items, all->count, sizeof *all->items, by_number);
}

bool irv_diff_parse(const char *text, irv_diff *diff, irv_buffer *error) {
  irv_changed_file *file = NULL;
  bool has_lines = false;
  for (const char *line = text, *path; *line;) {
    if (file && irv_after_prefix(line, "@@ -")) {
      irv_numbers lines = {0};
      line = read_hunk(line, &lines);
      add_lines(&file->lines, &lines);
      has_lines |= lines.count > 0;
      IRV_VEC_FREE(lines);
      if (line) continue;
      irv_buffer_printf(error, "a hunk of %s has other lines than its header says", file->path);
      return false;
    }
    if ((path = irv_after_prefix(line, "+++ "))) file = file_named(diff, path_after_marker(path));
    line = irv_next_line(line);
  }
  if (!has_lines)
    irv_buffer_puts(error,
                    "it holds no unified diff, such as `git diff --no-color` writes in UTF-8");
  return has_lines;
}

void irv_diff_free(irv_diff *diff) {
  for (size_t i = 0; i < diff->count; i++) {
    free(diff->items[i].path);
    IRV_VEC_FREE(diff->items[i].lines);
  }
  IRV_VEC_FREE(*diff);
}

// A compiler notes a path as the build spelt it, such as "/build/../src/./Pass.cpp".
static irv_buffer without_dots(const char *path, size_t size) {
  irv_buffer plain = {0};
  for (const char *at = path, *end = path + size, *next; at < end; at = next) {
    const char *slash = memchr(at, '/', (size_t)(end - at));
    next = slash ? slash + 1 : end;
    if (next - at == 3 && irv_after_prefix(at, "../") && plain.size > 1) {
      do plain.size--;
      while (plain.size && plain.data[plain.size - 1] != '/');
    } else if (next - at != 2 || !irv_after_prefix(at, "./")) {
      irv_buffer_add(&plain, at, (size_t)(next - at));
    }
  }
  return plain;
}

const irv_changed_file *irv_diff_find(const irv_diff *diff, const char *path, size_t size) {
  irv_buffer plain = without_dots(path, size);
  path = irv_buffer_text(&plain);
  size = plain.size;
  const irv_changed_file *best = NULL;
  size_t longest = 0;
  for (size_t i = 0; i < diff->count; i++) {
    const char *own = diff->items[i].path, *a = own + strlen(own), *b = path + size;
    while (a > own && b > path && a[-1] == b[-1]) a--, b--;
    // All but the first folder must match, since `diff -ru old new` puts one in front.
    const char *slash = strchr(own, '/');
    const bool is_match = (a == own && (b == path || b[-1] == '/' || *a == '/')) ||
                          (b == path && a[-1] == '/') || (slash && a <= slash);
    if (!is_match || strlen(a) <= longest) continue;
    best = &diff->items[i];
    longest = strlen(a);
  }
  irv_buffer_free(&plain);
  return best;
}
