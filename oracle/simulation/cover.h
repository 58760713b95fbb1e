// Finding the accesses of the source's that cover one of the target's.
#pragma once

#include "oracle/simulation/access.h"

// A block move of at most this many bytes is a load and a store.
enum { SIM_SMALL_MOVE = 256 };

// An access that one side is about to make.
typedef struct sim_request {
  const sim_scalar *pointer;
  irv_term length;
  uint64_t align;
  irv_access how;
  bool is_one_value; // as in sim_location
} sim_request;

// A part of it, in the source's terms.
typedef struct sim_piece {
  uint64_t offset;
  sim_location at;
  irv_term is_ruled_out; // of a speculative read, which is then poison; or NULL
} sim_piece;

typedef IRV_VEC(sim_piece) sim_pieces;

// Makes an access of the source's, and appends it as one piece. Returns whether the source goes on.
bool irv_sim_record_access(sim_prover *p, sim_state *state, sim_request request,
                           sim_pieces *pieces);

// Shows that an access of the target's is defined, and appends its pieces. Returns whether the
// target goes on.
bool irv_sim_cover(sim_prover *p, sim_state *state, sim_request request, sim_pieces *pieces);
