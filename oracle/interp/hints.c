// The intrinsics that tell the optimiser something, or ask it.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/facts.h"
#include "oracle/interp/handlers.h"

static void assume_aligned(irv_machine *machine, const irv_op *op, const irv_word *words,
                           size_t first, size_t count) {
  irv_word pointer = words[op->in[first]];
  const uint64_t align = words[op->in[first + 1]].bits;
  if (count > 2)
    pointer.bits -= (uint64_t)irv_signed_of(words[op->in[first + 2]].bits,
                                            IRV_MIN(irv_op_type(op, first + 2)->bits, 64));
  const bool power_of_two = align && !(align & (align - 1));
  if (power_of_two ? !irv_is_aligned(machine, &pointer, align) : pointer.bits != 0)
    irv_undefined(machine, "an assumed alignment does not hold");
}

static void assume_bundle(irv_machine *machine, const irv_op *op, irv_word *words,
                          const irv_bundle *bundle, size_t first) {
  const irv_symbol *tag = bundle->tag;
  const size_t count = bundle->num_operands;
  if (!count || irv_symbol_is(tag, "ignore")) return;
  if (irv_symbol_is(tag, "noundef")) {
    irv_apply_facts(machine, &(irv_facts){.noundef = true}, irv_op_type(op, first),
                    words + op->in[first]);
    return;
  }
  const irv_word *pointer = words + op->in[first];
  for (size_t i = 0; i < count; i++) {
    // Whether an assumption about poison is false is not settled.
    if (words[op->in[first + i]].state && machine->setting.is_target) return;
    if (!irv_require_fixed(machine, words + op->in[first + i],
                           "an assumption about poison or undef"))
      return;
  }
  const bool or_null = irv_symbol_is(tag, "dereferenceable_or_null");
  const uint64_t number = count > 1 ? words[op->in[first + 1]].bits : 0;
  if (!irv_type_is_pointer(irv_op_type(op, first))) {
    irv_approximate(machine, IRV_APPROX_OTHER_CLAIM);
  } else if (irv_symbol_is(tag, "nonnull")) {
    if (!pointer->bits) irv_undefined(machine, "a pointer that is assumed nonnull is null");
  } else if (irv_symbol_is(tag, "align") && count > 1) {
    assume_aligned(machine, op, words, first, count);
  } else if (or_null || irv_symbol_is(tag, "dereferenceable")) {
    if (number && (pointer->bits || !or_null) && !irv_is_dereferenceable(machine, pointer, number))
      irv_undefined(machine, "a pointer is not as dereferenceable as is assumed");
  } else if (irv_symbol_is(tag, "separate_storage") && count == 2) {
    const irv_object *object = irv_provenance(machine, pointer, 0);
    if (object && object == irv_provenance(machine, words + op->in[first + 1], 0))
      irv_undefined(machine, "pointers assumed to be in separate storage are not");
  } else {
    irv_approximate(machine, IRV_APPROX_OTHER_CLAIM);
  }
}

void irv_do_assume(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *condition = words + op->in[0];
  if (!irv_require_fixed(machine, condition, "an assumption of poison or undef")) return;
  if (!condition->bits) irv_undefined(machine, "an assumption is false");
  const irv_bundles *bundles = op->operation->bundles;
  for (size_t i = 0, first = 1; bundles && i < bundles->count; i++) {
    assume_bundle(machine, op, words, &bundles->items[i], first);
    first += bundles->items[i].num_operands;
  }
}

// What llvm.objectsize and llvm.is.constant give depends on how much the compiler could work out.
// The bits stand for the case that it worked out nothing.
void irv_do_compiler_query(irv_machine *machine, const irv_op *op, irv_word *words) {
  // Code branches on this one at once, so its two results are tried in turn.
  if (irv_inst_intrinsic(irv_as_inst(op->value)) == IRV_INTRINSIC_IS_CONSTANT &&
      !irv_words_have(words + op->in[0], irv_words_of(irv_op_type(op, 0)), IRV_POISON)) {
    words[op->out] = (irv_word){.bits = irv_choose(machine, 2)};
    machine->run.asked_compiler = machine->run.lenient = true;
    return;
  }
  const uint32_t bits = op->value->type->bits;
  const bool wants_most = irv_inst_intrinsic(irv_as_inst(op->value)) == IRV_INTRINSIC_OBJECTSIZE &&
                          !words[op->in[1]].bits;
  for (uint32_t i = 0; i < op->num_words; i++)
    words[op->out + i] = (irv_word){.bits = wants_most ? irv_word_mask(bits, i) : 0};
  irv_approximate(machine, IRV_APPROX_COMPILER_QUERY);
  // That case is always possible, so a target can be held to it.
  if (machine->setting.is_target && !words[op->in[0]].state) return;
  irv_make_unknown(words + op->out, bits,
                   IRV_UNKNOWN_BITS | (words[op->in[0]].state ? IRV_MAYBE_POISON : 0));
  machine->run.boundless |= !machine->policy.leaves_unknown;
}

void irv_do_either(irv_machine *machine, const irv_op *op, irv_word *words) {
  words[op->out] = (irv_word){.bits = !irv_choose(machine, 2)};
}

// Reference counts are not modelled, so that a pass may pair and drop these calls as it likes.
void irv_do_arc(irv_machine *machine, const irv_op *op, irv_word *words) {
  machine->run.lenient = true;
  irv_do_identity(machine, op, words);
}

void irv_do_invariant_start(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *pointer = words + op->in[1];
  irv_object *object = pointer->state ? NULL : irv_base_at(machine, pointer->block);
  const uint64_t size = words[op->in[0]].bits;
  if (object) {
    object->is_invariant = true;
    object->invariant_from = pointer->bits;
    object->invariant_size = op->value->uses ? 0 : size;
  }
  machine->run.lenient = true;
  words[op->out] = (irv_word){0};
}

void irv_do_sideeffect(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)op, (void)words;
  machine->run.progress++;
}
