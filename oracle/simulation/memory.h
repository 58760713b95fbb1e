// The memory that the two sides share, as a chain of the source's writes.
//
// A store of either side waits in a list until the other side makes one that matches it. From then
// on the target is taken to have written what the source wrote, which it refines. So both sides
// read the same terms, and what the pass left alone needs no proof.
#pragma once

#include "oracle/simulation/state.h"

typedef enum sim_link_kind {
  SIM_LINK_ENTRY,
  SIM_LINK_STORE,   // of `cells` at `at`
  SIM_LINK_FILL,    // likewise, of copies of one cell
  SIM_LINK_COPY,    // to `at`, of what was at `from`
  SIM_LINK_CLOBBER, // a call or a loop wrote anything to `written`
  SIM_LINK_MERGE,   // `before` where the condition holds, else `other`
} sim_link_kind;

struct sim_link {
  sim_link_kind kind;
  uint32_t serial;
  const sim_link *before;
  const sim_link *other;
  irv_term condition;
  const sim_path *paths[2];
  sim_location at;
  sim_location from;
  const sim_cell *cells;
  bool
      is_one_value; // more of the cells may be poison than really are, so only such a read is right
  const sim_location *written;
  size_t num_written;
  bool may_be_undef;                // memory outside may now hold undef
  const sim_provenance *provenance; // of any pointer that memory now holds
};

// Cells that were read, and after which link.
typedef struct sim_contents {
  const sim_link *link;
  irv_term object;
  uint64_t size;
  const sim_cell *cells;
} sim_contents;

// Adds a link that both sides have to the state's memory.
const sim_link *irv_sim_append(sim_prover *p, sim_state *state, sim_link link);

// Returns the cells that one side has at a location of constant size, and notes them on the path.
// The source must access the location as it is described, or be bound to.
const sim_cell *irv_sim_read(sim_prover *p, sim_state *state, sim_which which,
                             const sim_location *at);

// Makes a store, fill or copy on one side, and matches it if the other side has made it.
void irv_sim_write(sim_prover *p, sim_state *state, sim_which which, sim_link write);

// Adds a store to the source's memory that waits for the target, without an attempt to match it.
void irv_sim_add_unmatched(sim_prover *p, sim_state *state, sim_link write);

// Says whether a location may be any of `count` others.
bool irv_sim_may_touch(const sim_prover *p, const sim_location *at, const sim_location *others,
                       size_t count);

// Forgets the waiting stores of both sides that `is_dead` accepts.
typedef bool sim_store_filter(const sim_prover *p, const sim_link *store, const void *context);
void irv_sim_drop_stores(sim_prover *p, sim_state *state, sim_store_filter *is_dead,
                         const void *context);

// Shows that the target's memory refines the source's wherever the waiting stores that `is_seen`
// accepts have written, and forgets those. Returns false, and leaves them, if it cannot.
bool irv_sim_flush(sim_prover *p, sim_state *state, sim_store_filter *is_seen, const void *context,
                   sim_effort effort);

// Forgets the source's waiting stores that may be at a location, if they plainly change nothing.
void irv_sim_drop_idle_stores(sim_prover *p, sim_state *state, const sim_location *at);

typedef IRV_VEC(const sim_link *) sim_links;

// Appends the links of a chain that are newer than `serial`. Returns false if they are over `most`.
bool irv_sim_links_since(const sim_link *link, uint32_t serial, size_t most, sim_links *links);

// Says whether a list holds a store.
bool irv_sim_is_waiting(const sim_stores *list, const sim_link *store);

// Says whether the source has written nothing that may be at a location since link `serial`.
bool irv_sim_is_unwritten_since(const sim_prover *p, const sim_state *state, uint32_t serial,
                                const sim_location *at);

// Returns the condition of a choice near the top of an address or object, or NULL.
irv_term irv_sim_choice_in(irv_term term);

// Returns what such a term is where `condition` has this truth.
irv_term irv_sim_cofactor(irv_term term, irv_term condition, bool truth);

// Says whether the source may have undef at a location, after a link. Allocas and fresh allocations
// start with that, whatever is assumed of the memory outside.
bool irv_sim_may_hold_undef(sim_prover *p, const sim_link *link, const sim_location *at);

// Says whether a store, fill or copy may write undef.
bool irv_sim_writes_undef(const sim_link *write);

// The filter that accepts every store.
sim_store_filter irv_sim_any_store;
