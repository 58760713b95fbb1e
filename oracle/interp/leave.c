// Leaving a function, by returning or unwinding.
#include "ir/core/constant_query.h"
#include "ir/support/hash.h"
#include "oracle/interp/call.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/promises.h"
#include "oracle/interp/unknown.h"

static void leave(irv_machine *machine, irv_word *result, size_t count, bool unwinds) {
  const irv_frame *frame = machine->frame;
  if (frame->num_provenances) irv_end_provenances(machine, result, count, unwinds);
  for (size_t i = 0; i < count; i++) {
    irv_object *object =
        result[i].state & IRV_POISON ? NULL : irv_object_at(machine, result[i].block);
    for (; object; object = object->parent) object->leaked = true;
  }
  while (machine->locals.count > frame->first_local) irv_retire(machine, IRV_POP(machine->locals));
  machine->run.watchers -= frame->watched;
  machine->depth--;
  machine->frame = machine->depth ? machine->frames.items[machine->depth - 1] : NULL;
  if (machine->cycle.depth > machine->depth) machine->cycle.op = NULL;
}

static void check_returned(irv_machine *machine, const irv_frame *frame, irv_word *result,
                           size_t count) {
  const irv_function *function = frame->code->function;
  const irv_word *argument = frame->words;
  for (size_t i = 0; i < function->num_arguments; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    const bool returned =
        irv_attr_has(irv_attrs_of_parameter(irv_attrs_of_callee(function), i), IRV_ATTR_RETURNED) ||
        irv_attr_has(irv_attrs_of_parameter(irv_attrs_of_call(frame->call), i), IRV_ATTR_RETURNED);
    for (size_t at = 0; returned && at < count; at++) {
      // Of a byval argument, it may mean the copy or the original.
      const bool comparable = type == irv_function_type(function)->element &&
                              !(argument[at].state | result[at].state) &&
                              !irv_argument_facts(machine, frame->call, function, i).byval;
      // A result that is partly undef is another whatever it turns out to be, if its other bits
      // are.
      const bool is_partly_undef = type == irv_function_type(function)->element &&
                                   !argument[at].state && result[at].state == IRV_UNDEF;
      if ((comparable || is_partly_undef) &&
          (argument[at].bits ^ result[at].bits) & ~result[at].unknown)
        irv_undefined(machine, "the result is not the argument marked `returned`");
      if (!comparable && !machine->setting.is_target && !irv_word_equal(argument + at, result + at))
        irv_approximate(machine, IRV_APPROX_RETURNED);
      if (type != irv_function_type(function)->element) break;
    }
    argument += irv_words_of(type);
  }
}

static void check_noalias_result(irv_machine *machine, const irv_frame *frame, irv_word *result) {
  if (result->state || !result->bits) return;
  const irv_object *object = irv_base_at(machine, result->block);
  if (!object || object->birth > frame->birth) return;
  // A source that returns poison keeps the promise, and any pointer refines that.
  static const char why[] = "a noalias result points to an older object";
  if (machine->setting.is_target && !frame->call)
    irv_make_poison(machine, result, 1, why);
  else
    irv_undefined(machine, why);
}

void irv_do_ret(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_frame *frame = machine->frame;
  const irv_function *function = frame->code->function;
  const irv_type *type = irv_function_type(function)->element;
  const size_t count = irv_words_of(type);
  const irv_op *call = frame->call;
  irv_word *outer = call ? machine->frames.items[machine->depth - 2]->words : NULL;
  // The frame is finished with, so at the top its own slot can hold the result.
  irv_word *result = call ? outer + call->out : words + (count ? op->in[0] : 0);
  const bool has_attrs = irv_attrs_of_result(irv_attrs_of_callee(function)) ||
                         irv_attrs_of_result(irv_attrs_of_call(call));
  if (count && (irv_attrs_of_callee(function) || irv_attrs_of_call(call)))
    check_returned(machine, frame, words + op->in[0], count);
  if (call && count) irv_copy_words(result, words + op->in[0], count);
  if (has_attrs && irv_type_is_pointer(type) &&
      irv_result_facts(machine, call, function).promises.noalias)
    check_noalias_result(machine, frame, result);
  if (irv_function_has_attr(function, IRV_ATTR_NORETURN))
    irv_undefined(machine, "a noreturn function returns");
  for (uint32_t at = 0; !call && at < count && irv_fixed_value(machine, 0);) {
    const irv_type *scalar = irv_scalar_at(type, at);
    irv_observe(machine, result + at, irv_scalar_bits(machine->program->layout, scalar), 0, at);
    at += irv_scalar_words(scalar);
  }
  leave(machine, result, count, false);
  if (call) {
    irv_finish_call(machine, call, function, outer);
    return;
  }
  if (has_attrs) {
    const irv_facts facts = irv_result_facts(machine, NULL, function);
    irv_apply_facts(machine, &facts, type, result);
  }
  machine->run.result = result;
  irv_stop(machine, IRV_END_RETURNED, NULL);
}

// Returns what llvm.eh.typeid.for gives for a type, which is null for "any".
static uint64_t type_id(const irv_value *type_info) {
  const irv_symbol *name = irv_strip_pointer_casts(type_info)->name;
  return name ? 2 + irv_hash_bytes(name->data, name->size) % 1000003 : 1;
}

static bool catches(const irv_value *type_info, uint64_t misses) {
  return irv_const_is_null(type_info) || !(misses >> type_id(type_info) % 64 & 1);
}

// Stores the selector that a landing pad yields. Returns false if the exception passes it by.
static bool enters_pad(const irv_value *pad, uint64_t misses, uint64_t *selector) {
  for (size_t i = 0; i < pad->num_operands; i++) {
    const irv_value *clause = irv_operand(pad, i);
    const bool is_filter = clause->type->kind == IRV_TYPE_ARRAY;
    bool listed = !is_filter && catches(clause, misses);
    for (size_t k = 0; is_filter && k < clause->type->count; k++)
      listed |= catches(irv_const_element(clause, k), misses);
    *selector = is_filter ? UINT64_MAX : type_id(clause);
    if (listed != is_filter) return true;
  }
  *selector = 0;
  return irv_operation_of(pad)->flags & IRV_FLAG_CLEANUP;
}

static const irv_op *pad_of(const irv_op *invoke) {
  return invoke->edges[1].to + invoke->edges[1].num_moves;
}

bool irv_may_unwind(const irv_machine *machine, const irv_op *call) {
  for (size_t i = machine->depth; i-- > 0 && call; call = machine->frames.items[i]->call) {
    if (call->operation->code == IRV_OP_INVOKE) return true;
    if (machine->frames.items[i]->nounwind) return false;
  }
  return true;
}

static void unwind(irv_machine *machine) {
  uint64_t selector;
  for (const irv_op *op = machine->run.op; irv_running(machine);) {
    if (op->operation->code == IRV_OP_INVOKE &&
        (pad_of(op)->operation->code != IRV_OP_LANDINGPAD ||
         enters_pad(pad_of(op)->value, machine->run.misses, &selector))) {
      irv_take_edge(machine, &op->edges[1], machine->frame->words);
      return;
    }
    if (machine->frame->nounwind) irv_undefined(machine, "a nounwind function unwinds");
    op = machine->frame->call;
    leave(machine, NULL, 0, true);
    if (!op) irv_stop(machine, IRV_END_UNWOUND, NULL);
  }
}

void irv_throw(irv_machine *machine, uint64_t misses) {
  const irv_call_record *last = machine->calls.count ? IRV_LAST(machine->calls) : NULL;
  machine->run.thrower = last && last->op == machine->run.op ? last : NULL;
  machine->run.misses = misses;
  machine->run.has_left_call = true;
  unwind(machine);
}

void irv_do_resume(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)op, (void)words;
  unwind(machine);
}

// The personality is taken to be like C++'s: a pad yields the exception, then the selector.
void irv_do_landingpad(irv_machine *machine, const irv_op *op, irv_word *words) {
  uint64_t selector;
  enters_pad(op->value, machine->run.misses, &selector);
  machine->run.lenient = true;
  for (size_t i = 0; i < op->num_words; i++) words[op->out + i] = (irv_word){.bits = 1};
  const irv_type *second = op->num_words == 2 ? irv_scalar_at(op->value->type, 1) : NULL;
  if (second && irv_type_is_int(second))
    words[op->out + 1].bits = selector & irv_low_mask(second->bits);
}

void irv_do_typeid(irv_machine *machine, const irv_op *op, irv_word *words) {
  machine->run.lenient = true;
  words[op->out] = (irv_word){.bits = type_id(irv_operand(op->value, 0))};
}
