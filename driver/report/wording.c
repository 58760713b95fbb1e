#include "driver/report/wording.h"

#include "corpus/store/standing.h"

#include <inttypes.h>

static void add_verdict_counts(irv_buffer *out, const irv_counters *counters) {
  const uint64_t *verdicts = counters->verdicts_on_changed;
  irv_buffer_printf(out,
                    ": %" PRIu64 " proved, %" PRIu64 " bounded, %" PRIu64 " tested, %" PRIu64
                    " wrong, %" PRIu64 " suspect, %" PRIu64 " not judged",
                    verdicts[IRV_VERDICT_PROVED], verdicts[IRV_VERDICT_BOUNDED],
                    verdicts[IRV_VERDICT_TESTED], verdicts[IRV_VERDICT_WRONG],
                    verdicts[IRV_VERDICT_SUSPECT],
                    verdicts[IRV_VERDICT_UNKNOWN] + verdicts[IRV_VERDICT_UNSUPPORTED]);
  if (counters->vacuous) irv_buffer_printf(out, "; %" PRIu64 " vacuous", counters->vacuous);
}

char *irv_totals_text(const irv_summary *summary) {
  const irv_counters *counters = &summary->counters;
  if (summary->command && !strcmp(summary->command, "bisect")) return irv_strdup("");
  if (counters->steps) return irv_format("%" PRIu64 " steps", counters->steps);
  irv_buffer out = {0};
  irv_buffer_printf(&out, "%" PRIu64 " function%s, %" PRIu64 " changed", counters->functions,
                    irv_plural(counters->functions), counters->changed);
  if (counters->changed) add_verdict_counts(&out, counters);
  if (counters->judged_earlier)
    irv_buffer_printf(&out, "; %" PRIu64 " judged by an earlier run", counters->judged_earlier);
  uint64_t globals = 0, skipped = 0;
  for (size_t i = 0; i < counters->files.count; i++) {
    const irv_file_verdict *verdict = &counters->files.items[i];
    globals += verdict->global != NULL;
    skipped += !verdict->global && !verdict->function;
  }
  if (globals)
    irv_buffer_printf(&out, "; %" PRIu64 " change%s outside function bodies", globals,
                      irv_plural(globals));
  if (skipped)
    irv_buffer_printf(&out, "; %" PRIu64 " input%s skipped", skipped, irv_plural(skipped));
  return irv_buffer_take(&out);
}

const char *irv_kind_in_words(irv_finding_kind kind) {
  static const char *const words[IRV_NUM_FINDING_KINDS] = {
      [IRV_FINDING_WRONG] = "wrong code",
      [IRV_FINDING_SUSPECT] = "possibly wrong code",
      [IRV_FINDING_CODEGEN] = "wrong machine code",
      [IRV_FINDING_CRASH] = "a crash",
      [IRV_FINDING_HANG] = "a hang",
      [IRV_FINDING_INVALID] = "invalid IR",
      [IRV_FINDING_UNSTABLE] = "nondeterministic output",
      [IRV_FINDING_DEBUG_VALUE] = "a wrong debug value",
      [IRV_FINDING_DEBUG_LOC] = "a lost debug location",
      [IRV_FINDING_METADATA] = "mishandled metadata",
      [IRV_FINDING_INVARIANT] = "a broken invariant",
      [IRV_FINDING_UNDEFINED] = "undefined behaviour",
      [IRV_FINDING_INTERNAL] = "a fault of irvet's own"};
  return words[kind] ? words[kind] : irv_finding_kind_name(kind);
}

char *irv_finding_title(const irv_finding *finding) {
  const char *kind = irv_finding_kind_name(finding->kind);
  // The message of a loss quotes instructions with all their metadata.
  if (irv_is_of_metadata(finding->kind)) return irv_format("%s: %s", kind, finding->signature);
  const bool signature_says_more = !finding->global && (finding->kind == IRV_FINDING_WRONG ||
                                                        finding->kind == IRV_FINDING_SUSPECT ||
                                                        finding->kind == IRV_FINDING_CODEGEN);
  return signature_says_more ? irv_format("%s: %s (%s)", kind, finding->message, finding->signature)
                             : irv_format("%s: %s", kind, finding->message);
}

char *irv_finding_place(const irv_finding *finding) {
  const char *path = finding->origin.path, *source = finding->source_file;
  if (finding->origin.job != IRV_JOB_FILE || !path) return irv_strdup("");
  irv_buffer out = {0};
  if (finding->function) irv_buffer_printf(&out, "@%s in ", finding->function);
  irv_buffer_puts(&out, path);
  if (source && strcmp(source, path) != 0) irv_buffer_printf(&out, " (from %s)", source);
  return irv_buffer_take(&out);
}

char *irv_file_verdict_place(const irv_file_verdict *verdict) {
  irv_buffer out = {0};
  irv_buffer_puts(&out, verdict->file ? verdict->file : "");
  if (verdict->function) irv_buffer_printf(&out, ": @%s", verdict->function);
  if (verdict->run) irv_buffer_printf(&out, " [%s]", verdict->run);
  return irv_buffer_take(&out);
}

char *irv_verdict_detail(irv_verdict verdict, const char *reason, uint64_t runs,
                         const irv_coverage *coverage) {
  irv_buffer out = {0};
  if (verdict == IRV_VERDICT_TESTED && runs)
    irv_buffer_printf(&out, "%" PRIu64 " defined runs agree", runs);
  if ((verdict == IRV_VERDICT_TESTED || verdict == IRV_VERDICT_BOUNDED) &&
      coverage->changed_blocks) {
    irv_buffer_printf(&out, "%s%u of %u changed blocks reached", out.size ? ", " : "",
                      coverage->reached, coverage->changed_blocks);
    if (coverage->runs_discarded)
      irv_buffer_printf(&out, ", %" PRIu64 " runs discarded", coverage->runs_discarded);
  }
  if (reason) irv_buffer_printf(&out, "%s%s", out.size ? "; " : "", reason);
  return irv_buffer_take(&out);
}

const char *irv_vacuous_reason(irv_verdict verdict) {
  return verdict == IRV_VERDICT_PROVED
             ? "the source is undefined on every input, so that any target refines it"
             : "the source is undefined on every input that was tried";
}
