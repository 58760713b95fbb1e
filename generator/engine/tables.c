#include "generator/engine/tables.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/types.h"

enum { MAX_ROWS = 8, LEAST_KEY_BITS = 3 };

typedef struct table {
  irv_value *key; // what is looked up
  uint32_t count;
  bool complete; // the key is always that of some row
  irv_value *keys[MAX_ROWS];
  irv_value *values[MAX_ROWS];
} table;

static bool has_key(const table *t, const irv_value *key) {
  for (uint32_t i = 0; i < t->count; i++)
    if (t->keys[i] == key) return true;
  return false;
}

// The keys are evenly spaced, but for holes. They start at zero, or where they may wrap round.
static void draw_keys(irv_gen *g, table *t, uint32_t rows, unsigned fuel) {
  const irv_type *type = irv_gen_int_type(g);
  if (type->bits < LEAST_KEY_BITS) type = irv_type_int(g->context, LEAST_KEY_BITS);
  t->key = irv_gen_definite(g, type, fuel);
  t->complete = !(rows & (rows - 1)) && irv_gen_percent(g, 35);
  if (t->complete) t->key = irv_gen_emit_by(g, IRV_OP_AND, 0, t->key, rows - 1);
  irv_gen_bits next = 0, step = 1;
  if (!t->complete && irv_gen_percent(g, 60)) {
    next = irv_gen_bits_of(irv_gen_divisor(g, type));
    next -= irv_gen_below(g, rows);
  }
  if (!t->complete && irv_gen_percent(g, 25)) step = 2U << irv_gen_below(g, 3);
  const unsigned hole_percent = !t->complete && irv_gen_percent(g, 40) ? 30 : 0;
  for (uint32_t i = 0; i < rows; i++, next += step) {
    if (irv_gen_percent(g, hole_percent)) next += step;
    irv_value *key = irv_gen_exactly(type, next);
    if (!has_key(t, key)) t->keys[t->count++] = irv_gen_remember(g, key);
  }
}

// The values lie on a line, perhaps but for one; or are two, or any.
static void draw_values(irv_gen *g, table *t, const irv_type *type) {
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 45 && irv_type_is_int(type) && type->bits > 1) {
    const irv_gen_bits start = irv_gen_bits_of(irv_gen_divisor(g, type));
    const irv_gen_bits slope = roll < 15 ? 1 : irv_gen_bits_of(irv_gen_divisor(g, type));
    for (uint32_t i = 0; i < t->count; i++)
      t->values[i] = irv_gen_exactly(
          type, start + slope * (irv_gen_bits_of(t->keys[i]) - irv_gen_bits_of(t->keys[0])));
    irv_value **odd = &t->values[irv_gen_below(g, t->count)];
    if (irv_gen_percent(g, 25)) *odd = irv_gen_constant(g, type);
    return;
  }
  const uint32_t different = roll < 70 ? 1 + irv_gen_below(g, 2) : t->count;
  for (uint32_t i = 0; i < t->count; i++)
    t->values[i] =
        i < different ? irv_gen_constant(g, type) : t->values[irv_gen_below(g, different)];
}

// Writes a block that hands `value` to the phi, and returns it.
static irv_block *add_arm(irv_gen *g, irv_inst *phi, irv_value *value) {
  irv_block *arm = irv_block_create(g->context);
  irv_gen_enter(g, arm);
  irv_gen_keep(g, irv_build_br(g->body.at, phi->block));
  irv_phi_add(phi, value, arm);
  return arm;
}

irv_value *irv_gen_switch_table(irv_gen *g, const irv_type *type, unsigned fuel) {
  table t = {0};
  const uint32_t rows = 2 + irv_gen_below(g, IRV_MIN(fuel + 2, MAX_ROWS - 1));
  draw_keys(g, &t, rows, irv_gen_below(g, 2));
  draw_values(g, &t, type);
  irv_value *otherwise = irv_gen_operand(g, type, 0, 80);
  const irv_position head = g->body.at;
  irv_block *end = irv_block_create(g->context), *arms[MAX_ROWS];
  irv_inst *phi = irv_as_inst(irv_build_phi(irv_at_end(end), type));
  for (uint32_t i = 0; i < t.count; i++) {
    uint32_t first = 0;
    while (t.values[first] != t.values[i]) first++;
    arms[i] = first < i ? arms[first] : add_arm(g, phi, t.values[i]);
  }
  irv_block *fallback = end;
  if (irv_gen_percent(g, t.complete ? 60 : g->careful || g->body.loop_depth ? 0 : 5)) {
    irv_gen_enter(g, fallback = irv_block_create(g->context));
    irv_gen_keep(g, irv_build_unreachable(g->body.at));
  } else {
    irv_phi_add(phi, otherwise, head.block);
  }
  irv_inst *choice = irv_as_inst(irv_gen_keep(g, irv_build_switch(head, t.key, fallback)));
  for (uint32_t i = 0; i < t.count; i++) irv_switch_add(choice, t.keys[i], arms[i]);
  irv_gen_enter(g, end);
  return irv_gen_keep(g, &phi->value);
}

irv_value *irv_gen_test_table(irv_gen *g, const irv_type *type, unsigned fuel) {
  table t = {0};
  draw_keys(g, &t, 2 + irv_gen_below(g, IRV_MIN(fuel / 2 + 1, 3)), 0);
  draw_values(g, &t, type);
  const bool is_set = irv_type_is_bool(type), short_circuits = irv_gen_percent(g, 40);
  irv_value *result = is_set ? NULL : irv_gen_operand(g, type, 0, 70);
  for (uint32_t i = 0; i < t.count; i++) {
    const irv_predicate predicate =
        irv_gen_percent(g, 88) ? IRV_ICMP_EQ : irv_gen_predicate(g, t.key->type);
    irv_value *test = irv_gen_emit_compare(g, predicate, t.key, t.keys[i]);
    result = !result          ? test
             : !is_set        ? irv_gen_emit_select(g, test, t.values[i], result)
             : short_circuits ? irv_gen_emit_select(g, result, irv_const_all_ones(type), test)
                              : irv_gen_emit_binary(g, IRV_OP_OR, result, test);
  }
  return result;
}
