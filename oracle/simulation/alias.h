// Alias analysis. What it says holds in every run in which the source is defined, because it uses
// only what the source promises: objects, noalias arguments, TBAA and scopes.
//
// A *root* is something that pointers are based on: an alloca, a fresh allocation, an argument, or
// a parameter during one call of an inlined function.
#pragma once

#include "oracle/simulation/prover.h"

// The roots that every proof has: any object without a root of its own, and the ways to such an
// object that do not start at an argument.
enum { SIM_ROOT_OUTSIDE, SIM_ROOT_NO_ARGUMENT, SIM_FIRST_ROOT };

struct sim_provenance {
  sim_set may;
  sim_set must;
};

// One scope of a list, with the execution of its declaration that is meant.
typedef struct sim_scope {
  const irv_md_node *node;
  irv_term instance; // NULL if it is not known; else a key
  uint32_t clock;    // at which it was declared
} sim_scope;

typedef struct sim_scopes {
  uint32_t count;
  sim_scope at[];
} sim_scopes;

// What an access's metadata says.
typedef struct sim_tags {
  const irv_md_node *tbaa;
  const sim_scopes *scopes;
  const sim_scopes *noalias;
} sim_tags;

// Memory that is accessed. Without an address, it is any that the provenance allows.
typedef struct sim_location {
  irv_term address;
  irv_term object; // or NULL
  irv_term length; // or NULL
  const sim_provenance *provenance;
  const sim_set *active; // the parameters whose promises are in force, or NULL
  sim_tags tags;
  bool is_one_value;  // it is read as one scalar, which is poison if any byte is
  bool may_get_undef; // from the call or loop that writes it
} sim_location;

// Returns the root of a key, and adds one if need be. Returns 0 if there is no room.
uint32_t irv_sim_root(sim_prover *p, irv_term key, uint32_t clock);

// Returns the provenance of a constant, and that of a pointer that the outside gives.
const sim_provenance *irv_sim_constant_provenance(sim_prover *p, irv_sym constant);
const sim_provenance *irv_sim_outside_provenance(sim_prover *p, const sim_set *escaped);

// Returns the provenance of a pointer made from a number, which may be based on anything in memory.
const sim_provenance *irv_sim_any_provenance(sim_prover *p);

// Returns `provenance`, or none if that is NULL, surely based on `root` as well.
const sim_provenance *irv_sim_based_on(sim_prover *p, const sim_provenance *provenance,
                                       uint32_t root);

// Returns the provenance of a pointer that has one or the other. NULL is that of a number.
const sim_provenance *irv_sim_either_provenance(sim_prover *p, const sim_provenance *a,
                                                const sim_provenance *b);

// Returns a location's size, or 0 if that is not a constant.
static inline uint64_t sim_size(const sim_location *at) {
  return at->length && irv_term_is_const(at->length) ? irv_term_uint(at->length) : 0;
}

// Returns the `size` bytes from `offset` on.
sim_location irv_sim_part(const sim_location *at, uint64_t offset, uint64_t size);

// Stores how far `b` starts after `a`, if they are plainly in one object at a fixed distance.
bool irv_sim_distance(const sim_location *a, const sim_location *b, int64_t *distance);

// Says whether all of `inner` plainly lies in `outer`, and stores where.
bool irv_sim_lies_in(const sim_location *inner, const sim_location *outer, int64_t *offset);

// Says whether two accesses, of which at least one writes, cannot overlap.
bool irv_sim_are_disjoint(const sim_prover *p, const sim_location *a, const sim_location *b);

// Says whether the tags alone say so. With `as_claim`, it errs toward yes instead of no.
bool irv_sim_tags_part(const sim_tags *a, const sim_tags *b, bool as_claim);

// Says whether the promises of the function's own noalias arguments may speak of the two.
bool irv_sim_arguments_may_part(const sim_prover *p, const sim_location *a, const sim_location *b);

// Returns the tags as they are seen from a later iteration of a loop that started at `clock`.
sim_tags irv_sim_aged_tags(sim_prover *p, sim_tags tags, uint32_t clock);

// Likewise for a pointer, which was based on the parameters of earlier calls than that iteration's.
const sim_provenance *irv_sim_aged_provenance(sim_prover *p, const sim_provenance *provenance,
                                              uint32_t clock);

// Likewise for a location, which loses its address.
sim_location irv_sim_aged(sim_prover *p, const sim_location *at, uint32_t clock);

// Says whether two sets of tags are the same.
bool irv_sim_same_tags(const sim_tags *a, const sim_tags *b);

// Says whether all that is disjoint from `wide` is disjoint from `narrow`.
bool irv_sim_subsumes(const sim_location *wide, const sim_location *narrow);

// Returns the tag that a !tbaa.struct gives these bytes, or NULL.
const irv_md_node *irv_sim_field_tag(const irv_md_node *fields, uint64_t offset, uint64_t size);
