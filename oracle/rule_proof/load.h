// A user's rules, made ready to run.
#pragma once

#include "ir/passes/rules/rule.h"

typedef enum irv_rules_status {
  IRV_RULES_OK,
  IRV_RULES_WRONG,    // one has a counterexample; the set is still safe to run
  IRV_RULES_UNUSABLE, // a file is unreadable or malformed, or a rule cannot be run
} irv_rules_status;

// Fills an empty set with the rules of the files and then the shipped ones. Each of the former is
// proved, and withheld at the typings where that fails. Whatever the user should be told is
// appended to `messages`, as lines. The caller frees the set in any case.
irv_rules_status irv_rules_load(irv_rule_set *set, const char *const *paths, size_t count,
                                irv_buffer *messages);
