// What irvet and the library that it preloads into a build, or into a program's run, agree on.
#pragma once

#include <stdint.h>

// In a build's environment: irvet's own path, and the folder of the watch.
#define IRV_SELF_VARIABLE "IRVET_SELF"
#define IRV_WATCH_VARIABLE "IRVET_WATCH"
// Set by the library for the children of clang's driver: the file that the driver writes.
#define IRV_PRODUCT_VARIABLE "IRVET_PRODUCT"
// The library runs `irvet IRV_WATCHED_CALL PROGRAM ARGUMENT...` in the place of a compiler.
#define IRV_WATCHED_CALL "--watched-call"

// In a run's environment: how many calls go to a function's second version, and the file in which
// the last of those is to be recorded.
#define IRV_CALLS_VARIABLE "IRVET_CALLS"
#define IRV_RECORD_VARIABLE "IRVET_RECORD"
// An instrumented function calls this with its arguments and the globals' addresses, each followed
// by their count as in a header, and learns whether to use the second version.
#define IRV_HOOK_NAME "irvet_on_call"

// A recording is this header, the bytes of the arguments, the address of each global, and then
// regions of memory, each a header and its bytes.
typedef struct irv_recording_header {
  uint64_t argument_bytes;
  uint64_t num_globals;
} irv_recording_header;

typedef struct irv_region_header {
  uint64_t address;
  uint64_t size;
} irv_region_header;
