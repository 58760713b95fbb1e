#include "oracle/interp/bytes.h"

#include "oracle/interp/audit.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/promises.h"

enum { KEPT_IN_MEMORY = IRV_UNDEF | IRV_UNKNOWN_BITS | IRV_MAYBE_POISON };

// Returns where in memory the byte of significance `rank` lies.
static size_t place_of(const irv_layout *layout, size_t rank, size_t size) {
  return layout->big_endian ? size - 1 - rank : rank;
}

static void encode_scalar(const irv_layout *layout, const irv_word *words, size_t size,
                          bool is_pointer, irv_byte *out) {
  for (size_t rank = 0; rank < size; rank++) {
    const irv_word *word = &words[rank / 8];
    const size_t place = place_of(layout, rank, size), shift = rank % 8 * 8;
    irv_byte byte = {.bits = (uint8_t)(word->bits >> shift), .block = word->block};
    if (is_pointer && (word->block || word->bits)) byte.piece = (uint8_t)(place + 1);
    if (word->state & IRV_POISON) {
      byte = IRV_POISON_BYTE;
      byte.block = word->origin;
    } else if (word->state) {
      byte.unknown = (uint8_t)(word->unknown >> shift);
      if (byte.unknown || word->state & IRV_MAYBE_POISON) byte.state = word->state & KEPT_IN_MEMORY;
    }
    out[place] = byte;
  }
}

// Returns the significance of bit `bit` of a lane, in the integer that the vector would be.
static size_t packed_bit(const irv_layout *layout, const irv_type *type, size_t lane, size_t bit) {
  return place_of(layout, lane, irv_lanes_of(type)) * irv_type_scalar(type)->bits + bit;
}

// For an integer or vector whose lanes are not whole bytes.
static void encode_bits(irv_machine *machine, const irv_type *type, const irv_word *words,
                        irv_byte *out) {
  const irv_layout *layout = machine->program->layout;
  const uint32_t bits = irv_type_scalar(type)->bits,
                 per_scalar = irv_scalar_words(irv_type_scalar(type));
  const size_t total = (size_t)bits * irv_lanes_of(type), size = (total + 7) / 8;
  for (size_t i = 0; i < size; i++) out[i] = (irv_byte){0};
  for (size_t lane = 0; lane < irv_lanes_of(type); lane++) {
    for (size_t bit = 0; bit < bits; bit++) {
      const irv_word *word = &words[lane * per_scalar + bit / 64];
      const size_t at = packed_bit(layout, type, lane, bit);
      irv_byte *byte = &out[place_of(layout, at / 8, size)];
      const uint8_t mask = (uint8_t)(1U << at % 8);
      if (word->bits >> bit % 64 & 1) byte->bits |= mask;
      if (word->state & IRV_POISON) {
        byte->block = word->origin;
      } else if (!(word->unknown >> bit % 64 & 1)) {
        byte->state |= word->state & IRV_MAYBE_POISON ? IRV_MAYBE_POISON | IRV_UNKNOWN_BITS : 0;
        continue;
      }
      byte->unknown |= mask;
      byte->state |= word->state & (KEPT_IN_MEMORY | IRV_POISON);
    }
  }
  for (size_t i = 0; i < size; i++) {
    if (!(out[i].state & IRV_POISON) || out[i].state == IRV_POISON) continue;
    irv_approximate(machine, IRV_APPROX_MIXED_BYTE);
    out[i].state = IRV_POISON;
  }
  irv_byte *top = &out[place_of(layout, size - 1, size)];
  if (total % 8) top->unknown |= (uint8_t)(0xFF << total % 8);
  if (total % 8 && !(top->state & IRV_POISON)) top->state |= IRV_UNDEF;
}

void irv_encode(irv_machine *machine, const irv_type *type, const irv_word *words, irv_byte *out) {
  const irv_layout *layout = machine->program->layout;
  if (irv_type_is_aggregate(type)) {
    const size_t size = irv_layout_store_size(layout, type);
    for (size_t i = 0; i < size; i++) out[i] = IRV_UNDEF_BYTE;
    for (size_t i = 0; size && i < type->count; i++) {
      irv_encode(machine, irv_type_member(type, i), words,
                 out + irv_member_offset(layout, type, i));
      words += irv_words_of(irv_type_member(type, i));
    }
    return;
  }
  const irv_type *scalar = irv_type_scalar(type);
  const uint32_t bits = irv_scalar_bits(layout, scalar);
  if (bits % 8) {
    encode_bits(machine, type, words, out);
    return;
  }
  for (size_t lane = 0; lane < irv_lanes_of(type); lane++)
    encode_scalar(layout, words + lane * irv_scalar_words(scalar), bits / 8,
                  irv_type_is_pointer(scalar), out + lane * (bits / 8));
}

// Gives each word of a scalar the state that its bytes add up to.
static void settle(irv_machine *machine, irv_word *out, uint32_t per_scalar, uint8_t state,
                   uint32_t origin, bool all_poison) {
  state &= KEPT_IN_MEMORY | IRV_POISON;
  if (state & IRV_POISON && !all_poison) {
    irv_spread_poison(machine, out, per_scalar, origin);
    return;
  }
  for (size_t i = 0; i < per_scalar; i++) {
    out[i].state = state;
    if (state & IRV_POISON) out[i] = (irv_word){.origin = origin, .state = IRV_POISON};
  }
}

// A byte of a pointer is being read as a number.
static void expose(irv_machine *machine, irv_byte *byte) {
  irv_object *object = irv_base_at(machine, byte->block);
  if (!object) return;
  machine->run.lenient = true;
  // A load may only be moving the pointer, but a library function looks at it.
  if (machine->run.op && machine->run.op->library &&
      !irv_may_capture(machine, &(irv_word){.block = byte->block}, IRV_CAPTURE_ADDRESS))
    irv_break_promise(machine, IRV_APPROX_CAPTURES, true,
                      "a library function reads an address against its captures(...)");
  if (object->shared) return;
  object->exposed = object->leaked = true;
  irv_word word = {0};
  irv_could_differ(machine, &word, 0xFF);
  byte->unknown |= (uint8_t)word.unknown;
  byte->state |= word.state;
}

static bool is_whole_pointer(const irv_byte *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (bytes[i].piece != i + 1 || bytes[i].block != bytes->block) return false;
  return true;
}

static void decode_scalar(irv_machine *machine, const irv_type *scalar, irv_byte *bytes,
                          size_t size, irv_word *out) {
  uint8_t state = 0;
  for (size_t i = 0; i < size; i++) state |= bytes[i].state;
  if (state & IRV_UNREAD) irv_reveal(machine, bytes, size, scalar);
  const bool is_pointer = irv_type_is_pointer(scalar);
  const bool whole = is_pointer && is_whole_pointer(bytes, size);
  const uint32_t per_scalar = irv_scalar_words(scalar);
  for (size_t i = 0; i < per_scalar; i++) out[i] = (irv_word){0};
  uint32_t origin = 0;
  bool all_poison = true;
  state = 0;
  for (size_t rank = 0; rank < size; rank++) {
    irv_byte *byte = &bytes[place_of(machine->program->layout, rank, size)];
    if (byte->piece && !whole) expose(machine, byte);
    machine->run.punned |=
        !whole && (is_pointer ? (byte->state ^ bytes->state) & IRV_WRITTEN || byte->piece
                              : byte->piece && 8 * size < machine->program->address_bits);
    out[rank / 8].bits |= (uint64_t)byte->bits << rank % 8 * 8;
    out[rank / 8].unknown |= (uint64_t)byte->unknown << rank % 8 * 8;
    state |= byte->state;
    if (byte->state & IRV_POISON) origin = byte->block;
    all_poison &= byte->state & IRV_POISON && byte->unknown == 0xFF;
  }
  if (is_pointer) out->block = whole ? bytes->block : out->bits ? IRV_ANY_BLOCK : IRV_NO_BLOCK;
  if (state & ~IRV_WRITTEN) settle(machine, out, per_scalar, state, origin, all_poison);
}

static void decode_bits(irv_machine *machine, const irv_type *type, irv_byte *bytes,
                        irv_word *out) {
  const irv_layout *layout = machine->program->layout;
  const uint32_t bits = irv_type_scalar(type)->bits,
                 per_scalar = irv_scalar_words(irv_type_scalar(type));
  const size_t total = (size_t)bits * irv_lanes_of(type), size = (total + 7) / 8;
  irv_reveal(machine, bytes, size, irv_type_is_vector(type) ? NULL : type);
  for (size_t i = 0; i < size; i++)
    if (bytes[i].piece) expose(machine, &bytes[i]);
  const irv_byte *top = &bytes[place_of(layout, size - 1, size)];
  // With bits set past its width, it was not stored as this type, and the result is undefined.
  const bool is_other_type = total % 8 && (top->bits & ~top->unknown) >> total % 8;
  if (is_other_type) irv_approximate(machine, IRV_APPROX_ODD_WIDTH);
  if (is_other_type && machine->setting.is_target && irv_type_is_int(type) &&
      !(top->state & ~IRV_WRITTEN)) {
    for (size_t i = 0; i < per_scalar; i++) out[i] = (irv_word){0};
    irv_make_unknown(out, bits, IRV_UNDEF);
    return;
  }
  for (size_t lane = 0; lane < irv_lanes_of(type); lane++, out += per_scalar) {
    for (size_t i = 0; i < per_scalar; i++) out[i] = (irv_word){0};
    uint8_t state = 0;
    uint32_t origin = 0;
    bool all_poison = true;
    for (size_t bit = 0; bit < bits; bit++) {
      const size_t at = packed_bit(layout, type, lane, bit);
      const irv_byte *byte = &bytes[place_of(layout, at / 8, size)];
      const uint64_t unknown = byte->unknown >> at % 8 & 1;
      out[bit / 64].bits |= (uint64_t)(byte->bits >> at % 8 & 1) << bit % 64;
      out[bit / 64].unknown |= unknown << bit % 64;
      if (unknown || byte->state & IRV_MAYBE_POISON) state |= byte->state;
      if (unknown && byte->state & IRV_POISON) origin = byte->block;
      all_poison &= unknown && byte->state & IRV_POISON;
    }
    settle(machine, out, per_scalar, state, origin, all_poison);
  }
}

void irv_decode(irv_machine *machine, const irv_type *type, irv_byte *bytes, irv_word *out) {
  const irv_layout *layout = machine->program->layout;
  if (irv_type_is_aggregate(type)) {
    for (size_t i = 0, count = irv_words_of(type) ? type->count : 0; i < count; i++) {
      irv_decode(machine, irv_type_member(type, i), bytes + irv_member_offset(layout, type, i),
                 out);
      out += irv_words_of(irv_type_member(type, i));
    }
    return;
  }
  const irv_type *scalar = irv_type_scalar(type);
  const uint32_t bits = irv_scalar_bits(layout, scalar);
  if (bits % 8) {
    decode_bits(machine, type, bytes, out);
    return;
  }
  for (size_t lane = 0; lane < irv_lanes_of(type); lane++)
    decode_scalar(machine, scalar, bytes + lane * (bits / 8), bits / 8,
                  out + lane * irv_scalar_words(scalar));
}
