#include "driver/report/diff.h"

#include "ir/support/buffer.h"
#include "ir/support/hash.h"

typedef struct keyed_line {
  uint64_t key;
  size_t index;
} keyed_line;

static void split(const char *text, irv_lines *lines) {
  for (size_t size; *text; text += size + (text[size] != '\0')) {
    size = strcspn(text, "\n");
    IRV_PUSH(*lines, (irv_line){text, size, size > 0});
  }
}

static int by_key(const void *a, const void *b) {
  const keyed_line *x = a, *y = b;
  if (x->key != y->key) return x->key < y->key ? -1 : 1;
  return (x->index > y->index) - (x->index < y->index);
}

static keyed_line *sorted_keys(const irv_lines *lines) {
  keyed_line *keys = IRV_NEW_ARRAY(keyed_line, lines->count + 1);
  for (size_t i = 0; i < lines->count; i++) {
    const irv_line *line = &lines->items[i];
    const char *comment = memmem(line->text, line->size, "; preds", strlen("; preds"));
    size_t size = comment ? (size_t)(comment - line->text) : line->size;
    while (size && line->text[size - 1] == ' ') size--;
    keys[i] = (keyed_line){irv_hash_bytes(line->text, size), i};
  }
  qsort(keys, lines->count, sizeof *keys, by_key);
  return keys;
}

// Pairs the nth of each source line with the nth equal one of the target. Returns for each source
// line one more than its partner's index, or 0.
static size_t *pair_lines(const irv_lines *source, const irv_lines *target) {
  keyed_line *ours = sorted_keys(source), *theirs = sorted_keys(target);
  size_t *partners = IRV_NEW_ARRAY(size_t, source->count + 1);
  for (size_t i = 0, k = 0; i < source->count && k < target->count;) {
    if (ours[i].key == theirs[k].key)
      partners[ours[i++].index] = theirs[k++].index + 1;
    else
      ++*(ours[i].key < theirs[k].key ? &i : &k);
  }
  free(ours);
  free(theirs);
  return partners;
}

// The lines in common are the longest run of pairs whose partners rise, found by patience sorting.
void irv_diff_lines(const char *source, const char *target, irv_lines *source_lines,
                    irv_lines *target_lines) {
  split(source, source_lines);
  split(target, target_lines);
  const size_t count = source_lines->count;
  size_t *partners = pair_lines(source_lines, target_lines);
  size_t *tops = IRV_NEW_ARRAY(size_t, count + 1), *previous = IRV_NEW_ARRAY(size_t, count + 1);
  size_t piles = 0;
  for (size_t i = 0; i < count; i++) {
    if (!partners[i]) continue;
    size_t low = 0;
    for (size_t high = piles; low < high;) {
      const size_t middle = (low + high) / 2;
      if (partners[tops[middle]] < partners[i])
        low = middle + 1;
      else
        high = middle;
    }
    previous[i] = low ? tops[low - 1] : 0;
    tops[low] = i;
    piles += low == piles;
  }
  for (size_t i = piles ? tops[piles - 1] : 0; piles--; i = previous[i])
    source_lines->items[i].differs = target_lines->items[partners[i] - 1].differs = false;
  free(partners);
  free(tops);
  free(previous);
}

char *irv_definition_text(const char *module, const char *function) {
  for (const char *line = module; (line = strstr(line, "define ")); line++) {
    const char *name = strchr(line, '@');
    if ((line != module && line[-1] != '\n') || !name) continue;
    name += 1 + (name[1] == '"');
    const size_t size = strlen(function);
    if (strncmp(name, function, size) != 0 || (name[size] != '(' && name[size] != '"')) continue;
    const char *end = strstr(line, "\n}");
    return end ? irv_format("%.*s\n}\n", (int)(end - line), line) : NULL;
  }
  return NULL;
}
