#include "oracle/interp/describe.h"

#include "ir/text/print.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/memory.h"
#include "oracle/interp/wide.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_MEMBERS = 64, MAX_CALLERS = 8 };

void irv_describe_object(irv_buffer *out, const irv_object *object) {
  if (object->maker && !irv_type_is_void(object->maker->type))
    irv_print_value(out, object->maker);
  else if (object->block)
    irv_buffer_printf(out, "B%" PRIu32, object->block);
  else
    irv_buffer_puts(out, "a byval copy");
}

static void describe_pointer(irv_buffer *out, const irv_machine *machine, const irv_word *word) {
  const irv_object *object = irv_base_at(machine, word->block);
  if (!object) {
    if (word->bits)
      irv_buffer_printf(out, "address 0x%" PRIx64, word->bits);
    else
      irv_buffer_puts(out, "null");
    return;
  }
  if (!object->shared && object->kind != IRV_OBJECT_GLOBAL) irv_buffer_puts(out, "&");
  irv_describe_object(out, object);
  if (word->bits != object->address)
    irv_buffer_printf(out, "%+" PRId64,
                      irv_signed_of(word->bits - object->address, machine->program->address_bits));
}

static void describe_integer(irv_buffer *out, const irv_word *words, uint32_t bits) {
  if (bits == 1) {
    irv_buffer_puts(out, words->bits ? "true" : "false");
    return;
  }
  mpz_t number;
  mpz_init(number);
  irv_words_to_mpz(number, words, bits, true);
  const bool small = mpz_cmpabs_ui(number, 1000) < 0;
  char *text = irv_alloc(bits / 3 + 4, 1);
  irv_buffer_puts(out, mpz_get_str(text, 10, number));
  irv_words_to_mpz(number, words, bits, false);
  if (!small) irv_buffer_printf(out, " (0x%s)", mpz_get_str(text, 16, number));
  free(text);
  mpz_clear(number);
}

static void describe_scalar(irv_buffer *out, const irv_machine *machine, const irv_type *type,
                            const irv_word *words) {
  const uint32_t bits = irv_scalar_bits(machine->program->layout, type);
  bool all_unknown = words->state == IRV_UNDEF;
  for (uint32_t word = 0; 64 * word < bits; word++)
    all_unknown &= words[word].unknown == irv_word_mask(bits, word);
  if (words->state & IRV_POISON || all_unknown) {
    irv_buffer_puts(out, all_unknown ? "undef" : "poison");
    return;
  }
  const irv_float_format *format = irv_float_format_of(type);
  if (irv_type_is_pointer(type)) {
    describe_pointer(out, machine, words);
  } else if (format) {
    const double number = irv_float_to_double(format, words->bits);
    irv_buffer_printf(out, "%.*g (0x%0*" PRIx64 ")",
                      bits == 64   ? 17
                      : bits == 32 ? 9
                                   : 5,
                      words->bits & format->sign ? copysign(number, -1) : number, (int)bits / 4,
                      words->bits);
  } else {
    describe_integer(out, words, bits);
  }
  if (words->state & IRV_UNDEF) irv_buffer_puts(out, " or another, by undef");
}

void irv_describe_value(irv_buffer *out, irv_machine *machine, const irv_type *type,
                        const irv_word *words) {
  if (!irv_type_is_aggregate(type) && !irv_type_is_vector(type)) {
    if (irv_words_of(type)) describe_scalar(out, machine, type, words);
    return;
  }
  const char *brackets = irv_type_is_vector(type)       ? "<>"
                         : type->kind == IRV_TYPE_ARRAY ? "[]"
                                                        : "{}";
  irv_buffer_putc(out, brackets[0]);
  for (size_t i = 0; i < IRV_MIN(type->count, MAX_MEMBERS); i++) {
    if (i) irv_buffer_puts(out, ", ");
    irv_describe_value(out, machine, irv_type_member(type, i), words);
    words += irv_words_of(irv_type_member(type, i));
  }
  if (type->count > MAX_MEMBERS) irv_buffer_puts(out, ", ...");
  irv_buffer_putc(out, brackets[1]);
}

void irv_describe_bytes(irv_buffer *out, irv_machine *machine, const irv_byte *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    size_t pieces = 0;
    irv_word pointer = {.block = bytes[i].block};
    for (; i + pieces < size && bytes[i + pieces].piece == pieces + 1; pieces++)
      pointer.bits = machine->program->layout->big_endian
                         ? pointer.bits << 8 | bytes[i + pieces].bits
                         : pointer.bits | (uint64_t)bytes[i + pieces].bits << 8 * pieces;
    if (pieces * 8 >= machine->program->address_bits && pieces) {
      irv_buffer_puts(out, " (");
      describe_pointer(out, machine, &pointer);
      irv_buffer_putc(out, ')');
      i += pieces - 1;
    } else if (bytes[i].state & IRV_UNREAD) {
      irv_buffer_puts(out, " ..");
    } else if (bytes[i].state & IRV_POISON) {
      irv_buffer_puts(out, " poison");
    } else if (bytes[i].state & IRV_UNDEF && bytes[i].unknown == 0xFF) {
      irv_buffer_puts(out, " undef");
    } else {
      irv_buffer_printf(out, " %02x", bytes[i].bits);
    }
  }
}

static void describe_place(irv_buffer *out, const irv_value *value) {
  const irv_inst *inst = irv_as_inst(value);
  if (inst)
    irv_print_inst(out, inst);
  else
    irv_print_value(out, value);
}

void irv_describe_origin(irv_buffer *out, const irv_machine *machine, uint32_t origin,
                         const char *indent) {
  for (const char *lead = "the poison comes"; origin; lead = "and those bits") {
    const irv_origin *made = &machine->origins.items[origin - 1];
    irv_buffer_printf(out, "%s%s from ", indent, lead);
    if (made->value)
      describe_place(out, made->value);
    else
      irv_buffer_puts(out, "an argument's attribute");
    irv_buffer_printf(out, ": %s\n", made->why);
    origin = made->earlier;
  }
}

static void describe_stack(irv_buffer *out, const irv_machine *machine, const char *indent) {
  const irv_op *op = machine->run.op;
  irv_buffer_printf(out, "%sat ", indent);
  if (op)
    describe_place(out, op->value);
  else
    irv_buffer_puts(out, "the function's entry");
  irv_buffer_putc(out, '\n');
  for (size_t depth = machine->depth; machine->depth > 1 && depth; depth--) {
    const bool cut = machine->depth - depth == MAX_CALLERS;
    irv_buffer_printf(out, "%s%s ", indent, depth == machine->depth ? "in" : "called from");
    if (cut) {
      irv_buffer_printf(out, "%zu more\n", depth);
      return;
    }
    irv_print_value(out, irv_function_value(machine->frames.items[depth - 1]->code->function));
    irv_buffer_putc(out, '\n');
  }
}

void irv_describe_end(irv_buffer *out, irv_machine *machine, const irv_function *function,
                      const char *indent) {
  const irv_run_state *run = &machine->run;
  const irv_type *type = irv_function_type(function)->element;
  irv_buffer_puts(out, indent);
  switch (run->end) {
  case IRV_END_RETURNED:
    irv_buffer_puts(out, irv_type_is_void(type) ? "returns" : "returns ");
    irv_describe_value(out, machine, type, run->result);
    irv_buffer_putc(out, '\n');
    for (size_t i = 0; i < irv_words_of(type); i++) {
      if (!(run->result[i].state & IRV_POISON) || !run->result[i].origin) continue;
      irv_describe_origin(out, machine, run->result[i].origin, indent);
      break;
    }
    return;
  case IRV_END_UNWOUND: irv_buffer_puts(out, "unwinds\n"); return;
  case IRV_END_NEVER: irv_buffer_printf(out, "never returns: %s\n", run->why); break;
  case IRV_END_UB: irv_buffer_printf(out, "undefined behaviour: %s\n", run->why); break;
  case IRV_END_EXHAUSTED: irv_buffer_printf(out, "runs out of %s\n", run->why); break;
  default: irv_buffer_printf(out, "unsupported: %s\n", run->why); break;
  }
  describe_stack(out, machine, indent);
  irv_describe_origin(out, machine, run->blamed_origin, indent);
}

static bool is_shown(const irv_op *op) { return op->num_words && !op->variable; }

void irv_describe_trace(irv_buffer *out, irv_machine *machine, size_t ends, const char *indent) {
  size_t total = 0, seen = 0;
  for (size_t i = 0; i < machine->trace.count; i++) total += is_shown(machine->trace.items[i].op);
  for (size_t i = 0; i < machine->trace.count; i++) {
    const irv_trace_entry *entry = &machine->trace.items[i];
    if (!is_shown(entry->op)) continue;
    seen++;
    if (seen > ends && seen + ends <= total) {
      if (seen == ends + 1) irv_buffer_printf(out, "%s...\n", indent);
      continue;
    }
    irv_buffer_printf(out, "%s%*s", indent, 2 * (int)IRV_MIN(entry->depth - 1, MAX_CALLERS), "");
    irv_print_operand(out, entry->op->value);
    irv_buffer_puts(out, " = ");
    irv_describe_value(out, machine, entry->op->value->type, entry->result);
    irv_buffer_putc(out, '\n');
  }
}
