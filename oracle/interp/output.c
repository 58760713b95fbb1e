// printf, puts and putchar. What they print is kept, and is part of a run's result.
#include "ir/core/call.h"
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
} printer;

static void begin_output(irv_machine *machine) {
  irv_touch_hidden_state(machine);
  machine->run.changes++;
  machine->run.lenient = true;
  if (machine->output.size > MAX_OUTPUT) irv_stop(machine, IRV_END_EXHAUSTED, "room for output");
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
  irv_buffer_vprintf(&p->machine->output, format, arguments);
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
        irv_read_string(p->machine, word, precision < 0 ? UINT64_MAX : (uint64_t)precision, &text))
      emit(p, spec, width, precision, irv_buffer_text(&text));
    irv_buffer_free(&text);
  } else if (letter == '%') {
    irv_buffer_putc(&p->machine->output, '%');
  } else {
    irv_stop(p->machine, IRV_END_UNSUPPORTED, "this conversion of printf");
  }
}

void irv_do_printf(irv_machine *machine, const irv_op *op, irv_word *words) {
  begin_output(machine);
  const size_t before = machine->output.size;
  irv_buffer format = {0};
  irv_read_string(machine, words + op->in[0], UINT64_MAX, &format);
  printer p = {machine, op, words, irv_buffer_text(&format), 1};
  while (*p.format && irv_running(machine)) {
    const char c = *p.format++;
    if (c == '%')
      convert(&p);
    else
      irv_buffer_putc(&machine->output, c);
  }
  irv_buffer_free(&format);
  irv_return_integer(op, words, machine->output.size - before);
}

void irv_do_puts(irv_machine *machine, const irv_op *op, irv_word *words) {
  begin_output(machine);
  const size_t before = machine->output.size;
  irv_read_string(machine, words + op->in[0], UINT64_MAX, &machine->output);
  irv_buffer_putc(&machine->output, '\n');
  irv_return_integer(op, words, machine->output.size - before);
  if (op->value->uses) irv_approximate(machine, IRV_APPROX_LIBRARY_CALL);
}

void irv_do_putchar(irv_machine *machine, const irv_op *op, irv_word *words) {
  begin_output(machine);
  const irv_word *word = take(&(printer){machine, op, words, "", 0}, IRV_TYPE_INT, 8);
  if (!word) return;
  irv_buffer_putc(&machine->output, (char)word->bits);
  irv_return_integer(op, words, (uint8_t)word->bits);
}
