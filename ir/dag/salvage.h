// Keeps variables whose integer no longer exists whole, by describing it in terms of its words.
// The records of a function are rewritten together, at the end.
#pragma once

#include "ir/core/function.h"
#include "ir/dag/dag.h"
#include "ir/support/map.h"

typedef struct irv_dag_salvaged {
  irv_inst *inst;
  irv_value *parts[IRV_DAG_MAX_WORDS];
  size_t num_parts;
} irv_dag_salvaged;

// A zeroed one is empty.
typedef struct irv_dag_salvage {
  IRV_VEC(irv_dag_salvaged) values;
  irv_map indices; // from an instruction to its place in `values`
} irv_dag_salvage;

// Notes that `inst` gave the low bits of `parts`, lowest first, which must outlive the salvage.
void irv_dag_salvage_add(irv_dag_salvage *salvage, irv_inst *inst, irv_value *const *parts,
                         size_t count);

// Takes an unused instruction out of its block, and frees it now or at the finish.
void irv_dag_salvage_erase(irv_dag_salvage *salvage, irv_inst *inst);

// Rewrites the function's records, frees the instructions, and leaves the salvage empty.
void irv_dag_salvage_finish(irv_dag_salvage *salvage, irv_function *function);
