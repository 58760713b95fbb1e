// The steps that the solver has proved in one run, so that an equal one is not proved again, in any
// function or worker.
#pragma once

#include "ir/core/function.h"

typedef struct irv_proved_steps irv_proved_steps;

// Returns an empty set, which is shared with the processes that are forked later.
irv_proved_steps *irv_proved_steps_create(void);

// Releases a set, which may be NULL.
void irv_proved_steps_destroy(irv_proved_steps *set);

// Says whether the set has a step that differs from this one in the function's name at most, and
// reaches the same globals. A set that is NULL has none.
bool irv_proved_steps_has(const irv_proved_steps *set, const irv_function *before,
                          const irv_function *after);

// Adds a step, unless the set is NULL or full, or the step's proof may rest on the whole module.
void irv_proved_steps_add(irv_proved_steps *set, const irv_function *before,
                          const irv_function *after);
