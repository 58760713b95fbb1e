// The inside of a search, for the files that make it up.
#pragma once

#include "oracle/search/invert.h"
#include "oracle/search/search.h"
#include "oracle/testing/state.h"

// An input that took a new edge, or turned a comparison for the first time.
typedef struct irv_kept_input {
  irv_input input;
  irv_style style;
  uint64_t steps; // of the source
  bool needs_repair;
} irv_kept_input;

// What the search knows of one edge.
typedef struct irv_edge_record {
  uint32_t counts;  // a bit for each count, or order of magnitude, with which a defined run took it
  bool was_reached; // by a defined run, since the search began
  uint32_t weak_counts; // likewise for a run that was approximated or could not be judged
  bool is_touched;      // some run has taken it, if only an undefined one
  uint32_t input;       // a kept one that takes it
  uint32_t runs;        // that have taken it
} irv_edge_record;

typedef struct irv_edge_name {
  const irv_edge *edge;
  bool in_target;
} irv_edge_name;

typedef IRV_VEC(irv_edge_name) irv_edge_names;

// A change to an input.
typedef struct irv_mutation {
  size_t first, count; // in the search's `assignments`
  uint32_t unwinding;  // the outcome that is to unwind, plus 1; or 0
  bool is_first_turn;  // of a decision near the change, so that the input is worth keeping
} irv_mutation;

struct irv_search {
  irv_tester *tester;
  irv_rng rng;
  irv_search_budget budget;
  irv_test_result result;
  uint64_t work;         // in steps of the interpreter
  uint64_t work_at_news; // when something near the change was last done for the first time
  uint64_t runs_since_news;
  uint64_t work_at_start,
      work_at_progress;  // when it last started over, and since then came further
  uint64_t work_in_vain; // on runs that were given all the fuel, and did not end
  double solver_seconds;
  IRV_VEC(irv_kept_input *) kept;
  IRV_VEC(uint32_t) unexplored;         // kept inputs that have not been mutated yet
  IRV_VEC(irv_edge_record) edges[2];    // the source's, then the target's; by index
  irv_edge_names near_edges, far_edges; // those that are touched
  irv_map attempts;                     // how often each decision has been turned each way
  irv_map turns;                        // likewise in all contexts, and since the search began
  irv_map instances;                    // scratch: how often each op decides on the path
  IRV_VEC(float) weights;               // scratch: of the path's decisions, added up
  irv_path path;
  irv_inverter inverter;
  irv_assignments assignments;
  IRV_VEC(irv_mutation) mutations;
  irv_assignments repairs; // made to the input being tried
  irv_input parent;
};

// How much a function matters to the search: more than 1 if it is near the change.
unsigned irv_nearness(const irv_search *search, const irv_function *function);

// Returns the record of an edge of either side.
irv_edge_record *irv_record_of_edge(irv_search *search, const irv_edge *edge, bool in_target);

// Records the path of one side on the tester's input, and readies the inverter for it.
void irv_trace_side(irv_search *search, irv_tested_side *side, uint64_t fuel);

// Returns the goal that sends decision `index` of the path to `outcome`.
irv_goal irv_goal_of_decision(irv_search *search, size_t index, uint32_t outcome);

// Returns an outcome that a decision did not have, if possible one that no run has had.
uint32_t irv_other_outcome(irv_search *search, const irv_decision *decision);

// Fills `mutations` with about `count` changes to the input whose path has been recorded.
void irv_plan_mutations(irv_search *search, size_t count);

// Asks the solver for assignments that meet a goal. Returns whether it appended any.
bool irv_solve_goal(irv_search *search, irv_goal goal, irv_assignments *out);

// Changes the tester's input, on which the source has just been traced and did not end well, so
// that it may. Returns false if it sees no way.
bool irv_repair_input(irv_search *search);

// Returns an address in the midst of free room, where irv_assign() puts a block if need be.
uint64_t irv_spare_address(const irv_tester *tester);

// Adds a block for `size` bytes and more at that address.
void irv_add_spare_block(irv_tester *tester, uint64_t address, uint64_t size);

// Gives the variables of the tester's input new values. `spare` is as irv_spare_address() gave it.
void irv_assign(irv_tester *tester, const irv_assignment *assignments, size_t count,
                uint64_t spare);

// Leaves a variable of the input to be chosen afresh, unless it is an argument.
void irv_forget_variable(irv_input *input, const irv_variable *variable);
