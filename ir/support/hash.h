// Hash functions. Their results are the same on every run and machine, except for addresses.
#pragma once

#include "ir/support/compiler.h"

// Hashes `size` bytes.
uint64_t irv_hash_bytes(const void *bytes, size_t size);

// Folds `word` into `hash`. The order of the words matters.
static inline uint64_t irv_hash_mix(uint64_t hash, uint64_t word) {
  uint64_t x = (hash * 0x9e3779b97f4a7c15U) ^ word;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
  return x ^ (x >> 29);
}

// Folds an address into `hash`. Use the result to find things, never to order them.
static inline uint64_t irv_hash_pointer(uint64_t hash, const void *pointer) {
  return irv_hash_mix(hash, (uintptr_t)pointer);
}
