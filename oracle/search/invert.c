#include "oracle/search/invert.h"

#include "oracle/interp/float_format.h"

enum {
  ATTEMPTS = 4,
  MOVES = 6,    // of one attempt: the goal's, then those that mend earlier decisions
  VISITS = 160, // of one move
  TRIALS = 12,
  MAX_TABLE_ENTRIES = 1024,
};

static uint32_t below(irv_inverter *v, size_t bound) { return irv_rng_below(v->rng, bound); }

static const irv_node *node_at(const irv_inverter *v, irv_node_id id) {
  return &v->path->nodes.items[id];
}

static void read_operands(const irv_inverter *v, const irv_node *node, uint64_t *in) {
  for (size_t i = 0; i < IRV_MAX_ARITY; i++)
    in[i] = node->in[i] ? v->values.items[node->in[i]] : node->constants[i];
}

static void set_value(irv_inverter *v, irv_node_id id, uint64_t bits) {
  if (v->values.items[id] == bits) return;
  v->values.items[id] = bits;
  v->changed.items[id] = true;
  v->first_changed = IRV_MIN(v->first_changed, id);
}

static uint64_t update(irv_inverter *v, irv_node_id id) {
  uint64_t in[IRV_MAX_ARITY];
  read_operands(v, node_at(v, id), in);
  set_value(v, id, irv_evaluate_node(v->path, node_at(v, id), in));
  return v->values.items[id];
}

// Brings the nodes up to `last` into line with the variables.
static void propagate(irv_inverter *v, irv_node_id last) {
  const bool *changed = v->changed.items;
  for (irv_node_id id = v->first_changed; id <= last; id++) {
    const irv_node *node = node_at(v, id);
    if (changed[node->in[0]] | changed[node->in[1]] | changed[node->in[2]]) update(v, id);
  }
  v->work += last >= v->first_changed ? last - v->first_changed : 0;
}

static uint64_t possible_bits(const irv_inverter *v, const irv_node *node, size_t operand) {
  return node->in[operand] ? node_at(v, node->in[operand])->possible : node->constants[operand];
}

// Returns how far from a bound to go: mostly not at all, since faults lie at the bounds.
static uint64_t distance(irv_inverter *v, unsigned trial) {
  const uint32_t way = below(v, trial ? 10 : 16);
  return way >= 9   ? 0
         : way >= 5 ? below(v, 8)
         : way >= 2 ? below(v, 80)
         : way      ? below(v, 1200)
                    : UINT64_C(1) << below(v, 34);
}

// Returns a value of one operand that gives a comparison the truth `wanted`, if any does.
static uint64_t invert_comparison(irv_inverter *v, const irv_node *node, size_t operand,
                                  uint64_t other, bool wanted, unsigned trial) {
  irv_predicate predicate = node->op->predicate;
  if (!wanted) predicate = irv_predicate_inverse(predicate);
  if (operand) predicate = irv_predicate_swapped(predicate);
  const irv_node *own = node_at(v, node->in[operand]);
  const uint64_t mask = irv_low_mask(node->op->in_bits);
  const uint64_t bias = irv_predicate_is_signed(predicate) ? mask / 2 + 1 : 0;
  const uint64_t room_below = other ^ bias, room_above = mask - room_below;
  const uint64_t step = distance(v, trial);
  switch (predicate) {
  case IRV_ICMP_EQ: return other;
  case IRV_ICMP_NE:
    if (own->pointer && !other) return v->spare_address;
    if (~own->possible & mask && below(v, 2))
      return other ^ (own->possible & (below(v, 2) ? -own->possible : irv_rng_next(v->rng)));
    return below(v, 4) ? other + 1 + step : other - 1 - step;
  case IRV_ICMP_UGT:
  case IRV_ICMP_SGT: return other + IRV_MIN(step + 1, room_above);
  case IRV_ICMP_UGE:
  case IRV_ICMP_SGE: return other + IRV_MIN(step, room_above);
  case IRV_ICMP_ULT:
  case IRV_ICMP_SLT: return other - (room_below ? step % room_below + 1 : 0);
  default: return other - (step <= room_below ? step : step % (room_below + 1));
  }
}

static uint64_t invert_product(irv_inverter *v, uint64_t wanted, uint64_t factor, uint32_t bits) {
  const int64_t product = irv_signed_of(wanted, bits), by = irv_signed_of(factor, bits);
  if (!by || by == -1) return -wanted;
  if (product % by == 0 || (by > 0 && by < 1 << 16 && below(v, 4)))
    return (uint64_t)(product / by) + (product % by && below(v, 2));
  // Newton's method gives the inverse of an odd number, modulo a power of two.
  const int zeros = __builtin_ctzll(factor);
  const uint64_t odd = factor >> zeros;
  uint64_t inverse = odd;
  for (int i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
  return (wanted >> zeros) * inverse;
}

// Tries values of one operand until the node gives `wanted`. Returns the last that it tried.
static uint64_t invert_by_trial(irv_inverter *v, const irv_node *node, size_t operand, uint64_t *in,
                                uint64_t wanted) {
  const irv_type *type = node->op->in[operand];
  const irv_float_format *from = irv_float_format_of(type),
                         *to = irv_float_format_of(node->op->out);
  const uint64_t other = in[node->op->arity > 1 ? !operand : 0], mask = irv_low_mask(type->bits);
  for (unsigned trial = 0; trial < TRIALS; trial++) {
    uint64_t guess = wanted;
    if (trial && below(v, 3))
      guess = from ? irv_choose_real(v->hints, v->rng, type)
                   : irv_choose_integer(v->hints, v->rng, type->bits);
    else if (trial)
      guess = other + below(v, 3) - 1;
    else if (from && to)
      guess = irv_float_from_double(from, irv_float_to_double(to, wanted));
    else if (from)
      guess = irv_float_from_double(from, (double)irv_signed_of(wanted, node->width));
    in[operand] = guess & mask;
    if (irv_evaluate_node(v->path, node, in) == wanted) break;
  }
  return in[operand];
}

// Returns the value of one operand that makes an operation give `wanted`, or comes near it. Bits
// that the result does not depend on are kept.
static uint64_t invert_operation(irv_inverter *v, const irv_node *node, size_t operand,
                                 uint64_t wanted, unsigned trial) {
  uint64_t in[IRV_MAX_ARITY];
  read_operands(v, node, in);
  const irv_scalar_op *op = node->op;
  const uint32_t bits = op->in_bits, shift = (uint32_t)(in[1] % bits);
  const uint64_t own = in[operand], other = in[!operand], mask = irv_low_mask(node->width);
  const bool are_disjoint = !(possible_bits(v, node, 0) & possible_bits(v, node, 1));
  const uint64_t extended = (uint64_t)irv_signed_of(wanted, node->width);
  switch (op->part || operand > 1 ? IRV_OP_RET : op->code) {
  case IRV_OP_ICMP: return invert_comparison(v, node, operand, other, wanted, trial);
  case IRV_CALLING(SADD_WITH_OVERFLOW):
  case IRV_CALLING(UADD_WITH_OVERFLOW):
  case IRV_CALLING(UADD_SAT):
  case IRV_OP_ADD: return are_disjoint ? wanted & possible_bits(v, node, operand) : wanted - other;
  case IRV_CALLING(SSUB_WITH_OVERFLOW):
  case IRV_CALLING(USUB_WITH_OVERFLOW):
  case IRV_CALLING(USUB_SAT):
  case IRV_OP_SUB: return operand ? other - wanted : wanted + other;
  case IRV_CALLING(SMUL_WITH_OVERFLOW):
  case IRV_CALLING(UMUL_WITH_OVERFLOW):
  case IRV_OP_MUL: return other ? invert_product(v, wanted, other, bits) : 1;
  case IRV_OP_XOR: return are_disjoint ? wanted & possible_bits(v, node, operand) : wanted ^ other;
  case IRV_OP_OR: return wanted & (own | ~other) & possible_bits(v, node, operand);
  case IRV_OP_AND: return (own & ~other) | wanted;
  case IRV_OP_ZEXT:
  case IRV_OP_SEXT: return wanted;
  case IRV_OP_TRUNC:
    return own & ~mask && ~own & ~mask & irv_low_mask(bits) ? (own & ~mask) | wanted
           : below(v, 3)                                    ? wanted
                                                            : extended;
  case IRV_CALLING(CTLZ): return wanted < bits ? (own | ~(mask / 2)) >> wanted & mask >> wanted : 0;
  case IRV_CALLING(CTTZ): return wanted < bits ? (own | 1) << wanted : 0;
  case IRV_CALLING(BSWAP):
  case IRV_CALLING(BITREVERSE): return irv_evaluate_node(v->path, node, (uint64_t[]){wanted, 0, 0});
  default: break;
  }
  switch (op->part || operand ? IRV_OP_RET : op->code) {
  case IRV_OP_SHL:
    return op->flags & IRV_FLAG_NSW ? (uint64_t)((int64_t)extended >> shift)
                                    : wanted >> shift | (own & ~(mask >> shift));
  case IRV_OP_LSHR:
  case IRV_OP_ASHR: return wanted << shift | (own & irv_low_mask(shift));
  case IRV_OP_UDIV:
  case IRV_OP_SDIV: return wanted * other + (other && !op->flags ? own % other : 0);
  case IRV_OP_UREM:
  case IRV_OP_SREM: return other ? own - own % other + wanted : wanted;
  case IRV_CALLING(FSHL):
  case IRV_CALLING(FSHR):
    if (node->in[0] != node->in[1]) break;
    return irv_evaluate_node(v->path, node, (uint64_t[]){wanted, wanted, bits - in[2] % bits});
  default: break;
  }
  return invert_by_trial(v, node, operand, in, wanted);
}

// Ranks an operand as the one to change. A later variable has fewer decisions that depend on it,
// and moving a pointer that has been followed changes all that was read through it.
static uint64_t appeal(const irv_inverter *v, irv_node_id id) {
  const irv_node *node = node_at(v, id);
  if (!id) return 0;
  if (!node->pointer) return UINT64_C(1) << 32 | node->newest;
  if (v->moves_pointers) return UINT64_C(2) << 32;
  const bool is_followed = v->path->variables.items[node->pointer - 1].is_followed;
  return (uint64_t)(!is_followed || node->has_number) << 32 | (node->newest + 1);
}

static uint64_t push(irv_inverter *v, irv_node_id id, uint64_t wanted);

static void push_operation(irv_inverter *v, irv_node_id id, uint64_t wanted) {
  const irv_node *node = node_at(v, id);
  const bool is_address = node->pointer;
  size_t first = appeal(v, node->in[1]) > appeal(v, node->in[0]);
  if (is_address && node->in[1]) first = !v->moves_pointers;
  if (node->in[0] && node->in[1] && !below(v, is_address ? 12 : 5)) first = !first;
  const unsigned trials = node->op->code == IRV_OP_ICMP ? 3 : 1;
  for (unsigned i = 0; i < 2 * trials; i++) {
    const size_t operand = i < trials ? first : !first;
    if (!node->in[operand]) continue;
    push(v, node->in[operand], invert_operation(v, node, operand, wanted, i % trials));
    if (update(v, id) == wanted) return;
  }
}

static void push_select(irv_inverter *v, irv_node_id id, uint64_t wanted) {
  const irv_node *node = node_at(v, id);
  for (unsigned trial = 0; trial < 2 && update(v, id) != wanted; trial++) {
    uint64_t in[IRV_MAX_ARITY];
    read_operands(v, node, in);
    const size_t taken = in[0] ? 1 : 2, other = 3 - taken;
    const bool switches = node->in[0] && (in[other] == wanted || !node->in[taken] || !below(v, 4));
    if (switches) push(v, node->in[0], !in[0]);
    if (node->in[switches ? other : taken]) push(v, node->in[switches ? other : taken], wanted);
  }
}

static void push_lookup(irv_inverter *v, irv_node_id id, uint64_t wanted) {
  const irv_node *node = node_at(v, id);
  const uint64_t size = node->width / 8U, start = node->table->address;
  const uint64_t first = start + (v->values.items[node->in[0]] - start) % size;
  const uint64_t count = IRV_MIN(node->table->size / size, MAX_TABLE_ENTRIES);
  uint64_t best = 0;
  int least = INT32_MAX;
  // Often only some bits of an entry matter, and no entry has just the others that this one had.
  const uint64_t to_change = wanted ^ v->values.items[id];
  for (uint64_t i = 0, offset = below(v, count); i < count && least; i++) {
    const uint64_t address = first + (i + offset) % count * size;
    const uint64_t miss = irv_evaluate_node(v->path, node, &address) ^ wanted;
    const int cost = 4 * __builtin_popcountll(miss & to_change) + __builtin_popcountll(miss);
    if (cost >= least) continue;
    least = cost;
    best = address;
  }
  v->work += count;
  push(v, node->in[0], best);
}

static void push_opaque(irv_inverter *v, irv_node_id id) {
  const irv_node *node = node_at(v, id);
  const irv_node_id operand = node->in[below(v, node->in[2] ? 3 : node->in[1] ? 2 : 1)];
  const uint64_t old = v->values.items[operand];
  // A table's entries are near this one.
  const uint64_t nearby = old + node->width / 8U * ((uint64_t)below(v, 33) - 16);
  push(v, operand,
       node->table ? nearby : irv_choose_integer(v->hints, v->rng, node_at(v, operand)->width));
  v->has_guessed = true;
}

// Changes variables so that a node comes as near to `wanted` as it readily can. Returns its value.
static uint64_t push(irv_inverter *v, irv_node_id id, uint64_t wanted) {
  const irv_node *node = node_at(v, id);
  wanted &= irv_low_mask(node->width);
  if (v->values.items[id] == wanted || !v->visits_left) return v->values.items[id];
  v->visits_left--;
  v->work += 4;
  switch (node->form) {
  case IRV_FORM_OF_VARIABLE:
    if (!v->changed.items[id]) IRV_PUSH(v->assigned, id);
    set_value(v, id, wanted);
    return wanted;
  case IRV_FORM_OF_OPERATION: push_operation(v, id, wanted); break;
  case IRV_FORM_OF_SELECT: push_select(v, id, wanted); break;
  case IRV_FORM_OF_LOOKUP: push_lookup(v, id, wanted); break;
  case IRV_FORM_OF_OPAQUE: push_opaque(v, id); break;
  }
  return update(v, id);
}

static bool holds(const irv_inverter *v, irv_node_id id, uint64_t low, uint64_t span) {
  return v->values.items[id] - low <= span;
}

// Returns the first of `count` decisions that no longer holds, or `count`.
static size_t first_broken(irv_inverter *v, size_t count) {
  const irv_decision *decisions = v->path->decisions.items;
  size_t i = 0;
  while (i < count && (!v->changed.items[decisions[i].node] ||
                       holds(v, decisions[i].node, decisions[i].low, decisions[i].span)))
    i++;
  v->work += i / 4;
  return i;
}

// Working backwards fails where a variable is used twice. If the goal is linear in the one that was
// last changed, its two values so far give the slope.
static void interpolate(irv_inverter *v, const irv_goal *goal, irv_node_id last) {
  const irv_node_id id = IRV_LAST(v->assigned);
  const irv_node *node = node_at(v, goal->node);
  const uint64_t x = v->values.items[id], y = v->values.items[goal->node];
  if (node->width < 8 || v->has_guessed) return;
  set_value(v, id, (x + 1) & node_at(v, id)->possible);
  propagate(v, goal->node);
  const uint64_t slope = v->values.items[goal->node] - y;
  const uint64_t step =
      slope ? invert_product(v, goal->low + goal->offset - y, slope, node->width) : 0;
  set_value(v, id, (x + step) & node_at(v, id)->possible);
  propagate(v, last);
}

// Makes one attempt from the run's own values. Returns 0 if it misses the goal, and otherwise one
// more than the number of decisions that it keeps.
static size_t attempt(irv_inverter *v, const irv_goal *goal, irv_node_id last) {
  for (irv_node_id id = v->first_changed; id <= last; id++) {
    v->values.items[id] = node_at(v, id)->bits;
    v->changed.items[id] = false;
  }
  v->first_changed = last + 1;
  v->assigned.count = 0;
  v->has_guessed = false;
  size_t kept = 0;
  bool is_met = false;
  for (unsigned move = 0; move < MOVES && !(is_met && kept == goal->decisions_kept); move++) {
    const irv_decision *broken = is_met ? &v->path->decisions.items[kept] : NULL;
    v->visits_left = VISITS;
    v->moves_pointers = goal->moves_pointers && !broken;
    if (broken)
      push(v, broken->node, node_at(v, broken->node)->bits);
    else
      push(v, goal->node, goal->low + goal->offset);
    propagate(v, last);
    if (!broken && v->assigned.count && !holds(v, goal->node, goal->low, goal->span))
      interpolate(v, goal, last);
    is_met = v->assigned.count && (v->has_guessed || holds(v, goal->node, goal->low, goal->span));
    kept = first_broken(v, goal->decisions_kept);
    if (!v->assigned.count) break;
  }
  return is_met ? kept + 1 : 0;
}

// As attempt(), but makes only the goal's move, whatever that breaks.
static size_t attempt_goal_alone(irv_inverter *v, const irv_goal *goal, irv_node_id last) {
  irv_goal alone = *goal;
  alone.decisions_kept = 0;
  return attempt(v, &alone, last) ? first_broken(v, goal->decisions_kept) + 1 : 0;
}

irv_inversion irv_invert(irv_inverter *inverter, irv_goal goal, irv_assignments *out) {
  if (!goal.node) return IRV_NOT_INVERTED;
  irv_node_id last = goal.node;
  for (size_t i = 0; i < goal.decisions_kept; i++)
    last = IRV_MAX(last, inverter->path->decisions.items[i].node);
  IRV_RESERVE(inverter->values, last + 1U);
  IRV_RESERVE(inverter->changed, last + 1U);
  inverter->first_changed = 0;
  inverter->work += last / 4;
  const size_t start = out->count;
  size_t best = 0;
  for (unsigned i = 0; i <= ATTEMPTS && best <= goal.decisions_kept; i++) {
    const size_t score =
        i < ATTEMPTS ? attempt(inverter, &goal, last) : attempt_goal_alone(inverter, &goal, last);
    if (score <= best) continue;
    best = score;
    out->count = start;
    for (size_t k = 0; k < inverter->assigned.count; k++) {
      const irv_node_id id = inverter->assigned.items[k];
      IRV_PUSH(*out,
               (irv_assignment){inverter->path->variables.items[node_at(inverter, id)->newest],
                                inverter->values.items[id]});
    }
  }
  return !best                        ? IRV_NOT_INVERTED
         : best > goal.decisions_kept ? IRV_INVERTED
                                      : IRV_INVERTED_IN_PART;
}

void irv_inverter_free(irv_inverter *inverter) {
  IRV_VEC_FREE(inverter->values);
  IRV_VEC_FREE(inverter->changed);
  IRV_VEC_FREE(inverter->assigned);
}
