// The C library functions, and declared allocators, that have their meaning.
#pragma once

#include "oracle/interp/machine.h"

// The same on every system that LLVM knows.
enum { IRV_ERRNO_DOMAIN = 33, IRV_ERRNO_RANGE = 34 };

// Returns the handler of a meaning, or NULL.
irv_handler *irv_library_handler(irv_library_meaning meaning);

// heap.c
irv_handler irv_do_allocator, irv_do_strdup;

// strings.c
irv_handler irv_do_memcmp, irv_do_memchr, irv_do_strlen, irv_do_strcmp, irv_do_strchr;
irv_handler irv_do_strcpy, irv_do_strcat, irv_do_memccpy, irv_do_bzero, irv_do_bcopy;
irv_handler irv_do_strspn, irv_do_strstr, irv_do_strtol;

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

// Returns the length of the C string at a pointer, or `limit` if that is less.
uint64_t irv_string_length(irv_machine *machine, const irv_word *pointer, uint64_t limit);

// Says whether an object is errno.
bool irv_is_errno(const irv_object *object);

// Sets errno, if some run in this input has asked where that is.
void irv_set_errno(irv_machine *machine, uint8_t error);

// For a call that is about to write `size` bytes: aborts if it is of __memcpy_chk or the like, and
// was told of less room. Returns false if the run has ended.
bool irv_passes_size_check(irv_machine *machine, const irv_op *op, const irv_word *words,
                           uint64_t size);

// Reads one byte for a library function. Returns false if the run has ended.
bool irv_read_char(irv_machine *machine, const irv_word *pointer, uint64_t index, uint8_t *out);

// Sets the integer that a call returns.
static inline void irv_return_integer(const irv_op *op, irv_word *words, uint64_t number) {
  words[op->out] = (irv_word){.bits = number & irv_low_mask(op->value->type->bits)};
}
