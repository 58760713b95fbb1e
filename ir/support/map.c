#include "ir/support/map.h"

#include "ir/support/alloc.h"
#include "ir/support/hash.h"

#include <string.h>

enum { FIRST_CAPACITY = 32 };

// Returns the entry of `key`, or the empty one where it would go.
static irv_map_entry *probe(const irv_map *map, const void *key) {
  const size_t mask = map->capacity - 1;
  size_t slot = irv_hash_pointer(0, key) & mask;
  while (map->entries[slot].key && map->entries[slot].key != key) slot = (slot + 1) & mask;
  return &map->entries[slot];
}

static void grow(irv_map *map) {
  const irv_map old = *map;
  map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
  map->entries = IRV_NEW_ARRAY(irv_map_entry, map->capacity);
  for (size_t slot = 0; slot < old.capacity; slot++)
    if (old.entries[slot].key) *probe(map, old.entries[slot].key) = old.entries[slot];
  free(old.entries);
}

irv_map_entry *irv_map_find(const irv_map *map, const void *key) {
  if (!map->count) return NULL;
  irv_map_entry *entry = probe(map, key);
  return entry->key ? entry : NULL;
}

irv_map_entry *irv_map_at(irv_map *map, const void *key) {
  assert(key);
  if (map->count >= map->capacity / 4 * 3) grow(map);
  irv_map_entry *entry = probe(map, key);
  if (!entry->key) {
    entry->key = key;
    map->count++;
  }
  return entry;
}

void irv_map_clear(irv_map *map) {
  if (!map->count) return;
  if (map->capacity > FIRST_CAPACITY + 8 * map->count) {
    irv_map_free(map);
    return;
  }
  memset(map->entries, 0, map->capacity * sizeof *map->entries);
  map->count = 0;
}

void irv_map_free(irv_map *map) {
  free(map->entries);
  *map = (irv_map){0};
}
