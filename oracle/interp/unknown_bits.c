// Operations on scalars that are undef or have unknown bits.
//
// The operation is tried on samples of each operand: all of them if there are few, else the
// extremes. The samples show which results are certainly possible. Which bits might vary at all is
// known from them for some kinds of operation; for the rest, every bit might.
#include "oracle/interp/choice.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"

enum { MAX_ENUMERATED_BITS = 6, NUM_EXTREMES = 7 };

// How the bits of the result depend on those of the operands.
typedef enum spread {
  SPREAD_BITWISE,  // each on one bit of each operand, so the extremes show all that can vary
  SPREAD_ORDER,    // a comparison, which the extremes decide
  SPREAD_UPWARD,   // each on the bits at and below it
  SPREAD_MONOTONE, // the result lies between those of the extremes
  SPREAD_ANY,
} spread;

typedef struct survey {
  irv_machine *machine;
  const irv_scalar_op *op;
  const irv_word *const *in;
  irv_word *samples[IRV_MAX_ARITY];
  irv_word *representative[IRV_MAX_ARITY];
  uint32_t counts[IRV_MAX_ARITY]; // of samples, the representative aside
  bool complete;                  // the samples are all the values there are
  bool exact;                     // every sample is possible
  irv_word *trial, *out;
  uint32_t words;
  irv_yield certain, possible; // the worst yields
  bool varies, all_nans, inexact, any_nan, has_leeway;
  bool is_anything; // some sample gives a result of which nothing is known
  uint64_t distinct[1 << MAX_ENUMERATED_BITS];
  uint32_t num_distinct;
} survey;

static uint32_t unknown_count(const irv_word *words, const irv_type *type) {
  uint32_t count = 0;
  for (size_t i = 0; i < irv_scalar_words(type); i++)
    count += (uint32_t)__builtin_popcountll(words[i].unknown);
  return count;
}

static bool is_finite_throughout(const irv_type *type, const irv_word *word) {
  const irv_float_format *format = irv_float_format_of(type);
  return format && ((word->bits | word->unknown) & format->infinity) != format->infinity;
}

// Says whether each operand is a finite number of known sign, so that its extremes bound it.
static bool has_bounded_operands(const survey *s) {
  for (size_t i = 0; i < s->op->arity; i++)
    if (!is_finite_throughout(s->op->in[i], s->in[i]) ||
        s->in[i]->unknown & irv_float_format_of(s->op->in[i])->sign)
      return false;
  return true;
}

static spread spread_of(const survey *s) {
  switch (s->op->code) {
  case IRV_OP_SHL:
  case IRV_OP_LSHR:
  case IRV_OP_ASHR: return s->in[1]->state ? SPREAD_ANY : SPREAD_BITWISE;
  case IRV_CALLING(FSHL):
  case IRV_CALLING(FSHR): return s->in[2]->state ? SPREAD_ANY : SPREAD_BITWISE;
  case IRV_OP_FNEG:
  case IRV_OP_PHI:
  case IRV_CALLING(FABS):
  case IRV_CALLING(COPYSIGN): return s->op->flags & IRV_FLAG_NSZ ? SPREAD_ANY : SPREAD_BITWISE;
  case IRV_OP_AND:
  case IRV_OP_OR:
  case IRV_OP_XOR:
  case IRV_OP_TRUNC:
  case IRV_OP_ZEXT:
  case IRV_OP_SEXT:
  case IRV_CALLING(BSWAP):
  case IRV_CALLING(BITREVERSE): return SPREAD_BITWISE;
  case IRV_OP_ICMP: return SPREAD_ORDER;
  case IRV_OP_ADD:
  case IRV_OP_SUB:
  case IRV_OP_MUL: return SPREAD_UPWARD;
  case IRV_OP_FADD:
  case IRV_OP_FSUB:
  case IRV_OP_FMUL:
  case IRV_OP_FDIV:
  case IRV_OP_FPEXT:
  case IRV_OP_FPTRUNC: return has_bounded_operands(s) ? SPREAD_MONOTONE : SPREAD_ANY;
  default: return SPREAD_ANY;
  }
}

static uint64_t extreme(const survey *s, size_t operand, uint32_t which, uint32_t word) {
  const irv_type *type = s->op->in[operand];
  const uint64_t sign = word == (type->bits - 1) / 64 ? UINT64_C(1) << (type->bits - 1) % 64 : 0;
  const size_t other = operand ? 0 : s->op->arity - 1U;
  const irv_float_format *format = irv_float_format_of(type);
  switch (which) {
  case 0: return 0;
  case 1: return UINT64_MAX;
  case 2: return sign;
  case 3: return ~sign;
  case 4: return word == 0;
  case 5: return format ? format->infinity : UINT64_C(0x5555555555555555);
  default:
    return s->op->in[other] == type ? s->in[other][word].bits & ~s->in[other][word].unknown : 2;
  }
}

// Returns false for a pattern that the operand is known not to have.
static bool make_sample(survey *s, size_t operand, uint32_t which) {
  const irv_word *in = s->in[operand];
  uint64_t rest = which;
  for (uint32_t word = 0; word < irv_scalar_words(s->op->in[operand]); word++) {
    const uint64_t unknown = in[word].unknown;
    const uint64_t bits =
        s->complete ? irv_deposit(rest, unknown) : extreme(s, operand, which, word);
    if (s->complete) rest >>= __builtin_popcountll(unknown);
    s->samples[operand][word].bits = (in[word].bits & ~unknown) | (bits & unknown);
  }
  const irv_float_format *format = irv_float_format_of(s->op->in[operand]);
  // The extremes of a bitwise operation must all be tried, or some unknown bits would be missed.
  return !(in->state & IRV_IS_NAN) || !format || (!s->complete && spread_of(s) == SPREAD_BITWISE) ||
         irv_float_is_nan(format, s->samples[operand]->bits);
}

static void note_distinct(survey *s, uint64_t bits) {
  for (size_t i = 0; i < s->num_distinct; i++)
    if (s->distinct[i] == bits) return;
  if (s->num_distinct < IRV_COUNT_OF(s->distinct)) s->distinct[s->num_distinct++] = bits;
}

static void try_operands(survey *s, irv_word *const *operands, bool possible) {
  irv_leeway leeway;
  const irv_yield yield = irv_compute(s->op, (const irv_word *const *)operands, s->trial, &leeway);
  s->machine->run.steps += s->words;
  s->possible = IRV_MAX(s->possible, yield);
  if (possible) s->certain = IRV_MAX(s->certain, yield);
  if (yield != IRV_YIELD_VALUE) return;
  s->inexact |= leeway.inexact || leeway.any_bits;
  s->is_anything |= leeway.inexact == UINT64_MAX || leeway.any_bits;
  s->out->unknown |= leeway.inexact & irv_word_mask(s->op->out_bits, 0);
  s->any_nan |= leeway.any_nan;
  s->has_leeway |= leeway.count > 1;
  for (size_t word = 0; word < s->words; word++) {
    const uint64_t difference = s->trial[word].bits ^ s->out[word].bits;
    s->out[word].unknown |= difference;
    s->varies |= possible && difference && leeway.count < 2;
  }
  for (size_t i = 1; i < leeway.count; i++) s->out->unknown |= leeway.options[i] ^ s->out->bits;
  const irv_float_format *format = irv_float_format_of(s->op->out);
  s->all_nans &= format && irv_float_is_nan(format, s->trial->bits);
  if (s->complete) note_distinct(s, s->trial->bits);
}

static void try_samples(survey *s) {
  const irv_scalar_op *op = s->op;
  uint32_t total = 1;
  for (size_t i = 0; i < op->arity; i++) total *= s->counts[i] + !s->complete;
  for (uint32_t number = 0; number < total; number++) {
    irv_word *operands[IRV_MAX_ARITY];
    bool possible = true, allowed = true;
    for (uint32_t i = 0, rest = number; i < op->arity; i++) {
      const uint32_t count = s->counts[i] + !s->complete, which = rest % count;
      rest /= count;
      const bool is_representative = which == s->counts[i];
      operands[i] = is_representative ? s->representative[i] : s->samples[i];
      if (!is_representative) allowed &= make_sample(s, i, which);
      if (s->in[i]->state & IRV_UNKNOWN_BITS)
        possible &= is_representative && !s->machine->run.inexact;
    }
    if (allowed) try_operands(s, operands, possible);
  }
}

// Returns the lowest bit that is unknown or, with `or_set`, set.
static uint32_t lowest_bit(const irv_word *words, uint32_t bits, bool or_set) {
  for (uint32_t word = 0; 64 * word < bits; word++) {
    const uint64_t found = words[word].unknown | (or_set ? words[word].bits : 0);
    if (found) return 64 * word + (uint32_t)__builtin_ctzll(found);
  }
  return bits;
}

static void make_unknown_from(survey *s, uint32_t first) {
  for (uint32_t word = 0; word < s->words; word++) {
    const uint64_t fixed = first > 64 * word ? irv_word_mask(first, word) : 0;
    s->out[word].unknown |= irv_word_mask(s->op->out_bits, word) & ~fixed;
  }
}

static bool is_wholly_undef(const survey *s, size_t operand) {
  return s->in[operand]->state == IRV_UNDEF &&
         unknown_count(s->in[operand], s->op->in[operand]) == s->op->in_bits;
}

static bool only_nans_are_unknown(const survey *s) {
  for (size_t i = 0; i < s->op->arity; i++)
    if (s->in[i]->state && !(s->in[i]->state & IRV_IS_NAN && irv_type_is_float(s->op->in[i])))
      return false;
  return true;
}

// Widens the result to all that it might be, where the samples were not all the values there are.
// Returns whether each pattern of its unknown bits is possible.
static bool widen(survey *s) {
  const irv_scalar_op *op = s->op;
  const uint32_t bits = op->in_bits;
  switch (spread_of(s)) {
  case SPREAD_BITWISE: {
    s->all_nans = irv_type_is_float(op->out) && s->in[0]->state & IRV_IS_NAN;
    const bool copies_sign = op->code == IRV_OP_SEXT || op->code == IRV_OP_ASHR;
    return s->exact && !(copies_sign && s->in[0][(bits - 1) / 64].unknown >> (bits - 1) % 64);
  }
  case SPREAD_ORDER: return s->varies;
  case SPREAD_MONOTONE:
    s->out->unknown = irv_fill_down(s->out->unknown);
    s->all_nans = false;
    return false;
  case SPREAD_UPWARD: {
    const bool scales = op->code == IRV_OP_MUL;
    const uint32_t a = lowest_bit(s->in[0], bits, false), b = lowest_bit(s->in[1], bits, false);
    make_unknown_from(s, IRV_MIN(a + (scales ? lowest_bit(s->in[1], bits, true) : 0),
                                 b + (scales ? lowest_bit(s->in[0], bits, true) : 0)));
    return !scales && (is_wholly_undef(s, 0) || is_wholly_undef(s, 1));
  }
  default: break;
  }
  const irv_float_format *format = irv_float_format_of(op->out);
  if (only_nans_are_unknown(s) && op->code == IRV_OP_FCMP) return false;
  if (format && only_nans_are_unknown(s) && s->all_nans) {
    s->out->unknown |= format->sign | (2 * format->quiet - 1);
    return false;
  }
  s->all_nans = false;
  make_unknown_from(s, 0);
  return op->out_bits == 1 && s->varies;
}

// Says whether samples that are not all the values there are may have missed poison.
static bool extremes_may_miss_poison(const irv_scalar_op *op) {
  if (irv_is_integer_op(op)) return op->flags & IRV_FLAG_EXACT && op->code <= IRV_OP_SDIV;
  return op->flags & (IRV_FLAG_NNAN | IRV_FLAG_NINF | IRV_FLAG_NNEG) || op->code == IRV_OP_FPTOSI ||
         op->code == IRV_OP_FPTOUI;
}

static bool is_surely_finite(const survey *s) {
  return spread_of(s) == SPREAD_MONOTONE && is_finite_throughout(s->op->out, s->out);
}

// A value that varies is sometimes equal to its representative, and sometimes not.
static bool tests_for_representative(const survey *s) {
  const irv_scalar_op *op = s->op;
  return op->code == IRV_OP_ICMP && op->in_bits <= 64 &&
         (op->predicate == IRV_ICMP_EQ || op->predicate == IRV_ICMP_NE) &&
         s->representative[0]->bits == s->representative[1]->bits &&
         ((irv_varies(s->in[0]) && !s->in[1]->state) || (irv_varies(s->in[1]) && !s->in[0]->state));
}

static void conclude(survey *s, uint8_t states) {
  const irv_scalar_op *op = s->op;
  bool exact = !s->has_leeway && !s->inexact && states & IRV_UNDEF;
  if (s->complete) {
    const uint32_t count = unknown_count(s->out, op->out);
    exact &= s->exact
                 ? count <= MAX_ENUMERATED_BITS && s->words == 1 && s->num_distinct == 1U << count
                 : op->out_bits == 1 && s->varies;
  } else {
    exact &= widen(s);
  }
  // A fused operation may give any number between the results of the rounded ones.
  if (op->flags & IRV_FLAG_CONTRACT && irv_type_is_float(op->out) && !s->all_nans &&
      states & IRV_UNKNOWN_BITS) {
    s->out->unknown = irv_fill_down(s->out->unknown);
    exact = s->varies = false;
  }
  if (s->any_nan) s->out->unknown |= irv_float_format_of(op->out)->quiet * 2 - 1;
  if (s->is_anything) make_unknown_from(s, 0);
  if (s->inexact) irv_approximate(s->machine, IRV_APPROX_INEXACT_FLOAT);
  const bool maybe_poison =
      states & IRV_MAYBE_POISON || s->possible != IRV_YIELD_VALUE ||
      ((!s->complete || s->inexact) && extremes_may_miss_poison(op) && !is_surely_finite(s));
  uint8_t state = maybe_poison ? IRV_UNKNOWN_BITS | IRV_MAYBE_POISON | (states & IRV_UNDEF) : 0;
  if (unknown_count(s->out, op->out)) {
    state |= (states & IRV_UNDEF) | (exact ? 0 : IRV_UNKNOWN_BITS);
    if (state & IRV_UNKNOWN_BITS && s->varies && !s->inexact) state |= IRV_VARIES;
    if (state & IRV_UNKNOWN_BITS && s->all_nans && !s->inexact) state |= IRV_IS_NAN;
    // A source that has made such a choice must not look as if it had none.
    if (s->has_leeway) s->machine->run.seeded_choices++;
    s->machine->run.undef_nan |= s->has_leeway && states & IRV_UNDEF;
  }
  for (size_t word = 0; word < s->words; word++) s->out[word].state = state;
}

void irv_evaluate_unknown_bits(irv_machine *machine, const irv_scalar_op *op,
                               const irv_word *const *in, irv_word *out, uint32_t lane) {
  survey s = {.machine = machine,
              .op = op,
              .in = in,
              .out = out,
              .exact = true,
              .all_nans = irv_float_format_of(op->out)};
  s.words = irv_scalar_words(op->out);
  size_t room = s.words;
  uint32_t unknown_bits = 0;
  uint8_t states = 0;
  for (size_t i = 0; i < op->arity; i++) {
    room += 2 * (size_t)irv_scalar_words(op->in[i]);
    unknown_bits += s.counts[i] = unknown_count(in[i], op->in[i]);
    states |= in[i]->state;
  }
  s.exact = !(states & IRV_UNKNOWN_BITS);
  s.complete = unknown_bits <= MAX_ENUMERATED_BITS;
  IRV_RESERVE(machine->words, room);
  irv_word *spare = s.trial = machine->words.items;
  spare += s.words;
  for (uint32_t i = 0; i < op->arity; i++) {
    const uint32_t words = irv_scalar_words(op->in[i]);
    s.counts[i] = s.complete ? 1U << s.counts[i] : s.counts[i] ? NUM_EXTREMES : 0;
    s.representative[i] = spare;
    s.samples[i] = spare + words;
    spare += 2 * (size_t)words;
    irv_copy_words(s.representative[i], in[i], words);
    const bool is_scalar_operand = op->code == IRV_CALLING(POWI) && i;
    irv_observe(machine, s.representative[i], op->in[i]->bits, (int)i,
                is_scalar_operand ? 0 : lane * words);
  }
  irv_leeway leeway;
  for (size_t word = 0; word < s.words; word++) out[word] = (irv_word){0};
  const irv_yield yield = irv_compute(op, (const irv_word *const *)s.representative, out, &leeway);
  const bool representative_is_possible = s.exact || !machine->run.inexact;
  try_operands(&s, s.representative, representative_is_possible);
  try_samples(&s);
  s.varies |= representative_is_possible && tests_for_representative(&s);
  const bool divides = op->code >= IRV_OP_UDIV && op->code <= IRV_OP_SREM;
  machine->run.open |= divides && states & IRV_MAYBE_POISON && s.certain != IRV_YIELD_UB;
  if (s.certain != IRV_YIELD_VALUE) {
    machine->run.open |= s.possible > s.certain;
    irv_yield_failure(machine, op, s.certain, out);
    return;
  }
  machine->run.open |= s.possible == IRV_YIELD_UB;
  if (yield != IRV_YIELD_VALUE) {
    irv_make_unknown(out, op->out_bits, 0);
    s.varies = false;
  }
  conclude(&s, states);
}
