// Child processes that run to their end under limits. A child has its own process group, which is
// killed when the run ends, and it dies with its parent. For long-lived children see worker.h.
#pragma once

#include "ir/support/buffer.h"

#include <sys/types.h>

// Zero is no limit. CPU time and memory count the child's own children too.
typedef struct irv_limits {
  double cpu_seconds;
  double wall_seconds;
  size_t memory_bytes; // resident, plus what it has written
} irv_limits;

typedef enum irv_ending {
  IRV_ENDED_EXIT,        // `code` is its exit status
  IRV_ENDED_SIGNAL,      // `code` is the signal
  IRV_ENDED_TIME,        // killed for its CPU or wall-clock time
  IRV_ENDED_MEMORY,      // killed for its memory
  IRV_ENDED_NOT_STARTED, // `code` is the errno
} irv_ending;

// What a child did. Release it with irv_process_result_free().
typedef struct irv_process_result {
  irv_ending ending;
  int code;
  double cpu_seconds;
  irv_buffer out; // its standard output and error, each NUL-terminated
  irv_buffer err;
} irv_process_result;

// Runs the NULL-terminated `argv`, found on PATH and with no shell, with `input_size` bytes as its
// standard input. `limits` may be NULL.
irv_process_result irv_process_run(const char *const *argv, const void *input, size_t input_size,
                                   const irv_limits *limits);

// Runs `body` in a forked copy of this process, likewise. What it returns is the exit status.
irv_process_result irv_process_call(int (*body)(void *data), void *data, const irv_limits *limits);

// Makes this process, a worker, a fork server until `channel` closes. For each request it forks a
// copy of itself that runs `body` on the request's words, and exits with what that returns.
void irv_process_serve(int channel, int (*body)(void *data, const char *const *argv), void *data);

// Does as irv_process_run(), but has the fork server at the other end of `channel` start the child.
// The server must be a child of this process.
irv_process_result irv_process_request(int channel, const char *const *argv, const void *input,
                                       size_t input_size, const irv_limits *limits);

// Says whether the child exited with status 0.
static inline bool irv_process_succeeded(const irv_process_result *result) {
  return result->ending == IRV_ENDED_EXIT && result->code == 0;
}

// Appends how it ended, to follow the program's name: "exited with status 1".
void irv_process_describe(const irv_process_result *result, irv_buffer *text);

// Releases the captured output.
void irv_process_result_free(irv_process_result *result);

// What a running process and its descendants have used.
typedef struct irv_usage {
  double cpu_seconds;
  size_t memory_bytes;
} irv_usage;

// Returns what `pid` has used so far, with or without its descendants; zeros if it is gone.
irv_usage irv_process_usage(pid_t pid, bool with_descendants);

// In a new child of `parent`: leaves the terminal's process group, so that Ctrl-C reaches only the
// parent, restores default signal handling, and asks for `signal_number` when the parent dies.
void irv_process_detach(pid_t parent, int signal_number);

// Returns the CPU seconds that this process has used, without its children.
double irv_cpu_seconds(void);

// Returns the CPU seconds of its children, ended or running.
double irv_children_cpu_seconds(void);

// Returns seconds on a clock that never steps.
double irv_wall_seconds(void);

// Returns the number of cores that this process may use.
unsigned irv_core_count(void);
