// The C library functions that walk along strings.
#include "oracle/encode/library.h"

// How many bytes of unknown value a scan looks at, at least; and how many in all, at most.
enum { LEAST_SCAN = 8, LONGEST_SCAN = 4096 };

// A walk along one or two strings, a byte at a time, until something stops it.
typedef struct scan {
  irv_side *side;
  irv_term start; // when the call is reached
  irv_term limit; // or NULL
  irv_term going;
  irv_term poison;
  uint64_t index;
  unsigned open_bytes;
} scan;

static scan start_scan(const library_call *c, irv_term limit) {
  c->side->problem->inexact = true;
  return (scan){c->side, c->side->now.reached, limit, c->side->yes, c->side->no};
}

static void stop_if(scan *s, irv_term condition) {
  s->open_bytes += !irv_term_is_const(condition);
  s->going = but_not(s->going, condition);
}

// Says whether there is another byte to look at. When there is not, it cuts off what is left.
static bool keeps_going(scan *s) {
  irv_side *side = s->side;
  if (s->limit) s->going = but_not(s->going, is_number(s->limit, s->index));
  const bool is_short = s->limit && irv_term_is_const(s->limit) && irv_term_uint(s->limit) <= 64;
  const bool going =
      may_hold(s->going) && s->index < LONGEST_SCAN && !side->problem->refusal &&
      (is_short || s->open_bytes < IRV_MAX(side->problem->options.unroll, LEAST_SCAN));
  side->now.reached = going ? both(s->start, s->going) : s->start;
  if (!going) irv_enc_cut_off_if(side, s->going);
  return going;
}

static irv_term next_byte(scan *s, irv_sym pointer) {
  const irv_type *type = irv_type_int(pointer.type->context, 8);
  const irv_syms loaded = irv_enc_load(s->side, irv_enc_advance(pointer, s->index), type, 1);
  const irv_sym byte = irv_enc_renew(s->side, loaded, true).at[0];
  s->poison = either(s->poison, both(s->going, byte.poison));
  s->going = but_not(s->going, byte.poison);
  return byte.bits;
}

static irv_sym length_of(const library_call *c, irv_sym string, irv_term limit) {
  scan s = start_scan(c, limit);
  irv_term length = irv_enc_fixed_size(c->side, 0);
  for (; keeps_going(&s); s.index++) {
    stop_if(&s, irv_bv_is_zero(next_byte(&s, string)));
    length = irv_bv_ite(s.going, number_like(length, s.index + 1), length);
  }
  return (irv_sym){.bits = length, .poison = s.poison};
}

irv_sym irv_enc_strlen(const library_call *c) {
  const irv_sym length = length_of(c, c->in[0], c->in[1].type ? defined_size(c, 1) : NULL);
  return number_result(c, length.bits, length.poison);
}

static irv_sym advanced(irv_sym pointer, irv_term distance) {
  pointer.bits = irv_bv_add(pointer.bits, distance);
  return pointer;
}

static irv_sym size_value(irv_side *side, irv_term bits) {
  return (irv_sym){.bits = bits, .poison = side->no};
}

static irv_term defined_length(const library_call *c, irv_sym string, irv_term limit) {
  return irv_enc_well_defined_scalar(c->side, length_of(c, string, limit)).bits;
}

irv_sym irv_enc_strcpy(const library_call *c) {
  irv_side *side = c->side;
  const irv_term limit = c->in[2].type ? defined_size(c, 2) : NULL;
  const irv_sym to = c->row->meaning == IRV_LIBRARY_STRCAT
                         ? advanced(c->in[0], defined_length(c, c->in[0], NULL))
                         : c->in[0];
  const irv_term length = defined_length(c, c->in[1], limit);
  irv_enc_memmove(side, to, c->in[1], size_value(side, length), false);
  const irv_term zeros = limit && c->row->meaning != IRV_LIBRARY_STRCAT ? irv_bv_sub(limit, length)
                                                                        : number_like(length, 1);
  irv_enc_memset(side, advanced(to, length), size_value(side, irv_bv_uint(side->graph, 8, 0)),
                 size_value(side, zeros));
  return c->row->meaning == IRV_LIBRARY_STPCPY ? advanced(to, length) : c->in[0];
}

irv_sym irv_enc_compare_bytes(const library_call *c) {
  irv_side *side = c->side;
  scan s = start_scan(c, c->in[2].type ? defined_size(c, 2) : NULL);
  for (size_t i = 0; c->row->meaning != IRV_LIBRARY_STRCMP && i < 2; i++)
    irv_enc_access(side, c->in[i], s.limit, 1, IRV_ACCESS_READ);
  irv_term less = side->no, differs = side->no;
  for (; keeps_going(&s); s.index++) {
    const irv_term a = next_byte(&s, c->in[0]), b = next_byte(&s, c->in[1]);
    less = either(less, both(s.going, irv_bv_ult(a, b)));
    differs = either(differs, both(s.going, irv_bv_ne(a, b)));
    stop_if(&s, either(irv_bv_ne(a, b),
                       c->row->meaning == IRV_LIBRARY_STRCMP ? irv_bv_is_zero(a) : side->no));
  }
  // Only the sign of the result is fixed, or only that it is not zero.
  const irv_term any = irv_enc_choose(side, IRV_CHOICE_OTHER, side->no, c->step->type->bits);
  const irv_term one = number_like(any, 1);
  irv_term result = irv_bv_ite(irv_bv_is_zero(any), one, any);
  if (c->row->meaning != IRV_LIBRARY_BCMP)
    result = irv_bv_ite(irv_bv_eq(less, irv_bv_sign(result)), result,
                        irv_bv_ite(less, irv_bv_neg(one), one));
  return number_result(c, irv_bv_ite(differs, result, number_like(any, 0)), s.poison);
}

irv_sym irv_enc_search(const library_call *c) {
  scan s = start_scan(c, c->in[2].type ? defined_size(c, 2) : NULL);
  const irv_term wanted = irv_bv_extract(irv_enc_well_defined_scalar(c->side, c->in[1]).bits, 0, 8);
  irv_sym result = null_result(c);
  if (c->row->meaning == IRV_LIBRARY_MEMRCHR)
    irv_enc_access(c->side, c->in[0], s.limit, 1, IRV_ACCESS_READ);
  for (; keeps_going(&s); s.index++) {
    const irv_term byte = next_byte(&s, c->in[0]), found = irv_bv_eq(byte, wanted);
    result = irv_enc_pick(both(s.going, found), irv_enc_advance(c->in[0], s.index), result);
    if (c->row->meaning == IRV_LIBRARY_MEMCHR || c->row->meaning == IRV_LIBRARY_STRCHR)
      s.going = but_not(s.going, found);
    if (!s.limit)
      stop_if(&s, irv_bv_is_zero(byte));
    else
      s.open_bytes += !irv_term_is_const(byte);
  }
  result.poison = s.poison;
  return result;
}
