#include "generator/engine/types.h"

#include "ir/core/layout.h"

enum { WIDEST = 128 };

static uint32_t draw_width(irv_gen *g) {
  static const uint8_t usual[] = {8, 8, 8, 8, 16, 16, 32, 32, 32, 64, 64};
  if (!irv_gen_maybe(g, IRV_GEN_ODD_WIDTHS, 60)) return IRV_GEN_PICK(g, usual);
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 50) return 1 + irv_gen_below(g, 7);
  if (roll < 75) return 9 + irv_gen_below(g, 16);
  if (roll < 93) return 25 + irv_gen_below(g, 39);
  return roll < 96 ? WIDEST : 65 + irv_gen_below(g, WIDEST - 65);
}

static const irv_type *draw_float(irv_gen *g) {
  static const irv_type_kind kinds[] = {
      IRV_TYPE_HALF,  IRV_TYPE_HALF,  IRV_TYPE_HALF,   IRV_TYPE_FLOAT,  IRV_TYPE_FLOAT,
      IRV_TYPE_FLOAT, IRV_TYPE_FLOAT, IRV_TYPE_DOUBLE, IRV_TYPE_DOUBLE, IRV_TYPE_DOUBLE};
  if (irv_gen_maybe(g, IRV_GEN_ODD_WIDTHS, 15)) return irv_type_simple(g->context, IRV_TYPE_BFLOAT);
  return irv_type_simple(g->context, IRV_GEN_PICK(g, kinds));
}

void irv_gen_draw_types(irv_gen *g) {
  static const uint8_t lanes[] = {2, 2, 2, 2, 2, 4, 4, 4, 4, 4, 4, 3, 3, 8, 1, 5};
  g->bool_type = irv_type_int(g->context, 1);
  g->pointer_type = irv_type_pointer(g->context, 0);
  for (size_t i = 0; i < IRV_COUNT_OF(g->int_types); i++)
    g->int_types[i] = irv_type_int(g->context, draw_width(g));
  for (size_t i = 0; i < IRV_COUNT_OF(g->float_types); i++) g->float_types[i] = draw_float(g);
  for (size_t i = 0; i < IRV_COUNT_OF(g->lanes); i++) g->lanes[i] = IRV_GEN_PICK(g, lanes);
}

const irv_type *irv_gen_int_type(irv_gen *g) {
  const unsigned roll = irv_gen_below(g, 100);
  return g->int_types[roll < 78 ? 0 : roll < 94 ? 1 : 2];
}

const irv_type *irv_gen_float_type(irv_gen *g) { return g->float_types[irv_gen_percent(g, 12)]; }

const irv_type *irv_gen_vector_of(irv_gen *g, const irv_type *element) {
  return irv_type_vector(element, g->lanes[irv_gen_percent(g, 15)], false);
}

// Says whether to use a feature's types this time: mostly, if the profile is about it.
static bool leans_to(irv_gen *g, irv_gen_feature feature) {
  return irv_gen_maybe(g, feature, g->focus & feature ? 88 : 45);
}

static const irv_type *scalar_type(irv_gen *g) {
  return leans_to(g, IRV_GEN_FLOATS) ? irv_gen_float_type(g) : irv_gen_int_type(g);
}

static const irv_type *maybe_vector(irv_gen *g, const irv_type *scalar) {
  return leans_to(g, IRV_GEN_VECTORS) ? irv_gen_vector_of(g, scalar) : scalar;
}

const irv_type *irv_gen_number_type(irv_gen *g) { return maybe_vector(g, scalar_type(g)); }

const irv_type *irv_gen_stored_type(irv_gen *g) {
  const irv_type *scalar = scalar_type(g);
  if (scalar->bits % 8 || scalar->bits > 64) scalar = irv_type_int(g->context, 16);
  const irv_type *type = maybe_vector(g, scalar);
  return irv_type_primitive_bits(type) <= 8 * IRV_GEN_ARGUMENT_EXTENT ? type : scalar;
}

const irv_type *irv_gen_result_type(irv_gen *g) {
  if (irv_gen_maybe(g, IRV_GEN_ARC, 55) || irv_gen_maybe(g, IRV_GEN_MEMORY, 8))
    return g->pointer_type;
  if (irv_gen_maybe(g, IRV_GEN_AGGREGATES, 15)) {
    uint32_t index;
    return irv_gen_aggregate_with(g, irv_gen_stored_type(g), &index);
  }
  const bool stored = g->focus & IRV_GEN_MEMORY;
  const irv_type *type = stored ? irv_gen_stored_type(g) : irv_gen_number_type(g);
  if (irv_type_is_vector(type) && irv_gen_percent(g, 22)) type = type->element;
  if (irv_gen_percent(g, g->effect_percent > 20 ? 10 : 27))
    return irv_type_with_scalar(type, g->bool_type);
  return type;
}

const irv_type *irv_gen_aggregate_with(irv_gen *g, const irv_type *member, uint32_t *index) {
  const uint32_t count = 1 + irv_gen_below(g, 3);
  *index = irv_gen_below(g, count);
  if (irv_gen_percent(g, 30)) return irv_type_array(member, count);
  const irv_type *fields[3];
  for (uint32_t i = 0; i < count; i++) fields[i] = i == *index ? member : irv_gen_stored_type(g);
  return irv_type_struct(g->context, fields, count, irv_gen_percent(g, 10));
}

static const irv_type *resized_float(irv_gen *g, uint32_t bits, bool wider) {
  if (bits == (wider ? 64 : 16)) return NULL;
  irv_type_kind kind = wider ? IRV_TYPE_DOUBLE : IRV_TYPE_HALF;
  if (bits != 32 && irv_gen_percent(g, 70)) kind = IRV_TYPE_FLOAT;
  return irv_type_simple(g->context, kind);
}

static const irv_type *resized_int(irv_gen *g, uint32_t bits, bool wider) {
  if (wider ? bits >= WIDEST : bits == 1) return NULL;
  if (!wider && irv_gen_percent(g, 22)) return g->bool_type;
  for (size_t i = 0; i < IRV_COUNT_OF(g->int_types); i++) {
    const irv_type *type = g->int_types[i];
    if ((wider ? type->bits > bits : type->bits < bits) && irv_gen_percent(g, 85)) return type;
  }
  if (wider && bits >= 64 && irv_gen_percent(g, 80)) return NULL;
  uint32_t other = wider ? IRV_MIN(2 * bits, WIDEST) : bits / 2;
  if (irv_gen_maybe(g, IRV_GEN_ODD_WIDTHS, 40)) other = wider ? bits + 1 : bits - 1;
  // Later casts should lead back to this type.
  return g->int_types[2] = irv_type_int(g->context, other);
}

const irv_type *irv_gen_resized_type(irv_gen *g, const irv_type *type, bool wider) {
  const uint32_t bits = irv_gen_width(type);
  const irv_type *scalar =
      irv_type_is_int_like(type) ? resized_int(g, bits, wider) : resized_float(g, bits, wider);
  return scalar ? irv_type_with_scalar(type, scalar) : NULL;
}

const irv_type *irv_gen_index_type(const irv_gen *g) {
  return irv_type_int(g->context, irv_layout_pointer(g->module->layout, 0)->index_bits);
}

bool irv_gen_handles(const irv_type *type) {
  if (irv_type_is_pointer(type)) return type->address_space == 0;
  if (irv_type_is_vector(type) && (type->scalable || type->count > IRV_GEN_MAX_LANES)) return false;
  const irv_type *scalar = irv_type_scalar(type);
  if (irv_type_is_int(scalar)) return scalar->bits <= WIDEST;
  return irv_type_is_float(scalar) && scalar->bits <= 64;
}
