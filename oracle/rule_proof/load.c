#include "oracle/rule_proof/load.h"

#include "oracle/rule_proof/prove.h"

static bool read_files(irv_rule_set *set, const char *const *paths, size_t count,
                       irv_buffer *messages) {
  for (size_t i = 0; i < count; i++) {
    irv_diagnostic diagnostic;
    if (irv_rules_parse_file(set, paths[i], &diagnostic)) continue;
    irv_diagnostic_write(messages, &diagnostic);
    return false;
  }
  for (size_t i = 0; i < set->rules.count; i++) {
    const irv_rule *rule = set->rules.items[i];
    if (!rule->unsupported && !rule->unrunnable) continue;
    irv_buffer_printf(messages, "%s:%u: error: the rule cannot be run: %s%s\n", rule->file,
                      rule->line, rule->unsupported ? "unsupported: " : "",
                      rule->unsupported ? rule->unsupported : rule->unrunnable);
    return false;
  }
  return true;
}

irv_rules_status irv_rules_load(irv_rule_set *set, const char *const *paths, size_t count,
                                irv_buffer *messages) {
  if (!read_files(set, paths, count, messages)) return IRV_RULES_UNUSABLE;
  irv_rules_status status = IRV_RULES_OK;
  irv_prover *prover = irv_prover_create();
  for (size_t i = 0; i < set->rules.count; i++) {
    irv_rule *rule = set->rules.items[i];
    irv_proof proof =
        irv_prove(prover, rule, &(irv_prove_options){IRV_PROVE_SECONDS, .go_on = true});
    if (proof.verdict == IRV_VERDICT_WRONG) status = IRV_RULES_WRONG;
    if (proof.verdict != IRV_VERDICT_PROVED || proof.vacuous)
      irv_proof_describe(rule, &proof, messages);
    if (proof.unproved.count) {
      irv_buffer_puts(messages,
                      proof.proved.count ? "  it will run only at " : "  it will not run");
      irv_typings_describe(rule, &proof.proved, messages);
      irv_buffer_putc(messages, '\n');
    }
    rule->withheld = proof.unproved;
    proof.unproved = (irv_rule_typings){0};
    irv_proof_free(&proof);
  }
  irv_prover_destroy(prover);
  irv_rules_add_shipped(set);
  return status;
}
