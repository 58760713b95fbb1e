#include "oracle/interp/moved_freeze.h"

#include "oracle/interp/handlers.h"

enum { MOST_RECOMPUTED = 24 };

typedef struct guess {
  const irv_machine *machine;
  unsigned budget; // operations that may still be computed again
} guess;

// Returns a value that the target had, of `type`, or NULL. Every lane of one `key` gets the same.
static const irv_word *example_of(const irv_policy *policy, const irv_type *type, uint64_t key,
                                  bool only_frozen) {
  irv_rng rng = irv_rng_for(policy->seed, key);
  const irv_word *example = NULL;
  for (size_t i = 0, count = 0; i < policy->num_examples; i++) {
    const irv_op *op = policy->examples[i].op;
    if (op->value->type == type && (!only_frozen || op->operation->code == IRV_OP_FREEZE) &&
        !irv_rng_below(&rng, ++count))
      example = policy->examples[i].result;
  }
  return example;
}

static const irv_op *definition_of(const irv_code *code, uint32_t slot) {
  for (uint32_t i = 0; i < code->num_ops; i++)
    if (code->ops[i].num_words && code->ops[i].out == slot) return &code->ops[i];
  return NULL;
}

static bool is_arithmetic_on_words(const irv_op *op) {
  return op && (op->callee ? op->callee : op->handler) == irv_do_lanes &&
         op->value->type->kind != IRV_TYPE_STRUCT && op->scalar.in_bits <= 64 &&
         op->scalar.out_bits <= 64;
}

static uint64_t frozen_by_target(const irv_machine *machine, const irv_type *type, uint32_t slot,
                                 uint32_t lane) {
  const irv_policy *policy = &machine->policy;
  // In a loop, each turn needs what the target picked in that turn.
  if (policy->seed % 4 == 3 && machine->picked.count < policy->num_suggestions)
    return policy->suggestions[machine->picked.count];
  const irv_word *example = example_of(policy, type, slot, true);
  irv_rng rng = irv_rng_for(policy->seed, slot);
  return example ? example[lane].bits : irv_rng_next(&rng);
}

// Returns the bits that a lane of an operand would have if no flag made poison, and if the poison
// that came from elsewhere had been frozen as in the target.
static uint64_t without_poison(guess *g, const irv_op *user, size_t operand, uint32_t lane) {
  const irv_frame *frame = g->machine->frame;
  const irv_type *type = irv_op_type(user, operand);
  const uint32_t slot = (user->from ? user->from : user->in)[operand];
  if (!irv_type_is_vector(type)) lane = 0;
  if (!(frame->words[slot + lane].state & IRV_POISON)) return frame->words[slot + lane].bits;
  const irv_op *op = g->budget ? definition_of(frame->code, slot) : NULL;
  g->budget -= op != NULL;
  if (op && op->handler == irv_do_select)
    return without_poison(g, op, without_poison(g, op, 0, lane) ? 1 : 2, lane);
  if (!is_arithmetic_on_words(op)) {
    return frozen_by_target(g->machine, type, slot, lane) &
           irv_low_mask(irv_type_scalar(type)->bits);
  }
  irv_scalar_op plain = op->scalar;
  plain.flags = 0;
  irv_word in[IRV_MAX_ARITY] = {0}, out = {0};
  for (size_t i = 0; i < plain.arity; i++) in[i].bits = without_poison(g, op, i, lane);
  irv_compute(&plain, (const irv_word *[]){in, in + 1, in + 2}, &out, &(irv_leeway){0});
  return out.bits;
}

bool irv_guess_frozen_bits(const irv_machine *machine, uint32_t at, uint64_t *bits) {
  const irv_op *freeze = machine->run.op;
  const irv_type *type = freeze->value->type, *scalar = irv_type_scalar(type);
  // A pass pushes a freeze up to the operands, and drops the flags on the way.
  if (machine->policy.seed % 2 && freeze->handler == irv_do_freeze &&
      (irv_type_is_int(scalar) || irv_type_is_float(scalar)) && scalar->bits <= 64) {
    *bits = without_poison(&(guess){machine, MOST_RECOMPUTED}, freeze, 0, at);
    return true;
  }
  const irv_word *example = example_of(&machine->policy, type, freeze->value->index, false);
  irv_rng rng = irv_rng_for(~machine->policy.seed, freeze->value->index);
  const irv_policy *policy = &machine->policy;
  if (example ? !irv_rng_percent(&rng, 80) : !policy->num_suggestions || policy->seed % 4)
    return false;
  *bits = example ? example[at].bits
                  : policy->suggestions[irv_rng_below(&rng, policy->num_suggestions)];
  return true;
}
