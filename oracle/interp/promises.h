// What the calls in progress have promised about memory: memory(...), nofree, tail, and the
// attributes of their pointer arguments. Such an argument gets a provenance of its own, so that the
// pointers based on it can be told from all others.
#pragma once

#include "oracle/interp/access.h"

// Says whether a call is marked tail or musttail.
static inline bool irv_is_tail_call(const irv_op *call) {
  return call->operation->tail == IRV_TAIL_MAY || call->operation->tail == IRV_TAIL_MUST;
}

// Says whether an object is in the frame of the function executing.
static inline bool irv_is_on_stack(const irv_machine *machine, const irv_object *object) {
  return object->kind == IRV_OBJECT_STACK && object->depth == machine->depth;
}

// Says whether an argument's attributes promise anything.
static inline bool irv_promises_anything(const irv_promises *promises) {
  return promises->allowed != IRV_ACCESS_READ_WRITE || promises->captures != 0xFF ||
         promises->noalias || promises->nofree || promises->dead_on_return ||
         promises->dead_on_unwind || promises->initializes;
}

// Says whether an object is on the stack of a function that is in a tail call, such as `call`.
bool irv_is_behind_tail_call(const irv_machine *machine, const irv_op *call,
                             const irv_object *object);

// Binds a pointer argument of the newest frame to its promises.
void irv_add_provenance(irv_machine *machine, irv_word *pointer, irv_promises promises);

// Gives a pointer a provenance that belongs to no call, and returns it; or NULL if the pointer has
// no object.
irv_object *irv_add_lasting_provenance(irv_machine *machine, irv_word *pointer);

// Gives a pointer the two bounds of an `inrange`, outside which nothing based on it may be
// accessed.
void irv_confine(irv_machine *machine, irv_word *pointer, const irv_indices *bounds);

// Says whether a write of `size` bytes would be the first to some that an initializes(...) names.
bool irv_initializes_any(const irv_machine *machine, const irv_word *pointer, uint64_t size);

// Checks an access that is otherwise valid, and notes it. It may set `place->poison`.
void irv_keep_promises(irv_machine *machine, const irv_word *pointer, uint64_t size, irv_access how,
                       irv_place *place);

// Returns what the promises in force let a callee do through a pointer.
irv_access irv_access_allowed(irv_machine *machine, const irv_word *pointer);

// Say whether they let it free a pointer's object, or keep the pointer.
bool irv_may_free(irv_machine *machine, const irv_word *pointer);
bool irv_may_capture(const irv_machine *machine, const irv_word *pointer, irv_capture parts);

// Says whether a pointer is based on a noalias argument.
bool irv_is_noalias_pointer(const irv_machine *machine, irv_block_id id);

// Ends the provenances of the newest frame, which gives `result`, `count` words, or else unwinds.
void irv_end_provenances(irv_machine *machine, irv_word *result, size_t count, bool unwinds);
