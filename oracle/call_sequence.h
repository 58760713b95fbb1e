// A private variable starts from its initialiser, and only earlier calls into the module give it
// other contents. So a function that reads one is also tested after such calls.
#pragma once

#include "ir/core/function.h"

// Two functions that make the same calls, one in each module.
typedef struct irv_call_sequence {
  irv_function *source, *target;
} irv_call_sequence;

// Adds a function to each of two modules. It may call, as its arguments say, the functions that can
// change a private variable of `source`'s, and then returns what `source` or `target` does.
// With `only_reached`, it leaves out those that `source` does not lead to. Returns false, and adds
// nothing, if there are none.
bool irv_call_sequence_add(irv_call_sequence *sequence, const irv_function *source,
                           const irv_function *target, bool only_reached);

// Takes the two out of their modules, which are then as they were.
void irv_call_sequence_erase(irv_call_sequence *sequence);
