#include "driver/campaign/lit_samples.h"

#include "driver/campaign/tally.h"
#include "driver/lit/opt_arguments.h"

// What came of trying a run on a trivial module.
typedef struct trial {
  char *run; // as irv_opt_run_text() gives it
  char *objection;
  bool local_view;
} trial;

struct irv_lit_reader {
  const irv_subject *subject;
  irv_opt_help *help;
  IRV_VEC(trial) trials;
};

irv_lit_reader *irv_lit_reader_open(const irv_subject *subject) {
  if (subject->kind != IRV_SUBJECT_OPT || subject->spec.passes) return NULL;
  irv_process_result help =
      irv_subject_exec(subject, &(irv_buffer){0}, "--help-hidden", subject->timeout);
  irv_lit_reader *reader = IRV_NEW(irv_lit_reader);
  *reader = (irv_lit_reader){subject, irv_opt_help_parse(help.out.data)};
  irv_process_result_free(&help);
  const irv_paths *words = &subject->spec.arguments;
  const irv_opt_arguments own =
      irv_opt_arguments_read(words->items, words->count, "", reader->help);
  irv_lit_run_free(own.run);
  if (!own.runs_pass) return reader;
  irv_lit_reader_close(reader);
  return NULL;
}

void irv_lit_reader_close(irv_lit_reader *reader) {
  if (!reader) return;
  for (size_t i = 0; i < reader->trials.count; i++) {
    free(reader->trials.items[i].run);
    free(reader->trials.items[i].objection);
  }
  IRV_VEC_FREE(reader->trials);
  irv_opt_help_free(reader->help);
  free(reader);
}

// A flag that the user gives too is the user's, since an old opt refuses to have one twice.
// Features add up.
static bool is_replaced(const irv_subject *subject, const char *flag) {
  flag += strspn(flag, "-");
  char *name = irv_format("%.*s", (int)strcspn(flag, "="), flag);
  const bool is_given = strcmp(name, "mattr") != 0 && irv_subject_has_flag(subject, name);
  free(name);
  return is_given;
}

static irv_opt_run run_of(const irv_subject *subject, const irv_lit_run *line) {
  irv_opt_run run = {line->pipeline ? irv_strdup(line->pipeline) : NULL};
  for (size_t i = 0; i < line->flags.count; i++)
    if (!is_replaced(subject, line->flags.items[i]))
      IRV_PUSH(run.arguments, irv_strdup(line->flags.items[i]));
  irv_schema_add(&irv_texts_schema, &run.arguments, &subject->spec.arguments);
  return run;
}

static void add_stages(const irv_subject *subject, const irv_lit_run *last, irv_opt_runs *stages) {
  if (!last) return;
  add_stages(subject, last->previous, stages);
  const irv_opt_run run = run_of(subject, last);
  IRV_PUSH(*stages, run);
}

static const trial *try_run(irv_lit_reader *reader, const irv_opt_run *run) {
  trial tried = {irv_opt_run_text(run)};
  for (size_t i = 0; i < reader->trials.count; i++) {
    if (strcmp(reader->trials.items[i].run, tried.run) != 0) continue;
    free(tried.run);
    return &reader->trials.items[i];
  }
  irv_subject subject = irv_subject_for_run(reader->subject, run);
  irv_buffer why = {0};
  if (!irv_subject_try(&subject, &why)) tried.objection = irv_buffer_take(&why);
  tried.local_view = subject.local_view;
  IRV_PUSH(reader->trials, tried);
  return &IRV_LAST(reader->trials);
}

static void note_omissions(const char *path, const irv_lit_run *line, irv_paths *notes) {
  for (size_t i = 0; i < line->left_out.count; i++) {
    const irv_lit_omission *omission = &line->left_out.items[i];
    if (omission->hazard != IRV_FLAG_WRITES_FILE && !irv_flag_hazard_matters(omission->hazard))
      continue;
    IRV_PUSH(*notes, irv_format("%s:%u: %s was left out, because %s", path, line->line,
                                omission->word, irv_flag_hazard_text(omission->hazard)));
  }
}

// Returns NULL, or why the subject cannot make the run.
static const char *add_sample(irv_lit_reader *reader, const irv_lit_run *line,
                              irv_samples *samples) {
  irv_sample sample = {irv_strdup(line->input), .run = IRV_NEW(irv_opt_run)};
  *sample.run = run_of(reader->subject, line);
  add_stages(reader->subject, line->previous, &sample.earlier);
  const trial *tried = try_run(reader, sample.run);
  sample.local_view = tried->local_view;
  if (tried->objection)
    irv_schema_free(&irv_sample_schema, &sample);
  else
    IRV_PUSH(*samples, sample);
  return tried->objection;
}

// Says whether lit would have had a pass change code that is now not judged.
static bool is_loss(irv_lit_skip_kind kind) {
  return kind == IRV_LIT_UNKNOWN_INPUT || kind == IRV_LIT_UNCLEAR || kind == IRV_LIT_MALFORMED;
}

bool irv_lit_add_samples(irv_lit_reader *reader, const char *path, irv_samples *samples,
                         irv_counters *remarks, irv_buffer *why) {
  irv_buffer text = {0};
  if (!irv_file_read(path, &text, why)) return false;
  irv_lit_test test = irv_lit_read(text.data, path, reader->help);
  const size_t before = samples->count;
  irv_paths losses = {0};
  for (size_t i = 0; i < test.runs.count; i++) {
    const irv_lit_run *line = test.runs.items[i];
    note_omissions(path, line, &remarks->notes);
    const char *objection = add_sample(reader, line, samples);
    if (objection) IRV_PUSH(losses, irv_format("RUN line %u: %s", line->line, objection));
  }
  const bool has_sample = samples->count > before;
  for (size_t i = 0; i < test.skips.count; i++) {
    const irv_lit_skip *skip = &test.skips.items[i];
    if (is_loss(skip->kind) || (!has_sample && skip->kind != IRV_LIT_NO_OPT))
      IRV_PUSH(losses, irv_format("RUN line %u: %s", skip->line, skip->reason));
  }
  for (size_t i = 0; has_sample && i < losses.count; i++)
    irv_tally_skipped(remarks, &(irv_sample){(char *)path}, losses.items[i]);
  if (!has_sample)
    irv_buffer_puts(why, losses.count ? losses.items[0]
                                      : "no --passes is given, and no RUN line has a pipeline");
  irv_paths_free(&losses);
  irv_lit_free(&test);
  irv_buffer_free(&text);
  return has_sample;
}
