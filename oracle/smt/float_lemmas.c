// Facts about floating-point operations: their special cases, and bounds on their magnitudes.
#include "oracle/smt/abstraction.h"

#include "oracle/term/graph.h"

// An operation on the magnitudes `x` and `y`, which are ordered as their bit patterns are.
typedef struct magnitudes {
  irv_term x;
  irv_term y;
  irv_term result;
  irv_term is_number; // the result is no NaN
  irv_term one;
  irv_term infinity;
  irv_term_list *lemmas;
} magnitudes;

static void when(const magnitudes *m, irv_term premise, irv_term conclusion) {
  irv_lemma(m->lemmas, irv_bv_and(m->is_number, premise), conclusion);
}

static void gives(const magnitudes *m, irv_term operand, irv_term value, irv_term result) {
  when(m, irv_bv_eq(operand, value), irv_bv_eq(m->result, result));
}

static void sum_lemmas(const magnitudes *m, irv_term x, irv_term y, irv_term subtracts) {
  gives(m, x, irv_term_like(x, 0), y);
  gives(m, x, m->infinity, x);
  when(m, irv_bv_not(subtracts), irv_bv_ule(x, m->result));
  when(m, irv_bv_and(subtracts, irv_bv_ule(y, x)), irv_bv_ule(m->result, x));
  when(m, subtracts, irv_bv_eq(irv_bv_is_zero(m->result), irv_bv_eq(x, y)));
}

static void product_lemmas(const magnitudes *m, irv_term x, irv_term y) {
  gives(m, x, irv_term_like(x, 0), x);
  gives(m, x, m->infinity, x);
  when(m, irv_bv_ule(y, m->one), irv_bv_ule(m->result, x));
  when(m, irv_bv_ule(m->one, y), irv_bv_ule(x, m->result));
}

static void quotient_lemmas(const magnitudes *m) {
  const irv_term zero = irv_term_like(m->x, 0);
  gives(m, m->x, zero, zero);
  gives(m, m->y, m->infinity, zero);
  gives(m, m->y, zero, m->infinity);
  gives(m, m->x, m->infinity, m->infinity);
  gives(m, m->x, m->y, m->one);
  when(m, irv_bv_ule(m->one, m->y), irv_bv_ule(m->result, m->x));
  when(m, irv_bv_ule(m->y, m->one), irv_bv_ule(m->x, m->result));
}

static void root_lemmas(const magnitudes *m) {
  when(m, irv_bv_ule(m->one, m->x),
       irv_bv_and(irv_bv_ule(m->one, m->result), irv_bv_ule(m->result, m->x)));
  when(m, irv_bv_ule(m->x, m->one),
       irv_bv_and(irv_bv_ule(m->x, m->result), irv_bv_ule(m->result, m->one)));
  gives(m, m->x, irv_term_like(m->x, 0), m->x);
  when(m, m->is_number, irv_bv_eq(irv_bv_eq(m->result, m->infinity), irv_bv_eq(m->x, m->infinity)));
}

static irv_fp_format format_from(const irv_hard_site *conversion) {
  return (irv_fp_format)irv_fp_param_detail(conversion->param);
}

static bool widens(const irv_hard_site *conversion) {
  return irv_fp_width(irv_fp_param_format(conversion->param)) > conversion->args.items[0]->width;
}

static void conversion_lemmas(const magnitudes *m, const irv_hard_site *site) {
  const irv_term infinite = irv_fp_is_inf(format_from(site), site->args.items[0]);
  const irv_term zero = irv_bv_is_zero(m->x);
  when(m, infinite, irv_bv_eq(m->result, m->infinity));
  when(m, zero, irv_bv_is_zero(m->result));
  if (!widens(site)) return;
  when(m, irv_bv_eq(m->result, m->infinity), infinite);
  when(m, irv_bv_is_zero(m->result), zero);
}

void irv_conversion_pair_lemmas(const irv_hard_site *a, const irv_hard_site *b,
                                irv_term_list *lemmas) {
  const irv_term x = irv_fp_magnitude(a->args.items[0]);
  const irv_term y = irv_fp_magnitude(b->args.items[0]);
  const irv_term is_number = irv_bv_not(irv_fp_is_nan(format_from(a), a->args.items[0]));
  // A conversion keeps the order, and one that widens can be undone.
  if (a->param == b->param)
    irv_lemma(lemmas, irv_bv_and(is_number, irv_bv_ult(y, x)),
              (widens(a) ? irv_bv_ult : irv_bv_ule)(b->result, a->result));
  if (widens(a) && b->param == irv_fp_param(format_from(a), irv_fp_param_format(a->param)))
    irv_lemma(lemmas, irv_bv_and(is_number, irv_bv_eq(y, a->result)), irv_bv_eq(b->result, x));
}

void irv_float_lemmas(const irv_hard_site *site, irv_term_list *lemmas) {
  if (site->op >= IRV_TERM_TO_SIGNED) return;
  irv_terms *graph = site->result->graph;
  const irv_fp_format format = irv_fp_param_format(site->param);
  irv_term args[IRV_SITE_MAX_OPERANDS];
  irv_site_signed_operands(site, site->args.items, args);
  const irv_term nan = irv_fp_yields_nan(site->op, site->param, args);
  const bool has_sign = site->result->width == irv_fp_width(format);
  magnitudes m = {.result = has_sign ? irv_fp_magnitude(site->result) : site->result,
                  .is_number = irv_bv_not(nan),
                  .one = irv_fp_magnitude(irv_fp_number(graph, format, 1)),
                  .infinity = irv_fp_infinite_magnitude(graph, format),
                  .lemmas = lemmas};
  irv_lemma(lemmas, nan,
            irv_bv_eq(irv_bv_zext(site->result, irv_fp_width(format)), irv_fp_nan(graph, format)));
  when(&m, m.is_number, irv_bv_ule(m.result, m.infinity));
  if (site->op > IRV_TERM_FCONVERT) return;
  m.x = irv_fp_magnitude(args[0]);
  m.y = site->op >= IRV_TERM_FSQRT ? NULL : irv_fp_magnitude(args[1]);
  switch (site->op) {
  case IRV_TERM_FADD:
    sum_lemmas(&m, m.x, m.y, irv_bv_sign(args[1]));
    sum_lemmas(&m, m.y, m.x, irv_bv_sign(args[1]));
    break;
  case IRV_TERM_FMUL:
    product_lemmas(&m, m.x, m.y);
    product_lemmas(&m, m.y, m.x);
    break;
  case IRV_TERM_FDIV: quotient_lemmas(&m); break;
  case IRV_TERM_FREM:
    when(&m, irv_bv_ult(m.x, m.y), irv_bv_eq(m.result, m.x));
    when(&m, m.is_number, irv_bv_ult(m.result, m.y));
    gives(&m, m.x, m.y, irv_term_like(m.x, 0));
    break;
  case IRV_TERM_FSQRT:
    when(&m, m.is_number, irv_bv_eq(irv_bv_sign(site->result), irv_bv_sign(args[0])));
    root_lemmas(&m);
    break;
  case IRV_TERM_FCONVERT: conversion_lemmas(&m, site); break;
  case IRV_TERM_FMA:
    when(&m, irv_bv_eq(irv_bv_sign(args[1]), irv_bv_sign(args[2])),
         irv_bv_and(irv_bv_eq(irv_bv_sign(site->result), irv_bv_sign(args[2])),
                    irv_bv_ule(irv_fp_magnitude(args[2]), m.result)));
    break;
  default: break;
  }
}
