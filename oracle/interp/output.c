// printf and its kin. What they print is kept, and is part of a run's result, so that one of them
// may stand for another.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/unknown.h"

#include <stdio.h>

enum { MAX_OUTPUT = 1 << 26, MAX_FIELD = 4096 };

typedef struct printer {
  irv_machine *machine;
  const irv_op *op;
  const irv_word *words;
  const char *format;
  size_t next_argument;
  irv_buffer text;
  uint64_t gap; // from sprintf's destination up to the first byte of a string that it has read
} printer;

// Prints `text`, which it frees, to stdout or to the FILE that is argument `stream`.
static void print(irv_machine *machine, const irv_op *op, const irv_word *words, size_t stream,
                  irv_buffer *text) {
  irv_touch_hidden_state(machine);
  machine->run.changes++;
  machine->run.lenient = true;
  if (machine->output.size > MAX_OUTPUT) irv_stop(machine, IRV_END_EXHAUSTED, "room for output");
  const irv_word *file = stream < op->operation->type->num_members ? words + op->in[stream] : NULL;
  if (file) irv_require_fixed(machine, file, "a FILE that is poison or undef");
  const uint64_t address = file ? file->bits : 0;
  if (text->size && address != machine->run.stream && machine->setting.source) {
    irv_buffer_printf(&machine->output, "[to the FILE at 0x%llx]", (unsigned long long)address);
    machine->run.stream = address;
  }
  irv_buffer_add(&machine->output, text->data, text->size);
  irv_buffer_free(text);
}

// Returns the next argument, or NULL if the run has ended.
static const irv_word *take(printer *p, irv_type_kind kind, uint32_t least_bits) {
  const size_t index = p->next_argument++;
  if (index >= irv_call_num_arguments(irv_as_inst(p->op->value)) ||
      irv_op_type(p->op, index)->kind != kind || irv_op_type(p->op, index)->bits < least_bits) {
    irv_undefined(p->machine, "printf's arguments do not fit its format");
    return NULL;
  }
  const irv_word *word = p->words + p->op->in[index];
  if (word->state) irv_approximate(p->machine, IRV_APPROX_UNDEF_OPERAND);
  return irv_require_fixed(p->machine, word, "poison or undef is printed") ? word : NULL;
}

// Reads a width or precision. Returns `absent` if there is none.
static int take_count(printer *p, int absent) {
  long count = absent;
  if (*p->format == '*') {
    p->format++;
    const irv_word *word = take(p, IRV_TYPE_INT, 32);
    count = word ? (int32_t)word->bits : 0;
  } else if (*p->format >= '0' && *p->format <= '9') {
    count = strtol(p->format, (char **)&p->format, 10);
  }
  if (labs(count) > MAX_FIELD) irv_stop(p->machine, IRV_END_EXHAUSTED, "room for output");
  return irv_running(p->machine) ? (int)count : 0;
}

// The formats that reach it are built below from checked pieces.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void emit(printer *p, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&p->text, format, arguments);
  va_end(arguments);
}
#pragma GCC diagnostic pop

static void convert(printer *p) {
  const char *flags = p->format;
  const int num_flags = (int)IRV_MIN(strspn(flags, "-+ #0"), 8);
  p->format += num_flags;
  const int width = take_count(p, 0);
  int precision = -1;
  if (*p->format == '.') {
    p->format++;
    precision = take_count(p, 0);
  }
  const size_t shorts = strspn(p->format, "h"), longs = strspn(p->format, "ljzt");
  p->format += shorts + longs;
  const char letter = *p->format;
  if (letter) p->format++;
  const bool is_integer = letter && strchr("diuxXo", letter);
  char spec[24];
  snprintf(spec, sizeof spec, "%%%.*s*%s%s%c", num_flags, flags, letter == 'c' ? "" : ".*",
           is_integer ? "ll" : "", letter);
  const irv_word *word;
  if (is_integer) {
    if (!(word = take(p, IRV_TYPE_INT, 16))) return;
    const uint32_t whole = IRV_MIN(irv_op_type(p->op, p->next_argument - 1)->bits, 64);
    const uint32_t bits = shorts ? (shorts > 1 ? 8 : 16) : longs ? whole : IRV_MIN(whole, 32);
    if (letter == 'd' || letter == 'i')
      emit(p, spec, width, precision, (long long)irv_signed_of(word->bits, bits));
    else
      emit(p, spec, width, precision, (unsigned long long)(word->bits & irv_low_mask(bits)));
  } else if (letter && strchr("fFeEgGaA", letter)) {
    if (!(word = take(p, IRV_TYPE_DOUBLE, 64))) return;
    const irv_float_format *format = irv_float_format_of(irv_op_type(p->op, p->next_argument - 1));
    emit(p, spec, width, precision, irv_float_to_double(format, word->bits));
  } else if (letter == 'c' && !longs) {
    if ((word = take(p, IRV_TYPE_INT, 8))) emit(p, spec, width, (int)(uint8_t)word->bits);
  } else if (letter == 's' && !longs) {
    irv_buffer text = {0};
    if ((word = take(p, IRV_TYPE_POINTER, 0)) &&
        irv_read_string(p->machine, word, precision < 0 ? UINT64_MAX : (uint64_t)precision,
                        &text)) {
      emit(p, spec, width, precision, irv_buffer_text(&text));
      const uint64_t to = p->words[p->op->in[0]].bits;
      p->gap = to - word->bits <= text.size ? 0 : IRV_MIN(p->gap, word->bits - to);
    }
    irv_buffer_free(&text);
  } else if (letter == '%') {
    irv_buffer_putc(&p->text, '%');
  } else {
    irv_stop(p->machine, IRV_END_UNSUPPORTED, "this conversion of printf");
  }
}

// Says whether a format is a constant all of whose conversions are modelled.
static bool is_plain_format(const irv_machine *machine, const irv_word *pointer,
                            const char *format) {
  const irv_object *object = irv_base_at(machine, pointer->block);
  if (!object || !irv_is_constant_object(object) || object->open) return false;
  for (const char *at = format; (at = strchr(at, '%')); at++) {
    at += 1 + strspn(at + 1, "-+ #0123456789.*hljzt");
    if (!*at || !strchr(at[-1] == 'l' ? "diuxXofFeEgGaA" : "diuxXofFeEgGaAcs%", *at)) return false;
  }
  return true;
}

// Stores what sprintf or snprintf has made.
static void store_text(irv_machine *machine, const irv_op *op, const irv_word *words,
                       irv_buffer *text, uint64_t gap) {
  uint64_t size = text->size + 1;
  if (op->operation->type->num_members == 3) size = IRV_MIN(size, words[op->in[1]].bits);
  if (gap < size && !machine->setting.is_target)
    irv_undefined(machine, "sprintf writes over a string that it prints");
  const irv_place place =
      size ? irv_access_memory(machine, words + op->in[0], size, 1, IRV_ACCESS_WRITE)
           : (irv_place){0};
  for (uint64_t i = 0; place.object && i < size; i++)
    irv_write_bytes(machine, place.object, place.offset + i, 1,
                    &(irv_byte){.bits = i + 1 < size ? (uint8_t)text->data[i] : 0});
  irv_buffer_free(text);
}

void irv_do_printf(irv_machine *machine, const irv_op *op, irv_word *words) {
  const size_t fixed = op->operation->type->num_members;
  const irv_word *pointer = words + op->in[fixed - 1];
  const bool has_outside = machine->setting.source;
  irv_buffer format = {0};
  if (!has_outside || is_plain_format(machine, pointer, ""))
    irv_read_string(machine, pointer, UINT64_MAX, &format);
  printer p = {machine, op, words, irv_buffer_text(&format), fixed, .gap = UINT64_MAX};
  if (has_outside && !is_plain_format(machine, pointer, p.format)) {
    irv_buffer_free(&format);
    irv_call_unknown(machine, op, irv_call_function(irv_as_inst(op->value)), words);
    return;
  }
  while (*p.format && irv_running(machine)) {
    const char c = *p.format++;
    if (c == '%')
      convert(&p);
    else
      irv_buffer_putc(&p.text, c);
  }
  irv_buffer_free(&format);
  irv_return_integer(op, words, p.text.size);
  machine->run.lenient = true;
  if (irv_means(op, IRV_LIBRARY_SPRINTF))
    store_text(machine, op, words, &p.text, p.gap);
  else
    print(machine, op, words, irv_means(op, IRV_LIBRARY_FPRINTF) ? 0 : SIZE_MAX, &p.text);
}

void irv_do_puts(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_buffer text = {0};
  irv_read_string(machine, words + op->in[0], UINT64_MAX, &text);
  if (op->operation->type->num_members == 1) irv_buffer_putc(&text, '\n');
  // C says only that the result is not negative.
  irv_return_integer(op, words, op->value->uses && irv_choose(machine, 2) ? 1 : text.size);
  print(machine, op, words, 1, &text);
}

void irv_do_putchar(irv_machine *machine, const irv_op *op, irv_word *words) {
  printer p = {machine, op, words, "", 0};
  const irv_word *word = take(&p, IRV_TYPE_INT, 8);
  if (!word) return;
  irv_buffer_putc(&p.text, (char)word->bits);
  irv_return_integer(op, words, (uint8_t)word->bits);
  print(machine, op, words, 1, &p.text);
}

void irv_do_fwrite(irv_machine *machine, const irv_op *op, irv_word *words) {
  printer p = {machine, op, words, "", 1};
  const irv_word *each = take(&p, IRV_TYPE_INT, 8), *count = take(&p, IRV_TYPE_INT, 8);
  uint64_t size;
  if (!each || !count) return;
  if (__builtin_mul_overflow(each->bits, count->bits, &size)) size = UINT64_MAX;
  uint8_t c;
  for (uint64_t i = 0; i < size && irv_read_char(machine, words + op->in[0], i, &c); i++)
    irv_buffer_putc(&p.text, (char)c);
  irv_return_integer(op, words, size ? count->bits : 0);
  print(machine, op, words, 3, &p.text);
}
