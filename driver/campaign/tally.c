#include "driver/campaign/tally.h"

#include "corpus/store/standing.h"
#include "driver/report/wording.h"
#include "driver/subject/crash_log.h"
#include "ir/support/text.h"

enum { MOST_OPTNONE_NAMED = 20 };

// Returns a new entry that names the file and its run.
static irv_file_verdict *list_verdict(irv_counters *counters, const irv_sample *sample,
                                      irv_verdict verdict, const char *reason) {
  irv_file_verdict entry = {irv_strdup(sample->path), .verdict = verdict};
  if (sample->run) entry.run = irv_opt_run_text(sample->run);
  if (reason) entry.reason = irv_first_line(reason);
  IRV_PUSH(counters->files, entry);
  return &IRV_LAST(counters->files);
}

static void count_fuzzed_change(irv_counters *counters, const irv_refine_result *result) {
  // Generated code that is undefined on every input shows nothing either way.
  if (result->vacuous) return;
  counters->fuzzed_changes++;
  if (result->verdict != IRV_VERDICT_UNKNOWN && result->verdict != IRV_VERDICT_UNSUPPORTED) return;
  char *reason = irv_message_in_general(result->reason ? result->reason : "no reason is known");
  irv_counts_add(&counters->not_judged, reason, 1);
  free(reason);
}

void irv_tally_verdict(irv_counters *counters, const irv_task *task, const irv_pair *pair,
                       const irv_refine_result *result, bool changed) {
  counters->functions++;
  if (!result) return;
  counters->vacuous += result->vacuous;
  counters->verdicts[result->verdict]++;
  if (!changed) return;
  counters->changed++;
  counters->verdicts_on_changed[result->verdict]++;
  counters->judged += !result->vacuous && !irv_verdict_is_open(result->verdict);
  if (task->job != IRV_JOB_FILE) {
    count_fuzzed_change(counters, result);
    return;
  }
  const char *vacuous = result->vacuous ? irv_vacuous_reason(result->verdict) : NULL;
  if (vacuous)
    IRV_PUSH(counters->notes,
             irv_format("%s: @%s is vacuous: %s", task->sample.path, irv_pair_name(pair), vacuous));
  const char *reason = result->reason ? result->reason : vacuous;
  irv_file_verdict *entry = list_verdict(counters, &task->sample, result->verdict, reason);
  entry->function = irv_strdup(irv_pair_name(pair));
  entry->runs = result->runs;
  if (result->pass) entry->pass = irv_strdup(result->pass);
  irv_schema_copy(&irv_coverage_schema, &entry->coverage, &result->coverage);
}

void irv_tally_module_change(irv_counters *counters, const irv_task *task,
                             const irv_module_change *change) {
  if (task->job != IRV_JOB_FILE) return;
  irv_file_verdict *entry = list_verdict(counters, &task->sample, change->verdict, change->reason);
  if (change->name) entry->global = irv_strdup(change->name);
}

void irv_tally_skipped(irv_counters *counters, const irv_sample *sample, const char *why) {
  // A reader's message starts with the file's name, which the entry has already.
  const size_t size = strlen(sample->path);
  if (!strncmp(why, sample->path, size) && why[size] == ':') why += size + 1;
  char *reason = irv_format("skipped: %s", why + strspn(why, " "));
  list_verdict(counters, sample, IRV_VERDICT_UNSUPPORTED, reason);
  free(reason);
}

void irv_tally_optnone(irv_counters *counters, const char *path, const irv_module *module) {
  irv_buffer note = {0};
  size_t count = 0;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (!function->first || !irv_is_optnone(function) || count++ >= MOST_OPTNONE_NAMED) continue;
    irv_buffer_printf(&note, "%s@%s", count > 1 ? ", " : "", function->global.value.name->data);
  }
  if (count > MOST_OPTNONE_NAMED)
    irv_buffer_printf(&note, " and %zu more", count - MOST_OPTNONE_NAMED);
  if (count)
    IRV_PUSH(counters->notes, irv_format("%s: %s %s optnone, " IRV_OPTNONE_ADVICE, path,
                                         irv_buffer_text(&note), count > 1 ? "are" : "is"));
  irv_buffer_free(&note);
}

void irv_tally_shape(irv_counters *counters, const irv_shape *shape) {
  for (size_t i = 0; i < shape->removed.count; i++) {
    const irv_operation *operation = &shape->removed.items[i].inst->op;
    counters->opcodes_changed[operation->code]++;
    for (irv_flags rest = operation->flags; rest; rest &= rest - 1)
      counters->flags_changed[__builtin_ctz(rest)]++;
  }
}
