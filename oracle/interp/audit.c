// Globals, and ops of every kind. audit_call.c has what concerns calls alone.
#include "oracle/interp/audit.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/promises.h"
#include "oracle/interp/unknown.h"
#include "oracle/model/linkage.h"
#include "oracle/model/threads.h"

static bool insists(const irv_attr_set *attrs) {
  return irv_attr_has(attrs, IRV_ATTR_NOUNDEF) || irv_attr_has(attrs, IRV_ATTR_DEREFERENCEABLE) ||
         irv_attr_has(attrs, IRV_ATTR_DEREFERENCEABLE_OR_NULL) ||
         irv_attr_has(attrs, IRV_ATTR_BYVAL) || irv_attr_has(attrs, IRV_ATTR_NORETURN);
}

static bool some_attribute_insists(const irv_attr_list *attrs) {
  for (size_t i = 0; attrs && i < attrs->num_parameters; i++)
    if (insists(attrs->parameters[i])) return true;
  return insists(irv_attrs_of_result(attrs)) || insists(irv_attrs_of_function(attrs));
}

static bool is_always_harmless(const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  if (code == IRV_OP_CALL)
    return irv_inst_intrinsic(inst) && irv_call_has_attr(inst, IRV_ATTR_SPECULATABLE) &&
           !inst->op.attrs && !inst->attachments;
  if (irv_opcodes[code].form <= IRV_FORM_COMPARE) return !irv_opcode_has(code, IRV_TRAIT_DIVIDES);
  return code == IRV_OP_RET || code == IRV_OP_SELECT || code == IRV_OP_GEP;
}

// A false `speculatable` is undefined even where the function is never called.
static bool may_be_unsafe_to_speculate(const irv_function *function) {
  IRV_FOR_EACH_BLOCK (block, function)
    IRV_FOR_EACH_INST (inst, block)
      if (!is_always_harmless(inst)) return true;
  return some_attribute_insists(function->global.props.attrs);
}

void irv_audit_globals(irv_machine *machine) {
  const irv_program *program = machine->program;
  // A pass over the module may rely on what the broker passes, and no run follows it there.
  if (machine->setting.source != machine->setting.target && !machine->setting.local_view &&
      program->codes.count && irv_has_known_broker(program->codes.items[0]->function))
    irv_approximate(machine, IRV_APPROX_CALLBACK_ARGUMENTS);
  for (size_t i = 0; i < program->globals.count; i++) {
    const irv_value *global = &program->globals.items[i]->value;
    const irv_function *function = irv_as_function(global);
    if (irv_attachment_get(global, IRV_KIND_ABSOLUTE_SYMBOL))
      irv_approximate(machine, IRV_APPROX_OPAQUE_ADDRESS);
    if (function && irv_function_has_attr(function, IRV_ATTR_SPECULATABLE) &&
        may_be_unsafe_to_speculate(function))
      irv_approximate(machine, IRV_APPROX_SPECULATABLE);
  }
}

static const irv_word *operand_of(const irv_machine *machine, const irv_op *op, size_t index) {
  return machine->frame->words + (op->from ? op->from : op->in)[index];
}

// Says whether an op needs an object where its operand `index` points.
static bool follows_pointer(const irv_op *op, size_t index) {
  switch (op->operation->code) {
  case IRV_OP_STORE: return index == 1;
  case IRV_OP_GEP: return op->operation->flags & IRV_FLAG_INBOUNDS;
  case IRV_OP_LOAD:
  case IRV_OP_CMPXCHG:
  case IRV_OP_ATOMICRMW: return index == 0;
  default: return op->callee;
  }
}

// An input has one range of addresses for all address spaces, and null is valid in all or in none.
static void audit_pointer(irv_machine *machine, const irv_word *pointer, uint32_t space,
                          bool is_followed) {
  if (pointer->state & IRV_POISON) return;
  const irv_object *object =
      is_followed ? irv_provenance(machine, pointer, 0) : irv_base_at(machine, pointer->block);
  if (!object) return;
  const irv_layout_rule *rule = irv_layout_pointer(machine->program->layout, space);
  if (object->size > irv_low_mask(rule->index_bits) / 2 ||
      object->address > irv_low_mask(rule->pointer_bits) - object->size)
    irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_ADDRESS);
  if (is_followed && !machine->setting.is_target && !irv_null_is_valid(machine, space) &&
      !(object->address && pointer->block))
    irv_approximate(machine, IRV_APPROX_NULL_POINTER);
}

static void audit_pointers(irv_machine *machine, const irv_op *op) {
  const irv_opcode code = op->operation->code;
  if ((code == IRV_OP_LOAD || code == IRV_OP_STORE) && !op->variable && op->size &&
      !(op->operation->flags & IRV_FLAG_VOLATILE) && machine->setting.is_target) {
    const irv_word *pointer = operand_of(machine, op, code == IRV_OP_STORE);
    if (!pointer->bits && !pointer->state &&
        !irv_null_is_valid(machine, irv_op_type(op, code == IRV_OP_STORE)->address_space))
      irv_undefined(machine, "an access through null");
  }
  const size_t count = op->operation->code == IRV_OP_PHI ? 0
                       : op->from ? irv_call_num_arguments(irv_as_inst(op->value))
                                  : op->value->num_operands;
  for (size_t i = 0; i < count; i++) {
    const irv_type *type = irv_op_type(op, i);
    for (size_t lane = 0; irv_type_is_pointer_like(type) && lane < irv_lanes_of(type); lane++)
      audit_pointer(machine, operand_of(machine, op, i) + lane,
                    irv_type_scalar(type)->address_space, follows_pointer(op, i));
  }
}

static bool has_secret_address(const irv_machine *machine, const irv_word *pointer) {
  const irv_object *provenance = pointer->state ? NULL : irv_object_at(machine, pointer->block);

  for (; provenance && provenance->parent && provenance->depth; provenance = provenance->parent)
    if (!provenance->dead &&
        (provenance->promises.captures & IRV_CAPTURE_ADDRESS) != IRV_CAPTURE_ADDRESS)
      return true;
  return false;
}

bool irv_source_has_inspected(const irv_machine *target, const irv_word *pointer) {
  const irv_machine *source = target->setting.source_machine;
  const irv_object *ours = irv_base_at(target, pointer->block);
  if (!source || !ours || ours->block - 1 >= source->imports.count) return false;
  const irv_object *theirs = source->imports.items[ours->block - 1];
  return theirs && theirs->inspected;
}

// A pointer that has been moved to null tells where it came from. LLVM overlooks that where a
// callee makes the test, so a target is held only to a promise of the function that makes it.
static void audit_null_test(irv_machine *machine, const irv_word *pointer) {
  const irv_object *provenance =
      pointer->state || pointer->bits ? NULL : irv_object_at(machine, pointer->block);
  for (; provenance && provenance->parent && provenance->depth; provenance = provenance->parent)
    if (!provenance->dead && provenance->address &&
        (provenance->promises.captures & IRV_CAPTURE_ADDRESS) != IRV_CAPTURE_ADDRESS)
      irv_break_promise(machine, IRV_APPROX_CAPTURES,
                        provenance->depth == machine->depth &&
                            irv_is_since(machine, IRV_SINCE_COMPARISONS_CAPTURE) &&
                            irv_source_has_inspected(machine, pointer),
                        "a test for null tells an address, against its captures(...)");
}

// Comparing pointers into one object with each other, or any other with null, tells nothing that a
// pass could change.
void irv_audit_comparison(irv_machine *machine, const irv_word *a, const irv_word *b) {
  const irv_word *null = a->block ? b : a;
  if (!null->block && !null->bits && !null->state) audit_null_test(machine, a->block ? a : b);
  if (!a->bits || !b->bits || a->block == b->block) return;
  const bool is_capture = irv_is_since(machine, IRV_SINCE_COMPARISONS_CAPTURE) &&
                          irv_base_at(machine, a->block) != irv_base_at(machine, b->block);
  for (const irv_word *it = a; it; it = it == a ? b : NULL)
    if (has_secret_address(machine, it))
      irv_break_promise(machine, IRV_APPROX_CAPTURES,
                        is_capture && irv_source_has_inspected(machine, it),
                        "an address is compared against its captures(...)");
}

static bool is_volatile(const irv_op *op) {
  if (op->from) return irv_is_volatile_bulk(irv_as_inst(op->value));
  return op->operation->code >= IRV_OP_LOAD && op->operation->code <= IRV_OP_ATOMICRMW &&
         op->operation->flags & IRV_FLAG_VOLATILE;
}

// A device sees the address of a volatile access.
static void audit_volatile_addresses(irv_machine *machine, const irv_op *op) {
  const size_t first = op->operation->code == IRV_OP_STORE;
  for (size_t i = first; i <= first + (op->from != NULL); i++)
    if (irv_type_is_pointer(irv_op_type(op, i)) &&
        has_secret_address(machine, operand_of(machine, op, i)))
      irv_break_promise(machine, IRV_APPROX_CAPTURES, true,
                        "a volatile access shows an address against its captures(...)");
}

// No other thread can pair with an atomic on a local that has not escaped.
static bool is_on_private_local(irv_machine *machine, const irv_op *op) {
  const irv_opcode code = op->operation->code;
  const irv_word *pointer =
      code == IRV_OP_FENCE ? NULL : operand_of(machine, op, code == IRV_OP_STORE);
  const irv_object *object =
      pointer && !pointer->state ? irv_base_at(machine, pointer->block) : NULL;
  return object && object->kind == IRV_OBJECT_STACK && !object->shared &&
         !irv_is_held_elsewhere(machine, object, false) &&
         !irv_is_captured(machine, object, machine->calls.count);
}

static void audit_synchronisation(irv_machine *machine, const irv_op *op) {
  const irv_operation *operation = op->operation;
  const bool is_special = is_volatile(op);
  if (is_special) audit_volatile_addresses(machine, op);
  const bool orders =
      irv_synchronises(operation) && machine->frame->in_nosync && !is_on_private_local(machine, op);
  const bool synchronises = orders || (is_special && machine->program->rules.volatile_synchronises);
  if (synchronises && machine->frame->in_nosync)
    irv_break_promise(machine, IRV_APPROX_NOSYNC, orders && operation->scope == IRV_SCOPE_SYSTEM,
                      "a nosync function synchronises");
  for (size_t i = 0;
       operation->code == IRV_OP_FENCE && !machine->frame->all_effects && i < machine->depth; i++)
    if (!machine->frames.items[i]->effects)
      irv_break_promise(machine, IRV_APPROX_MEMORY_ATTRIBUTE, true,
                        "a fence in a function that is memory(none)");
  if (!(is_special || operation->ordering) || operation->code == IRV_OP_LOAD ||
      operation->code == IRV_OP_FENCE)
    return;
  const irv_word *to = operand_of(machine, op, operation->code == IRV_OP_STORE);
  if (!to->state &&
      irv_initializes_any(machine, to, op->from ? operand_of(machine, op, 2)->bits : op->size))
    irv_break_promise(machine, IRV_APPROX_INITIALIZES,
                      operation->code != IRV_OP_CMPXCHG &&
                          !(op->from && operand_of(machine, op, 2)->state),
                      "an atomic or volatile write comes first, against initializes(...)");
}

// Whoever catches an exception gets the pointers in it.
static void audit_exception(irv_machine *machine, const irv_op *resume) {
  const irv_word *exception = operand_of(machine, resume, 0);
  for (size_t i = 0; i < irv_words_of(irv_op_type(resume, 0)); i++)
    if (has_secret_address(machine, exception + i))
      irv_break_promise(machine, IRV_APPROX_CAPTURES, machine->depth == 1,
                        "a pointer that was not to be captured is thrown");
}

void irv_audit_op(irv_machine *machine, const irv_op *op) {
  if (op->unsupported) return;
  audit_pointers(machine, op);
  audit_synchronisation(machine, op);
  for (size_t lane = 0; op->handler == irv_do_compare_pointers && lane < op->num_words; lane++)
    irv_audit_comparison(machine, operand_of(machine, op, 0) + lane,
                         operand_of(machine, op, 1) + lane);
  if (op->handler == irv_do_resume) audit_exception(machine, op);
  if (op->handler == irv_do_ret) irv_audit_return(machine, op);
}
