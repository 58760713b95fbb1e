// A counterexample as a value: the whole input on which a target differed from its source, and what
// the source's named values were. It refers to no IR, so it can be stored, and tried again on the
// same pair read anew or on a reduced one. Arguments, globals and instructions are found by name,
// and whatever is not found is chosen afresh.
#pragma once

#include "ir/core/value.h"
#include "ir/support/buffer.h"

typedef struct irv_counterexample irv_counterexample;

// Returns a copy. NULL gives NULL.
irv_counterexample *irv_counterexample_copy(const irv_counterexample *counterexample);

// Frees a counterexample. NULL is allowed.
void irv_counterexample_free(irv_counterexample *counterexample);

// Appends lines of ASCII, which start with the format's version and end with a checksum.
void irv_counterexample_write(irv_buffer *out, const irv_counterexample *counterexample);

// Returns the counterexample that `text` spells. If it is NULL, damaged or of a later version,
// returns NULL and appends the reason to `error`, which may be NULL.
irv_counterexample *irv_counterexample_read(const char *text, irv_buffer *error);

// Returns the constant that the source's argument or instruction with the name and type of `value`
// first had, in the context of `value`. Returns NULL if it had none, or one that holds a pointer.
irv_value *irv_counterexample_value(const irv_counterexample *counterexample,
                                    const irv_value *value);
