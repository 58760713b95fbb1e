// Equations as polynomials. Products are multiplied out, and slices of a value x are written in
// terms of x >> k, so that two ways to say one equation get the same key.
#include "oracle/term/graph.h"

#include "oracle/term/walk.h"

enum { MAX_DEGREE = 4, MAX_MONOMIALS = 32, MAX_STEPS = 200, MAX_NESTING = 12 };

// A constant times atoms, each extended with zeros.
typedef struct monomial {
  irv_term factor;
  size_t degree;
  irv_term atoms[MAX_DEGREE]; // in order of id
} monomial;

typedef struct polynomial {
  size_t count;
  monomial items[MAX_MONOMIALS]; // in the order of compare()
} polynomial;

typedef struct expander {
  irv_term one; // of the width in which all is computed
  unsigned steps;
  unsigned nesting;
  bool failed;
} expander;

static irv_term times(irv_term a, irv_term b) { return irv_bv_mul(a, b); }

static int compare(const monomial *a, const monomial *b) {
  if (a->degree != b->degree) return a->degree > b->degree ? -1 : 1;
  for (size_t i = 0; i < a->degree; i++)
    if (a->atoms[i] != b->atoms[i]) return a->atoms[i]->id < b->atoms[i]->id ? -1 : 1;
  return 0;
}

static void add_monomial(expander *e, polynomial *p, monomial m) {
  size_t at = 0;
  while (at < p->count && compare(&p->items[at], &m) < 0) at++;
  if (at < p->count && compare(&p->items[at], &m) == 0) {
    m.factor = irv_bv_add(m.factor, p->items[at].factor);
    memmove(&p->items[at], &p->items[at + 1], (--p->count - at) * sizeof m);
  }
  if (irv_term_is_zero(m.factor)) return;
  e->failed |= p->count == MAX_MONOMIALS;
  if (e->failed) return;
  memmove(&p->items[at + 1], &p->items[at], (p->count++ - at) * sizeof m);
  p->items[at] = m;
}

static monomial with_atom(expander *e, monomial m, irv_term atom) {
  e->failed |= m.degree == MAX_DEGREE;
  if (e->failed) return m;
  size_t at = m.degree++;
  for (; at && m.atoms[at - 1]->id > atom->id; at--) m.atoms[at] = m.atoms[at - 1];
  m.atoms[at] = atom;
  return m;
}

static monomial scaled(monomial m, irv_term factor) {
  m.factor = times(m.factor, factor);
  return m;
}

// Returns 2^exponent + offset.
static irv_term power(const expander *e, uint32_t exponent, int64_t offset) {
  const irv_term whole = irv_term_power_of_two(e->one, IRV_MIN(exponent, e->one->width));
  return irv_bv_add(whole, irv_term_like(e->one, offset));
}

static void add_term(expander *e, polynomial *p, irv_term t, monomial m);

static void add_product(expander *e, polynomial *p, irv_term t, monomial m) {
  polynomial so_far = {1, {m}};
  for (size_t i = 0; i < t->count; i++) {
    polynomial next = {0};
    for (size_t k = 0; k < so_far.count; k++) add_term(e, &next, t->args[i], so_far.items[k]);
    so_far = next;
  }
  for (size_t k = 0; k < so_far.count; k++) add_monomial(e, p, so_far.items[k]);
}

// Adds m * (t >> low).
static void add_upper_bits(expander *e, polynomial *p, irv_term t, uint32_t low, monomial m) {
  if (!low)
    add_term(e, p, t, m);
  else if (low < t->width)
    add_monomial(e, p,
                 with_atom(e, m, irv_term_make(IRV_TERM_EXTRACT, t->width - low, low, &t, 1)));
}

static void add_operation(expander *e, polynomial *p, irv_term t, monomial m) {
  const irv_term minus_one = irv_term_like(e->one, -1);
  // A sum or product that wraps can be opened only where what it loses would not count anyway.
  const bool wraps_unseen = irv_term_is_zero(times(m.factor, power(e, t->width, 0)));
  if (t->op == IRV_TERM_ADD && wraps_unseen) {
    for (size_t i = 0; i < t->count; i++) add_term(e, p, t->args[i], m);
  } else if (t->op == IRV_TERM_MUL && wraps_unseen) {
    add_product(e, p, t, m);
  } else if (t->op == IRV_TERM_NOT) {
    add_monomial(e, p, scaled(m, power(e, t->width, -1)));
    add_term(e, p, t->args[0], scaled(m, minus_one));
  } else if (t->op == IRV_TERM_REPEAT) {
    add_term(e, p, t->args[0], scaled(m, power(e, t->width, -1)));
  } else if (t->op == IRV_TERM_CONCAT) {
    for (uint32_t i = t->count, low = 0; i--; low += t->args[i]->width)
      add_term(e, p, t->args[i], scaled(m, power(e, low, 0)));
  } else if (t->op == IRV_TERM_EXTRACT) {
    add_upper_bits(e, p, t->args[0], t->param, m);
    add_upper_bits(e, p, t->args[0], t->param + t->width,
                   scaled(m, times(power(e, t->width, 0), minus_one)));
  } else {
    add_monomial(e, p, with_atom(e, m, t));
  }
}

// Adds m * t.
static void add_term(expander *e, polynomial *p, irv_term t, monomial m) {
  e->failed |= ++e->steps > MAX_STEPS || e->nesting == MAX_NESTING;
  if (e->failed || irv_term_is_zero(m.factor)) return;
  e->nesting++;
  if (irv_term_is_const(t))
    add_monomial(e, p, scaled(m, irv_bv_resize(t, e->one->width, false)));
  else
    add_operation(e, p, t, m);
  e->nesting--;
}

irv_term irv_term_equation(irv_term a, irv_term b) {
  expander e = {irv_term_like(a, 1)};
  polynomial difference = {0};
  add_term(&e, &difference, a, (monomial){e.one});
  add_term(&e, &difference, b, (monomial){irv_term_like(a, -1)});
  if (e.failed) return irv_term_make2(IRV_TERM_EQ, 1, a, b);
  if (!difference.count || !difference.items[0].degree)
    return irv_bv_bool(a->graph, !difference.count);
  const irv_term sign = irv_term_like(a, irv_bv_sign(difference.items[0].factor)->ones ? -1 : 1);
  irv_term spelling[MAX_MONOMIALS * (MAX_DEGREE + 1)];
  size_t count = 0;
  for (size_t i = 0; i < difference.count; i++) {
    const monomial *m = &difference.items[i];
    spelling[count++] = times(m->factor, sign);
    for (size_t k = 0; k < m->degree; k++) spelling[count++] = m->atoms[k];
  }
  const irv_term key = irv_term_make(IRV_TERM_APPLY, 1, UINT32_MAX, spelling, count);
  if (!irv_term_map_get(&a->graph->equations, key))
    irv_term_map_put(&a->graph->equations, key, irv_term_make2(IRV_TERM_EQ, 1, a, b));
  return irv_term_map_get(&a->graph->equations, key);
}
