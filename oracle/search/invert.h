// Finds values for a path's variables that give one of its nodes a wanted value, while the run
// still comes that far. It works backwards through the operations, as propagation-based local
// search does, and so takes microseconds where a solver would take milliseconds. It may fail, or
// err.
#pragma once

#include "oracle/search/path.h"
#include "oracle/testing/numbers.h"

// A new value for one variable.
typedef struct irv_assignment {
  irv_variable variable;
  uint64_t bits;
} irv_assignment;

typedef IRV_VEC(irv_assignment) irv_assignments;

// A node is to be from `low` to `low + span`, and preferably `low + offset`.
typedef struct irv_goal {
  irv_node_id node;
  uint64_t low, span, offset;
  size_t decisions_kept; // how many of the path's first decisions are to stay as they are
  bool moves_pointers;   // an address is to be changed by its pointer, rather than its index
} irv_goal;

typedef enum irv_inversion {
  IRV_NOT_INVERTED,
  IRV_INVERTED_IN_PART, // the goal is met, but an earlier decision may go another way
  IRV_INVERTED,
} irv_inversion;

// A zeroed one is ready, once its first three fields are set.
typedef struct irv_inverter {
  const irv_path *path;
  const irv_hints *hints;
  irv_rng *rng;
  uint64_t spare_address; // what a pointer becomes that is only to differ from null
  uint64_t work;          // grows with the nodes evaluated
  IRV_VEC(uint64_t) values;
  IRV_VEC(bool) changed;
  IRV_VEC(irv_node_id) assigned;
  irv_node_id first_changed;
  uint32_t visits_left;
  bool moves_pointers, has_guessed;
} irv_inverter;

// Appends the assignments that best meet the goal, unless it fails.
irv_inversion irv_invert(irv_inverter *inverter, irv_goal goal, irv_assignments *out);

// Releases the storage.
void irv_inverter_free(irv_inverter *inverter);
