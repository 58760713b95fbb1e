// The C library functions, and declared allocators, that have their meaning.
#pragma once

#include "oracle/interp/machine.h"

// Returns the handler of a meaning, or NULL.
irv_handler *irv_library_handler(irv_library_meaning meaning);

// heap.c
irv_handler irv_do_allocator;

// strings.c
irv_handler irv_do_memcmp, irv_do_memchr, irv_do_strlen, irv_do_strcmp, irv_do_strchr;
irv_handler irv_do_strcpy, irv_do_strcat;

// output.c
irv_handler irv_do_printf, irv_do_puts, irv_do_putchar, irv_do_fwrite;

// library.c: the arithmetic of <math.h>, which may set errno.
irv_handler irv_do_math;

// Says whether a call is of a library function with this meaning.
static inline bool irv_means(const irv_op *call, irv_library_meaning meaning) {
  return call->library && call->library->meaning == meaning;
}

// Appends the C string at a pointer, or its first `limit` bytes. Returns false if the run has
// ended.
bool irv_read_string(irv_machine *machine, const irv_word *pointer, uint64_t limit,
                     irv_buffer *out);

// Reads one byte for a library function. Returns false if the run has ended.
bool irv_read_char(irv_machine *machine, const irv_word *pointer, uint64_t index, uint8_t *out);

// Sets the integer that a call returns.
static inline void irv_return_integer(const irv_op *op, irv_word *words, uint64_t number) {
  words[op->out] = (irv_word){.bits = number & irv_low_mask(op->value->type->bits)};
}
