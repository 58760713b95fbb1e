// The path of one run, as a formula over the input: how each value was computed from the input's
// scalars, and what each branch decided. Values that the input does not affect are left out.
//
// It only guides the search for inputs, and nothing is concluded from it. So it may be inexact: it
// follows scalars of up to 64 bits, and takes pointers for their addresses.
#pragma once

#include "oracle/interp/memory.h"

// A node's place in the path, from 1. Operands come before their users. 0 stands for a constant.
typedef uint32_t irv_node_id;

typedef enum IRV_PACKED irv_variable_kind {
  IRV_VARIABLE_ARGUMENT,
  IRV_VARIABLE_RESULT, // of an unknown call
  IRV_VARIABLE_MEMORY,
} irv_variable_kind;

// A scalar of the input that the run has read.
typedef struct irv_variable {
  irv_variable_kind kind;
  bool is_followed; // it is a pointer that the run has accessed memory through
  uint8_t size;     // in memory
  uint32_t owner;   // the number of its outcome or page
  uint32_t at;      // its first word or byte there
  irv_node_id node;
  const irv_type *type;
  const irv_op *reader; // the first; NULL for an argument
} irv_variable;

typedef enum IRV_PACKED irv_node_form {
  IRV_FORM_OF_VARIABLE,
  IRV_FORM_OF_OPERATION,
  IRV_FORM_OF_SELECT,
  IRV_FORM_OF_LOOKUP, // a load from a constant, at the address in[0]
  IRV_FORM_OF_OPAQUE, // it depends on its operands in some way that is not followed
} irv_node_form;

// An operand: a node, or else a constant.
typedef struct irv_path_value {
  irv_node_id node;
  uint64_t bits; // what it was in the run
} irv_path_value;

typedef struct irv_node {
  irv_node_form form;
  uint8_t width;
  bool has_number;  // it depends on a variable that is no pointer
  uint32_t newest;  // of the variables that it depends on
  uint32_t pointer; // the variable that it is an offset from, plus 1; or 0
  irv_node_id in[IRV_MAX_ARITY];
  uint64_t constants[IRV_MAX_ARITY]; // for the operands that are no nodes
  uint64_t bits;                     // what it was in the run
  uint64_t possible;                 // the bits that may be set
  union {
    const irv_scalar_op *op;
    irv_object *table;
  };
} irv_node;

typedef enum IRV_PACKED irv_decision_kind {
  IRV_DECISION_BRANCH,     // a br or switch
  IRV_DECISION_COMPARISON, // one that no branch follows directly
  IRV_DECISION_DEFINED,    // an address was within its object, or a value kept a promise
  IRV_DECISION_UNWIND,     // a callee did not unwind, to `op`, though it might have
} irv_decision_kind;

// A point at which the run could have gone another way. It goes this way as long as the value is
// from `low` to `low + span`.
typedef struct irv_decision {
  irv_decision_kind kind;
  irv_node_id node;
  uint32_t outcome; // the successor taken, the truth, or the number of the callee's outcome
  uint32_t context; // a hash of the calls in progress
  uint32_t time;    // the run's steps so far
  const irv_op *op;
  const irv_code *code;
  uint64_t low, span;
} irv_decision;

// A fault has an op's first operands, and after them a call's callee.
enum { IRV_FAULT_CALLEE = 6, IRV_FAULT_OPERANDS };

// An op that was undefined or made poison, with its operands as they were.
typedef struct irv_path_fault {
  const irv_op *op;
  size_t decisions_before;
  uint32_t num_operands;
  irv_path_value operands[IRV_FAULT_OPERANDS], result;
  irv_object objects[IRV_FAULT_OPERANDS]; // what each pointer is based on; zeroed if nothing
} irv_path_fault;

// The 64-bit operations that stand for a GEP, a comparison of pointers or a part of a value.
typedef struct irv_address_ops {
  irv_scalar_op add, mul, and, or, xor, shl, lshr, compare[IRV_ICMP_SLE - IRV_ICMP_EQ + 1];
} irv_address_ops;

// Later decisions are not recorded.
enum { IRV_MAX_DECISIONS = 1 << 15 };

// A zeroed one is ready.
typedef struct irv_path {
  irv_machine *machine; // the path is good until that runs again
  IRV_VEC(irv_node) nodes;
  IRV_VEC(irv_variable) variables; // in the order in which they were read
  IRV_VEC(irv_decision) decisions;
  IRV_VEC(irv_path_fault) faults; // the last at each op
  // The rest is for recording.
  irv_address_ops ops;
  IRV_VEC(irv_node_id) slots; // of every frame, one after another
  size_t frame_start;
  uint32_t context;
  IRV_VEC(uint32_t) contexts;
  irv_map memory, variable_nodes, fault_numbers;
  irv_pool pool;
} irv_path;

// Makes the machine's usual run of `function`, and records it.
void irv_record_path(irv_path *path, irv_machine *machine, const irv_function *function);

// Returns the fault to blame for the run's undefined behaviour, or NULL.
const irv_path_fault *irv_path_blame(const irv_path *path);

// Returns what a node gives for these operands.
uint64_t irv_evaluate_node(const irv_path *path, const irv_node *node, const uint64_t *in);

// Releases the storage.
void irv_path_free(irv_path *path);
