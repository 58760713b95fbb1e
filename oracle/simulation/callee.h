// What is known of a call of the source's, and whether the target's says no more.
#pragma once

#include "oracle/model/library.h"
#include "oracle/simulation/state.h"

// A call, with the attributes that hold of it: its own, and its callee's with the library's.
typedef struct sim_call {
  const irv_inst *inst;
  const irv_function *callee; // or NULL
  const irv_attr_list *attrs[2];
  irv_memory_effects effects;
  const irv_library_function *library; // or NULL
} sim_call;

// Describes a call of the source's.
sim_call irv_sim_describe_call(const irv_inst *inst);

// Says whether a call has a function attribute.
bool irv_sim_call_has(const sim_call *call, irv_attr_kind kind);

// Returns how a call may access memory through an argument, and the irv_capture of the ways in
// which it may capture it: in the low four bits, and by returning it in the next four.
irv_access irv_sim_argument_access(const sim_call *call, uint32_t index);
unsigned irv_sim_argument_captures(const sim_call *call, uint32_t index);

// Says whether the pass has changed the callee of two calls, or anything that it reaches.
bool irv_sim_callee_has_changed(sim_prover *p, const irv_function *source,
                                const irv_function *target);

// Says whether a callee may make undef out of nothing, as an allocator does.
bool irv_sim_callee_makes_undef(sim_prover *p, const sim_call *call);

// Says whether two calls pass their values in the same way.
bool irv_sim_same_call_shape(const irv_inst *source, const irv_inst *target);

// Says whether `attr`, a claim about behaviour, follows from one in `known`.
bool irv_sim_attr_follows(const irv_attr *attr, const irv_attr_set *known);

// Says whether a set has `dereferenceable` or `dereferenceable_or_null`.
static inline bool irv_sim_says_dereferenceable(const irv_attr_set *attrs) {
  return irv_attr_has(attrs, IRV_ATTR_DEREFERENCEABLE) ||
         irv_attr_has(attrs, IRV_ATTR_DEREFERENCEABLE_OR_NULL);
}

// Returns those attributes of `claimed` that speak of a value and follow from neither known set.
const irv_attr_set *irv_sim_new_value_attrs(sim_prover *p, const irv_attr_set *claimed,
                                            const irv_attr_set *known, const irv_attr_set *also);

// Returns the attributes of the target's callee that its call must answer for. A definition answers
// for its own.
const irv_attr_list *irv_sim_declared_attrs(const irv_inst *target);

// Returns the name of an attribute of the target's call that claims more of its behaviour than is
// known of the source's, or NULL. `nounwind` and `noreturn` are left to the paths that they cut.
const char *irv_sim_unfounded_attr(const sim_prover *p, const sim_state *state,
                                   const sim_call *source, const irv_inst *target,
                                   const sim_value *const *arguments);
