// Entering and leaving functions.
#pragma once

#include "oracle/interp/facts.h"

// Returns the attributes of a call, which may be NULL.
static inline const irv_attr_list *irv_attrs_of_call(const irv_op *call) {
  return call ? call->attrs : NULL;
}

// Likewise of a callee. LLVM gives an intrinsic its own, whatever the declaration says.
static inline const irv_attr_list *irv_attrs_of_callee(const irv_function *callee) {
  return callee && !callee->intrinsic ? callee->global.props.attrs : NULL;
}

// Starts the run in `function`, with the input's arguments.
void irv_enter_from_outside(irv_machine *machine, const irv_function *function);

// Returns the claims about an argument of a call. `callee` may be NULL.
irv_facts irv_argument_facts(const irv_machine *machine, const irv_op *call,
                             const irv_function *callee, size_t index);

// Returns the claims about its result.
irv_facts irv_result_facts(const irv_machine *machine, const irv_op *call,
                           const irv_function *callee);

// Says whether the call, which may be NULL, or the callee has a function attribute.
bool irv_either_has(const irv_op *call, const irv_function *callee, irv_attr_kind kind);

// Returns how many bytes allocsize says that the result of the newest frame's call has, or 0.
uint64_t irv_promised_size(const irv_machine *machine, const irv_op *call,
                           const irv_function *callee);

// Replaces a byval pointer with one to a new copy. Returns the copy, or NULL if the run has ended.
irv_object *irv_copy_byval(irv_machine *machine, irv_word *pointer, const irv_facts *facts);

// Checks the result of a call that has returned, and goes on after it.
void irv_finish_call(irv_machine *machine, const irv_op *call, const irv_function *callee,
                     irv_word *words);

// Says whether an exception from a call of the newest frame meets an invoke before any nounwind.
bool irv_may_unwind(const irv_machine *machine, const irv_op *call);

// Throws from the call executing. `misses` is as in irv_call_outcome.
void irv_throw(irv_machine *machine, uint64_t misses);
