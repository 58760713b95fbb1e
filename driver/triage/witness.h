// The values of a counterexample, by name. They carry over to smaller variants of the function,
// where the same input can be tried at once, however hard it was to find.
#pragma once

#include "driver/judge/pair.h"
#include "ir/support/map.h"

// A zeroed one is empty.
typedef struct irv_witness {
  irv_map values; // from a name to a constant
  struct irv_tester *tester;
} irv_witness;

// Takes the inputs and the source's values from a counterexample's text, in place of any before.
void irv_witness_read(irv_witness *witness, irv_module *module, const char *counterexample);

// Returns the constant that an argument or instruction of this name and type had, or NULL.
irv_value *irv_witness_value(const irv_witness *witness, const irv_value *value);

// Runs a pair on the known values of its arguments. If that shows it wrong, stores the result.
bool irv_witness_refutes(irv_witness *witness, const irv_pair *pair,
                         const irv_refine_options *options, irv_refine_result *result);

// Releases the storage.
void irv_witness_free(irv_witness *witness);
