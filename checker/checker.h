// The state of one check, and how a rule reports. It is for the checker's own files.
//
// A rule is a function that returns false once it has reported a failure, so that rules which rely
// on it can be skipped.
#pragma once

#include "checker/check.h"
#include "ir/analysis/cfg.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/core/record.h"

// What has been done for an object, or found out about it, so that nothing is done twice.
typedef enum irv_mark {
  IRV_MARK_SEEN = 1 << 0,
  IRV_MARK_FIRM = 1 << 1, // a node that stripping debug info would leave
  IRV_MARK_TBAA_TAG = 1 << 2,
  IRV_MARK_SCOPE_LIST = 1 << 3,
  IRV_MARK_ATTACHED = 1 << 4, // a subprogram that a function has
  IRV_MARK_OPEN = 1 << 5,     // on the path of a search for cycles
  IRV_MARK_CLOSED = 1 << 6,
  IRV_MARK_FUNCTION_ATTRS = 1 << 7,
} irv_mark;

// A node waiting to be checked, and the instruction or global that led to it.
typedef struct irv_pending_node {
  const irv_md_node *node;
  const irv_value *owner;
} irv_pending_node;

typedef IRV_VEC(irv_pending_node) irv_pending_nodes;

// What the rule for phis keeps for each block, as a predecessor.
typedef struct irv_phi_tally {
  const irv_block *successor; // for which `edges` holds
  const irv_inst *phi;        // for which `entries` and `value` hold
  const irv_value *value;
  uint32_t edges;
  uint32_t entries;
} irv_phi_tally;

// What lasts while one function's body is checked.
typedef struct irv_body_state {
  irv_cfg cfg; // `nodes` is NULL for one block without edges
  const irv_md_node *subprogram;
  const irv_md_node *last_location;
  const irv_type *exception_type;
  bool has_funclets;
  bool has_local_escape;
  bool controls_convergence;
} irv_body_state;

typedef struct irv_checker {
  irv_failures *failures;
  unsigned groups;
  unsigned llvm;
  size_t limit;
  size_t num_errors;
  size_t num_debug_faults;

  const irv_module *module;
  const irv_function *function; // whose body is being checked
  const irv_value *at;          // where a failure is reported
  const irv_md_node *node;
  bool firm; // a fault of debug info here is an error, since stripping it would not help
  irv_body_state body;

  irv_map marks;      // a set of irv_mark for each object
  irv_map attr_types; // the function type that each attribute list was last found right for
  irv_map facts;      // what a rule has worked out about a scope, a type or an intrinsic
  irv_map scratch;    // for one rule at a time, which clears it first
  irv_map per_body;   // cleared for each function
  IRV_VEC(const irv_type *) types;
  IRV_VEC(const irv_value *) values; // a worklist, empty between rules
  irv_pending_nodes firm_nodes;
  irv_pending_nodes debug_nodes;
  IRV_VEC(const irv_md_node *) parameters; // the variable of each, in this function
  IRV_VEC(irv_phi_tally) tallies;
} irv_checker;

// Records that `invariant` is broken at the present place, and returns false.
__attribute__((cold)) bool irv_check_fail(irv_checker *c, irv_invariant invariant,
                                          const char *format, ...) IRV_PRINTF(3, 4);

// Within a rule, whose checker is `c`: reports and returns false unless the condition holds.
#define IRV_REQUIRE(condition, invariant, ...) \
  do { \
    if (!(condition)) return irv_check_fail(c, IRV_INV_##invariant, __VA_ARGS__); \
  } while (0)

// As IRV_REQUIRE(), for a rule that came with `release`.
#define IRV_REQUIRE_SINCE(release, condition, ...) \
  IRV_REQUIRE(c->llvm < (release) || (condition), __VA_ARGS__)

// Gives an object a mark, and says whether it lacked it.
static inline bool irv_check_mark(irv_checker *c, const void *object, irv_mark mark) {
  irv_map_entry *entry = irv_map_at(&c->marks, object);
  const bool is_new = !(entry->number & mark);
  entry->number |= mark;
  return is_new;
}

// Says whether an object has a mark.
static inline bool irv_check_marked(const irv_checker *c, const void *object, irv_mark mark) {
  const irv_map_entry *entry = irv_map_find(&c->marks, object);
  return entry && (entry->number & mark);
}

// Finds cycles in a chain without memory (Brent's method). Zero it, and show it each link.
typedef struct irv_cycle_guard {
  const void *held;
  size_t steps;
} irv_cycle_guard;

// Says whether the chain has come back to a link. It does so within three rounds of a cycle.
static inline bool irv_cycle_found(irv_cycle_guard *guard, const void *link) {
  if (link == guard->held) return true;
  guard->steps++;
  if (!(guard->steps & (guard->steps - 1))) guard->held = link;
  return false;
}
