// Bitwise operations and if-then-else.
#include "oracle/term/graph.h"

#include "oracle/term/walk.h"

// A mask with more runs of equal bits than this stays a mask, and is not cut into slices.
enum { MAX_MASK_RUNS = 7 };

irv_term irv_bv_not(irv_term a) {
  if (a->op == IRV_TERM_NOT) return a->args[0];
  if (a->op == IRV_TERM_ITE && irv_term_is_const(a->args[1]) && irv_term_is_const(a->args[2]))
    return irv_bv_ite(a->args[0], irv_bv_not(a->args[1]), irv_bv_not(a->args[2]));
  if (a->op != IRV_TERM_CONCAT) return irv_term_make(IRV_TERM_NOT, a->width, 0, &a, 1);
  irv_term_list parts = {0};
  for (size_t i = 0; i < a->count; i++) IRV_PUSH(parts, irv_bv_not(a->args[i]));
  const irv_term result = irv_term_make(IRV_TERM_CONCAT, a->width, 0, parts.items, parts.count);
  IRV_VEC_FREE(parts);
  return result;
}

// The operands of an AND or XOR being built: a constant, and the others in order of id.
typedef struct operands {
  irv_term_op op;
  irv_term constant;
  size_t count;
  irv_term items[2 * IRV_TERM_MAX_FLAT + 2];
} operands;

static void remove_at(operands *set, size_t index) {
  set->count--;
  for (size_t i = index; i < set->count; i++) set->items[i] = set->items[i + 1];
}

static void insert(operands *set, irv_term t) {
  if (irv_term_is_const(t)) {
    set->constant = irv_term_make2(set->op, t->width, set->constant, t);
    return;
  }
  size_t at = 0;
  while (at < set->count && set->items[at]->id < t->id) at++;
  if (at < set->count && set->items[at] == t) {
    if (set->op == IRV_TERM_XOR) remove_at(set, at);
    return;
  }
  for (size_t i = set->count++; i > at; i--) set->items[i] = set->items[i - 1];
  set->items[at] = t;
}

static void insert_flattened(operands *set, irv_term t) {
  if (t->op != set->op || t->count > IRV_TERM_MAX_FLAT)
    insert(set, t);
  else
    for (size_t i = 0; i < t->count; i++) insert(set, t->args[i]);
}

// Returns the operation on the set's items, and on `constant` unless that is NULL.
static irv_term combine(const operands *set, irv_term constant) {
  irv_term args[IRV_COUNT_OF(set->items) + 1];
  size_t count = 0;
  if (constant) args[count++] = constant;
  for (size_t i = 0; i < set->count; i++) args[count++] = set->items[i];
  assert(count > 0);
  return count == 1 ? args[0] : irv_term_make(set->op, args[0]->width, 0, args, count);
}

// Says whether the conjunction of `a` alone has no bit outside `b`, by their shapes.
static bool is_within(irv_term a, irv_term b) {
  if (a == b) return true;
  const irv_term x = irv_term_strip_not(a);
  const irv_term y = irv_term_strip_not(b);
  if (x != a || y == b || x->width != 1 || x->count != 2 || y->count != 2) return false;
  // Of x < y, x == y and x > y, one excludes the others. So does one value another.
  const bool straight = x->args[0] == y->args[0] && x->args[1] == y->args[1];
  const bool crossed = x->args[0] == y->args[1] && x->args[1] == y->args[0];
  const bool x_orders = x->op == IRV_TERM_ULT || x->op == IRV_TERM_SLT;
  const bool y_orders = y->op == IRV_TERM_ULT || y->op == IRV_TERM_SLT;
  if (x_orders && x->op == y->op) return crossed;
  if ((x_orders && y->op == IRV_TERM_EQ) || (y_orders && x->op == IRV_TERM_EQ))
    return straight || crossed;
  return x->op == IRV_TERM_EQ && y->op == IRV_TERM_EQ && x != y && x->args[1] == y->args[1] &&
         irv_term_is_const(x->args[0]) && irv_term_is_const(y->args[0]);
}

// Says whether an item other than number `skip` is within `t`.
static bool entails(const operands *set, size_t skip, irv_term t) {
  for (size_t i = 0; i < set->count; i++)
    if (i != skip && is_within(set->items[i], t)) return true;
  return false;
}

// Returns item `index` of a conjunction, simplified given that the other items hold.
static irv_term in_context(const operands *set, size_t index) {
  const irv_term t = set->items[index];
  if (entails(set, index, t)) return irv_term_like(t, -1);
  if ((t->op == IRV_TERM_NOT || t->op == IRV_TERM_EQ || t->op == IRV_TERM_ULT ||
       t->op == IRV_TERM_SLT) &&
      entails(set, index, irv_bv_not(t)))
    return irv_term_like(t, 0);
  const irv_term inner = irv_term_strip_not(t);
  if (inner == t || inner->op != IRV_TERM_AND || inner->count > IRV_TERM_MAX_FLAT) return t;
  operands rest = {.op = IRV_TERM_AND};
  for (size_t i = 0; i < inner->count; i++) {
    if (entails(set, index, irv_bv_not(inner->args[i]))) return irv_term_like(t, -1);
    if (!entails(set, index, inner->args[i])) rest.items[rest.count++] = inner->args[i];
  }
  if (rest.count == inner->count) return t;
  return rest.count ? irv_bv_not(combine(&rest, NULL)) : irv_term_like(t, 0);
}

// Returns a & mask as slices of `a` between zeros, or NULL if there would be too many.
static irv_term slice_by_mask(irv_term a, irv_term mask) {
  mpz_t bits;
  irv_term_mpz(mask, bits);
  uint32_t edges[MAX_MASK_RUNS + 1] = {0};
  size_t runs = 0;
  for (; edges[runs] < a->width; runs++) {
    if (runs == MAX_MASK_RUNS) return NULL;
    const uint32_t at = edges[runs];
    const mp_bitcnt_t end = mpz_tstbit(bits, at) ? mpz_scan0(bits, at) : mpz_scan1(bits, at);
    edges[runs + 1] = (uint32_t)IRV_MIN(end, a->width);
  }
  irv_term parts[MAX_MASK_RUNS];
  for (size_t i = 0; i < runs; i++) {
    const uint32_t width = edges[i + 1] - edges[i];
    parts[runs - 1 - i] = mpz_tstbit(bits, edges[i]) ? irv_bv_extract(a, edges[i], width)
                                                     : irv_bv_uint(a->graph, width, 0);
  }
  return irv_bv_join(parts, runs);
}

// Applies `build` to each part of the concatenation `a` and the same bits of `b`.
static irv_term by_parts(irv_term_binary *build, irv_term a, irv_term b) {
  irv_term_list parts = {0};
  uint32_t low = a->width;
  for (size_t i = 0; i < a->count; i++) {
    low -= a->args[i]->width;
    IRV_PUSH(parts, build(a->args[i], irv_bv_extract(b, low, a->args[i]->width)));
  }
  const irv_term result = irv_bv_join(parts.items, parts.count);
  IRV_VEC_FREE(parts);
  return result;
}

static bool has_zero_part(irv_term t) {
  for (size_t i = 0; t->op == IRV_TERM_CONCAT && i < t->count; i++)
    if (irv_term_is_zero(t->args[i])) return true;
  return false;
}

static bool is_in_parts(irv_term t) { return t->op == IRV_TERM_CONCAT || irv_term_is_const(t); }

// The rules of a & b that look at `a` first. Returns NULL if none applies.
static irv_term and_one_way(irv_term a, irv_term b) {
  if (irv_term_is_zero(a)) return a;
  if (irv_term_is_ones(a)) return b;
  if (a->width == 1) return NULL;
  if (a->width <= 64 && (a->ones | b->zeros) == irv_term_mask(a->width)) return b;
  if (!irv_term_enter(a)) return NULL;
  irv_term result = NULL;
  if (irv_term_strip_not(a)->op == IRV_TERM_REPEAT)
    result = irv_bv_ite(irv_bv_sign(a), b, irv_term_like(a, 0));
  else if (a->op == IRV_TERM_CONCAT && (is_in_parts(b) || has_zero_part(a)))
    result = by_parts(irv_bv_and, a, b);
  else if (irv_term_is_const(a))
    result = slice_by_mask(b, a);
  irv_term_leave(a);
  return result;
}

irv_term irv_bv_and(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (a == b) return a;
  if (irv_term_is_const(a) && irv_term_is_const(b))
    return irv_term_make2(IRV_TERM_AND, a->width, a, b);
  irv_term result = irv_term_lift_choice(irv_bv_and, a, b);
  if (!result) result = and_one_way(a->id < b->id ? a : b, a->id < b->id ? b : a);
  if (!result) result = and_one_way(a->id < b->id ? b : a, a->id < b->id ? a : b);
  if (result) return result;

  operands set = {.op = IRV_TERM_AND, .constant = irv_term_like(a, -1)};
  insert_flattened(&set, a);
  insert_flattened(&set, b);
  for (size_t i = set.count; i--;) {
    const irv_term simpler = in_context(&set, i);
    if (simpler == set.items[i]) continue;
    if (irv_term_is_zero(simpler)) return simpler;
    if (irv_term_is_ones(simpler))
      remove_at(&set, i);
    else if (irv_term_enter(a)) {
      remove_at(&set, i);
      return irv_term_leave(irv_bv_and(combine(&set, set.count ? NULL : set.constant),
                                       irv_bv_and(set.constant, simpler)));
    }
  }
  return combine(&set, set.count && irv_term_is_ones(set.constant) ? NULL : set.constant);
}

irv_term irv_bv_or(irv_term a, irv_term b) {
  const irv_term not_a = irv_bv_not(a);
  return irv_bv_not(irv_bv_and(not_a, irv_bv_not(b)));
}

irv_term irv_bv_implies(irv_term a, irv_term b) { return irv_bv_not(irv_bv_and(a, irv_bv_not(b))); }

irv_term irv_bv_xor(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (irv_term_is_const(b) && irv_term_is_const(a))
    return irv_term_make2(IRV_TERM_XOR, a->width, a, b);
  const irv_term lifted = irv_term_lift_choice(irv_bv_xor, a, b);
  if (lifted) return lifted;
  if (is_in_parts(a) && is_in_parts(b) && irv_term_enter(a))
    return irv_term_leave(a->op == IRV_TERM_CONCAT ? by_parts(irv_bv_xor, a, b)
                                                   : by_parts(irv_bv_xor, b, a));
  operands set = {.op = IRV_TERM_XOR, .constant = irv_term_like(a, 0)};
  insert_flattened(&set, irv_term_strip_not(a));
  insert_flattened(&set, irv_term_strip_not(b));
  if ((a->op == IRV_TERM_NOT) != (b->op == IRV_TERM_NOT)) set.constant = irv_bv_not(set.constant);
  if (!set.count) return set.constant;
  // The constant is kept even, so that a term and its complement share a node.
  const bool inverted = set.constant->ones & 1;
  const irv_term constant = inverted ? irv_bv_not(set.constant) : set.constant;
  irv_term result = NULL;
  if (irv_term_log2(constant) == a->width - 1 && irv_term_enter(a))
    result = irv_term_leave(irv_bv_add(combine(&set, NULL), constant));
  else
    result = combine(&set, irv_term_is_zero(constant) ? NULL : constant);
  return inverted ? irv_bv_not(result) : result;
}

bool irv_term_as_choice(irv_term t, irv_term_choice *choice) {
  if (t->op == IRV_TERM_ITE && irv_term_is_const(t->args[1]) && irv_term_is_const(t->args[2]))
    *choice = (irv_term_choice){t->args[0], t->args[1], t->args[2]};
  else if (irv_term_strip_not(t)->op == IRV_TERM_REPEAT)
    *choice = (irv_term_choice){irv_bv_sign(t), irv_term_like(t, -1), irv_term_like(t, 0)};
  else if (t->op == IRV_TERM_CONCAT && t->count == 2 && t->args[1]->width == 1 &&
           irv_term_is_zero(t->args[0]))
    *choice = (irv_term_choice){t->args[1], irv_term_like(t, 1), irv_term_like(t, 0)};
  else
    return false;
  return true;
}

irv_term irv_term_lift_choice(irv_term_binary *build, irv_term a, irv_term b) {
  const bool on_left = irv_term_is_const(b);
  irv_term_choice choice;
  if (on_left == irv_term_is_const(a) || !irv_term_as_choice(on_left ? a : b, &choice)) return NULL;
  const irv_term then = on_left ? build(choice.then, b) : build(a, choice.then);
  const irv_term otherwise = on_left ? build(choice.otherwise, b) : build(a, choice.otherwise);
  return irv_bv_ite(choice.condition, then, otherwise);
}

irv_term irv_term_lift_arm(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                           size_t count) {
  enum { MAX_OPERANDS = 3 };
  irv_term condition = NULL;
  irv_term arms[2][MAX_OPERANDS];
  bool constant[2] = {true, true};
  for (size_t i = 0; i < count; i++) {
    const bool chooses =
        args[i]->op == IRV_TERM_ITE && (!condition || args[i]->args[0] == condition);
    if (i == MAX_OPERANDS || (!chooses && !irv_term_is_const(args[i]))) return NULL;
    if (chooses) condition = args[i]->args[0];
    for (size_t side = 0; side < 2; side++) {
      arms[side][i] = chooses ? args[i]->args[1 + side] : args[i];
      constant[side] &= irv_term_is_const(arms[side][i]);
    }
  }
  if (!condition || (!constant[0] && !constant[1]) || !irv_term_enter(condition)) return NULL;
  const irv_term then = irv_term_build(op, width, param, arms[0], count);
  return irv_term_leave(
      irv_bv_ite(condition, then, irv_term_build(op, width, param, arms[1], count)));
}

// Says whether `condition`, which is no NOT, being `truth` makes `other` true.
static bool decides(irv_term condition, bool truth, irv_term other) {
  if (!truth) return irv_term_strip_not(other) == condition && other != condition;
  if (is_within(condition, other)) return true;
  for (size_t i = 0; condition->op == IRV_TERM_AND && i < condition->count; i++)
    if (is_within(condition->args[i], other)) return true;
  return false;
}

// Returns the arm of an if-then-else without the inner tests that its condition decides.
static irv_term arm_given(irv_term condition, bool truth, irv_term arm) {
  while (arm->op == IRV_TERM_ITE) {
    if (decides(condition, truth, arm->args[0]))
      arm = arm->args[1];
    else if (decides(condition, truth, irv_bv_not(arm->args[0])))
      arm = arm->args[2];
    else
      break;
  }
  return irv_term_strip_not(arm) == condition ? irv_bv_bool(arm->graph, truth == (arm == condition))
                                              : arm;
}

// The forms without an if-then-else. Returns NULL if there is none.
static irv_term ite_as_logic(irv_term c, irv_term a, irv_term b) {
  if (a->width == 1) {
    if (irv_term_is_const(a)) return a->ones ? irv_bv_or(c, b) : irv_bv_and(irv_bv_not(c), b);
    if (irv_term_is_const(b)) return b->ones ? irv_bv_implies(c, a) : irv_bv_and(c, a);
    return irv_term_strip_not(a) == irv_term_strip_not(b) ? irv_bv_xor(c, b) : NULL;
  }
  if (!irv_term_is_zero(a) && !irv_term_is_zero(b)) return NULL;
  const irv_term set = irv_term_is_zero(a) ? b : a;
  if (!irv_term_is_ones(set) && irv_term_log2(set) != 0) return NULL;
  return irv_bv_resize(set == a ? c : irv_bv_not(c), a->width, irv_term_is_ones(set));
}

irv_term irv_bv_ite(irv_term condition, irv_term then, irv_term otherwise) {
  assert(condition->width == 1 && then->width == otherwise->width);
  if (irv_term_is_const(condition)) return condition->ones ? then : otherwise;
  const irv_term c = irv_term_strip_not(condition);
  const irv_term a = arm_given(c, true, c == condition ? then : otherwise);
  const irv_term b = arm_given(c, false, c == condition ? otherwise : then);
  if (a == b) return a;
  if (c->op == IRV_TERM_EQ &&
      ((c->args[0] == a && c->args[1] == b) || (c->args[0] == b && c->args[1] == a)))
    return b;
  const irv_term logic = ite_as_logic(c, a, b);
  if (logic) return logic;
  if (a->op == IRV_TERM_NOT && (b->op == IRV_TERM_NOT || irv_term_is_const(b)) && irv_term_enter(a))
    return irv_term_leave(irv_bv_not(irv_bv_ite(c, a->args[0], irv_bv_not(b))));
  if (a->op == IRV_TERM_ITE && a->args[2] == b && irv_term_enter(a))
    return irv_term_leave(irv_bv_ite(irv_bv_and(c, a->args[0]), a->args[1], b));
  if (b->op == IRV_TERM_ITE && b->args[1] == a && irv_term_enter(a))
    return irv_term_leave(irv_bv_ite(irv_bv_or(c, b->args[0]), a, b->args[2]));
  // A minimum or maximum is written with its operands in order of id.
  if ((c->op == IRV_TERM_ULT || c->op == IRV_TERM_SLT) && c->args[0]->id > c->args[1]->id &&
      !irv_term_is_const(a) && !irv_term_is_const(b) &&
      ((c->args[0] == a && c->args[1] == b) || (c->args[0] == b && c->args[1] == a))) {
    const irv_term turned = irv_term_make2(c->op, 1, c->args[1], c->args[0]);
    return irv_term_make(IRV_TERM_ITE, a->width, 0, (irv_term[]){turned, b, a}, 3);
  }
  return irv_term_make(IRV_TERM_ITE, a->width, 0, (irv_term[]){c, a, b}, 3);
}
