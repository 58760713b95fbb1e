// What the ordering and scope of an atomic operation promise to other threads.
#pragma once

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

// Says whether `ordering` promises all that `least` does.
static inline bool irv_ordering_covers(irv_ordering ordering, irv_ordering least) {
  return ordering >= least && (irv_acquires(ordering) || !irv_acquires(least));
}

// Says whether a scope takes in all the threads that `least` does. Nothing is known of a target's.
static inline bool irv_scope_covers(irv_sync_scope scope, irv_sync_scope least) {
  return scope == least || scope == IRV_SCOPE_SYSTEM || least == IRV_SCOPE_SINGLE_THREAD;
}
