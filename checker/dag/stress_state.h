// Private to the DAG's stress suite: the state of an episode, and choosing things in it.
#pragma once

#include "checker/dag/draft.h"
#include "checker/stress/suite.h"

// With this many nodes, no step adds more. The model's cost grows with the square.
enum { IRV_DAG_STRESS_NODES = 40 };

typedef struct irv_dag_stress {
  irv_stress_session *session;
  irv_context *context;
  irv_dag *dag;
  irv_dag_model model;
  IRV_VEC(uint32_t) numbers; // by node id: the object number of result 0; the others follow
} irv_dag_stress;

// Returns the value with an object number, or none. A handle has the number of its result 0.
irv_dag_value irv_dag_stress_find(const irv_dag_stress *s, uint32_t number);

// Likewise, but none for a handle.
irv_dag_value irv_dag_stress_value(const irv_dag_stress *s, uint32_t number);

// Gives object numbers to the nodes that the present step made. Call it once in a step.
void irv_dag_stress_number(irv_dag_stress *s);

// Adds the leaf that a number stands for, to the DAG and the model.
void irv_dag_stress_add_leaf(irv_dag_stress *s, uint32_t number);

// Returns a draft with an opcode from the first argument, and operands from the next `count`, up to
// the first that is none.
irv_dag_draft irv_dag_stress_draft(const irv_dag_stress *s, const uint32_t *arguments,
                                   size_t count);

// Aims a replacement at the one value in which two nodes differ, so that they merge.
void irv_dag_stress_steer(void *data, irv_rng *rng, uint32_t *arguments);

// The hooks of irv_stress_suite.
void irv_dag_stress_pick(void *data, irv_rng *rng, char letter, uint32_t *arguments, size_t index);
void irv_dag_stress_describe(void *data, const irv_stress_action *action, const uint32_t *arguments,
                             irv_buffer *note);
void *irv_dag_stress_create(irv_stress_session *session, const char *text);
void irv_dag_stress_destroy(void *data);
void irv_dag_stress_verify(void *data);
