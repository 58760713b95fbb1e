// The shapes that a counted campaign has seen. Only the coordinator adds to them, a list at a time.
// Workers share the memory, but ask about a moment in the past, so that what they are told does not
// depend on how far the coordinator has come since.
#pragma once

#include "corpus/store/store.h"

#include <stdatomic.h>

typedef struct irv_novelty {
  atomic_uint_least32_t *first_seen; // for each slot, the moment; 0 for never
  uint32_t moment;                   // how many lists have been added
  char *path;                        // of the journal
} irv_novelty;

// Starts from what the store's journal held at `moment`. Returns false if it cannot read or write.
// It must be closed either way.
bool irv_novelty_open(irv_novelty *novelty, const irv_store *store, uint32_t moment,
                      irv_buffer *error);

// Releases what it holds.
void irv_novelty_close(irv_novelty *novelty);

// Returns the slot that stands for a hash. Memory is flat, so two hashes may share one.
uint32_t irv_novelty_slot(uint64_t hash);

// Says whether a slot had been seen by `moment`.
bool irv_novelty_had(const irv_novelty *novelty, uint32_t slot, uint32_t moment);

// Adds an array of slots, and returns how many were new. If it cannot write, `error` says so.
size_t irv_novelty_add(irv_novelty *novelty, const json_t *slots, irv_buffer *error);
