// An input is all that a function and its rewritten counterpart are given: the arguments, the
// memory, and what unknown callees do. It need not be complete. Whatever a run asks for and the
// input does not say is drawn at random and written into it, so that every later run finds the
// same.
//
// Memory is a set of disjoint blocks, and a pointer is an address and a block. Blocks that a
// function makes (alloca, malloc), and globals that only its module can name, are each side's own:
// their addresses are that side's choice, and the two sides' are paired as they escape.
//
// A call to an unknown callee that may write inaccessible memory is an *event*, as is a volatile
// access. Both sides must have the same events in the same order, each with arguments and visible
// memory that refine the source's. Any other unknown callee is a *function* of its arguments and
// of the memory that it may read; unless it is speculatable, the target may call it only as the
// source did.
#pragma once

#include "ir/core/function.h"
#include "ir/support/map.h"
#include "ir/support/pool.h"
#include "ir/support/rng.h"
#include "ir/support/vec.h"
#include "oracle/interp/scalar.h"

typedef enum irv_block_kind {
  IRV_BLOCK_OUTSIDE, // the caller's, and not on the heap
  IRV_BLOCK_HEAP,    // the caller's or an unknown callee's, and may be freed
  IRV_BLOCK_GLOBAL,  // a variable or function, found on each side by `name`
  IRV_BLOCK_LOCAL,   // made by one of `sites`
} irv_block_kind;

// The `visit`th execution of an instruction in a run, from 0.
typedef struct irv_site {
  const irv_inst *inst;
  uint32_t visit;
} irv_site;

typedef struct irv_input_block {
  irv_block_kind kind;
  uint64_t address; // of a local, 0 leaves it to the run; an extern_weak global at 0 is absent
  uint64_t size;    // a local has its own, and so has a global unless this is larger
  const irv_global *global; // of either side
  irv_site sites[2];        // a local's alloca or allocating call on either side, or on both
  bool read_only;
  bool dead;     // it was freed before the call
  bool has_fill; // bytes that are not set are `fill`, rather than random
  irv_byte fill;
} irv_input_block;

// In an outcome, the block of a pointer whose `bits` are an offset from an argument of the call.
#define IRV_ARGUMENT_BLOCK(index) (0x80000000U | (uint32_t)(index))

typedef enum irv_call_end {
  IRV_CALL_RETURNS,
  IRV_CALL_NEVER_RETURNS,
  IRV_CALL_UNWINDS
} irv_call_end;

// `size` bytes, at most IRV_INPUT_PAGE_SIZE, that a callee writes at `to`. With `size` 0 it frees
// `to`.
typedef struct irv_write {
  irv_word to;
  uint32_t size;
  uint32_t page;
  struct irv_write *next;
} irv_write;

// What one unknown call does, or what one volatile load reads. Doing what an attribute in force
// rules out is undefined behaviour, on either side.
typedef struct irv_call_outcome {
  irv_site
      sites[2]; // the calls that get this outcome: of the source, of the target, or one of each
  irv_call_end end;
  irv_word *result; // NULL leaves it to chance
  irv_write *writes;
  // Side effects that leave no other trace. They matter only where an attribute forbids them.
  irv_memory_effects touches;
  uint64_t reads;    // a bit for each argument that it reads through,
  uint64_t modifies; // writes through,
  uint64_t captures; // or keeps
  bool frees;
  // If it unwinds: a bit for each type that its exception is not of, by a hash of the type's name.
  // Of the device behind volatile copies: the bits that it flips in each byte.
  uint64_t misses;
  // The rest is the interpreter's.
  uint32_t index; // among the input's outcomes
  const irv_type *type;
  uint64_t keys[3]; // hashes of the callee; of its arguments too; and of the memory too
} irv_call_outcome;

enum { IRV_CHOICE_OF_RESULT = -1 };

// Settles one choice of a run. With IRV_CHOICE_OF_RESULT, `value` is the result of a freeze, of an
// operation that gives a NaN or a zero of either sign, or of an allocation (null: it fails). With
// an operand's index, it is what that use of an undef value sees. A fixed choice that the rules
// forbid is ignored.
typedef struct irv_fixed_choice {
  irv_site site;
  int operand;
  irv_word *value;
} irv_fixed_choice;

enum { IRV_INPUT_PAGE_SIZE = 256 };

// A run of bytes that are chosen when first read: part of a block, or what a callee writes.
typedef struct irv_input_page {
  irv_block_id block; // IRV_NO_BLOCK for a callee's
  uint64_t offset;
  irv_byte *bytes; // NULL while all are unread
} irv_input_page;

// A zeroed one is empty.
typedef struct irv_input {
  irv_word *arguments;             // all of them, one after another
  IRV_VEC(irv_input_block) blocks; // block `id` is items[id - 1]
  uint64_t end;                    // no block reaches past this address
  irv_map first_of_name;           // see irv_input_first_global()
  IRV_VEC(irv_call_outcome *) outcomes;
  irv_map outcomes_by_key; // the interpreter's index
  IRV_VEC(irv_fixed_choice) fixed_choices;
  IRV_VEC(irv_input_page) pages;
  irv_map page_of_hash; // of its block and offset, for all but the first few
  irv_block_id
      extra_arguments;   // those of a variadic function, in slots of 8 bytes; 0 if not chosen
  irv_rounding rounding; // the dynamic rounding mode
  bool memory_short;     // an allocation may then fail, as a choice; otherwise none does
  // If not 0, the volatile access of this number, from 1, is a store that never returns. It follows
  // from the rest, and so is not stored with a counterexample.
  uint32_t last_volatile;
  irv_rng rng;
  irv_pool pool;
} irv_input;

// Returns zeroed words that live as long as the input's contents.
irv_word *irv_input_words(irv_input *input, size_t count);

// Returns how many words irv_input_words() was asked for when it gave these.
static inline size_t irv_input_num_words(const irv_word *words) { return words[-1].bits; }

// Gives the input zeroed arguments for `function`, and returns them.
irv_word *irv_input_add_arguments(irv_input *input, const irv_function *function);

// Adds a block, and returns its number.
irv_block_id irv_input_add_block(irv_input *input, irv_input_block block);

// Returns an index of `blocks` before which none is of a global with this name, which may be NULL.
size_t irv_input_first_global(const irv_input *input, const irv_symbol *name);

// Returns the first address from `from` on at which `size` bytes touch no block, and which is
// `residue` modulo `modulus`, a power of two.
uint64_t irv_input_find_room(const irv_input *input, uint64_t from, uint64_t size, uint64_t modulus,
                             uint64_t residue);

// Adds a page that has nothing chosen, and returns its number.
uint32_t irv_input_add_page(irv_input *input, irv_block_id block, uint64_t offset);

// Returns the number of the page that holds a block's byte at `offset`, adding it if need be.
uint32_t irv_input_page_at(irv_input *input, irv_block_id block, uint64_t offset);

// Returns a page's bytes, of which those that nobody has chosen are IRV_UNREAD.
irv_byte *irv_input_page_bytes(irv_input *input, uint32_t page);

// Sets what a block holds at `offset` when the function is entered. A global that starts from its
// initialiser (see irv_global_role_of()) takes no notice.
void irv_input_set_byte(irv_input *input, irv_block_id block, uint64_t offset, irv_byte byte);

// Makes a block start `size` bytes later. The rest keeps its contents and its addresses.
void irv_input_cut_front(irv_input *input, irv_block_id block, uint64_t size);

// Adds an outcome that returns and does nothing else, for the caller to fill in.
irv_call_outcome *irv_input_add_outcome(irv_input *input);

// Takes an outcome out, so that its call gets a new one. The last outcome takes its index.
void irv_input_forget_outcome(irv_input *input, size_t index);

// Has a callee write `size` bytes at `to`; unread ones if `bytes` is NULL. Size 0 frees `to`.
void irv_input_add_write(irv_input *input, irv_call_outcome *outcome, irv_word to,
                         const irv_byte *bytes, size_t size);

// Likewise, with the bytes of a page that the input has.
void irv_input_add_write_of(irv_input *input, irv_call_outcome *outcome, irv_word to, uint32_t page,
                            size_t size);

// Makes `to` a copy of `from`, which shares nothing with it.
void irv_input_copy(irv_input *to, const irv_input *from);

// Empties the input, and keeps its storage for the next.
void irv_input_clear(irv_input *input);

// Releases the storage and leaves the input empty.
void irv_input_free(irv_input *input);
