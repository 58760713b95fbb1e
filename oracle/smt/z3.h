// The state of the child. Only the files z3_*.c include this, and so only they see Z3.
#pragma once

#include "ir/support/vec.h"
#include "oracle/smt/backend.h"

#include <pthread.h>
#include <time.h>
#include <z3.h>

typedef struct irv_z3_node {
  irv_wire_node head;
  const uint64_t *words;
  Z3_ast ast; // a Bool if the width is 1; at least each variable gets one
} irv_z3_node;

typedef struct irv_z3 {
  Z3_context z3;
  Z3_tactic tactic;
  uint64_t steps; // that the context has counted
  timer_t timer;
  // What the watching thread reads.
  pthread_mutex_t lock;
  Z3_solver searching; // NULL between checks
  double deadline;     // for irv_cpu_seconds()
  IRV_VEC(irv_z3_node) nodes;
  IRV_VEC(Z3_ast) held;
} irv_z3;

// Keeps a new expression alive until the query ends.
static inline Z3_ast irv_z3_hold(irv_z3 *s, Z3_ast ast) {
  Z3_inc_ref(s->z3, ast);
  IRV_PUSH(s->held, ast);
  return ast;
}

// Returns a boolean NOT, AND, XOR or ITE over its operands' `ast`s; NULL for any other operation.
Z3_ast irv_z3_logic(irv_z3 *s, const irv_z3_node *node);

// Each asserts the last of the nodes, in one theory.
void irv_z3_assert_bits(irv_z3 *s, Z3_solver solver);
void irv_z3_assert_integers(irv_z3 *s, Z3_solver solver);
