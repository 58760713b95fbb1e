#include "generator/engine/alike.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/branches.h"
#include "generator/engine/chains.h"
#include "generator/engine/constants.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/memory.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"
#include "generator/engine/vectors.h"

// Where the two sides meet.
typedef enum joint { COMBINE, COMPARE, DIVIDE, SELECT, SHUFFLE, PHI } joint;

// A step that both sides take. Its maker ends with the instruction that it returns.
typedef struct common_step {
  irv_gen_maker *make;
  irv_gen_features needs;
  uint8_t percents[2]; // how often it is taken once drawn, for a scalar and for a vector
  bool made_twice;     // the second side is no copy of the first
} common_step;

// clang-format off
static const common_step steps[] = {
  {irv_gen_shuffle,         IRV_GEN_VECTORS,    {  0, 100}},
  {irv_gen_permutation,     IRV_GEN_VECTORS,    {  0, 100}},
  {irv_gen_splat,           IRV_GEN_VECTORS,    {  0,  35}, true},
  {irv_gen_reverse,         IRV_GEN_VECTORS,    {  0,  15}, true},
  {irv_gen_insert_element,  IRV_GEN_VECTORS,    {  0,  40}},
  {irv_gen_extract_element, IRV_GEN_VECTORS,    {100,   0}},
  {irv_gen_reduction,       IRV_GEN_VECTORS,    { 40,   0}},
  {irv_gen_cast,            IRV_GEN_CASTS,      {100,  40}},
  {irv_gen_bitcast,         IRV_GEN_CASTS,      { 20,  30}},
  {irv_gen_select,          IRV_GEN_SELECTS,    { 60,  20}},
  {irv_gen_intrinsic,       IRV_GEN_INTRINSICS, { 70,  25}},
  {irv_gen_load,            IRV_GEN_MEMORY,     { 70,  20}, true},
  {irv_gen_freeze,          IRV_GEN_FREEZES,    { 20,   5}},
  {irv_gen_negation,        0,                  { 25,  10}},
  {irv_gen_binary,          0,                  { 60,  30}},
};
// clang-format on

static const common_step *draw_step(irv_gen *g, const irv_type *type) {
  for (;;) {
    const common_step *step = &IRV_GEN_PICK(g, steps);
    if (irv_gen_maybe(g, step->needs, step->percents[irv_type_is_vector(type)])) return step;
  }
}

// Returns a joint that takes operands of any origin.
static joint plain_joint(irv_gen *g, const irv_type *type) {
  if (irv_gen_width(type) == 1 && irv_gen_percent(g, 50)) return COMPARE;
  return irv_gen_maybe(g, IRV_GEN_SELECTS, 25) ? SELECT : COMBINE;
}

// A division is what is most often wrong to move, so it is drawn even in a case that has no other.
static joint divisive_joint(irv_gen *g, const irv_type *type) {
  const bool can_divide =
      irv_type_is_int_like(type) && irv_gen_width(type) > 1 && !g->careful && !g->body.loop_depth;
  return can_divide && irv_gen_percent(g, 18) ? DIVIDE : plain_joint(g, type);
}

static joint any_joint(irv_gen *g, const irv_type *type) {
  if (irv_gen_maybe(g, IRV_GEN_BRANCHES, 60)) return PHI;
  return irv_type_is_vector(type) && irv_gen_percent(g, 22) ? SHUFFLE : divisive_joint(g, type);
}

static const irv_type *side_type(irv_gen *g, joint kind, const irv_type *type) {
  if (kind == COMPARE) return irv_type_with_scalar(type, irv_type_scalar(irv_gen_number_type(g)));
  return kind == SHUFFLE ? irv_gen_shuffled_type(g, type) : type;
}

// Moves each of two instructions, which nothing uses, into an arm of a new branch.
static irv_value *join_in_phi(irv_gen *g, irv_value *const sides[2]) {
  irv_block *arms[2];
  irv_gen_fork(g, irv_gen_condition(g, 0), true, arms);
  for (size_t i = 0; i < 2; i++)
    if (irv_as_inst(sides[i]))
      irv_inst_move(irv_as_inst(sides[i]), (irv_position){arms[i], arms[i]->last});
  return irv_gen_keep(g, irv_gen_phi_of(g, sides, arms));
}

static irv_value *join(irv_gen *g, joint kind, const irv_type *type, irv_value *left,
                       irv_value *right) {
  static const irv_opcode divisions[] = {IRV_OP_UDIV, IRV_OP_SDIV, IRV_OP_UREM, IRV_OP_SREM};
  switch (kind) {
  case COMPARE: return irv_gen_emit_compare(g, irv_gen_predicate(g, left->type), left, right);
  case DIVIDE: return irv_gen_emit_binary(g, IRV_GEN_PICK(g, divisions), left, right);
  case SHUFFLE: return irv_gen_emit_shuffle(g, type, left, right);
  case PHI: return join_in_phi(g, (irv_value *[]){left, right});
  case SELECT: {
    const bool by_lane = irv_type_is_vector(type) && irv_gen_percent(g, 60);
    const irv_type *test = by_lane ? irv_type_with_scalar(type, g->bool_type) : g->bool_type;
    return irv_gen_emit_select(g, irv_gen_value(g, test, 0), left, right);
  }
  default: return irv_gen_combine(g, left, right);
  }
}

irv_value *irv_gen_parallel(irv_gen *g, const irv_type *type, unsigned fuel) {
  const joint kind = plain_joint(g, type);
  const irv_type *side = side_type(g, kind, type);
  irv_value *left = irv_gen_value(g, side, 1 + irv_gen_below(g, fuel / 2));
  irv_value *right = irv_gen_counterpart_of(g, left);
  if (!right) return kind == COMPARE ? irv_gen_compare(g, type, 0) : left;
  return join(g, kind, type, left, right);
}

// Takes the newest value out of scope, so that only the joint uses it.
static irv_value *withhold(irv_gen *g, irv_value *value) {
  assert(IRV_LAST(g->body.scope).value == value);
  g->body.scope.count--;
  return value;
}

static irv_value *second_side(irv_gen *g, const common_step *step, joint kind, irv_value *first) {
  // A pass can undo the step on a constant, which then stands for a second side.
  if (irv_gen_percent(g, kind == PHI ? 8 : 20))
    return kind == DIVIDE ? irv_gen_divisor(g, first->type) : irv_gen_constant(g, first->type);
  irv_value *second =
      step->made_twice || irv_gen_percent(g, 12) ? step->make(g, first->type, 0) : NULL;
  return withhold(g, second ? second : irv_gen_counterpart_of(g, first));
}

irv_value *irv_gen_alike(irv_gen *g, const irv_type *type, unsigned fuel) {
  const joint kind = any_joint(g, type);
  const irv_type *side = side_type(g, kind, type);
  const common_step *step = draw_step(g, side);
  const irv_gen_features indefinite = g->features & (IRV_GEN_POISON | IRV_GEN_UNDEF);
  if (kind == DIVIDE) g->features &= ~indefinite;
  irv_value *first = step->make(g, side, fuel > 2 ? irv_gen_below(g, fuel - 1) : 0);
  irv_value *second = first ? second_side(g, step, kind, withhold(g, first)) : NULL;
  g->features |= indefinite;
  if (!first) return NULL;
  const bool swap = irv_gen_percent(g, 30);
  return join(g, kind, type, swap ? second : first, swap ? first : second);
}

irv_value *irv_gen_of_phis(irv_gen *g, const irv_type *type, unsigned fuel) {
  const joint kind = divisive_joint(g, type);
  const irv_type *side = side_type(g, kind, type);
  irv_value *incoming[2][2];
  for (size_t i = 0; i < 2; i++)
    for (size_t edge = 0; edge < 2; edge++)
      incoming[i][edge] = !irv_gen_percent(g, edge ? 25 : 70) ? irv_gen_value(g, side, 0)
                          : kind == DIVIDE                    ? irv_gen_divisor(g, side)
                                                              : irv_gen_constant(g, side);
  irv_block *arms[2];
  irv_value *condition = irv_gen_condition(g, irv_gen_share(g, &fuel) / 2);
  irv_gen_fork(g, condition, irv_gen_percent(g, 50), arms);
  irv_value *left = irv_gen_keep(g, irv_gen_phi_of(g, incoming[0], arms));
  irv_value *right = irv_gen_keep(g, irv_gen_phi_of(g, incoming[1], arms));
  // What stands between, such as a call that may not return, must keep the operation in its place.
  irv_gen_effects(g, IRV_MIN(fuel, 1));
  return join(g, kind, type, left, right);
}
