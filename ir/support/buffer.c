#include "ir/support/buffer.h"

#include "ir/support/vec.h"

#include <endian.h>
#include <stdio.h>

void irv_buffer_reserve(irv_buffer *buffer, size_t extra) {
  const size_t needed = buffer->size + extra + 1;
  if (needed > buffer->capacity)
    buffer->data = irv_vec_grow(buffer->data, &buffer->capacity, IRV_MAX(needed, 64), 1);
}

// Returns the eight decimal digits of a number, a byte for each, the first in the lowest. All the
// digits are worked out at once, since a loop's length would be hard to predict.
static uint64_t eight_digits(uint64_t number) {
  const uint64_t fours = number / 10000 | number % 10000 << 32;
  const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007fU;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000fU;
  return tens | (twos - 10 * tens) << 8;
}

void irv_buffer_put_uint(irv_buffer *buffer, uint64_t number) {
  enum { GROUP = 100000000 };
  const bool leads = number < GROUP;
  if (!leads) {
    irv_buffer_put_uint(buffer, number / GROUP);
    number %= GROUP;
  }
  const uint64_t digits = eight_digits(number);
  const unsigned zeros = leads ? (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8 : 0;
  const uint64_t text = htole64((digits | 0x3030303030303030U) >> 8 * zeros);
  irv_buffer_add_padded(buffer, &text, sizeof text - zeros, sizeof text);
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
