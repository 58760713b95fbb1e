// What the ordering and scope of an atomic operation promise to other threads.
#pragma once

#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/operation.h"

// Says whether other threads can tell the operation from a plain one that does not tear.
static inline bool irv_is_ordered(const irv_operation *op) {
  return op->ordering >= IRV_ORDER_MONOTONIC;
}

// Say whether an ordering lets this thread see others' earlier writes, or them see this one's.
static inline bool irv_acquires(irv_ordering ordering) {
  return ordering == IRV_ORDER_ACQUIRE || ordering >= IRV_ORDER_ACQ_REL;
}
static inline bool irv_releases(irv_ordering ordering) { return ordering >= IRV_ORDER_RELEASE; }

// Says whether an operation orders this thread with others, as `nosync` rules out. One that is only
// for a signal handler does not.
static inline bool irv_synchronises(const irv_operation *op) {
  return (op->ordering > IRV_ORDER_MONOTONIC || op->failure_ordering > IRV_ORDER_MONOTONIC) &&
         op->scope != IRV_SCOPE_SINGLE_THREAD;
}

// Says whether `ordering` promises all that `least` does.
static inline bool irv_ordering_covers(irv_ordering ordering, irv_ordering least) {
  return ordering >= least && (irv_acquires(ordering) || !irv_acquires(least));
}

// Says whether a scope takes in all the threads that `least` does. Nothing is known of a target's.
static inline bool irv_scope_covers(irv_sync_scope scope, irv_sync_scope least) {
  return scope == least || scope == IRV_SCOPE_SYSTEM || least == IRV_SCOPE_SINGLE_THREAD;
}

// Returns the size of the `unordered` accesses that a call of an element-wise atomic memcpy,
// memmove or memset makes; or 0 for any other call.
static inline uint64_t irv_atomic_element_size(const irv_inst *call) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  return intrinsic >= IRV_INTRINSIC_MEMCPY_ELEMENT_UNORDERED_ATOMIC &&
                 intrinsic <= IRV_INTRINSIC_MEMSET_ELEMENT_UNORDERED_ATOMIC
             ? irv_const_low_bits(irv_inst_operand(call, 3))
             : 0;
}

// Says whether an instruction is a volatile memcpy, memmove or memset.
static inline bool irv_is_volatile_bulk(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  uint64_t is_volatile;
  return intrinsic >= IRV_INTRINSIC_MEMCPY && intrinsic <= IRV_INTRINSIC_MEMSET_INLINE &&
         irv_call_num_arguments(inst) == 4 &&
         irv_const_to_uint(irv_inst_operand(inst, 3), &is_volatile) && is_volatile;
}
