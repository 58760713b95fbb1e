// What makes a counted campaign repeat. Each batch and each triage is a turn. Workers do the open
// turns in any order, but what they report is held until all earlier turns have closed, and a turn
// is planned only when another closes. So each plan follows from the same results, whatever the
// number of workers and their pace.
#pragma once

#include "driver/campaign/backlog.h"
#include "driver/campaign/schedule.h"

typedef struct irv_turns {
  irv_schedule *schedule;
  irv_backlog *backlog;
  irv_novelty novelty;
  // The oldest first. Each has its "task" as planned and the "reports" on it; a triage has a
  // "stage" too.
  json_t *open;
  json_t *early;             // its keys are the IDs that irv_turns_store_early() has added
  uint64_t planned;          // in this sitting, which numbers them
  uint64_t batches, triages; // that have closed
  size_t lookalikes_while_fuzzing;
} irv_turns;

// Takes in a worker's message on a task.
typedef void irv_turn_taker(void *data, const json_t *task, const json_t *message);

// Carries on from where the schedule does. Returns false if it cannot use the folder. The turns
// must be freed either way.
bool irv_turns_init(irv_turns *turns, irv_schedule *schedule, irv_backlog *backlog,
                    irv_buffer *error);

// Releases what they hold.
void irv_turns_free(irv_turns *turns);

// Returns a task of an open turn, or NULL if there is none for now.
json_t *irv_turns_next(irv_turns *turns);

// Keeps a message on a task until its turn closes. NULL says that the task has ended.
void irv_turns_hold(irv_turns *turns, const json_t *task, const json_t *message);

// Closes each turn that has ended and waits for no other, and plans more. Returns whether any did.
bool irv_turns_advance(irv_turns *turns, irv_turn_taker *take, void *data);

// Gives up the order: hands over all that is held, and leaves no turn open.
void irv_turns_abandon(irv_turns *turns, irv_turn_taker *take, void *data);

// For a run that stops with turns open: stores the findings that they hold. The run that carries on
// takes them out again. Returns false if it cannot write.
bool irv_turns_store_early(const irv_turns *turns, irv_buffer *error);

// Adds to what irv_schedule_save() has just noted. Open turns will be done again whole.
void irv_turns_save(const irv_turns *turns);
