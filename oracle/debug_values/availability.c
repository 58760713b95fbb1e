#include "oracle/debug_values/availability.h"

#include <string.h>

// Past this, only what a block's own records say is known in it.
enum { MAX_WORDS_OF_SETS = 1 << 22 };

static void add(uint64_t *set, size_t location) {
  set[location / 64] |= UINT64_C(1) << location % 64;
}

// The first set holds the locations that a write to memory ends; the blocks' follow, if they fit.
static uint64_t *set_of(const irv_debug_function *function, const irv_block *block) {
  return function->available + (1 + block->value.index) * function->set_words;
}

static bool has_block_sets(const irv_debug_function *function) {
  return function->set_words * function->function->num_blocks <= MAX_WORDS_OF_SETS;
}

void irv_enter_block(const irv_debug_function *function, const irv_block *block, uint64_t *set) {
  if (has_block_sets(function))
    memcpy(set, set_of(function, block), function->set_words * sizeof *set);
  else
    memset(set, 0, function->set_words * sizeof *set);
}

void irv_pass_records(const irv_debug_function *function, const irv_debug_point *point,
                      uint64_t *set) {
  const irv_debug_location *locations = function->locations.items;
  for (uint32_t i = 0; i < point->num_records; i++) {
    const uint32_t shown = function->records.items[point->first_record + i].shown;
    const irv_debug_variable *variable = &function->variables.items[locations[shown].variable];
    if (variable->is_ambiguous) continue;
    for (uint32_t other = variable->first_location; other != IRV_NO_INDEX;
         other = locations[other].next)
      if (irv_locations_overlap(&locations[other], &locations[shown]))
        set[other / 64] &= ~(UINT64_C(1) << other % 64);
    if (locations[shown].kind != IRV_LOCATION_NONE) add(set, shown);
  }
}

void irv_pass_inst(const irv_debug_function *function, const irv_debug_point *point,
                   uint64_t *set) {
  for (size_t i = 0; point->may_write && i < function->set_words; i++)
    set[i] &= ~function->available[i];
}

// Narrows the sets of a block's successors to what leaves it. Returns whether any has changed.
static bool propagate(const irv_debug_function *function, const irv_block *block, uint64_t *set) {
  irv_enter_block(function, block, set);
  IRV_FOR_EACH_INST (inst, block) {
    irv_pass_records(function, irv_debug_point_of(function, &inst->value), set);
    irv_pass_inst(function, irv_debug_point_of(function, &inst->value), set);
  }
  bool changed = false;
  for (uint32_t edge = 0; edge < irv_inst_num_successors(block->last); edge++) {
    uint64_t *next = set_of(function, irv_inst_successor(block->last, edge));
    for (size_t i = 0; i < function->set_words; i++) {
      changed |= (next[i] & ~set[i]) != 0;
      next[i] &= set[i];
    }
  }
  return changed;
}

void irv_find_available_locations(irv_debug_function *function) {
  if (function->available) return;
  const size_t words = function->set_words = function->locations.count / 64 + 1;
  const size_t blocks = has_block_sets(function) ? function->function->num_blocks : 0;
  function->available = IRV_NEW_ARRAY(uint64_t, (1 + blocks) * words);
  // Under assignment tracking, a store to the variable makes the back end turn to memory.
  for (size_t i = 0; i < function->locations.count; i++) {
    const irv_debug_location *location = &function->locations.items[i];
    if (location->kind == IRV_LOCATION_VALUE &&
        function->variables.items[location->variable].is_tracked)
      add(function->available, i);
  }
  if (blocks < 2) return;
  memset(function->available + 2 * words, 0xFF, (blocks - 1) * words * sizeof(uint64_t));
  uint64_t *set = IRV_NEW_ARRAY(uint64_t, words);
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = 0; i < function->cfg.num_reachable; i++)
      changed |= propagate(function, function->cfg.order[i], set);
  }
  free(set);
}
