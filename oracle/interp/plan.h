// The steps of irv_plan_op(). Those that return text return the name of what is not modelled, or
// NULL.
#pragma once

#include "oracle/interp/program.h"
#include "oracle/model/attributes.h"

// Plans a call or invoke.
const char *irv_plan_call(irv_program *program, const irv_function *function, irv_op *op);

// Plans the operation `code`, called `name`, which works lane by lane on the first `count`
// operands.
const char *irv_plan_lanes(irv_program *program, const irv_function *function, irv_op *op,
                           uint16_t code, uint32_t count, const char *name);

// Completes an op's scalar operation with what its function and metadata say.
const char *irv_check_scalar(irv_program *program, const irv_function *function, irv_op *op,
                             const char *name);

// Makes an op execute its scalar operation directly.
void irv_use_lanes(irv_op *op);
