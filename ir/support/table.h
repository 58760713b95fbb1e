// A hash set of objects that carry their own keys, for uniquing. A zeroed one is empty.
#pragma once

#include "ir/support/compiler.h"

typedef struct irv_table {
  void **items;     // `capacity` slots, NULL where empty; their order means nothing
  uint32_t *hashes; // the hash under which each item was filed
  uint32_t capacity;
  uint32_t count;
} irv_table;

// Says whether `item` has the key `key`.
typedef bool irv_table_match(const void *item, const void *key);

// Returns the item filed under `hash` that matches `key`, or NULL.
static inline void *irv_table_find(const irv_table *table, uint64_t hash, irv_table_match *match,
                                   const void *key) {
  if (!table->count) return NULL;
  const uint32_t mask = table->capacity - 1;
  for (uint32_t slot = (uint32_t)hash & mask; table->items[slot]; slot = (slot + 1) & mask)
    if (table->hashes[slot] == (uint32_t)hash && match(table->items[slot], key))
      return table->items[slot];
  return NULL;
}

// Files `item` under `hash`. It does not look for an equal item.
void irv_table_add(irv_table *table, uint64_t hash, void *item);

// Says whether this very item is filed under `hash`.
bool irv_table_holds(const irv_table *table, uint64_t hash, const void *item);

// Removes this very item, filed under `hash`. Returns whether it was there.
bool irv_table_remove(irv_table *table, uint64_t hash, const void *item);

// Releases the slots, not the items, and leaves the table empty.
void irv_table_free(irv_table *table);
