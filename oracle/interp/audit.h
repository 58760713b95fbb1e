// The promises and preconditions that ordinary runs take on trust. A checked run looks at them, and
// notes an approximation where one may be broken. No input is called wrong before its source has
// had one.
#pragma once

#include "oracle/interp/machine.h"

// Looks at what the program's globals claim, as a source starts.
void irv_audit_globals(irv_machine *machine);

// Looks at an op of the newest frame that is about to execute.
void irv_audit_op(irv_machine *machine, const irv_op *op);

// Looks at a call that is about to execute, in a source.
void irv_audit_call(irv_machine *machine, const irv_op *call, const irv_function *callee);

// Looks at a call that has returned to the newest frame, before the result's attributes apply.
void irv_audit_result(irv_machine *machine, const irv_op *call, const irv_function *callee);

// Looks at what a function was given and is about to give back, in a source.
void irv_audit_return(irv_machine *machine, const irv_op *ret);

// Says whether a run is one whose promises are looked at.
static inline bool irv_is_audited(const irv_machine *machine) {
  return machine->policy.checked && !machine->setting.is_target;
}
