// What the instructions and intrinsics do, by the file that has them. The handler of an intrinsic
// finds its arguments in `op->in`, with the call's attributes already applied.
#pragma once

#include "oracle/interp/machine.h"

// control.c
irv_handler irv_do_br, irv_do_switch, irv_do_unreachable, irv_do_unsupported, irv_do_nothing;

// lanes.c
irv_handler irv_do_lanes, irv_do_constrained, irv_do_set_rounding, irv_do_saturating_shift,
    irv_do_reduce;

// rewrites.c
irv_handler irv_do_rewritable;
// May change the result of sqrt, sin or the like, as a target's afn allows.
irv_handler irv_approximate_function;

// values.c
irv_handler irv_do_phi, irv_do_select, irv_do_freeze, irv_do_bitcast, irv_do_identity;
irv_handler irv_do_extractvalue, irv_do_insertvalue;

// vector.c
irv_handler irv_do_extractelement, irv_do_insertelement, irv_do_shufflevector;
irv_handler irv_do_vector_reverse, irv_do_vector_insert, irv_do_vector_extract;
irv_handler irv_do_stepvector, irv_do_active_lane_mask, irv_do_masked_load, irv_do_masked_store;

// pointer.c
irv_handler irv_do_gep, irv_do_ptrtoint, irv_do_inttoptr, irv_do_compare_pointers, irv_do_ptrmask;

// transfer.c
irv_handler irv_do_load, irv_do_store, irv_do_cmpxchg, irv_do_atomicrmw, irv_do_fence;
irv_handler irv_do_memcpy, irv_do_memmove, irv_do_memset;

// stack.c
irv_handler irv_do_alloca, irv_do_lifetime, irv_do_stacksave, irv_do_stackrestore;

// call.c
irv_handler irv_do_call;

// leave.c
irv_handler irv_do_ret, irv_do_resume, irv_do_landingpad, irv_do_typeid;

// hints.c
irv_handler irv_do_assume, irv_do_compiler_query, irv_do_either, irv_do_arc, irv_do_invariant_start;
irv_handler irv_do_sideeffect;

// alias_facts.c
irv_handler irv_do_declare_scope, irv_do_launder;

// variadic.c
irv_handler irv_do_va_start, irv_do_va_copy, irv_do_va_end, irv_do_va_arg;

// unknown.c
irv_handler irv_do_trap;

// Returns the type of an op's operand.
static inline const irv_type *irv_op_type(const irv_op *op, size_t index) {
  return irv_operand(op->value, index)->type;
}

// Says whether an alloca is dead until its lifetime is started.
bool irv_starts_dormant(const irv_value *alloca);

// Goes along an edge.
void irv_take_edge(irv_machine *machine, irv_edge *edge, irv_word *words);

// Evaluates one lane, whatever the state of its operands. `lane` is its number, for fixed choices.
void irv_evaluate(irv_machine *machine, const irv_scalar_op *op, const irv_word *const *in,
                  irv_word *out, uint32_t lane);

// The part of irv_evaluate() for operands that are undef or have unknown bits, but are not poison.
void irv_evaluate_unknown_bits(irv_machine *machine, const irv_scalar_op *op,
                               const irv_word *const *in, irv_word *out, uint32_t lane);

// Notes that the run has compared two pointers, and so looked at the addresses of their objects.
void irv_note_comparison(const irv_machine *machine, const irv_word *a, const irv_word *b);

// Returns the object of this side's own that a number is an address within, or NULL.
const irv_object *irv_object_of_address(const irv_machine *machine, const irv_word *number);

// Evaluates a sum, difference or comparison of such addresses, if it comes out alike wherever the
// object lies. Returns whether it did.
bool irv_evaluate_on_addresses(irv_machine *machine, const irv_scalar_op *op,
                               const irv_word *const *in, irv_word *out);

// Computes `op` on the operands' `bits`.
irv_yield irv_compute(const irv_scalar_op *op, const irv_word *const *in, irv_word *out,
                      irv_leeway *leeway);

// Ends the run, or makes the result poison, because `op` yielded that.
void irv_yield_failure(irv_machine *machine, const irv_scalar_op *op, irv_yield yield,
                       irv_word *out);

// Applies an op's fast-math flags to a result that it did not compute.
void irv_apply_fast_math(irv_machine *machine, const irv_op *op, irv_word *result);

// Sets `out` to the scalar `yes` or `no`, as `condition` says.
void irv_select_scalar(irv_machine *machine, const irv_type *scalar, const irv_word *condition,
                       const irv_word *yes, const irv_word *no, irv_word *out);
