// What a location holds at one moment of a run.
#pragma once

#include "oracle/debug_values/variables.h"
#include "oracle/interp/memory.h"

// A byte of a variable. A zeroed one may be anything.
typedef struct irv_debug_byte {
  uint8_t bits, known; // a bit that is not known is 0 in `bits`
  bool is_unassigned;  // nothing has been put there yet, or the variable is gone
} irv_debug_byte;

#define IRV_UNASSIGNED_BYTE ((irv_debug_byte){.is_unassigned = true})

// A call in progress.
typedef struct irv_debug_frame {
  irv_debug_function *function;
  const irv_word *words;
  uint64_t key; // of the calls that led to it
} irv_debug_frame;

// The bytes that an evaluation has read, if they are one range of one object.
typedef struct irv_read_range {
  const irv_object *object; // NULL if they are not
  uint64_t address;
} irv_read_range;

// Stores a location's `num_bytes` bytes, in memory order. It changes nothing that the run can see.
// Poison, undef and an address that is this side's own choice are not known.
irv_read_range irv_evaluate_location(irv_machine *machine, const irv_debug_frame *frame,
                                     const irv_debug_location *location, irv_debug_byte *out);

// Says whether two bytes may be the same.
static inline bool irv_bytes_agree(irv_debug_byte a, irv_debug_byte b) {
  return !((a.bits ^ b.bits) & a.known & b.known);
}
