// What a call's attributes promise, where the code that does the call takes no notice.
#include "ir/core/call.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/promises.h"
#include "oracle/interp/unknown.h"

static uint32_t num_arguments(const irv_op *call) {
  return irv_call_num_arguments(irv_as_inst(call->value));
}

static const irv_word *argument_of(const irv_machine *machine, const irv_op *call, size_t index) {
  return machine->frame->words + call->from[index];
}

// A call takes these from its callee. Of the reverse, the LangRef says only "may be undefined".
static void audit_convention(irv_machine *machine, const irv_attr_set *given,
                             const irv_attr_set *taken) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_BYVAL,   IRV_ATTR_SRET,  IRV_ATTR_ZEROEXT,
                                        IRV_ATTR_SIGNEXT, IRV_ATTR_INREG, IRV_ATTR_NEST};
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++) {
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
    if (through_norecurse) irv_approximate(machine, IRV_APPROX_NORECURSE);
    return;
  }
}

static void audit_followed_call(irv_machine *machine, const irv_op *call,
                                const irv_function *callee) {
  const irv_attr_list *given = irv_attrs_of_call(call), *taken = irv_attrs_of_callee(callee);
  audit_convention(machine, irv_attrs_of_result(given), irv_attrs_of_result(taken));
  for (size_t i = 0; i < callee->num_arguments; i++)
    audit_convention(machine, irv_attrs_of_parameter(given, i), irv_attrs_of_parameter(taken, i));
  for (size_t i = callee->num_arguments; i < num_arguments(call); i++) {
    const irv_facts facts = irv_argument_facts(machine, call, NULL, i);
    if (facts.returned || irv_promises_anything(&facts.promises))
      irv_approximate(machine, IRV_APPROX_OTHER_CLAIM);
  }
  if (irv_either_has(call, callee, IRV_ATTR_ALLOCKIND))
    irv_approximate(machine, IRV_APPROX_CUSTOM_ALLOCATOR);
  audit_recursion(machine, callee);
}

static bool is_moved_onto_itself(const irv_machine *machine, const irv_op *call) {
  const uint64_t to = argument_of(machine, call, 0)->bits,
                 from = argument_of(machine, call, 1)->bits;
  return IRV_MIN(to - from, from - to) < argument_of(machine, call, 2)->bits;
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
      irv_approximate(machine, IRV_APPROX_BROKEN_ATTRIBUTE);
  }
  if (call->callee == irv_do_trap) {
    irv_touch_hidden_state(machine);
    if (irv_either_has(call, callee, IRV_ATTR_WILLRETURN))
      irv_approximate(machine, IRV_APPROX_BROKEN_ATTRIBUTE);
  }
  const bool by_element = callee->intrinsic == IRV_INTRINSIC_MEMCPY_ELEMENT_UNORDERED_ATOMIC ||
                          callee->intrinsic == IRV_INTRINSIC_MEMMOVE_ELEMENT_UNORDERED_ATOMIC ||
                          callee->intrinsic == IRV_INTRINSIC_MEMSET_ELEMENT_UNORDERED_ATOMIC;
  if (by_element && argument_of(machine, call, 2)->bits & (argument_of(machine, call, 3)->bits - 1))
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

void irv_audit_call(irv_machine *machine, const irv_op *call, const irv_function *callee) {
  for (size_t i = 0; i < num_arguments(call); i++)
    if (irv_type_is_pointer(irv_op_type(call, i))) audit_pointer_argument(machine, call, callee, i);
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

void irv_audit_return(irv_machine *machine, const irv_op *ret) {
  const irv_frame *frame = machine->frame;
  if (ret->value->num_operands && promises_defined_result(frame->call, frame->code->function) &&
      is_defined(frame->words, frame->code->ops->out) &&
      !is_defined(frame->words + ret->in[0], irv_words_of(irv_op_type(ret, 0))))
    irv_approximate(machine, IRV_APPROX_RESULT_ATTRIBUTE);
}

// Says whether memory other than its own, or an unknown callee, may hold a pointer to an object.
static bool is_known_elsewhere(const irv_machine *machine, const irv_object *object) {
  for (size_t i = 0; object->leaked && i < machine->objects.count; i++) {
    const irv_object *holder = machine->objects.items[i];
    for (size_t p = 0; holder != object && p < holder->pages.count; p++) {
      const irv_page *page = holder->pages.items[p];
      for (size_t at = 0; page->written && at < irv_page_size(holder, page->index); at++)
        if (page->bytes[at].piece && irv_base_at(machine, page->bytes[at].block) == object)
          return true;
    }
  }
  return object->exposed || irv_is_captured(machine, object, machine->calls.count);
}

static void audit_pointer_result(irv_machine *machine, const irv_op *call,
                                 const irv_function *callee) {
  const irv_word *result = machine->frame->words + call->out;
  if (result->state ? result->state & IRV_POISON : !result->bits) return;
  const irv_object *object = irv_base_at(machine, result->block);
  // Of other callees' results, the age has been checked.
  const bool is_old = call->callee && object && object->maker != call->value;
  if (irv_result_facts(machine, call, callee).promises.noalias &&
      (!object || is_old || is_known_elsewhere(machine, object)))
    irv_approximate(machine, IRV_APPROX_RESULT_ATTRIBUTE);
  const uint64_t size = irv_promised_size(machine, call, callee);
  if (size && !irv_is_dereferenceable(machine, result, size))
    irv_approximate(machine, IRV_APPROX_RESULT_ATTRIBUTE);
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
    irv_approximate(machine, IRV_APPROX_BROKEN_ATTRIBUTE);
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
        irv_approximate(machine, IRV_APPROX_RETURNED);
  }
  if (has_defined_arguments && promises_defined_result(call, callee) &&
      !is_defined(result, call->num_words))
    irv_approximate(machine, IRV_APPROX_RESULT_ATTRIBUTE);
  if (irv_type_is_pointer(call->value->type)) audit_pointer_result(machine, call, callee);
}
