#include "ir/support/buffer.h"

#include "ir/support/vec.h"

#include <stdio.h>

void irv_buffer_reserve(irv_buffer *buffer, size_t extra) {
  const size_t needed = buffer->size + extra + 1;
  if (needed > buffer->capacity)
    buffer->data = irv_vec_grow(buffer->data, &buffer->capacity, IRV_MAX(needed, 64), 1);
}

void irv_buffer_put_uint(irv_buffer *buffer, uint64_t number) {
  char digits[20];
  size_t start = sizeof digits;
  do {
    digits[--start] = (char)('0' + number % 10);
    number /= 10;
  } while (number);
  irv_buffer_add(buffer, digits + start, sizeof digits - start);
}

void irv_buffer_vprintf(irv_buffer *buffer, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  irv_buffer_reserve(buffer, 32);
  const size_t room = buffer->capacity - buffer->size;
  const int size = vsnprintf(buffer->data + buffer->size, room, format, arguments);
  assert(size >= 0);
  if ((size_t)size >= room) {
    irv_buffer_reserve(buffer, (size_t)size);
    vsnprintf(buffer->data + buffer->size, (size_t)size + 1, format, again);
  }
  va_end(again);
  buffer->size += (size_t)size;
}

void irv_buffer_printf(irv_buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(buffer, format, arguments);
  va_end(arguments);
}

const char *irv_buffer_text(irv_buffer *buffer) {
  irv_buffer_reserve(buffer, 0);
  buffer->data[buffer->size] = '\0';
  return buffer->data;
}

char *irv_buffer_take(irv_buffer *buffer) {
  irv_buffer_text(buffer);
  char *text = buffer->data;
  *buffer = (irv_buffer){0};
  return text;
}

void irv_buffer_free(irv_buffer *buffer) {
  free(buffer->data);
  *buffer = (irv_buffer){0};
}
