// A model: a value for every variable and a table for every function. What is not set is 0.
#pragma once

#include "oracle/term/term.h"

typedef struct irv_model irv_model;

// Returns a model in which all is 0. It must not outlive the graph.
irv_model *irv_model_new(irv_terms *graph);

// Releases a model, which may be NULL.
void irv_model_free(irv_model *model);

// Gives a constant value to a variable, or to a function applied to constants.
void irv_model_set(irv_model *model, irv_term unknown, irv_term value);

// Returns the value of `t`, a constant. Results are cached until the model next changes.
irv_term irv_model_eval(irv_model *model, irv_term t);

// One value that was set.
typedef struct irv_model_entry {
  irv_term unknown;
  irv_term value;
} irv_model_entry;

// Returns what was set, in order, and stores how many.
const irv_model_entry *irv_model_entries(const irv_model *model, size_t *count);

// Returns `t` with the model's values in place of all but the `count` variables in `kept`.
irv_term irv_model_bind(irv_model *model, irv_term t, const irv_term *kept, size_t count);
