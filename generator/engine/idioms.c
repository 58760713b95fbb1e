#include "generator/engine/idioms.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"

enum { NUM_INPUTS = 6, NUM_DRAWN = IRV_IDIOM_WIDTH, NUM_STAND_INS = 6, NO_TWIST = -1 };

// One use of an idiom.
typedef struct instance {
  irv_gen *g;
  const irv_type *types[IRV_IDIOM_NUM_ROLES];
  irv_value *inputs[NUM_INPUTS];
  irv_value *drawn[NUM_DRAWN];
  // One more than what each stand-in stands for, once that is drawn.
  uint8_t predicates[NUM_STAND_INS], opcodes[NUM_STAND_INS];
  int until_twist; // terms to go
  unsigned fuel;   // for the inputs
} instance;

static const irv_type *type_for(irv_gen *g, const irv_type *own, irv_idiom_role role) {
  switch (role) {
  case IRV_IDIOM_NARROW: return irv_gen_resized_type(g, own, false);
  case IRV_IDIOM_WIDE: return irv_gen_resized_type(g, own, true);
  case IRV_IDIOM_BITS:
    return irv_type_with_scalar(own, irv_type_int(g->context, irv_gen_width(own)));
  case IRV_IDIOM_CROSSED:
    if (!irv_gen_has(g, IRV_GEN_FLOATS)) return NULL;
    return irv_type_with_scalar(own, irv_type_is_int_like(own) ? irv_gen_float_type(g)
                                                               : irv_gen_int_type(g));
  default: return own;
  }
}

// Chooses the types that a term needs, and counts its terms and instructions. Returns false if it
// cannot be written in this case.
static bool prepare(instance *use, const irv_idiom_term *term, unsigned *terms, unsigned *insts) {
  irv_gen *g = use->g;
  const irv_type *own = use->types[IRV_IDIOM_OWN];
  const bool narrow = term->kind == IRV_IDIOM_SYMBOL && term->code == IRV_IDIOM_NARROW_WIDTH;
  const irv_idiom_role role = narrow ? IRV_IDIOM_NARROW : term->role;
  if (!use->types[role] && !(use->types[role] = type_for(g, own, role))) return false;
  if (term->kind == IRV_IDIOM_CALL && !irv_gen_intrinsic_fits(g, (irv_intrinsic)term->code, own))
    return false;
  if (term->kind == IRV_IDIOM_OPERATION && term->code < IRV_NUM_OPCODES &&
      irv_opcode_has((irv_opcode)term->code, IRV_TRAIT_DIVIDES) &&
      (!irv_gen_has(g, IRV_GEN_DIVISION) || irv_gen_width(own) < 3))
    return false;
  unsigned folded = 0;
  ++*terms;
  *insts += term->kind >= IRV_IDIOM_OPERATION;
  for (size_t i = 0; i < IRV_COUNT_OF(term->operands) && term->operands[i]; i++)
    if (!prepare(use, term->operands[i], term->kind == IRV_IDIOM_FOLD ? &folded : terms, insts))
      return false;
  return true;
}

static irv_value *drawn_constant(instance *use, irv_idiom_symbol symbol, const irv_type *type) {
  irv_value **drawn = &use->drawn[symbol];
  if (*drawn && (*drawn)->type == type) return *drawn;
  if (*drawn && irv_type_is_int(type) && irv_type_is_int((*drawn)->type))
    return irv_gen_exactly(type, irv_gen_bits_of(*drawn));
  if (symbol >= IRV_IDIOM_FIRST_AMOUNT) return *drawn = irv_gen_amount(use->g, type);
  do *drawn = irv_gen_constant(use->g, type);
  while ((*drawn)->kind != IRV_VALUE_INT && (*drawn)->kind != IRV_VALUE_FLOAT);
  return *drawn;
}

static irv_value *symbol_value(instance *use, irv_idiom_symbol symbol, const irv_type *type) {
  const uint32_t width = irv_gen_width(use->types[IRV_IDIOM_OWN]);
  switch (symbol) {
  case IRV_IDIOM_WIDTH: return irv_const_uint(type, width);
  case IRV_IDIOM_SIGN: return irv_gen_exactly(type, (irv_gen_bits)1 << (width - 1));
  case IRV_IDIOM_NARROW_WIDTH:
    return irv_const_uint(type, irv_gen_width(use->types[IRV_IDIOM_NARROW]));
  case IRV_IDIOM_INFINITY: return irv_gen_float(type, 1, INT16_MAX);
  default: return drawn_constant(use, symbol, type);
  }
}

// Returns the value of a constant term, at a scalar type.
static irv_value *constant_of(instance *use, const irv_idiom_term *term, const irv_type *type) {
  if (term->kind == IRV_IDIOM_SYMBOL) return symbol_value(use, (irv_idiom_symbol)term->code, type);
  if (term->kind == IRV_IDIOM_NUMBER)
    return irv_type_is_int(type) ? irv_const_int(type, term->code)
                                 : irv_gen_float(type, term->code, 0);
  const irv_gen_bits a = irv_gen_bits_of(constant_of(use, term->operands[0], type));
  const irv_gen_bits b = irv_gen_bits_of(constant_of(use, term->operands[1], type));
  // The only floating-point fold is negation.
  if (!irv_type_is_int(type)) return irv_gen_exactly(type, b ^ (irv_gen_bits)1 << (type->bits - 1));
  if (term->code == IRV_OP_SHL) return irv_gen_exactly(type, b < 128 ? a << (unsigned)b : 0);
  return irv_gen_exactly(type, term->code == IRV_OP_SUB ? a - b : a ^ b);
}

static irv_value *input(instance *use, int number, const irv_type *type) {
  irv_gen *g = use->g;
  irv_value **bound = &use->inputs[number];
  if (*bound && (*bound)->type == type) return *bound;
  const unsigned fuel = irv_gen_share(g, &use->fuel);
  irv_value *other = number ? use->inputs[number - 1] : NULL;
  *bound = other && other->type == type ? irv_gen_partner(g, other, fuel, 15)
                                        : irv_gen_value(g, type, fuel);
  if (number > 1 && *bound == use->inputs[0]) *bound = irv_gen_value(g, type, 0);
  return *bound;
}

static irv_predicate draw_predicate(irv_gen *g, int stand_in, const irv_type *type) {
  for (;;) {
    const irv_predicate predicate = irv_gen_predicate(g, type);
    const bool equality = irv_predicate_swapped(predicate) == predicate;
    if (stand_in >= IRV_IDIOM_ANY_TEST || equality == (stand_in == IRV_IDIOM_ANY_EQUALITY))
      return predicate;
  }
}

static irv_predicate predicate_of(instance *use, int code, const irv_type *type) {
  if (code < IRV_IDIOM_ANY_ORDER) return (irv_predicate)code;
  uint8_t *known = &use->predicates[code - IRV_IDIOM_ANY_ORDER];
  if (!*known) *known = (uint8_t)(draw_predicate(use->g, code, type) + 1);
  return (irv_predicate)(*known - 1);
}

static irv_opcode draw_opcode(irv_gen *g, int stand_in, const irv_type *type) {
  switch (stand_in) {
  case IRV_IDIOM_ANY_LOGIC: return (irv_opcode)(IRV_OP_AND + irv_gen_below(g, 5) / 2);
  case IRV_IDIOM_ANY_SHIFT:
  case IRV_IDIOM_OTHER_SHIFT: return (irv_opcode)(IRV_OP_SHL + irv_gen_below(g, 3));
  case IRV_IDIOM_ANY_EXTEND: return irv_gen_percent(g, 50) ? IRV_OP_ZEXT : IRV_OP_SEXT;
  default: return irv_gen_binary_opcode(g, type, true);
  }
}

static irv_opcode opcode_of(instance *use, int code, const irv_type *type) {
  if (code < IRV_IDIOM_ANY_OP) return (irv_opcode)code;
  uint8_t *known = &use->opcodes[code - IRV_IDIOM_ANY_OP];
  if (!*known) *known = (uint8_t)(draw_opcode(use->g, code, type) + 1);
  return (irv_opcode)(*known - 1);
}

static irv_value *emit_operation(irv_gen *g, irv_opcode code, const irv_type *type,
                                 irv_value *const *operands) {
  if (code == IRV_OP_SELECT) return irv_gen_emit_select(g, operands[0], operands[1], operands[2]);
  if (irv_opcodes[code].form == IRV_FORM_CAST) return irv_gen_emit_cast(g, code, operands[0], type);
  if (code == IRV_OP_FNEG)
    return irv_gen_keep(
        g, irv_build_unary(g->body.at, code, irv_gen_flags(g, code, type), operands[0]));
  const bool swap = irv_opcode_has(code, IRV_TRAIT_COMMUTATIVE) && irv_gen_percent(g, 25);
  irv_value *a = operands[swap], *b = operands[!swap];
  if (irv_gen_width(type) == 1 && (code == IRV_OP_AND || code == IRV_OP_OR) &&
      irv_gen_percent(g, 50))
    return code == IRV_OP_AND ? irv_gen_emit_select(g, a, b, irv_const_null(type))
                              : irv_gen_emit_select(g, a, irv_const_all_ones(type), b);
  if (irv_opcode_has(code, IRV_TRAIT_DIVIDES) &&
      (g->careful || (irv_gen_is_constant(b) && b->kind != IRV_VALUE_INT)))
    b = irv_gen_divisor(g, type);
  if (irv_opcode_has(code, IRV_TRAIT_SHIFTS) && g->careful) b = irv_gen_amount(g, type);
  return irv_gen_emit_binary(g, code, a, b);
}

static irv_value *emit(instance *use, const irv_idiom_term *term, const irv_type *type,
                       irv_value **operands) {
  irv_gen *g = use->g;
  const irv_type *operand_type = operands[0]->type;
  if (term->kind == IRV_IDIOM_OPERATION)
    return emit_operation(g, opcode_of(use, term->code, type), type, operands);
  if (term->kind == IRV_IDIOM_COMPARE)
    return irv_gen_emit_compare(g, predicate_of(use, term->code, operand_type), operands[0],
                                operands[1]);
  irv_value *call = irv_gen_emit_intrinsic(g, (irv_intrinsic)term->code, &operand_type, operands);
  if (term->kind == IRV_IDIOM_CALL) return call;
  return irv_gen_keep(g, irv_build_extract_value(g->body.at, call, 1));
}

static irv_value *write_term(instance *use, const irv_idiom_term *term, const irv_type *type) {
  irv_gen *g = use->g;
  const bool twisted = use->until_twist-- == 0;
  if (term->kind == IRV_IDIOM_INPUT)
    return twisted ? irv_gen_partner(g, input(use, term->code, type), 0, 30)
                   : input(use, term->code, type);
  if (term->kind == IRV_IDIOM_LET)
    return use->inputs[term->code] = write_term(use, term->operands[0], type);
  if (term->kind < IRV_IDIOM_OPERATION) {
    irv_value *constant = constant_of(use, term, irv_type_scalar(type));
    return irv_gen_spread(g, type,
                          twisted ? irv_gen_neighbour(g, constant) : irv_gen_remember(g, constant));
  }
  irv_value *operands[IRV_COUNT_OF(term->operands)] = {0};
  const bool selects = term->kind == IRV_IDIOM_OPERATION && term->code == IRV_OP_SELECT;
  for (size_t i = 0; i < IRV_COUNT_OF(operands) && term->operands[i]; i++) {
    const irv_idiom_role role = selects && !i ? IRV_IDIOM_BOOL : term->role;
    operands[i] = write_term(use, term->operands[i], role ? use->types[role] : type);
  }
  irv_value *value = emit(use, term, type, operands);
  irv_inst *tweaked = twisted ? irv_gen_tweak(g, irv_as_inst(value)) : NULL;
  return tweaked ? IRV_LAST(g->body.scope).value = &tweaked->value : value;
}

irv_value *irv_gen_idiom(irv_gen *g, const irv_type *type, unsigned fuel) {
  const bool tests = irv_type_is_bool(irv_type_scalar(type));
  const irv_type *own = type;
  if (tests) own = irv_type_with_scalar(type, irv_type_scalar(irv_gen_number_type(g)));
  const irv_idiom_list *list = &irv_idioms[irv_type_is_float_like(own)][tests];
  for (unsigned try = 0; try < 4; try++) {
    instance use = {
        g, .types = {own, own, [IRV_IDIOM_BOOL] = irv_type_with_scalar(own, g->bool_type)}};
    const irv_idiom_term *idiom = list->items[irv_gen_below(g, list->count)];
    unsigned terms = 0, insts = 0;
    if (!prepare(&use, idiom, &terms, &insts) || insts > fuel + 4) continue;
    use.fuel = fuel + 1 > insts ? fuel + 1 - insts : 0;
    use.until_twist = irv_gen_percent(g, 55) ? (int)irv_gen_below(g, terms) : NO_TWIST;
    return write_term(&use, idiom, type);
  }
  return NULL;
}
