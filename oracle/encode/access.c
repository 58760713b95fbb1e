// Loads, stores and block moves, with their checks.
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "oracle/encode/problem.h"

// A block move of at most this many bytes becomes a plain store.
enum { SMALL_MOVE = 64, MAX_VALUE_BYTES = 1 << 15 };

irv_term irv_enc_size(irv_side *side, irv_term size) {
  const uint32_t width = side->problem->address_bits;
  const irv_term cut = irv_bv_resize(size, width, false);
  if (size->width <= width) return cut;
  return irv_bv_ite(irv_bv_eq(irv_bv_zext(cut, size->width), size), cut,
                    irv_bv_int(side->graph, width, -1));
}

irv_term irv_enc_fixed_size(irv_side *side, uint64_t size) {
  return irv_enc_size(side, irv_bv_uint(side->graph, 64, size));
}

// Says whether an access is allowed, were the object alive.
static irv_term fits(irv_side *side, irv_sym pointer, irv_place place, irv_term size,
                     irv_access access) {
  irv_term allowed = irv_enc_in_bounds(side, place.object, place.offset, size);
  if (access & IRV_ACCESS_WRITE) allowed = both(allowed, irv_enc_is_writable(side, place.object));
  if (side->problem->null_may_be_valid && !irv_enc_null_is_valid(side, pointer.type))
    allowed = but_not(allowed, irv_enc_is_null(side, pointer));
  return but_not(allowed, pointer.poison);
}

irv_term irv_enc_is_accessible(irv_side *side, irv_sym pointer, irv_term size, irv_access access) {
  const irv_place place = irv_enc_place(side, pointer);
  return both(fits(side, pointer, place, size, access),
              irv_enc_is_alive(side, side->now.store_chain, place.object));
}

static bool is_volatile(const irv_inst *inst) {
  const irv_intrinsic intrinsic = inst ? irv_inst_intrinsic(inst) : IRV_NOT_INTRINSIC;
  if (intrinsic >= IRV_INTRINSIC_MEMCPY && intrinsic <= IRV_INTRINSIC_MEMSET_INLINE)
    return irv_const_is_one(irv_inst_operand(inst, 3));
  return inst && inst->op.flags & IRV_FLAG_VOLATILE;
}

irv_place irv_enc_access(irv_side *side, irv_sym pointer, irv_term size, uint64_t align,
                         irv_access access) {
  const irv_term reached = side->now.reached, happens = is_nonzero(size);
  side->now.reached = both(reached, happens);
  pointer = irv_enc_well_defined_scalar(side, pointer);
  irv_place place = irv_enc_place(side, pointer);
  place.align = align;
  irv_enc_guard_va_list(side, place.object);
  irv_term alive = irv_enc_is_alive(side, side->now.store_chain, place.object);
  // Reading a dead object on the stack merely gives poison.
  if (access == IRV_ACCESS_READ) alive = either(alive, irv_enc_is_on_stack(side, place.object));
  const irv_term is_memory = both(fits(side, pointer, place, size, access), alive);
  irv_enc_undefined_if(side, irv_bv_not(irv_enc_is_aligned(side, pointer, align)));
  // A volatile access may go where the environment has no object.
  irv_term *plain = &side->problem->volatile_is_memory;
  const irv_term excused = is_volatile(side->site.inst) ? irv_enc_is_outer(place.object) : side->no;
  if (may_hold(excused)) *plain = both(*plain, irv_bv_implies(side->now.reached, is_memory));
  irv_enc_undefined_if(side, irv_bv_not(either(is_memory, excused)));
  irv_enc_note_access(side,
                      (irv_sym_access){side->now.reached, place, size, access,
                                       is_volatile(side->site.inst) ||
                                           (side->site.inst && side->site.inst->op.ordering)});
  side->now.reached = reached;
  return place;
}

irv_place irv_enc_access_by_value(irv_side *side, irv_sym pointer, irv_term size) {
  const bool is_tail = side->site.inst && side->promises.count &&
                       IRV_LAST(side->promises).tail_call == side->site.inst;
  side->promises.count -= is_tail;
  const irv_place place = irv_enc_access(side, pointer, size, 1, IRV_ACCESS_READ);
  side->promises.count += is_tail;
  return place;
}

static uint32_t size_of_value(irv_side *side, const irv_type *type) {
  const uint64_t size = irv_layout_store_size(side->problem->layout, type);
  if (size <= MAX_VALUE_BYTES) return (uint32_t)size;
  irv_enc_too_large(side, "bytes in a value");
  return 0;
}

// Notes where a load expects pointers, so that a counterexample can put whole ones there.
static void note_pointers(irv_side *side, const irv_type *type, irv_place place) {
  const irv_layout *layout = side->problem->layout;
  if (irv_type_is_pointer(type)) IRV_PUSH(side->problem->pointer_reads, place);
  if (!irv_type_member(type, 0) || !irv_enc_count(type)) return;
  for (uint64_t i = 0; i < type->count; i++) {
    irv_place part = place;
    part.offset = plus(place.offset, type->kind == IRV_TYPE_STRUCT
                                         ? irv_layout_field_offset(layout, type, i)
                                         : i * irv_layout_alloc_size(layout, type->element));
    note_pointers(side, irv_type_member(type, i), part);
  }
}

// Returns how many parts of a value do not fill their bytes.
static uint32_t count_odd_parts(const irv_layout *layout, const irv_type *type) {
  if (!irv_type_is_aggregate(type)) return irv_layout_bits(layout, type) % 8 != 0;
  uint32_t count = 0;
  for (uint64_t i = 0; irv_enc_count(type) && i < type->count; i++)
    count += count_odd_parts(layout, irv_type_member(type, i));
  return count;
}

static irv_sym_byte *read_bytes(irv_side *side, irv_place place, uint32_t size) {
  irv_sym_byte *bytes = IRV_ENC_NEW(side, irv_sym_byte, size);
  for (uint32_t i = 0; i < size; i++)
    bytes[i] = irv_enc_read(side, side->now.store_chain, place, i);
  return bytes;
}

irv_syms irv_enc_load(irv_side *side, irv_sym pointer, const irv_type *type, uint64_t align) {
  const uint32_t size = size_of_value(side, type);
  if (!size) return irv_enc_blank(side, type);
  const irv_place place =
      irv_enc_access(side, pointer, irv_enc_fixed_size(side, size), align, IRV_ACCESS_READ);
  side->odd_loads += count_odd_parts(side->problem->layout, type);
  note_pointers(side, type, place);
  return irv_enc_renew(side, irv_enc_from_bytes(side, type, read_bytes(side, place, size)), false);
}

static void write_bytes(irv_side *side, irv_term condition, irv_place place,
                        const irv_sym_byte *bytes, uint32_t size, irv_syms value) {
  irv_term provenance = bytes->provenance;
  for (uint32_t i = 0; i < size; i++) {
    if (i && bytes[i].object == bytes[i - 1].object &&
        bytes[i].provenance == bytes[i - 1].provenance)
      continue;
    irv_enc_note_held(side, place.object, bytes[i].object);
    provenance = either(provenance, bytes[i].provenance);
    side->stored_provenance |= (uint32_t)~bytes[i].provenance->zeros;
    irv_enc_note_capture(side, both(condition, irv_enc_is_outer(place.object)), bytes[i].provenance,
                         IRV_CAPTURE_ALL, false);
  }
  IRV_PUSH(side->stores,
           (irv_sym_store){both(side->now.reached, condition), place, size, value, provenance});
  irv_enc_record(side, (irv_store_chain){IRV_STORE_CHAIN_STORE, .count = size,
                                         .condition = condition, .place = place, .bytes = bytes});
}

void irv_enc_write(irv_side *side, irv_term condition, irv_place place, const irv_type *type,
                   irv_syms value) {
  const uint32_t size = size_of_value(side, type);
  if (size) write_bytes(side, condition, place, irv_enc_to_bytes(side, type, value), size, value);
}

void irv_enc_store(irv_side *side, irv_sym pointer, const irv_type *type, irv_syms value,
                   uint64_t align) {
  const irv_term size = irv_enc_fixed_size(side, size_of_value(side, type));
  irv_enc_write(side, side->yes, irv_enc_access(side, pointer, size, align, IRV_ACCESS_WRITE), type,
                value);
}

static bool is_small(irv_term size) {
  return irv_term_is_const(size) && irv_term_uint(size) <= SMALL_MOVE;
}

void irv_enc_move_bytes(irv_side *side, irv_term condition, irv_place to, irv_place from,
                        irv_term size) {
  if (is_small(size)) {
    const uint32_t count = (uint32_t)irv_term_uint(size);
    if (count)
      write_bytes(side, condition, to, read_bytes(side, from, count), count, (irv_syms){0});
    return;
  }
  irv_enc_note_copy(side, to.object, from.object);
  irv_enc_note_capture(side, condition, number_like(to.provenance, side->stored_provenance),
                       IRV_CAPTURE_ALL, false);
  side->writes_widely = true;
  irv_enc_record(side, (irv_store_chain){IRV_STORE_CHAIN_COPY, .condition = condition, .place = to,
                                         .from = from, .size = size});
}

// Returns the alignment that the present intrinsic's attributes give an argument.
static uint64_t argument_align(const irv_side *side, size_t index) {
  if (!irv_inst_intrinsic(side->site.inst)) return 1;
  const irv_attr_set *attrs = irv_attrs_of_parameter(side->site.inst->op.attrs, index);
  return IRV_MAX(irv_attr_number(attrs, IRV_ATTR_ALIGN), 1);
}

void irv_enc_memset(irv_side *side, irv_sym to, irv_sym byte, irv_sym size) {
  const irv_term length = irv_enc_size(side, irv_enc_well_defined_scalar(side, size).bits);
  irv_place place = irv_enc_access(side, to, length, 1, IRV_ACCESS_WRITE);
  place.align = argument_align(side, 0);
  const uint32_t count = is_small(length) ? (uint32_t)irv_term_uint(length) : 1;
  irv_sym_byte *bytes = IRV_ENC_NEW(side, irv_sym_byte, count);
  for (uint32_t i = 0; i < count; i++)
    bytes[i] = irv_enc_number_byte(
        side, irv_enc_renew_term(side, irv_bv_extract(byte.bits, 0, 8), false), byte.poison);
  if (is_small(length)) {
    if (count) write_bytes(side, side->yes, place, bytes, count, (irv_syms){0});
    return;
  }
  side->writes_widely = true;
  irv_enc_record(side, (irv_store_chain){IRV_STORE_CHAIN_FILL, .count = 1, .place = place,
                                         .size = length, .bytes = bytes});
}

void irv_enc_memmove(irv_side *side, irv_sym to, irv_sym from, irv_sym size, bool may_overlap) {
  const irv_term length = irv_enc_size(side, irv_enc_well_defined_scalar(side, size).bits);
  irv_place source = irv_enc_access(side, from, length, 1, IRV_ACCESS_READ);
  irv_place place = irv_enc_access(side, to, length, 1, IRV_ACCESS_WRITE);
  place.align = argument_align(side, 0);
  source.align = argument_align(side, 1);
  if (!may_overlap) {
    const irv_term distance = irv_bv_sub(place.offset, source.offset);
    const irv_term near =
        either(irv_bv_ult(distance, length), irv_bv_ult(irv_bv_neg(distance), length));
    irv_enc_undefined_if(
        side, both(irv_bv_eq(place.object, source.object), both(near, is_nonzero(distance))));
  }
  irv_enc_move_bytes(side, side->yes, place, source, length);
}

void irv_enc_birth(irv_side *side, irv_term condition, const irv_local *local) {
  irv_sym_state state = side->now;
  state.reached = both(state.reached, condition);
  IRV_PUSH(side->births, (irv_sym_birth){local, state});
  irv_enc_record(side, (irv_store_chain){IRV_STORE_CHAIN_BIRTH, .condition = condition,
                                         .place = {local->object}});
}

void irv_enc_death(irv_side *side, irv_term condition, irv_term object) {
  if (may_hold(both(condition, irv_enc_is_outer(object)))) side->frees = true;
  irv_enc_record(
      side, (irv_store_chain){IRV_STORE_CHAIN_DEATH, .condition = condition, .place = {object}});
}
