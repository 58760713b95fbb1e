#include "driver/lit/directives.h"

#include "ir/support/buffer.h"

#include <ctype.h>

enum { END = IRV_DIRECTIVE_XFAIL + 1 };

static const char *const keywords[] = {
    [IRV_DIRECTIVE_RUN] = "RUN:",
    [IRV_DIRECTIVE_DEFINE] = "DEFINE:",
    [IRV_DIRECTIVE_REDEFINE] = "REDEFINE:",
    [IRV_DIRECTIVE_REQUIRES] = "REQUIRES:",
    [IRV_DIRECTIVE_UNSUPPORTED] = "UNSUPPORTED:",
    [IRV_DIRECTIVE_XFAIL] = "XFAIL:",
    [END] = "END.",
};

// Returns what follows the first keyword between `at` and `end`, wherever it stands, or NULL.
static const char *find_keyword(const char *at, const char *end, size_t *keyword) {
  for (; at < end; at++) {
    if (*at < 'D' || *at > 'X') continue;
    for (*keyword = 0; *keyword < IRV_COUNT_OF(keywords); ++*keyword)
      if (!strncmp(at, keywords[*keyword], strlen(keywords[*keyword])))
        return at + strlen(keywords[*keyword]);
  }
  return NULL;
}

irv_directives irv_directives_read(const char *text) {
  irv_directives found = {0};
  irv_buffer last = {0}; // the text of the last directive, which a later line may continue
  unsigned line = 1;
  for (const char *end; *text; text = end + (*end == '\n'), line++) {
    end = text + strcspn(text, "\n");
    size_t keyword = 0;
    const char *rest = find_keyword(text, end, &keyword);
    if (!rest) continue;
    size_t size = (size_t)(end - rest);
    while (size && isspace((unsigned char)rest[size - 1])) size--;
    if (keyword == END && !size) break;
    if (keyword == END) continue;
    if (!found.count || !IRV_LAST(found).unterminated || IRV_LAST(found).kind != keyword) {
      if (found.count) IRV_LAST(found).text = irv_buffer_take(&last);
      IRV_PUSH(found, (irv_directive){(irv_directive_kind)keyword, line});
    }
    IRV_LAST(found).unterminated = size && rest[size - 1] == '\\';
    irv_buffer_add(&last, rest, size - IRV_LAST(found).unterminated);
  }
  if (found.count) IRV_LAST(found).text = irv_buffer_take(&last);
  return found;
}

void irv_directives_free(irv_directives *directives) {
  for (size_t i = 0; i < directives->count; i++) free(directives->items[i].text);
  IRV_VEC_FREE(*directives);
}
