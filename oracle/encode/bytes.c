// Values as bytes in memory, and the bytes of constant globals.
#include "ir/core/constant_query.h"
#include "oracle/encode/problem.h"

// The most bytes of a constant among which a variable offset may choose.
enum { MAX_TABLE_BYTES = 2048 };

static uint64_t offset_of(const irv_layout *layout, const irv_type *type, uint64_t index) {
  if (type->kind == IRV_TYPE_STRUCT) return irv_layout_field_offset(layout, type, index);
  return index * irv_layout_alloc_size(layout, type->element);
}

// Returns where the `rank`th lowest byte of `size` lies.
static uint64_t byte_by_rank(const irv_side *side, uint64_t size, uint64_t rank) {
  return side->problem->layout->big_endian ? size - 1 - rank : rank;
}

static irv_term undef_bits(irv_side *side, uint32_t width) {
  return irv_enc_undef(side, irv_bv_uint(side->graph, width, 0));
}

// Says whether a type's lanes each take whole bytes.
static bool has_whole_lanes(const irv_side *side, const irv_type *type) {
  return !irv_type_is_vector(type) || irv_enc_width(side, type->element) % 8 == 0;
}

static void write_scalar(irv_side *side, irv_sym value, irv_term mask, irv_sym_byte *bytes) {
  irv_term bits = value.object ? irv_enc_address(side, value) : value.bits;
  const uint32_t size = (bits->width + 7) / 8;
  if (bits->width % 8) bits = irv_bv_concat(undef_bits(side, 8 * size - bits->width), bits);
  for (uint32_t rank = 0; rank < size; rank++) {
    irv_sym_byte byte = irv_enc_number_byte(side, irv_bv_extract(bits, 8 * rank, 8), value.poison);
    if (mask) byte.poison_bits = irv_bv_extract(irv_bv_zext(mask, 8 * size), 8 * rank, 8);
    if (value.object) {
      byte.object = value.object;
      byte.provenance = value.provenance;
    }
    bytes[byte_by_rank(side, size, rank)] = byte;
  }
}

static irv_sym *write_value(irv_side *side, const irv_type *type, irv_sym *next,
                            irv_sym_byte *bytes) {
  if (!irv_enc_count(type)) return next;
  if (irv_type_is_aggregate(type)) {
    for (uint64_t i = 0; i < type->count; i++)
      next = write_value(side, irv_type_member(type, i), next,
                         bytes + offset_of(side->problem->layout, type, i));
    return next;
  }
  const irv_syms lanes = {next, irv_enc_count(type)};
  if (has_whole_lanes(side, type)) {
    for (uint32_t i = 0; i < lanes.count; i++)
      write_scalar(side, next[i], NULL, bytes + i * (next->bits->width / 8));
  } else {
    irv_sym packed = {.poison = side->no};
    irv_term mask = NULL;
    irv_enc_pack(side, lanes, &packed.bits, &mask);
    write_scalar(side, packed, mask, bytes);
  }
  return next + lanes.count;
}

irv_sym_byte *irv_enc_to_bytes(irv_side *side, const irv_type *type, irv_syms value) {
  const uint64_t size = irv_layout_store_size(side->problem->layout, type);
  irv_sym_byte *bytes = IRV_ENC_NEW(side, irv_sym_byte, size);
  write_value(side, type, value.at, bytes);
  for (uint64_t i = 0; i < size; i++)
    if (!bytes[i].bits) bytes[i] = irv_enc_undef_byte(side);
  return bytes;
}

// Returns the low `width` bits of the bytes. Stores whether a whole byte is poison, and a mask of
// the other poison bits.
static irv_term read_bits(irv_side *side, uint32_t width, const irv_sym_byte *bytes,
                          irv_term *poison, irv_term *mask) {
  const uint32_t size = (width + 7) / 8;
  irv_term bits = NULL;
  for (uint32_t rank = 0; rank < size; rank++) {
    const irv_sym_byte byte = bytes[byte_by_rank(side, size, rank)];
    irv_term part = byte.poison_bits;
    if (poison)
      *poison = either(*poison, byte.poison);
    else
      part = irv_bv_or(part, irv_bv_sext(byte.poison, 8));
    bits = rank ? irv_bv_concat(byte.bits, bits) : byte.bits;
    *mask = rank ? irv_bv_concat(part, *mask) : part;
  }
  *mask = irv_bv_extract(*mask, 0, width);
  return irv_bv_extract(bits, 0, width);
}

irv_term irv_enc_object_of_bytes(irv_side *side, irv_term object) {
  return irv_bv_ite(is_number(object, IRV_OBJECT_NUMBER), irv_enc_object(side, IRV_OBJECT_WILD),
                    object);
}

static irv_sym read_scalar(irv_side *side, const irv_type *type, const irv_sym_byte *bytes) {
  const uint32_t width = irv_enc_width(side, type), size = (width + 7) / 8;
  irv_term poison = side->no, mask = NULL;
  const irv_term bits = read_bits(side, width, bytes, &poison, &mask);
  poison = either(poison, is_nonzero(mask));
  if (!irv_type_is_pointer(type)) {
    // Reading a pointer as a number exposes it, as ptrtoint does.
    for (uint32_t i = 0; i < size; i++) {
      irv_enc_publish(side, bytes[i].object, true);
      irv_enc_note_capture(side, side->yes, bytes[i].provenance, IRV_CAPTURE_ALL, false);
    }
    return irv_enc_scalar(side, type, bits, poison);
  }
  irv_term whole = side->yes;
  for (uint32_t i = 1; i < size; i++)
    whole = both(whole, irv_bv_eq(bytes[i].object, bytes->object));
  irv_sym pointer =
      irv_enc_pointer_at(side, type, bits,
                         irv_bv_ite(whole, irv_enc_object_of_bytes(side, bytes->object),
                                    irv_enc_object(side, IRV_OBJECT_NONE)));
  pointer.poison = poison;
  pointer.provenance = bytes->provenance;
  return pointer;
}

static irv_sym *read_value(irv_side *side, const irv_type *type, irv_sym *next,
                           const irv_sym_byte *bytes) {
  const uint32_t count = irv_enc_count(type);
  if (!count) return next;
  if (irv_type_is_aggregate(type)) {
    for (uint64_t i = 0; i < type->count; i++)
      next = read_value(side, irv_type_member(type, i), next,
                        bytes + offset_of(side->problem->layout, type, i));
    return next;
  }
  const uint32_t width = next->bits->width;
  if (has_whole_lanes(side, type)) {
    for (uint32_t i = 0; i < count; i++)
      next[i] = read_scalar(side, next[i].type, bytes + i * (width / 8));
  } else {
    irv_term mask = NULL;
    const irv_term bits = read_bits(side, width * count, bytes, NULL, &mask);
    memcpy(next, irv_enc_unpack(side, type, bits, mask).at, count * sizeof *next);
  }
  return next + count;
}

irv_syms irv_enc_from_bytes(irv_side *side, const irv_type *type, const irv_sym_byte *bytes) {
  const irv_syms value = irv_enc_blank(side, type);
  read_value(side, type, value.at, bytes);
  return value;
}

// Returns the byte at `offset` of an initialiser. Its padding is undef, unless all of it is zero.
static irv_sym_byte initial_byte(irv_side *side, const irv_value *constant, uint64_t offset) {
  const irv_layout *layout = side->problem->layout;
  const irv_term zero = irv_bv_uint(side->graph, 8, 0);
  while (constant && irv_type_is_aggregate(constant->type)) {
    if (constant->kind == IRV_VALUE_NULL) return irv_enc_number_byte(side, zero, side->no);
    const irv_type *type = constant->type;
    uint64_t index = 0;
    if (type->kind == IRV_TYPE_ARRAY)
      index = offset / IRV_MAX(irv_layout_alloc_size(layout, type->element), 1);
    else
      while (index + 1 < type->count && offset_of(layout, type, index + 1) <= offset) index++;
    constant = irv_const_element(constant, index);
    if (constant) offset -= offset_of(layout, type, index);
  }
  if (!constant || offset >= irv_layout_store_size(layout, constant->type) ||
      !irv_enc_accepts(side, constant->type))
    return irv_enc_undef_byte(side);
  return irv_enc_to_bytes(side, constant->type, irv_enc_constant(side, constant))[offset];
}

bool irv_enc_constant_byte(irv_side *side, irv_place place, uint64_t index, irv_sym_byte *byte) {
  const irv_sym_global *entry = irv_enc_global_at(side, place.object);
  const irv_global *global = entry ? entry->of[side->is_target] : NULL;
  if (!global || !global->props.is_constant || !irv_term_is_const(entry->size) ||
      global->props.externally_initialized || irv_global_is_declaration(global))
    return false;
  const irv_value *initial = irv_global_target(global);
  const irv_term offset = irv_bv_sub(plus(place.offset, index), entry->address);
  if (irv_term_is_const(offset) || initial->kind == IRV_VALUE_NULL) {
    *byte = initial_byte(side, initial, irv_term_is_const(offset) ? irv_term_uint(offset) : 0);
    return true;
  }
  const uint64_t size = irv_term_uint(entry->size), step = IRV_MIN(place.align, entry->align);
  if (size / step > MAX_TABLE_BYTES) {
    side->problem->inexact = true;
    return false;
  }
  *byte = initial_byte(side, initial, index % step);
  for (uint64_t at = index % step + step; at < size; at += step)
    *byte = irv_enc_pick_byte(is_number(offset, at), initial_byte(side, initial, at), *byte);
  return true;
}
