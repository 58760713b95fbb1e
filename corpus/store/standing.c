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

bool irv_is_known(const irv_known *known, const irv_finding *finding) {
  for (size_t i = 0; i < known->findings.count; i++) {
    const irv_finding *old = known->findings.items[i];
    // What failed an earlier run has been seen, whoever is now held to be at fault.
    const bool was_excused = old->departure || old->without_plugin;
    if (old->kind == finding->kind && !strcmp(old->pass, finding->pass) &&
        !strcmp(old->signature, finding->signature) &&
        irv_same_text(old->symptom, finding->symptom) && old->severity <= finding->severity &&
        (!was_excused || !irv_finding_compare(old, finding)))
      return true;
  }
  return false;
}

irv_standing irv_standing_of(const irv_finding *finding, const irv_known *known,
                             const irv_fail_policy *policy) {
  if (irv_is_known(known, finding)) return IRV_STANDING_KNOWN;
  if (finding->departure && !policy->fail_on_departures) return IRV_STANDING_DEPARTURE;
  if (finding->without_plugin) return IRV_STANDING_IN_LLVM;
  if (finding->kind == IRV_FINDING_SUSPECT) return IRV_STANDING_SUSPECT;
  // irvet's own failure left its case unjudged, so no threshold excuses it.
  const bool is_mild = policy->fail_on && finding->severity > policy->fail_on &&
                       finding->kind != IRV_FINDING_INTERNAL;
  return is_mild ? IRV_STANDING_BELOW_THRESHOLD : IRV_STANDING_NEW;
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

bool irv_file_verdict_is_known(const irv_known *known, const irv_file_verdict *verdict) {
  const irv_file_verdicts *seen = &known->summary.counters.files;
  for (size_t i = 0; i < seen->count; i++) {
    const irv_file_verdict *old = &seen->items[i];
    if (old->verdict == verdict->verdict && irv_same_text(old->function, verdict->function) &&
        irv_same_text(old->global, verdict->global) && irv_same_text(old->run, verdict->run) &&
        is_same_file(old->file, verdict->file))
      return true;
  }
  return false;
}
