// What attributes and metadata promise, of values and of behaviour.
//
// A promise about an argument gets a bit, which every pointer that is based on the argument has in
// its provenance. A broken promise is undefined behaviour. Where the encoder cannot tell, it errs
// toward a defined source and an undefined target, so that no proof rests on a guess.
#pragma once

#include "ir/core/attribute.h"
#include "ir/core/md_kind.h"
#include "oracle/encode/memory.h"

enum { IRV_PROVENANCE_BITS = 32 };

// The promises in force for one argument of a running function, or for the function as a whole.
typedef struct irv_promise {
  const irv_attr_set *attrs;
  const irv_attr_set *inherited; // in the target, what the source promised in the same place
  bool of_function;
  const irv_inst
      *tail_call; // it leaves alone the stack from `caller_locals` on, and has no attributes
  size_t caller_locals;
  uint32_t bit;        // of a function, on all of its arguments
  size_t first_local;  // the locals from this one on are the function's own
  size_t first_access; // likewise
} irv_promise;

typedef struct irv_sym_access {
  irv_term reached;
  irv_place place;
  irv_term size;
  irv_access access;
} irv_sym_access;

// Metadata whose meaning is not modelled, such as !tbaa. The target may claim no more of an access
// than the source claimed of the same one, so it cannot break a rule that the source kept.
typedef struct irv_claim {
  irv_md_kind kind;
  const irv_md_node *node;
  irv_sym_access of;
} irv_claim;

// The flags that let a floating-point operation give other results: reassoc, arcp, contract, afn.
typedef struct irv_fast_math_op {
  irv_flags flags;
  irv_term result;
} irv_fast_math_op;

// Notes which of those flags an operation has, if any.
void irv_enc_note_fast_math(irv_side *side, irv_flags flags, irv_term result);

// Returns when the target claims something that the source did not, or gives up on the problem.
irv_term irv_enc_claims_too_much(irv_side *source, irv_side *target);

// Returns a value after the attributes of a parameter or result have applied. Two sets may speak of
// one value, as a call's and its callee's do.
irv_syms irv_enc_apply_attrs(irv_side *side, irv_syms value, const irv_attr_set *first,
                             const irv_attr_set *second);

// Returns the result of the present load or call after !range and its kin have applied.
irv_syms irv_enc_apply_metadata(irv_side *side, irv_syms value);

// Encodes the operand bundles of an llvm.assume.
void irv_enc_assume_bundles(irv_side *side, const irv_step *step);

// Puts the promises of `attrs` in force, and gives the arguments their provenance.
void irv_enc_make_promises(irv_side *side, const irv_attr_list *attrs,
                           const irv_attr_list *inherited, irv_syms *arguments, uint32_t count);

// Puts in force the promise of a `tail` marker.
void irv_enc_promise_tail(irv_side *side);

// Ends the promises from number `first` on, and takes their bits out of `result`.
irv_syms irv_enc_end_promises(irv_side *side, size_t first, irv_syms result);

// Checks an unknown call against the promises in force.
void irv_enc_check_call(irv_side *side, const irv_sym_call *call);

// Checks the promises from number `first` on as their function returns `result`, or unwinds if that
// is NULL.
void irv_enc_check_exit(irv_side *side, size_t first, const irv_syms *result);

// Says whether the target makes a promise of this kind that the source did not.
bool irv_enc_is_new_promise(const irv_side *side, const irv_promise *promise, irv_attr_kind kind);

// Checks an access, made where `condition` holds, against the promises in force.
void irv_enc_check_access(irv_side *side, irv_term condition, irv_place place, irv_access access);

// As irv_enc_check_access(), for one of the present instruction's own, of known size.
void irv_enc_note_access(irv_side *side, irv_sym_access access);

// The part of that which concerns noalias, dead_on_return and dead_on_unwind.
void irv_enc_keep_access(irv_side *side, irv_sym_access access);

// Notes the write on entry that `writable`, in either set of attributes, implies of an argument.
void irv_enc_store_back(irv_side *side, irv_syms argument, const irv_attr_set *first,
                        const irv_attr_set *second);

// Notes the present instruction's unmodelled metadata as claims about `access`.
void irv_enc_note_claims(irv_side *side, irv_sym_access access);

// As irv_enc_note_claims(), for an instruction that is no access.
void irv_enc_note_plain_claims(irv_side *side);

// Notes that `components` of a pointer, a set of irv_capture, get out where `condition` holds.
// With `certain`, they outlive every running function.
void irv_enc_note_capture(irv_side *side, irv_term condition, irv_term provenance,
                          unsigned components, bool certain);

// Makes `condition` undefined behaviour if a running function has the attribute `kind`.
void irv_enc_break_promise(irv_side *side, irv_attr_kind kind, irv_term condition);

// Checks a read and write of `place` that is no access, as by malloc or a fence, against the
// promises that only the target makes.
void irv_enc_check_hidden_effects(irv_side *side, irv_memory_place place);

// Checks what `attrs` say of a call's result: `returned`, and `noalias`, which needs one of the
// locals from `first_local` on.
void irv_enc_check_result(irv_side *side, const irv_attr_list *attrs,
                          const irv_attr_list *inherited, const irv_syms *arguments,
                          irv_syms result, size_t first_local);

// Checks the freeing of `place`, where `condition` holds, against the promises in force.
void irv_enc_check_free(irv_side *side, irv_term condition, irv_place place);
