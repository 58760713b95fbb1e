#include "oracle/interp/choice.h"

#include "oracle/interp/float_format.h"

enum { MAX_LISTED_BITS = 8, MAX_CHOICES = 4096, MAX_PICKED = 32 };

uint32_t irv_choose(irv_machine *machine, uint32_t options) {
  if (options < 2) return 0;
  const irv_policy *policy = &machine->policy;
  const size_t index = machine->choices.count;
  uint32_t pick = 0;
  if (index < policy->script_size)
    pick = policy->script[index] % options;
  else if (policy->whim)
    pick = irv_rng_below(&machine->run.rng, options);
  if (index < MAX_CHOICES)
    IRV_PUSH(machine->choices, (irv_choice){options, pick});
  else
    machine->run.boundless = machine->run.open = true;
  return pick;
}

const irv_cell *irv_pinned(const irv_machine *machine, int operand) {
  if (!machine->policy.careful || !machine->run.op) return NULL;
  const irv_world *world = machine->world;
  // One function may serve both sides, and pins are the target's.
  for (size_t i = 0; machine->setting.is_target && i < world->pins.count; i++) {
    const irv_pin *pin = &world->pins.items[i];
    if (pin->operand == operand && &pin->site.inst->value == machine->run.op->value &&
        pin->site.visit == machine->run.visit)
      return pin->value;
  }
  return NULL;
}

void irv_leave_pin(irv_machine *machine, const irv_op *op, const irv_cell *result) {
  if (irv_pinned(machine, IRV_PIN_RESULT)) return;
  irv_cell *value = irv_world_cells(machine->world, op->num_cells);
  for (size_t i = 0; i < op->num_cells; i++)
    value[i] = (irv_cell){.bits = result[i].bits, .state = result[i].state & IRV_POISON};
  const irv_site site = {irv_as_inst(op->value), machine->run.visit};
  IRV_PUSH(machine->world->pins, (irv_pin){site, IRV_PIN_RESULT, value});
}

uint64_t irv_deposit(uint64_t number, uint64_t mask) {
  uint64_t result = 0;
  for (; mask; mask &= mask - 1, number >>= 1)
    if (number & 1) result |= mask & -mask;
  return result;
}

static uint64_t whim(irv_machine *machine, uint32_t width) {
  const irv_policy *policy = &machine->policy;
  irv_rng *rng = &machine->run.rng;
  machine->run.whims++;
  if (!policy->whim) return 0;
  if (policy->num_suggestions && irv_rng_percent(rng, 75))
    return policy->suggestions[irv_rng_below(rng, policy->num_suggestions)];
  const irv_chance *chance = machine->setting.chance;
  return chance->bits(chance->self, rng, width);
}

static void set_loose_bits(irv_cell *cell, uint64_t bits) {
  cell->bits = (cell->bits & ~cell->loose) | (bits & cell->loose);
}

void irv_observe(irv_machine *machine, irv_cell *cells, uint32_t bits, int operand, uint32_t at) {
  if (!(cells->state & IRV_UNDEF)) return;
  const irv_cell *pin = irv_pinned(machine, operand);
  // A vague value has one witness, and only a pin, which a solver has checked, can name another.
  if (!pin && cells->state != IRV_UNDEF) return;
  for (uint32_t word = 0; 64 * word < bits; word++)
    set_loose_bits(&cells[word],
                   pin ? pin[at + word].bits : whim(machine, IRV_MIN(bits - 64 * word, 64)));
}

void irv_choose_bits(irv_machine *machine, irv_cell *cells, uint32_t bits, uint32_t at) {
  const irv_cell *pin = irv_pinned(machine, IRV_PIN_RESULT);
  const bool exact = cells->state == IRV_UNDEF;
  // What is vague but not undef was settled by an earlier choice, and stays vague.
  const bool stays_vague = machine->policy.vague || (!exact && machine->run.inexact);
  for (uint32_t word = 0; 64 * word < bits; word++) {
    irv_cell *cell = &cells[word];
    const int count = __builtin_popcountll(cell->loose);
    if (pin) {
      set_loose_bits(cell, pin[at + word].bits);
    } else if (exact && count <= MAX_LISTED_BITS && !machine->policy.vague) {
      set_loose_bits(cell, irv_deposit(irv_choose(machine, 1U << count), cell->loose));
    } else if (count) {
      if (exact) set_loose_bits(cell, whim(machine, IRV_MIN(bits - 64 * word, 64)));
      machine->run.boundless |= !machine->policy.vague;
    }
    if (machine->picked.count < MAX_PICKED) IRV_PUSH(machine->picked, cell->bits);
    cell->state = stays_vague ? IRV_VAGUE : 0;
    if (!stays_vague) cell->loose = 0;
  }
}

void irv_could_differ(irv_machine *machine, irv_cell *cell, uint64_t loose) {
  machine->run.whims++;
  if (!machine->policy.vague) {
    machine->run.boundless = true;
  } else if (loose && !(cell->state & IRV_POISON)) {
    cell->loose |= loose;
    cell->state |= IRV_VAGUE;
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

void irv_choose_result(irv_machine *machine, const irv_scalar_op *op, const irv_leeway *leeway,
                       irv_cell *out, uint32_t lane) {
  if (leeway->inexact) {
    machine->run.inexact = true;
    const bool may_break = op->flags & (IRV_FLAG_NNAN | IRV_FLAG_NINF);
    irv_loosen(out, op->out_bits, IRV_VAGUE | (may_break ? IRV_MAYBE_POISON : 0));
    return;
  }
  const irv_float_format *format = irv_float_format_of(op->out);
  const irv_cell *pin = op->part ? NULL : irv_pinned(machine, IRV_PIN_RESULT);
  if (pin) pin += IRV_MIN(lane, machine->run.op->num_cells - 1);
  // What an attribute has since made poison no longer says which option was taken.
  if (pin && pin->state & IRV_POISON) pin = NULL;
  machine->run.chose_float = true;
  bool all_nans = true;
  uint64_t loose = 0;
  for (size_t i = 0; i < leeway->count; i++) {
    if (pin && (pin->bits == leeway->options[i] ||
                (leeway->any_nan && irv_float_is_nan(format, pin->bits)))) {
      out->bits = pin->bits;
      note_departure(machine, op, leeway, out->bits);
      return;
    }
    loose |= leeway->options[i] ^ leeway->options[0];
    all_nans &= irv_float_is_nan(format, leeway->options[i]);
  }
  if (machine->policy.vague)
    irv_could_differ(machine, out, loose);
  else
    out->bits = leeway->options[irv_choose(machine, leeway->count)];
  note_departure(machine, op, leeway, out->bits);
  if (leeway->any_nan) irv_could_differ(machine, out, format->sign | (2 * format->quiet - 1));
  if (out->state && all_nans) out->state |= IRV_IS_NAN;
}
