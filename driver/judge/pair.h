// Which function of a target stands for which of the source, and the verdict on the two.
#pragma once

#include "ir/core/module.h"
#include "ir/support/vec.h"
#include "oracle/model/interface.h"
#include "oracle/refine.h"

typedef struct irv_pair {
  const irv_function *source;
  const irv_function *target; // NULL if the target defines none of that name
} irv_pair;

typedef IRV_VEC(irv_pair) irv_pairs;

// Returns a defined, named function with the definition that `target` has under its name.
irv_pair irv_pair_in(const irv_function *source, const irv_module *target);

// Appends a pair for each function that `source` defines. If the two define as many unnamed
// functions, these are first named by their order.
void irv_pairs_between(irv_module *source, irv_module *target, irv_pairs *pairs);

// Appends the pairs within one module: @src with @tgt, @src1 with @tgt1, and so on.
void irv_pairs_within(const irv_module *module, irv_pairs *pairs);

// Returns the source's name, for messages.
const char *irv_pair_name(const irv_pair *pair);

// Says whether LLVM's passes skip a function.
bool irv_is_optnone(const irv_function *function);

// Says whether one of `changes` leaves no two bodies to compare, as when it drops the definition.
// The verdict on the change then stands for the function.
bool irv_pair_is_settled_by(const irv_pair *pair, const irv_module_changes *changes);

// Judges a pair. Returns false, with no result, if it is for its callers to answer for: a private
// function that a pass may change or delete as long as they cannot tell. In a thorough check, one
// that differs on its own has a result if aiming its callers at it shows a fault, or fails to reach
// it.
bool irv_pair_judge(irv_oracle *oracle, const irv_pair *pair, const irv_refine_options *options,
                    irv_refine_result *result);

// Says whether a pair can be wrong by itself. A private function's fault shows in its callers.
bool irv_pair_may_fail(const irv_pair *pair, const irv_refine_options *options);

// `other` is a second target of the pair's source, and is wrong too. Says whether the pair's own
// target is wrong on an input on which it also differs from that; `result` then has the input.
bool irv_pair_adds_a_fault(irv_oracle *oracle, const irv_pair *pair, const irv_function *other,
                           const irv_refine_options *options, irv_refine_result *result);
