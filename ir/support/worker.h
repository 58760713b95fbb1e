// Long-lived forked children that exchange messages with their parent, and die with it.
#pragma once

#include "ir/support/process.h"

typedef struct irv_worker {
  pid_t pid;   // 0 when it is not running
  int channel; // the parent's end, which may be polled
} irv_worker;

// A worker's whole life. It talks through `channel`.
typedef void irv_worker_main(void *data, int channel);

// Forks a worker that runs `body` and exits. It inherits no open file but the standard streams.
// Returns false, with errno set, if it cannot be started.
bool irv_worker_start(irv_worker *worker, irv_worker_main *body, void *data);

// Ends a worker, if it has not ended, and returns how it did. No output is captured.
irv_process_result irv_worker_stop(irv_worker *worker);

// Tells a worker that no more messages will come, and waits for it to end by itself.
void irv_worker_join(irv_worker *worker);

// Sends one message. Returns false if the other end has gone.
bool irv_channel_send(int channel, const void *bytes, size_t size);

// Waits for one message and puts it in `message`. Returns false if the other end has gone.
bool irv_channel_receive(int channel, irv_buffer *message);

// Returns `size` zeroed bytes that children forked later share with this process, so that what a
// child wrote there outlives its crash.
void *irv_shared_alloc(size_t size);

// Releases what irv_shared_alloc() returned.
void irv_shared_free(void *memory, size_t size);
