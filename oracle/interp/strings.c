// The functions of <string.h>.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/library.h"

static irv_word load_char(irv_machine *machine, const irv_word *pointer, uint64_t index) {
  irv_word at = *pointer, value = {0};
  at.bits += index;
  irv_load(machine, &at, irv_type_int(machine->program->module->context, 8), 1, 1, &value);
  if (++machine->run.steps > machine->fuel) irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
  return value;
}

// C says nothing of poison and undef, so a function that reads one proves nothing.
bool irv_read_char(irv_machine *machine, const irv_word *pointer, uint64_t index, uint8_t *out) {
  const irv_word value = load_char(machine, pointer, index);
  if (value.state) irv_approximate(machine, IRV_APPROX_UNDEF_OPERAND);
  *out = (uint8_t)value.bits;
  return irv_running(machine);
}

bool irv_read_string(irv_machine *machine, const irv_word *pointer, uint64_t limit,
                     irv_buffer *out) {
  uint8_t c;
  for (uint64_t i = 0; i < limit && irv_read_char(machine, pointer, i, &c) && c; i++)
    irv_buffer_putc(out, (char)c);
  return irv_running(machine);
}

static uint64_t length_of(irv_machine *machine, const irv_word *pointer, uint64_t limit) {
  uint64_t length = 0;
  for (uint8_t c; length < limit && irv_read_char(machine, pointer, length, &c) && c;) length++;
  return length;
}

// Returns the number that is argument `index`, or the greatest if there is no such argument.
static uint64_t number_at(irv_machine *machine, const irv_op *op, const irv_word *words,
                          size_t index) {
  if (index >= irv_call_num_arguments(irv_as_inst(op->value))) return UINT64_MAX;
  irv_require_fixed(machine, words + op->in[index], "a library function is given poison or undef");
  return words[op->in[index]].bits;
}

// Only the sign of the result is specified, and of bcmp's only that it is not zero.
static void compare(irv_machine *machine, const irv_op *op, irv_word *words, uint64_t limit,
                    bool stops_at_zero) {
  uint8_t a = 0, b = 0;
  for (uint64_t i = 0; i < limit; i++)
    if (!irv_read_char(machine, words + op->in[0], i, &a) ||
        !irv_read_char(machine, words + op->in[1], i, &b) || a != b || (stops_at_zero && !a))
      break;
  irv_return_integer(op, words, (uint64_t)(a - b));
  if (a != b && irv_means(op, IRV_LIBRARY_BCMP) && machine->setting.is_target &&
      irv_choose(machine, 2))
    irv_return_integer(op, words, (uint64_t)(b - a));
  if (a != b)
    irv_could_differ(machine, words + op->out,
                     irv_low_mask(op->value->type->bits - !irv_means(op, IRV_LIBRARY_BCMP)));
}

void irv_do_memcmp(irv_machine *machine, const irv_op *op, irv_word *words) {
  const uint64_t size = number_at(machine, op, words, 2);
  for (size_t i = 0; size && i < 2; i++)
    irv_access_memory(machine, words + op->in[i], size, 1, IRV_ACCESS_READ);
  // It may load whole words, so poison past the first difference counts too.
  irv_word byte = {0};
  for (uint64_t i = 0; i / 2 < size && !byte.state && irv_running(machine); i++)
    byte = load_char(machine, words + op->in[i % 2], i / 2);
  if (!byte.state) {
    compare(machine, op, words, size, false);
  } else if (machine->setting.source && !machine->setting.is_target) {
    irv_make_poison(machine, words + op->out, 1, "it compares poison or undef");
  } else {
    compare(machine, op, words, size, false);
    machine->run.open = true;
  }
}

void irv_do_strcmp(irv_machine *machine, const irv_op *op, irv_word *words) {
  const uint64_t limit = number_at(machine, op, words, 2);
  // Both must be strings, however early they differ.
  for (size_t i = 0; i < 2 && !machine->setting.is_target; i++)
    length_of(machine, words + op->in[i], limit);
  compare(machine, op, words, limit, true);
}

static void return_pointer(const irv_op *op, irv_word *words, uint64_t offset) {
  words[op->out] = words[op->in[0]];
  words[op->out].bits += offset;
}

void irv_do_memchr(irv_machine *machine, const irv_op *op, irv_word *words) {
  const uint8_t wanted = (uint8_t)number_at(machine, op, words, 1);
  const uint64_t size = number_at(machine, op, words, 2);
  words[op->out] = (irv_word){0};
  uint8_t c;
  for (uint64_t i = 0; i < size && irv_read_char(machine, words + op->in[0], i, &c); i++) {
    if (c != wanted) continue;
    return_pointer(op, words, i);
    if (irv_means(op, IRV_LIBRARY_MEMCHR)) return;
  }
}

void irv_do_strlen(irv_machine *machine, const irv_op *op, irv_word *words) {
  const uint64_t limit = number_at(machine, op, words, 1);
  irv_return_integer(op, words, length_of(machine, words + op->in[0], limit));
}

void irv_do_strchr(irv_machine *machine, const irv_op *op, irv_word *words) {
  const uint8_t wanted = (uint8_t)number_at(machine, op, words, 1);
  const bool last = irv_means(op, IRV_LIBRARY_STRRCHR);
  bool found = false;
  words[op->out] = (irv_word){0};
  uint8_t c = 1;
  for (uint64_t i = 0; c && irv_read_char(machine, words + op->in[0], i, &c); i++) {
    if (c != wanted || (found && !last)) continue;
    return_pointer(op, words, i);
    found = true;
  }
}

void irv_do_strcpy(irv_machine *machine, const irv_op *op, irv_word *words) {
  const uint64_t limit = number_at(machine, op, words, 2);
  const uint64_t length = length_of(machine, words + op->in[1], limit);
  const bool pads = irv_call_num_arguments(irv_as_inst(op->value)) == 3;
  irv_word to = words[op->in[0]];
  irv_copy_memory(machine, &to, words + op->in[1], pads ? length : length + 1, false);
  to.bits += length;
  if (pads) irv_set_memory(machine, &to, &(irv_word){0}, limit - length);
  return_pointer(op, words, irv_means(op, IRV_LIBRARY_STPCPY) ? length : 0);
}

void irv_do_strcat(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_word to = words[op->in[0]];
  to.bits += length_of(machine, &to, UINT64_MAX);
  const uint64_t length = length_of(machine, words + op->in[1], number_at(machine, op, words, 2));
  irv_copy_memory(machine, &to, words + op->in[1], length, false);
  to.bits += length;
  irv_set_memory(machine, &to, &(irv_word){0}, 1);
  return_pointer(op, words, 0);
}
