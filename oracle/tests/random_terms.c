#include "oracle/tests/random_terms.h"

#include "ir/tests/testing.h"
#include "oracle/term/graph.h"

#include <stdlib.h>

void irv_fail_with_term(irv_term t, uint64_t seed) {
  irv_buffer text = {0};
  irv_term_print(&text, t);
  fail_msg("seed %llu gives a term with a wrong value:\n%s", (unsigned long long)seed,
           irv_buffer_text(&text));
}

uint64_t irv_test_rounds(uint64_t usual) {
  const char *wanted = getenv("IRVET_TEST_ROUNDS");
  return wanted ? strtoull(wanted, NULL, 10) : usual;
}

irv_term irv_random_constant(irv_terms *graph, irv_rng *rng, uint32_t width) {
  uint64_t words[8];
  for (size_t i = 0; i < IRV_COUNT_OF(words); i++) words[i] = irv_rng_next(rng);
  const irv_term any = irv_bv_words(graph, width, words);
  const irv_term power = irv_term_power_of_two(any, irv_rng_below(rng, width));
  const irv_term near = irv_term_like(any, (int64_t)irv_rng_below(rng, 3) - 1);
  switch (irv_rng_below(rng, 8)) {
  case 0: return near;
  case 1: return power;
  case 2: return irv_bv_add(power, near);
  case 3: return irv_bv_sub(near, power);
  case 4: return irv_bv_add(irv_bv_signed_min(graph, width), near);
  case 5: return irv_term_like(any, irv_rng_below(rng, width + 2));
  default: return any;
  }
}

static irv_sample keep(irv_samples *s, irv_sample sample) {
  if (s->count < IRV_SAMPLE_LIMIT) s->items[s->count++] = sample;
  return sample;
}

static irv_sample variable(irv_samples *s, uint32_t width) {
  irv_sample sample = {irv_bv_var(s->graph, width)};
  for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++) {
    sample.values[m] = irv_random_constant(s->graph, &s->rng, width);
    irv_model_set(s->models[m], sample.term, sample.values[m]);
  }
  return keep(s, sample);
}

void irv_samples_init(irv_samples *samples, uint64_t seed, uint32_t width) {
  *samples = (irv_samples){.graph = irv_terms_new(), .rng = {seed}, .width = width};
  for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++) samples->models[m] = irv_model_new(samples->graph);
  variable(samples, 1);
  variable(samples, width);
  variable(samples, width);
}

void irv_samples_free(irv_samples *samples) {
  for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++) irv_model_free(samples->models[m]);
  irv_terms_free(samples->graph);
}

static irv_sample pick_any(irv_samples *s) {
  const size_t reach = irv_rng_percent(&s->rng, 60) ? IRV_MIN(s->count, 3) : s->count;
  return s->items[s->count - 1 - irv_rng_below(&s->rng, reach)];
}

static irv_sample pick(irv_samples *s, uint32_t width, unsigned constant_percent) {
  irv_sample x = pick_any(s);
  if (irv_rng_percent(&s->rng, constant_percent)) {
    x.term = irv_random_constant(s->graph, &s->rng, width);
    for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++) x.values[m] = x.term;
    return x;
  }
  for (int tries = 0; tries < 2 && x.term->width != width; tries++) x = pick_any(s);
  const bool is_signed = irv_rng_percent(&s->rng, 50);
  x.term = irv_bv_resize(x.term, width, is_signed);
  for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++)
    x.values[m] = irv_bv_resize(x.values[m], width, is_signed);
  return x;
}

static irv_term uadd_overflows(irv_term a, irv_term b) { return irv_bv_add_overflows(a, b, false); }
static irv_term sadd_overflows(irv_term a, irv_term b) { return irv_bv_add_overflows(a, b, true); }
static irv_term ssub_overflows(irv_term a, irv_term b) { return irv_bv_sub_overflows(a, b, true); }
static irv_term umul_overflows(irv_term a, irv_term b) { return irv_bv_mul_overflows(a, b, false); }
static irv_term smul_overflows(irv_term a, irv_term b) { return irv_bv_mul_overflows(a, b, true); }

static irv_term_binary *const binaries[] = {
    irv_bv_and,     irv_bv_or,   irv_bv_xor,     irv_bv_add,     irv_bv_sub,     irv_bv_mul,
    irv_bv_and,     irv_bv_or,   irv_bv_xor,     irv_bv_add,     irv_bv_sub,     irv_bv_mul,
    irv_bv_udiv,    irv_bv_urem, irv_bv_sdiv,    irv_bv_srem,    irv_bv_shl,     irv_bv_lshr,
    irv_bv_ashr,    irv_bv_shl,  irv_bv_eq,      irv_bv_ne,      irv_bv_ult,     irv_bv_ule,
    irv_bv_slt,     irv_bv_sle,  uadd_overflows, sadd_overflows, ssub_overflows, umul_overflows,
    smul_overflows,
};

static irv_term (*const unaries[])(irv_term) = {
    irv_bv_not,  irv_bv_not,   irv_bv_neg,  irv_bv_neg,
    irv_bv_sign, irv_bv_ctpop, irv_bv_ctlz, irv_bv_cttz,
};

enum { BINARY, UNARY, ITE, EXTRACT, CONCAT };

static irv_term apply(unsigned kind, uint32_t choice, irv_term a, irv_term b, irv_term c) {
  const uint32_t low = choice % 2 ? 0 : (choice >> 1) % a->width;
  switch (kind) {
  case BINARY: return binaries[choice % IRV_COUNT_OF(binaries)](a, b);
  case UNARY: return unaries[choice % IRV_COUNT_OF(unaries)](a);
  case ITE: return irv_bv_ite(c, a, b);
  case EXTRACT: return irv_bv_extract(a, low, 1 + (choice >> 12) % (a->width - low));
  default: return irv_bv_concat(a, b);
  }
}

irv_sample irv_samples_grow(irv_samples *s) {
  static const unsigned kinds[] = {BINARY, BINARY, BINARY, BINARY, BINARY,  BINARY, BINARY,
                                   BINARY, UNARY,  ITE,    ITE,    EXTRACT, CONCAT};
  const unsigned kind = kinds[irv_rng_below(&s->rng, IRV_COUNT_OF(kinds))];
  const uint32_t choice = (uint32_t)irv_rng_next(&s->rng);
  uint32_t width = irv_rng_percent(&s->rng, 50) ? s->width : pick_any(s).term->width;
  if (kind == CONCAT) width = IRV_MIN(width, s->width);
  const irv_sample a = pick(s, width, 15);
  const irv_sample b = pick(s, kind == CONCAT ? 1 + choice % s->width : width, 35);
  const irv_sample c = pick(s, 1, 0);
  irv_sample result = {apply(kind, choice, a.term, b.term, c.term)};
  for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++)
    result.values[m] = apply(kind, choice, a.values[m], b.values[m], c.values[m]);
  return irv_term_is_const(result.term) ? result : keep(s, result);
}
