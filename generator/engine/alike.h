// Makers of an operation whose operands were made in the same way. A pass takes the common step out
// of the operands and does it once, afterwards; so the operation meets values that it never saw.
#pragma once

#include "generator/engine/demand.h"

// Combines, compares or chooses between the results of any one operation on different operands.
irv_gen_maker irv_gen_parallel;

// Likewise, where the common step is one that passes like to move, such as a shuffle with one mask,
// a cast, or a select on one condition. The two may also meet in a division, a shuffle or a phi.
irv_gen_maker irv_gen_alike;

// Combines two phis of one block, which often have constants on the same edge.
irv_gen_maker irv_gen_of_phis;
