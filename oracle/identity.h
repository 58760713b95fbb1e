// The ladder's first rung: is a piece of IR, with all that it reaches, the same in two modules?
// Globals correspond by name. Local names and debug information do not count.
#pragma once

#include "ir/core/function.h"
#include "ir/support/map.h"

// Says whether two functions are the same, as are their callees, globals and data layouts.
bool irv_same_function(const irv_function *source, const irv_function *target);

// Likewise, but exported callees that have a body need only have the same name. This is no proof:
// it tells which functions to judge first, without a walk of the whole call graph for each.
bool irv_same_but_for_exports(const irv_function *source, const irv_function *target);

// Says whether two constants are the same, as are the variables that they reach. Functions need
// only have the same name, and be declared with no new claim. A variable may gain alignment.
bool irv_same_constant(const irv_value *source, const irv_value *target);

// The distinct metadata nodes that are taken to stand for each other. A zeroed one has none.
typedef struct irv_node_pairs {
  irv_map forward;
  irv_map backward;
} irv_node_pairs;

// Says whether two nodes have the same structure under `pairs`, which it extends if they do.
bool irv_same_node(irv_node_pairs *pairs, const irv_md_node *source, const irv_md_node *target);

// Releases the storage and leaves the pairs empty.
void irv_node_pairs_free(irv_node_pairs *pairs);
