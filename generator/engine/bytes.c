#include "generator/engine/bytes.h"

#include "generator/engine/pointers.h"
#include "generator/engine/types.h"

static irv_value *counted(irv_gen *g, irv_value *value) {
  g->made++;
  return value;
}

// Returns the byte type of a number's size, or NULL if the number does not fill whole bytes.
static const irv_type *bytes_like(irv_gen *g, const irv_type *type) {
  if (irv_gen_width(type) % 8) return NULL;
  return irv_type_byte(g->context, (uint32_t)irv_type_primitive_bits(type));
}

// Returns bytes that are read from memory, cast from a number of type `like`, or one or the other.
static irv_value *some_bytes(irv_gen *g, const irv_type *like, unsigned fuel) {
  const irv_type *bytes = bytes_like(g, like);
  if (fuel && irv_gen_maybe(g, IRV_GEN_SELECTS, 25)) {
    irv_value *condition = irv_gen_value(g, g->bool_type, fuel - 1);
    irv_value *if_true = some_bytes(g, like, 0), *if_false = some_bytes(g, like, 0);
    return counted(g, irv_build_select(g->body.at, condition, if_true, if_false));
  }
  if (irv_gen_percent(g, 25)) {
    irv_value *number = irv_gen_operand(g, like, fuel, 20);
    return counted(g, irv_build_cast(g->body.at, IRV_OP_BITCAST, 0, number, bytes));
  }
  irv_gen_effects(g, fuel);
  const irv_gen_slot from = irv_gen_address(g, like, false, 0);
  return counted(g, irv_build_load(g->body.at, bytes, from.value, from.align));
}

irv_value *irv_gen_from_bytes(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (!bytes_like(g, type)) return NULL;
  irv_value *bytes = some_bytes(g, type, fuel - 1);
  return irv_gen_keep(g, irv_build_cast(g->body.at, IRV_OP_BITCAST, 0, bytes, type));
}

void irv_gen_copy_bytes(irv_gen *g, unsigned fuel) {
  const irv_type *like = irv_gen_stored_type(g);
  if (!bytes_like(g, like)) return;
  irv_value *bytes = some_bytes(g, like, fuel - 1);
  const irv_gen_slot to = irv_gen_address(g, like, true, 0);
  irv_gen_keep(g, irv_build_store(g->body.at, bytes, to.value, to.align));
}
