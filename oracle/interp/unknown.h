// What the outside can see a run do: calls to unknown callees.
#pragma once

#include "oracle/interp/memory.h"

enum { IRV_MAX_CALLS = 400 };

// What the attributes in force leave a callee free to do. Masks have a bit for each argument.
typedef struct irv_allowed_effects {
  irv_memory_effects effects;
  uint64_t reads, modifies, captures, frees;
  uint64_t watches; // the arguments that it may keep, if only to read through
  uint64_t returns; // the arguments that the result may be based on
  bool may_free, may_unwind, may_hang, may_return;
  bool may_have_freed; // by another thread, which nofree does not rule out
  bool may_call_back;  // the function under test
} irv_allowed_effects;

struct irv_call_record {
  const irv_op *op;
  const irv_function *callee; // NULL for a function that has no name here
  irv_word address;           // of the callee
  const irv_word *arguments;  // as the op's `in` lays them out
  uint32_t num_arguments;
  uint32_t events_before;
  uint32_t volatiles_before;
  size_t printed_before;
  bool is_event, is_library, speculatable;
  bool is_access; // it is no call, but says what another thread or a device does at an access
  irv_allowed_effects allowed;
  const irv_logged_access *claims; // see irv_claims_of_call()
  const irv_call_outcome *outcome;
  irv_snapshot memory;
};

// Returns the words of a recorded call's argument.
static inline const irv_word *irv_recorded_argument(const irv_call_record *call, size_t index) {
  return call->arguments + (call->op->in[index] - call->op->in[0]);
}

// Says whether a mask of the allowed effects holds an argument. The last bit stands for all from
// there on.
static inline bool irv_mask_has(uint64_t mask, size_t index) {
  return mask >> IRV_MIN(index, 63) & 1;
}

// Returns the effects that the source's declaration and calls leave a callee, which may be NULL. It
// does no more on either side.
irv_memory_effects irv_callee_effects(const irv_machine *machine, const irv_function *callee);

// Fills in the allowed effects of the call executing, given those of its callee.
void irv_find_allowed_effects(irv_machine *machine, irv_call_record *call,
                              irv_memory_effects callee_effects);

// Ends the run if the call's outcome goes beyond its allowed effects.
void irv_check_side_effects(irv_machine *machine, const irv_call_record *call);

// Calls a callee whose body is not known, as the input says, and finishes the call.
void irv_call_unknown(irv_machine *machine, const irv_op *op, const irv_function *callee,
                      irv_word *words);

// Says whether one of the first `num_calls` unknown calls may have kept a pointer to an object.
bool irv_is_captured(const irv_machine *machine, const irv_object *object, size_t num_calls);

// Returns a record with the outcome that says what the outside does at the op executing, an access
// that `key` and `type`, which may be NULL, name on both sides. It may do what `effects` allow.
// Returns NULL if it does nothing.
const irv_call_record *irv_ask_outside(irv_machine *machine, uint64_t key, const irv_type *type,
                                       irv_memory_effects effects, bool *is_new);

// Checks that the calls in progress may touch inaccessible memory.
void irv_touch_hidden_state(irv_machine *machine);
