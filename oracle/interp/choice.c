#include "oracle/interp/choice.h"

#include "oracle/interp/float_format.h"
#include "oracle/interp/moved_freeze.h"

enum { MAX_LISTED_BITS = 8, MAX_SPLIT_BITS = 4, MAX_CHOICES = 4096 };

uint32_t irv_choose(irv_machine *machine, uint32_t options) {
  if (options < 2) return 0;
  const irv_policy *policy = &machine->policy;
  const size_t index = machine->choices.count;
  uint32_t pick = 0;
  if (index < policy->script_size)
    pick = policy->script[index] % options;
  else if (policy->seed)
    pick = irv_rng_below(&machine->run.rng, options);
  if (index < MAX_CHOICES)
    IRV_PUSH(machine->choices, (irv_choice){options, pick});
  else
    machine->run.boundless = machine->run.open = true;
  return pick;
}

const irv_word *irv_fixed_value(const irv_machine *machine, int operand) {
  if (!machine->policy.checked || !machine->run.op) return NULL;
  const irv_input *input = machine->input;
  // One function may serve both sides, and fixed choices are the target's.
  for (size_t i = 0; machine->setting.is_target && i < input->fixed_choices.count; i++) {
    const irv_fixed_choice *fixed = &input->fixed_choices.items[i];
    if (fixed->operand == operand && &fixed->site.inst->value == machine->run.op->value &&
        fixed->site.visit == machine->run.visit)
      return fixed->value;
  }
  return NULL;
}

void irv_record_choice(irv_machine *machine, const irv_op *op, const irv_word *result) {
  if (irv_fixed_value(machine, IRV_CHOICE_OF_RESULT)) return;
  irv_word *value = irv_input_words(machine->input, op->num_words);
  for (size_t i = 0; i < op->num_words; i++)
    value[i] = (irv_word){.bits = result[i].bits, .state = result[i].state & IRV_POISON};
  const irv_site site = {irv_as_inst(op->value), machine->run.visit};
  IRV_PUSH(machine->input->fixed_choices, (irv_fixed_choice){site, IRV_CHOICE_OF_RESULT, value});
}

uint64_t irv_deposit(uint64_t number, uint64_t mask) {
  uint64_t result = 0;
  for (; mask; mask &= mask - 1, number >>= 1)
    if (number & 1) result |= mask & -mask;
  return result;
}

static uint64_t seed(irv_machine *machine, uint32_t width) {
  const irv_policy *policy = &machine->policy;
  irv_rng *rng = &machine->run.rng;
  machine->run.seeded_choices++;
  if (!policy->seed) return 0;
  if (policy->num_suggestions && irv_rng_percent(rng, 75))
    return policy->suggestions[irv_rng_below(rng, policy->num_suggestions)];
  const irv_chance *chance = machine->setting.chance;
  return chance->bits(chance->self, rng, width);
}

static void set_unknown_bits(irv_word *word, uint64_t bits) {
  word->bits = (word->bits & ~word->unknown) | (bits & word->unknown);
}

void irv_observe(irv_machine *machine, irv_word *words, uint32_t bits, int operand, uint32_t at) {
  if (!(words->state & IRV_UNDEF)) return;
  const irv_word *fixed = irv_fixed_value(machine, operand);
  // A value with unknown bits has one representative, and only a fixed choice, which a solver has
  // checked, can name another.
  if (!fixed && words->state != IRV_UNDEF) return;
  for (uint32_t part = 0; 64 * part < bits; part++)
    set_unknown_bits(&words[part],
                     fixed ? fixed[at + part].bits : seed(machine, IRV_MIN(bits - 64 * part, 64)));
}

void irv_choose_bits(irv_machine *machine, irv_word *words, uint32_t bits, uint32_t at) {
  const irv_word *fixed = irv_fixed_value(machine, IRV_CHOICE_OF_RESULT);
  const bool exact = words->state == IRV_UNDEF;
  const bool guesses = exact && machine->policy.num_examples;
  // Unknown bits that are not undef were settled by an earlier choice, and stay unknown.
  const bool stays_unknown = machine->policy.leaves_unknown || (!exact && machine->run.inexact);
  for (uint32_t part = 0; 64 * part < bits; part++) {
    irv_word *word = &words[part];
    const int count = __builtin_popcountll(word->unknown);
    uint64_t guess;
    if (guesses && irv_guess_frozen_bits(machine, at + part, &guess)) {
      set_unknown_bits(word, guess);
    } else if (fixed) {
      set_unknown_bits(word, fixed[at + part].bits);
    } else if (exact && count <= MAX_LISTED_BITS && !machine->policy.leaves_unknown) {
      set_unknown_bits(word, irv_deposit(irv_choose(machine, 1U << count), word->unknown));
    } else if (count) {
      if (exact) set_unknown_bits(word, seed(machine, IRV_MIN(bits - 64 * part, 64)));
      machine->run.boundless |= !machine->policy.leaves_unknown;
    }
    if (machine->picked.count < IRV_MAX_PICKED) IRV_PUSH(machine->picked, word->bits);
    word->state = stays_unknown ? IRV_UNKNOWN_BITS : 0;
    if (!stays_unknown) word->unknown = 0;
  }
}

void irv_tie_words(const irv_type *type, irv_word *words) {
  const uint32_t count = irv_words_of(type);
  uint32_t scalars = 0;
  for (uint32_t at = 0; at < count; at += irv_scalar_words(irv_scalar_at(type, at)))
    scalars += (words[at].state & IRV_UNDEF) != 0;
  for (uint32_t at = 0; scalars > 1 && at < count; at++)
    if (words[at].state == IRV_UNDEF) words[at].state |= IRV_UNKNOWN_BITS | IRV_VARIES;
}

void irv_split_on_few_bits(irv_machine *machine, irv_word *word) {
  const int count = __builtin_popcountll(word->unknown);
  if (!machine->policy.splits || word->state != IRV_UNKNOWN_BITS || count > MAX_SPLIT_BITS ||
      (machine->run.inexact && machine->run.inexact != IRV_APPROX_COMPILER_QUERY))
    return;
  *word =
      (irv_word){.bits = word->bits ^ irv_deposit(irv_choose(machine, 1U << count), word->unknown)};
}

void irv_could_differ(irv_machine *machine, irv_word *word, uint64_t unknown) {
  machine->run.seeded_choices++;
  if (!machine->policy.leaves_unknown) {
    machine->run.boundless = true;
  } else if (unknown && !(word->state & IRV_POISON)) {
    word->unknown |= unknown;
    word->state |= IRV_UNKNOWN_BITS;
  }
}

// The first option is what a processor would give.
static void note_departure(irv_machine *machine, const irv_scalar_op *op, const irv_leeway *leeway,
                           uint64_t bits) {
  const irv_float_format *format = irv_float_format_of(op->out);
  if (bits == leeway->options[0] || irv_float_is_nan(format, leeway->options[0])) return;
  if (irv_float_is_nan(format, bits))
    machine->run.signalled |= op->code == IRV_CALLING(MINNUM) || op->code == IRV_CALLING(MAXNUM);
  else if (op->flags & IRV_FLAG_NSZ)
    machine->run.flipped_zero = machine->run.op;
}

// Says whether an inexact result may be a NaN or an infinity.
static bool may_be_special(const irv_scalar_op *op, const irv_leeway *leeway) {
  const irv_float_format *format = irv_float_format_of(op->out);
  return !format || ((leeway->options[0] | leeway->inexact) & format->infinity) == format->infinity;
}

void irv_choose_result(irv_machine *machine, const irv_scalar_op *op, const irv_leeway *leeway,
                       irv_word *out, uint32_t lane) {
  if (leeway->inexact) {
    irv_approximate(machine, IRV_APPROX_INEXACT_FLOAT);
    const bool may_break =
        op->flags & (IRV_FLAG_NNAN | IRV_FLAG_NINF) && may_be_special(op, leeway);
    irv_make_unknown(out, op->out_bits, IRV_UNKNOWN_BITS | (may_break ? IRV_MAYBE_POISON : 0));
    uint64_t unknown = leeway->inexact;
    for (size_t i = 1; i < leeway->count; i++) unknown |= leeway->options[i] ^ leeway->options[0];
    out->unknown &= unknown;
    return;
  }
  if (leeway->any_bits) {
    irv_make_unknown(out, op->out_bits, IRV_UNDEF);
    irv_choose_bits(machine, out, op->out_bits, op->part ? 0 : lane * irv_scalar_words(op->out));
    return;
  }
  const irv_float_format *format = irv_float_format_of(op->out);
  const irv_word *fixed = op->part ? NULL : irv_fixed_value(machine, IRV_CHOICE_OF_RESULT);
  if (fixed) fixed += IRV_MIN(lane, machine->run.op->num_words - 1);
  // What an attribute has since made poison no longer says which option was taken.
  if (fixed && fixed->state & IRV_POISON) fixed = NULL;
  machine->run.chose_float = true;
  bool all_nans = true;
  uint64_t unknown = 0;
  for (size_t i = 0; i < leeway->count; i++) {
    if (fixed && (fixed->bits == leeway->options[i] ||
                  (leeway->any_nan && irv_float_is_nan(format, fixed->bits)))) {
      out->bits = fixed->bits;
      note_departure(machine, op, leeway, out->bits);
      return;
    }
    unknown |= leeway->options[i] ^ leeway->options[0];
    all_nans &= irv_float_is_nan(format, leeway->options[i]);
  }
  if (machine->policy.leaves_unknown)
    irv_could_differ(machine, out, unknown);
  else
    out->bits = leeway->options[irv_choose(machine, leeway->count)];
  note_departure(machine, op, leeway, out->bits);
  if (leeway->any_nan) irv_could_differ(machine, out, format->sign | (2 * format->quiet - 1));
  if (out->state && all_nans) out->state |= IRV_IS_NAN;
}
