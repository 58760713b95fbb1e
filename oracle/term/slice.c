// Extraction and concatenation, the normal form of casts, masks and shifts by constants.
#include "oracle/term/graph.h"

#include "ir/support/hash.h"
#include "oracle/term/walk.h"

typedef struct extraction {
  irv_term from;
  uint32_t low;
  uint32_t width;
  irv_term result;
} extraction;

static bool same_extraction(const void *item, const void *key) {
  const extraction *a = item;
  const extraction *b = key;
  return a->from == b->from && a->low == b->low && a->width == b->width;
}

static irv_term plain_extract(irv_term a, uint32_t low, uint32_t width) {
  return width == a->width ? a : irv_term_make(IRV_TERM_EXTRACT, width, low, &a, 1);
}

static irv_term extract_parts(irv_term a, uint32_t low, uint32_t width) {
  irv_term_list parts = {0};
  uint32_t top = a->width;
  for (size_t i = 0; i < a->count; i++) {
    const uint32_t bottom = top - a->args[i]->width;
    const uint32_t from = IRV_MAX(bottom, low);
    const uint32_t to = IRV_MIN(top, low + width);
    if (from < to) IRV_PUSH(parts, irv_bv_extract(a->args[i], from - bottom, to - from));
    top = bottom;
  }
  const irv_term result = irv_bv_join(parts.items, parts.count);
  IRV_VEC_FREE(parts);
  return result;
}

// Returns the same bits of each operand, combined by `build`.
static irv_term extract_operands(irv_term_binary *build, irv_term a, uint32_t low, uint32_t width) {
  irv_term result = irv_bv_extract(a->args[0], low, width);
  for (size_t i = 1; i < a->count; i++)
    result = build(result, irv_bv_extract(a->args[i], low, width));
  return result;
}

static bool is_in_parts(irv_term t) { return t->op == IRV_TERM_CONCAT || irv_term_is_const(t); }

// Truncation moves toward the leaves. Other slices move only where irv_bv_join() can undo it, or
// where they are single bits, so that the bytes of a stored value make the value again.
static irv_term extract_inward(irv_term a, uint32_t low, uint32_t width) {
  switch (a->op) {
  case IRV_TERM_NOT: return irv_bv_not(irv_bv_extract(a->args[0], low, width));
  case IRV_TERM_EXTRACT: return irv_bv_extract(a->args[0], a->param + low, width);
  case IRV_TERM_REPEAT: return irv_bv_repeat(a->args[0], width);
  case IRV_TERM_CONCAT: return extract_parts(a, low, width);
  case IRV_TERM_AND:
  case IRV_TERM_XOR:
    if (low && width > 1) break;
    return extract_operands(a->op == IRV_TERM_AND ? irv_bv_and : irv_bv_xor, a, low, width);
  case IRV_TERM_ADD:
  case IRV_TERM_MUL:
    if (low) break;
    return extract_operands(a->op == IRV_TERM_ADD ? irv_bv_add : irv_bv_mul, a, low, width);
  case IRV_TERM_ITE: {
    if (low && !is_in_parts(a->args[1]) && !is_in_parts(a->args[2])) break;
    const irv_term then = irv_bv_extract(a->args[1], low, width);
    return irv_bv_ite(a->args[0], then, irv_bv_extract(a->args[2], low, width));
  }
  case IRV_TERM_ASHR:
    if (low == a->width - 1) return irv_bv_sign(a->args[0]);
    break;
  default: break;
  }
  return plain_extract(a, low, width);
}

irv_term irv_bv_extract(irv_term a, uint32_t low, uint32_t width) {
  assert(width > 0 && low + width <= a->width);
  if (width == a->width || a->count == 0) return plain_extract(a, low, width);
  extraction wanted = {a, low, width, NULL};
  const uint64_t hash = irv_hash_mix(irv_hash_mix(a->id, low), width);
  const extraction *done = irv_table_find(&a->graph->extracts, hash, same_extraction, &wanted);
  if (done) return done->result;
  if (!irv_term_enter(a)) return plain_extract(a, low, width);
  wanted.result = irv_term_leave(extract_inward(a, low, width));
  irv_table_add(&a->graph->extracts, hash, irv_pool_copy(&a->graph->pool, &wanted, sizeof wanted));
  return wanted.result;
}

irv_term irv_bv_repeat(irv_term bit, uint32_t width) {
  assert(bit->width == 1);
  if (width == 1) return bit;
  const irv_term inner = irv_term_strip_not(bit);
  const irv_term copies = irv_term_make(IRV_TERM_REPEAT, width, 0, &inner, 1);
  return inner == bit ? copies : irv_bv_not(copies);
}

// Returns the bit of which `t` is one or more copies, or NULL.
static irv_term repeated_bit(irv_term t) {
  return t->width == 1 || irv_term_strip_not(t)->op == IRV_TERM_REPEAT ? irv_bv_sign(t) : NULL;
}

// Returns one part that equals two neighbours, or NULL.
static irv_term merge(irv_term high, irv_term low) {
  const uint32_t width = high->width + low->width;
  if (irv_term_is_const(high) && irv_term_is_const(low))
    return irv_term_make2(IRV_TERM_CONCAT, width, high, low);
  if (repeated_bit(high) && repeated_bit(high) == repeated_bit(low))
    return irv_bv_repeat(repeated_bit(high), width);
  if (!irv_term_enter(high)) return NULL;
  irv_term merged = NULL;
  const irv_term slice = irv_term_strip_not(high);
  if (slice->op == IRV_TERM_EXTRACT && slice->param >= low->width) {
    const irv_term whole = slice == high ? slice->args[0] : irv_bv_not(slice->args[0]);
    const uint32_t start = slice->param - low->width;
    // A part that became a constant is better left one.
    if (!irv_term_is_const(low) || width == whole->width)
      if (irv_bv_extract(whole, start, low->width) == low)
        merged = irv_bv_extract(whole, start, width);
  } else if (high->op == IRV_TERM_ITE && low->op == IRV_TERM_ITE && high->args[0] == low->args[0]) {
    const irv_term then = irv_bv_concat(high->args[1], low->args[1]);
    merged = irv_bv_ite(high->args[0], then, irv_bv_concat(high->args[2], low->args[2]));
  }
  irv_term_leave(high);
  return merged && merged->op != IRV_TERM_CONCAT ? merged : NULL;
}

static void append_part(irv_term_list *parts, irv_term part) {
  while (parts->count) {
    const irv_term merged = merge(IRV_LAST(*parts), part);
    if (!merged) break;
    part = merged;
    parts->count--;
  }
  IRV_PUSH(*parts, part);
}

irv_term irv_bv_join(const irv_term *parts, size_t count) {
  assert(count > 0);
  if (count == 1) return parts[0];
  irv_term_list flat = {0};
  uint32_t width = 0;
  for (size_t i = 0; i < count; i++) {
    width += parts[i]->width;
    if (parts[i]->op != IRV_TERM_CONCAT)
      append_part(&flat, parts[i]);
    else
      for (size_t k = 0; k < parts[i]->count; k++) append_part(&flat, parts[i]->args[k]);
  }
  const irv_term result = flat.count == 1
                              ? flat.items[0]
                              : irv_term_make(IRV_TERM_CONCAT, width, 0, flat.items, flat.count);
  IRV_VEC_FREE(flat);
  return result;
}

irv_term irv_bv_concat(irv_term high, irv_term low) {
  if (irv_term_is_const(high) && irv_term_is_const(low)) return merge(high, low);
  return irv_bv_join((irv_term[]){high, low}, 2);
}

irv_term irv_term_shift_up(irv_term a, uint32_t amount) {
  if (!amount) return a;
  // A product keeps its width, or it would no longer be seen as the same product.
  const irv_term kept = a->op == IRV_TERM_MUL || a->op == IRV_TERM_ADD
                            ? plain_extract(a, 0, a->width - amount)
                            : irv_bv_extract(a, 0, a->width - amount);
  return irv_bv_concat(kept, irv_bv_uint(a->graph, amount, 0));
}

irv_term irv_bv_sign(irv_term a) { return irv_bv_extract(a, a->width - 1, 1); }

static irv_term extend(irv_term a, uint32_t width, bool is_signed) {
  assert(width >= a->width);
  if (width == a->width) return a;
  irv_term_choice choice;
  if (irv_term_as_choice(a, &choice)) {
    const irv_term then = extend(choice.then, width, is_signed);
    return irv_bv_ite(choice.condition, then, extend(choice.otherwise, width, is_signed));
  }
  const irv_term fill = is_signed ? irv_bv_sign(a) : irv_bv_bool(a->graph, false);
  return irv_bv_concat(irv_bv_repeat(fill, width - a->width), a);
}

irv_term irv_bv_zext(irv_term a, uint32_t width) { return extend(a, width, false); }
irv_term irv_bv_sext(irv_term a, uint32_t width) { return extend(a, width, true); }

irv_term irv_bv_resize(irv_term a, uint32_t width, bool is_signed) {
  return width < a->width ? irv_bv_extract(a, 0, width) : extend(a, width, is_signed);
}

irv_term irv_bv_reverse(irv_term a, uint32_t group) {
  assert(a->width % group == 0);
  irv_term_list parts = {0};
  for (uint32_t low = 0; low < a->width; low += group)
    IRV_PUSH(parts, irv_bv_extract(a, low, group));
  const irv_term result = irv_bv_join(parts.items, parts.count);
  IRV_VEC_FREE(parts);
  return result;
}
