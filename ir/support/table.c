#include "ir/support/table.h"

#include "ir/support/alloc.h"

// A small table grows in longer strides: moving its items costs more than its empty slots do.
enum { FIRST_CAPACITY = 16, SMALL_CAPACITY = 16 << 10 };

static void place(irv_table *table, uint32_t hash, void *item) {
  const uint32_t mask = table->capacity - 1;
  uint32_t slot = hash & mask;
  while (table->items[slot]) slot = (slot + 1) & mask;
  table->items[slot] = item;
  table->hashes[slot] = hash;
}

static void grow(irv_table *table) {
  const irv_table old = *table;
  table->capacity = IRV_MAX(old.capacity * (old.capacity < SMALL_CAPACITY ? 4 : 2), FIRST_CAPACITY);
  table->items = irv_alloc(table->capacity, sizeof(void *) + sizeof(uint32_t));
  table->hashes = (uint32_t *)(table->items + table->capacity);
  for (uint32_t slot = 0; slot < old.capacity; slot++)
    if (old.items[slot]) place(table, old.hashes[slot], old.items[slot]);
  free(old.items);
}

void irv_table_add(irv_table *table, uint64_t hash, void *item) {
  if (table->count >= table->capacity / 4 * 3) grow(table);
  place(table, (uint32_t)hash, item);
  table->count++;
}

// Returns the slot of `item`, or the capacity.
static uint32_t slot_of(const irv_table *table, uint64_t hash, const void *item) {
  if (!table->count) return table->capacity;
  const uint32_t mask = table->capacity - 1;
  for (uint32_t slot = (uint32_t)hash & mask; table->items[slot]; slot = (slot + 1) & mask)
    if (table->items[slot] == item && table->hashes[slot] == (uint32_t)hash) return slot;
  return table->capacity;
}

bool irv_table_holds(const irv_table *table, uint64_t hash, const void *item) {
  return slot_of(table, hash, item) != table->capacity;
}

bool irv_table_remove(irv_table *table, uint64_t hash, const void *item) {
  uint32_t hole = slot_of(table, hash, item);
  if (hole == table->capacity) return false;
  // Shift back each later item whose probe passed the hole, so that no tombstone is needed.
  const uint32_t mask = table->capacity - 1;
  for (uint32_t slot = (hole + 1) & mask; table->items[slot]; slot = (slot + 1) & mask) {
    if (((slot - table->hashes[slot]) & mask) < ((slot - hole) & mask)) continue;
    table->items[hole] = table->items[slot];
    table->hashes[hole] = table->hashes[slot];
    hole = slot;
  }
  table->items[hole] = NULL;
  table->count--;
  return true;
}

void irv_table_free(irv_table *table) {
  free(table->items);
  *table = (irv_table){0};
}
