// Proofs in words.
#include "oracle/rule_proof/prove.h"

static void describe_runs(const irv_rule_typings *typings, irv_buffer *out) {
  for (size_t first = 0, last = 0; first < typings->count; first = ++last) {
    while (last + 1 < typings->count &&
           typings->items[last + 1].widths[0] == typings->items[last].widths[0] + 1)
      last++;
    irv_buffer_printf(out, "%si%u", first ? ", " : "", typings->items[first].widths[0]);
    if (last > first) irv_buffer_printf(out, "..i%u", typings->items[last].widths[0]);
  }
}

void irv_typings_describe(const irv_rule *rule, const irv_rule_typings *typings, irv_buffer *out) {
  if (rule->variables == 1) describe_runs(typings, out);
  for (size_t i = 0; rule->variables > 1 && i < typings->count; i++) {
    irv_buffer_puts(out, i ? ", (" : "(");
    for (size_t k = 0; k < rule->variables; k++)
      irv_buffer_printf(out, "%si%u", k ? ", " : "", typings->items[i].widths[k]);
    irv_buffer_putc(out, ')');
  }
}

// Says at which widths a rule was checked.
static void describe_extent(const irv_rule *rule, const irv_proof *proof, irv_buffer *out) {
  if (!rule->variables) return;
  irv_buffer_puts(out, " at ");
  if (rule->variables == 1) {
    describe_runs(&proof->proved, out);
    return;
  }
  irv_rule_typings widths = {0};
  for (unsigned width = 1; width <= IRV_RULE_MAX_WIDTH; width++)
    if (irv_rule_widths(rule) >> (width - 1) & 1)
      IRV_PUSH(widths, (irv_rule_typing){{(uint8_t)width}});
  irv_buffer_printf(out, "all %zu combinations of ", proof->proved.count);
  describe_runs(&widths, out);
  IRV_VEC_FREE(widths);
}

void irv_proof_describe(const irv_rule *rule, const irv_proof *proof, irv_buffer *out) {
  irv_buffer_printf(out, "%s: %s", rule->name, irv_verdict_name(proof->verdict));
  if (proof->reason)
    irv_buffer_printf(out, ": %s", proof->reason);
  else
    describe_extent(rule, proof, out);
  irv_buffer_putc(out, '\n');
  for (const char *line = proof->counterexample; line && *line;) {
    const size_t size = strcspn(line, "\n");
    irv_buffer_printf(out, "  %.*s\n", (int)size, line);
    line += size + (line[size] != 0);
  }
  if (proof->vacuous)
    irv_buffer_printf(out, "  warning: vacuous: %s\n",
                      proof->never_applies ? "nothing satisfies the precondition"
                                           : "the source is always undefined");
  for (size_t i = 0; i < proof->spare_flags.count; i++) {
    const irv_spare_flag spare = proof->spare_flags.items[i];
    irv_buffer_printf(out, "  note: the target's %s could also be %s\n",
                      rule->nodes[spare.node].name, irv_flag_name(spare.flag));
  }
}
