// A pool of worker processes that take tasks from one coordinator. Tasks and messages are structs,
// which cross the pipes as JSON. A worker that dies, spins or swells is replaced, and costs only
// its task.
#pragma once

#include "corpus/store/schema.h"

// One worker of a pool.
typedef struct irv_pool_worker irv_pool_worker;

// In a worker: sends the coordinator a message about the present task.
void irv_worker_send(irv_pool_worker *worker, const void *message);

// In a worker: notes which part of the task it is at. The note outlives a crash, and shows that the
// worker is alive.
void irv_worker_note_position(irv_pool_worker *worker, uint64_t position);

// The position of a worker that is at no particular part.
#define IRV_NO_POSITION UINT64_MAX

// Why a task will not be done.
typedef struct irv_worker_failure {
  uint64_t position;
  const char *how; // what happened to the worker; NULL if the whole pool was stopped
  bool crashed;    // a fault of irvet's, rather than a limit or a kill from outside
} irv_worker_failure;

typedef struct irv_worker_pool {
  unsigned size;
  double stall_seconds; // the CPU time that a worker itself may use between two notes of position
  const irv_schema *task_schema, *message_schema;
  void *data; // each worker has its own copy, as it was when the worker started
  // In a worker: does one task.
  void (*work)(void *data, irv_pool_worker *worker, const void *task);
  // In a worker that is told to exit: ends the children that it keeps. It may be NULL.
  void (*on_exit)(void *data);
  // The rest is called in the coordinator. Returns a new task, or NULL if there is none for now.
  // The task stays the caller's, and must last until it is done or has failed.
  void *(*next_task)(void *data);
  // Takes a message from the worker on `task`. What it leaves in the message is freed.
  void (*on_message)(void *data, void *task, void *message);
  // Learns that `task` is done, or with a `failure`, that it will not be.
  void (*on_end)(void *data, void *task, const irv_worker_failure *failure);
  // Is called several times a second, and returns whether to go on. It may be NULL.
  bool (*on_tick)(void *data);
} irv_worker_pool;

typedef enum irv_workers_end {
  IRV_WORKERS_DONE,        // no task is left
  IRV_WORKERS_STOPPED,     // by `on_tick`
  IRV_WORKERS_INTERRUPTED, // by Ctrl-C or SIGTERM
  IRV_WORKERS_FAILED,      // no worker could be started; `error` says why
} irv_workers_end;

// Returns a `stall_seconds` that suits an oracle that may take so long over one function.
static inline double irv_stall_seconds(double oracle_seconds) { return 3 * oracle_seconds + 20; }

// Runs tasks until one of those ends. No worker is left.
irv_workers_end irv_worker_pool_run(const irv_worker_pool *pool, irv_buffer *error);
