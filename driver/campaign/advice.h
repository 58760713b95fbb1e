// Advice to a patch's author: usual forms of a test on which the pass does not fire, though it does
// on the test. It is a note, and never a failure.
#pragma once

#include "driver/campaign/task.h"

// What each of the gate's files has been told, as its batches end. A zeroed one is empty.
typedef struct irv_advice_entry {
  char *file;
  irv_named_texts forms; // by function: a list for people
} irv_advice_entry;

typedef IRV_VEC(irv_advice_entry) irv_advice;

// Takes in the forms that a report lists.
void irv_advice_add(irv_advice *advice, const irv_task *task, const irv_task_report *report);

// Adds a note for each of the first few functions that the subject changed, and releases the
// advice.
void irv_advice_give(irv_advice *advice, irv_counters *counters);
