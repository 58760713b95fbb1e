#include "oracle/testing/lookahead.h"

#include "ir/core/attachment.h"
#include "ir/core/constant.h"

enum { MAX_DEPTH = 4, MAX_USES = 64 };

static void add(irv_suited_numbers *suited, uint64_t number) {
  for (size_t i = 0; i < IRV_MIN(suited->count, IRV_MAX_SUITED); i++)
    if (suited->numbers[i] == number) return;
  suited->numbers[suited->count++ % IRV_MAX_SUITED] = number;
}

static void add_constant(irv_suited_numbers *suited, const irv_value *value) {
  if (value->kind == IRV_VALUE_INT) add(suited, irv_const_low_bits(value));
}

static void add_small_numbers(irv_suited_numbers *suited) {
  for (uint64_t number = 0; number < 6; number++) add(suited, number);
}

// Looks through casts, and through the variables that unoptimised code keeps everything in.
static void look_at_uses(irv_suited_numbers *suited, const irv_value *value, unsigned depth,
                         unsigned *uses_left) {
  IRV_FOR_EACH_USE (use, value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (!*uses_left || depth == MAX_DEPTH) return;
    --*uses_left;
    const size_t index = irv_use_index(use);
    const irv_inst *variable =
        user->op.code == IRV_OP_STORE && !index ? irv_as_inst(irv_inst_operand(user, 1)) : NULL;
    if (variable && variable->op.code == IRV_OP_ALLOCA)
      look_at_uses(suited, &variable->value, depth + 1, uses_left);
    switch (user->op.code) {
    case IRV_OP_ICMP: add_constant(suited, irv_inst_operand(user, !index)); break;
    case IRV_OP_SWITCH:
      for (size_t i = 0; i < irv_switch_count(user); i++)
        add_constant(suited, irv_switch_value(user, i));
      break;
    case IRV_OP_GEP:
    case IRV_OP_SHL:
    case IRV_OP_LSHR:
    case IRV_OP_ASHR:
      if (index) add_small_numbers(suited);
      break;
    case IRV_OP_UDIV:
    case IRV_OP_SDIV:
    case IRV_OP_UREM:
    case IRV_OP_SREM: suited->is_divisor |= index == 1; break;
    case IRV_OP_LOAD:
    case IRV_OP_ZEXT:
    case IRV_OP_SEXT:
    case IRV_OP_TRUNC:
    case IRV_OP_FREEZE:
    case IRV_OP_PHI: look_at_uses(suited, &user->value, depth + 1, uses_left); break;
    default: break;
    }
  }
}

static void look_at_range(irv_suited_numbers *suited, const irv_md_node *range) {
  for (size_t i = 0; i + 1 < range->num_operands; i += 2) {
    const uint64_t low = irv_const_low_bits(irv_md_value(irv_node_operand(range, i)));
    const uint64_t high = irv_const_low_bits(irv_md_value(irv_node_operand(range, i + 1)));
    for (uint64_t n = low; n != high && n - low < IRV_MAX_SUITED; n++) add(suited, n);
    suited->is_delicate = high - low < 1 << 8;
  }
}

static irv_suited_numbers *known_of(irv_lookahead *lookahead, const irv_value *reader) {
  irv_map_entry *place = irv_map_at(&lookahead->places, reader);
  if (!place->number) {
    irv_suited_numbers suited = {0};
    const irv_md_node *range = irv_attachment_get(reader, IRV_KIND_RANGE);
    unsigned uses_left = MAX_USES;
    if (range) look_at_range(&suited, range);
    if (!suited.is_delicate && irv_type_is_int(reader->type))
      look_at_uses(&suited, reader, 0, &uses_left);
    IRV_PUSH(lookahead->known, suited);
    place->number = lookahead->known.count;
  }
  return &lookahead->known.items[place->number - 1];
}

bool irv_look_ahead(irv_lookahead *lookahead, const irv_value *reader, irv_rng *rng,
                    uint64_t *number) {
  const irv_suited_numbers *suited = known_of(lookahead, reader);
  // One that is compared first may be guarded, and its other values matter too.
  if (suited->is_divisor && (!suited->count || suited->is_delicate)) {
    *number = 1 + irv_rng_below(rng, irv_rng_percent(rng, 50) ? 8 : 127);
    return true;
  }
  if (!suited->count || !irv_rng_percent(rng, suited->is_delicate ? 95 : 40)) return false;
  *number = suited->numbers[irv_rng_below(rng, IRV_MIN(suited->count, IRV_MAX_SUITED))];
  return true;
}

void irv_learn_number(irv_lookahead *lookahead, const irv_value *reader, uint64_t number,
                      bool is_repair) {
  irv_suited_numbers *suited = known_of(lookahead, reader);
  add(suited, number);
  suited->is_delicate |= is_repair;
}

void irv_lookahead_free(irv_lookahead *lookahead) {
  irv_map_free(&lookahead->places);
  IRV_VEC_FREE(lookahead->known);
}
