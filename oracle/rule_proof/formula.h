// One rule at one typing, as terms.
#pragma once

#include "ir/passes/rules/rule.h"
#include "oracle/term/walk.h"

// What the rule is given for one of its registers.
typedef struct irv_rule_input {
  irv_term poison;
  irv_term is_undef; // wholly
  // Each use sees one of these. There are several only for an input that may be undef and that the
  // target uses more than once: what else it might be cannot help the target.
  irv_term_list values;
} irv_rule_input;

typedef struct irv_rule_formula {
  irv_terms *graph;
  irv_term precondition;
  irv_term defined;      // that, and the source has no undefined behaviour
  irv_term refuted;      // that, and the target does what the source does not allow
  irv_term_list choices; // the source's: the rule is wrong only if it is refuted for all of them
  bool reuses_input;     // the target uses one more than once
  bool too_large;        // undef made the rule grow past a limit, and the terms mean nothing
  irv_term constants[IRV_RULE_MAX_NODES];
  irv_rule_input inputs[IRV_RULE_MAX_NODES];
} irv_rule_formula;

// What an input may be, besides one value or poison.
typedef enum irv_rule_undef {
  IRV_UNDEF_NEVER,
  IRV_UNDEF_WHOLLY, // any value at each use
  IRV_UNDEF_PARTLY, // any of some set of values, as `select undef, 1, 2` is
} irv_rule_undef;

// Returns the formula.
irv_rule_formula *irv_rule_encode(irv_context *context, const irv_rule *rule,
                                  irv_rule_typing typing, irv_rule_undef undef);

void irv_rule_formula_free(irv_rule_formula *formula);
