#include "generator/engine/vectors.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/pointers.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"

static irv_value *lane_number(const irv_gen *g, uint32_t lane) {
  return irv_const_uint(irv_type_int(g->context, 32), lane);
}

static irv_value *lane_index(irv_gen *g, const irv_type *vector) {
  const uint32_t lanes = irv_gen_lanes(vector);
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 8) return irv_gen_value(g, irv_gen_int_type(g), 0);
  if (roll < 18) return irv_gen_index(g, irv_gen_int_type(g), lanes, 0);
  const bool outside = roll < 20 && irv_gen_has(g, IRV_GEN_POISON);
  return lane_number(g, outside ? lanes : irv_gen_below(g, lanes));
}

static irv_value *emit(irv_gen *g, irv_opcode code, irv_value *a, irv_value *b, irv_value *c) {
  irv_value *operands[] = {a, b, c};
  return irv_gen_keep(g, irv_build(g->body.at, &(irv_operation){code}, operands, c ? 3 : 2));
}

// Returns what lanes that do not matter are filled with.
static irv_value *filler(irv_gen *g, const irv_type *type) {
  irv_value *value = irv_gen_indefinite(g, type);
  return value ? value : irv_const_null(type);
}

irv_value *irv_gen_extract_element(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *vector = irv_gen_value(g, irv_gen_vector_of(g, type), fuel);
  return emit(g, IRV_OP_EXTRACTELEMENT, vector, lane_index(g, vector->type), NULL);
}

irv_value *irv_gen_insert_element(irv_gen *g, const irv_type *type, unsigned fuel) {
  const unsigned part = irv_gen_share(g, &fuel);
  irv_value *vector =
      !part && irv_gen_percent(g, 25) ? filler(g, type) : irv_gen_operand(g, type, part, 25);
  irv_value *element = irv_gen_operand(g, type->element, fuel, 20);
  return emit(g, IRV_OP_INSERTELEMENT, vector, element, lane_index(g, type));
}

// Returns a mask that picks `count` lanes from one or two vectors of `lanes` each.
static irv_value *shuffle_mask(irv_gen *g, uint32_t count, uint32_t lanes, uint32_t sources) {
  enum { SPLAT, REVERSE, BLEND, SLIDE, INTERLEAVE, IDENTITY, ANY, NUM_SHAPES = ANY + 2 };
  const unsigned shape = irv_gen_below(g, NUM_SHAPES);
  const uint32_t offset = irv_gen_percent(g, 50) ? 0 : irv_gen_below(g, lanes);
  irv_value *mask[IRV_GEN_MAX_LANES];
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t any = irv_gen_below(g, 2 * lanes);
    const uint32_t picks[] = {[SPLAT] = offset,
                              [REVERSE] = lanes - 1 - i % lanes,
                              [BLEND] = i % lanes + any / lanes * lanes,
                              [SLIDE] = i + offset + 1,
                              [INTERLEAVE] = i / 2 + i % 2 * lanes,
                              [IDENTITY] = i,
                              [ANY] = any};
    mask[i] = lane_number(g, picks[IRV_MIN(shape, ANY)] % (sources * lanes));
  }
  const irv_type *type = irv_type_vector(irv_type_int(g->context, 32), count, false);
  if (count > 1 &&
      irv_gen_maybe(g, g->llvm >= IRV_SINCE_POISON_MASK_LANES ? IRV_GEN_POISON : IRV_GEN_UNDEF, 35))
    mask[irv_gen_below(g, count)] = irv_const_poison(type->element);
  return irv_const_aggregate(type, mask);
}

const irv_type *irv_gen_shuffled_type(irv_gen *g, const irv_type *type) {
  const uint32_t lanes = irv_gen_lanes(type);
  const uint32_t lengths[] = {
      lanes, lanes, lanes, lanes, g->lanes[0], g->lanes[1], IRV_MIN(2 * lanes, 8), (lanes + 1) / 2};
  return irv_type_vector(type->element, IRV_GEN_PICK(g, lengths), false);
}

irv_value *irv_gen_emit_shuffle(irv_gen *g, const irv_type *type, irv_value *first,
                                irv_value *second) {
  irv_value *mask =
      shuffle_mask(g, irv_gen_lanes(type), irv_gen_lanes(first->type), second ? 2 : 1);
  return emit(g, IRV_OP_SHUFFLEVECTOR, first, second ? second : irv_const_poison(first->type),
              mask);
}

irv_value *irv_gen_permutation(irv_gen *g, const irv_type *type, unsigned fuel) {
  return irv_gen_emit_shuffle(g, type, irv_gen_value(g, irv_gen_shuffled_type(g, type), fuel),
                              NULL);
}

irv_value *irv_gen_shuffle(irv_gen *g, const irv_type *type, unsigned fuel) {
  const unsigned other_fuel = irv_gen_below(g, fuel / 2 + 1);
  irv_value *first = irv_gen_value(g, irv_gen_shuffled_type(g, type), fuel - other_fuel);
  return irv_gen_emit_shuffle(g, type, first, irv_gen_partner(g, first, other_fuel, 25));
}

irv_value *irv_gen_splat(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *scalar = irv_gen_value(g, type->element, fuel ? fuel - 1 : 0),
            *zero = lane_number(g, 0);
  irv_value *nothing = irv_const_poison(type);
  irv_value *first_lane = emit(g, IRV_OP_INSERTELEMENT, nothing, scalar, zero);
  g->body.scope.count--; // its other lanes are poison
  return emit(g, IRV_OP_SHUFFLEVECTOR, first_lane, nothing,
              irv_const_null(irv_type_with_scalar(type, zero->type)));
}

irv_value *irv_gen_reverse(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *vector = irv_gen_value(g, type, fuel);
  return irv_gen_emit_intrinsic(g, IRV_INTRINSIC_VECTOR_REVERSE, &type, &vector);
}

irv_value *irv_gen_through_bits(irv_gen *g, const irv_type *type, unsigned fuel) {
  const irv_type *element = irv_type_scalar(type);
  const irv_type *vector = type == element ? irv_gen_vector_of(g, element) : type;
  const uint64_t bits = irv_type_primitive_bits(vector);
  if (vector->count == 1 || bits > 128) return NULL;
  const irv_type *whole = irv_type_int(g->context, (uint32_t)bits);
  const uint64_t amount = irv_gen_percent(g, 85) ? element->bits * irv_gen_below(g, vector->count)
                                                 : irv_gen_below(g, bits);
  irv_value *value = irv_gen_value(g, type == element ? vector : element, fuel / 2);
  value = irv_gen_emit_cast(g, type == element ? IRV_OP_BITCAST : IRV_OP_ZEXT, value, whole);
  if (amount)
    value = irv_gen_emit_by(g, type == element ? IRV_OP_LSHR : IRV_OP_SHL, 0, value, amount);
  if (type != element && irv_gen_percent(g, 60))
    value = irv_gen_emit_binary(g, IRV_OP_OR, value, irv_gen_partner(g, value, 0, 50));
  return irv_gen_emit_cast(g, type == element ? IRV_OP_TRUNC : IRV_OP_BITCAST, value, type);
}

irv_value *irv_gen_across_lanes(irv_gen *g, const irv_type *type, unsigned fuel) {
  const bool tests = irv_type_is_bool(type);
  const irv_type *element = tests ? irv_type_scalar(irv_gen_number_type(g)) : type;
  irv_value *vector = irv_gen_value(g, irv_gen_vector_of(g, element), fuel / 3);
  const uint32_t lanes = irv_gen_lanes(vector->type), count = 2 + irv_gen_below(g, 3);
  const irv_opcode code = irv_gen_binary_opcode(g, type, count > 2 || !tests);
  const bool short_circuits = tests && irv_gen_percent(g, 40), is_or = irv_gen_percent(g, 50);
  const bool in_order = irv_gen_percent(g, 60);
  irv_predicate predicate = irv_gen_predicate(g, element);
  irv_value *result = NULL;
  for (uint32_t i = 0; i < count; i++) {
    irv_value *index = lane_number(g, in_order ? i % lanes : irv_gen_below(g, lanes));
    irv_value *term = emit(g, IRV_OP_EXTRACTELEMENT, vector, index, NULL);
    if (irv_gen_percent(g, 20)) predicate = irv_gen_predicate(g, element);
    if (tests) term = irv_gen_emit_compare(g, predicate, term, irv_gen_constant(g, element));
    irv_value *settled = irv_const_bool(g->context, is_or);
    result = !result ? term
             : short_circuits
                 ? irv_gen_emit_select(g, result, is_or ? settled : term, is_or ? term : settled)
                 : irv_gen_emit_binary(g, code, result, term);
  }
  return result;
}

irv_value *irv_gen_lane_by_lane(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (type->count > 4) return NULL;
  irv_value *left = irv_gen_value(g, type, fuel / 3);
  irv_value *right = irv_gen_percent(g, 50) ? irv_gen_partner(g, left, 0, 0) : NULL;
  irv_opcode code = irv_gen_binary_opcode(g, type, true);
  irv_value *vector = filler(g, type);
  for (uint32_t i = 0; i < type->count; i++) {
    irv_value *index = lane_number(g, i);
    irv_value *a = emit(g, IRV_OP_EXTRACTELEMENT, left, index, NULL);
    irv_value *b = right ? emit(g, IRV_OP_EXTRACTELEMENT, right, index, NULL)
                         : irv_gen_constant(g, type->element);
    if (irv_gen_percent(g, 20)) code = irv_gen_binary_opcode(g, type, true);
    vector = emit(g, IRV_OP_INSERTELEMENT, vector, irv_gen_emit_binary(g, code, a, b), index);
  }
  return vector;
}
