#include "oracle/interp/facts.h"

#include "ir/core/attachment.h"
#include "ir/core/constant.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/promises.h"
#include "oracle/interp/wide_real.h"

bool irv_is_dereferenceable(irv_machine *machine, const irv_word *pointer, uint64_t size) {
  irv_object *object = irv_provenance(machine, pointer, size);
  return irv_claim_bytes(object, pointer, size) && !object->dead;
}

// A claim about one scalar.
typedef struct claim {
  enum { IN_RANGE, NOT_NULL, ALIGNED, NOT_IN_CLASS } kind;
  uint64_t number;
  const irv_attr *range;
  const irv_md_node *ranges;
  const char *broken;
  bool strict; // breaking it is undefined behaviour
} claim;

static int order(const irv_word *words, const irv_value *bound) {
  for (size_t part = irv_scalar_words(bound->type); part-- > 0;)
    if (words[part].bits != irv_const_words(bound)[part])
      return words[part].bits < irv_const_words(bound)[part] ? -1 : 1;
  return 0;
}

static bool is_between(const irv_word *words, const irv_value *low, const irv_value *high) {
  if (low == high) return false;
  bool wraps = false;
  for (size_t part = 0; part < irv_scalar_words(low->type); part++)
    if (irv_const_words(low)[part] != irv_const_words(high)[part])
      wraps = irv_const_words(low)[part] > irv_const_words(high)[part];
  const bool from_low = order(words, low) >= 0, below_high = order(words, high) < 0;
  return wraps ? from_low || below_high : from_low && below_high;
}

static const irv_value *bound_of(const claim *c, size_t index) {
  return c->range ? c->range->bounds[index] : irv_md_value(irv_node_operand(c->ranges, index));
}

static size_t num_bounds(const claim *c) { return c->range ? 2 : c->ranges->num_operands; }

static bool holds(irv_machine *machine, const claim *c, const irv_type *scalar,
                  const irv_word *words) {
  switch (c->kind) {
  case NOT_NULL: return words->bits;
  case ALIGNED: return irv_is_aligned(machine, words, c->number);
  case NOT_IN_CLASS:
    if (irv_float_format_of(scalar))
      return !(irv_float_class(irv_float_format_of(scalar), words->bits) & c->number);
    if (!words->state || machine->run.inexact)
      return !(irv_wide_real_class(scalar, words) & c->number);
    return !irv_stop(machine, IRV_END_UNSUPPORTED, irv_type_kind_spelling(scalar->kind));
  case IN_RANGE: break;
  }
  for (size_t i = 0; i + 1 < num_bounds(c); i += 2)
    if (is_between(words, bound_of(c, i), bound_of(c, i + 1))) return true;
  return false;
}

// Tries the claim on telling values of a scalar with unknown bits. Returns whether it held on all,
// and sets `conclusive` if then it holds on every value.
static bool holds_throughout(irv_machine *machine, const claim *c, const irv_type *scalar,
                             const irv_word *word, bool *conclusive) {
  const irv_float_format *format = irv_float_format_of(scalar);
  const uint64_t sign = UINT64_C(1) << (irv_scalar_bits(machine->program->layout, scalar) - 1);
  uint64_t samples[] = {0, UINT64_MAX, sign, ~sign, 1, sign | 1, 0, 0, 0, 0, 0};
  if (c->kind == IN_RANGE) {
    samples[6] = irv_const_low_bits(bound_of(c, 0)) - 1;
    samples[7] = irv_const_low_bits(bound_of(c, 1));
  } else if (format) {
    samples[6] = format->infinity;
    samples[7] = format->infinity | 1;
    samples[8] = format->infinity | sign;
    samples[9] = 2 * format->quiet;
    samples[10] = 2 * format->quiet | sign;
  }
  const int count = __builtin_popcountll(word->unknown);
  *conclusive = count <= 8 || c->kind == NOT_NULL || c->kind == ALIGNED;
  for (size_t i = 0; i < (count <= 8 ? (size_t)1 << count : IRV_COUNT_OF(samples)); i++) {
    irv_word sample = *word;
    sample.bits &= ~word->unknown;
    sample.bits |= count <= 8 ? irv_deposit(i, word->unknown) : samples[i] & word->unknown;
    if (word->state & IRV_IS_NAN && format && !irv_float_is_nan(format, sample.bits)) continue;
    if (!holds(machine, c, scalar, &sample)) return false;
  }
  return true;
}

static void check_scalar(irv_machine *machine, const claim *c, const irv_type *scalar,
                         irv_word *words) {
  if (words->state & IRV_POISON) return;
  const uint32_t per_scalar = irv_scalar_words(scalar);
  bool broken = !holds(machine, c, scalar, words), unsure = false;
  if (words->state & IRV_UNKNOWN_BITS && machine->run.inexact) {
    broken = false;
    unsure = true;
  } else if (words->state && !broken) {
    bool conclusive = false;
    const bool held = per_scalar > 1 || holds_throughout(machine, c, scalar, words, &conclusive);
    broken = !held && words->state == IRV_UNDEF;
    unsure = !held || !conclusive;
  }
  if (broken && c->strict) irv_undefined(machine, c->broken);
  if (broken) irv_make_poison(machine, words, per_scalar, c->broken);
  machine->run.open |= unsure && c->strict;
  for (size_t i = 0; unsure && !broken && i < per_scalar; i++)
    words[i].state |= IRV_UNKNOWN_BITS | IRV_MAYBE_POISON;
}

static void check(irv_machine *machine, claim c, const irv_type *type, irv_word *words) {
  for (uint32_t at = 0, count = irv_words_of(type); at < count;) {
    const irv_type *scalar = irv_scalar_at(type, at);
    check_scalar(machine, &c, scalar, words + at);
    at += irv_scalar_words(scalar);
  }
}

static void require_noundef(irv_machine *machine, const irv_type *type, const irv_word *words) {
  for (size_t i = 0, count = irv_words_of(type); i < count; i++)
    if (words[i].state)
      irv_require_defined(machine, &words[i], "a noundef value is poison or undef");
}

static bool is_null_valid_throughout(const irv_program *program) {
  for (size_t i = 0; i < program->codes.count; i++)
    if (!program->codes.items[i]->null_is_valid) return false;
  return true;
}

static void require_dereferenceable(irv_machine *machine, const irv_word *pointer, uint64_t size,
                                    bool or_null, const irv_facts *facts) {
  // The LangRef does not say what dereferenceable_or_null makes of poison.
  if (or_null && pointer->state & (IRV_POISON | IRV_UNDEF) && machine->setting.is_target) return;
  if (!irv_require_fixed(machine, pointer, "a dereferenceable pointer is poison or undef")) return;
  if (or_null && !pointer->bits) return;
  if (!irv_is_dereferenceable(machine, pointer, size)) {
    const irv_object *gone = irv_base_at(machine, pointer->block);
    machine->run.read_freed = gone && gone->dead;
    irv_undefined(machine, "a pointer is not as dereferenceable as it is said to be");
    return;
  }
  irv_object *object = irv_provenance(machine, pointer, size);
  if (facts->writable && object->read_only)
    irv_undefined(machine, "a writable pointer is to a constant");
  object->must_stay |=
      facts->lasting && (machine->program->rules.dereferenceable_lasts || facts->never_freed);
  object->never_freed |= facts->lasting && facts->never_freed;
  object->may_be_stored |= facts->writable;
}

void irv_apply_facts(irv_machine *machine, const irv_facts *facts, const irv_type *type,
                     irv_word *words) {
  const bool was_defined = facts->pointee && !words->state;
  for (size_t i = 0; i < 2 && facts->ranges[i]; i++)
    check(machine,
          (claim){IN_RANGE, .range = facts->ranges[i], .broken = "a value is out of its range"},
          type, words);
  if (facts->nonnull)
    check(machine, (claim){NOT_NULL, .broken = "a nonnull pointer is null"}, type, words);
  // The alignment of a byval argument is that of the copy, which is all that a target is held to.
  if (facts->align > 1 && !(facts->byval && machine->setting.is_target))
    check(
        machine,
        (claim){ALIGNED, facts->align, .broken = "a pointer is less aligned than it is said to be"},
        type, words);
  if (facts->excluded_classes)
    check(machine,
          (claim){NOT_IN_CLASS, facts->excluded_classes, .broken = "nofpclass rules the value out"},
          type, words);
  if (facts->noundef) require_noundef(machine, type, words);
  if (!irv_type_is_pointer(type)) return;
  // Passes replace such an argument with poison where it is unused.
  if (facts->pointee && (!machine->setting.is_target || (was_defined && words->state)))
    require_dereferenceable(machine, words, facts->pointee, false, facts);
  if ((facts->dereferenceable || facts->pointee) && !words->bits && !type->address_space &&
      !machine->setting.is_target && !is_null_valid_throughout(machine->program))
    irv_approximate(machine, IRV_APPROX_NULL_POINTER);
  if (facts->dereferenceable)
    require_dereferenceable(machine, words, facts->dereferenceable, false, facts);
  if (facts->dereferenceable_or_null)
    require_dereferenceable(machine, words, facts->dereferenceable_or_null, true, facts);
}

static uint64_t number_in(const irv_md_node *node) {
  const irv_value *value = node->num_operands ? irv_md_value(irv_node_operand(node, 0)) : NULL;
  uint64_t number;
  return value && irv_const_to_uint(value, &number) ? number : 0;
}

void irv_apply_metadata(irv_machine *machine, const irv_op *op, irv_word *result) {
  const irv_type *type = op->value->type;
  const bool strict = machine->program->rules.bad_metadata_is_ub && !machine->setting.is_target;
  irv_facts facts = {.lasting = true};
  for (const irv_attachment *it = irv_attachments(op->value); it; it = it->next) {
    const irv_md_node *node = irv_attachment_node(it);
    claim c = {.ranges = node, .number = number_in(node), .strict = strict};
    switch (it->kind) {
    case IRV_KIND_RANGE: c.kind = IN_RANGE, c.broken = "a value is out of its !range"; break;
    case IRV_KIND_NONNULL: c.kind = NOT_NULL, c.broken = "a !nonnull pointer is null"; break;
    case IRV_KIND_ALIGN: c.kind = ALIGNED, c.broken = "a pointer breaks its !align"; break;
    case IRV_KIND_NOFPCLASS: facts.excluded_classes = c.number; break;
    case IRV_KIND_NOUNDEF: facts.noundef = true; break;
    case IRV_KIND_DEREFERENCEABLE: facts.dereferenceable = c.number; break;
    case IRV_KIND_DEREFERENCEABLE_OR_NULL: facts.dereferenceable_or_null = c.number; break;
    case IRV_KIND_NOFREE: {
      irv_object *object = result->state ? NULL : irv_provenance(machine, result, 0);
      if (object) object->must_stay = object->never_freed = true;
      break;
    }
    case IRV_KIND_NOALIAS_ADDRSPACE: irv_approximate(machine, IRV_APPROX_OTHER_CLAIM); break;
    default: break;
    }
    if (c.broken) check(machine, c, type, result);
  }
  irv_apply_facts(machine, &facts, type, result);
}
