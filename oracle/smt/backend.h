// The child process that runs Z3, on formulas of plain integer operations.
#pragma once

#include "ir/support/worker.h"
#include "oracle/smt/solver.h"

struct irv_solver {
  irv_worker child;
  size_t memory_mb;
  size_t inherited_bytes; // resident in the child when it started
  irv_buffer message;
  irv_solver_stats stats;
  // Of the present query.
  const irv_terms *counted; // its graph, if it counts work; else NULL
  double work;              // of Z3 and of enumeration
  bool owns_context;        // Z3's has seen nothing but whole calls of this query
};

// Returns the clock of every deadline: the CPU seconds of this process and the child together, or
// the work of a query that counts it.
double irv_solver_clock(const irv_solver *solver);

// Bits are exact. Integers suit sums and order far better, but know little of bitwise operations
// and shifts, so a model from them may be none.
typedef enum irv_theory { IRV_AS_BITS, IRV_AS_INTEGERS } irv_theory;

// Asks Z3 about a formula without functions, floating point or overflow tests. With IRV_SAT, sets
// each of its variables in `model`.
irv_solver_answer irv_backend_check(irv_solver *solver, irv_term formula, irv_theory theory,
                                    double deadline, irv_model *model);

// The messages, in 64-bit words. A request is a head and then each node, operands first and the
// formula last. A node is followed by its operands' numbers, or by a constant's words.
typedef struct irv_wire_request {
  double seconds; // of CPU time
  uint64_t steps; // Z3's `rlimit`; 0 is none
  uint64_t theory;
  uint64_t afresh; // in a new context
  uint64_t nodes;
} irv_wire_request;

typedef struct irv_wire_node {
  uint32_t op;
  uint32_t width;
  uint32_t param;
  uint32_t words; // how many follow
} irv_wire_node;

// With IRV_SAT, the words of each variable follow, in the order of the request.
typedef struct irv_wire_reply {
  double seconds;
  uint64_t steps; // if the request limited them
  uint64_t answer;
} irv_wire_reply;

enum { IRV_EXIT_OUT_OF_MEMORY = 3 };

// The child's whole life. `solver` is the parent's irv_solver.
void irv_z3_serve(void *solver, int channel);
