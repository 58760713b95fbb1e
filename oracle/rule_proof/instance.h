// A rule's counterexample, turned into two functions so that the interpreter can confirm it.
#pragma once

#include "oracle/refine.h"
#include "oracle/rule_proof/formula.h"
#include "oracle/term/model.h"

// Judges the rule on the constants and inputs of `model`. The result's counterexample, if the
// verdict is wrong, starts with those.
irv_refine_result irv_rule_confirm(irv_oracle *oracle, irv_context *context, const irv_rule *rule,
                                   irv_rule_typing typing, const irv_rule_formula *formula,
                                   irv_model *model);
