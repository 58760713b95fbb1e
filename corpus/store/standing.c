#include "corpus/store/standing.h"

#include "ir/support/text.h"

void irv_known_free(irv_known *known) {
  irv_findings_free(&known->findings);
  irv_schema_free(&irv_summary_schema, &known->summary);
}

const char *irv_standing_name(irv_standing standing) {
#define X(name, spelling) spelling,
  static const char *const names[] = {IRV_STANDING_TABLE(X)};
#undef X
  return names[standing];
}

// An earlier run may have signed the whole rewrite, or blamed a pass that shares the faulty code:
// by older rules, or with an opt that cannot be stepped.
static bool is_same_bug(const irv_finding *old, const irv_finding *finding) {
  if (strcmp(old->pass, finding->pass) != 0 && !irv_same_text(old->pass, finding->sharing_pass))
    return false;
  if (finding->folded && irv_same_text(old->folded, finding->folded)) return true;
  if (finding->departure && irv_same_text(old->cause, finding->signature)) return true;
  return (!strcmp(old->signature, finding->signature) ||
          irv_same_text(old->signature, finding->whole_signature)) &&
         irv_same_text(old->symptom, finding->symptom);
}

const irv_finding *irv_known_as(const irv_known *known, const irv_finding *finding) {
  for (size_t i = 0; i < known->findings.count; i++) {
    const irv_finding *old = known->findings.items[i];
    // What failed an earlier run has been seen, whoever is now held to be at fault.
    const bool is_excused_alike = (!old->departure && !old->without_plugin) ||
                                  (irv_same_text(old->departure, finding->departure) &&
                                   old->without_plugin == finding->without_plugin);
    if (old->kind == finding->kind && old->severity <= finding->severity && is_excused_alike &&
        is_same_bug(old, finding))
      return old;
  }
  return NULL;
}

// Says whether triage might yet show a finding to be one of the known.
static bool may_be_known(const irv_known *known, const irv_finding *raw) {
  for (size_t i = 0; !raw->reduced && i < known->findings.count; i++) {
    const irv_finding *old = known->findings.items[i];
    if (old->reduced && old->kind == raw->kind && old->severity <= raw->severity &&
        irv_same_text(old->found_in, raw->pass) &&
        (irv_is_grouped_by_code(raw->kind) ||
         (!strcmp(old->signature, raw->signature) && irv_same_text(old->symptom, raw->symptom))))
      return true;
  }
  return false;
}

irv_standing irv_standing_of(const irv_finding *finding, const irv_known *known,
                             const irv_fail_policy *policy) {
  if (irv_known_as(known, finding)) return IRV_STANDING_KNOWN;
  if (finding->departure && !policy->fail_on_departures) return IRV_STANDING_DEPARTURE;
  if (finding->without_plugin) return IRV_STANDING_IN_LLVM;
  if (finding->kind == IRV_FINDING_SUSPECT) return IRV_STANDING_SUSPECT;
  // irvet's own failure left its case unjudged, so no threshold excuses it.
  const bool is_mild = policy->fail_on && finding->severity > policy->fail_on &&
                       finding->kind != IRV_FINDING_INTERNAL;
  if (is_mild) return IRV_STANDING_BELOW_THRESHOLD;
  return may_be_known(known, finding) ? IRV_STANDING_UNREDUCED : IRV_STANDING_NEW;
}

bool irv_verdict_is_open(irv_verdict verdict) {
  return verdict == IRV_VERDICT_SUSPECT || verdict == IRV_VERDICT_UNKNOWN ||
         verdict == IRV_VERDICT_UNSUPPORTED;
}

// One run may name a file from the project's root, and the next by its full path.
static bool is_same_file(const char *a, const char *b) {
  if (!a || !b) return false;
  while (!strncmp(a, "./", 2)) a += 2;
  while (!strncmp(b, "./", 2)) b += 2;
  const size_t size_a = strlen(a), size_b = strlen(b);
  if (size_a < size_b) return is_same_file(b, a);
  const char *end = a + size_a - size_b;
  return !strcmp(end, b) && (end == a || end[-1] == '/');
}

// A RUN line that was skipped is still the same one when lines are added above it.
static const char *cause_in(const char *reason) {
  const char *rest = reason ? irv_after_prefix(reason, "skipped: RUN line ") : NULL;
  return rest ? rest + strspn(rest, "0123456789") : reason;
}

bool irv_file_verdict_is_known(const irv_known *known, const irv_file_verdict *verdict) {
  const irv_file_verdicts *seen = &known->summary.counters.files;
  for (size_t i = 0; i < seen->count; i++) {
    const irv_file_verdict *old = &seen->items[i];
    if (old->verdict == verdict->verdict && irv_same_text(old->function, verdict->function) &&
        irv_same_text(old->global, verdict->global) && irv_same_text(old->run, verdict->run) &&
        is_same_file(old->file, verdict->file) &&
        (verdict->function || irv_same_text(cause_in(old->reason), cause_in(verdict->reason))))
      return true;
  }
  return false;
}
