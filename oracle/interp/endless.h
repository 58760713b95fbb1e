// Runs that never end, though their whole state does not come round, or takes too long to.
#pragma once

#include "oracle/interp/machine.h"

// Ends a run that is about to execute `run.next`, if it can show that the run goes round one loop
// of integer arithmetic for ever. Returns whether it did.
bool irv_stop_if_endless(irv_machine *machine);

// Ends a run whose newest call is just like one that is in progress, with memory unchanged.
void irv_watch_for_endless_recursion(irv_machine *machine);

// Says whether a run that is out of fuel stands where no path leads out of its function.
bool irv_machine_is_trapped(const irv_machine *machine);

// Says whether a loop that llvm.loop.mustprogress obliges to end may hold an op of a frame.
bool irv_may_be_in_finite_loop(const irv_frame *frame, const irv_op *op);
