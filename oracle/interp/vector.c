// Moving lanes, and masked access to memory.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"

static uint32_t lane_words(const irv_type *vector) { return irv_scalar_words(vector->element); }

// Reads a lane's index. Returns false, with the result made poison, if it may be out of range.
static bool read_index(irv_machine *machine, const irv_op *op, irv_word *words, size_t operand,
                       size_t *lane) {
  const irv_word *index = words + op->in[operand];
  irv_word *out = words + op->out;
  if (index->state & IRV_POISON) {
    for (size_t i = 0; i < op->num_words; i++) out[i] = *index;
    return false;
  }
  const bool exact = index->state == IRV_UNDEF;
  bool inside = (index->bits | (exact ? index->unknown : 0)) < irv_op_type(op, 0)->count;
  for (size_t i = 1; i < irv_scalar_words(irv_op_type(op, operand)); i++)
    inside &= !index[i].bits && !(exact && index[i].unknown);
  machine->run.open |= index->state && (inside || !exact);
  if (!inside) irv_make_poison(machine, out, op->num_words, "its index is out of range");
  irv_word seen = *index;
  irv_observe(machine, &seen, IRV_MIN(irv_op_type(op, operand)->bits, 64), (int)operand, 0);
  *lane = seen.bits < irv_op_type(op, 0)->count ? seen.bits : 0;
  return inside;
}

void irv_do_extractelement(irv_machine *machine, const irv_op *op, irv_word *words) {
  size_t lane;
  if (read_index(machine, op, words, 1, &lane))
    irv_copy_words(words + op->out, words + op->in[0] + lane * op->num_words, op->num_words);
}

void irv_do_insertelement(irv_machine *machine, const irv_op *op, irv_word *words) {
  size_t lane;
  if (!read_index(machine, op, words, 2, &lane)) return;
  const uint32_t per_scalar = lane_words(op->value->type);
  irv_do_identity(machine, op, words);
  irv_copy_words(words + op->out + lane * per_scalar, words + op->in[1], per_scalar);
}

void irv_do_shufflevector(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_type *type = op->value->type;
  const size_t per_scalar = lane_words(type), count = irv_op_type(op, 0)->count;
  for (size_t lane = 0; lane < type->count; lane++) {
    const irv_word *index = words + op->in[2] + lane;
    irv_word *out = words + op->out + lane * per_scalar;
    if (!index->state) {
      irv_copy_words(out, words + op->in[index->bits >= count] + index->bits % count * per_scalar,
                     per_scalar);
    } else if (machine->program->rules.undef_mask_gives_undef) {
      for (size_t i = 0; i < per_scalar; i++) out[i] = (irv_word){0};
      irv_make_unknown(out, irv_scalar_bits(machine->program->layout, type->element), IRV_UNDEF);
    } else {
      irv_make_poison(machine, out, per_scalar, "a lane of its mask is poison");
    }
  }
}

void irv_do_vector_reverse(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)machine;
  const uint32_t per_scalar = lane_words(op->value->type);
  for (uint32_t at = 0; at < op->num_words; at += per_scalar)
    irv_copy_words(words + op->out + at, words + op->in[0] + op->num_words - per_scalar - at,
                   per_scalar);
}

// Finds the first word of a subvector, or makes the result poison.
static bool find_part(irv_machine *machine, const irv_op *op, irv_word *words, uint64_t lane,
                      const irv_type *part, size_t *first) {
  const irv_type *whole = irv_op_type(op, 0);
  *first = lane * lane_words(whole);
  if (lane <= whole->count && part->count <= whole->count - lane) return true;
  irv_make_poison(machine, words + op->out, op->num_words, "its index is out of range");
  return false;
}

void irv_do_vector_insert(irv_machine *machine, const irv_op *op, irv_word *words) {
  size_t first;
  if (!find_part(machine, op, words, words[op->in[2]].bits, irv_op_type(op, 1), &first)) return;
  irv_do_identity(machine, op, words);
  irv_copy_words(words + op->out + first, words + op->in[1], irv_words_of(irv_op_type(op, 1)));
}

void irv_do_vector_extract(irv_machine *machine, const irv_op *op, irv_word *words) {
  size_t first;
  if (find_part(machine, op, words, words[op->in[1]].bits, op->value->type, &first))
    irv_copy_words(words + op->out, words + op->in[0] + first, op->num_words);
}

void irv_do_stepvector(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)machine;
  const uint32_t per_scalar = lane_words(op->value->type);
  const uint64_t mask = irv_low_mask(op->value->type->element->bits);
  for (uint32_t at = 0; at < op->num_words; at++)
    words[op->out + at] = (irv_word){.bits = at % per_scalar ? 0 : at / per_scalar & mask};
}

void irv_do_active_lane_mask(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *base = words + op->in[0], *limit = words + op->in[1];
  if (base->state || limit->state || !limit->bits || irv_op_type(op, 0)->bits > 64)
    irv_approximate(machine, IRV_APPROX_UNDEF_OPERAND);
  for (uint32_t lane = 0; lane < op->num_words; lane++)
    words[op->out + lane] =
        (irv_word){.bits = base->bits < limit->bits && lane < limit->bits - base->bits};
}

// Loads or stores each lane of `vector` that the mask enables. The mask follows the pointer.
static void masked(irv_machine *machine, const irv_op *op, irv_word *words, const irv_type *type,
                   irv_word *vector, size_t pointer) {
  const irv_layout *layout = machine->program->layout;
  const irv_inst *call = irv_as_inst(op->value);
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  const bool scattered = irv_type_is_vector(irv_op_type(op, pointer));
  const bool packed = intrinsic >= IRV_INTRINSIC_MASKED_EXPANDLOAD;
  const uint64_t size = irv_layout_store_size(layout, type->element);
  if (irv_scalar_bits(layout, type->element) % 8) {
    irv_stop(machine, IRV_END_UNSUPPORTED, "masked access to lanes that are not whole bytes");
    return;
  }
  for (size_t lane = 0, done = 0; lane < type->count && irv_running(machine); lane++) {
    const irv_word *enabled = words + op->in[pointer + 1] + lane;
    if (enabled->state) irv_approximate(machine, IRV_APPROX_UNDEF_OPERAND);
    if (!enabled->bits) continue;
    irv_word address = words[op->in[pointer] + (scattered ? lane : 0)];
    if (!scattered) address.bits += (packed ? done++ : lane) * size;
    irv_word *value = vector + lane * lane_words(type);
    if (pointer)
      irv_store(machine, &address, type->element, size, 1, value);
    else
      irv_load(machine, &address, type->element, size, 1, value);
  }
}

void irv_do_masked_load(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_copy_words(words + op->out, words + op->in[2], op->num_words);
  masked(machine, op, words, op->value->type, words + op->out, 0);
}

void irv_do_masked_store(irv_machine *machine, const irv_op *op, irv_word *words) {
  masked(machine, op, words, irv_op_type(op, 0), words + op->in[0], 1);
}
