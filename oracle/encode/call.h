// Calls, and the other things that the environment observes.
//
// What unknown code does is a set of unknown functions of one number, the call's *outcome*. An
// *event* may change state that the module cannot see; its outcome is its place in the sequence of
// events, and the two sides' sequences must match. The outcome of any other call is a function of
// its callee, its arguments and the memory that it can read.
#pragma once

#include "oracle/encode/memory.h"

enum { IRV_OUTCOME_BITS = 16 };

// Things that a callee may do. Those from IRV_SIDE_EFFECT_BREAKS on are followed by an
// irv_attr_kind.
typedef enum irv_side_effect {
  IRV_SIDE_EFFECT_HALTS,
  IRV_SIDE_EFFECT_UNWINDS,
  IRV_SIDE_EFFECT_FREES,
  IRV_SIDE_EFFECT_HAS_FREED, // by another thread
  IRV_SIDE_EFFECT_IS_UNDEFINED,
  IRV_SIDE_EFFECT_USES_STACK, // with a local's public number, or 0 for the variable arguments
  IRV_SIDE_EFFECT_READS,      // with an argument's number, through it; else of an irv_memory_place
  IRV_SIDE_EFFECT_WRITES,
  IRV_SIDE_EFFECT_READS_ARGUMENT,
  IRV_SIDE_EFFECT_WRITES_ARGUMENT,
  IRV_SIDE_EFFECT_CAPTURES, // with 4 times the argument's number, plus the bit of irv_capture
  IRV_SIDE_EFFECT_BREAKS,
} irv_side_effect;

typedef struct irv_sym_argument {
  irv_syms value;
  const irv_attr_set *abi;
  const irv_value *metadata; // or NULL
  const irv_sym_byte *copy;  // what byval passes instead of the pointer
  uint64_t copy_size;
  irv_term object; // what the callee reaches through it; NULL unless it is one pointer
  irv_term reads;
  irv_term writes;
  irv_term captures;
  bool stays; // nobody frees its object during the call
} irv_sym_argument;

// An unknown call, a volatile or atomic access, or a step of exception handling.
struct irv_sym_call {
  irv_sym_site site;
  irv_term reached;
  irv_term outcome;
  bool is_event;
  const irv_store_chain *store_chain; // just before it
  irv_sym callee;                     // without a type unless it has an address
  irv_sym_argument *arguments;
  uint32_t num_arguments;
  const bool *escaped; // by local, at the time
  size_t num_locals;
  irv_term reads[IRV_MEMORY_TARGET1 + 1]; // by irv_memory_place, arguments aside
  irv_term writes[IRV_MEMORY_TARGET1 + 1];
  irv_term frees;
  irv_term halts;
  irv_term unwinds;
  irv_syms result;
};

// Returns the result of a call or invoke. Unwinding is left in the side's `raised`.
irv_syms irv_enc_call(irv_side *side, const irv_step *step);

// Returns the result of a call to code that is not followed. `callee` may be NULL.
irv_syms irv_enc_unknown_call(irv_side *side, const irv_step *step, const irv_function *callee);

// Stores the result of a call to a C library function that is modelled, and returns true.
bool irv_enc_library_call(irv_side *side, const irv_step *step, irv_syms *result);

// Says whether a call is one of those.
bool irv_enc_is_library_call(const irv_inst *call);

// Returns the result of an intrinsic that works lane by lane, or stores false in `known`.
irv_syms irv_enc_lanewise_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step,
                                    bool *known);

// Encodes llvm.va_start, va_copy or va_end, or returns false if the list is not the function's own.
bool irv_enc_va_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step);

// Refuses the present access if it may treat a started va_list as plain memory.
void irv_enc_guard_va_list(irv_side *side, irv_term object);

// Returns the result of a va_arg.
irv_syms irv_enc_va_arg(irv_side *side, const irv_step *step);

// Makes the present instruction an event that shows `count` values and touches no memory, and
// returns what the environment gives back, a value of `type`.
irv_syms irv_enc_event(irv_side *side, const irv_syms *shown, uint32_t count, const irv_type *type,
                       bool may_halt);

// The two halves of that, for an event that also shows memory.
irv_sym_call *irv_enc_start_event(irv_side *side, const irv_syms *shown, uint32_t count);
irv_syms irv_enc_end_event(irv_side *side, irv_sym_call *call, const irv_type *type, bool may_halt);

// Has an argument show the `size` bytes that are at `place` now.
void irv_enc_show_bytes(irv_side *side, irv_sym_argument *argument, irv_place place, uint64_t size);

// Returns the record of the present instruction, with room for its arguments and no side effects.
irv_sym_call *irv_enc_new_call(irv_side *side, uint32_t num_arguments);

// Makes a call the next event.
void irv_enc_make_event(irv_side *side, irv_sym_call *call);

// Fills in which locals have escaped, and the result of `type`.
void irv_enc_note_escaped(irv_side *side, irv_sym_call *call);
void irv_enc_call_outcome(irv_side *side, irv_sym_call *call, const irv_type *type);

// Says whether scalar `index` of the result is undef, where inputs may be.
irv_term irv_enc_result_is_undef(irv_side *side, const irv_sym_call *call, uint32_t index);

// Returns the bits that are not undef even so.
irv_term irv_enc_result_fixed_bits(irv_side *side, const irv_sym_call *call, uint32_t index);

// Ends the paths on which the call halts, and moves those on which it unwinds to `raised`.
void irv_enc_leave_call(irv_side *side, const irv_sym_call *call);

// Says whether the callee does `side effect`, with `detail` as irv_side_effect describes.
irv_term irv_enc_side_effect(irv_side *side, const irv_sym_call *call, uint32_t side_effect,
                             uint64_t detail);

// Says whether the call reads or writes `object`, as `access` asks.
irv_term irv_enc_call_touches(irv_side *side, const irv_sym_call *call, irv_term object,
                              irv_access access);

// Says whether the call frees `object`.
irv_term irv_enc_call_frees(irv_side *side, const irv_sym_call *call, irv_term object);

// Returns what the call leaves at an offset in an object that it writes.
irv_sym_byte irv_enc_call_byte(irv_side *side, const irv_sym_call *call, irv_term object,
                               irv_term offset);

// Returns what tells one intrinsic or piece of assembly from another, in either module.
const void *irv_enc_callee_name(const irv_inst *call);

// Says whether a target's call `b` may stand for `a`, their values aside: it has the same
// signature, an ordering at least as strong, and so on.
bool irv_enc_same_call_shape(const irv_sym_call *a, const irv_sym_call *b);

// Returns the function of the same type that stands for `function` in the source, or NULL.
const irv_function *irv_enc_in_source(const irv_side *side, const irv_function *function);

// Returns the attributes that the present call's callee is known to have: what the source declares,
// and what is true of the C library.
const irv_attr_list *irv_enc_known_attrs(const irv_side *side, const irv_function *callee);

// Runs a function with a body from the present symbolic state, and returns its result. `site` has
// the call's attributes, or is NULL. Unwinding is left in the side's `raised`.
irv_syms irv_enc_run(irv_side *side, const irv_function *function, irv_syms *arguments,
                     const irv_attr_list *site);
