// One side's function as a flat graph of blocks, in which chosen calls are inlined.
#pragma once

#include "ir/analysis/loops.h"
#include "ir/support/map.h"
#include "ir/support/pool.h"
#include "ir/support/vec.h"

typedef struct sim_block sim_block;

// The function itself, or one call that is inlined.
typedef struct sim_frame {
  const irv_function *function;
  const struct sim_frame *parent;
  const irv_inst *call;
  uint64_t name; // the same in every program in which this chain of calls is inlined
  uint32_t depth;
  uint32_t first_slot;        // of its arguments and instructions, by their indices
  sim_block **entries;        // by block index: its first part
  sim_block **parts;          // by value index: where that value is defined
  sim_block *after;           // where the caller goes on
  struct sim_frame **callees; // by the value index of a call that is inlined
} sim_frame;

// A block, or the part of one between inlined calls.
struct sim_block {
  const sim_frame *frame;
  const irv_inst *first; // that is no phi and no landingpad
  bool after_invoke;     // `first` is an inlined invoke that has returned
  bool is_join;
  bool is_header;
  uint32_t order; // each edge leads to a later block, or to the header of a loop that it is in
  uint32_t loop;  // the innermost, or IRV_NO_LOOP
  irv_block *node;
  IRV_VEC(sim_block *) successors;
};

// Says whether to inline a call, whose callee allows it. `name` is what its frame would have.
typedef bool sim_inlines(void *context, const irv_function *callee, uint64_t name);

typedef struct sim_program {
  IRV_VEC(sim_frame *) frames;
  IRV_VEC(sim_block *) blocks;
  uint32_t num_slots;
  // The graph again as a function without instructions, for the library's analyses.
  irv_context *context;
  irv_cfg cfg;
  irv_loops loops;
  irv_pool pool;
} sim_program;

// Builds the program of a function with a body. `inlines` may be NULL.
void irv_sim_program_build(sim_program *program, const irv_function *function, sim_inlines *inlines,
                           void *context);

// Releases a program, and leaves it zeroed.
void irv_sim_program_free(sim_program *program);

// Returns the name that the frame of this call would have, or 0 if it cannot be inlined.
uint64_t irv_sim_frame_name(const sim_frame *frame, const irv_inst *call);

// Returns the frame of a call that is inlined, or NULL.
static inline const sim_frame *sim_frame_of_call(const sim_frame *frame, const irv_inst *call) {
  return frame->callees[call->value.index];
}

// Returns the innermost invoke around a call, which may be the call itself, or NULL. Moves `frame`
// out to that invoke's.
const irv_inst *irv_sim_enclosing_invoke(const sim_frame **frame, const irv_inst *call);

// Returns the header of a loop.
static inline const sim_block *sim_header(const sim_program *program, uint32_t loop) {
  return program->blocks.items[program->loops.order[program->loops.loops[loop].first]->value.index];
}

// Says whether a loop holds a block. IRV_NO_LOOP holds them all.
static inline bool sim_loop_holds(const sim_program *program, uint32_t loop,
                                  const sim_block *block) {
  return loop == IRV_NO_LOOP || irv_loop_holds(&program->loops, loop, block->node);
}

// Returns the argument or instruction whose value a slot holds, and stores where it is defined.
const irv_value *irv_sim_slot_value(const sim_program *program, uint32_t slot,
                                    const sim_block **block);

// Says whether the value in a slot is defined on every path to the start of a block.
bool irv_sim_slot_dominates(const sim_program *program, uint32_t slot, const sim_block *block);
