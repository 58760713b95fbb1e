// A crew of worker processes that take tasks from one coordinator. Tasks and messages are JSON. A
// worker that dies, spins or swells is replaced, and costs only its task.
#pragma once

#include "corpus/store/json.h"

// A worker's own end of the crew.
typedef struct irv_hand irv_hand;

// Sends the coordinator a message about the present task, and releases it.
void irv_hand_send(irv_hand *hand, json_t *message);

// Notes how far the task has come. The note outlives a crash, and shows that the worker is alive.
void irv_hand_mark(irv_hand *hand, uint64_t mark);

// The mark of a task that has made none.
#define IRV_NO_MARK UINT64_MAX

// Why a task will not be done.
typedef struct irv_mishap {
  uint64_t mark;
  const char *how; // what befell the worker; NULL if the whole crew was stopped
  bool crashed;    // a fault of irvet's, rather than a limit or a kill from outside
} irv_mishap;

typedef struct irv_crew {
  unsigned size;
  double patience; // the CPU seconds that a worker itself may use between two marks
  void *data;      // each worker has its own copy, as it was when the worker started
  // In a worker: does one task.
  void (*work)(void *data, irv_hand *hand, const json_t *task);
  // In a worker that is told to leave: ends the children that it keeps. It may be NULL.
  void (*rest)(void *data);
  // The rest is called in the coordinator. Returns a new task, or NULL if there is none for now.
  json_t *(*next)(void *data);
  // Takes a message from the worker on `task`; NULL says that the task is done.
  void (*hear)(void *data, json_t *task, const json_t *message);
  // Learns that `task` will not be done.
  void (*lose)(void *data, json_t *task, const irv_mishap *mishap);
  // Is called several times a second, and returns whether to go on. It may be NULL.
  bool (*tick)(void *data);
} irv_crew;

typedef enum irv_crew_end {
  IRV_CREW_DONE,        // no task is left
  IRV_CREW_STOPPED,     // by `tick`
  IRV_CREW_INTERRUPTED, // by Ctrl-C or SIGTERM
  IRV_CREW_FAILED,      // no worker could be started; `error` says why
} irv_crew_end;

// Returns a `patience` that suits an oracle with this time limit.
static inline double irv_crew_patience(double solver_seconds) { return 3 * solver_seconds + 20; }

// Runs tasks until one of those ends. No worker is left.
irv_crew_end irv_crew_run(const irv_crew *crew, irv_buffer *error);
