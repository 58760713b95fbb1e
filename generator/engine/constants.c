#include "generator/engine/constants.h"

#include "generator/engine/globals.h"
#include "generator/engine/types.h"
#include "ir/core/constant_query.h"

#define ONE ((irv_gen_bits)1)

irv_gen_bits irv_gen_bits_of(const irv_value *constant) {
  const uint32_t width = constant->type->bits;
  const uint64_t *words = irv_const_words(constant);
  const irv_gen_bits bits = words[0] | (width > 64 ? (irv_gen_bits)words[1] << 64 : 0);
  const irv_gen_bits sign = ONE << (IRV_MIN(width, 128) - 1);
  return (bits ^ sign) - sign;
}

irv_value *irv_gen_exactly(const irv_type *type, irv_gen_bits bits) {
  const uint64_t words[] = {(uint64_t)bits, (uint64_t)(bits >> 64)};
  return irv_const_from_words(type, words, 2);
}

irv_value *irv_gen_remember(irv_gen *g, irv_value *constant) {
  return g->recent[g->num_recent++ % IRV_GEN_RECENT] = constant;
}

// Returns a number of this kind that was used lately, or NULL.
static irv_value *recent_number(irv_gen *g, irv_value_kind kind) {
  if (!g->num_recent) return NULL;
  irv_value *value = g->recent[irv_gen_below(g, IRV_MIN(g->num_recent, IRV_GEN_RECENT))];
  return value->kind == kind ? value : NULL;
}

static irv_gen_bits boundary_int(irv_gen *g, uint32_t width) {
  const irv_gen_bits power = ONE << irv_gen_below(g, width);
  const irv_gen_bits sign = ONE << (width - 1);
  const irv_gen_bits small = irv_gen_below(g, 15);
  // The ends of another of the case's types matter wherever a value is extended or cut.
  const irv_gen_bits other_sign = ONE << (IRV_GEN_PICK(g, g->int_types)->bits - 1);
  const uint64_t low = irv_rng_next(&g->rng);
  const irv_gen_bits any = (irv_gen_bits)(low * 0x9e3779b97f4a7c15U) << 64 | low;
  const irv_gen_bits choices[] = {0,
                                  0,
                                  1,
                                  1,
                                  -ONE,
                                  -ONE,
                                  2,
                                  small + 2,
                                  small + 2,
                                  small + 2,
                                  -small - 2,
                                  sign,
                                  sign,
                                  sign - 1,
                                  sign + 1,
                                  sign - 2,
                                  sign + small,
                                  sign - 1 - small,
                                  power,
                                  power,
                                  power,
                                  power - 1,
                                  2 * power - 1,
                                  -power,
                                  ~power,
                                  power + 1,
                                  width,
                                  width - 1,
                                  other_sign,
                                  2 * other_sign - 1,
                                  -other_sign,
                                  other_sign - 1,
                                  any,
                                  any % power,
                                  (2 * power - 1) << small % width};
  return IRV_GEN_PICK(g, choices);
}

static irv_gen_bits related_int(irv_gen *g, irv_gen_bits bits, uint32_t width) {
  const irv_value *second = recent_number(g, IRV_VALUE_INT);
  const irv_gen_bits other = second ? irv_gen_bits_of(second) : 1;
  const irv_gen_bits sign = ONE << (width - 1);
  const unsigned amount = (unsigned)(bits % width);
  const irv_gen_bits choices[] = {bits,
                                  bits,
                                  bits + 1,
                                  bits + 1,
                                  bits - 1,
                                  bits - 1,
                                  -bits,
                                  -bits,
                                  ~bits,
                                  ~bits,
                                  bits << 1,
                                  bits >> 1,
                                  bits ^ sign,
                                  sign - bits,
                                  ONE << amount,
                                  -ONE << amount,
                                  (ONE << amount) - 1,
                                  (2 * sign - 1) >> amount,
                                  bits + other,
                                  bits * other,
                                  bits & -bits,
                                  other << amount};
  return IRV_GEN_PICK(g, choices);
}

static uint32_t mantissa_bits(const irv_type *type) {
  switch (irv_type_scalar(type)->kind) {
  case IRV_TYPE_HALF: return 10;
  case IRV_TYPE_BFLOAT: return 7;
  case IRV_TYPE_FLOAT: return 23;
  default: return 52;
  }
}

static uint64_t infinity_bits(const irv_type *type) {
  return (UINT64_C(1) << (irv_gen_width(type) - 1)) - (UINT64_C(1) << mantissa_bits(type));
}

static irv_value *float_of_bits(const irv_type *type, uint64_t bits) {
  return irv_const_from_words(type, &bits, 1);
}

irv_value *irv_gen_float(const irv_type *type, int64_t mantissa, int exponent) {
  if (!mantissa) return float_of_bits(type, 0);
  const uint32_t stored = mantissa_bits(type);
  const uint64_t sign = (uint64_t)(mantissa < 0) << (irv_gen_width(type) - 1);
  const uint64_t magnitude = mantissa < 0 ? -(uint64_t)mantissa : (uint64_t)mantissa;
  const int spare = __builtin_clzll(magnitude);
  const int top = (int)(infinity_bits(type) >> stored);
  const int biased = exponent + 63 - spare + top / 2;
  if (biased >= top) return float_of_bits(type, sign | infinity_bits(type));
  const uint64_t significand = magnitude << spare >> (63 - stored);
  if (biased < 1) return float_of_bits(type, sign | significand >> IRV_MIN(1 - biased, 63));
  return float_of_bits(type, sign | (((uint64_t)(biased - 1) << stored) + significand));
}

static irv_value *boundary_float(irv_gen *g, const irv_type *type) {
  const uint32_t stored = mantissa_bits(type);
  const uint64_t infinity = infinity_bits(type), least_normal = UINT64_C(1) << stored;
  const bool negative = irv_gen_percent(g, 35);
  const int64_t sign = negative ? -1 : 1;
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 16) return irv_gen_float(type, sign, 0);
  if (roll < 28) return irv_gen_float(type, sign, (int)irv_gen_below(g, 7) - 3);
  if (roll < 44) {
    const int64_t small = 1 + irv_gen_below(g, 20);
    return irv_gen_float(type, sign * small, -(int)irv_gen_below(g, 2));
  }
  if (roll < 54) {
    // Where integers stop being exact, or stop fitting an integer type.
    const uint32_t edge = irv_gen_percent(g, 30) ? stored + 1 : irv_gen_int_type(g)->bits;
    return irv_gen_float(type, sign, (int)(edge + irv_gen_below(g, 3)) - 1);
  }
  if (roll < 62) {
    // Of ordinary size, but with more digits than a narrower type holds.
    static const int64_t fractions[] = {INT64_MAX / 3, INT64_MAX / 5, INT64_MAX};
    const int64_t digits = IRV_GEN_PICK(g, fractions);
    return irv_gen_float(type, sign * digits, (int)irv_gen_below(g, 6) - 64);
  }
  const uint64_t any = irv_rng_next(&g->rng) % infinity;
  const uint64_t choices[] = {0,
                              0,
                              0,
                              0,
                              0,
                              0,
                              infinity,
                              infinity,
                              infinity,
                              infinity | least_normal / 2,
                              infinity - 1,
                              1,
                              least_normal,
                              least_normal - 1,
                              any};
  return float_of_bits(type, IRV_GEN_PICK(g, choices) | (uint64_t)negative << (type->bits - 1));
}

static irv_value *related_float(irv_gen *g, const irv_value *constant) {
  const irv_type *type = constant->type;
  const uint64_t bits = irv_const_low_bits(constant), sign = UINT64_C(1) << (type->bits - 1);
  const uint64_t magnitude = bits & ~sign;
  const uint64_t choices[] = {bits, bits ^ sign, bits ^ sign,
                              magnitude < infinity_bits(type) ? bits + 1 : bits,
                              magnitude && magnitude <= infinity_bits(type) ? bits - 1 : bits};
  return float_of_bits(type, IRV_GEN_PICK(g, choices));
}

static irv_value *scalar_number(irv_gen *g, const irv_type *type) {
  const bool is_int = irv_type_is_int(type);
  const irv_value *model =
      irv_gen_percent(g, 42) ? recent_number(g, is_int ? IRV_VALUE_INT : IRV_VALUE_FLOAT) : NULL;
  if (!is_int) {
    const bool related = model && model->type == type;
    return irv_gen_remember(g, related ? related_float(g, model) : boundary_float(g, type));
  }
  const irv_gen_bits bits =
      model ? related_int(g, irv_gen_bits_of(model), type->bits) : boundary_int(g, type->bits);
  irv_value *constant = irv_gen_exactly(type, bits);
  return type->bits > 1 ? irv_gen_remember(g, constant) : constant;
}

irv_value *irv_gen_indefinite(irv_gen *g, const irv_type *type) {
  if (irv_gen_has(g, IRV_GEN_UNDEF) && !irv_gen_maybe(g, IRV_GEN_POISON, 50))
    return irv_const_undef(type);
  return irv_gen_has(g, IRV_GEN_POISON) ? irv_const_poison(type) : NULL;
}

irv_value *irv_gen_with_lane(irv_gen *g, irv_value *vector, irv_value *odd) {
  const irv_type *type = vector->type;
  irv_value *lanes[IRV_GEN_MAX_LANES];
  for (uint32_t i = 0; i < type->count; i++)
    if (!(lanes[i] = irv_const_element(vector, i))) return vector;
  irv_value **lane = &lanes[irv_gen_below(g, type->count)];
  *lane = odd ? odd : irv_gen_neighbour(g, *lane);
  return irv_const_aggregate(type, lanes);
}

static irv_value *with_odd_lane(irv_gen *g, irv_value *vector) {
  const irv_type *element = vector->type->element;
  irv_value *odd = irv_gen_percent(g, 50) ? irv_gen_indefinite(g, element) : NULL;
  if (!odd && irv_gen_percent(g, 30)) odd = irv_const_null(element);
  return irv_gen_with_lane(g, vector, odd);
}

irv_value *irv_gen_spread(irv_gen *g, const irv_type *type, irv_value *scalar) {
  if (!irv_type_is_vector(type)) return scalar;
  irv_value *splat = irv_const_splat(type, scalar);
  return type->count > 1 && irv_gen_percent(g, 30) ? with_odd_lane(g, splat) : splat;
}

typedef irv_value *element_maker(irv_gen *g, const irv_type *type);

static irv_value *each_element(irv_gen *g, const irv_type *type, element_maker *make) {
  irv_value *elements[IRV_GEN_MAX_LANES];
  assert(type->count <= IRV_GEN_MAX_LANES);
  for (uint32_t i = 0; i < type->count; i++) elements[i] = make(g, irv_type_member(type, i));
  return irv_const_aggregate(type, elements);
}

static irv_value *numbers(irv_gen *g, const irv_type *type, element_maker *make) {
  if (irv_type_is_vector(type) && irv_gen_percent(g, 30)) return each_element(g, type, make);
  return irv_gen_spread(g, type, make(g, irv_type_scalar(type)));
}

irv_value *irv_gen_constant(irv_gen *g, const irv_type *type) {
  irv_value *special = irv_gen_percent(g, 4) ? irv_gen_indefinite(g, type) : NULL;
  if (!special && irv_gen_maybe(g, IRV_GEN_EXPRESSIONS, 20)) special = irv_gen_expression(g, type);
  if (special) return special;
  if (irv_type_is_pointer(type)) return irv_const_null(type);
  if (irv_type_is_aggregate(type)) return each_element(g, type, irv_gen_constant);
  return numbers(g, type, scalar_number);
}

static irv_value *scalar_amount(irv_gen *g, const irv_type *type) {
  const uint32_t width = type->bits;
  const irv_value *model = recent_number(g, IRV_VALUE_INT);
  const uint64_t any = 1 + irv_gen_below(g, width - 1);
  const uint64_t used = model ? irv_const_low_bits(model) : any;
  const uint64_t echo = used < width ? used : (uint64_t)__builtin_ctzll(used);
  const uint64_t choices[] = {1,   width - 1, width - 1, width / 2, any,      any,
                              any, any & ~7U, echo,      echo,      echo + 1, width - echo % width};
  return irv_gen_remember(g, irv_const_uint(type, IRV_GEN_PICK(g, choices) % width));
}

irv_value *irv_gen_amount(irv_gen *g, const irv_type *type) {
  return numbers(g, type, scalar_amount);
}

static irv_value *scalar_divisor(irv_gen *g, const irv_type *type) {
  irv_value *constant = scalar_number(g, type);
  return irv_const_is_null(constant) ? irv_const_uint(type, 3) : constant;
}

irv_value *irv_gen_divisor(irv_gen *g, const irv_type *type) {
  if (!irv_type_is_vector(type)) return scalar_divisor(g, type);
  if (irv_gen_percent(g, 35)) return each_element(g, type, scalar_divisor);
  return irv_const_splat(type, scalar_divisor(g, type->element));
}

irv_value *irv_gen_neighbour(irv_gen *g, irv_value *constant) {
  const irv_type *type = constant->type;
  if (irv_type_is_vector(type)) {
    irv_value *element = irv_const_splat_value(constant, false);
    if (!element || irv_gen_percent(g, 40)) return with_odd_lane(g, constant);
    return irv_const_splat(type, irv_gen_neighbour(g, element));
  }
  if (constant->kind == IRV_VALUE_FLOAT)
    return irv_gen_percent(g, 60) ? related_float(g, constant) : boundary_float(g, type);
  if (constant->kind != IRV_VALUE_INT) return irv_gen_constant(g, type);
  const irv_gen_bits bits = irv_gen_bits_of(constant);
  if (irv_gen_percent(g, 50)) return irv_gen_exactly(type, bits + (irv_gen_below(g, 2) ? 1 : -ONE));
  if (irv_gen_percent(g, 25)) return scalar_number(g, type);
  return irv_gen_exactly(type, related_int(g, bits, type->bits));
}

bool irv_gen_holds(irv_predicate predicate, irv_gen_bits left, irv_gen_bits right) {
  const irv_gen_bits bias = irv_predicate_is_signed(predicate) ? ONE << 127 : 0;
  left ^= bias;
  right ^= bias;
  switch (predicate) {
  case IRV_ICMP_EQ: return left == right;
  case IRV_ICMP_NE: return left != right;
  case IRV_ICMP_UGT:
  case IRV_ICMP_SGT: return left > right;
  case IRV_ICMP_UGE:
  case IRV_ICMP_SGE: return left >= right;
  case IRV_ICMP_ULT:
  case IRV_ICMP_SLT: return left < right;
  default: return left <= right;
  }
}
