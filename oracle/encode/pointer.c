// Pointers: their addresses, arithmetic, comparisons and casts.
#include "ir/support/fault.h"
#include "oracle/encode/problem.h"

enum { MAX_STRIDES = 10 };

static irv_term widened(const irv_side *side, irv_term address) {
  return irv_bv_resize(address, side->problem->address_bits, false);
}

irv_term irv_enc_address(irv_side *side, irv_sym pointer) {
  return irv_bv_add(pointer.bits, irv_bv_resize(irv_enc_origin(side, pointer.object),
                                                pointer.bits->width, false));
}

irv_sym irv_enc_pointer_at(irv_side *side, const irv_type *type, irv_term address,
                           irv_term object) {
  const irv_term origin = irv_bv_resize(irv_enc_origin(side, object), address->width, false);
  irv_sym pointer = irv_enc_scalar(side, type, irv_bv_sub(address, origin), side->no);
  pointer.object = object;
  return pointer;
}

bool irv_enc_null_is_valid(const irv_side *side, const irv_type *type) {
  return type->address_space ||
         irv_function_has_attr(side->running, IRV_ATTR_NULL_POINTER_IS_VALID);
}

irv_term irv_enc_is_aligned(irv_side *side, irv_sym pointer, uint64_t align) {
  if (align <= 1) return side->yes;
  const uint32_t low = IRV_MIN((uint32_t)__builtin_ctzll(align), pointer.bits->width);
  return irv_bv_is_zero(irv_bv_add(irv_bv_extract(pointer.bits, 0, low),
                                   irv_bv_extract(irv_enc_origin(side, pointer.object), 0, low)));
}

// The formula keeps globals and locals off null and apart, which holds only in address space 0.
static void refuse_far_address(irv_side *side, irv_sym pointer) {
  if (pointer.type->address_space &&
      (irv_enc_local_at(side, pointer.object) || irv_enc_global_at(side, pointer.object) ||
       pointer.object->op == IRV_TERM_ITE))
    irv_enc_refuse(side, "the address of an object outside address space 0");
}

irv_term irv_enc_is_null(irv_side *side, irv_sym pointer) {
  refuse_far_address(side, pointer);
  const irv_term is_null = irv_bv_is_zero(irv_enc_address(side, pointer));
  const bool is_plain =
      irv_enc_local_at(side, pointer.object) || irv_enc_global_at(side, pointer.object);
  if (!is_plain || pointer.type->address_space) return is_null;
  // No address inside a local or global is 0, and saying so here keeps the address out.
  const irv_term offset = widened(side, pointer.bits);
  return but_not(is_null, irv_enc_in_bounds(side, pointer.object, offset, number_like(offset, 0)));
}

irv_place irv_enc_place(irv_side *side, irv_sym pointer) {
  irv_place place = {pointer.object, widened(side, pointer.bits), pointer.provenance, 1};
  const irv_term is_wild = is_number(pointer.object, IRV_OBJECT_WILD), address = place.offset;
  if (!may_hold(is_wild)) return place;
  irv_problem *problem = side->problem;
  problem->approximate = true;
  if (irv_map_add(&problem->noted, address)) IRV_PUSH(problem->wild_addresses, address);
  irv_term owner =
      irv_bv_zext(irv_enc_unknown(side, IRV_UNKNOWN_OWNER, 0, IRV_OUTER_OBJECT_BITS, &address, 1),
                  IRV_OBJECT_BITS);
  for (size_t i = 0; i < side->locals.count; i++) {
    const irv_local *local = side->locals.items[i];
    if (!local->escaped) continue;
    const irv_term inside = both(irv_bv_ult(irv_bv_sub(address, local->address), local->size),
                                 irv_enc_is_alive(side, side->now.store_chain, local->object));
    owner = irv_bv_ite(inside, local->object, owner);
  }
  place.object = irv_bv_ite(is_wild, owner, place.object);
  place.offset = irv_bv_ite(is_wild, irv_bv_sub(address, irv_enc_origin(side, owner)), address);
  return place;
}

typedef struct walk {
  irv_side *side;
  irv_flags flags;
  irv_sym base;
  irv_sym pointer;
  irv_term total;   // of the offsets so far
  irv_term moves;   // some index is not zero
  irv_term outside; // some address so far is out of bounds
} walk;

static irv_term add_to_low_bits(irv_term bits, irv_term offset) {
  const irv_term low = irv_bv_add(irv_bv_extract(bits, 0, offset->width), offset);
  if (offset->width == bits->width) return low;
  return irv_bv_concat(irv_bv_extract(bits, offset->width, bits->width - offset->width), low);
}

// Says whether adding an offset, read as signed or not, to the walk's address wraps.
static irv_term address_wraps(const walk *w, irv_term offset, bool is_signed) {
  const irv_term address = irv_bv_extract(irv_enc_address(w->side, w->pointer), 0, offset->width);
  const irv_term carries = irv_bv_add_overflows(address, offset, false);
  return is_signed ? irv_bv_xor(carries, irv_bv_sign(offset)) : carries;
}

// Says whether the walk is now outside the object, which for a wild pointer is any that fits.
static irv_term is_outside(const walk *w, irv_term wraps) {
  irv_side *side = w->side;
  const irv_term offset = widened(side, w->pointer.bits);
  const irv_term is_wild = is_number(w->base.object, IRV_OBJECT_WILD);
  const irv_term inside = irv_enc_in_bounds(side, w->base.object, offset, number_like(offset, 0));
  if (!may_hold(is_wild)) return irv_bv_not(inside);
  side->problem->approximate = true;
  const irv_term ends[] = {widened(side, w->base.bits), offset};
  const irv_term fits = irv_enc_unknown(side, IRV_UNKNOWN_WILD_IN_BOUNDS, 0, 1, ends, 2);
  return irv_bv_not(irv_bv_ite(is_wild, but_not(fits, wraps), inside));
}

static void advance(walk *w, irv_term offset) {
  irv_term poison = w->pointer.poison, wraps = w->side->no;
  if (w->flags & IRV_FLAG_NUSW) {
    poison = either(poison, irv_bv_add_overflows(w->total, offset, true));
    wraps = address_wraps(w, offset, true);
  }
  if (w->flags & IRV_FLAG_NUW)
    poison = either(poison, irv_bv_add_overflows(w->total, offset, false));
  // No object wraps, so staying inside one says enough, without a word of its address.
  const bool inbounds = w->flags & IRV_FLAG_INBOUNDS;
  if (!inbounds) poison = either(poison, wraps);
  if (w->flags & IRV_FLAG_NUW)
    poison = either(poison, inbounds ? irv_bv_sign(offset) : address_wraps(w, offset, false));
  w->total = irv_bv_add(w->total, offset);
  w->pointer.bits = add_to_low_bits(w->pointer.bits, offset);
  w->pointer.poison = poison;
  if (inbounds && !irv_term_is_zero(offset)) w->outside = either(w->outside, is_outside(w, wraps));
}

static irv_term scaled_index(walk *w, irv_term index, uint64_t stride, bool scalable) {
  const irv_term cut = irv_bv_resize(index, w->total->width, true);
  irv_term size = number_like(cut, stride);
  if (scalable) size = irv_bv_mul(size, irv_bv_resize(irv_enc_vscale(w->side), size->width, false));
  for (int is_signed = 0; is_signed < 2; is_signed++) {
    if (!(w->flags & (is_signed ? IRV_FLAG_NUSW : IRV_FLAG_NUW))) continue;
    irv_term poison = irv_bv_mul_overflows(cut, size, is_signed);
    if (index->width > cut->width)
      poison = either(poison, irv_bv_ne(irv_bv_resize(cut, index->width, is_signed), index));
    w->pointer.poison = either(w->pointer.poison, poison);
  }
  return irv_bv_mul(cut, size);
}

// Says whether the object is too large for the walk's address space, as no real one is.
static irv_term is_too_large(const walk *w) {
  irv_side *side = w->side;
  if (w->total->width == side->problem->address_bits) return side->no;
  const irv_term high = irv_enc_high(side, w->base.object);
  const irv_term size = irv_bv_sub(high, irv_enc_low(side, w->base.object));
  irv_term fits = is_below(size, UINT64_C(1) << (w->total->width - 1));
  if (w->base.bits->width < high->width)
    fits = both(fits, is_below(high, UINT64_C(1) << w->base.bits->width));
  return irv_bv_not(fits);
}

// No object spans half of the address space, so distances inside one do not overflow. That follows
// from the bounds, but a solver takes long to see it.
static void note_stride(const walk *w) {
  irv_problem *problem = w->side->problem;
  if (problem->strides.count >= MAX_STRIDES || w->total->width != w->base.bits->width ||
      irv_term_is_zero(w->total))
    return;
  irv_stride next = {
      w->base.object, w->base.bits, w->pointer.bits, w->total,
      irv_bv_not(either(w->pointer.poison, is_number(w->base.object, IRV_OBJECT_WILD)))};
  irv_term lemma = w->side->yes;
  for (size_t i = 0; i < problem->strides.count; i++) {
    const irv_stride *last = &problem->strides.items[i];
    if (last->object != next.object || last->bits != w->base.bits) continue;
    next.root = last->root;
    next.distance = irv_bv_add(last->distance, w->total);
    next.valid = both(next.valid, last->valid);
    lemma = irv_bv_not(irv_bv_add_overflows(last->distance, w->total, true));
    break;
  }
  const irv_stride start = {next.object, next.root, next.root, number_like(next.root, 0),
                            w->side->yes};
  for (size_t i = 0; i <= problem->strides.count; i++) {
    const irv_stride *other = i ? &problem->strides.items[i - 1] : &start;
    if (other->object != next.object || other->root != next.root) continue;
    if (other->bits == next.bits && other->valid == next.valid) return;
    const irv_term a = next.distance, b = other->distance;
    if (irv_term_is_const(a) && irv_term_is_const(b)) continue;
    const irv_term overflows =
        either(irv_bv_sub_overflows(a, b, true), irv_bv_sub_overflows(b, a, true));
    const irv_term ordered = irv_bv_eq(irv_bv_ult(next.bits, other->bits), irv_bv_slt(a, b));
    lemma = both(lemma, irv_bv_implies(other->valid, but_not(ordered, overflows)));
  }
  IRV_PUSH(problem->strides, next);
  problem->lemmas = both(problem->lemmas, irv_bv_implies(next.valid, lemma));
}

irv_sym irv_enc_gep(irv_side *side, const irv_step *step, uint32_t lane) {
  const irv_layout *layout = side->problem->layout;
  const irv_sym base = irv_enc_lane(step->operands[0], lane);
  const uint32_t width = irv_layout_pointer(layout, base.type->address_space)->index_bits;
  walk w = {side,     step->op->flags, base, base, irv_bv_uint(side->graph, width, 0),
            side->no, side->no};
  const irv_type *type = step->op->type;

  if (w.flags & IRV_FLAG_INBOUNDS) w.outside = either(is_outside(&w, side->no), is_too_large(&w));
  for (uint32_t i = 1; i < step->user->num_operands; i++) {
    const irv_sym index = irv_enc_lane(step->operands[i], lane);
    w.pointer.poison = either(w.pointer.poison, index.poison);
    w.moves = either(w.moves, is_nonzero(index.bits));
    if (i > 1 && type->kind == IRV_TYPE_STRUCT) {
      if (type->has_scalable) irv_enc_refuse(side, "scalable vectors");
      const uint64_t field = irv_term_uint(index.bits);
      advance(&w, number_like(w.total, irv_layout_field_offset(layout, type, field)));
      type = type->members[field];
      continue;
    }
    const bool in_vector = i > 1 && irv_type_is_vector(type); // whose lanes have no padding
    if (i > 1) type = type->element;
    const uint64_t stride =
        (in_vector ? irv_layout_store_size : irv_layout_alloc_size)(layout, type);
    advance(&w, scaled_index(&w, index.bits, stride, type->has_scalable));
  }
  if (!IRV_FAULT("encoder-ignores-inbounds"))
    w.pointer.poison = either(w.pointer.poison, both(w.moves, w.outside));
  if (w.flags & IRV_FLAG_INBOUNDS) note_stride(&w);
  return w.pointer;
}

irv_sym irv_enc_pointer_icmp(irv_side *side, const irv_step *step, irv_sym a, irv_sym b) {
  const irv_type *type = irv_type_scalar(step->type);
  const irv_predicate predicate = step->op->predicate;
  const bool is_equality = predicate == IRV_ICMP_EQ || predicate == IRV_ICMP_NE;
  const bool with_null = is_equality && irv_term_is_zero(b.object) && irv_term_is_zero(b.bits);
  // Equality within one object tells nothing of its address, unless a mask has moved one pointer.
  if (a.object != b.object || !is_equality || side->has_masked_pointer)
    irv_enc_note_capture(side, side->yes, either(a.provenance, b.provenance),
                         with_null ? IRV_CAPTURE_ADDRESS_IS_NULL : IRV_CAPTURE_ADDRESS, false);
  if (with_null) irv_enc_note_null_test(side, side->yes, a);
  if (with_null && !step->op->flags) {
    const irv_term is_null = irv_enc_is_null(side, a);
    return (irv_sym){type, predicate == IRV_ICMP_EQ ? is_null : irv_bv_not(is_null),
                     either(a.poison, b.poison)};
  }
  if (may_hold(is_number(a.object, IRV_OBJECT_WILD))) refuse_far_address(side, b);
  if (may_hold(is_number(b.object, IRV_OBJECT_WILD))) refuse_far_address(side, a);
  const uint32_t width =
      irv_layout_pointer(side->problem->layout, a.type->address_space)->index_bits;
  a.bits = irv_bv_extract(irv_enc_address(side, a), 0, width);
  b.bits = irv_bv_extract(irv_enc_address(side, b), 0, width);
  return irv_enc_icmp(step->op, type, a, b);
}

static irv_sym cast_address_space(irv_side *side, const irv_type *type, irv_sym value) {
  const irv_term address = irv_enc_address(side, value);
  const uint64_t spaces = (uint64_t)value.type->address_space << 24 | type->address_space;
  side->problem->approximate = true;
  irv_sym result =
      irv_enc_pointer_at(side, type,
                         irv_enc_unknown(side, IRV_UNKNOWN_OPERATION, UINT64_C(1) << 63 | spaces,
                                         irv_enc_width(side, type), &address, 1),
                         value.object);
  result.poison = value.poison;
  result.provenance = value.provenance;
  return result;
}

irv_sym irv_enc_pointer_cast(irv_side *side, irv_opcode code, const irv_type *type, irv_sym value) {
  if (code == IRV_OP_ADDRSPACECAST) return cast_address_space(side, type, value);
  const uint32_t width = irv_enc_width(side, type);
  if (code == IRV_OP_INTTOPTR) {
    irv_sym pointer =
        irv_enc_scalar(side, type, irv_bv_resize(value.bits, width, false), value.poison);
    pointer.object = irv_enc_object(side, IRV_OBJECT_WILD);
    return pointer;
  }
  refuse_far_address(side, value);
  const bool exposes = code == IRV_OP_PTRTOINT;
  if (exposes) irv_enc_publish(side, value.object, true);
  irv_enc_note_capture(side, side->yes, value.provenance,
                       exposes ? IRV_CAPTURE_ALL : IRV_CAPTURE_ADDRESS, false);
  return (irv_sym){type, irv_bv_resize(irv_enc_address(side, value), width, false), value.poison};
}
