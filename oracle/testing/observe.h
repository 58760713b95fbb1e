// Runs of a loaded pair, for a check that looks at more than their results.
#pragma once

#include "oracle/interp/machine.h"
#include "oracle/testing/tester.h"

// Is given each op of a run, which it passes to irv_execute().
typedef void irv_observer(void *data, irv_machine *machine, const irv_op *op);

// Makes the tester's input the one that `number` and the seed give. It has no poison or undef.
void irv_tester_draw_input(irv_tester *tester, uint32_t number);

// Runs one side on that input, with unknown bits in place of its choices. Returns whether the run
// is defined, has ended, and stands for every run of that side. Adds its steps to `steps`.
bool irv_tester_observe(irv_tester *tester, bool is_target, irv_observer *observer, void *data,
                        uint64_t *steps);

// After both sides have been observed: says whether the source keeps all its promises on that
// input, and the target does as it does and gets the same from its callees. If so, appends the
// input and both runs, for a person to read.
bool irv_tester_explain_agreement(irv_tester *tester, irv_buffer *out);
