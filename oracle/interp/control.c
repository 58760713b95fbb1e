// Branches, and loops that never end.
#include "oracle/interp/endless.h"
#include "oracle/interp/handlers.h"

// Brent's method: keep the frame at ever longer intervals, and see whether it comes back.
static void watch_for_cycle(irv_machine *machine, const irv_op *at, const irv_word *words) {
  irv_cycle_watch *watch = &machine->cycle;
  const size_t count = machine->frame->code->first_constant;
  if (watch->op == at && watch->depth == machine->depth && watch->changes == machine->run.changes) {
    size_t i = 0;
    while (i < count && irv_word_equal(&words[i], &watch->words.items[i])) i++;
    const bool progresses = watch->progress != machine->run.progress;
    // The other way of showing it also tells which loop it is.
    if (i == count && !(machine->frame->code->has_loop_metadata && irv_stop_if_endless(machine)))
      irv_stop_forever(machine, progresses);
  }
  if (machine->run.steps < watch->renew_at) return;
  watch->op = at;
  watch->depth = machine->depth;
  watch->changes = machine->run.changes;
  watch->progress = machine->run.progress;
  watch->renew_at = 2 * machine->run.steps + 64;
  IRV_RESERVE(watch->words, count);
  irv_copy_words(watch->words.items, words, count);
}

void irv_take_edge(irv_machine *machine, irv_edge *edge, irv_word *words) {
  if (edge->taken_in != machine->serial) {
    edge->taken_in = machine->serial;
    edge->hits = 0;
    IRV_PUSH(machine->edges, edge);
  }
  edge->hits++;
  for (size_t i = 0; i < edge->num_moves; i++) {
    const irv_move *move = &edge->moves[i];
    irv_copy_words(words + move->to, words + move->from, move->words);
  }
  machine->run.next = edge->to;
  machine->run.edge = edge;
  if (edge->backward && machine->run.steps > 256) watch_for_cycle(machine, edge->to, words);
}

void irv_do_br(irv_machine *machine, const irv_op *op, irv_word *words) {
  size_t successor = 0;
  if (op->value->num_operands > 1) {
    const irv_word *condition = &words[op->in[0]];
    if (!irv_require_fixed(machine, condition, "a branch on poison or undef")) return;
    successor = !condition->bits;
  }
  irv_take_edge(machine, &op->edges[successor], words);
}

void irv_do_switch(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *value = &words[op->in[0]];
  if (!irv_require_fixed(machine, value, "a switch on poison or undef")) return;
  const uint32_t per_scalar = irv_scalar_words(irv_op_type(op, 0));
  size_t successor = op->value->num_operands / 2 - 1;
  for (; successor; successor--) {
    const irv_word *label = &words[op->in[2 * successor]];
    uint32_t part = 0;
    while (part < per_scalar && label[part].bits == value[part].bits) part++;
    if (part == per_scalar) break;
  }
  irv_take_edge(machine, &op->edges[successor], words);
}

void irv_do_unreachable(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)op, (void)words;
  irv_undefined(machine, "unreachable is reached");
}

void irv_do_unsupported(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)words;
  irv_stop(machine, IRV_END_UNSUPPORTED, op->unsupported);
}

void irv_do_nothing(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)machine, (void)op, (void)words;
}
