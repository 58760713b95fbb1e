// The promises and preconditions that ordinary runs take on trust, and a checked run looks at. A
// source that may break one is discarded, so no input is called wrong before its source has had
// such a run. A target that certainly breaks one is undefined.
#pragma once

#include "ir/core/release.h"
#include "oracle/interp/machine.h"

// Looks at what the program's globals claim, as a source starts.
void irv_audit_globals(irv_machine *machine);

// Looks at an op of the newest frame that is about to execute.
void irv_audit_op(irv_machine *machine, const irv_op *op);

// Looks at a call that is about to execute.
void irv_audit_call(irv_machine *machine, const irv_op *call, const irv_function *callee);

// Looks at a call that has returned to the newest frame, before the result's attributes apply.
void irv_audit_result(irv_machine *machine, const irv_op *call, const irv_function *callee);

// Looks at what a function was given and is about to give back.
void irv_audit_return(irv_machine *machine, const irv_op *ret);

// Looks at a comparison of two pointers.
void irv_audit_comparison(irv_machine *machine, const irv_word *a, const irv_word *b);

// Says whether memory other than its own, and perhaps than the stack, holds a pointer to an object.
bool irv_is_held_elsewhere(irv_machine *machine, const irv_object *object, bool counts_stack);

// Says whether a run is one whose promises are looked at.
static inline bool irv_is_audited(const irv_machine *machine) { return machine->policy.checked; }

// Notes a promise that a source may break. An audited target is undefined if it `certainly` does.
static inline void irv_break_promise(irv_machine *machine, irv_approximation approximation,
                                     bool certainly, const char *why) {
  if (!machine->setting.is_target) {
    irv_approximate(machine, approximation);
  } else if (certainly && irv_is_audited(machine) && irv_running(machine)) {
    machine->run.breaks_captures = approximation == IRV_APPROX_CAPTURES;
    machine->run.breaks_initializes = approximation == IRV_APPROX_INITIALIZES;
    irv_undefined(machine, why);
  }
}

// Says whether the source's run has looked at the address of a target's pointer too. If not, the
// target's behaviour does not depend on it, as with a vectoriser's test for overlap.
bool irv_source_has_inspected(const irv_machine *target, const irv_word *pointer);

// Says whether the subject's release is `release` or a later one.
static inline bool irv_is_since(const irv_machine *machine, unsigned release) {
  return machine->program->rules.release >= release;
}
