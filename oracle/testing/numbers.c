#include "oracle/testing/numbers.h"

#include "ir/core/constant_query.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/scalar.h"

static void add_integer(irv_hints *hints, int64_t number) {
  for (size_t i = 0; i < hints->num_integers; i++)
    if (hints->integers[i] == number) return;
  if (hints->num_integers < IRV_MAX_HINTS) hints->integers[hints->num_integers++] = number;
}

static void add_constant(irv_hints *hints, const irv_value *value) {
  if (value->kind == IRV_VALUE_INT) {
    add_integer(hints, irv_signed_of(irv_const_low_bits(value), IRV_MIN(value->type->bits, 64)));
  } else if (value->kind == IRV_VALUE_FLOAT) {
    const irv_float_format *format = irv_float_format_of(value->type);
    if (format && hints->num_reals < IRV_MAX_HINTS)
      hints->reals[hints->num_reals++] = irv_float_to_double(format, irv_const_low_bits(value));
  } else if (value->kind == IRV_VALUE_AGGREGATE && irv_type_is_vector(value->type)) {
    for (size_t i = 0; i < value->num_operands; i++) add_constant(hints, irv_operand(value, i));
  }
}

static void add_range(irv_hints *hints, const irv_attr_set *set) {
  if (!irv_attr_has(set, IRV_ATTR_RANGE)) return;
  const irv_attr *range = irv_attr_find(set, IRV_ATTR_RANGE);
  for (size_t i = 0; i < range->num_bounds; i++) add_constant(hints, range->bounds[i]);
}

void irv_hints_gather(irv_hints *hints, const irv_function *function) {
  add_range(hints, irv_attrs_of_result(function->global.props.attrs));
  for (size_t i = 0; i < function->num_arguments; i++)
    add_range(hints, irv_attrs_of_parameter(function->global.props.attrs, i));
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      for (size_t i = 0; i < inst->value.num_operands; i++)
        add_constant(hints, irv_inst_operand(inst, i));
      add_range(hints, irv_attrs_of_result(inst->op.attrs));
    }
  }
}

static uint64_t hint(const irv_hints *hints, irv_rng *rng) {
  if (!hints->num_integers) return irv_rng_below(rng, 16);
  return (uint64_t)hints->integers[irv_rng_below(rng, hints->num_integers)];
}

// Returns -1, 0 or 1, and 0 most often.
static uint64_t nudge(irv_rng *rng) {
  const uint32_t roll = irv_rng_below(rng, 4);
  return roll == 3 ? UINT64_MAX : roll == 2;
}

static uint64_t from_hints(const irv_hints *hints, irv_rng *rng, unsigned bits) {
  const uint64_t a = hint(hints, rng), sign = UINT64_C(1) << (bits - 1);
  switch (irv_rng_below(rng, 12)) {
  case 0: return -a;
  case 1: return a + hint(hints, rng);
  case 2: return a - hint(hints, rng);
  case 3: return a ^ hint(hints, rng);
  case 4: return sign - a;
  case 5: return UINT64_C(1) << a % bits;
  case 6: return a << hint(hints, rng) % bits;
  case 7: return a ? (irv_rng_percent(rng, 50) ? sign : irv_low_mask(bits)) / a : sign;
  default: return a;
  }
}

uint64_t irv_choose_integer(const irv_hints *hints, irv_rng *rng, unsigned bits) {
  const uint64_t random = irv_rng_next(rng), sign = UINT64_C(1) << (bits - 1);
  uint64_t number;
  switch (irv_rng_below(rng, 16)) {
  case 0:
  case 1: number = 0; break;
  case 2:
  case 3: number = sign; break;
  case 4: number = random % (bits + 1); break;
  case 5: number = random % 16 - 8; break;
  case 6: number = UINT64_C(1) << random % bits; break;
  case 7: number = UINT64_MAX << random % bits; break;
  case 8:
  case 9: return random & irv_low_mask(bits);
  case 10: number = (uint64_t)((int64_t)random >> (63 - irv_rng_below(rng, bits))); break;
  default: number = from_hints(hints, rng, bits); break;
  }
  return (number + nudge(rng)) & irv_low_mask(bits);
}

uint64_t irv_choose_relative(const irv_hints *hints, irv_rng *rng, unsigned bits, uint64_t other) {
  uint64_t number = other;
  switch (irv_rng_below(rng, 8)) {
  case 0: number = -other; break;
  case 1: number = ~other; break;
  case 2: number += hint(hints, rng); break;
  case 3: number -= hint(hints, rng); break;
  case 4: number = (UINT64_C(1) << (bits - 1)) - other; break;
  default: break;
  }
  return (number + nudge(rng)) & irv_low_mask(bits);
}

static uint64_t real_size(const irv_hints *hints, irv_rng *rng, const irv_float_format *format) {
  const uint64_t random = irv_rng_next(rng), fraction = 2 * format->quiet - 1;
  switch (irv_rng_below(rng, 16)) {
  case 0:
  case 1: return 0;
  case 2:
  case 3: return format->infinity;
  case 4: return format->infinity | format->quiet;
  case 5: return format->infinity | (random & fraction) | 1;
  case 6: return random % 2 ? format->infinity - 1 : fraction + random / 2 % 2;
  case 7: return random % 2 ? 1 : random / 2 & fraction;
  case 8: return random;
  case 9: return irv_float_round(format, 1, (int64_t)(random % 66)) + nudge(rng);
  case 10: return irv_float_round(format, random, -60);
  case 11: return irv_float_from_double(format, (double)(int64_t)hint(hints, rng));
  case 12:
  case 13:
    if (hints->num_reals)
      return irv_float_from_double(format, hints->reals[random % hints->num_reals]) + nudge(rng);
    // fall through
  default: return irv_float_round(format, random % 10, -1);
  }
}

uint64_t irv_choose_real(const irv_hints *hints, irv_rng *rng, const irv_type *type) {
  const irv_float_format *format = irv_float_format_of(type);
  const uint64_t size = real_size(hints, rng, format) & (format->sign - 1);
  return irv_rng_percent(rng, 45) ? size | format->sign : size;
}
