#include "oracle/interp/fast.h"

#include "ir/core/attachment.h"
#include "ir/core/constant.h"
#include "oracle/interp/alias_facts.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/memory.h"

// No product or sum of numbers below this can wrap.
#define SMALL (UINT64_C(1) << 30)

bool irv_has_only_noundef(const irv_value *load) {
  for (const irv_attachment *it = irv_attachments(load); it; it = it->next)
    if (irv_md_kind_role(it->kind) == IRV_ROLE_FACT && !irv_is_alias_fact(it->kind) &&
        it->kind != IRV_KIND_NOUNDEF)
      return false;
  return true;
}

static bool is_full_pointer(const irv_program *program, const irv_type *type) {
  return irv_type_is_pointer(type) &&
         irv_layout_pointer(program->layout, type->address_space)->index_bits == 64;
}

// Takes a GEP that only moves forwards, by one index at most, or that has a single term.
static void plan_gep(irv_op *op) {
  uint64_t offset = 0, stride = 0;
  uint32_t index = 0, terms = 0;
  bool goes_back = false;
  for (uint32_t i = 1; i < op->value->num_operands; i++) {
    const irv_value *operand = irv_operand(op->value, i);
    int64_t number = 1;
    if (op->terms[i].stride >= SMALL) return;
    if (op->terms[i].is_field || irv_const_to_int(operand, &number)) {
      if ((uint64_t)number + SMALL >= 2 * SMALL) return;
      offset += (uint64_t)number * op->terms[i].stride;
      goes_back |= number < 0;
      terms += number != 0;
    } else if (index || !irv_type_is_int(operand->type)) {
      return;
    } else {
      index = i;
      stride = op->terms[i].stride;
      terms++;
    }
  }
  if (goes_back && (terms > 1 || op->operation->flags & IRV_FLAG_NUW)) return;
  if (!terms) op->step = IRV_STEP_COPY;
  if (terms && (index || offset)) op->step = index ? IRV_STEP_INDEX : IRV_STEP_OFFSET;
  op->size = offset;
  op->fast[0] = op->in[0];
  op->fast[1] = op->in[index];
  op->fast[2] = (uint32_t)stride;
  op->first = index ? irv_op_type(op, index)->bits : 0;
}

void irv_plan_fast_path(const irv_program *program, irv_op *op) {
  if (op->handler == irv_do_br) {
    op->step = op->value->num_operands > 1 ? IRV_STEP_BRANCH : IRV_STEP_JUMP;
    op->fast[0] = op->in[0];
  } else if (op->handler == irv_do_gep && is_full_pointer(program, op->value->type) &&
             !op->operation->indices) {
    plan_gep(op);
  } else if (op->handler == irv_do_select && op->num_words == 1 && !op->operation->flags) {
    op->step = IRV_STEP_SELECT;
    for (size_t i = 0; i < IRV_MAX_ARITY; i++) op->fast[i] = op->in[i];
  } else if (op->handler == irv_do_compare_pointers && irv_type_is_pointer(irv_op_type(op, 0)) &&
             !op->operation->flags && !irv_predicate_is_signed(op->operation->predicate)) {
    op->step = IRV_STEP_COMPARE_POINTERS;
    for (size_t i = 0; i < 2; i++) op->fast[i] = op->in[i];
  } else if (op->handler == irv_do_extractvalue && op->num_words == 1) {
    op->step = IRV_STEP_COPY;
    op->fast[0] = op->in[0] + op->first;
  }
}

static inline bool execute_integer(const irv_op *op, irv_word *words) {
  const irv_word *a = &words[op->fast[0]], *b = &words[op->fast[1]], *c = &words[op->fast[2]];
  uint64_t bits;
  if (a->state | b->state | c->state ||
      irv_integer_op(&op->scalar, a->bits, b->bits, c->bits, &bits) != IRV_YIELD_VALUE)
    return false;
  words[op->out] = (irv_word){.bits = bits};
  return true;
}

// A step that stays within its object breaks no flag.
static inline bool execute_gep(irv_machine *machine, const irv_op *op, irv_word *words,
                               uint64_t offset) {
  const irv_word *base = &words[op->fast[0]];
  irv_object *object = base->state ? NULL : irv_base_at(machine, base->block);
  if (!object || object->size > UINT64_MAX / 4 || object->address > UINT64_MAX / 4) return false;
  const uint64_t from = base->bits - object->address, to = from + offset;
  if (from > object->size || to > object->size) return false;
  if (op->operation->flags & IRV_FLAG_INBOUNDS && offset)
    object->extent = IRV_MAX(object->extent, IRV_MAX(from, to));
  words[op->out] = (irv_word){.bits = base->bits + offset, .block = base->block};
  return true;
}

static inline bool execute_index(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *index = &words[op->fast[1]];
  const uint64_t number = (uint64_t)irv_signed_of(index->bits, op->first);
  return !index->state && number < SMALL &&
         execute_gep(machine, op, words, op->size + number * op->fast[2]);
}

// Takes pointers into one object, and a pointer into an object beside null.
static inline bool compare_pointers(const irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *a = &words[op->fast[0]], *b = &words[op->fast[1]];
  if (a->state | b->state) return false;
  const irv_object *x = irv_base_at(machine, a->block), *y = irv_base_at(machine, b->block);
  if (!x || a->bits - x->address > x->size ||
      (y ? y != x || b->bits - x->address > x->size : b->bits != 0))
    return false;
  bool holds;
  switch (op->operation->predicate) {
  case IRV_ICMP_EQ: holds = a->bits == b->bits; break;
  case IRV_ICMP_NE: holds = a->bits != b->bits; break;
  case IRV_ICMP_UGT: holds = a->bits > b->bits; break;
  case IRV_ICMP_UGE: holds = a->bits >= b->bits; break;
  case IRV_ICMP_ULT: holds = a->bits < b->bits; break;
  default: holds = a->bits <= b->bits; break;
  }
  words[op->out] = (irv_word){.bits = holds};
  return true;
}

// Returns whether it could execute the op, which is no branch.
static inline __attribute__((always_inline)) bool execute(irv_machine *machine, const irv_op *op,
                                                          irv_word *words) {
  irv_word *first = &words[op->fast[0]];
  switch (op->step) {
  case IRV_STEP_INTEGER: return execute_integer(op, words);
  case IRV_STEP_COPY: words[op->out] = *first; return true;
  case IRV_STEP_SELECT:
    if (first->state) return false;
    words[op->out] = words[op->fast[first->bits ? 1 : 2]];
    return true;
  case IRV_STEP_OFFSET: return execute_gep(machine, op, words, op->size);
  case IRV_STEP_INDEX: return execute_index(machine, op, words);
  case IRV_STEP_COMPARE_POINTERS: return compare_pointers(machine, op, words);
  case IRV_STEP_RESET_VARIABLE:
    first[0] = (irv_word){.bits = op->fast[1], .state = IRV_POISON};
    first[1] = (irv_word){.unknown = irv_low_mask(op->fast[2]), .state = IRV_UNDEF};
    return true;
  case IRV_STEP_LOAD_VARIABLE:
    if (!first->bits || first[1].state) return false;
    words[op->out] = first[1];
    return true;
  case IRV_STEP_STORE_VARIABLE:
    if (!first->bits || words[op->fast[1]].state) return false;
    first[1] = words[op->fast[1]];
    return true;
  default: return false;
  }
}

void irv_execute(irv_machine *machine, const irv_op *op) {
  if (!execute(machine, op, machine->frame->words)) op->handler(machine, op, machine->frame->words);
}

void irv_run_fast_path(irv_machine *machine) {
  irv_run_state *run = &machine->run;
  irv_word *words = machine->frame->words;
  do {
    const irv_op *op = run->next;
    while (execute(machine, op, words)) op++;
    run->steps += (uint64_t)(op - run->next);
    run->next = op;
    const irv_word *condition = &words[op->fast[0]];
    if (op->step != IRV_STEP_JUMP && (op->step != IRV_STEP_BRANCH || condition->state)) return;
    run->steps++;
    run->op = op;
    irv_take_edge(machine, &op->edges[op->step == IRV_STEP_BRANCH && !condition->bits], words);
  } while (irv_running(machine) && run->steps <= machine->fuel);
}
