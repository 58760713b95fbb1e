// Basic blocks. A block's uses are terminators, phis and block addresses.
#pragma once

#include "ir/core/inst.h"

struct irv_block {
  irv_value value;
  irv_function *function; // NULL while it is in none
  irv_block *previous;
  irv_block *next;
  irv_inst *first;
  irv_inst *last;
  irv_record *trailing_records; // after the last instruction, until another is appended
};

#define IRV_FOR_EACH_INST(inst, block) \
  for (irv_inst *inst = (block)->first; inst; inst = inst->next)

// The body may erase or move `inst`, but not the instruction after it.
#define IRV_FOR_EACH_INST_SAFE(inst, block) \
  for (irv_inst *inst = (block)->first, *inst##_next; inst && (inst##_next = inst->next, true); \
       inst = inst##_next)

// Returns a new, empty block in no function.
irv_block *irv_block_create(irv_context *context);

// Returns a new, empty block at the end of a function. `name` may be NULL.
irv_block *irv_block_append(irv_function *function, const char *name);

// Places a block that is in no function before `before`, or at the end if that is NULL.
void irv_block_insert(irv_block *block, irv_function *function, irv_block *before);

// Takes a block, with its instructions, out of its function.
void irv_block_remove(irv_block *block);

// Frees a block and its instructions. No instruction outside may use it or them. Its block address
// becomes `inttoptr (i32 1 to ptr)`, as in LLVM.
void irv_block_erase(irv_block *block);

// Moves `first` and all after it, with their records, to a new block that follows this one, and
// returns that. The old block is left without a terminator. Successors' phis are updated.
irv_block *irv_block_split(irv_inst *first);

// Returns the last instruction if it is a terminator, else NULL.
static inline irv_inst *irv_block_terminator(const irv_block *block) {
  return block->last && irv_inst_is_terminator(block->last) ? block->last : NULL;
}

// Returns the first instruction that is no phi, or NULL.
irv_inst *irv_block_first_non_phi(const irv_block *block);

// Returns the block of the terminator that `use` of a block belongs to, or NULL for a use by a phi
// or a constant. Over all uses, this gives a predecessor for each edge.
static inline irv_block *irv_use_predecessor(const irv_use *use) {
  const irv_inst *user = irv_as_inst(use->user);
  return user && irv_inst_is_terminator(user) ? user->block : NULL;
}

// Removes one incoming edge from `from` in each phi of `block`.
void irv_block_remove_incoming(irv_block *block, const irv_block *from);

// Makes each phi of `block` name `to` where it named `from`.
void irv_block_redirect_incoming(irv_block *block, const irv_block *from, irv_block *to);
