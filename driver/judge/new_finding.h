// Making findings of what a subject did. Each function returns a new one.
#pragma once

#include "driver/judge/pair.h"
#include "driver/subject/subject.h"

// Returns a finding against `subject` whose source is `source`. `function` may be NULL.
irv_finding *irv_finding_against(const irv_subject *subject, irv_finding_kind kind,
                                 const char *signature, const char *message,
                                 const irv_module *source, const irv_function *function);

// Returns the finding for a verdict that is wrong, suspect or internal. Its files hold the two
// modules. With no `target`, it is about machine code.
irv_finding *irv_finding_of_verdict(const irv_subject *subject, const irv_pair *pair,
                                    const irv_refine_options *options,
                                    const irv_refine_result *result, const irv_module *source,
                                    const irv_module *target);

// Returns the finding for a change outside function bodies that is wrong or suspect.
irv_finding *irv_finding_of_change(const irv_subject *subject, const irv_module_change *change,
                                   const irv_module *source, const irv_module *target);

// Returns a finding's `symptom` for a kind of difference, or NULL for none. Kinds that one fault
// shows in turn, as its value goes to a result, a store or a call, share one.
const char *irv_symptom_of(irv_difference_kind difference);

// Gives a finding the input, severity and cause of a result.
void irv_finding_take_evidence(irv_finding *finding, const irv_refine_result *result);
