#include "driver/native/reply.h"

#include "driver/native/runtime.h"
#include "ir/core/constant.h"
#include "ir/text/print.h"

#include <inttypes.h>

enum { HEAD_BYTES = 8, COMMAND_BYTES = 16, MOST_LINES_OF_MEMORY = 12 };

bool irv_next_reply(const irv_buffer *output, size_t *offset, bool is_big_endian,
                    irv_reply *reply) {
  if (output->size - *offset < HEAD_BYTES) return false;
  const char *head = output->data + *offset;
  *reply = (irv_reply){(uint32_t)irv_number_at(head + 4, 4, is_big_endian), head + HEAD_BYTES,
                       irv_number_at(head, 4, is_big_endian)};
  if (output->size - *offset - HEAD_BYTES < reply->size) return false;
  *offset += HEAD_BYTES + reply->size;
  return true;
}

const irv_reply_part *irv_first_difference(const irv_transcript *transcript, const irv_reply *reply,
                                           size_t *offset) {
  *offset = 0;
  for (size_t p = 0; p < transcript->parts.count; p++) {
    const irv_reply_part *part = &transcript->parts.items[p];
    if (*offset + part->size > reply->size) return part;
    for (size_t i = *offset; i < *offset + part->size; i++)
      if ((reply->bytes[i] ^ transcript->reply.data[i]) & transcript->mask.data[i]) return part;
    *offset += part->size;
  }
  return NULL;
}

static void put_value(irv_buffer *out, const irv_type *type, const irv_word *words) {
  const uint32_t count = irv_words_of(type);
  const bool has_parts = irv_type_is_vector(type) || irv_type_is_aggregate(type);
  irv_buffer_puts(out, has_parts ? "<" : "");
  for (uint32_t at = 0; at < count;) {
    const irv_type *scalar = irv_scalar_at(type, at);
    uint64_t *bits = IRV_NEW_ARRAY(uint64_t, irv_scalar_words(scalar));
    irv_buffer_puts(out, at ? ", " : "");
    for (uint32_t i = 0; i < irv_scalar_words(scalar); i++) bits[i] = words[at++].bits;
    if (irv_type_is_pointer(scalar))
      irv_buffer_printf(out, "0x%" PRIx64, *bits);
    else
      irv_print_value(out, irv_const_from_words(scalar, bits, irv_scalar_words(scalar)));
    free(bits);
  }
  irv_buffer_puts(out, has_parts ? ">\n" : "\n");
}

// Writes groups of `unit` bytes in hexadecimal. `mask` may be NULL.
static void put_bytes(irv_buffer *out, const char *bytes, const char *mask, size_t size,
                      size_t unit, bool is_big_endian) {
  for (size_t at = 0; at < size; at++) {
    const size_t i = is_big_endian ? at : at / unit * unit + unit - 1 - at % unit;
    if (at % IRV_MAX(unit, 4) == 0) irv_buffer_putc(out, ' ');
    if (mask && !mask[i])
      irv_buffer_puts(out, "..");
    else
      irv_buffer_printf(out, "%02x", (uint8_t)(mask ? bytes[i] & mask[i] : bytes[i]));
  }
  irv_buffer_putc(out, '\n');
}

// The prefix of a prepared module's names is left out.
static const char *name_of(const irv_function *callee) {
  return callee->global.value.name->data + strlen("t.");
}

void irv_describe_trial(irv_buffer *out, const irv_function *function, const irv_trial *trial,
                        const irv_addresses *addresses) {
  irv_buffer_puts(out, "Input:\n");
  const irv_word *words = trial->arguments;
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    const irv_value *argument = irv_function_argument(function, i);
    irv_buffer_puts(out, "  ");
    irv_print_operand(out, argument);
    irv_buffer_puts(out, " = ");
    put_value(out, argument->type, words);
    words += irv_words_of(argument->type);
  }
  const irv_function *last = IRV_LAST(trial->transcript.parts).callee;
  if (last) irv_buffer_printf(out, "  the last call, of @%s, never returns\n", name_of(last));
  // A request starts by setting memory, and then the values that must be saved.
  const char *at = trial->transcript.request.data;
  for (unsigned lines = 0;; lines++) {
    const uint64_t address = irv_number_at(at + 8, 4, addresses->is_big_endian),
                   size = irv_number_at(at + 12, 4, addresses->is_big_endian);
    if (address == addresses->saved) return;
    if (lines == MOST_LINES_OF_MEMORY) break;
    irv_buffer_printf(out, "  bytes at 0x%" PRIx64 ":", address);
    put_bytes(out, at + COMMAND_BYTES, NULL, size, 1, true);
    at += COMMAND_BYTES + (size + 3) / 4 * 4;
  }
  irv_buffer_puts(out, "  and more\n");
}

// Says whether byte `at` of a part differs only in the quiet bit of a signalling NaN.
static bool has_quiet_bit(const char *expected, const char *given, size_t size, size_t at,
                          bool is_big_endian) {
  static const struct {
    size_t bytes;
    uint64_t infinity, quiet;
  } formats[] = {
      {2, 0x7C00, 1 << 9}, {4, 0x7F800000, 1 << 22}, {8, UINT64_C(0x7FF) << 52, UINT64_C(1) << 51}};
  for (size_t i = 0; i < IRV_COUNT_OF(formats); i++) {
    const size_t bytes = formats[i].bytes, below = (size_t)__builtin_ctzll(formats[i].quiet) / 8;
    const size_t before = is_big_endian ? bytes - 1 - below : below;
    if (at < before || at - before + bytes > size) continue;
    const uint64_t bits = irv_number_at(expected + at - before, bytes, is_big_endian);
    if ((bits & (formats[i].infinity | formats[i].quiet)) == formats[i].infinity &&
        bits & (formats[i].quiet - 1) &&
        irv_number_at(given + at - before, bytes, is_big_endian) == (bits | formats[i].quiet))
      return true;
  }
  return false;
}

static bool only_quiets_nans(const irv_transcript *transcript, const irv_reply *reply,
                             bool is_big_endian) {
  const irv_buffer *expected = &transcript->reply;
  if (reply->size != expected->size) return false;
  for (size_t i = 0; i < reply->size; i++)
    if ((reply->bytes[i] ^ expected->data[i]) & transcript->mask.data[i] &&
        !has_quiet_bit(expected->data, reply->bytes, reply->size, i, is_big_endian))
      return false;
  return true;
}

void irv_describe_difference(irv_refine_result *result, irv_buffer *out, const irv_trial *trial,
                             const irv_reply *reply, const irv_addresses *addresses) {
  static const struct {
    irv_difference_kind kind;
    const char *reason, *heading;
    size_t unit;
  } kinds[] = {
      [IRV_PART_EVENT] = {IRV_DIFFERENCE_CALL, "calls, returns or unwinds otherwise"},
      [IRV_PART_ARGUMENTS] = {IRV_DIFFERENCE_CALL, "passes another value", "The arguments", 8},
      [IRV_PART_PASSED_MEMORY] = {IRV_DIFFERENCE_MEMORY, "shows a callee other memory",
                                  "The bytes behind an argument", 1},
      [IRV_PART_RESULT] = {IRV_DIFFERENCE_VALUE, "returns another value", "The result", 8},
      [IRV_PART_MEMORY] = {IRV_DIFFERENCE_MEMORY, "leaves other memory", "The bytes", 1},
      [IRV_PART_SAVED] = {IRV_DIFFERENCE_MEMORY, "changes a register or stack slot of its caller",
                          "The caller's values", 8}};
  size_t offset;
  const irv_transcript *transcript = &trial->transcript;
  const irv_reply_part *part = irv_first_difference(transcript, reply, &offset);
  const irv_part_kind kind = offset + part->size > reply->size ? IRV_PART_EVENT : part->kind;
  result->difference = kinds[kind].kind;
  result->reason = irv_format("the machine code %s", kinds[kind].reason);
  if (only_quiets_nans(transcript, reply, addresses->is_big_endian)) {
    result->severity = IRV_SEVERITY_PEDANTIC;
    result->cause_kind = IRV_CAUSE_NAN_QUIETED;
    result->cause = irv_strdup(irv_cause_phrase(result->cause_kind));
  }
  irv_buffer_puts(out, kind ? kinds[kind].heading : "The machine code does not get to");
  if (kind == IRV_PART_MEMORY) irv_buffer_printf(out, " at 0x%" PRIx32, part->address);
  if (part->callee)
    irv_buffer_printf(out, "%s the call of @%s", kind ? ", at" : "", name_of(part->callee));
  if (!kind) {
    irv_buffer_puts(out, part->callee ? ".\n" : " the interpreter's ending.\n");
    return;
  }
  const char *mask = transcript->mask.data + offset;
  irv_buffer_puts(out, ", in hexadecimal, with .. where anything is right:\n  interpreter:");
  put_bytes(out, transcript->reply.data + offset, mask, part->size, kinds[kind].unit,
            addresses->is_big_endian);
  irv_buffer_puts(out, "  machine:    ");
  put_bytes(out, reply->bytes + offset, mask, part->size, kinds[kind].unit,
            addresses->is_big_endian);
}
