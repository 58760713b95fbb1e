// Edits of types: other widths, other vectors, and shuffles that change a vector's length.
#include "generator/mutations/editor.h"

#include "generator/engine/types.h"
#include "generator/retype.h"

enum { MOST_TYPES = 4, WIDEST = 128, MOST_LANES = 64 };

// The scalar types that a function computes in, the narrowest first, and its first vector type.
typedef struct types {
  const irv_type *scalars[MOST_TYPES], *vector;
  size_t count;
} types;

static void note(types *found, const irv_type *type) {
  if (!found->vector && irv_type_is_vector(type)) found->vector = type;
  type = irv_type_scalar(type);
  if (!irv_gen_handles(type) || type->bits <= 1 || found->count == MOST_TYPES) return;
  for (size_t i = 0; i < found->count; i++)
    if (found->scalars[i] == type) return;
  size_t place = found->count++;
  for (; place && found->scalars[place - 1]->bits > type->bits; place--)
    found->scalars[place] = found->scalars[place - 1];
  found->scalars[place] = type;
}

static types types_of(const irv_function *function) {
  types found = {0};
  for (uint32_t i = 0; i < function->num_arguments; i++)
    note(&found, irv_function_argument(function, i)->type);
  IRV_FOR_EACH_INST_OF(inst, function)
  note(&found, inst->op.code == IRV_OP_STORE ? irv_inst_operand(inst, 0)->type : inst->value.type);
  return found;
}

static void take(irv_editor *e, irv_function *changed) {
  e->has_failed = !changed;
  if (changed) e->function = changed;
}

// The types change in an order in which no two of them meet.
static void scale_widths(irv_editor *e, const types *found, uint32_t times, uint32_t over) {
  bool has_changed = false;
  for (size_t i = 0; i < found->count; i++) {
    const irv_type *from = found->scalars[times > over ? found->count - 1 - i : i];
    const uint32_t bits = from->bits * times / over;
    if (!irv_type_is_int(from) || bits < 2 || bits > WIDEST) continue;
    take(e, irv_function_resize(e->function, from, irv_type_int(e->context, bits)));
    has_changed |= !e->has_failed;
  }
  e->has_failed = !has_changed;
}

bool irv_edit_widths(irv_editor *e) {
  static const uint32_t widths[] = {1,  2,  3,  4,  7,  8,  12, 16, 24,
                                    31, 32, 33, 48, 63, 64, 65, 96, 128};
  static const uint32_t scales[][2] = {{2, 1}, {4, 1}, {1, 2}, {1, 4}, {3, 2}};
  const types found = types_of(e->function);
  for (size_t i = 0; i < found.count; i++) {
    const irv_type *from = found.scalars[i];
    for (size_t k = 0; irv_type_is_int(from) && k < IRV_COUNT_OF(widths); k++)
      if (widths[k] != from->bits)
        IRV_OFFER(e, take(e, irv_function_resize(e->function, from,
                                                 irv_type_int(e->context, widths[k]))));
    for (irv_type_kind kind = IRV_TYPE_HALF; irv_type_is_float(from) && kind <= IRV_TYPE_DOUBLE;
         kind++)
      if (kind != from->kind)
        IRV_OFFER(
            e, take(e, irv_function_resize(e->function, from, irv_type_simple(e->context, kind))));
  }
  // There null may be an object's address.
  bool takes_pointer = false;
  const irv_type *pointer = irv_type_pointer(e->context, 0);
  for (uint32_t i = 0; i < e->function->num_arguments; i++)
    takes_pointer |= irv_function_argument(e->function, i)->type == pointer;
  if (takes_pointer)
    IRV_OFFER(e,
              take(e, irv_function_resize(e->function, pointer, irv_type_pointer(e->context, 1))));
  for (size_t k = 0; found.count > 1 && k < IRV_COUNT_OF(scales); k++)
    IRV_OFFER(e, scale_widths(e, &found, scales[k][0], scales[k][1]));
  return false;
}

bool irv_edit_vectors(irv_editor *e) {
  static const struct {
    uint32_t lanes;
    bool scalable;
  } shapes[] = {{1}, {2}, {3}, {4}, {8}, {16}, {1, true}, {2, true}, {4, true}};
  const types found = types_of(e->function);
  const irv_type *old = found.vector;
  // A freeze of many lanes has more choices than can be judged, which would leave a gate undecided.
  bool freezes = false;
  IRV_FOR_EACH_INST_OF(inst, e->function) freezes |= inst->op.code == IRV_OP_FREEZE;
  for (size_t i = 0; found.count && i < (freezes ? 2 : IRV_COUNT_OF(shapes)); i++)
    if (old ? old->count != shapes[i].lanes || old->scalable != shapes[i].scalable
            : shapes[i].lanes <= 4)
      IRV_OFFER(
          e, take(e, irv_function_reshape(e->function, old, shapes[i].lanes, shapes[i].scalable)),
          e->usual_form =
              !old && shapes[i].lanes == 4 && !shapes[i].scalable ? "as vectors" : NULL);
  return false;
}

// A lane that is negative is poison.
static irv_value *mask_of(irv_context *context, const int64_t *lanes, uint64_t count) {
  const irv_type *index = irv_type_int(context, 32);
  irv_value *elements[MOST_LANES];
  for (uint64_t i = 0; i < count; i++)
    elements[i] = lanes[i] < 0 ? irv_const_poison(index) : irv_const_int(index, lanes[i]);
  return irv_const_aggregate(irv_type_vector(index, count, false), elements);
}

static void set_mask(irv_editor *e, const int64_t *lanes) {
  irv_set_operand(&e->inst->value, 2, mask_of(e->context, lanes, e->inst->value.type->count));
}

// The operands become inputs of another length. The mask keeps its numbers, as far as they fit.
static void change_input_length(irv_editor *e, int64_t *lanes, uint64_t length) {
  irv_inst *shuffle = e->inst;
  const irv_type *type = irv_type_vector(shuffle->value.type->element, length, false);
  for (uint32_t i = 0; i < 2; i++)
    irv_set_operand(&shuffle->value, i,
                    irv_is_constant(irv_inst_operand(shuffle, i))
                        ? irv_const_poison(type)
                        : irv_new_input(e, type, shuffle));
  for (uint64_t i = 0; i < shuffle->value.type->count; i++) lanes[i] %= (int64_t)(2 * length);
  set_mask(e, lanes);
}

static bool offer_masks(irv_editor *e) {
  const uint64_t count = e->inst->value.type->count;
  const int64_t length = (int64_t)irv_inst_operand(e->inst, 0)->type->count;
  int64_t lanes[MOST_LANES];
  for (uint64_t i = 0; i < count; i++)
    if (!irv_const_to_int(irv_const_element(irv_inst_operand(e->inst, 2), i), &lanes[i]))
      lanes[i] = -1;
  for (uint64_t i = 0; i < count; i++) {
    const int64_t others[] = {-1, (lanes[i] + 1) % (2 * length),
                              (lanes[i] + length) % (2 * length)};
    for (size_t k = 0; k < IRV_COUNT_OF(others); k++)
      if (others[k] != lanes[i]) IRV_OFFER(e, lanes[i] = others[k], set_mask(e, lanes));
  }
  const int64_t lengths[] = {2 * length, length + 1, length - 1, length / 2};
  for (size_t k = 0; k < IRV_COUNT_OF(lengths); k++)
    if (lengths[k]) IRV_OFFER(e, change_input_length(e, lanes, (uint64_t)lengths[k]));
  return false;
}

// The operand becomes the reverse of itself, or the upper half of a longer input.
static void shuffle_operand(irv_editor *e, uint32_t index, bool is_half) {
  const irv_type *type = irv_inst_operand(e->inst, index)->type;
  irv_inst *place = irv_place_of_operand(e->inst, index);
  irv_value *from =
      is_half ? irv_new_input(e, irv_type_vector(type->element, 2 * type->count, false), place)
              : irv_inst_operand(e->inst, index);
  int64_t lanes[MOST_LANES];
  for (uint64_t i = 0; i < type->count; i++)
    lanes[i] = (int64_t)(is_half ? type->count + i : type->count - 1 - i);
  irv_value *operands[] = {from, irv_const_poison(from->type),
                           mask_of(e->context, lanes, type->count)};
  irv_set_operand(
      &e->inst->value, index,
      irv_build(irv_before(place), &(irv_operation){IRV_OP_SHUFFLEVECTOR}, operands, 3));
}

static bool is_short_vector(const irv_type *type) {
  return irv_type_is_vector(type) && !type->scalable && type->count <= MOST_LANES;
}

bool irv_edit_shuffle(irv_editor *e) {
  irv_inst *inst = e->inst;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_value *operand = irv_inst_operand(inst, i);
    if (!is_short_vector(operand->type) || irv_is_constant(operand) ||
        !irv_is_free_operand(inst, i))
      continue;
    IRV_OFFER(e, shuffle_operand(e, i, false));
    IRV_OFFER(e, shuffle_operand(e, i, true));
  }
  if (inst->op.code == IRV_OP_SELECT && irv_type_is_vector(irv_inst_operand(inst, 0)->type) &&
      irv_is_open(inst))
    IRV_OFFER(
        e, irv_set_operand(&inst->value, 0, irv_new_input(e, irv_type_int(e->context, 1), inst)));
  return inst->op.code == IRV_OP_SHUFFLEVECTOR && is_short_vector(inst->value.type) &&
         offer_masks(e);
}
