// What a function's debug info says before it runs: its variables, the locations that its records
// give them, and the source position of each instruction.
#pragma once

#include "ir/analysis/cfg.h"
#include "ir/core/record.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"

enum { IRV_MAX_VARIABLE_BYTES = 64 }; // of a larger variable, only these first ones are followed

#define IRV_NO_INDEX UINT32_MAX

// A key stands for a chain of source positions: the calls in progress, then a position or a
// variable. It is the same whether or not those calls were inlined. A suffix is the part of such a
// chain that lies in one function.
typedef struct irv_key_suffix {
  uint64_t scale, offset;
} irv_key_suffix;

// Returns the key of a chain that goes on with `suffix`. The empty chain's key is 0.
static inline uint64_t irv_extend_key(uint64_t key, irv_key_suffix suffix) {
  return key * suffix.scale + suffix.offset;
}

// Returns a key as an irv_map takes it.
static inline const void *irv_key_as_address(uint64_t key) {
  return (const void *)(uintptr_t)(key | 1); // NOLINT(performance-no-int-to-ptr)
}

// One inlined instance of a DILocalVariable.
typedef struct irv_debug_variable {
  const irv_md_node *node, *inlined_at;
  irv_key_suffix key;
  uint32_t size;           // in bytes
  uint32_t first_location; // the head of a list
  uint32_t num_locations;
  bool is_declared, is_assigned; // it has a #dbg_declare; it has a record of another kind
  bool is_tracked;               // a #dbg_assign gives it an address
  bool is_ambiguous;             // its records cannot be told from another's, or contradict
} irv_debug_variable;

typedef enum irv_location_kind {
  IRV_LOCATION_NONE,
  IRV_LOCATION_VALUE,   // the expression gives the value
  IRV_LOCATION_ADDRESS, // it gives the address
} irv_location_kind;

// Where a fragment of a variable is. Records that say the same share one.
typedef struct irv_debug_location {
  irv_location_kind kind;
  uint32_t variable, next;
  const irv_md *operand; // a handle or a DIArgList
  const irv_md_node *expression;
  uint64_t first_bit, num_bits;
  uint32_t first_byte, num_bytes; // the followed bytes that hold those bits
  bool reads_memory;
} irv_debug_location;

typedef struct irv_debug_record {
  const irv_record *record;
  uint32_t shown;    // the location that a debugger uses from here on
  uint32_t assigned; // the location that has the variable's value just here
  uint32_t home;     // of a #dbg_assign with an address, that; else IRV_NO_INDEX
} irv_debug_record;

// An instruction.
typedef struct irv_debug_point {
  const irv_md_node *position; // its DILocation, or NULL
  irv_key_suffix key;
  uint32_t first_record, num_records;
  bool is_stop;   // it has a line, and is more than a phi or an alloca
  bool may_write; // to memory
  bool is_linked; // a #dbg_assign names its DIAssignID
} irv_debug_point;

typedef struct irv_debug_function {
  const irv_function *function;
  irv_cfg cfg;
  IRV_VEC(irv_debug_variable) variables;
  IRV_VEC(irv_debug_location) locations;
  IRV_VEC(irv_debug_record) records;
  irv_debug_point *points; // by the instructions' order
  uint32_t *slots;         // by value index: its place in a frame, once the function has run
  // For a target, sets of locations: see availability.h.
  size_t set_words;
  uint64_t *available;
} irv_debug_function;

// Reads a definition's debug info. The name of the subprogram `nameless`, which may be NULL, is
// left out of keys, so that two functions of one module can correspond.
irv_debug_function *irv_debug_function_create(const irv_function *function,
                                              const irv_md_node *nameless);

// Frees it.
void irv_debug_function_destroy(irv_debug_function *function);

// Returns the point of one of the function's instructions.
static inline const irv_debug_point *irv_debug_point_of(const irv_debug_function *function,
                                                        const irv_value *inst) {
  return &function->points[inst->index - function->function->num_arguments];
}

// Says whether two locations of one variable have a bit in common.
static inline bool irv_locations_overlap(const irv_debug_location *a, const irv_debug_location *b) {
  return a->first_bit < b->first_bit + b->num_bits && b->first_bit < a->first_bit + a->num_bits;
}

// Returns value `index` of a record's operand, or NULL if it has no such value.
const irv_value *irv_record_operand_at(const irv_md *operand, uint64_t index);

// Says whether a debugger that stops at `position` lists the variable, in some inlined frame.
bool irv_is_in_scope(const irv_debug_variable *variable, const irv_md_node *position);

// Returns a variable's type, past typedefs and qualifiers; or NULL.
const irv_md_node *irv_underlying_type(const irv_md_node *variable);
