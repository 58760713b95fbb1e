// Chooses a number of the input to suit the use that it is about to be put to. A number is chosen
// only when a load or a call first asks for it, so the uses of that instruction can be looked at,
// and what has worked for it in earlier runs can be tried again.
#pragma once

#include "ir/core/inst.h"
#include "ir/support/map.h"
#include "ir/support/rng.h"
#include "ir/support/vec.h"

enum { IRV_MAX_SUITED = 16 };

// What is known to suit one instruction.
typedef struct irv_suited_numbers {
  uint64_t numbers[IRV_MAX_SUITED];
  uint32_t count;   // of those ever added; later ones replace the first
  bool is_delicate; // other numbers are likely to make the source undefined
  bool is_divisor;  // a long loop is undefined unless it is never 0
} irv_suited_numbers;

// A zeroed one knows nothing.
typedef struct irv_lookahead {
  irv_map places; // of an instruction in `known`, plus 1
  IRV_VEC(irv_suited_numbers) known;
} irv_lookahead;

// Mostly stores a number that suits `reader`, if any is known to. Returns whether it did.
bool irv_look_ahead(irv_lookahead *lookahead, const irv_value *reader, irv_rng *rng,
                    uint64_t *number);

// Notes a number that led somewhere new or, with `is_repair`, that made the source defined.
void irv_learn_number(irv_lookahead *lookahead, const irv_value *reader, uint64_t number,
                      bool is_repair);

// Releases the storage, and forgets all.
void irv_lookahead_free(irv_lookahead *lookahead);
