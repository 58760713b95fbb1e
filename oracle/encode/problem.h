// A refinement problem: both functions, run symbolically on shared inputs.
#pragma once

#include "ir/core/layout.h"
#include "ir/core/module.h"
#include "ir/support/pool.h"
#include "oracle/encode/call.h"
#include "oracle/encode/choice.h"
#include "oracle/encode/promise.h"
#include "oracle/identity.h"
#include "oracle/interp/word.h"
#include "oracle/llvm_rules.h"
#include "oracle/model/attributes.h"
#include "oracle/model/interface.h"
#include "oracle/term/walk.h"

typedef struct irv_problem irv_problem;

enum { IRV_SOURCE_SIDE, IRV_TARGET_SIDE };

// A point in a run: when it is reached, and what has happened by then.
typedef struct irv_sym_state {
  irv_term reached;
  const irv_store_chain *store_chain;
  irv_term events; // how many
} irv_sym_state;

// One execution of a block.
typedef struct irv_visit {
  const irv_block *block;
  irv_term reached;
} irv_visit;

// What an instruction's result (operand -1), or one use of undef, came to.
typedef struct irv_sym_fixed_choice {
  irv_sym_site site;
  int operand;
  irv_syms value;
} irv_sym_fixed_choice;

typedef struct irv_sym_store {
  irv_term reached;
  irv_place place;
  uint32_t size;
  irv_syms value;      // empty if it was no store of a value
  irv_term provenance; // of all that was stored
} irv_sym_store;

// A write to memory that other threads may know, and how many events came before it.
typedef struct irv_sym_write {
  irv_sym_access access;
  irv_term events; // NULL if it may be at any time
} irv_sym_write;

// An `unordered` load or store of memory that other threads may know.
typedef struct irv_sym_unordered {
  irv_place place;
  uint64_t size;
  irv_term stored; // NULL for a load
  bool is_used;
} irv_sym_unordered;

typedef IRV_VEC(uint32_t) irv_families; // of allocators

typedef struct irv_sym_birth {
  const irv_local *local;
  irv_sym_state state;
} irv_sym_birth;

typedef struct irv_holding {
  irv_local *holder;
  irv_local *held;
} irv_holding;

// A byte that a call may have changed, and that was looked at afterwards.
typedef struct irv_sym_clobber {
  const irv_sym_call *call;
  irv_term happened;
  irv_term object;
  irv_term offset;
  irv_sym_byte byte; // without bits where the object was freed instead
} irv_sym_clobber;

struct irv_side {
  irv_problem *problem;
  irv_terms *graph;
  irv_term yes, no;
  bool is_target;
  const irv_function *function;
  bool ignores_inrange; // which only makes accesses undefined, and is checked elsewhere

  // The run so far.
  irv_sym_state now;
  irv_sym_state raised;
  irv_sym_site site;
  const irv_syms *operands; // of the instruction there
  const irv_function *running;
  IRV_VEC(const irv_function *) stack;
  IRV_VEC(irv_promise) promises;
  uint32_t used_bits;
  uint32_t stored_provenance; // they may be in memory
  uint32_t lost_provenance;   // pointers based on these may have come back without them
  size_t frame_locals;        // the first local of the running function
  const irv_local *variadic;  // stands for the further arguments, once va_start has run
  bool shares_variadic;       // va_start has run on a list that others can reach
  size_t steps;

  // How it ends.
  irv_term undefined;
  irv_term cut_off; // it goes past a bound
  irv_sym_state returned, unwound, halted;
  irv_syms result;

  // What it did on the way.
  IRV_VEC(irv_choice *) choices;
  IRV_VEC(irv_local *) locals;
  IRV_VEC(irv_holding) holdings;
  IRV_VEC(irv_sym_birth) births;
  IRV_VEC(irv_sym_store) stores;
  IRV_VEC(irv_sym_access) accesses; // while a promise needs them
  IRV_VEC(irv_claim) claims;
  IRV_VEC(irv_claim) plain_accesses;
  IRV_VEC(irv_sym_call *) calls;
  IRV_VEC(irv_sym_clobber) clobbers;
  IRV_VEC(irv_visit) trace;
  IRV_VEC(irv_sym_fixed_choice) fixed_choices;
  irv_table reads;    // a cache
  bool writes_widely; // not only at `stores`
  bool frees;         // an object of the environment's
  IRV_VEC(irv_fast_math_op) fast_math_ops;
  IRV_VEC(irv_sym_scope) scopes;
  uint32_t activation, activations; // the running function's number, and how many there have been
  IRV_VEC(irv_sym_write) writes;
  IRV_VEC(irv_sym_write) late_accesses; // the plain ones, reads too, that may follow a release
  IRV_VEC(irv_sym_unordered) unordered;
  irv_families made_by, freed_by;
  bool has_unordered, has_ordered, has_released; // atomics
  bool has_synchronising_call;
  bool has_masked_pointer;
  size_t launders;                 // whose results are used
  uint64_t va_list_size;           // of the smallest local that is one, or 0
  IRV_VEC(uint32_t) argument_bits; // of the function's own arguments' promises
  size_t odd_loads;                // of a type that does not fill its bytes
  bool reads_write_only;
};

// The families of unknown functions.
typedef enum irv_unknown {
  IRV_UNKNOWN_LOW, // of an object
  IRV_UNKNOWN_HIGH,
  IRV_UNKNOWN_WRITABLE,
  IRV_UNKNOWN_ON_HEAP,
  IRV_UNKNOWN_ALIVE,
  IRV_UNKNOWN_ALLOCATED_WITH,
  IRV_UNKNOWN_OWNER, // of an address
  IRV_UNKNOWN_WILD_IN_BOUNDS,
  IRV_UNKNOWN_BYTE, // of an object and an address
  IRV_UNKNOWN_BYTE_POISON,
  IRV_UNKNOWN_BYTE_UNDEF,
  IRV_UNKNOWN_BYTE_FIXED,
  IRV_UNKNOWN_BYTE_OBJECT,
  IRV_UNKNOWN_SIDE_EFFECT, // of an outcome
  IRV_UNKNOWN_RESULT,
  IRV_UNKNOWN_RESULT_POISON,
  IRV_UNKNOWN_RESULT_UNDEF,
  IRV_UNKNOWN_RESULT_FIXED,
  IRV_UNKNOWN_RESULT_OBJECT,
  IRV_UNKNOWN_WRITTEN,
  IRV_UNKNOWN_FREED,
  IRV_UNKNOWN_VARIADIC, // of a place in the list
  IRV_UNKNOWN_OUTCOME,
  IRV_UNKNOWN_DIGEST,
  IRV_UNKNOWN_CAUGHT,    // of the events before an exception
  IRV_UNKNOWN_OPERATION, // whose meaning is left open
} irv_unknown;

// A term of the source's, and the target's that it is compared with.
typedef struct irv_hint {
  irv_term source;
  irv_term target;
} irv_hint;

typedef struct irv_encode_options {
  unsigned llvm;
  unsigned unroll;
  bool undef_inputs; // arguments, memory and what callees give may be undef
  double deadline;   // for irv_cpu_seconds(); 0 is none
  // If given, this has the values of all arguments but pointers, and of the target's freezes.
  const struct irv_input *input;
  bool counts_work; // the deadline is for irv_terms_work() instead
} irv_encode_options;

// A pointer that, where `valid` holds, came from `root` by steps inside their object.
typedef struct irv_stride {
  irv_term object;
  irv_term root;
  irv_term bits;
  irv_term distance;
  irv_term valid;
} irv_stride;

// One scalar that comes from outside.
typedef struct irv_sym_input {
  irv_sym value;
  irv_term is_undef;
  irv_term fixed_bits; // those that are not undef even so; NULL for none
} irv_sym_input;

struct irv_problem {
  irv_terms *graph;
  irv_pool pool;
  irv_encode_options options;
  irv_llvm_rules rules;
  const irv_layout *layout;
  uint32_t address_bits;
  irv_side sides[2];

  char *refusal;    // why there is no formula, or NULL
  bool too_large;   // that is a limit on size, not a construct
  bool approximate; // it may even differ where the source has choices that explain the target
  bool inexact;     // the formula allows more than can really happen

  IRV_VEC(irv_sym_input) inputs;
  IRV_VEC(irv_sym_input) event_results; // to events, where they may be undef
  irv_term_list other_undefs;           // when memory, or another call's result, is undef
  irv_term_list fixed_bits;             // of all those
  irv_term memory_is_short;             // allocations may fail
  IRV_VEC(irv_sym_global *) globals;
  irv_term_list objects; // of the environment, whose bounds matter
  irv_term_list wild_addresses;
  irv_term_list kept_objects; // that no callee frees
  bool reads_entry;           // the first contents of memory matter
  IRV_VEC(irv_place) pointer_reads;
  irv_term bystander; // an object that nothing points to, or NULL
  IRV_VEC(irv_stride) strides;
  irv_term lemmas;             // true in every real run, and a help to the solver
  irv_term volatile_is_memory; // each volatile access goes to an object
  irv_term vscale;             // or NULL
  bool null_may_be_valid;
  bool is_whole; // the two runs are of whole functions, and not of regions
  uint32_t num_public;
  uint32_t ticks;

  irv_table unknowns;
  irv_map global_of; // by irv_global
  irv_map choice_of; // by variable
  irv_map noted;     // the members of `objects` and `wild_addresses`
  irv_map nests;     // by function
  IRV_VEC(struct irv_loops *) all_nests;
  IRV_VEC(uint8_t) liveness; // by term
  bool has_undef;
  irv_node_pairs nodes;

  // The comparison.
  irv_term claims_more; // the target has metadata that the source does not bear out
  irv_term differs;     // the target does what the source, with its choices, does not allow
  irv_term in_bound;    // the source is defined, and neither side is cut off
  irv_term leaves_bound;
  irv_term witness[2];     // an object and an offset at which memory differs, or NULL
  irv_term_list witnessed; // the comparisons that use the witness
  bool comparing;
  IRV_VEC(irv_hint) hints;
  IRV_VEC(irv_hint) witness_hints;
};

// Runs two functions of one signature and compares them. Look at `refusal` first.
irv_problem *irv_problem_create(const irv_function *source, const irv_function *target,
                                const irv_encode_options *options);

// Returns a problem in which neither side has run, for a caller that encodes single instructions.
irv_problem *irv_problem_start(const irv_function *source, const irv_function *target,
                               const irv_encode_options *options);

// Frees a problem and its terms.
void irv_problem_free(irv_problem *problem);

// Builds the formulas that compare the two finished runs.
void irv_enc_compare(irv_problem *problem);

// Returns `count` zeroed items that live as long as the problem.
#define IRV_ENC_NEW(side, type, count) \
  ((type *)irv_pool_alloc(&(side)->problem->pool, sizeof(type) * IRV_MAX((size_t)(count), 1)))

// Give up on the problem: for a construct, or for its size. The run goes on with any values of the
// right types, until it next looks at `refusal`.
void irv_enc_refuse(irv_side *side, const char *format, ...) IRV_PRINTF(2, 3);
void irv_enc_too_large(irv_side *side, const char *what);

// Counts one unit of work, and gives up on the problem once its deadline has passed.
void irv_enc_tick(irv_side *side);

// Notes a promise that is not modelled. The source does without it; the target cannot.
void irv_enc_unmodelled(irv_side *side, const char *name);

// Makes `condition` undefined behaviour at this point of the run.
void irv_enc_undefined_if(irv_side *side, irv_term condition);

// Ends the present path, without a verdict, where `condition` holds.
void irv_enc_cut_off_if(irv_side *side, irv_term condition);

// Returns the state after two paths meet. At most one of them is taken.
irv_sym_state irv_enc_join(irv_side *side, irv_sym_state a, irv_sym_state b);

// Applies the unknown function of this family, variant and widths.
irv_term irv_enc_unknown(irv_side *side, irv_unknown family, uint64_t variant, uint32_t width,
                         const irv_term *operands, size_t count);

// Returns an input as this side sees it.
irv_sym irv_enc_input(irv_side *side, const irv_sym_input *input);

// Returns vscale, of 32 bits, within the running function's range.
irv_term irv_enc_vscale(irv_side *side);

// Notes the value that the present instruction's result or operand has, for the interpreter.
void irv_enc_fixed_choice(irv_side *side, int operand, irv_syms value);
