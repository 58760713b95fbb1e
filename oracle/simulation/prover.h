// The state of one proof, which the files of this folder share.
#pragma once

#include "ir/core/metadata.h"
#include "oracle/encode/problem.h"
#include "oracle/simulation/program.h"
#include "oracle/simulation/set.h"
#include "oracle/simulation/simulation.h"

typedef struct sim_path sim_path;
typedef struct sim_state sim_state;
typedef struct sim_link sim_link;
typedef struct sim_cell sim_cell;
typedef struct sim_alloca sim_alloca;
typedef struct sim_cut sim_cut;
typedef struct sim_loop_plan sim_loop_plan;
typedef struct sim_provenance sim_provenance;
typedef struct sim_claim sim_claim;
typedef struct sim_equivalents sim_equivalents;

enum { SIM_SAMPLES = 6 };

typedef enum sim_which { SIM_SOURCE = IRV_SOURCE_SIDE, SIM_TARGET = IRV_TARGET_SIDE } sim_which;

// What a variable stands for. With some terms, this makes its name.
typedef enum sim_name {
  SIM_NAME_BYTE,
  SIM_NAME_JOINED_OBJECT,
  SIM_NAME_UNDEF,
  SIM_NAME_OPAQUE,
  SIM_NAME_CHOICE,
  SIM_NAME_ABSTRACT,
  SIM_NAME_RULED_OUT,
  SIM_NUM_NAMES,
} sim_name;

// What pointers may be based on, numbered as members of a sim_set. See alias.h.
typedef struct sim_roots {
  uint32_t count;
  uint32_t clock[SIM_SET_SIZE];         // of a root that belongs to one call of an inlined function
  const sim_frame *frame[SIM_SET_SIZE]; // of a parameter
  uint32_t parameter[SIM_SET_SIZE];
  irv_map by_key;
  sim_set objects;     // those that are objects of their own
  sim_set allocas;     // those of them that are on the stack
  sim_set promoted;    // and those whose contents are held as values
  sim_set source_only; // and those that the target has no partner for
  sim_set arguments;   // of the function itself
  sim_set noalias;
  sim_set readonly;
  sim_set inspected;     // those whose addresses may be looked at
  sim_set short_lived;   // allocas that may be dead in the target while the source's are alive
  sim_set uninitialized; // arguments of which the target drops a store that `initializes` names
  sim_set written_by_events;
} sim_roots;

// What failed attempts have taught. Each attempt starts afresh but for these.
typedef struct sim_lessons {
  irv_map inlined;        // by the key of a frame's name
  irv_map in_memory;      // allocas that cannot be promoted, by their keys
  irv_map partners;       // from the key of a target's alloca to that of a source's
  irv_map strong_loops;   // headers of the target's loops that need predicates
  irv_map lone_loops;     // of the source, by the keys of their headers, that the target has lost
  irv_map alloca_objects; // by key
  bool is_patient;        // the solver gets more time for each query
  bool speculates;        // an added read may break what a noalias argument promises
  bool tracks_kept_initializes; // since the target drops a store that one names
  bool keeps_own_poison;        // the target takes no value of the source's that has more of it
} sim_lessons;

typedef struct sim_prover {
  const irv_simulation_task *task;
  irv_problem *problem;
  irv_terms *graph;
  irv_term yes, no;
  double deadline;
  double guess_seconds; // for the solver; it shrinks each time that it is wasted
  uint32_t ticks;
  uint32_t serial; // numbers links of memory, cuts and the like, each after all before it
  uint32_t name_functions[SIM_NUM_NAMES];
  irv_map named;          // variables, by name
  irv_map normals;        // for irv_term_substitute(): see value.h
  irv_map untied_normals; // likewise, but lanes that one use of undef ties together stay opaque
  irv_map undef_numbers;
  irv_map answers; // of the solver, by formula
  IRV_VEC(irv_model *) models;
  irv_map timeouts;
  uint32_t num_timeouts;
  irv_map last_values;       // that a search gave each term, as a start for the next
  irv_map hard_instructions; // of the target's, for which no equivalent was found in time
  irv_map outlines;
  irv_map object_at;           // by the variable of its address
  uint32_t bound_functions[2]; // of objects

  irv_map samples[SIM_SAMPLES];
  irv_map callees;          // what is known of each
  irv_map called_by_target; // names
  irv_map constants[2];
  const struct sim_scalar *poison_byte;
  const struct sim_value *truths[2];
  const sim_cell *blank_cells[2]; // of a dead alloca, and of one that starts to live
  irv_pool pool;
  sim_lessons lessons;

  // The present attempt.
  sim_program programs[2];
  irv_map facts;                // the newest with each term
  IRV_VEC(sim_path *) fact_log; // in the order in which they were noted
  const sim_path *impossible;
  const sim_link *entry_memory;
  sim_roots roots;
  IRV_VEC(sim_alloca *) allocas[2];
  irv_map alloca_at[2]; // by the key of its slot
  irv_map alloca_of[2]; // by object
  irv_map scope_slots[2];
  irv_map kept_objects; // that arguments keep dereferenceable
  irv_map assembled;
  irv_map merged_facts;
  uint32_t num_slots[2];
  sim_loop_plan *loop_plans; // by loop of the target
  IRV_VEC(const sim_claim *) claims;
  irv_function_list assumed;
  sim_equivalents *equivalents;
  bool was_hasty;        // a goal that it needed has run out of time
  bool has_added_poison; // the target has taken a value of the source's that may have more
  bool source_repeats_choices;
  bool has_stack_without_root;    // a dynamic alloca, or the variable arguments
  bool is_ever_defined;           // some path has come to an event, a loop or the end
  irv_map loop_of_variable;       // the key of the header whose cut made it
  const irv_type *exception_type; // of the landing pads, or NULL
  irv_map call_counts[2];         // by the name of the callee

  // Why the attempt has stopped.
  const char *obstacle;
  const irv_inst *obstacle_at[2];
  irv_term unproved;  // the last goal that was needed and not shown
  irv_term lone_loop; // the key of the last loop round which the source went on its own
  bool has_learnt;    // so another attempt may do better
  bool is_hopeless;   // so no other alignment of loops can
} sim_prover;

// Return zeroed items, and a copy of a value, that live as long as the prover.
#define SIM_NEW(p, type, count) \
  ((type *)irv_pool_alloc(&(p)->pool, sizeof(type) * IRV_MAX((size_t)(count), 1)))
#define SIM_COPY(p, ...) \
  ((__typeof__(__VA_ARGS__) *)irv_pool_copy(&(p)->pool, &(__VA_ARGS__), sizeof(__VA_ARGS__)))

// Returns a number that is greater than all that it has returned.
static inline uint32_t sim_next_serial(sim_prover *p) { return ++p->serial; }

// Returns the encoder's side.
static inline irv_side *sim_encoder(const sim_prover *p, sim_which which) {
  return &p->problem->sides[which];
}

// Stops the attempt, unless it has stopped, and returns false. `obstacle` must outlive the prover.
bool irv_sim_fail(sim_prover *p, const char *obstacle);

// Likewise, for what no other attempt would get past.
bool irv_sim_give_up(sim_prover *p, const char *obstacle);

// Likewise, after adding to the lessons.
bool irv_sim_retry(sim_prover *p, const char *obstacle);

// Returns the seconds that are left.
double irv_sim_time_left(const sim_prover *p);

// Counts one unit of work, and returns whether the attempt goes on.
bool irv_sim_tick(sim_prover *p);

// Returns a term that is the same for the same numbers, as a key for a map.
irv_term irv_sim_key(sim_prover *p, uint64_t a, uint64_t b, uint64_t c);

// Returns the variable of this width that has this name.
irv_term irv_sim_named(sim_prover *p, sim_name name, uint32_t width, const irv_term *terms,
                       size_t count);

// Returns a 64-bit constant.
static inline irv_term sim_number(const sim_prover *p, uint64_t value) {
  return irv_bv_uint(p->graph, 64, value);
}
