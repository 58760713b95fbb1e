// One run of the interpreter, as a request that has the machine do the same, and the reply that the
// machine must give. Objects lie at the addresses that the interpreter chose, and stubs do what its
// unknown callees did.
#pragma once

#include "driver/native/machine.h"
#include "oracle/interp/machine.h"

// Where a linked harness has things.
typedef struct irv_addresses {
  const irv_native_machine *machine;
  bool is_big_endian;
  uint32_t values, saved;
  irv_map globals, drivers; // by name
} irv_addresses;

typedef enum irv_part_kind {
  IRV_PART_EVENT,         // any one byte, since a reply ends at an event that is not expected
  IRV_PART_ARGUMENTS,     // of a stub
  IRV_PART_PASSED_MEMORY, // on the stack, behind one of those; `address` is the offset from it
  IRV_PART_RESULT,
  IRV_PART_MEMORY,
  IRV_PART_SAVED, // what the caller kept in registers and on its stack
} irv_part_kind;

typedef struct irv_reply_part {
  irv_part_kind kind;
  uint32_t address, size;
  const irv_function *callee; // of the event that it belongs to, or NULL at the end
} irv_reply_part;

// A zeroed one is empty.
typedef struct irv_transcript {
  irv_buffer request;
  irv_buffer reply, mask; // only the bits of the mask are certain
  IRV_VEC(irv_reply_part) parts;
} irv_transcript;

// Fills an empty transcript from the interpreter's last run, which was of `function` and left its
// choices unknown. Returns NULL, or why the machine cannot repeat that run.
const char *irv_transcribe(irv_transcript *transcript, irv_machine *interpreter,
                           const irv_function *function, const irv_addresses *addresses);

// Makes a transcript allow another run on the same input too. Returns false if no one request
// serves both.
bool irv_transcript_merge(irv_transcript *transcript, const irv_transcript *other);

// Releases the storage and leaves the transcript empty.
void irv_transcript_free(irv_transcript *transcript);

// Returns the number that `size` bytes hold.
uint64_t irv_number_at(const char *bytes, size_t size, bool is_big_endian);

// Appends a number as `size` bytes, 8 at most.
void irv_put_number(irv_buffer *out, uint64_t number, size_t size, bool is_big_endian);
