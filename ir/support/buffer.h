// A growable byte string. A zeroed one is empty.
#pragma once

#include "ir/support/compiler.h"

#include <stdarg.h>
#include <string.h>

typedef struct irv_buffer {
  char *data; // NUL-terminated only after irv_buffer_text()
  size_t size;
  size_t capacity;
} irv_buffer;

// Makes room for `extra` more bytes and a terminator.
void irv_buffer_reserve(irv_buffer *buffer, size_t extra);

// Appends the first `size` of `padded_size` bytes. It copies them all, which needs no call or
// branch if `padded_size` is a small constant.
static inline void irv_buffer_add_padded(irv_buffer *buffer, const void *bytes, size_t size,
                                         size_t padded_size) {
  if (buffer->capacity - buffer->size <= padded_size) irv_buffer_reserve(buffer, padded_size);
  char *end = buffer->data + buffer->size;
  buffer->size += size;
  if (padded_size) memcpy(end, bytes, padded_size);
}

// Appends `size` bytes.
static inline void irv_buffer_add(irv_buffer *buffer, const void *bytes, size_t size) {
  irv_buffer_add_padded(buffer, bytes, size, size);
}

// Appends one character.
static inline void irv_buffer_putc(irv_buffer *buffer, char c) { irv_buffer_add(buffer, &c, 1); }

// Appends a C string.
static inline void irv_buffer_puts(irv_buffer *buffer, const char *text) {
  irv_buffer_add(buffer, text, strlen(text));
}

// Appends a number in decimal, several times faster than irv_buffer_printf().
void irv_buffer_put_uint(irv_buffer *buffer, uint64_t number);

// Appends formatted text.
void irv_buffer_printf(irv_buffer *buffer, const char *format, ...) IRV_PRINTF(2, 3);
void irv_buffer_vprintf(irv_buffer *buffer, const char *format, va_list arguments) IRV_PRINTF(2, 0);

// Returns the contents as a C string, valid until the buffer next changes.
const char *irv_buffer_text(irv_buffer *buffer);

// Returns the contents as a C string that the caller frees, and leaves the buffer empty.
char *irv_buffer_take(irv_buffer *buffer);

// Releases the storage and leaves the buffer empty.
void irv_buffer_free(irv_buffer *buffer);
