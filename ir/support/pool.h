// An allocator for many small objects that may die one by one or all at once. A zeroed one is
// empty. Under AddressSanitizer each object is its own allocation, so a use after release is seen.
#pragma once

#include "ir/support/compiler.h"

enum { IRV_POOL_GRAIN = 8, IRV_POOL_CLASSES = 96 };

typedef struct irv_pool {
  struct irv_pool_chunk *chunks;
  char *next; // the unused part of the newest shared chunk
  size_t room;
  size_t chunk_size;
  bool has_released;
  void *released[IRV_POOL_CLASSES]; // a free list for each size
} irv_pool;

// Returns `size` zeroed bytes, aligned to 8.
void *irv_pool_alloc(irv_pool *pool, size_t size);

// Returns a copy of `size` bytes.
void *irv_pool_copy(irv_pool *pool, const void *bytes, size_t size);

// Gives one object back. `size` is what was asked for.
void irv_pool_release(irv_pool *pool, void *object, size_t size);

// Releases every object, but keeps some room for the next ones.
void irv_pool_clear(irv_pool *pool);

// Releases every object and leaves the pool empty.
void irv_pool_free(irv_pool *pool);
