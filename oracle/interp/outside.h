// The memory that a run finds rather than makes: the input's blocks and the module's globals.
#pragma once

#include "oracle/interp/memory.h"

// Returns the object of a variable or function, or NULL if it is absent or the run has ended.
irv_object *irv_object_of_global(irv_machine *machine, const irv_global *global);

// Returns the object of a block of the input, or NULL if this side has none.
irv_object *irv_object_of_block(irv_machine *machine, irv_block_id id);

// Says whether the last run has met a block of the input.
static inline bool irv_has_imported(const irv_machine *machine, irv_block_id id) {
  return id - 1 < machine->imports.count && machine->imports.items[id - 1];
}

// Returns the live object that holds `size` bytes at `address` and that an integer could name, or
// NULL.
irv_object *irv_object_holding(irv_machine *machine, uint64_t address, uint64_t size);

// Gives a new object the address that the input has for the op executing, if it has one.
bool irv_adopt_local_block(irv_machine *machine, irv_object *object);

// Returns the input's block for a global that both sides share, adding it if need be; else 0.
irv_block_id irv_block_of_global(irv_input *input, const irv_setting *setting,
                                 const irv_global *global);

// Adds a block at a free address that is an odd multiple of `align`.
irv_block_id irv_add_placed_block(irv_input *input, uint32_t address_bits, irv_input_block block,
                                  uint64_t align);

// Turns the input's words into the run's.
void irv_import_words(irv_machine *machine, irv_word *words, size_t count);

// Stores what page `index` of an object holds before the run writes to it.
void irv_first_bytes(irv_machine *machine, const irv_object *object, uint64_t index, irv_byte *out);

// Returns a byte that stands for one of a page's, until irv_reveal() looks at it.
static inline irv_byte irv_unread_byte(uint32_t page, uint64_t index) {
  return (irv_byte){
      .bits = (uint8_t)(index % IRV_INPUT_PAGE_SIZE), .state = IRV_UNREAD, .block = page};
}

// Replaces the unread ones among `size` bytes. If the input has chosen none of them yet and
// `scalar` is not NULL, they become a likely value of that type.
void irv_reveal(irv_machine *machine, irv_byte *bytes, size_t size, const irv_type *scalar);

// May have the input hold `text` at a pointer, or a byte later, if it has chosen nothing there yet.
void irv_suggest_text(irv_machine *machine, const irv_word *pointer, const char *text);
