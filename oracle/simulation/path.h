// What is known on a path through both functions. A path is its newest fact, and shares the older
// ones with the paths that it forked from.
#pragma once

#include "oracle/simulation/prover.h"

typedef enum sim_fact_kind {
  SIM_FACT,      // `term` holds
  SIM_CONDITION, // likewise, and the path forked on it
  SIM_MERGED,    // where `term` holds, so does the path `data`, of which this has the older part
  SIM_DEFINED,   // `term` does not vary with undef
  SIM_ACCESS,    // the source made the sim_access `data` at the address `term`
  SIM_CONTENTS,  // the sim_contents `data` were read at the address `term`
  SIM_ODD_LOAD,  // the source has loaded a type that does not fill its bytes
  SIM_RESULT,    // of a call that only reads
  SIM_CHOICE,    // of a NaN or a frozen value
} sim_fact_kind;

struct sim_path {
  sim_fact_kind kind;
  uint32_t depth;
  irv_term term;
  const void *data;
  const sim_path *parent;
  const sim_path *jump;   // a further ancestor, so that any is found in logarithmic time
  sim_path *alike;        // the fact of this kind and term that was made before it, on any path
  const sim_path *access; // the newest SIM_ACCESS, which may be this
};

// Returns the path with one more fact of any kind.
const sim_path *irv_sim_note(sim_prover *p, const sim_path *path, sim_fact_kind kind, irv_term term,
                             const void *data);

// Stops looking for the facts from `first` to `end` in the prover's log, whose paths are all given
// up.
void irv_sim_forget_facts(sim_prover *p, size_t first, size_t end);

// Returns the newest fact on the path with this kind and term that is older than `before`, which
// may be NULL; else NULL.
const sim_path *irv_sim_find(const sim_prover *p, const sim_path *path, sim_fact_kind kind,
                             irv_term term, const sim_path *before);

// Returns the path on which `term` holds too; the prover's `impossible` if it plainly cannot.
const sim_path *irv_sim_assume(sim_prover *p, const sim_path *path, irv_term term);

// Returns `path` with what `other` says of terms since the two parted.
const sim_path *irv_sim_assume_newer(sim_prover *p, const sim_path *path, const sim_path *other);

// As irv_sim_assume(), for one of several conditions that exclude each other.
const sim_path *irv_sim_fork(sim_prover *p, const sim_path *path, irv_term condition);

// Says whether `term` plainly holds on the path. It asks no solver.
bool irv_sim_knows(const sim_prover *p, const sim_path *path, irv_term term);

// Returns the longest path that both begin with.
const sim_path *irv_sim_common_path(const sim_path *a, const sim_path *b);

// Returns the path that is one or the other, and stores a term that holds just where it is `a`.
const sim_path *irv_sim_merge_paths(sim_prover *p, const sim_path *a, const sim_path *b,
                                    irv_term *is_a);

// How hard the solver tries.
typedef enum sim_effort {
  SIM_PLAINLY,    // it is not asked
  SIM_IN_PASSING, // for what only saves work, and is seldom true
  SIM_BRIEFLY,    // for a guess that the proof may need
  SIM_FULLY,      // for what the proof needs
} sim_effort;

// Says whether `goal` is shown to hold on the path.
bool irv_sim_prove(sim_prover *p, const sim_path *path, irv_term goal, sim_effort effort);

// Likewise for a goal that compares two terms. The solver sees all in which they differ.
bool irv_sim_prove_alike(sim_prover *p, const sim_path *path, irv_term goal, irv_term a, irv_term b,
                         sim_effort effort);

// Says whether two terms are shown to be equal on the path.
bool irv_sim_prove_equal(sim_prover *p, const sim_path *path, irv_term a, irv_term b,
                         sim_effort effort);

// Says whether the path is shown to be one that no defined run takes, by one of its last `forks`.
bool irv_sim_refute_path(sim_prover *p, const sim_path *path, size_t forks);

// Returns the low bits of a term's value under one of SIM_SAMPLES fixed assignments, which heed no
// path. Samples only guide guesses.
uint64_t irv_sim_sample(sim_prover *p, irv_term term, size_t sample);

// Says whether two terms are plainly functions of the same variables.
bool irv_sim_have_same_variables(irv_term a, irv_term b);

// Says whether two terms have one width, and one value in most samples.
bool irv_sim_look_equal(sim_prover *p, irv_term a, irv_term b);
