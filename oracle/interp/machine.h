// One run of a function in an input.
//
// A run follows one path, with one value for each choice. Beside each value it keeps which bits
// could have been otherwise (see irv_state), so that a single run can speak for many.
#pragma once

#include "oracle/interp/input.h"
#include "oracle/interp/program.h"
#include "oracle/model/approximation.h"
#include "oracle/model/startup.h"

typedef struct irv_object irv_object;
typedef struct irv_call_record irv_call_record;
typedef struct irv_volatile_record irv_volatile_record;
typedef struct irv_logged_access irv_logged_access;
typedef struct irv_atomic_record irv_atomic_record;
typedef struct irv_plain_access irv_plain_access;

typedef enum irv_end {
  IRV_RUNNING,
  IRV_END_RETURNED,
  IRV_END_UNWOUND,
  IRV_END_NEVER, // it is in a callee that never returns, or is shown to loop for ever
  IRV_END_UB,
  IRV_END_EXHAUSTED, // of fuel, memory or stack
  IRV_END_UNSUPPORTED,
} irv_end;

// Where poison was made.
typedef struct irv_origin {
  const irv_value *value;
  const char *why;
  bool spreads;     // it was only in part of what `value` reads
  uint32_t earlier; // where that part was made, or 0
} irv_origin;

typedef struct irv_frame {
  irv_code *code;
  irv_word *words;
  size_t capacity;
  const irv_op *call;         // the caller's op, or NULL
  uint64_t birth;             // objects with a later one are the frame's own
  uint64_t changes, progress; // of the run, on entry
  uint64_t activation;        // tells this call from every other of the run
  size_t first_local;         // in the machine's `locals`: its provenances, then its stack objects
  size_t num_provenances;
  irv_memory_effects effects;     // this and the rest are what the function and the call promise
  irv_memory_effects all_effects; // what that and all the calls in progress allow
  bool in_nosync, in_willreturn;  // it or one of them is so
  bool nounwind, willreturn, mustprogress, nofree, norecurse, tail;
  bool watched;       // some promise is about memory
  bool tracks_writes; // some memory may be read only after it is written
  irv_map history;    // what has been done to each byte, for the promises that need it
} irv_frame;

// Draws what the input does not say yet. Words are in the input's terms.
typedef struct irv_chance {
  void *self;
  void (*scalar)(void *self, const irv_type *type, irv_word *out); // for memory
  void (*side_effects)(void *self, irv_machine *machine, const irv_call_record *call,
                       irv_call_outcome *outcome);
  void (*result)(void *self, irv_machine *machine, const irv_call_record *call, irv_word *out);
  uint64_t (*bits)(void *self, irv_rng *rng, uint32_t width); // for a choice
  // If not NULL, it may change the arguments, which are in the run's terms.
  void (*arguments)(void *self, irv_machine *machine, irv_word *words);
} irv_chance;

// What a run is for.
typedef struct irv_setting {
  const irv_module *source, *target; // NULL for a whole program, where no callee is unknown
  const irv_program *source_program; // whose calls set the limits of unknown callees
  const irv_machine *source_machine; // for a target: it has just run the source on the same input
  const irv_chance *chance;
  const irv_startup *startup; // what has run before, if anything
  bool
      is_target; // where the rules are unsettled, a source gets the laxest and a target the mildest
  bool local_view;
  bool no_undef;   // as in irv_test_options
  bool speculates; // the target is speculatable, and the source is not
} irv_setting;

typedef struct irv_trace_entry {
  const irv_op *op;
  const irv_word *result;
  uint32_t depth;
} irv_trace_entry;

typedef void irv_listener(void *data, irv_machine *machine, const irv_op *op,
                          const irv_word *words);

// How a run makes its choices, and who watches it.
typedef struct irv_policy {
  const uint32_t *script; // the picks of its first choices
  size_t script_size;
  uint64_t seed;       // past the script, 0 takes the first option, and any other seed a random one
  bool leaves_unknown; // a choice of value is not made, but gives unknown bits
  // With that, a value that has few unknown bits becomes a choice. Some of these runs may be none
  // that the source can have, but each that it can have is among them.
  bool splits;
  bool checked; // counts visits, follows fixed choices, keeps a trace and audits promises
  bool records_choices;
  const uint64_t *suggestions; // values for a seed to favour
  size_t num_suggestions;
  const irv_trace_entry *examples; // with a seed, a freeze mostly gives one of these of its type
  size_t num_examples;
  const irv_machine *placed_like; // if set, objects get the addresses that like ones have there
  // If set, this is given each op, which it passes to irv_execute().
  void (*observer)(void *data, irv_machine *machine, const irv_op *op);
  // If set, a checked run tells this of each op that has its result, with the words of its frame.
  irv_listener *listener;
  void *observer_data; // for either
} irv_policy;

typedef struct irv_choice {
  uint32_t options, pick;
} irv_choice;

// The state of a loop at some earlier turn, to see whether it comes round again.
typedef struct irv_cycle_watch {
  const irv_op *op;
  size_t depth;
  uint64_t changes, progress, renew_at;
  IRV_VEC(irv_word) words;
} irv_cycle_watch;

// What starts afresh with each run.
typedef struct irv_run_state {
  const irv_function *function; // that it started in
  irv_end end;
  const char *why;  // for UB, exhaustion and what is unsupported
  const irv_op *op; // the one executing, or at which the run ended; NULL on entry
  const irv_op *next;
  const irv_edge *edge;   // the last that was taken
  bool by_poison;         // poison led to UB
  bool by_undef;          // undef did
  bool may_be_undefined;  // a value that must be defined came of undef, and may vary with it
  uint32_t blamed_origin; // of that poison, or 0
  const irv_word *result;
  uint64_t steps;
  uint64_t changes; // grows whenever anything outside the top frame does
  uint64_t births, activations;
  uint64_t accesses;          // that have been checked against metadata
  uint64_t progress;          // grows with what mustprogress counts as that
  uint64_t next_addresses[3]; // of the stack, the heap and globals
  uint64_t num_pages;
  uint32_t epoch; // pages of an earlier one belong to a snapshot
  uint32_t watchers;
  uint32_t num_events;
  uint32_t num_outside_reads; // the `calls` that stand for an atomic or volatile access
  irv_rounding rounding;
  bool raised_exception;        // a strict operation has been inexact or invalid
  bool too_many_atomics;        // or plain accesses beside them, so that not all are kept
  const irv_op *rewritten;      // the last op to use a fast-math flag or !fpmath
  uint32_t visit;               // of the op executing, in a checked run
  uint32_t seeded_choices;      // how often a seed would have counted
  uint32_t last_volatile_store; // how many `volatiles` there are up to the last that may not return
  uint32_t math_error;          // the errno that <math.h> has last set, or 0
  const irv_call_record *thrower; // the unknown call whose exception is in flight, or NULL
  bool has_asked_device;
  uint8_t flipped_bits;    // by that device, in what volatile copies read
  bool breaks_captures;    // that is why it is undefined
  bool breaks_initializes; // likewise
  bool has_unordered;      // some of its `plain_accesses` are `unordered` atomics
  bool mixes_families;     // it has freed an object by another family than made it
  int64_t exit_status;
  bool exited;
  bool freed_too_soon; // an object that was said to be dereferenceable
  bool read_freed;     // it ended by reading freed memory
  bool punned;        // it has loaded part of a pointer, or a pointer from bytes of several origins
  bool made_pointer;  // an inttoptr instruction has run
  bool has_left_call; // a library function has unwound, or has finished its call itself
  uint64_t misses;    // of the exception in flight, as in irv_call_outcome
  uint64_t stream;    // the address of the FILE that was last printed to; 0 for stdout
  bool undef_nan;     // a NaN may be made of undef; whether each use may see another is not settled
  bool chose_float;   // some choice was of a NaN or a zero
  bool asked_compiler; // some choice was the answer of llvm.is.constant
  bool boundless;      // some choice had too many options to list
  bool open; // with other values for its unknown bits, the run could have gone another way
  irv_approximation inexact;  // the last that left a value with unknown bits
  bool lenient;               // some behaviour that the model leaves out may have been at stake
  bool signalled;             // minnum or maxnum gave a NaN for a signalling one and a number
  const irv_op *flipped_zero; // the last at which nsz changed a sign
  irv_approximation approximation; // why no difference in this run may be called wrong
  irv_rng rng;
} irv_run_state;

// A zeroed one is ready for irv_machine_run(), once its first four fields are set.
struct irv_machine {
  irv_program *program;
  irv_setting setting;
  irv_input *input;
  uint64_t fuel;
  irv_policy policy;
  irv_run_state run;
  uint64_t serial; // of the run
  irv_frame *frame;
  size_t depth;
  IRV_VEC(irv_frame *) frames;   // those past `depth` are spare
  IRV_VEC(irv_object *) objects; // by irv_block_id
  IRV_VEC(irv_object *) locals;
  IRV_VEC(irv_object *) spare_objects;
  IRV_VEC(irv_object *) imports; // by the input's block number
  irv_map global_objects;
  IRV_VEC(irv_origin) origins;
  irv_map origin_numbers;
  IRV_VEC(irv_choice) choices;
  IRV_VEC(uint64_t) picked; // the values that freezes gave
  irv_map visits;
  IRV_VEC(const irv_edge *) edges; // that the run took, each once
  IRV_VEC(irv_trace_entry) trace;  // of a long run, the first and the last few thousand
  IRV_VEC(irv_call_record *) calls;
  IRV_VEC(irv_volatile_record) volatiles;
  irv_map accesses;         // lists of irv_logged_access, by granule
  irv_map scopes;           // when each alias scope was last opened
  irv_map invariant_groups; // the first access with !invariant.group through each pointer
  IRV_VEC(irv_atomic_record) atomics;
  IRV_VEC(irv_plain_access) plain_accesses; // if the program has atomics
  irv_buffer output;
  irv_cycle_watch cycle;
  IRV_VEC(irv_byte) bytes; // scratch
  IRV_VEC(irv_word) words; // scratch for one scalar operation
  irv_pool pool;
};

// Runs `function` on the input's arguments. What it did stays in the machine until the next run.
void irv_machine_run(irv_machine *machine, const irv_function *function, const irv_policy *policy);

// For an observer: executes the op that it was given.
void irv_execute(irv_machine *machine, const irv_op *op);

// Releases the storage.
void irv_machine_free(irv_machine *machine);

// Says whether the last run entered `function`.
bool irv_machine_has_entered(const irv_machine *machine, const irv_function *function);

// Says whether the run goes on.
static inline bool irv_running(const irv_machine *machine) {
  return machine->run.end == IRV_RUNNING;
}

// Ends the run, unless it has ended. Returns false.
bool irv_stop(irv_machine *machine, irv_end end, const char *why);

// Ends the run with undefined behaviour. Returns false.
static inline bool irv_undefined(irv_machine *machine, const char *why) {
  return irv_stop(machine, IRV_END_UB, why);
}

// Ends a run that will never return, with undefined behaviour if it promised to. It `progresses`
// if it is in a callee, or in a loop that the outside can observe.
void irv_stop_forever(irv_machine *machine, bool progresses);

// Notes that the run has met an approximation, if it is one that affects this side.
void irv_approximate(irv_machine *machine, irv_approximation approximation);

// Makes `count` words poison, made by the op executing.
void irv_make_poison(irv_machine *machine, irv_word *words, size_t count, const char *why);

// Likewise, where only some of their bits were poison, from the origin `earlier`.
void irv_spread_poison(irv_machine *machine, irv_word *words, size_t count, uint32_t earlier);

// Says whether a scalar certainly has more than one value.
static inline bool irv_varies(const irv_word *word) {
  return word->state == IRV_UNDEF || word->state & IRV_VARIES;
}

// For a use that poison or undef makes undefined. Returns false if it is; `why` ends in "poison or
// undef".
bool irv_require_defined(irv_machine *machine, const irv_word *word, const char *why);

// Likewise, for a use whose value decides what the run does next.
static inline bool irv_require_fixed(irv_machine *machine, const irv_word *word, const char *why) {
  if (!word->state) return true;
  machine->run.open = true;
  return irv_require_defined(machine, word, why);
}

// Returns how many bits a scalar has.
static inline uint32_t irv_scalar_bits(const irv_layout *layout, const irv_type *scalar) {
  return irv_type_is_pointer(scalar)
             ? irv_layout_pointer(layout, scalar->address_space)->pointer_bits
             : scalar->bits;
}

// Returns the bits that word `word` of a scalar uses.
static inline uint64_t irv_word_mask(uint32_t bits, uint32_t word) {
  return irv_low_mask(bits - 64 * word);
}

// Frees every bit of a scalar, and gives it `state`.
static inline void irv_make_unknown(irv_word *words, uint32_t bits, uint8_t state) {
  for (uint32_t word = 0; 64 * word < bits; word++) {
    words[word].unknown = irv_word_mask(bits, word);
    words[word].state = state;
  }
}

// Copies words that do not overlap.
static inline void irv_copy_words(irv_word *to, const irv_word *from, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = from[i];
}
