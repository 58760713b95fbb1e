// A formula in linear integer arithmetic. A term is its unsigned value, a sum wraps by an unknown
// multiple of 2^width, and a term from which bits are taken is a sum of pieces. Any other operation
// is only bounded, so that every model of the formula is still a model.
#include "oracle/smt/z3.h"

#include <math.h>

static const double MAX_LISTED_WRAPS = 8;

typedef struct piece {
  uint32_t low;
  Z3_ast value;
} piece;

typedef struct number {
  Z3_ast value;
  Z3_ast unwrapped;           // equal to it modulo 2^width
  double least, most;         // of that, in units of 2^width; they only guide the choice of a form
  bool is_needed;             // else only sums and multiples use it, and `unwrapped` is enough
  Z3_ast quotient, remainder; // of a division, signed if it is
  IRV_VEC(piece) pieces;      // the lowest first
} number;

typedef struct translator {
  irv_z3 *s;
  Z3_context z3;
  Z3_solver solver;
  number *numbers;
  bool is_signed; // products are taken of signed numbers, since some operation needs that
} translator;

static Z3_ast hold(const translator *t, Z3_ast ast) { return irv_z3_hold(t->s, ast); }
static void require(const translator *t, Z3_ast fact) {
  Z3_solver_assert(t->z3, t->solver, hold(t, fact));
}

static Z3_ast numeral(const translator *t, mpz_srcptr value) {
  char *digits = mpz_get_str(NULL, 10, value);
  Z3_ast result = hold(t, Z3_mk_numeral(t->z3, digits, Z3_mk_int_sort(t->z3)));
  free(digits);
  return result;
}

// Returns 2^exponent - less.
static Z3_ast power(const translator *t, uint32_t exponent, unsigned less) {
  mpz_t value;
  mpz_init(value);
  mpz_setbit(value, exponent);
  mpz_sub_ui(value, value, less);
  Z3_ast result = numeral(t, value);
  mpz_clear(value);
  return result;
}

static Z3_ast zero(const translator *t) { return power(t, 0, 1); }
static Z3_ast plus(const translator *t, Z3_ast a, Z3_ast b) {
  return hold(t, Z3_mk_add(t->z3, 2, (Z3_ast[]){a, b}));
}
static Z3_ast minus(const translator *t, Z3_ast a, Z3_ast b) {
  return hold(t, Z3_mk_sub(t->z3, 2, (Z3_ast[]){a, b}));
}
static Z3_ast times(const translator *t, Z3_ast a, Z3_ast b) {
  return hold(t, Z3_mk_mul(t->z3, 2, (Z3_ast[]){a, b}));
}
static Z3_ast shifted(const translator *t, Z3_ast a, uint32_t by) {
  return by ? times(t, power(t, by, 0), a) : a;
}
static Z3_ast of_truth(const translator *t, Z3_ast truth) {
  return hold(t, Z3_mk_ite(t->z3, truth, power(t, 0, 0), zero(t)));
}

static Z3_ast bounded(const translator *t, Z3_ast value, uint32_t width) {
  require(t, Z3_mk_le(t->z3, zero(t), value));
  require(t, Z3_mk_le(t->z3, value, power(t, width, 1)));
  return value;
}

static Z3_ast fresh(const translator *t, Z3_sort sort) {
  return hold(t, Z3_mk_fresh_const(t->z3, "n", sort));
}

static Z3_ast unknown(const translator *t, uint32_t width) {
  if (width == 1) return of_truth(t, fresh(t, Z3_mk_bool_sort(t->z3)));
  return bounded(t, fresh(t, Z3_mk_int_sort(t->z3)), width);
}

static void cut(translator *t, uint64_t node, uint32_t low) {
  number *n = &t->numbers[node];
  if (!n->pieces.count) IRV_PUSH(n->pieces, (piece){0});
  size_t at = 0;
  while (at < n->pieces.count && n->pieces.items[at].low < low) at++;
  if (low == t->s->nodes.items[node].head.width ||
      (at < n->pieces.count && n->pieces.items[at].low == low))
    return;
  IRV_PUSH(n->pieces, (piece){0});
  memmove(&n->pieces.items[at + 1], &n->pieces.items[at],
          (n->pieces.count - 1 - at) * sizeof(piece));
  n->pieces.items[at] = (piece){low};
}

static bool is_multiple(const translator *t, const irv_z3_node *node) {
  return node->head.op == IRV_TERM_MUL && node->head.words == 2 &&
         t->s->nodes.items[node->words[0]].head.op == IRV_TERM_CONST;
}

static bool is_signed_product(uint32_t op) {
  return op == IRV_TERM_SDIV || op == IRV_TERM_SREM || op == IRV_TERM_SMUL_OVERFLOWS;
}

static void find_uses(translator *t, size_t index) {
  const irv_z3_node *node = &t->s->nodes.items[index];
  const irv_term_op op = (irv_term_op)node->head.op;
  for (size_t i = 0; op != IRV_TERM_CONST && i < node->head.words; i++) {
    const uint64_t arg = node->words[i];
    t->numbers[arg].is_needed |= op != IRV_TERM_ADD && !is_multiple(t, node);
    if (op == IRV_TERM_SLT || is_signed_product(op) ||
        (op == IRV_TERM_MUL && t->is_signed && !is_multiple(t, node)))
      cut(t, arg, t->s->nodes.items[arg].head.width - 1);
    if (op != IRV_TERM_EXTRACT) continue;
    cut(t, arg, node->head.param);
    cut(t, arg, node->head.param + node->head.width);
  }
}

static Z3_ast slice(const translator *t, uint64_t node, uint32_t low, uint32_t width) {
  const number *n = &t->numbers[node];
  Z3_ast total = NULL;
  for (size_t i = 0; i < n->pieces.count; i++) {
    const piece p = n->pieces.items[i];
    if (p.low < low || p.low >= low + width) continue;
    total = total ? plus(t, total, shifted(t, p.value, p.low - low)) : p.value;
  }
  return total;
}

static Z3_ast as_signed(const translator *t, uint64_t node) {
  const number *n = &t->numbers[node];
  if (t->s->nodes.items[node].head.op == IRV_TERM_CONST) return n->unwrapped;
  Z3_ast value =
      minus(t, n->value, shifted(t, IRV_LAST(n->pieces).value, t->s->nodes.items[node].head.width));
  if (!t->is_signed) return value;
  // A factor is a variable of its own, or products would be multiplied out.
  Z3_ast name =
      hold(t, Z3_mk_const(t->z3, Z3_mk_int_symbol(t->z3, (int)node), Z3_mk_int_sort(t->z3)));
  require(t, Z3_mk_eq(t->z3, name, value));
  return name;
}

static Z3_ast operand(const translator *t, const irv_z3_node *node, size_t index, bool is_signed) {
  return is_signed ? as_signed(t, node->words[index]) : t->numbers[node->words[index]].value;
}

static Z3_ast less(const translator *t, Z3_ast a, Z3_ast b) {
  return hold(t, Z3_mk_lt(t->z3, a, b));
}
static Z3_ast choose(const translator *t, Z3_ast condition, Z3_ast a, Z3_ast b) {
  return hold(t, Z3_mk_ite(t->z3, condition, a, b));
}
static Z3_ast negated_if(const translator *t, Z3_ast condition, Z3_ast a) {
  return choose(t, condition, minus(t, zero(t), a), a);
}

static Z3_ast product_overflows(const translator *t, const irv_z3_node *node) {
  const bool is_signed = node->head.op == IRV_TERM_SMUL_OVERFLOWS;
  const uint32_t bits = t->s->nodes.items[node->words[0]].head.width - is_signed;
  Z3_ast product = times(t, operand(t, node, 0, is_signed), operand(t, node, 1, is_signed));
  Z3_ast least = is_signed ? minus(t, zero(t), power(t, bits, 0)) : zero(t);
  return Z3_mk_or(t->z3, 2,
                  (Z3_ast[]){less(t, product, least), less(t, power(t, bits, 1), product)});
}

static bool divides(uint32_t op) { return op >= IRV_TERM_UDIV && op <= IRV_TERM_SREM; }

// Returns a quotient or remainder before it wraps. The two of one division share their unknowns.
static Z3_ast divide(const translator *t, const irv_z3_node *node, number *n) {
  const uint32_t op = node->head.op;
  const bool is_signed = is_signed_product(op);
  const bool wants_quotient = op == IRV_TERM_UDIV || op == IRV_TERM_SDIV;
  for (const irv_z3_node *earlier = t->s->nodes.items; earlier < node; earlier++)
    if (earlier->head.op == (wants_quotient ? op + 1 : op - 1) &&
        !memcmp(earlier->words, node->words, 2 * sizeof(uint64_t))) {
      const number *known = &t->numbers[earlier - t->s->nodes.items];
      return wants_quotient ? known->quotient : known->remainder;
    }
  Z3_ast a = operand(t, node, 0, is_signed);
  Z3_ast b = operand(t, node, 1, is_signed);
  Z3_ast q = n->quotient = fresh(t, Z3_mk_int_sort(t->z3));
  Z3_ast r = n->remainder = fresh(t, Z3_mk_int_sort(t->z3));
  Z3_ast negative = less(t, a, zero(t));
  Z3_ast size = is_signed ? negated_if(t, negative, r) : r;
  require(t, Z3_mk_eq(t->z3, a, plus(t, times(t, q, b), r)));
  require(t, Z3_mk_le(t->z3, zero(t), size));
  require(t, Z3_mk_le(t->z3, size, is_signed ? negated_if(t, negative, a) : a));
  Z3_ast by_zero = is_signed ? negated_if(t, negative, minus(t, zero(t), power(t, 0, 0)))
                             : power(t, node->head.width, 1);
  require(t, Z3_mk_ite(t->z3, hold(t, Z3_mk_eq(t->z3, b, zero(t))),
                       hold(t, Z3_mk_eq(t->z3, q, by_zero)),
                       less(t, size, is_signed ? negated_if(t, less(t, b, zero(t)), b) : b)));
  return wants_quotient ? q : r;
}

// A constant's unwrapped form is its signed value, which keeps factors small.
static void constant(const translator *t, const irv_z3_node *node, number *n) {
  mpz_t view;
  mpz_roinit_n(view, node->words, node->head.words);
  n->value = n->unwrapped = numeral(t, view);
  n->least = n->most = ldexp(mpz_get_d(view), -(int)node->head.width);
  if (!mpz_tstbit(view, node->head.width - 1)) return;
  mpz_t negative;
  mpz_init(negative);
  mpz_cdiv_r_2exp(negative, view, node->head.width);
  n->unwrapped = numeral(t, negative);
  n->least = n->most = ldexp(mpz_get_d(negative), -(int)node->head.width);
  mpz_clear(negative);
}

// Returns the truth of an operation that Z3 has for Bools, or NULL.
static Z3_ast truth(const translator *t, const irv_z3_node *node) {
  const uint64_t *args = node->words;
  switch (node->head.op) {
  case IRV_TERM_EQ: return Z3_mk_eq(t->z3, t->numbers[args[0]].value, t->numbers[args[1]].value);
  case IRV_TERM_ULT: return Z3_mk_lt(t->z3, t->numbers[args[0]].value, t->numbers[args[1]].value);
  case IRV_TERM_SLT: return Z3_mk_lt(t->z3, as_signed(t, args[0]), as_signed(t, args[1]));
  case IRV_TERM_UMUL_OVERFLOWS:
  case IRV_TERM_SMUL_OVERFLOWS: return product_overflows(t, node);
  case IRV_TERM_VAR: return fresh(t, Z3_mk_bool_sort(t->z3));
  default: return irv_z3_logic(t->s, node);
  }
}

// a & b is at most each, and a | b, which is a + b - (a & b), is in range. a ^ b follows.
static Z3_ast bitwise(const translator *t, const irv_z3_node *node) {
  Z3_ast result = t->numbers[node->words[0]].value;
  for (size_t i = 1; i < node->head.words; i++) {
    Z3_ast other = t->numbers[node->words[i]].value;
    Z3_ast common = unknown(t, node->head.width);
    require(t, Z3_mk_le(t->z3, common, result));
    require(t, Z3_mk_le(t->z3, common, other));
    Z3_ast either = bounded(t, minus(t, plus(t, result, other), common), node->head.width);
    result = node->head.op == IRV_TERM_AND ? common : minus(t, either, common);
  }
  return result;
}

// Returns a sum or product before it wraps.
static Z3_ast unwrapped(const translator *t, const irv_z3_node *node) {
  const bool adds = node->head.op == IRV_TERM_ADD;
  const bool is_linear = adds || is_multiple(t, node);
  Z3_ast result = NULL;
  for (size_t i = 0; i < node->head.words; i++) {
    Z3_ast next =
        is_linear ? t->numbers[node->words[i]].unwrapped : operand(t, node, i, t->is_signed);
    result = i ? (adds ? plus : times)(t, result, next) : next;
  }
  return result;
}

static Z3_ast value(const translator *t, const irv_z3_node *node) {
  const uint64_t *args = node->words;
  const uint32_t width = node->head.width;
  Z3_ast result = node->head.words ? t->numbers[args[0]].value : NULL;
  switch (node->head.op) {
  case IRV_TERM_NOT: return minus(t, power(t, width, 1), result);
  case IRV_TERM_REPEAT: return times(t, power(t, width, 1), result);
  case IRV_TERM_EXTRACT: return slice(t, args[0], node->head.param, width);
  case IRV_TERM_AND:
  case IRV_TERM_XOR: return bitwise(t, node);
  case IRV_TERM_ITE:
    return hold(t, Z3_mk_ite(t->z3, t->s->nodes.items[args[0]].ast, t->numbers[args[1]].value,
                             t->numbers[args[2]].value));
  case IRV_TERM_CONCAT:
    for (size_t i = 1; i < node->head.words; i++)
      result = plus(t, shifted(t, result, t->s->nodes.items[args[i]].head.width),
                    t->numbers[args[i]].value);
    return result;
  default: return unknown(t, width);
  }
}

// Bounds a sum or multiple, from its operands.
static void estimate(const translator *t, const irv_z3_node *node, number *n) {
  const number *first = &t->numbers[node->words[0]];
  n->least = first->least;
  n->most = first->most;
  for (size_t i = 1; i < node->head.words; i++) {
    const number *next = &t->numbers[node->words[i]];
    const double factor = ldexp(first->least, (int)node->head.width);
    const bool adds = node->head.op == IRV_TERM_ADD;
    n->least = adds ? n->least + next->least : fmin(factor * next->least, factor * next->most);
    n->most = adds ? n->most + next->most : fmax(factor * next->least, factor * next->most);
  }
}

// Z3 settles a few cases much faster than it finds an integer. Any number of wraps beyond the
// likely ones remains possible, and is soon refuted by the bounds.
static Z3_ast wrap(const translator *t, const number *n, uint32_t width) {
  Z3_ast turns = fresh(t, Z3_mk_int_sort(t->z3));
  if (n->most - n->least <= MAX_LISTED_WRAPS && fabs(n->least) <= MAX_LISTED_WRAPS)
    for (int k = (int)floor(n->least) - 1; k <= (int)ceil(n->most); k++) {
      Z3_ast below =
          hold(t, Z3_mk_le(t->z3, turns, hold(t, Z3_mk_int(t->z3, k, Z3_mk_int_sort(t->z3)))));
      Z3_ast above =
          hold(t, Z3_mk_ge(t->z3, turns, hold(t, Z3_mk_int(t->z3, k + 1, Z3_mk_int_sort(t->z3)))));
      require(t, Z3_mk_or(t->z3, 2, (Z3_ast[]){below, above}));
    }
  return bounded(t, minus(t, n->unwrapped, shifted(t, turns, width)), width);
}

static void translate(translator *t, irv_z3_node *node, number *n) {
  const uint32_t width = node->head.width;
  const uint32_t op = node->head.op;
  n->most = 1;
  if (op == IRV_TERM_CONST) {
    constant(t, node, n);
  } else if (width == 1 && (node->ast = truth(t, node))) {
    n->value = of_truth(t, hold(t, node->ast));
  } else if (op == IRV_TERM_UDIV || op == IRV_TERM_UREM) {
    n->value = bounded(t, divide(t, node, n), width);
  } else if (op == IRV_TERM_ADD || op == IRV_TERM_MUL || divides(op)) {
    n->unwrapped = divides(op) ? divide(t, node, n) : unwrapped(t, node);
    if (op == IRV_TERM_ADD || is_multiple(t, node))
      estimate(t, node, n);
    else
      n->least = -1;
    if (n->is_needed || width == 1) n->value = wrap(t, n, width);
  } else {
    n->value = value(t, node);
  }
  if (!n->unwrapped) n->unwrapped = n->value;
  if (!node->ast) node->ast = width == 1 ? hold(t, Z3_mk_lt(t->z3, zero(t), n->value)) : n->value;
  for (size_t i = 0; i < n->pieces.count; i++) {
    const uint32_t top = i + 1 < n->pieces.count ? n->pieces.items[i + 1].low : width;
    n->pieces.items[i].value = unknown(t, top - n->pieces.items[i].low);
  }
  if (n->pieces.count)
    require(t, Z3_mk_eq(t->z3, n->value, slice(t, (uint64_t)(n - t->numbers), 0, width)));
}

void irv_z3_assert_integers(irv_z3 *s, Z3_solver solver) {
  translator t = {s, s->z3, solver, IRV_NEW_ARRAY(number, s->nodes.count)};
  for (size_t i = 0; i < s->nodes.count; i++)
    t.is_signed |= is_signed_product(s->nodes.items[i].head.op);
  for (size_t i = 0; i < s->nodes.count; i++) find_uses(&t, i);
  for (size_t i = 0; i < s->nodes.count; i++) translate(&t, &s->nodes.items[i], &t.numbers[i]);
  Z3_solver_assert(s->z3, solver, IRV_LAST(s->nodes).ast);
  for (size_t i = 0; i < s->nodes.count; i++) IRV_VEC_FREE(t.numbers[i].pieces);
  free(t.numbers);
}
