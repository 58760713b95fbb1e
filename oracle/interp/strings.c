// The functions of <string.h>, and those that read a number from a string.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/outside.h"

#include <errno.h>
#include <stdio.h>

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

uint64_t irv_string_length(irv_machine *machine, const irv_word *pointer, uint64_t limit) {
  uint64_t length = 0;
  for (uint8_t c; length < limit && irv_read_char(machine, pointer, length, &c) && c;) length++;
  return length;
}

// Counts the arguments that the function has without its check of the size.
static size_t num_arguments(const irv_op *op) {
  return irv_call_num_arguments(irv_as_inst(op->value)) -
         (op->library->traits & IRV_LIBRARY_CHECKS_SIZE ? 1 : 0);
}

// Returns the number that is argument `index`, or the greatest if there is no such argument.
static uint64_t number_at(irv_machine *machine, const irv_op *op, const irv_word *words,
                          size_t index) {
  if (index >= num_arguments(op)) return UINT64_MAX;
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
    irv_string_length(machine, words + op->in[i], limit);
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
  irv_return_integer(op, words, irv_string_length(machine, words + op->in[0], limit));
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
  const uint64_t length = irv_string_length(machine, words + op->in[1], limit);
  const bool pads = num_arguments(op) == 3;
  if (!irv_passes_size_check(machine, op, words, pads ? limit : length + 1)) return;
  irv_word to = words[op->in[0]];
  irv_copy_memory(machine, &to, words + op->in[1], pads ? length : length + 1, false);
  to.bits += length;
  if (pads) irv_set_memory(machine, &to, &(irv_word){0}, limit - length);
  return_pointer(op, words, irv_means(op, IRV_LIBRARY_STPCPY) ? length : 0);
}

void irv_do_strcat(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_word to = words[op->in[0]];
  to.bits += irv_string_length(machine, &to, UINT64_MAX);
  const uint64_t length =
      irv_string_length(machine, words + op->in[1], number_at(machine, op, words, 2));
  irv_copy_memory(machine, &to, words + op->in[1], length, false);
  to.bits += length;
  irv_set_memory(machine, &to, &(irv_word){0}, 1);
  return_pointer(op, words, 0);
}

void irv_do_memccpy(irv_machine *machine, const irv_op *op, irv_word *words) {
  const uint8_t last = (uint8_t)number_at(machine, op, words, 2);
  const uint64_t limit = number_at(machine, op, words, 3);
  uint64_t size = 0;
  uint8_t c = (uint8_t)~last;
  while (c != last && size < limit && irv_read_char(machine, words + op->in[1], size, &c)) size++;
  irv_copy_memory(machine, words + op->in[0], words + op->in[1], size, false);
  words[op->out] = (irv_word){0};
  if (c == last) return_pointer(op, words, size);
}

void irv_do_bzero(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_set_memory(machine, words + op->in[0], &(irv_word){0}, number_at(machine, op, words, 1));
}

void irv_do_bcopy(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_copy_memory(machine, words + op->in[1], words + op->in[0], number_at(machine, op, words, 2),
                  true);
}

// It also does strcspn and strpbrk.
void irv_do_strspn(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_buffer text = {0}, set = {0};
  irv_read_string(machine, words + op->in[1], UINT64_MAX, &set);
  irv_suggest_text(machine, words + op->in[0], irv_buffer_text(&set));
  irv_read_string(machine, words + op->in[0], UINT64_MAX, &text);
  const size_t span = (irv_means(op, IRV_LIBRARY_STRSPN) ? strspn : strcspn)(irv_buffer_text(&text),
                                                                             irv_buffer_text(&set));
  words[op->out] = (irv_word){0};
  if (irv_type_is_int(op->value->type))
    irv_return_integer(op, words, span);
  else if (span < text.size)
    return_pointer(op, words, span);
  irv_buffer_free(&text);
  irv_buffer_free(&set);
}

void irv_do_strstr(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_buffer text = {0}, wanted = {0};
  irv_read_string(machine, words + op->in[1], UINT64_MAX, &wanted);
  irv_suggest_text(machine, words + op->in[0], irv_buffer_text(&wanted));
  irv_read_string(machine, words + op->in[0], UINT64_MAX, &text);
  const char *start = irv_buffer_text(&text), *found = strstr(start, irv_buffer_text(&wanted));
  words[op->out] = (irv_word){0};
  if (found) return_pointer(op, words, (uint64_t)(found - start));
  irv_buffer_free(&text);
  irv_buffer_free(&wanted);
}

static void suggest_numeral(irv_machine *machine, const irv_word *pointer, uint32_t bits) {
  if (!machine->setting.source) return;
  const irv_chance *chance = machine->setting.chance;
  irv_rng *rng = &machine->input->rng;
  const long long number = irv_signed_of(chance->bits(chance->self, rng, bits), bits);
  char numeral[32];
  // A further digit may take it out of range.
  snprintf(numeral, sizeof numeral, "%lld%s", number, irv_rng_percent(rng, 15) ? "9" : "");
  irv_suggest_text(machine, pointer, numeral);
}

// Reads a number as strtol or strtoul would for a result of `bits` bits, in the "C" locale.
static uint64_t parse_number(const char *text, char **end, int base, uint32_t bits, bool is_signed,
                             bool *overflows) {
  const bool is_negative = text[strspn(text, " \t\n\v\f\r")] == '-';
  errno = 0;
  const uint64_t number = strtoull(text, end, base);
  const uint64_t most = is_signed ? irv_low_mask(bits - 1) + is_negative : irv_low_mask(bits);
  *overflows = errno == ERANGE || (is_negative ? -number : number) > most;
  return *overflows ? most : number;
}

// It also does atoi, which has no end pointer and no base, and is undefined on overflow.
void irv_do_strtol(irv_machine *machine, const irv_op *op, irv_word *words) {
  const bool is_atoi = num_arguments(op) == 1;
  const uint32_t bits = op->value->type->bits;
  const uint64_t base = is_atoi ? 10 : number_at(machine, op, words, 2);
  const bool is_valid = base != 1 && base <= 36;
  irv_buffer text = {0};
  suggest_numeral(machine, words + op->in[0], bits);
  irv_read_string(machine, words + op->in[0], UINT64_MAX, &text);
  const char *start = irv_buffer_text(&text);
  char *end;
  bool overflows;
  irv_return_integer(op, words,
                     parse_number(start, &end, is_valid ? (int)base : 10, bits,
                                  irv_means(op, IRV_LIBRARY_STRTOL), &overflows));
  irv_word rest = words[op->in[0]];
  rest.bits += (uint64_t)(end - start);
  irv_buffer_free(&text);
  if (!is_valid || (is_atoi && overflows)) irv_approximate(machine, IRV_APPROX_LIBRARY_ARGUMENT);
  if (is_atoi || !irv_running(machine)) return;
  if (overflows) irv_set_errno(machine, IRV_ERRNO_RANGE);
  const irv_word *place = words + op->in[1];
  const irv_type *type = irv_op_type(op, 0);
  const irv_layout *layout = machine->program->layout;
  if (irv_require_fixed(machine, place, "a library function is given poison or undef") &&
      place->bits)
    irv_store(machine, place, type, irv_layout_store_size(layout, type),
              irv_layout_abi_align(layout, type), &rest);
}
