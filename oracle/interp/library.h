// The C library functions, and declared allocators, that have their meaning.
#pragma once

#include "oracle/interp/machine.h"

struct irv_library_function {
  const char *name;
  // The result, then the parameters: v void, p pointer, i int, z size_t, n any integer, r the
  // result's type, and . for more.
  const char *signature;
  irv_handler *handler; // or NULL, if it is the lane-wise operation `code`
  uint16_t code;
  irv_flags flags;
  bool allocates;
};

// Returns the function that a call is of, or NULL.
const irv_library_function *irv_library_function_of(const irv_inst *call, const irv_layout *layout);

// heap.c
irv_handler irv_do_malloc, irv_do_calloc, irv_do_aligned_alloc, irv_do_realloc, irv_do_free;
irv_handler irv_do_declared_allocator;

// strings.c
irv_handler irv_do_memcmp, irv_do_memchr, irv_do_strlen, irv_do_strcmp, irv_do_strchr;
irv_handler irv_do_strcpy, irv_do_strcat;

// output.c
irv_handler irv_do_printf, irv_do_puts, irv_do_putchar;

// Appends the C string at a pointer, or its first `limit` bytes. Returns false if the run has
// ended.
bool irv_read_string(irv_machine *machine, const irv_word *pointer, uint64_t limit,
                     irv_buffer *out);

// Sets the integer that a call returns.
static inline void irv_return_integer(const irv_op *op, irv_word *words, uint64_t number) {
  words[op->out] = (irv_word){.bits = number & irv_low_mask(op->value->type->bits)};
}
