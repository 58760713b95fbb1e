// What a call's attributes promise, where the code that does the call takes no notice.
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/promises.h"
#include "oracle/interp/unknown.h"
#include "oracle/model/threads.h"

static uint32_t num_arguments(const irv_op *call) {
  return irv_call_num_arguments(irv_as_inst(call->value));
}

static const irv_word *argument_of(const irv_machine *machine, const irv_op *call, size_t index) {
  return machine->frame->words + call->from[index];
}

// A call takes these from its callee. Of the reverse, the LangRef says only "may be undefined".
static void audit_convention(irv_machine *machine, const irv_attr_set *given,
                             const irv_attr_set *taken, bool is_result) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_ZEROEXT, IRV_ATTR_SIGNEXT, IRV_ATTR_BYVAL,
                                        IRV_ATTR_SRET,    IRV_ATTR_INREG,   IRV_ATTR_NEST};
  for (size_t i = 0; i < 2; i++)
    if (irv_attr_has(given, kinds[i]) && irv_attr_has(taken, kinds[1 - i]))
      irv_break_promise(machine, IRV_APPROX_CALL_MISMATCH, true,
                        "a call and its callee extend a value in opposite ways");
  // It does no harm to extend an argument for a callee that does not need it.
  for (size_t i = is_result ? 0 : 2; !machine->setting.is_target && i < IRV_COUNT_OF(kinds); i++) {
    const irv_attr *ours = irv_attr_find(given, kinds[i]), *theirs = irv_attr_find(taken, kinds[i]);
    if (ours && !(theirs && irv_attr_equal(ours, theirs)))
      irv_approximate(machine, IRV_APPROX_CALL_MISMATCH);
  }
}

static void audit_recursion(irv_machine *machine, const irv_function *callee) {
  bool through_norecurse = false;
  for (size_t i = machine->depth; i-- > 0;) {
    const irv_frame *frame = machine->frames.items[i];
    through_norecurse |= irv_either_has(frame->call, frame->code->function, IRV_ATTR_NORECURSE);
    if (frame->code->function != callee) continue;
    if (through_norecurse)
      irv_break_promise(machine, IRV_APPROX_NORECURSE,
                        irv_is_since(machine, IRV_SINCE_NORECURSE_COVERS_CYCLES),
                        "a norecurse function lies on a cycle of calls");
    return;
  }
}

static void audit_followed_call(irv_machine *machine, const irv_op *call,
                                const irv_function *callee) {
  audit_recursion(machine, callee);
  const irv_attr_list *given = irv_attrs_of_call(call), *taken = irv_attrs_of_callee(callee);
  audit_convention(machine, irv_attrs_of_result(given), irv_attrs_of_result(taken), true);
  for (size_t i = 0; i < callee->num_arguments; i++)
    audit_convention(machine, irv_attrs_of_parameter(given, i), irv_attrs_of_parameter(taken, i),
                     false);
  if (machine->setting.is_target) return;
  for (size_t i = 0; i < callee->num_arguments; i++)
    if (irv_attr_has(irv_attrs_of_parameter(taken, i), IRV_ATTR_BYVAL) &&
        !irv_attr_has(irv_attrs_of_parameter(given, i), IRV_ATTR_BYVAL))
      irv_approximate(machine, IRV_APPROX_CALL_MISMATCH);
  for (size_t i = callee->num_arguments; i < num_arguments(call); i++) {
    const irv_facts facts = irv_argument_facts(machine, call, NULL, i);
    if (facts.returned || irv_promises_anything(&facts.promises))
      irv_approximate(machine, IRV_APPROX_OTHER_CLAIM);
  }
  if (irv_either_has(call, callee, IRV_ATTR_ALLOCKIND))
    irv_approximate(machine, IRV_APPROX_CUSTOM_ALLOCATOR);
}

static bool is_moved_onto_itself(const irv_machine *machine, const irv_op *call) {
  const uint64_t to = argument_of(machine, call, 0)->bits,
                 from = argument_of(machine, call, 1)->bits;
  return IRV_MIN(to - from, from - to) < argument_of(machine, call, 2)->bits;
}

static bool initializes_within(const irv_attr *ranges, uint64_t size) {
  return irv_const_low_bits(ranges->bounds[0]) < size &&
         irv_const_low_bits(ranges->bounds[ranges->num_bounds - 1]) <= size;
}

// An intrinsic or library function gets no frame, and so no provenances of its arguments.
static void audit_known_call(irv_machine *machine, const irv_op *call, const irv_function *callee) {
  const bool may_free = irv_means(call, IRV_LIBRARY_ALLOCATOR);
  for (size_t i = 0; i < num_arguments(call); i++) {
    if (!irv_type_is_pointer(irv_op_type(call, i))) continue;
    const irv_facts facts = irv_argument_facts(machine, call, callee, i);
    const irv_promises *promises = &facts.promises;
    const irv_access allowed =
        promises->allowed &
        irv_effects_at(irv_call_effects(irv_as_inst(call->value)), IRV_MEMORY_ARGUMENT);
    if (facts.byval || promises->initializes || promises->dead_on_return ||
        (promises->noalias && call->callee == irv_do_memmove &&
         is_moved_onto_itself(machine, call)) ||
        (may_free && (promises->nofree || !(allowed & IRV_ACCESS_WRITE) ||
                      irv_either_has(call, callee, IRV_ATTR_NOFREE))))
      irv_break_promise(machine, IRV_APPROX_BROKEN_ATTRIBUTE,
                        may_free && !call->num_words && argument_of(machine, call, i)->bits,
                        "a call frees memory against its own attributes");
    if (promises->initializes && call->callee == irv_do_memcpy &&
        argument_of(machine, call, 2)->bits)
      irv_break_promise(
          machine, IRV_APPROX_BROKEN_ATTRIBUTE,
          i || !initializes_within(promises->initializes, argument_of(machine, call, 2)->bits),
          "a memcpy does not write first all that its initializes(...) names");
  }
  if (call->callee == irv_do_trap) {
    irv_touch_hidden_state(machine);
    if (irv_either_has(call, callee, IRV_ATTR_WILLRETURN))
      irv_approximate(machine, IRV_APPROX_BROKEN_ATTRIBUTE);
  }
  const uint64_t element = irv_atomic_element_size(irv_as_inst(call->value));
  if (element && argument_of(machine, call, 2)->bits & (element - 1))
    irv_approximate(machine, IRV_APPROX_BROKEN_ATTRIBUTE);
}

static void audit_pointer_argument(irv_machine *machine, const irv_op *call,
                                   const irv_function *callee, size_t index) {
  const irv_facts facts = irv_argument_facts(machine, call, callee, index);
  // `returned` may mean the argument or its copy.
  if (facts.byval && facts.returned) irv_approximate(machine, IRV_APPROX_RETURNED);
  if (facts.byval && callee && index < callee->num_arguments &&
      !irv_argument_facts(machine, NULL, callee, index).byval)
    irv_approximate(machine, IRV_APPROX_CALL_MISMATCH);
  if (facts.byval &&
      !(irv_argument_facts(machine, call, NULL, index).promises.allowed & IRV_ACCESS_READ))
    irv_approximate(machine, IRV_APPROX_CALL_MISMATCH);
  if (irv_argument_facts(machine, NULL, callee, index).dereferenceable &&
      !argument_of(machine, call, index)->bits && !irv_op_type(call, index)->address_space &&
      !irv_function_has_attr(callee, IRV_ATTR_NULL_POINTER_IS_VALID))
    irv_approximate(machine, IRV_APPROX_NULL_POINTER);
}

// Says whether a pointer that has been stored in `holder` is wanted.
static bool holds_pointer(irv_machine *machine, const irv_object *holder,
                          bool (*is_wanted)(irv_machine *, const irv_word *, const irv_object *),
                          const irv_object *object) {
  for (size_t p = 0; p < holder->pages.count; p++) {
    const irv_page *page = holder->pages.items[p];
    for (size_t at = 0; page->written && at < irv_page_size(holder, page->index); at++)
      if (page->bytes[at].piece &&
          is_wanted(machine, &(irv_word){.block = page->bytes[at].block}, object))
        return true;
  }
  return false;
}

static bool is_restricted(irv_machine *machine, const irv_word *pointer, const irv_object *unused) {
  (void)unused;
  const irv_object *provenance = irv_object_at(machine, pointer->block);
  if (!provenance || !provenance->parent || provenance->dead) return false;
  // This is Rust's shared reference, which may be kept for reading. An input's callees write only
  // through their arguments, or to what they can reach anyway.
  const irv_object *object = provenance->base;
  if (irv_is_noalias_pointer(machine, pointer->block) && (!object->shared || object->open) &&
      provenance->promises.allowed & IRV_ACCESS_READ &&
      irv_may_capture(machine, pointer, IRV_CAPTURE_ADDRESS | IRV_CAPTURE_READ_PROVENANCE))
    return false;
  return !irv_may_capture(machine, pointer, IRV_CAPTURE_ALL) ||
         provenance->promises.allowed != IRV_ACCESS_READ_WRITE;
}

// A callee that may do anything may keep, or write through, a pointer that it finds in memory.
static void audit_lent_memory(irv_machine *machine, const irv_op *call, const irv_function *callee,
                              size_t index) {
  const irv_word *pointer = argument_of(machine, call, index);
  const irv_object *object = pointer->state ? NULL : irv_base_at(machine, pointer->block);
  if (object && object->kind == IRV_OBJECT_STACK &&
      irv_call_effects(irv_as_inst(call->value)) == IRV_EFFECTS_ANY &&
      irv_argument_facts(machine, call, callee, index).promises.allowed & IRV_ACCESS_READ &&
      holds_pointer(machine, object, is_restricted, NULL))
    irv_break_promise(
        machine, IRV_APPROX_CAPTURES, true,
        "an unknown callee finds a pointer that is not to be captured or written through");
}

void irv_audit_call(irv_machine *machine, const irv_op *call, const irv_function *callee) {
  for (size_t i = 0; i < num_arguments(call); i++) {
    if (!irv_type_is_pointer(irv_op_type(call, i))) continue;
    if (!machine->setting.is_target) audit_pointer_argument(machine, call, callee, i);
    if (!call->callee && !call->library && !(callee && callee->first))
      audit_lent_memory(machine, call, callee, i);
  }
  if (call->callee)
    audit_known_call(machine, call, callee);
  else if (callee && callee->first)
    audit_followed_call(machine, call, callee);
}

static bool is_defined(const irv_word *words, size_t count) {
  return !irv_words_have(words, count, IRV_POISON | IRV_MAYBE_POISON | IRV_UNDEF);
}

// An intrinsic's own attribute is true of it, and leaves its flags free to make poison.
static bool promises_defined_result(const irv_op *call, const irv_function *callee) {
  return irv_either_has(call, callee && callee->intrinsic ? NULL : callee,
                        IRV_ATTR_NOCREATEUNDEFORPOISON);
}

static const char made_poison[] = "poison is made against nocreateundeforpoison";

static bool points_to(irv_machine *machine, const irv_word *pointer, const irv_object *object) {
  return irv_base_at(machine, pointer->block) == object;
}

bool irv_is_held_elsewhere(irv_machine *machine, const irv_object *object, bool counts_stack) {
  for (size_t i = 0; object->leaked && i < machine->objects.count; i++) {
    const irv_object *holder = machine->objects.items[i];
    if (holder != object && (counts_stack || holder->kind != IRV_OBJECT_STACK) &&
        holds_pointer(machine, holder, points_to, object))
      return true;
  }
  return false;
}

// `is_old` says that the object was there before the call.
static void audit_noalias_result(irv_machine *machine, const irv_object *object, bool is_old) {
  if (!object || is_old || object->exposed || irv_is_held_elsewhere(machine, object, true) ||
      irv_is_captured(machine, object, machine->calls.count))
    irv_break_promise(machine, IRV_APPROX_RESULT_ATTRIBUTE,
                      object && (is_old || irv_is_held_elsewhere(machine, object, false)),
                      "a noalias result is not the only pointer to a new object");
}

static void audit_size(irv_machine *machine, const irv_word *result, uint64_t size) {
  if (size && !irv_is_dereferenceable(machine, result, size))
    irv_break_promise(machine, IRV_APPROX_RESULT_ATTRIBUTE, !result->state,
                      "a result is smaller than allocsize says");
}

void irv_audit_return(irv_machine *machine, const irv_op *ret) {
  const irv_frame *frame = machine->frame;
  const irv_function *function = frame->code->function;
  if (!ret->value->num_operands) return;
  const irv_word *result = frame->words + ret->in[0];
  const size_t count = irv_words_of(irv_op_type(ret, 0));
  if (promises_defined_result(frame->call, function) &&
      is_defined(frame->words, frame->code->ops->out) && !is_defined(result, count))
    irv_break_promise(machine, IRV_APPROX_RESULT_ATTRIBUTE,
                      irv_words_have(result, count, IRV_POISON), made_poison);
  // The result of any other call is looked at in its caller.
  if (frame->call || !irv_type_is_pointer(irv_op_type(ret, 0)) || result->state || !result->bits)
    return;
  if (irv_result_facts(machine, NULL, function).promises.noalias)
    audit_noalias_result(machine, irv_base_at(machine, result->block), false);
  const irv_attr *size =
      irv_attr_find(irv_attrs_of_function(function->global.props.attrs), IRV_ATTR_ALLOCSIZE);
  if (size && (uint32_t)size->number == UINT32_MAX) {
    const irv_word *argument = frame->words;
    for (size_t i = 0; i < size->number >> 32; i++)
      argument += irv_words_of(function->arguments[i].value.type);
    audit_size(machine, result, argument->bits);
  }
}

static void audit_pointer_result(irv_machine *machine, const irv_op *call,
                                 const irv_function *callee) {
  const irv_word *result = machine->frame->words + call->out;
  if (result->state ? result->state & IRV_POISON : !result->bits) return;
  const irv_object *object = irv_base_at(machine, result->block);
  // Of other callees' results, the age has been checked.
  const bool is_old = call->callee && object && object->maker != call->value;
  if (irv_result_facts(machine, call, callee).promises.noalias)
    audit_noalias_result(machine, object, is_old);
  audit_size(machine, result, irv_promised_size(machine, call, callee));
  for (size_t i = 0; i < num_arguments(call); i++) {
    const uint64_t align = argument_of(machine, call, i)->bits;
    if (irv_call_argument_attr(irv_as_inst(call->value), i, IRV_ATTR_ALLOCALIGN) &&
        (result->state || align & (align - 1) || !irv_is_aligned(machine, result, align)))
      irv_approximate(machine, IRV_APPROX_RESULT_ATTRIBUTE);
  }
  // If an intrinsic or library function returns an argument, it is the first.
  if (call->callee && num_arguments(call) && irv_type_is_pointer(irv_op_type(call, 0)) &&
      argument_of(machine, call, 0)->block == result->block &&
      irv_argument_facts(machine, call, callee, 0).promises.captures >> 4 != IRV_CAPTURE_ALL)
    irv_break_promise(machine, IRV_APPROX_BROKEN_ATTRIBUTE, call->library && object,
                      "a call returns what it was not to capture");
}

void irv_audit_result(irv_machine *machine, const irv_op *call, const irv_function *callee) {
  const irv_word *result = machine->frame->words + call->out;
  bool has_defined_arguments = true;
  for (size_t i = 0; i < num_arguments(call); i++) {
    const irv_word *argument = argument_of(machine, call, i);
    const size_t count = irv_words_of(irv_op_type(call, i));
    has_defined_arguments &= is_defined(argument, count);
    if (!call->callee || !irv_argument_facts(machine, call, callee, i).returned) continue;
    for (size_t at = 0; at < call->num_words; at++)
      if (count != call->num_words || !irv_word_equal(argument + at, result + at))
        irv_break_promise(machine, IRV_APPROX_RETURNED,
                          count == call->num_words && !(argument[at].state | result[at].state) &&
                              argument[at].bits != result[at].bits,
                          "the result is not the argument marked `returned`");
  }
  if (has_defined_arguments && promises_defined_result(call, callee) &&
      !is_defined(result, call->num_words))
    irv_break_promise(machine, IRV_APPROX_RESULT_ATTRIBUTE,
                      irv_words_have(result, call->num_words, IRV_POISON), made_poison);
  if (irv_type_is_pointer(call->value->type)) audit_pointer_result(machine, call, callee);
}
