// Integers of any width, between cells and GMP.
#pragma once

#include "oracle/interp/cell.h"

#include <gmp.h>

// Sets `number` to the integer of `bits` bits that the cells hold, read as signed or not.
void irv_cells_to_mpz(mpz_t number, const irv_cell *cells, uint32_t bits, bool is_signed);

// Sets the cells' `bits` to `number` modulo the width. It changes `number`.
void irv_cells_from_mpz(irv_cell *cells, uint32_t bits, mpz_t number);

// Says whether an integer of `bits` bits, signed or not, can hold `number`.
bool irv_mpz_fits(const mpz_t number, uint32_t bits, bool is_signed);

// Moves `number` to the nearest that such an integer can hold.
void irv_mpz_clamp(mpz_t number, uint32_t bits, bool is_signed);
