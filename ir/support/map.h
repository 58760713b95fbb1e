// A hash map from addresses to addresses or numbers. A zeroed one is empty. It has no iteration,
// so that nothing can come to depend on the order of addresses.
#pragma once

#include "ir/support/compiler.h"

typedef struct irv_map_entry {
  const void *key;
  union {
    void *pointer;
    uint64_t number;
  };
} irv_map_entry;

typedef struct irv_map {
  irv_map_entry *entries;
  size_t capacity;
  size_t count;
} irv_map;

// Returns the entry of `key`, or NULL. Entries move when a key is added.
irv_map_entry *irv_map_find(const irv_map *map, const void *key);

// Returns the entry of `key`, which must not be NULL, first adding a zeroed one if need be.
irv_map_entry *irv_map_at(irv_map *map, const void *key);

// Returns the pointer stored for `key`, or NULL.
static inline void *irv_map_get(const irv_map *map, const void *key) {
  const irv_map_entry *entry = irv_map_find(map, key);
  return entry ? entry->pointer : NULL;
}

// Stores a pointer for `key`.
static inline void irv_map_put(irv_map *map, const void *key, void *pointer) {
  irv_map_at(map, key)->pointer = pointer;
}

// Adds `key`, for a map used as a set. Returns whether it is new.
static inline bool irv_map_add(irv_map *map, const void *key) {
  const size_t before = map->count;
  irv_map_at(map, key);
  return map->count != before;
}

// Removes every entry, at a cost in proportion to their number.
void irv_map_clear(irv_map *map);

// Releases the storage and leaves the map empty.
void irv_map_free(irv_map *map);
