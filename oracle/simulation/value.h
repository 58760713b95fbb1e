// Values: the encoder's scalars, with what alias analysis and undef need beside them.
//
// A value that may vary with undef is a term in which each source of undef is one variable, as if
// all its uses saw the same. That is one of the source's choices. It is also all that the target
// can do, provided that no variable is used twice. So an operation whose operands share one gives
// an *opaque* result: a new variable, named after the operation and its operands, which the two
// sides share only if both do just that. Its *normal* form is what the operation gives otherwise.
#pragma once

#include "oracle/simulation/path.h"

typedef struct sim_scalar {
  irv_sym sym;                      // one byte of memory may have an object, whatever its type
  const sim_provenance *provenance; // with an object
  const sim_set *undefs;            // the sources of undef in it, or NULL
  irv_term may_be_undef;
  irv_term is_undef; // wholly, so that it may be taken for anything
} sim_scalar;

typedef struct sim_value {
  uint32_t count;
  const sim_scalar *at[];
} sim_value;

// The members of `undefs` that stand for the constant, and for bytes that were never written.
enum { SIM_UNDEF_CONSTANT, SIM_UNDEF_UNWRITTEN, SIM_FIRST_UNDEF };

// Returns a value whose scalars the caller fills in.
sim_value *irv_sim_new_value(sim_prover *p, uint32_t count);

// Returns a value of one scalar.
const sim_value *irv_sim_single(sim_prover *p, const sim_scalar *scalar);

// Returns a scalar that does not vary with undef.
sim_scalar *irv_sim_scalar(sim_prover *p, irv_sym sym, const sim_provenance *provenance);

// Returns the integer with these bits, which is not poison.
const sim_scalar *irv_sim_integer(sim_prover *p, irv_term bits);

// Returns a scalar of new variables.
sim_scalar *irv_sim_unknown(sim_prover *p, const irv_type *type, const sim_provenance *provenance,
                            bool may_be_undef);

// Returns a value of such scalars.
const sim_value *irv_sim_unknown_value(sim_prover *p, const irv_type *type,
                                       const sim_provenance *provenance, bool may_be_undef);

// Makes a scalar a source of undef of its own, which `variable` stands for.
void irv_sim_make_undef_source(sim_prover *p, sim_scalar *scalar, irv_term variable);

// Returns the bits of the constant undef, from bit `low` on.
irv_term irv_sim_undef_bits(sim_prover *p, uint32_t low, uint32_t width);

// Returns the value of a constant.
const sim_value *irv_sim_constant(sim_prover *p, sim_which which, const irv_value *constant);

// Returns `a` where `condition` holds, else `b`.
const sim_scalar *irv_sim_pick(sim_prover *p, irv_term condition, const sim_scalar *a,
                               const sim_scalar *b);
const sim_value *irv_sim_pick_value(sim_prover *p, irv_term condition, const sim_value *a,
                                    const sim_value *b);

// Says whether two scalars have the same terms.
bool irv_sim_same_terms(const sim_scalar *a, const sim_scalar *b);

// Adds the undef of `part` to that of `whole`. Returns whether they had a source in common.
bool irv_sim_add_undefs(sim_prover *p, sim_scalar *whole, const sim_scalar *part);

// Returns the opaque variable whose normal form is that of `term`. `name` tells its operation and
// operands from all others.
irv_term irv_sim_opaque(sim_prover *p, irv_term name, irv_term term);

// Makes a scalar opaque in that way, but for its poison.
void irv_sim_make_opaque(sim_prover *p, sim_scalar *scalar, irv_term name);

// Notes that an opaque scalar shares a use of undef with other lanes. It then cannot be given a
// normal form to suit one lane of the target's without the others.
void irv_sim_tie(sim_prover *p, const sim_scalar *lane);

// Returns a term with each opaque result in its normal form.
irv_term irv_sim_normal(sim_prover *p, irv_term term);

// Returns the scalar without its undef, if the path says that it does not vary; else as it is.
const sim_scalar *irv_sim_settled(sim_prover *p, const sim_path *path, const sim_scalar *scalar);

// Returns the path on which a scalar of the source's is neither poison nor varies.
const sim_path *irv_sim_assume_defined(sim_prover *p, const sim_path *path, const sim_scalar *x);

// Says whether the samples leave it likely that one of two scalars refines the other.
bool irv_sim_look_alike(sim_prover *p, const sim_scalar *a, const sim_scalar *b);

// Says whether the target's scalar or value is shown to refine the source's.
bool irv_sim_refines(sim_prover *p, const sim_path *path, const sim_scalar *source,
                     const sim_scalar *target, sim_effort effort);
bool irv_sim_value_refines(sim_prover *p, const sim_path *path, const sim_value *source,
                           const sim_value *target);
