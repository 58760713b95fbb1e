// Integers of any width, between words and GMP.
#pragma once

#include "oracle/interp/word.h"

#include <gmp.h>

// Sets `number` to the integer of `bits` bits that the words hold, read as signed or not.
void irv_words_to_mpz(mpz_t number, const irv_word *words, uint32_t bits, bool is_signed);

// Sets the words' `bits` to `number` modulo the width. It changes `number`.
void irv_words_from_mpz(irv_word *words, uint32_t bits, mpz_t number);

// Says whether an integer of `bits` bits, signed or not, can hold `number`.
bool irv_mpz_fits(const mpz_t number, uint32_t bits, bool is_signed);

// Moves `number` to the nearest that such an integer can hold.
void irv_mpz_clamp(mpz_t number, uint32_t bits, bool is_signed);
