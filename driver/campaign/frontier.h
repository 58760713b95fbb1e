// A gate's search outward from its files. A patch's mistake is mostly next door to its tests, so
// every single edit of them comes first. Then the mutants on which the subject fired are edited
// further, and those on which it did not are edited in search of where it fires again.
#pragma once

#include "corpus/store/store.h"
#include "driver/campaign/task.h"
#include "ir/support/rng.h"

// A module whose neighbours are to be tried.
typedef struct irv_frontier_entry {
  irv_sample sample;
  unsigned depth;      // the edits between its functions and the gate's files
  uint64_t next, size; // of its single edits, if all are tried; the size of what is unusable is 0
} irv_frontier_entry;

typedef IRV_VEC(irv_frontier_entry) irv_frontier_entries;

enum { IRV_NUM_FRONTIER_LISTS = 5 };

// A zeroed one is empty.
typedef struct irv_frontier {
  irv_frontier_entries lists[IRV_NUM_FRONTIER_LISTS];
  size_t turn, rounds; // of the files, and of the other lists
  size_t layouts;      // how many batches have been given a data layout in turn
  uint64_t near_cases,
      other_cases; // planned so far, by this and otherwise; the planner counts them
} irv_frontier;

// Takes in a report on any task, and stores the mutants that are to be edited further. If it cannot
// write, `error` says so.
void irv_frontier_record(irv_frontier *frontier, irv_store *store, const irv_task *task,
                         const irv_task_report *report, irv_buffer *error);

// Fills in a task to mutate, and may lower its count. Returns false, with the task as it was, if
// there is nothing near the files to try, or other cases are due.
bool irv_frontier_plan(irv_frontier *frontier, irv_rng *rng, irv_task *task);

// Forgets a module that cannot be used.
void irv_frontier_forget(irv_frontier *frontier, const char *path);

// Releases what it holds.
void irv_frontier_free(irv_frontier *frontier);
