#include "driver/campaign/run_lines.h"

// Appends one RUN line's command, with those that continue it. Returns where it ends.
static const char *read_command(const char *at, irv_buffer *command) {
  for (;;) {
    at += strlen("RUN:");
    size_t size = strcspn(at, "\n");
    const char *end = at + size;
    while (size && strchr(" \t\r", at[size - 1])) size--;
    const bool continues = size && at[size - 1] == '\\';
    irv_buffer_add(command, at, size - continues);
    if (!continues || !(at = strstr(end, "RUN:"))) return end;
  }
}

// Splits as a shell would, near enough; an unquoted | is a word of its own.
static void split(const char *at, irv_paths *words) {
  while (*(at += strspn(at, " \t"))) {
    irv_buffer word = {0};
    if (*at == '|') irv_buffer_putc(&word, *at++);
    for (char quote = 0;
         *at && (quote || !strchr(" \t|", *at)) && !(word.size && *word.data == '|'); at++) {
      if (*at == quote)
        quote = 0;
      else if (!quote && (*at == '\'' || *at == '"'))
        quote = *at;
      else
        irv_buffer_putc(&word, !quote && *at == '\\' && at[1] ? *++at : *at);
    }
    IRV_PUSH(*words, irv_buffer_take(&word));
  }
}

// Returns the pipeline that word `index` of an opt command gives, on the heap, or NULL.
static char *pipeline_at(const irv_paths *words, size_t index) {
  const char *word = words->items[index];
  if (*word != '-') return NULL;
  word += strspn(word, "-");
  if (!strncmp(word, "passes=", strlen("passes="))) return irv_strdup(word + strlen("passes="));
  if (!strncmp(word, "p=", strlen("p="))) return irv_strdup(word + strlen("p="));
  if ((!strcmp(word, "passes") || !strcmp(word, "p")) && index + 1 < words->count)
    return irv_strdup(words->items[index + 1]);
  return word[0] == 'O' && word[1] && strchr("0123sz", word[1]) && !word[2]
             ? irv_format("default<%s>", word)
             : NULL;
}

static bool is_opt(const char *word) {
  const char *slash = strrchr(word, '/');
  word = slash ? slash + 1 : word + (*word == '%');
  return !strncmp(word, "opt", 3) && (!word[3] || word[3] == '-');
}

static void add_pipelines(const irv_paths *words, irv_paths *pipelines) {
  bool in_opt = false;
  for (size_t i = 0; i < words->count && strcmp(words->items[i], "not") != 0; i++) {
    in_opt = is_opt(words->items[i]) || (in_opt && strcmp(words->items[i], "|") != 0);
    char *pipeline = in_opt ? pipeline_at(words, i) : NULL;
    bool is_new = pipeline && *pipeline;
    for (size_t j = 0; is_new && j < pipelines->count; j++)
      is_new = strcmp(pipelines->items[j], pipeline) != 0;
    if (is_new)
      IRV_PUSH(*pipelines, pipeline);
    else
      free(pipeline);
  }
}

void irv_run_line_pipelines(const char *text, irv_paths *pipelines) {
  while ((text = strstr(text, "RUN:"))) {
    irv_buffer command = {0};
    irv_paths words = {0};
    text = read_command(text, &command);
    split(irv_buffer_text(&command), &words);
    add_pipelines(&words, pipelines);
    irv_paths_free(&words);
    irv_buffer_free(&command);
  }
}
