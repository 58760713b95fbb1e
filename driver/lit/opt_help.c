#include "driver/lit/opt_help.h"

#include "ir/support/vec.h"

#include <string.h>

typedef struct option {
  char *name;
  irv_opt_option kind;
} option;

struct irv_opt_help {
  IRV_VEC(option) options; // sorted by name
};

static int by_name(const void *a, const void *b) {
  return strcmp(((const option *)a)->name, ((const option *)b)->name);
}

// `rest` follows the name: "=<int>", " <filename>", "[=<string>]" or spaces.
static irv_opt_option kind_of(const char *rest) {
  static const char *const paths[] = {"file", "path", "irectory"};
  if ((*rest != '=' && *rest != ' ') || rest[1] != '<') return IRV_OPT_SWITCH;
  for (size_t i = 0; i < IRV_COUNT_OF(paths); i++)
    if (memmem(rest, strcspn(rest, "|>\n"), paths[i], strlen(paths[i]))) return IRV_OPT_PATH;
  return IRV_OPT_VALUE;
}

irv_opt_help *irv_opt_help_parse(const char *text) {
  static const char pass_heading[] = "Optimizations available";
  irv_opt_help *help = IRV_NEW(irv_opt_help);
  bool in_passes = false;
  for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
    const size_t indent = strspn(line, " ");
    if (indent <= 2) in_passes = !strncmp(line + indent, pass_heading, strlen(pass_heading));
    if (!indent || line[indent] != '-') continue;
    const char *name = line + indent + strspn(line + indent, "-");
    const int size = (int)strcspn(name, "=[ \n");
    // An option whose value is optional is listed twice, and first as a switch.
    if (!size ||
        (help->options.count && !strncmp(IRV_LAST(help->options).name, name, (size_t)size) &&
         !IRV_LAST(help->options).name[size]))
      continue;
    IRV_PUSH(help->options, (option){irv_format("%.*s", size, name),
                                     in_passes ? IRV_OPT_PASS : kind_of(name + size)});
  }
  if (help->options.count) qsort(help->options.items, help->options.count, sizeof(option), by_name);
  return help;
}

void irv_opt_help_free(irv_opt_help *help) {
  if (!help) return;
  for (size_t i = 0; i < help->options.count; i++) free(help->options.items[i].name);
  IRV_VEC_FREE(help->options);
  free(help);
}

irv_opt_option irv_opt_help_find(const irv_opt_help *help, const char *name) {
  if (!help || !help->options.count) return IRV_OPT_UNLISTED;
  const option *found = bsearch(&(option){(char *)name}, help->options.items, help->options.count,
                                sizeof(option), by_name);
  return found ? found->kind : IRV_OPT_UNLISTED;
}
