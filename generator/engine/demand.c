#include "generator/engine/demand.h"

#include "generator/engine/alike.h"
#include "generator/engine/arc.h"
#include "generator/engine/arithmetic.h"
#include "generator/engine/branches.h"
#include "generator/engine/bytes.h"
#include "generator/engine/calls.h"
#include "generator/engine/chains.h"
#include "generator/engine/constants.h"
#include "generator/engine/helpers.h"
#include "generator/engine/idioms.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/library.h"
#include "generator/engine/loops.h"
#include "generator/engine/memory.h"
#include "generator/engine/pointers.h"
#include "generator/engine/tables.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"
#include "generator/engine/vectors.h"

typedef enum type_class {
  BOOL,
  INT,
  FLOAT,
  BOOLS,
  INTS,
  FLOATS,
  POINTER,
  AGGREGATE,
  NUM_CLASSES
} type_class;

// What a profile is about is drawn more often, and until the case has any of it, nearly always.
enum { FOCUS_FACTOR = 4, OWED_FACTOR = 12, TRIES = 4 };

#define F(name) IRV_GEN_##name

// clang-format off
static const struct {
  irv_gen_maker *make;
  irv_gen_features needs;
  uint8_t least_fuel;
  uint8_t weights[NUM_CLASSES];
  unsigned since;
} makers[] = {
  //                                                           i1  int  fp   vectors of   ptr agg
  {irv_gen_binary,          0,                              1, {14, 60, 45,  14, 50, 45,   0,  0}},
  {irv_gen_compare,         0,                              1, {60,  0,  0,  60,  0,  0,   0,  0}},
  {irv_gen_negation,        0,                              1, { 3,  5, 10,   3,  5, 10,   0,  0}},
  {irv_gen_select,          F(SELECTS),                     2, { 3, 18, 20,   3, 16, 18,  10,  3}},
  {irv_gen_short_circuit,   F(SELECTS),                     2, {18,  0,  0,  14,  0,  0,   0,  0}},
  {irv_gen_cast,            F(CASTS),                       1, { 4, 22, 16,   4, 20, 16,   0,  0}},
  {irv_gen_bitcast,         F(CASTS),                       1, { 0,  3,  3,   2,  8,  4,   0,  0}},
  {irv_gen_freeze,          F(FREEZES),                     1, { 8, 12,  8,   8, 10,  8,   2,  1}},
  {irv_gen_intrinsic,       F(INTRINSICS),                  1, {12, 24, 32,   8, 22, 28,   0,  0}},
  {irv_gen_idiom,           F(IDIOMS),                      2, {36, 36, 28,  26, 26, 22,   0,  0}},
  {irv_gen_variant,         F(VARIANTS),                    1, { 8,  6,  6,   6,  6,  6,   0,  0}},
  {irv_gen_chain,           0,                              2, { 0, 45, 22,   0, 28, 16,   0,  0}},
  {irv_gen_parallel,        F(VARIANTS),                    3, {22, 26, 20,  16, 34, 26,   0,  0}},
  {irv_gen_alike,           0,                              3, {10, 14, 12,   0,  0,  0,   0,  0}},
  {irv_gen_alike,           F(VECTORS),                     2, { 3,  3,  3,   9, 12, 10,   0,  0}},
  {irv_gen_alike,           F(BRANCHES),                    3, { 3,  5,  4,   0,  0,  0,   0,  0}},
  {irv_gen_of_phis,         F(BRANCHES),                    3, { 2,  3,  2,   0,  1,  1,   0,  0}},
  {irv_gen_second_use,      0,                              3, { 6, 10,  8,   6, 10,  8,   0,  0}},
  {irv_gen_test_table,      F(SELECTS),                     3, { 5,  2,  0,   0,  0,  0,   0,  0}},
  {irv_gen_switch_table,    F(BRANCHES),                    3, { 2,  5,  2,   0,  0,  0,   0,  0}},
  {irv_gen_rivals,          F(VARIANTS) | F(FLAGS),         3, { 6, 14, 12,   4, 16, 12,   0,  0}},
  {irv_gen_through_bits,    F(VECTORS) | F(CASTS),          2, { 0,  6,  0,   0,  2,  0,   0,  0}},
  {irv_gen_extract_element, F(VECTORS),                     1, { 6, 16, 16,   0,  0,  0,   0,  0}},
  {irv_gen_reduction,       F(VECTORS),                     1, { 5,  6,  4,   0,  0,  0,   0,  0}},
  {irv_gen_across_lanes,    F(VECTORS),                     3, { 6,  5,  4,   0,  0,  0,   0,  0}},
  {irv_gen_insert_element,  F(VECTORS),                     1, { 0,  0,  0,   1,  4,  4,   0,  0}},
  {irv_gen_shuffle,         F(VECTORS),                     1, { 0,  0,  0,   2,  5,  5,   0,  0}},
  {irv_gen_permutation,     F(VECTORS),                     1, { 0,  0,  0,   2,  4,  4,   0,  0}},
  {irv_gen_splat,           F(VECTORS),                     2, { 0,  0,  0,   1,  2,  2,   0,  0}},
  {irv_gen_lane_by_lane,    F(VECTORS),                     3, { 0,  0,  0,   1,  2,  2,   0,  0}},
  {irv_gen_extract_value,   F(AGGREGATES),                  2, { 0, 10, 10,   0,  3,  3,   0,  0}},
  {irv_gen_insert_value,    0,                              1, { 0,  0,  0,   0,  0,  0,   0, 20}},
  {irv_gen_load,            F(MEMORY),                      1, { 0, 36, 30,   0, 30, 30,   1,  5}},
  {irv_gen_spill,           F(MEMORY),                      3, { 1,  4,  4,   0,  4,  4,   3,  3}},
  {irv_gen_masked_load,     F(MEMORY) | F(VECTORS),         1, { 0,  0,  0,   0,  2,  2,   0,  0}},
  {irv_gen_atomic,          F(MEMORY) | F(ATOMICS),         1, { 1,  6,  2,   0,  0,  0,   0,  0}},
  {irv_gen_pointer,         F(MEMORY),                      1, { 0,  0,  0,   0,  0,  0,  20,  0}},
  {irv_gen_of_addresses,    F(ADDRESSES),                   1, {50, 16,  0,   0,  0,  0,   0,  0}},
  {irv_gen_merge,           F(BRANCHES),                    3, {16, 32, 26,   8, 20, 20,  10,  4}},
  {irv_gen_loop_result,     F(LOOPS),                       3, { 8, 50, 40,   4, 20, 20,   0,  0}},
  {irv_gen_unknown_result,  F(CALLS),                       1, { 6, 12, 10,   0,  6,  6,   8,  2}},
  {irv_gen_library_result,  F(CALLS),                       1, { 6,  8,  8,   0,  0,  0,   0,  0}},
  {irv_gen_helper_result,   F(HELPERS),                     2, {24, 40, 30,  10, 20, 20,  10, 10}},
  {irv_gen_arc_result,      F(ARC),                         1, { 0,  0,  0,   0,  0,  0,  30,  0}},
  {irv_gen_masked_division, F(VECTORS) | F(INTRINSICS),     1, { 0,  0,  0,   0,  2,  0,   0,  0},
   IRV_SINCE_MASKED_DIVISION},
  {irv_gen_from_bytes,      F(MEMORY) | F(CASTS),           2, { 0,  2,  1,   0,  1,  1,   0,  0},
   IRV_SINCE_BYTE_TYPE},
};

static const struct {
  irv_gen_action *act;
  irv_gen_features needs;
  uint8_t least_fuel;
  uint8_t weight;
  unsigned since;
} actions[] = {
  {irv_gen_store,           F(MEMORY),                      1, 30},
  {irv_gen_update,          F(MEMORY),                      3,  6},
  {irv_gen_store_run,       F(MEMORY),                      3,  4},
  {irv_gen_masked_store,    F(MEMORY) | F(VECTORS),         1,  2},
  {irv_gen_bulk,            F(MEMORY) | F(BULK),            1, 14},
  {irv_gen_fence,           F(MEMORY) | F(ATOMICS),         1,  1},
  {irv_gen_on_heap,         F(MEMORY) | F(HEAP) | F(BRANCHES), 2, 12},
  {irv_gen_assume,          F(ASSUMES),                     1, 16},
  {irv_gen_guard,           F(BRANCHES) | F(TANGLES),       2,  8},
  {irv_gen_branch_effects,  F(BRANCHES) | F(MEMORY),        3, 10},
  {irv_gen_branch_effects,  F(BRANCHES) | F(CALLS),         3,  6},
  {irv_gen_loop_effects,    F(LOOPS) | F(MEMORY),           3, 24},
  {irv_gen_loop_effects,    F(LOOPS) | F(CALLS),            3,  6},
  {irv_gen_unknown_effect,  F(CALLS),                       1, 30},
  {irv_gen_helper_effect,   F(HELPERS) | F(MEMORY),         2, 12},
  {irv_gen_arc_effect,      F(ARC),                         1, 30},
  {irv_gen_copy_bytes,      F(MEMORY),                      2,  2, IRV_SINCE_BYTE_TYPE},
};
// clang-format on

static type_class class_of(const irv_type *type) {
  if (irv_type_is_pointer(type)) return POINTER;
  if (irv_type_is_aggregate(type)) return AGGREGATE;
  const irv_type *scalar = irv_type_scalar(type);
  const type_class class_ = !irv_type_is_int(scalar) ? FLOAT : scalar->bits == 1 ? BOOL : INT;
  return scalar == type ? class_ : class_ + BOOLS;
}

static unsigned weight_here(const irv_gen *g, irv_gen_features needs, unsigned least_fuel,
                            unsigned fuel, unsigned weight) {
  if (fuel < least_fuel || !irv_gen_has(g, needs)) return 0;
  return needs & g->owed ? weight * OWED_FACTOR : needs & g->focus ? weight * FOCUS_FACTOR : weight;
}

// Returns an index drawn by weight, given the running totals of the weights.
static size_t draw_index(irv_gen *g, const unsigned *totals, size_t count) {
  const unsigned roll = irv_gen_below(g, totals[count - 1]);
  size_t index = 0;
  while (totals[index] <= roll) index++;
  return index;
}

static irv_value *make(irv_gen *g, const irv_type *type, unsigned fuel) {
  const type_class class_ = class_of(type);
  unsigned totals[IRV_COUNT_OF(makers)], total = 0;
  for (size_t i = 0; i < IRV_COUNT_OF(makers); i++)
    totals[i] = total += makers[i].since > g->llvm
                             ? 0
                             : weight_here(g, makers[i].needs, makers[i].least_fuel, fuel,
                                           makers[i].weights[class_]);
  irv_value *value = NULL;
  for (unsigned try = 0; total && !value && try < TRIES; try++) {
    const size_t chosen = draw_index(g, totals, IRV_COUNT_OF(makers));
    g->owed &= ~makers[chosen].needs;
    value = makers[chosen].make(g, type, fuel - 1);
  }
  return value;
}

static irv_value *existing(irv_gen *g, const irv_type *type) {
  if (!irv_type_is_pointer(type) && irv_gen_percent(g, g->constant_percent))
    return irv_gen_constant(g, type);
  irv_gen_slot slots[IRV_GEN_MAX_VISIBLE];
  const size_t count = irv_gen_visible(g, type, slots);
  size_t arguments = 0;
  while (arguments < count && slots[arguments].value->kind != IRV_VALUE_INST) arguments++;
  static const uint8_t fresh_percents[] = {75, 42, 20, 8};
  if (!count || irv_gen_percent(g, fresh_percents[IRV_MIN(arguments, 3)])) {
    irv_value *argument = irv_gen_add_argument(g, type).value;
    if (argument) return argument;
  }
  if (!count) return irv_gen_constant(g, type);
  // Many rewrites ask that an instruction has one use, so arguments are reused the most. In a loop
  // what matters is what changes.
  const bool argument = arguments && irv_gen_percent(g, g->body.loop_depth ? 5 : 50);
  return slots[irv_gen_below(g, argument ? arguments : count)].value;
}

irv_value *irv_gen_value(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *value = fuel ? make(g, type, fuel) : NULL;
  return value ? value : existing(g, type);
}

irv_value *irv_gen_operand(irv_gen *g, const irv_type *type, unsigned fuel,
                           unsigned constant_percent) {
  if (!fuel && irv_gen_percent(g, constant_percent)) return irv_gen_constant(g, type);
  return irv_gen_value(g, type, fuel);
}

irv_value *irv_gen_partner(irv_gen *g, irv_value *first, unsigned fuel, unsigned constant_percent) {
  irv_value *value = NULL;
  if (irv_gen_maybe(g, IRV_GEN_VARIANTS, fuel ? 30 : 6)) value = irv_gen_variant_of(g, first);
  if (value) return value;
  if (irv_gen_is_constant(first)) constant_percent /= 8;
  value = irv_gen_operand(g, first->type, fuel, constant_percent);
  for (unsigned try = 0; value == first && try < TRIES && irv_gen_percent(g, 92); try++)
    value = irv_gen_operand(g, first->type, 0, constant_percent / 2);
  return value;
}

irv_value *irv_gen_definite(irv_gen *g, const irv_type *type, unsigned fuel) {
  const irv_gen_features features = g->features;
  g->features &= ~(irv_gen_features)(IRV_GEN_POISON | IRV_GEN_UNDEF);
  const bool compared = type == g->bool_type && irv_gen_percent(g, 70);
  irv_value *value =
      compared ? irv_gen_compare(g, type, fuel ? fuel - 1 : 0) : irv_gen_value(g, type, fuel);
  g->features = features;
  return value;
}

irv_value *irv_gen_condition(irv_gen *g, unsigned fuel) {
  if (irv_gen_maybe(g, IRV_GEN_TANGLES, 2)) return irv_const_bool(g->context, irv_gen_below(g, 2));
  return irv_gen_definite(g, g->bool_type, fuel);
}

const irv_type *irv_gen_type_in_scope(irv_gen *g, irv_domain domain, const irv_type *shape) {
  irv_gen_slot slots[IRV_GEN_MAX_VISIBLE];
  const size_t count = irv_gen_visible(g, NULL, slots);
  const size_t start = irv_gen_below(g, count);
  for (size_t i = 0; i < count; i++) {
    const irv_type *type = slots[(start + i) % count].value->type;
    if (irv_domain_holds(domain, type) && irv_gen_width(type) > 1 &&
        irv_type_is_vector(type) == irv_type_is_vector(shape) &&
        irv_gen_lanes(type) == irv_gen_lanes(shape))
      return type;
  }
  return NULL;
}

void irv_gen_effects(irv_gen *g, unsigned fuel) {
  while (fuel) {
    const unsigned part = 1 + irv_gen_below(g, fuel);
    fuel -= part;
    unsigned totals[IRV_COUNT_OF(actions)], total = 0;
    for (size_t i = 0; i < IRV_COUNT_OF(actions); i++)
      totals[i] = total +=
          actions[i].since > g->llvm
              ? 0
              : weight_here(g, actions[i].needs, actions[i].least_fuel, part, actions[i].weight);
    if (!total) continue;
    const size_t chosen = draw_index(g, totals, IRV_COUNT_OF(actions));
    g->owed &= ~actions[chosen].needs;
    actions[chosen].act(g, part - 1);
  }
}

irv_value *irv_gen_sequence(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (irv_type_is_void(type)) {
    irv_gen_effects(g, fuel);
    return NULL;
  }
  const unsigned spent = (fuel * g->effect_percent + irv_gen_below(g, 100)) / 100;
  const size_t before = g->made;
  irv_gen_effects(g, spent);
  if (g->made != before) fuel -= spent;
  if (!g->made && irv_gen_maybe(g, IRV_GEN_ASSUMES, 45)) irv_gen_assume(g, 1);
  return irv_gen_operand(g, type, fuel, 30);
}
