// Values as the bytes that hold them in memory.
#pragma once

#include "oracle/interp/machine.h"

#define IRV_UNDEF_BYTE ((irv_byte){.unknown = 0xFF, .state = IRV_UNDEF})
#define IRV_POISON_BYTE ((irv_byte){.unknown = 0xFF, .state = IRV_POISON})

// Returns room for `size` bytes, which the next call reuses.
static inline irv_byte *irv_scratch_bytes(irv_machine *machine, size_t size) {
  IRV_RESERVE(machine->bytes, size + 1);
  return machine->bytes.items;
}

// Stores the bytes that a store of the value writes. Padding is undef.
void irv_encode(irv_machine *machine, const irv_type *type, const irv_word *words, irv_byte *out);

// Stores the value that a load of these bytes gives. It reveals any that are unread.
void irv_decode(irv_machine *machine, const irv_type *type, irv_byte *bytes, irv_word *out);
