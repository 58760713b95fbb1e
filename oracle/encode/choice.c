#include "oracle/encode/problem.h"
#include "oracle/interp/input.h"

enum { MAX_CHOICES = 4000 };

typedef enum liveness { UNSEEN, SETTLED, LIVE } liveness;

static irv_term add_choice(irv_side *side, irv_choice choice) {
  irv_choice *kept = irv_pool_copy(&side->problem->pool, &choice, sizeof choice);
  IRV_PUSH(side->choices, kept);
  if (side->choices.count > MAX_CHOICES) irv_enc_too_large(side, "uses of undef");
  return choice.variable;
}

static irv_term new_variable(irv_side *side, irv_choice choice, uint32_t width) {
  choice.variable = irv_bv_var(side->graph, width);
  add_choice(side, choice);
  irv_map_put(&side->problem->choice_of, choice.variable, IRV_LAST(side->choices));
  return choice.variable;
}

irv_term irv_enc_choose(irv_side *side, irv_choice_kind kind, irv_term origin, uint32_t width) {
  // An operation on undef is done again at each use, and so chooses again.
  const bool live =
      (kind == IRV_CHOICE_SIGN || kind == IRV_CHOICE_PAYLOAD) && irv_enc_is_live(side, origin);
  return new_variable(side, (irv_choice){.origin = origin, .kind = kind, .live = live}, width);
}

void irv_enc_offer(irv_side *side, irv_choice_kind kind, irv_term origin, irv_term term) {
  assert(side->is_target);
  add_choice(side, (irv_choice){.variable = term, .origin = origin, .kind = kind});
}

irv_term irv_enc_undef(irv_side *side, irv_term origin) {
  side->problem->has_undef = true;
  const irv_choice choice = {
      .origin = origin, .kind = IRV_CHOICE_UNDEF, .live = true, .late = side->problem->comparing};
  return new_variable(side, choice, origin->width);
}

irv_term irv_enc_partly_undef(irv_side *side, irv_term bits, irv_term fixed) {
  const irv_term undef = irv_enc_undef(side, bits);
  if (!fixed || bits->width == 1) return undef;
  if (!irv_term_is_const(fixed)) IRV_PUSH(side->problem->fixed_bits, fixed);
  return either(both(bits, fixed), but_not(undef, fixed));
}

bool irv_enc_is_live(irv_side *side, irv_term term) {
  irv_problem *problem = side->problem;
  if (!problem->has_undef || !term) return false;
  while (problem->liveness.count <= term->id) IRV_PUSH(problem->liveness, UNSEEN);
  uint8_t *known = problem->liveness.items;
  irv_term_list work = {0};
  if (known[term->id] == UNSEEN) IRV_PUSH(work, term);
  while (work.count) {
    const irv_term top = IRV_LAST(work);
    const size_t before = work.count;
    const irv_choice *choice = top->count ? NULL : irv_map_get(&problem->choice_of, top);
    bool live = choice && choice->live;
    for (uint32_t i = 0; i < top->count; i++) {
      if (known[top->args[i]->id] == UNSEEN) IRV_PUSH(work, top->args[i]);
      live = live || known[top->args[i]->id] == LIVE;
    }
    if (work.count == before) known[IRV_POP(work)->id] = live ? LIVE : SETTLED;
  }
  IRV_VEC_FREE(work);
  return known[term->id] == LIVE;
}

static bool scalar_has_undef(irv_side *side, const irv_sym *scalar) {
  return irv_enc_is_live(side, scalar->bits) || irv_enc_is_live(side, scalar->poison) ||
         irv_enc_is_live(side, scalar->object);
}

bool irv_enc_has_undef(irv_side *side, irv_syms value) {
  for (uint32_t i = 0; side->problem->has_undef && i < value.count; i++)
    if (scalar_has_undef(side, &value.at[i])) return true;
  return false;
}

typedef struct renewal {
  irv_side *side;
  irv_map images;
  bool settle;
} renewal;

// Returns the image of a term, or NULL if it is yet to be made.
static irv_term image_of(renewal *r, irv_term term) {
  return irv_enc_is_live(r->side, term) ? irv_term_map_get(&r->images, term) : term;
}

static irv_term renew(renewal *r, irv_term term);

static irv_term make_image(renewal *r, irv_term term, const irv_term *operands) {
  if (term->count) return irv_term_rebuild(term, operands);
  irv_choice choice = *(const irv_choice *)irv_map_get(&r->side->problem->choice_of, term);
  choice.live = !r->settle;
  if (choice.kind != IRV_CHOICE_UNDEF) choice.origin = renew(r, choice.origin);
  return new_variable(r->side, choice, term->width);
}

// Unlike irv_term_substitute(), this does not walk the parts that have no live variable.
static irv_term renew(renewal *r, irv_term term) {
  if (!irv_enc_is_live(r->side, term) || r->side->problem->refusal) return term;
  irv_term_list work = {0}, operands = {0};
  IRV_PUSH(work, term);
  while (work.count) {
    const irv_term top = IRV_LAST(work);
    const size_t before = work.count;
    operands.count = 0;
    for (uint32_t i = 0; i < top->count; i++) {
      const irv_term image = image_of(r, top->args[i]);
      if (image)
        IRV_PUSH(operands, image);
      else
        IRV_PUSH(work, top->args[i]);
    }
    if (work.count != before) continue;
    work.count--;
    if (!image_of(r, top)) irv_term_map_put(&r->images, top, make_image(r, top, operands.items));
  }
  IRV_VEC_FREE(work);
  IRV_VEC_FREE(operands);
  return image_of(r, term);
}

irv_term irv_enc_renew_term(irv_side *side, irv_term term, bool settle) {
  renewal r = {.side = side, .settle = settle};
  term = renew(&r, term);
  irv_map_free(&r.images);
  return term;
}

irv_syms irv_enc_renew(irv_side *side, irv_syms value, bool settle) {
  if (!irv_enc_has_undef(side, value)) return value;
  value = irv_enc_copy(side, value);
  renewal r = {.side = side, .settle = settle};
  for (irv_sym *scalar = value.at; scalar < value.at + value.count; scalar++) {
    scalar->bits = renew(&r, scalar->bits);
    scalar->poison = renew(&r, scalar->poison);
    scalar->object = renew(&r, scalar->object);
    scalar->provenance = renew(&r, scalar->provenance);
    scalar->number = renew(&r, scalar->number);
  }
  irv_map_free(&r.images);
  return value;
}

irv_syms irv_enc_well_defined(irv_side *side, irv_syms value) {
  const irv_syms first = irv_enc_copy(side, irv_enc_renew(side, value, true));
  const irv_syms second = irv_enc_renew(side, value, true);
  for (uint32_t i = 0; i < value.count; i++) {
    irv_enc_undefined_if(side, first.at[i].poison);
    irv_enc_undefined_if(side, irv_bv_ne(first.at[i].bits, second.at[i].bits));
    if (first.at[i].object)
      irv_enc_undefined_if(side, irv_bv_ne(first.at[i].object, second.at[i].object));
    first.at[i].poison = side->no;
  }
  return first;
}

irv_sym irv_enc_well_defined_scalar(irv_side *side, irv_sym value) {
  return irv_enc_well_defined(side, (irv_syms){&value, 1}).at[0];
}

// Returns what the given input says that the target's present freeze gives, if it says so just
// once.
static const irv_word *given_choice(const irv_side *side) {
  const irv_input *input = side->is_target ? side->problem->options.input : NULL;
  const irv_word *given = NULL;
  for (size_t i = 0; input && i < input->fixed_choices.count; i++) {
    const irv_fixed_choice *fixed = &input->fixed_choices.items[i];
    if (fixed->site.inst != side->site.inst || fixed->operand != IRV_CHOICE_OF_RESULT) continue;
    if (given) return NULL;
    given = fixed->value;
  }
  return given && side->site.inst->op.code == IRV_OP_FREEZE ? given : NULL;
}

irv_syms irv_enc_freeze(irv_side *side, irv_syms value) {
  value = irv_enc_copy(side, irv_enc_renew(side, value, true));
  const irv_word *given = given_choice(side);
  for (irv_sym *scalar = value.at; scalar < value.at + value.count; scalar++) {
    if (!may_hold(scalar->poison)) continue;
    const uint32_t width = scalar->bits->width;
    const bool is_given =
        given && !irv_type_is_aggregate(side->site.inst->value.type) && width <= 64;
    const irv_term bits = is_given
                              ? irv_bv_words(side->graph, width, &given[scalar - value.at].bits)
                              : irv_enc_choose(side, IRV_CHOICE_FREEZE, scalar->bits, width);
    *scalar =
        irv_enc_pick(scalar->poison, irv_enc_scalar(side, scalar->type, bits, side->no), *scalar);
    scalar->poison = side->no;
  }
  return value;
}
