#include "ir/support/pool.h"

#include "ir/support/alloc.h"

#include <string.h>

#if defined(__SANITIZE_ADDRESS__)
#define SHARED_CLASSES 0
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SHARED_CLASSES 0
#endif
#endif
#ifndef SHARED_CLASSES
#define SHARED_CLASSES IRV_POOL_CLASSES
#endif

enum { FIRST_CHUNK = 4 << 10, LARGEST_CHUNK = 1 << 20 };

// Holds many small objects, or one large one.
typedef struct irv_pool_chunk {
  struct irv_pool_chunk *next;
  struct irv_pool_chunk **previous;
} chunk;

static void *add_chunk(irv_pool *pool, size_t size) {
  chunk *added = irv_realloc(NULL, 1, sizeof(chunk) + size);
  *added = (chunk){pool->chunks, &pool->chunks};
  if (added->next) added->next->previous = &added->next;
  pool->chunks = added;
  return added + 1;
}

static size_t class_of(size_t size) { return size ? (size - 1) / IRV_POOL_GRAIN : 0; }
static bool shares_a_chunk(size_t size) { return class_of(size) + 1 <= SHARED_CLASSES; }

static void *take(irv_pool *pool, size_t size) {
  if (!shares_a_chunk(size)) return add_chunk(pool, size);
  const size_t size_class = class_of(size);
  void *object = pool->released[size_class];
  if (object) {
    memcpy(&pool->released[size_class], object, sizeof(void *));
    return object;
  }
  const size_t rounded = (size_class + 1) * IRV_POOL_GRAIN;
  if (pool->room < rounded) {
    pool->chunk_size = IRV_MIN(IRV_MAX(pool->chunk_size * 2, FIRST_CHUNK), LARGEST_CHUNK);
    pool->next = add_chunk(pool, pool->chunk_size);
    pool->room = pool->chunk_size;
  }
  object = pool->next;
  pool->next += rounded;
  pool->room -= rounded;
  return object;
}

void *irv_pool_alloc(irv_pool *pool, size_t size) { return memset(take(pool, size), 0, size); }

void *irv_pool_copy(irv_pool *pool, const void *bytes, size_t size) {
  void *object = take(pool, size);
  return size ? memcpy(object, bytes, size) : object;
}

void irv_pool_release(irv_pool *pool, void *object, size_t size) {
  if (shares_a_chunk(size)) {
    void **list = &pool->released[class_of(size)];
    memcpy(object, list, sizeof(void *));
    *list = object;
    pool->has_released = true;
    return;
  }
  chunk *own = (chunk *)object - 1;
  *own->previous = own->next;
  if (own->next) own->next->previous = own->previous;
  free(own);
}

void irv_pool_clear(irv_pool *pool) {
  char *const start = pool->next ? pool->next + pool->room - pool->chunk_size : NULL;
  chunk *const kept = start ? (chunk *)start - 1 : NULL;
  for (chunk *each = pool->chunks, *next; each; each = next) {
    next = each->next;
    if (each != kept) free(each);
  }
  if (kept) *kept = (chunk){NULL, &pool->chunks};
  pool->chunks = kept;
  pool->next = start;
  pool->room = pool->chunk_size;
  if (pool->has_released) memset(pool->released, 0, sizeof pool->released);
  pool->has_released = false;
}

void irv_pool_free(irv_pool *pool) {
  for (chunk *each = pool->chunks, *next; each; each = next) {
    next = each->next;
    free(each);
  }
  *pool = (irv_pool){0};
}
