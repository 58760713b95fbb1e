#include "oracle/interp/call.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/constant.h"
#include "oracle/interp/endless.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/promises.h"
#include "oracle/interp/unknown.h"
#include "oracle/model/interface.h"

#include <string.h>

enum { MAX_DEPTH = 10000, MAX_GEP_DEPTH = 4, MAX_STACK_WORDS = 1 << 23 };

static const irv_attr_list *declared(const irv_op *call, const irv_function *callee) {
  const irv_inst *inst = call && callee && !callee->first ? irv_as_inst(call->value) : NULL;
  return inst && !irv_as_function(irv_call_callee(inst)) ? irv_attrs_through_pointer(inst, callee)
                                                         : irv_attrs_of_callee(callee);
}

irv_facts irv_argument_facts(const irv_machine *machine, const irv_op *call,
                             const irv_function *callee, size_t index) {
  return irv_facts_of(machine->program->layout,
                      irv_attrs_of_parameter(declared(call, callee), index),
                      irv_attrs_of_parameter(irv_attrs_of_call(call), index));
}

irv_facts irv_result_facts(const irv_machine *machine, const irv_op *call,
                           const irv_function *callee) {
  return irv_facts_of(machine->program->layout, irv_attrs_of_result(declared(call, callee)),
                      irv_attrs_of_result(irv_attrs_of_call(call)));
}

bool irv_either_has(const irv_op *call, const irv_function *callee, irv_attr_kind kind) {
  if (call && callee && callee->intrinsic) return irv_call_has_attr(irv_as_inst(call->value), kind);
  return irv_attr_has(irv_attrs_of_function(irv_attrs_of_call(call)), kind) ||
         irv_attr_has(irv_attrs_of_function(declared(call, callee)), kind);
}

uint64_t irv_promised_size(const irv_machine *machine, const irv_op *call,
                           const irv_function *callee) {
  const irv_attr *attr =
      irv_attr_find(irv_attrs_of_function(irv_attrs_of_call(call)), IRV_ATTR_ALLOCSIZE);
  if (!attr)
    attr = irv_attr_find(irv_attrs_of_function(irv_attrs_of_callee(callee)), IRV_ATTR_ALLOCSIZE);
  if (!attr) return 0;
  const irv_word *words = machine->frame->words;
  uint64_t size = words[call->in[attr->number >> 32]].bits;
  const uint32_t count = (uint32_t)attr->number;
  if (count != UINT32_MAX && __builtin_mul_overflow(size, words[call->in[count]].bits, &size))
    return UINT64_MAX;
  return size;
}

irv_object *irv_copy_byval(irv_machine *machine, irv_word *pointer, const irv_facts *facts) {
  const irv_layout *layout = machine->program->layout;
  const uint64_t size = irv_layout_alloc_size(layout, facts->byval);
  const uint64_t align = facts->align ? facts->align : irv_layout_abi_align(layout, facts->byval);
  irv_object *copy = irv_allocate(machine, IRV_OBJECT_STACK, size, align);
  if (!copy) {
    irv_stop(machine, IRV_END_EXHAUSTED, "stack");
    return NULL;
  }
  const irv_word start = irv_pointer_to(copy);
  irv_copy_memory(machine, &start, pointer, size, false);
  *pointer = start;
  copy->depth++;
  return irv_running(machine) ? copy : NULL;
}

static void link_constants(irv_machine *machine, irv_code *code) {
  if (code->linked_in == machine->serial) return;
  code->linked_in = machine->serial;
  for (size_t i = 0; i < code->num_linked; i++)
    irv_evaluate_constant(machine, code->linked[i].value,
                          code->constants + (code->linked[i].slot - code->first_constant));
}

// Returns the frame for the next call, with its words ready but for the arguments.
static irv_frame *prepare_frame(irv_machine *machine, irv_code *code, const irv_op *call) {
  if (machine->depth == machine->frames.count) IRV_PUSH(machine->frames, IRV_NEW(irv_frame));
  irv_frame *frame = machine->frames.items[machine->depth];
  if (frame->capacity <= code->num_words) {
    free(frame->words);
    frame->capacity = code->num_words + 1;
    frame->words = IRV_NEW_ARRAY(irv_word, frame->capacity);
  }
  if (frame->history.count) irv_map_clear(&frame->history);
  const irv_function *function = code->function;
  *frame = (irv_frame){
      .code = code,
      .words = frame->words,
      .capacity = frame->capacity,
      .history = frame->history,
      .call = call,
      .activation = ++machine->run.activations,
      .first_local = machine->locals.count,
      .effects = irv_attr_effects(irv_attrs_of_function(irv_attrs_of_call(call))) &
                 irv_attr_effects(irv_attrs_of_function(irv_attrs_of_callee(function))),
      .nounwind = irv_either_has(call, function, IRV_ATTR_NOUNWIND),
      .willreturn = irv_either_has(call, function, IRV_ATTR_WILLRETURN),
      .mustprogress = irv_either_has(call, function, IRV_ATTR_MUSTPROGRESS),
      .nofree = irv_either_has(call, function, IRV_ATTR_NOFREE),
      .norecurse = irv_function_has_attr(function, IRV_ATTR_NORECURSE),
      .tail = call && irv_is_tail_call(call),
  };
  if (!call && machine->setting.speculates && machine->setting.is_target) {
    frame->effects &= IRV_EFFECTS_READ;
    frame->nounwind = frame->willreturn = true;
  }
  const irv_frame *caller = machine->frame;
  frame->all_effects = frame->effects & (caller ? caller->all_effects : IRV_EFFECTS_ANY);
  frame->in_willreturn = (caller && caller->in_willreturn) || frame->willreturn;
  frame->in_nosync =
      (caller && caller->in_nosync) || irv_either_has(call, function, IRV_ATTR_NOSYNC);
  const irv_access argument = irv_effects_at(frame->effects, IRV_MEMORY_ARGUMENT);
  const irv_access other = irv_effects_at(frame->effects, IRV_MEMORY_OTHER);
  const irv_access of_errno = irv_effects_at(frame->effects, IRV_MEMORY_ERRNO);
  frame->watched = frame->tail || (argument & other & of_errno) != IRV_ACCESS_READ_WRITE;
  frame->tracks_writes =
      argument == IRV_ACCESS_WRITE || other == IRV_ACCESS_WRITE || of_errno == IRV_ACCESS_WRITE;
  link_constants(machine, code);
  memcpy(frame->words + code->first_constant, code->constants,
         (code->num_words - code->first_constant) * sizeof(irv_word));
  machine->run.steps += code->num_words / 64;
  return frame;
}

// A pointer to no object has no provenance to follow it by, so its uses are looked at instead.
static bool may_be_given_away(const irv_value *pointer, unsigned depth) {
  IRV_FOR_EACH_USE (use, pointer) {
    const irv_inst *user = irv_as_inst(use->user);
    const irv_opcode code = user->op.code;
    const bool lends = code == IRV_OP_CALL &&
                       (irv_inst_intrinsic(user) ||
                        irv_call_argument_attr(user, irv_use_index(use), IRV_ATTR_CAPTURES));
    const bool looks = lends || code == IRV_OP_LOAD || code == IRV_OP_ICMP ||
                       (code == IRV_OP_STORE && irv_use_index(use) == 1);
    if (!looks &&
        (code != IRV_OP_GEP || depth == MAX_GEP_DEPTH || may_be_given_away(use->user, depth + 1)))
      return true;
  }
  return false;
}

// No pass is known to add `writable`, so a target is held only to that of the function under test.
static uint64_t stored_back_in_source(const irv_machine *machine, const irv_frame *frame,
                                      size_t index) {
  if (frame->call) return 0;
  const irv_function *source = machine->setting.source_program->codes.items[0]->function;
  return irv_argument_facts(machine, NULL, source, index).promises.stored_back;
}

// Applies the attributes of the arguments, which the new frame holds. What is copied is read by the
// caller; the provenances, which come second, belong to the callee.
static void bind_arguments(irv_machine *machine, irv_frame *frame, bool provenances) {
  const irv_function *function = frame->code->function;
  const irv_access of_arguments = irv_effects_at(frame->effects, IRV_MEMORY_ARGUMENT);
  const bool by_place = of_arguments != irv_effects_at(frame->effects, IRV_MEMORY_OTHER) ||
                        of_arguments != irv_effects_at(frame->effects, IRV_MEMORY_ERRNO);
  const bool has_attrs = irv_attrs_of_callee(function) || irv_attrs_of_call(frame->call);
  irv_word *words = frame->words;
  for (size_t i = 0; has_attrs && i < function->num_arguments && irv_running(machine); i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    const uint32_t count = irv_words_of(type);
    const bool has_own = irv_attrs_of_parameter(irv_attrs_of_callee(function), i) ||
                         irv_attrs_of_parameter(irv_attrs_of_call(frame->call), i);
    if (provenances ? irv_type_is_pointer_like(type) && (has_own || by_place) : has_own) {
      irv_facts facts = irv_argument_facts(machine, frame->call, function, i);
      // What a call promises of a byval argument is about the original.
      if (facts.byval) facts.promises = irv_argument_facts(machine, NULL, function, i).promises;
      if (machine->setting.is_target && facts.promises.stored_back)
        facts.promises.stored_back =
            IRV_MIN(facts.promises.stored_back, stored_back_in_source(machine, frame, i));
      if (!provenances) irv_apply_facts(machine, &facts, type, words);
      irv_object *copy =
          !provenances && facts.byval ? irv_copy_byval(machine, words, &facts) : NULL;
      if (copy) IRV_PUSH(machine->locals, copy);
      if (provenances && !machine->setting.is_target && !irv_object_at(machine, words->block) &&
          (facts.promises.captures & IRV_CAPTURE_ADDRESS) != IRV_CAPTURE_ADDRESS &&
          may_be_given_away(irv_function_argument(function, i), 0))
        irv_approximate(machine, IRV_APPROX_CAPTURES);
      for (size_t lane = 0; provenances && lane < count; lane++)
        if (by_place || irv_promises_anything(&facts.promises))
          irv_add_provenance(machine, words + lane, facts.promises);
    }
    words += count;
  }
}

static void enter(irv_machine *machine, irv_frame *frame) {
  size_t stack_words = frame->code->num_words * machine->depth;
  if (machine->depth == MAX_DEPTH || stack_words > MAX_STACK_WORDS)
    irv_stop(machine, IRV_END_EXHAUSTED, "stack");
  for (size_t i = 0; frame->norecurse && i < machine->depth; i++)
    if (machine->frames.items[i]->code == frame->code)
      irv_undefined(machine, "a norecurse function is entered again");
  bind_arguments(machine, frame, false);
  if (!irv_running(machine)) return;
  frame->birth = machine->run.births;
  machine->frame = frame;
  machine->depth++;
  bind_arguments(machine, frame, true);
  frame->num_provenances = machine->locals.count - frame->first_local;
  machine->run.watchers += frame->watched;
  machine->run.next = frame->code->ops;
  frame->changes = machine->run.changes;
  frame->progress = machine->run.progress;
  irv_watch_for_endless_recursion(machine);
}

// Says whether a frame can hold the function's arguments.
static bool can_enter(irv_machine *machine, const irv_code *code) {
  const irv_function *function = code->function;
  const char *unsupported =
      code->ops->handler == irv_do_unsupported ? code->ops->unsupported : NULL;
  for (size_t i = 0; !machine->depth && !unsupported && i < function->num_arguments; i++)
    unsupported =
        irv_unsupported_type(machine->program->layout, irv_function_argument(function, i)->type);
  return !unsupported || irv_stop(machine, IRV_END_UNSUPPORTED, unsupported);
}

void irv_enter_from_outside(irv_machine *machine, const irv_function *function) {
  irv_code *code = irv_program_code(machine->program, function);
  if (!can_enter(machine, code)) return;
  irv_frame *frame = prepare_frame(machine, code, NULL);
  const size_t count = code->ops->out;
  irv_copy_words(frame->words, machine->input->arguments, count);
  irv_import_words(machine, frame->words, count);

  const irv_chance *chance = machine->setting.chance;
  if (chance->arguments) chance->arguments(chance->self, machine, frame->words);
  enter(machine, frame);
}

static void call_body(irv_machine *machine, const irv_op *op, const irv_function *callee,
                      const irv_word *words) {
  irv_code *code = irv_program_code(machine->program, callee);
  if (!can_enter(machine, code)) return;
  if (code->has_library_name) irv_approximate(machine, IRV_APPROX_LIBRARY_CALL);
  irv_frame *frame = prepare_frame(machine, code, op);
  if (callee->num_arguments) irv_copy_words(frame->words, words + op->in[0], code->ops->out);
  enter(machine, frame);
}

static bool only_body_says_noundef(const irv_op *call, const irv_function *callee) {
  return callee && callee->first &&
         irv_attr_has(irv_attrs_of_result(irv_attrs_of_callee(callee)), IRV_ATTR_NOUNDEF) &&
         !irv_attr_has(irv_attrs_of_result(irv_attrs_of_call(call)), IRV_ATTR_NOUNDEF);
}

void irv_finish_call(irv_machine *machine, const irv_op *call, const irv_function *callee,
                     irv_word *words) {
  if (!irv_running(machine)) return;
  machine->run.op = call;
  machine->run.next = call + 1;
  irv_word *result = words + call->out;
  if (irv_is_audited(machine)) irv_audit_result(machine, call, callee);
  if (irv_either_has(call, callee, IRV_ATTR_NORETURN))
    irv_undefined(machine, "a noreturn call returns");
  if (call->callee != irv_do_lanes && call->callee != irv_do_constrained &&
      call->callee != irv_do_reduce && call->callee != irv_do_math)
    irv_apply_fast_math(machine, call, result);
  irv_facts facts = irv_result_facts(machine, call, callee);
  const bool is_disputed = machine->setting.is_target && only_body_says_noundef(call, callee) &&
                           !irv_words_have(result, call->num_words, IRV_POISON | IRV_UNDEF);
  if (call->has_facts || is_disputed) {
    // Poison from the attributes must meet !noundef, and poison from the metadata noundef.
    const bool noundef = facts.noundef;
    facts.noundef = false;
    irv_apply_facts(machine, &facts, call->value->type, result);
    irv_apply_metadata(machine, call, result);
    // A definition's noundef may not cover poison that the call makes, so a target is spared.
    const bool is_spared = is_disputed && irv_words_have(result, call->num_words, IRV_POISON);
    machine->run.lenient |= is_spared;
    facts = (irv_facts){.noundef = noundef && !is_spared};
  }
  irv_apply_facts(machine, &facts, call->value->type, result);
  if (call->edges && irv_running(machine)) irv_take_edge(machine, &call->edges[0], words);
}

// Returns the function that a call reaches. NULL is some function outside, or the run's end.
static const irv_function *find_callee(irv_machine *machine, const irv_op *op,
                                       const irv_word *words) {
  const irv_value *called = irv_call_callee(irv_as_inst(op->value));
  if (irv_as_inline_asm(called)) return NULL;
  const irv_function *named = irv_as_function(called);
  if (named && named->global.props.linkage != IRV_LINKAGE_EXTERN_WEAK) return named;
  const irv_word *pointer = words + op->from[op->value->num_operands - 1];
  if (!irv_require_fixed(machine, pointer, "a call of a poison or undef pointer")) return NULL;
  const irv_object *object = irv_provenance(machine, pointer, 0);
  const irv_function *function = object ? irv_as_function(object->maker) : NULL;
  if (function && pointer->bits == object->address) return function;
  if (!pointer->bits || (object ? object->kind != IRV_OBJECT_OUTSIDE : !pointer->block))
    irv_undefined(machine, "a call of what is not a function");
  // LLVM takes a pointer that equals a function's address to be that function.
  for (size_t i = 0; i < machine->input->blocks.count; i++) {
    const irv_input_block *block = &machine->input->blocks.items[i];
    if (block->kind == IRV_BLOCK_GLOBAL && block->address == pointer->bits)
      irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_ADDRESS);
  }
  return NULL;
}

// A pass may inline an available_externally body at some calls and then drop it. The target's other
// calls run the source's copy, which is said to be as good as the real one.
static const irv_function *with_body(const irv_machine *machine, const irv_function *callee) {
  if (callee->intrinsic || (callee->first && callee->global.module == machine->program->module))
    return callee;
  const irv_global *own = irv_global_counterpart(&callee->global, machine->program->module);
  const irv_global *copy = irv_global_counterpart(&callee->global, machine->setting.source);
  const bool is_shared =
      own && own->value_type == callee->global.value_type && !irv_global_is_local(own);
  if (is_shared && !irv_global_is_declaration(own)) return irv_as_function(&own->value);
  const bool has_copy = copy && copy->value_type == callee->global.value_type &&
                        copy->props.linkage == IRV_LINKAGE_AVAILABLE_EXTERNALLY;
  return has_copy ? irv_as_function(&copy->value) : callee;
}

static void check_callees(irv_machine *machine, const irv_op *op, const irv_function *callee) {
  const irv_md_node *list = irv_attachment_get(op->value, IRV_KIND_CALLEES);
  bool is_listed = !list;
  for (size_t i = 0; !is_listed && i < list->num_operands; i++) {
    const irv_function *listed = irv_as_function(irv_md_value(irv_node_operand(list, i)));
    is_listed = !listed || listed == callee;
  }
  if (!is_listed) irv_undefined(machine, "the callee is none of its !callees");
}

void irv_do_call(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_inst *call = irv_as_inst(op->value);
  const uint32_t count = irv_call_num_arguments(call);
  for (size_t i = 0, passed = irv_num_passed(call); i < passed; i++)
    irv_copy_words(words + op->in[i], words + op->from[i], irv_words_of(irv_op_type(op, i)));
  const irv_function *callee = find_callee(machine, op, words);
  if (callee && machine->setting.is_target && !op->library) callee = with_body(machine, callee);
  if (callee && !irv_same_shape(irv_function_type(callee), call->op.type))
    irv_stop(machine, IRV_END_UNSUPPORTED, "a call with another type than its callee's");
  if (callee && !callee->intrinsic &&
      callee->global.props.calling_convention != call->op.calling_convention) {
    // LLVM leaves such a call of a declaration alone, and may give a library call its own.
    if (callee->first || (machine->setting.is_target && !op->library))
      irv_undefined(machine, "the call and its callee differ in calling convention");
    else
      irv_approximate(machine, IRV_APPROX_CALL_MISMATCH);
  }
  if (!irv_running(machine)) return;
  if (irv_is_audited(machine)) irv_audit_call(machine, op, callee);

  if (op->has_facts) check_callees(machine, op, callee);
  // The function under test is running, so the linker has not replaced it.
  const bool has_body =
      callee && (irv_is_followed(callee) || callee == machine->frames.items[0]->code->function);
  // A frame applies the attributes of the parameters that it has.
  for (size_t i = has_body ? callee->num_arguments : 0;
       i < count && (op->attrs || irv_attrs_of_callee(callee)); i++) {
    irv_facts facts = irv_argument_facts(machine, op, callee, i);
    facts.lasting = false;
    const bool was_poison = op->library && words[op->in[i]].state & IRV_POISON;
    irv_apply_facts(machine, &facts, irv_op_type(op, i), words + op->in[i]);
    // LLVM marks what such a function is known to read, which an unknown callee never does.
    if (op->library && (!op->callee || op->callee == irv_do_printf) && machine->setting.is_target &&
        !was_poison && (!irv_running(machine) || words[op->in[i]].state & IRV_POISON))
      irv_approximate(machine, IRV_APPROX_LIBRARY_ARGUMENT);
  }
  if (!irv_running(machine)) return;
  if (has_body) {
    call_body(machine, op, callee, words);
  } else if (op->callee) {
    machine->run.has_left_call = false;
    op->callee(machine, op, words);
    if (!machine->run.has_left_call) irv_finish_call(machine, op, callee, words);
  } else {
    irv_call_unknown(machine, op, callee, words);
  }
}
