// The functions of one module, translated for the interpreter. Each value has a slot in its
// function's frame, and each instruction is an op that names the slots it reads and writes.
#pragma once

#include "ir/core/call.h"
#include "ir/core/layout.h"
#include "ir/core/module.h"
#include "ir/support/pool.h"
#include "ir/support/vec.h"
#include "oracle/interp/scalar.h"
#include "oracle/llvm_rules.h"
#include "oracle/model/gep.h"
#include "oracle/model/library.h"
#include "oracle/model/linkage.h"

typedef struct irv_machine irv_machine;
typedef struct irv_op irv_op;
typedef struct irv_alias_facts irv_alias_facts;

// Executes an op in the frame `words`.
typedef void irv_handler(irv_machine *machine, const irv_op *op, irv_word *words);

// The ops that the main loop can usually do without their handler.
typedef enum IRV_PACKED irv_step {
  IRV_STEP_GENERAL,
  IRV_STEP_INTEGER, // scalars of up to 64 bits
  IRV_STEP_COPY,    // one word
  IRV_STEP_SELECT,
  IRV_STEP_OFFSET, // a GEP that adds `size`
  IRV_STEP_INDEX,  // and an index of `first` bits, times fast[2]
  IRV_STEP_COMPARE_POINTERS,
  IRV_STEP_RESET_VARIABLE, // to undef of fast[2] bits; it is alive if fast[1] is set
  IRV_STEP_LOAD_VARIABLE,
  IRV_STEP_STORE_VARIABLE,
  IRV_STEP_JUMP,
  IRV_STEP_BRANCH,
} irv_step;

typedef struct irv_move {
  uint32_t to, from, words;
} irv_move;

// An edge leaves each phi's value in a slot of the phi's own, so all of them change at once.
typedef struct irv_edge {
  const irv_op *to;
  irv_move *moves;
  uint32_t num_moves;
  bool backward;
  uint32_t index; // among the program's edges
  uint32_t hits;  // in the run that last took it
  uint64_t taken_in;
} irv_edge;

struct irv_op {
  irv_step step;
  bool has_facts;      // a load, call or inttoptr with metadata that constrains its result
  bool starts_dormant; // an alloca that has a lifetime marker

  uint32_t out, num_words; // the result
  uint32_t fast[IRV_MAX_ARITY];
  uint32_t *in;   // the slot of each operand; for a call, of the callee's copy of each argument
  uint32_t *from; // a call: the slot of each operand
  irv_handler *handler;
  irv_handler *callee;    // a call of an intrinsic or library function: what it does
  const irv_value *value; // the instruction or constant expression
  const irv_operation *operation;
  irv_edge *edges; // by successor
  uint64_t size;   // load, store, atomics: in bytes; alloca: of one element
  uint32_t first;  // extractvalue, insertvalue: the member's first word
  irv_gep_term *terms;
  const irv_alias_facts *alias;        // or NULL
  irv_flags rewrites;                  // in a target: the flags that allow another result
  uint32_t ulps;                       // and by how much !fpmath lets it miss the usual one
  const irv_library_function *library; // a direct call of a function that LLVM knows by name
  const irv_attr_list *attrs; // a call: its own, and what is true of an unknown library function
  const irv_type *variable;   // an alloca or lifetime marker whose variable is kept in the frame
  const char *unsupported;
  irv_scalar_op scalar;
};

typedef struct irv_constant_slot {
  const irv_value *value;
  uint32_t slot;
} irv_constant_slot;

typedef struct irv_code {
  const irv_function *function;
  irv_op *ops;
  uint32_t num_ops;
  uint32_t num_words;      // arguments, then results, then constants
  uint32_t first_constant; // its slot
  irv_word *constants;
  irv_constant_slot *linked; // the constants that are not plain numbers: each run evaluates them
  uint32_t num_linked;
  uint64_t linked_in; // the run that last did
  bool null_is_valid;
  bool has_loop_metadata;
  bool has_library_name;
} irv_code;

// What some op of the program may do.
typedef enum irv_feature {
  IRV_HAS_LOOPS = 1 << 0,
  IRV_HAS_STATE = 1 << 1, // anything but arithmetic and branches
  IRV_HAS_ALIAS_FACTS = 1 << 2,
  IRV_HAS_ALLOCATIONS = 1 << 3,
  IRV_HAS_VALID_NULL = 1 << 4,
  IRV_HAS_UNKNOWN_CALLS = 1 << 5,
  IRV_HAS_COMPOUNDS = 1 << 6,              // vectors or aggregates
  IRV_HAS_UNDEF = 1 << 7,                  // in a constant
  IRV_HAS_ROUNDING = 1 << 8,               // constrained floating point
  IRV_HAS_LAX_FLOATS = 1 << 9,             // under "no-nans-fp-math" or the like
  IRV_HAS_VOLATILE_BULK = 1 << 10,         // a volatile memcpy, memmove or memset
  IRV_HAS_APPROXIMATE_FUNCTIONS = 1 << 11, // by afn or !fpmath
  IRV_HAS_ATOMICS = 1 << 12,
  IRV_HAS_REWRITES = 1 << 13,         // reassoc and the like
  IRV_HAS_SURE_ALLOCATIONS = 1 << 14, // that are said not to give null
} irv_feature;

typedef struct irv_program {
  const irv_module *module;
  const irv_layout *layout;
  irv_llvm_rules rules;
  const struct irv_program *source; // of a target; else NULL
  unsigned features;                // a set of irv_feature
  uint32_t address_bits;            // an address of this width fits every pointer
  const char *unsupported;          // the first construct met that is not modelled
  bool keeps_allocas;   // no variable is kept in a frame, since an observer reads memory
  irv_flags lax_floats; // the flags that the attributes of any of its functions stand for
  uint64_t heap_align;  // the most that the result of an allocation is said to have
  uint32_t num_edges;
  IRV_VEC(irv_code *) codes;
  IRV_VEC(const irv_global *) globals; // those that the code names
  irv_map known;                       // a global's code, if it has any yet
  irv_map slots;                       // of the constants of the function being translated
  irv_pool pool;
  // For each unknown callee, by name, what all its calls together allow it; and for any callee,
  // what the indirect calls do. An entry's number is the effects that are ruled out.
  irv_map callee_limits;
  irv_memory_effects indirect_limits;
} irv_program;

// Empties a program, which may be zeroed, for the functions of `module`.
void irv_program_start(irv_program *program, const irv_module *module, irv_llvm_rules rules);

// Releases the storage.
void irv_program_free(irv_program *program);

// Returns a definition's code, translating it if need be. What is not modelled becomes an op that
// stops the run.
irv_code *irv_program_code(irv_program *program, const irv_function *function);

// Translates the functions that the code so far names, and those that they name, up to a limit.
void irv_program_translate_callees(irv_program *program);

// Returns how many values a call passes: its arguments, then the operands of its bundles.
static inline uint32_t irv_num_passed(const irv_inst *call) {
  return irv_call_num_arguments(call) + (call->op.bundles ? call->op.bundles->num_operands : 0);
}

// Returns the name of what keeps values of `type` from being modelled, or NULL.
const char *irv_unsupported_type(const irv_layout *layout, const irv_type *type);

// Chooses the handler of an op whose value, operation and slots are set. `function` is NULL for a
// constant expression. What the op needs is kept in `pool`.
void irv_plan_op(irv_program *program, const irv_function *function, irv_pool *pool, irv_op *op);

// Returns the scalar operation `code` on `arity` operands of one type.
irv_scalar_op irv_plan_scalar(const irv_program *program, uint16_t code, const irv_type *type,
                              uint8_t arity);
