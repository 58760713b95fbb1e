#include "driver/lit/opt_arguments.h"

#include "driver/lit/substitute.h"

#include <ctype.h>

typedef struct reader {
  irv_opt_arguments result;
  const char *path;
  const irv_opt_help *help;
} reader;

void irv_lit_run_leave_out(irv_lit_run *run, const char *word, irv_flag_hazard hazard) {
  for (size_t i = 0; i < run->left_out.count; i++)
    if (!strcmp(run->left_out.items[i].word, word)) return;
  IRV_PUSH(run->left_out, (irv_lit_omission){irv_strdup(word), hazard});
}

void irv_lit_run_free(irv_lit_run *run) {
  for (size_t i = 0; i < run->left_out.count; i++) free(run->left_out.items[i].word);
  IRV_VEC_FREE(run->left_out);
  irv_paths_free(&run->flags);
  free(run->pipeline);
  free(run->legacy_passes);
  free(run->input);
  free(run);
}

// Returns the safe part of a pipeline on the heap, or NULL if that is nothing.
static char *safe_pipeline(reader *r, const char *pipeline) {
  irv_paths removed = {0};
  char *kept = irv_pipeline_without_hazards(pipeline, &removed, &r->result.runs_pass);
  for (size_t i = 0; i < removed.count; i++)
    irv_lit_run_leave_out(r->result.run, removed.items[i], irv_pass_hazard_of(removed.items[i]));
  char *whole = *kept ? irv_substitute_paths(kept, r->path) : NULL;
  irv_paths_free(&removed);
  free(kept);
  return whole;
}

static void add_plain_flag(reader *r, const char *name, const char *value) {
  irv_lit_run *run = r->result.run;
  const irv_opt_option kind = irv_opt_help_find(r->help, name);
  const irv_flag_hazard hazard = irv_flag_hazard_of(name, value, kind);
  // The value is always joined to its flag, so that opt cannot take it for a flag or a response
  // file.
  char *word = irv_format("-%s%s%s", name, value ? "=" : "", value ? value : "");
  if (hazard)
    irv_lit_run_leave_out(run, word, hazard);
  else
    IRV_PUSH(run->flags, irv_substitute_paths(word, r->path));
  free(word);
  if (hazard || kind != IRV_OPT_PASS || !strcmp(name, "verify")) return;
  char *before = run->legacy_passes;
  run->legacy_passes = irv_format("%s%s%s", before ? before : "", before ? "," : "", name);
  free(before);
  r->result.runs_pass = true;
}

static void add_flag(reader *r, const char *name, const char *value) {
  irv_lit_run *run = r->result.run;
  if (value && (!strcmp(name, "passes") || !strcmp(name, "p"))) {
    free(run->pipeline);
    run->pipeline = safe_pipeline(r, value);
  } else if (value && !strncmp(name, "passes-ep-", strlen("passes-ep-"))) {
    char *pipeline = safe_pipeline(r, value);
    if (pipeline) IRV_PUSH(run->flags, irv_format("-%s=%s", name, pipeline));
    free(pipeline);
  } else if (strcmp(name, "S") != 0) {
    if (!strcmp(name, "o")) r->result.output = value;
    r->result.is_silent |= !strcmp(name, "disable-output");
    add_plain_flag(r, name, value);
  }
}

// Turns -O2 into its pipeline, unless other passes are named: opt alone knows how they combine.
static void settle_level(reader *r) {
  irv_lit_run *run = r->result.run;
  for (size_t i = 0; i < run->flags.count; i++) {
    char *flag = run->flags.items[i];
    if (strlen(flag) != 3 || flag[1] != 'O' || !strchr("0123sz", flag[2])) continue;
    r->result.runs_pass = true;
    if (run->pipeline || run->legacy_passes) continue;
    run->pipeline = irv_format("default<%s>", flag + 1);
    free(flag);
    memmove(run->flags.items + i, run->flags.items + i + 1, (--run->flags.count - i) * sizeof flag);
    return;
  }
}

static bool looks_like_input(const char *word) {
  return !strcmp(word, "-") || (word[0] == '%' && word[1] && strchr("sSt", word[1]));
}

// Says whether the flag `name` takes the word `next` as its value.
static bool takes(const reader *r, const char *name, const char *next) {
  if (!strcmp(name, "o") || !strcmp(name, "p") || !strcmp(name, "passes")) return true;
  const irv_opt_option kind = irv_opt_help_find(r->help, name);
  if (kind != IRV_OPT_UNLISTED) return kind == IRV_OPT_VALUE || kind == IRV_OPT_PATH;
  if (looks_like_input(next))
    return next[1] && next[1] != 's' && irv_flag_hazard_of(name, "x", kind) >= IRV_FLAG_WRITES_FILE;
  return name[1] && (*next == '-' ? isdigit((unsigned char)next[1]) : !strchr("%@", *next));
}

// An option that this opt does not list may be a pass of another release, or of a plugin.
static bool is_unclear(const reader *r, const char *name, const char *value) {
  if (!strcmp(name, "passes") || !strcmp(name, "p")) return value && strchr(value, '%');
  return strcmp(name, "S") != 0 && irv_opt_help_find(r->help, name) == IRV_OPT_UNLISTED &&
         !irv_flag_hazard_of(name, value, IRV_OPT_UNLISTED);
}

irv_opt_arguments irv_opt_arguments_read(char *const *words, size_t count, const char *path,
                                         const irv_opt_help *help) {
  reader r = {{IRV_NEW(irv_lit_run)}, path, help};
  for (size_t i = 0; i < count; i++) {
    const char *word = words[i], *start = word + strspn(word, "-");
    if (!strcmp(word, "--") || !*word) continue;
    if (*word == '@') {
      r.result.unclear = word;
      irv_lit_run_leave_out(r.result.run, word, IRV_FLAG_RESPONSE_FILE);
    } else if (*word == '%' && !looks_like_input(word)) {
      r.result.unclear = word;
      irv_lit_run_leave_out(r.result.run, word, IRV_FLAG_SUBSTITUTION);
    } else if (start == word || !*start || *start == '=') {
      r.result.input = word;
    } else {
      char *name = irv_format("%.*s", (int)strcspn(start, "="), start);
      const char *value = start[strlen(name)] ? start + strlen(name) + 1 : NULL;
      if (!value && i + 1 < count && takes(&r, name, words[i + 1])) value = words[++i];
      // A flag that lacks its value would take the next one that irvet adds.
      if (value || !takes(&r, name, "-")) add_flag(&r, name, value);
      if (is_unclear(&r, name, value)) r.result.unclear = word;
      free(name);
    }
  }
  settle_level(&r);
  return r.result;
}
