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
  uint32_t source_bit; // of the same argument of the outermost function, or 0
  size_t first_local;  // the locals from this one on are the function's own
  size_t first_access; // likewise
  irv_place start;     // of the argument, if it has an `initializes` that is checked
  irv_term is_null;    // the argument, if it has a `captures` that is checked
} irv_promise;

typedef struct irv_sym_access {
  irv_term reached;
  irv_place place;
  irv_term size;
  irv_access access;
  bool is_special; // volatile, atomic, or only implied
  bool is_implied; // by `writable`
} irv_sym_access;

// What metadata such as !tbaa says of one access. The kind IRV_KIND_DBG says that it is not atomic.
typedef struct irv_claim {
  irv_md_kind kind;
  const irv_md_node *node;
  irv_sym_access of;    // of a call that is followed or unknown, it has no `access`
  uint32_t activation;  // of the function that the instruction is in
  size_t scopes_opened; // how many declarations of scopes came before
  size_t births;        // and how many starts of locals' lives
  const irv_inst *inst;
  const irv_syms *operands;
} irv_claim;

// One execution of llvm.experimental.noalias.scope.decl.
typedef struct irv_sym_scope {
  irv_term reached;
  const irv_md_node *list;
  uint32_t activation;
} irv_sym_scope;

// What a floating-point operation's flags and !fpmath allow it beyond IEEE arithmetic.
typedef struct irv_fast_math_op {
  irv_flags flags;
  double error;
  irv_term result;
} irv_fast_math_op;

// Notes that of the present operation.
void irv_enc_note_fast_math(irv_side *side, irv_flags flags, irv_term result);

// Says whether two accesses both happen and share a byte.
irv_term irv_enc_overlap(irv_sym_access a, irv_sym_access b);

// Makes undefined behaviour of the overlaps that each side's !tbaa and scopes deny, and of a target
// that says more of the caller's memory than its source.
void irv_enc_check_aliasing(irv_side *source, irv_side *target);

// Says whether a claim is an !alias.scope or a !noalias.
static inline bool irv_enc_is_scope_claim(const irv_claim *claim) {
  return claim->kind == IRV_KIND_ALIAS_SCOPE || claim->kind == IRV_KIND_NOALIAS;
}

// Says whether a claim is one that irv_enc_check_aliasing() checks.
static inline bool irv_enc_is_aliasing_claim(const irv_claim *claim) {
  return claim->kind == IRV_KIND_TBAA || irv_enc_is_scope_claim(claim) ||
         claim->kind == IRV_KIND_INVARIANT_LOAD;
}

// Says whether the source makes a claim that is as good as this one of the target's. `spent`, which
// may be NULL, has a flag for each of the source's that can cover no more.
irv_term irv_enc_is_covered(irv_side *source, irv_side *target, const irv_claim *made, bool *spent);

// Returns when the target makes a claim whose meaning is not modelled and that the source does not
// make, or gives up on the problem.
irv_term irv_enc_claims_too_much(irv_side *source, irv_side *target);

// Refuses a target that makes or frees objects with another family of allocators.
void irv_enc_check_families(const irv_side *source, irv_side *target);

// Refuses a target that has split, added, repeated or replaced an `unordered` access.
void irv_enc_check_unordered(const irv_side *source, irv_side *target);

// Returns when the target reads a byte after a release, and the source does not access it as late.
irv_term irv_enc_reads_too_late(irv_side *source, irv_side *target);

// Returns when the target writes a byte of the environment's that the source does not write between
// the same synchronisations. Another thread could race with that.
irv_term irv_enc_adds_stores(irv_side *source, irv_side *target);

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

// Has an `initializes` of the target's checked, or gives up on the problem.
void irv_enc_promise_initializes(irv_side *side, irv_promise *promise, irv_syms argument);

// Makes it undefined behaviour for a read, an atomic or volatile write, or a call that is about to
// be made, to come before the writes that such a promise names, or for the function to return
// before them. Of a promise that the source makes too, only the writes are checked.
void irv_enc_check_early_access(irv_side *side, const irv_promise *promise, irv_sym_access access);
void irv_enc_check_early_call(irv_side *side, const irv_promise *promise, const irv_sym_call *call);
void irv_enc_check_initialized(irv_side *side, const irv_promise *promise);

// Puts in force the promise of a `tail` marker.
void irv_enc_promise_tail(irv_side *side);

// Ends the promises from number `first` on, and takes their bits out of `result`.
irv_syms irv_enc_end_promises(irv_side *side, size_t first, irv_syms result);

// Checks an unknown call against the promises in force.
void irv_enc_check_call(irv_side *side, const irv_sym_call *call);

// Checks the promises from number `first` on as their function returns `result`, or unwinds if that
// is NULL.
void irv_enc_check_exit(irv_side *side, size_t first, const irv_syms *result);

// Says whether a pointer with this provenance is based on the argument that has `bit`.
irv_term irv_enc_is_based_on(irv_term provenance, uint32_t bit);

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

// Notes that it gets out, where `condition` holds, whether a pointer is null. Of one that has moved
// away from its argument, that tells more than `address_is_null` allows.
void irv_enc_note_null_test(irv_side *side, irv_term condition, irv_sym pointer);

// Makes `condition` undefined behaviour if a running function has the attribute `kind`.
void irv_enc_break_promise(irv_side *side, irv_attr_kind kind, irv_term condition);

// Checks an unknown callee that frees something where `condition` holds against `nofree`.
void irv_enc_check_callee_frees(irv_side *side, irv_term condition);

// Checks that other threads write where `condition` holds against a new `noalias`.
void irv_enc_check_foreign_write(irv_side *side, irv_term condition);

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
