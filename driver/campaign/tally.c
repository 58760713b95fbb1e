#include "driver/campaign/tally.h"

void irv_tally_verdict(irv_tally *tally, const irv_refine_result *result, bool changed) {
  tally->functions++;
  if (!result) return;
  const irv_verdict verdict = result->verdict;
  tally->changed += changed;
  tally->vacuous += result->vacuous;
  tally->verdicts[verdict]++;
  tally->verdicts_on_changed[verdict] += changed;
  tally->judged += changed && !result->vacuous && verdict != IRV_VERDICT_UNKNOWN &&
                   verdict != IRV_VERDICT_UNSUPPORTED;
  if (verdict != IRV_VERDICT_UNSUPPORTED || !result->reason) return;
  if (!tally->unsupported) tally->unsupported = json_object();
  irv_json_count(tally->unsupported, result->reason, 1);
}

void irv_tally_shape(irv_tally *tally, const irv_shape *shape) {
  for (size_t i = 0; i < shape->removed.count; i++) {
    const irv_operation *operation = &shape->removed.items[i].inst->op;
    tally->opcodes[operation->code]++;
    for (irv_flags rest = operation->flags; rest; rest &= rest - 1)
      tally->flags[__builtin_ctz(rest)]++;
  }
}

static void add(json_t *counters, const char *group, const char *key, uint64_t amount) {
  if (amount) irv_json_count(group ? irv_json_child(counters, group) : counters, key, amount);
}

void irv_tally_drain(irv_tally *tally, json_t *counters) {
#define X(name, spelling) spelling,
  static const char *const cost_names[] = {IRV_COST_TABLE(X)};
#undef X
  add(counters, NULL, "functions", tally->functions);
  add(counters, NULL, "changed", tally->changed);
  add(counters, NULL, "judged", tally->judged);
  add(counters, NULL, "vacuous", tally->vacuous);
  add(counters, NULL, "shapes", tally->shapes);
  add(counters, NULL, "solver_calls", tally->solver_calls);
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++) {
    add(counters, "verdicts", irv_verdict_name((irv_verdict)i), tally->verdicts[i]);
    add(counters, "verdicts_on_changed", irv_verdict_name((irv_verdict)i),
        tally->verdicts_on_changed[i]);
  }
  for (unsigned i = 0; i < IRV_NUM_OPCODES; i++)
    add(counters, "opcodes_changed", irv_opcodes[i].name, tally->opcodes[i]);
  for (unsigned i = 0; i < IRV_NUM_FLAGS; i++)
    add(counters, "flags_changed", irv_flag_name((irv_flag)(1 << i)), tally->flags[i]);
  for (unsigned i = 0; i < IRV_NUM_PROFILES; i++) {
    add(counters, "functions_by_profile", irv_profile_name((irv_profile)i),
        tally->profile_functions[i]);
    add(counters, "changed_by_profile", irv_profile_name((irv_profile)i),
        tally->profile_changed[i]);
  }
  for (unsigned i = 0; i < IRV_NUM_COSTS; i++)
    json_object_set_new(irv_json_child(counters, "cpu_seconds"), cost_names[i],
                        json_real(tally->seconds[i]));
  if (tally->unsupported) json_object_set_new(counters, "unsupported", tally->unsupported);
  *tally = (irv_tally){0};
}
