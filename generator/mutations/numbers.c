// Edits of constants: one alone, one lane of one, and those that belong together.
#include "generator/mutations/editor.h"

#include "generator/engine/types.h"

#define ONE ((irv_gen_bits)1)

enum { MOST_CANDIDATES = 64, MOST_LANES = 64, MOST_DISTINCT = 8 };

// Distinct constants.
typedef struct candidates {
  irv_value *items[MOST_CANDIDATES];
  size_t count;
} candidates;

static void add(candidates *list, irv_value *constant) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] == constant) return;
  if (list->count < MOST_CANDIDATES) list->items[list->count++] = constant;
}

static void add_ints(candidates *list, const irv_type *type, irv_gen_bits old) {
  const uint32_t width = irv_gen_width(type);
  const irv_gen_bits sign = ONE << (width - 1), half = ONE << width / 2;
  const irv_gen_bits numbers[] = {
      old + 1, 0, -ONE, 2 * old, // the first few also serve for a lane
      old - 1, old + 2, old - 2, old / 2, old + old / 2, 4 * old, -old, ~old, 1, 2, 3, -(2 * ONE),
      width - 1, width, sign, sign - 1, sign + 1, sign / 2, half, half - 1, half + 1,
      old << width / 2,
      // Code that cuts a constant to a narrower type, or ignores its sign, takes these for the old.
      old ^ sign, old ^ sign / 2, old + (ONE << 8), old + (ONE << 16), old + (ONE << 32),
      old + (ONE << 64)};
  for (size_t i = 0; i < IRV_COUNT_OF(numbers); i++) add(list, irv_gen_exactly(type, numbers[i]));
}

static void add_floats(candidates *list, const irv_type *type, const irv_value *old) {
  static const struct {
    int mantissa, exponent;
  } numbers[] = {{1, 0}, {-1, 0}, {2, 0}, {1, -1}, {3, 0}, {-3, -1}, {1, 24}, {1, 100}, {1, -100}};
  const irv_type *scalar = old->type;
  const uint64_t bits = irv_const_low_bits(old), sign = UINT64_C(1) << (scalar->bits - 1),
                 infinity = irv_const_low_bits(irv_gen_float(scalar, 1, 2000)),
                 least_normal = infinity & -infinity;
  const uint64_t patterns[] = {bits ^ sign,
                               0,
                               sign,
                               bits + 1,
                               bits - 1,
                               infinity,
                               infinity | sign,
                               infinity | least_normal / 2,
                               infinity - 1,
                               least_normal,
                               1,
                               infinity - least_normal};
  for (size_t i = 0; i < IRV_COUNT_OF(patterns); i++)
    add(list, irv_const_from_words(type, &patterns[i], 1));
  for (size_t i = 0; i < IRV_COUNT_OF(numbers); i++)
    add(list,
        irv_const_from_words(
            type, irv_const_words(irv_gen_float(scalar, numbers[i].mantissa, numbers[i].exponent)),
            1));
}

// Returns what a constant may become. The first of the list is the constant itself.
static candidates alternatives_to(irv_value *old) {
  candidates list = {{old}, 1};
  const irv_value *number = irv_type_is_vector(old->type) ? irv_const_element(old, 0) : old;
  if (!number && old->type->scalable) number = irv_const_splat_value(old, false);
  irv_gen_bits bits;
  if (number && irv_is_plain_int(number, &bits))
    add_ints(&list, old->type, bits);
  else if (number && number->kind == IRV_VALUE_FLOAT && irv_gen_handles(number->type))
    add_floats(&list, old->type, number);
  return list;
}

static bool is_editable(const irv_inst *inst, uint32_t index) {
  const irv_value *operand = irv_inst_operand(inst, index);
  return irv_is_uniqued(operand) &&
         (irv_is_free_operand(inst, index) ||
          (inst->op.code == IRV_OP_SWITCH && operand->kind == IRV_VALUE_INT) ||
          (irv_inst_intrinsic(inst) && irv_type_is_bool(operand->type)) ||
          irv_inst_intrinsic(inst) == IRV_INTRINSIC_IS_FPCLASS);
}

#define FOR_EACH_CONSTANT(inst, index, function) \
  IRV_FOR_EACH_INST_OF(inst, function) \
  for (uint32_t index = 0; index < inst->value.num_operands; index++) \
    if (is_editable(inst, index))

bool irv_edit_constant(irv_editor *e) {
  irv_inst *inst = e->inst;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    if (!is_editable(inst, i)) continue;
    irv_value *old = irv_inst_operand(inst, i);
    candidates list = alternatives_to(old);
    FOR_EACH_CONSTANT(other, k, e->function) {
      if (irv_inst_operand(other, k)->type == old->type) add(&list, irv_inst_operand(other, k));
    }
    if (irv_is_free_operand(inst, i)) add(&list, irv_const_poison(old->type));
    for (size_t k = 1; k < list.count; k++)
      IRV_OFFER(e, irv_set_operand(&inst->value, i, list.items[k]));
  }
  return false;
}

// A pass has thresholds, such as the size of an immediate or a table. They mostly lie at round
// numbers, and a second edit takes a step from there.
bool irv_edit_magnitude(irv_editor *e) {
  enum { EVERY_POWER_TO = 16 };
  static const int64_t decimals[] = {10, 100, 1000};
  irv_inst *inst = e->inst;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_type *type = irv_inst_operand(inst, i)->type;
    irv_gen_bits old;
    if (!is_editable(inst, i) || !irv_is_plain_int(irv_inst_operand(inst, i), &old)) continue;
    const uint32_t width = irv_gen_width(type);
    const bool is_amount = i == 1 && irv_opcode_has(inst->op.code, IRV_TRAIT_SHIFTS);
    for (uint32_t bits = 2; bits < width; bits++) {
      if (bits > EVERY_POWER_TO && bits % 8 && bits % 8 != 7) continue;
      IRV_OFFER(e, irv_set_operand(&inst->value, i,
                                   irv_gen_exactly(type, is_amount ? bits : ONE << bits)));
      if (is_amount || (bits % 4 && bits % 4 != 3)) continue;
      IRV_OFFER(e, irv_set_operand(&inst->value, i, irv_gen_exactly(type, (ONE << bits) - 1)));
      IRV_OFFER(e, irv_set_operand(&inst->value, i, irv_gen_exactly(type, -(ONE << bits))));
    }
    for (size_t k = 0; width >= 8 && !is_amount && k < IRV_COUNT_OF(decimals); k++)
      IRV_OFFER(e, irv_set_operand(&inst->value, i, irv_const_int(type, decimals[k])));
  }
  return false;
}

static irv_value *with_lane(irv_value *vector, uint64_t lane, irv_value *element) {
  irv_value *elements[MOST_LANES];
  for (uint64_t i = 0; i < vector->type->count; i++)
    elements[i] = i == lane ? element : irv_const_element(vector, i);
  return irv_const_aggregate(vector->type, elements);
}

bool irv_edit_lane(irv_editor *e) {
  enum { FEW = 6 };
  irv_inst *inst = e->inst;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    irv_value *old = irv_inst_operand(inst, i);
    const irv_type *type = old->type;
    if (!is_editable(inst, i) || !irv_type_is_vector(type) || type->scalable ||
        type->count > MOST_LANES || !irv_const_element(old, 0))
      continue;
    for (uint64_t lane = 0; lane < type->count; lane++) {
      if (lane > 1 && lane + 1 < type->count) continue;
      candidates list = alternatives_to(irv_const_element(old, lane));
      list.count = IRV_MIN(list.count, FEW);
      add(&list, irv_const_poison(type->element));
      for (size_t k = 1; k < list.count; k++)
        IRV_OFFER(e, irv_set_operand(&inst->value, i, with_lane(old, lane, list.items[k])));
    }
  }
  return false;
}

// The numbers that code derives from `number` for a type of `width` bits: shift amounts, masks and
// bounds if it counts bits, and else its negation, complement and neighbours.
enum { NUM_RELATIONS = 10, FIRST_OF_BITS = 5 };

static bool derive(unsigned relation, irv_gen_bits number, uint32_t width, irv_gen_bits *derived) {
  if (relation >= FIRST_OF_BITS && number >= width) return false;
  const irv_gen_bits power = relation >= FIRST_OF_BITS ? ONE << number : 0;
  const irv_gen_bits all[NUM_RELATIONS] = {
      number, -number,   ~number, number - 1,     number + 1,
      power,  power - 1, -power,  width - number, power ? ONE << (width - 1 - number) : 0};
  *derived = all[relation];
  return true;
}

// Returns what a constant becomes if the number that it derives from does, or NULL.
static irv_value *rederived(irv_value *constant, irv_gen_bits from, irv_gen_bits to,
                            unsigned relations) {
  irv_gen_bits bits, derived;
  if (!irv_is_plain_int(constant, &bits) || irv_gen_width(constant->type) == 1) return NULL;
  const uint32_t width = irv_gen_width(constant->type);
  for (unsigned relation = 0; relation < NUM_RELATIONS; relation++)
    if (relations >> relation & 1 && derive(relation, from, width, &derived) &&
        irv_gen_exactly(constant->type, derived) == constant)
      return derive(relation, to, width, &derived) ? irv_gen_exactly(constant->type, derived)
                                                   : NULL;
  return NULL;
}

// Counts the constants that derive from a number, and with `changes` derives them from another.
static size_t rederive_all(irv_editor *e, irv_gen_bits from, irv_gen_bits to, unsigned relations,
                           bool changes) {
  size_t count = 0;
  FOR_EACH_CONSTANT(inst, i, e->function) {
    irv_value *constant = rederived(irv_inst_operand(inst, i), from, to, relations);
    count += constant != NULL;
    if (constant && changes) irv_set_operand(&inst->value, i, constant);
  }
  return count;
}

static bool offer_related(irv_editor *e, irv_value *constant, irv_gen_bits number) {
  static const unsigned equal = 1, near = (1 << FIRST_OF_BITS) - 1, of_bits = ~near | equal;
  const candidates list = alternatives_to(constant);
  const size_t equals = rederive_all(e, number, number, equal, false),
               nears = rederive_all(e, number, number, near, false);
  for (size_t k = 1; k < list.count; k++) {
    irv_gen_bits to = 0;
    irv_is_plain_int(list.items[k], &to);
    if (equals > 1) IRV_OFFER(e, rederive_all(e, number, to, equal, true));
    if (nears > equals) IRV_OFFER(e, rederive_all(e, number, to, near, true));
  }
  // The number may count bits, or be a power of two or a mask.
  const uint32_t width = irv_gen_width(constant->type);
  for (uint32_t bits = 1; bits < width; bits++) {
    if ((number != bits && number + 1 != ONE << bits && number != ONE << bits) ||
        rederive_all(e, bits, bits, of_bits, false) <= equals)
      continue;
    const uint32_t others[] = {
        0, 1, bits - 1, bits + 1, 2 * bits, width / 2, width / 2 + 1, width - 2, width - 1};
    for (size_t k = 0; k < IRV_COUNT_OF(others); k++)
      if (others[k] != bits && others[k] < width)
        IRV_OFFER(e, rederive_all(e, bits, others[k], of_bits, true));
  }
  return false;
}

// Every integer constant of a type but 0 and 1, which mostly give code its form, is scaled and
// moved.
static void transform_all(irv_editor *e, const irv_type *type, irv_gen_bits factor,
                          irv_gen_bits offset) {
  FOR_EACH_CONSTANT(inst, i, e->function) {
    irv_gen_bits bits;
    irv_value *old = irv_inst_operand(inst, i);
    if (old->type == type && irv_is_plain_int(old, &bits) &&
        (bits > 1 || inst->op.code == IRV_OP_SWITCH || inst->op.code == IRV_OP_PHI))
      irv_set_operand(&inst->value, i, irv_gen_exactly(type, bits * factor + offset));
  }
}

static bool offer_transforms(irv_editor *e, const irv_type *type) {
  const uint32_t width = irv_gen_width(type);
  const irv_gen_bits sign = ONE << (width - 1), half = ONE << width / 2;
  const irv_gen_bits factors[] = {2, 3, -ONE, half / 4 + 1, half, sign / 8},
                     offsets[] = {1, -ONE, -(2 * ONE), half, sign, sign - 2};
  for (size_t i = 0; i < IRV_COUNT_OF(factors); i++)
    IRV_OFFER(e, transform_all(e, type, factors[i], 0));
  for (size_t i = 0; i < IRV_COUNT_OF(offsets); i++)
    IRV_OFFER(e, transform_all(e, type, 1, offsets[i]));
  return false;
}

static void replace_all(irv_editor *e, const irv_value *old, irv_value *constant) {
  FOR_EACH_CONSTANT(inst, i, e->function) {
    if (irv_inst_operand(inst, i) == old) irv_set_operand(&inst->value, i, constant);
  }
}

bool irv_edit_constants_together(irv_editor *e) {
  candidates found = {0}, repeated = {0};
  FOR_EACH_CONSTANT(inst, i, e->function) {
    const size_t before = found.count;
    add(&found, irv_inst_operand(inst, i));
    if (found.count == before) add(&repeated, irv_inst_operand(inst, i));
  }
  for (size_t i = 0; i < IRV_MIN(found.count, MOST_DISTINCT); i++) {
    irv_value *constant = found.items[i];
    irv_gen_bits number;
    if (!irv_is_plain_int(constant, &number) || irv_gen_width(constant->type) == 1) continue;
    size_t earlier = 0, alike = 0;
    for (size_t k = 0; k < found.count; k++) {
      alike += found.items[k]->type == constant->type;
      earlier = k < i ? alike : earlier;
    }
    if (offer_related(e, constant, number) ||
        (alike > 1 && !earlier && offer_transforms(e, constant->type)))
      return true;
  }
  for (size_t i = 0; i < repeated.count; i++) {
    if (!irv_type_is_float_like(repeated.items[i]->type)) continue;
    const candidates list = alternatives_to(repeated.items[i]);
    for (size_t k = 1; k < list.count; k++)
      IRV_OFFER(e, replace_all(e, list.items[0], list.items[k]));
  }
  return false;
}
