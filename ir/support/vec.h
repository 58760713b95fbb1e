// Growable arrays. A zeroed one is empty: `IRV_VEC(irv_inst *) work = {0};`.
#pragma once

#include "ir/support/alloc.h"

#define IRV_VEC(type) \
  struct { \
    type *items; \
    size_t count; \
    size_t capacity; \
  }

// Returns `items`, reallocated to hold at least `needed` items, and updates `capacity`.
void *irv_vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

// These macros evaluate `vec` more than once.
#define IRV_RESERVE(vec, needed) \
  ((needed) > (vec).capacity ? (void)((vec).items = irv_vec_grow((vec).items, &(vec).capacity, \
                                                                 (needed), sizeof *(vec).items)) \
                             : (void)0)

// Appends an item. The item's expression must not itself change `vec`.
#define IRV_PUSH(vec, ...) \
  (IRV_RESERVE(vec, (vec).count + 1), (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)

#define IRV_POP(vec) ((vec).items[--(vec).count])
#define IRV_LAST(vec) ((vec).items[(vec).count - 1])
#define IRV_VEC_FREE(vec) \
  (free((void *)(vec).items), (vec).items = NULL, (vec).count = 0, (void)((vec).capacity = 0))
