// The instructions that move values about without computing.
#include "oracle/interp/bytes.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"

void irv_do_identity(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)machine;
  irv_copy_words(words + op->out, words + op->in[0], op->num_words);
}

void irv_do_phi(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_do_identity(machine, op, words);
  irv_apply_fast_math(machine, op, words + op->out);
}

// Makes `out`, which is one arm, stand for the other as well.
static void merge(irv_word *out, const irv_word *other, uint32_t bits, const irv_word *condition) {
  uint8_t state = out->state | other->state | condition->state;
  bool differs = false, covers = out->state == IRV_UNDEF, covered = other->state == IRV_UNDEF;
  uint32_t count = 0;
  for (uint32_t word = 0; 64 * word < bits; word++) {
    const uint64_t difference = out[word].bits ^ other[word].bits;
    const uint64_t unknown = out[word].unknown | other[word].unknown | difference;
    differs |= difference != 0;
    covers &= unknown == out[word].unknown;
    covered &= unknown == other[word].unknown;
    count += (uint32_t)__builtin_popcountll(unknown);
    out[word].unknown = unknown;
  }
  const bool varies = irv_varies(condition) && (differs || irv_varies(out) || irv_varies(other));
  const bool both_nans = out->state & other->state & IRV_IS_NAN;
  if (out->block != other->block) {
    irv_make_unknown(out, bits, 0);
    count = bits;
  }
  state &= IRV_UNDEF | IRV_UNKNOWN_BITS | IRV_MAYBE_POISON;
  if (!count && !(state & IRV_MAYBE_POISON))
    state = 0;
  else if (state & IRV_UNKNOWN_BITS || !(covers || covered || count == 1))
    state |= IRV_UNKNOWN_BITS | (varies ? IRV_VARIES : 0) | (both_nans ? IRV_IS_NAN : 0);
  for (uint32_t word = 0; 64 * word < bits; word++) out[word].state = state;
}

void irv_select_scalar(irv_machine *machine, const irv_type *scalar, const irv_word *condition,
                       const irv_word *yes, const irv_word *no, irv_word *out) {
  const uint32_t words = irv_scalar_words(scalar);
  const irv_word *taken = condition->bits ? yes : no, *other = condition->bits ? no : yes;
  irv_copy_words(out, taken, words);
  if (!condition->state) return;
  const uint32_t bits = irv_scalar_bits(machine->program->layout, scalar);
  if (condition->state & IRV_POISON) {
    for (size_t i = 0; i < words; i++) out[i] = *condition;
  } else if (!((taken->state | other->state) & IRV_POISON)) {
    merge(out, other, bits, condition);
  } else if (irv_varies(condition) || taken->state & other->state & IRV_POISON) {
    irv_copy_words(out, taken->state & IRV_POISON ? taken : other, words);
  } else if (!(taken->state & IRV_POISON) || machine->run.inexact) {
    if (taken->state & IRV_POISON) irv_copy_words(out, other, words);
    irv_make_unknown(out, bits,
                     IRV_UNKNOWN_BITS | IRV_MAYBE_POISON | (condition->state & IRV_UNDEF));
  }
}

// The older LangRefs can be read either way, so a source that one reading makes poison shows
// nothing.
static void audit_select_arms(irv_machine *machine, const irv_op *op, const irv_word *words) {
  if (!machine->program->rules.select_flags_cover_arms || machine->setting.is_target) return;
  const irv_flags flags = op->operation->flags;
  const unsigned ruled_out = (flags & IRV_FLAG_NNAN ? IRV_FP_SNAN | IRV_FP_QNAN : 0U) |
                             (flags & IRV_FLAG_NINF ? IRV_FP_NEG_INF | IRV_FP_POS_INF : 0U);
  for (uint32_t lane = 0; ruled_out && lane < op->num_words; lane++) {
    const irv_float_format *format = irv_float_format_of(irv_scalar_at(op->value->type, 0));
    for (size_t arm = 1; format && arm <= 2; arm++)
      if (irv_float_class(format, words[op->in[arm] + lane].bits) & ruled_out)
        irv_approximate(machine, IRV_APPROX_SELECT_FLAGS);
  }
}

// The function's attributes stand for flags that the select lacks.
static void audit_zeros(irv_machine *machine, const irv_op *op, const irv_word *result) {
  const uint32_t bits = irv_type_scalar(op->value->type)->bits;
  for (uint32_t at = 0; bits <= 64 && at < op->num_words; at++)
    if (!(result[at].bits & irv_low_mask(bits - 1)))
      irv_approximate(machine, IRV_APPROX_UNSAFE_MATH);
}

void irv_do_select(irv_machine *machine, const irv_op *op, irv_word *words) {
  const bool by_lane = irv_type_is_vector(irv_op_type(op, 0));
  irv_word condition = words[op->in[0]];
  irv_word *out = words + op->out;
  if (!by_lane && !condition.state) {
    irv_copy_words(out, words + op->in[condition.bits ? 1 : 2], op->num_words);
  } else {
    for (uint32_t at = 0, lane = 0; at < op->num_words; lane++) {
      if (by_lane) condition = words[op->in[0] + lane];
      if (by_lane || !lane) irv_observe(machine, &condition, 1, 0, lane);
      const irv_type *scalar = irv_scalar_at(op->value->type, at);
      irv_select_scalar(machine, scalar, &condition, words + op->in[1] + at, words + op->in[2] + at,
                        out + at);
      at += irv_scalar_words(scalar);
    }
    if (!by_lane && condition.state & IRV_UNDEF) irv_tie_words(op->value->type, out);
  }
  if (machine->program->features & IRV_HAS_LAX_FLOATS && irv_type_is_float_like(op->value->type))
    audit_zeros(machine, op, out);
  if (!op->operation->flags) return;
  audit_select_arms(machine, op, words);
  irv_apply_fast_math(machine, op, out);
}

void irv_do_freeze(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_do_identity(machine, op, words);
  for (uint32_t at = 0; at < op->num_words;) {
    irv_word *out = words + op->out + at;
    if (!(out->state & (IRV_POISON | IRV_UNDEF | IRV_MAYBE_POISON))) {
      at++;
      continue;
    }
    const irv_type *scalar = irv_scalar_at(op->value->type, at);
    const uint32_t bits = irv_scalar_bits(machine->program->layout, scalar);
    if (out->state & IRV_POISON) {
      for (size_t i = 0; i < irv_scalar_words(scalar); i++) out[i] = (irv_word){0};
      irv_make_unknown(out, bits, IRV_UNDEF);
    } else if (out->state & IRV_MAYBE_POISON) {
      irv_make_unknown(out, bits, IRV_UNKNOWN_BITS);
    }
    irv_choose_bits(machine, out, bits, at);
    at += irv_scalar_words(scalar);
  }
}

void irv_do_bitcast(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_type *from = irv_op_type(op, 0), *to = op->value->type;
  if (irv_lanes_of(from) == irv_lanes_of(to)) {
    irv_do_identity(machine, op, words);
    // The bits need no longer be a NaN of the new type.
    for (size_t i = 0; i < op->num_words; i++)
      if (irv_type_is_float_like(to)) words[op->out + i].state &= (uint8_t)~IRV_IS_NAN;
    return;
  }
  irv_byte *bytes = irv_scratch_bytes(machine, irv_layout_store_size(machine->program->layout, to));
  irv_encode(machine, from, words + op->in[0], bytes);
  irv_decode(machine, to, bytes, words + op->out);
}

void irv_do_extractvalue(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)machine;
  irv_copy_words(words + op->out, words + op->in[0] + op->first, op->num_words);
}

void irv_do_insertvalue(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_do_identity(machine, op, words);
  irv_copy_words(words + op->out + op->first, words + op->in[1], irv_words_of(irv_op_type(op, 1)));
}
