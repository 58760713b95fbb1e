// The phases that take a block through a DAG and back. Each leaves no dead node behind.
#pragma once

#include "ir/dag/dag.h"
#include "ir/dag/salvage.h"
#include "ir/passes/pass.h"

// Returns the first instruction that goes into a block's DAG. Phis and a pad stay outside it.
irv_inst *irv_dag_first_inst(const irv_block *block);

// Clears the DAG and builds it for a block that the entry reaches. The block is not changed.
// Vectors, aggregates and whatever else has no opcode become opaque nodes, chained in order.
void irv_dag_build(irv_dag *dag, irv_block *block);

// Simplifies until nothing applies: folds constants, applies `rules`, and combines loads and
// stores over chains. A legal DAG stays legal, and gets indexed accesses. `rules` may be NULL;
// `run`, if it is not, gets a trace.
void irv_dag_combine(irv_dag *dag, const irv_rule_set *rules, const irv_pass_run *run);

// Gives integer operations the machine's types. A narrow integer is promoted to a word, and a wide
// one expanded to several, with carries. What has no such form becomes a libcall.
void irv_dag_legalise(irv_dag *dag);

// Turns the nodes of a legal DAG into the abstract target's instructions, or else libcalls.
void irv_dag_select(irv_dag *dag);

// Makes the block compute what its DAG does, at any stage, and returns whether that changed it.
// An instruction that is still as it was stays; new ones get their node's location. Afterwards the
// DAG is good only for clearing. Raise blocks after those that dominate them, and finish `salvage`
// after the last.
bool irv_dag_raise(irv_dag *dag, irv_dag_salvage *salvage);

// The phases by name, in order: "build", "combine", "legalise", "combine-legal", "select".
enum { IRV_DAG_NUM_PHASES = 5 };
extern const char *const irv_dag_phase_names[IRV_DAG_NUM_PHASES];

// Takes a block through the first `count` phases, calling the run's verify_dag hook after each.
// Returns false, with the cause in the run's error, if the hook does.
bool irv_dag_run_phases(irv_dag *dag, irv_block *block, size_t count, const irv_pass_run *run);
