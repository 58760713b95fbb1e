// A state of the product program: where each side is, its values, and the memory that they share.
#pragma once

#include "oracle/simulation/alias.h"
#include "oracle/simulation/cells.h"

typedef enum sim_ending { SIM_RUNNING, SIM_RETURNED, SIM_UNWOUND } sim_ending;

// A slot holds a sim_value, the cells of a promoted alloca, or a sim_scope; or NULL.
typedef enum sim_slot_kind {
  SIM_SLOT_VALUE,
  SIM_SLOT_ALIVE,
  SIM_SLOT_CELLS,
  SIM_SLOT_SCOPE
} sim_slot_kind;

enum { SIM_PAGE_SLOTS = 32, SIM_TABLE_SLOTS = SIM_PAGE_SLOTS * SIM_PAGE_SLOTS };

// Slots are shared between states a page at a time, until one writes. A table is a page of pages.
typedef struct sim_page {
  uint32_t owner;
  const void *slots[SIM_PAGE_SLOTS];
} sim_page;

typedef struct sim_side {
  const sim_block *block;
  const irv_inst *inst; // the next to run
  sim_ending ending;
  const sim_value *result; // what was returned or thrown
  const void **tables;
  uint32_t clock; // grows at each back edge, and so tells executions of one instruction apart
} sim_side;

// Stores that one side has made and the other has not, the newest first.
typedef struct sim_stores {
  const sim_link *store;
  const struct sim_stores *next;
} sim_stores;

// Each changes when such a thing happens, so that older accesses no longer vouch for newer ones.
typedef struct sim_epochs {
  uint32_t events;
  uint32_t frees;
  uint32_t markers; // of the lifetimes of allocas
} sim_epochs;

struct sim_state {
  sim_side sides[2];
  uint32_t owner;
  const sim_path *path;
  // The source's memory. The target's refines that without `unmatched`, and then with `pending`.
  const sim_link *memory;
  const sim_stores *unmatched;
  const sim_stores *pending;
  sim_set escaped;     // the roots that the outside may know
  sim_set active;      // the parameters whose promises are in force
  sim_set initialized; // see initializes.h
  sim_epochs epochs;
  uint32_t last_covered;        // the serial of the source's access that the target last followed
  const irv_inst *covered_from; // where the source was when a look ahead last covered an access
  const sim_cut *cut;           // of the loop that the target is in, or NULL
  uint32_t passes;              // how often the source has come to its cut point in this iteration
  uint32_t lead;                // how often the source has forked since the target last moved
  uint32_t lead_clock;          // the source's, when it first did
  const sim_path *prepared;     // the path just after the source assumed what its event demands
};

// The points at which a loop of each side is cut, during one proof of the pair.
struct sim_cut {
  const sim_cut *parent;
  uint32_t serial;
  uint32_t loops[2];
  const sim_block *blocks[2];
  uint32_t passes; // iterations of the source for one of the target
  bool is_vector;  // the target makes the accesses of those in another order
  bool is_alone;   // the target has no loop here, and waits
};

// The `passes` of a source that has left its loop.
enum { SIM_LEFT_LOOP = 1 << 20 };

// Says whether the source has ended its part of the target's iteration.
static inline bool sim_is_past_cut(const sim_state *state) {
  return state->cut && state->passes >= state->cut->passes && state->passes < SIM_LEFT_LOOP;
}

// The `lead` of a state whose target is in the middle of an instruction that it cannot run again.
enum { SIM_CANNOT_WAIT = 1 << 20 };

// Returns a state without values, at the start of both functions.
sim_state *irv_sim_new_state(sim_prover *p);

// Returns a copy. Changes to either leave the other as it is.
sim_state *irv_sim_copy(sim_prover *p, sim_state *state);

// Returns the page that holds a slot, or NULL if all its slots are empty.
static inline const sim_page *sim_page_of(const sim_state *state, sim_which which, uint32_t slot) {
  const sim_page *table = state->sides[which].tables[slot / SIM_TABLE_SLOTS];
  return table ? table->slots[slot / SIM_PAGE_SLOTS % SIM_PAGE_SLOTS] : NULL;
}

// Returns what a slot holds.
static inline const void *sim_get(const sim_state *state, sim_which which, uint32_t slot) {
  const sim_page *page = sim_page_of(state, which, slot);
  return page ? page->slots[slot % SIM_PAGE_SLOTS] : NULL;
}

// Changes what a slot holds.
void irv_sim_set(sim_prover *p, sim_state *state, sim_which which, uint32_t slot, const void *item);

// Returns what kind of thing a slot holds.
sim_slot_kind irv_sim_slot_kind(const sim_prover *p, sim_which which, uint32_t slot);

// Returns the first slot from `slot` on in which two states differ, or the number of slots.
uint32_t irv_sim_next_difference(const sim_prover *p, const sim_state *a, const sim_state *b,
                                 sim_which which, uint32_t slot);

// Says whether two lists hold the same stores.
bool irv_sim_same_stores(const sim_stores *a, const sim_stores *b);

typedef IRV_VEC(sim_state *) sim_states;

// Merges those of the states that can be, the closest relatives first.
void irv_sim_merge_all(sim_prover *p, sim_states *states);
