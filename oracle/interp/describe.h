// A run's values and ending, in words. Every function appends to `out`.
#pragma once

#include "oracle/interp/machine.h"

// Writes a value that is in the run's terms: "-1", "<0x1234 (4660), poison>", "@g+4".
void irv_describe_value(irv_buffer *out, irv_machine *machine, const irv_type *type,
                        const irv_word *words);

// Writes the name of an object: "@g", "%slot" or "B1".
void irv_describe_object(irv_buffer *out, const irv_object *object);

// Writes bytes that are in the run's terms, with a space before each.
void irv_describe_bytes(irv_buffer *out, irv_machine *machine, const irv_byte *bytes, size_t size);

// Writes lines, with `indent` before each, on where poison was made. Origin 0 gives none.
void irv_describe_origin(irv_buffer *out, const irv_machine *machine, uint32_t origin,
                         const char *indent);

// Writes lines on how the run ended, and why.
void irv_describe_end(irv_buffer *out, irv_machine *machine, const irv_function *function,
                      const char *indent);

// How many values at each end of a run are usually shown.
enum { IRV_TRACE_ENDS = 30 };

// Writes a line for each value of a checked run; of a long one, for the first and last `ends`.
void irv_describe_trace(irv_buffer *out, irv_machine *machine, size_t ends, const char *indent);
