// The shapes of rewrites that a campaign has seen. Only the coordinator adds to them, a list at a
// time, and each list is a generation. Workers share the memory. In a counted run they ask about a
// past generation, so that what they are told does not depend on how far the coordinator has come.
#pragma once

#include "corpus/store/store.h"

#include <limits.h>
#include <stdatomic.h>

#define IRV_EVERY_GENERATION UINT_MAX

typedef struct irv_novelty {
  atomic_uint *first_seen; // for each slot, the generation; 0 for never
  unsigned generation;     // how many lists have been added
  char *path;              // of the journal; NULL if none is kept
} irv_novelty;

// Starts from what the journal in `store` held at `generation`. With no store it starts empty, and
// keeps no journal. Returns false if it cannot read or write; it must be closed either way.
bool irv_novelty_open(irv_novelty *novelty, const irv_store *store, unsigned generation,
                      irv_buffer *error);

// Releases what it holds.
void irv_novelty_close(irv_novelty *novelty);

// Returns the slot that stands for a hash. Memory is flat, so two hashes may share one.
unsigned irv_novelty_slot(uint64_t hash);

// Says whether a slot had been seen by `generation`.
bool irv_novelty_had(const irv_novelty *novelty, unsigned slot, unsigned generation);

// Adds slots, and returns how many were new. If it cannot write, `error` says so.
size_t irv_novelty_add(irv_novelty *novelty, const irv_numbers *slots, irv_buffer *error);
