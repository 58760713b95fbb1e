#include "driver/native/survey.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"
#include "oracle/interp/word.h"

// Of one signature. A scalable vector counts as its least length.
enum { MOST_WORDS = 256 };

typedef struct surveyor {
  const irv_native_machine *machine;
  unsigned llvm;
  const char *refusal;
  irv_map seen;
  IRV_VEC(const irv_value *) work;
} surveyor;

static void refuse(surveyor *s, const char *why) {
  if (!s->refusal) s->refusal = why;
}

static void survey_type(surveyor *s, const irv_type *type) {
  if (type->address_space) refuse(s, "a pointer into another address space");
  if (type->scalable && !s->machine->vector_cpu)
    refuse(s, "a scalable vector, which this machine does not have");
  if (type->kind == IRV_TYPE_BFLOAT || type->kind == IRV_TYPE_PPC_FP128 ||
      (type->kind == IRV_TYPE_HALF && s->llvm < IRV_SINCE_HALF_LIBRARY))
    refuse(s, "a floating-point type that the system's libraries lack");
  if (type->element) survey_type(s, type->element);
  for (uint32_t i = 0; i < type->num_members; i++) survey_type(s, type->members[i]);
}

// Returns how many slots a value takes, or more than MOST_WORDS if it has no such form.
static uint64_t slots_of(const irv_type *type) {
  if (irv_type_is_void(type)) return 0;
  if (irv_type_is_pointer(type)) return 1;
  if (irv_type_is_int(type) || irv_type_is_float(type)) return irv_scalar_words(type);
  if (type->kind == IRV_TYPE_ARRAY ||
      (irv_type_is_vector(type) && (!type->scalable || type->element->bits <= 64)))
    return IRV_MIN(type->count, MOST_WORDS + 1) * IRV_MIN(slots_of(type->element), MOST_WORDS + 1);
  if (type->kind != IRV_TYPE_STRUCT && type->kind != IRV_TYPE_FUNCTION) return MOST_WORDS + 1;
  uint64_t total = type->opaque ? MOST_WORDS + 1 : 0;
  for (uint32_t i = 0; i < type->num_members; i++) total += slots_of(type->members[i]);
  return total;
}

static void survey_signature(surveyor *s, const irv_function *function) {
  static const irv_attr_kind special[] = {IRV_ATTR_INALLOCA, IRV_ATTR_PREALLOCATED,
                                          IRV_ATTR_SWIFTERROR};
  const irv_type *type = irv_function_type(function);
  survey_type(s, type);
  if (slots_of(type) > MOST_WORDS || slots_of(type->element) > MOST_WORDS)
    refuse(s, "very large arguments or result, or ones that are no numbers or pointers");
  for (uint32_t i = 0; i < type->num_members; i++)
    for (size_t j = 0; j < IRV_COUNT_OF(special); j++)
      if (irv_attr_has(irv_attrs_of_parameter(function->global.props.attrs, i), special[j]))
        refuse(s, "an inalloca, preallocated or swifterror argument");
}

static void visit(surveyor *s, const irv_value *value) {
  if (value && irv_is_constant(value) && value->num_operands && irv_map_add(&s->seen, value))
    IRV_PUSH(s->work, value);
}

static bool has_vector(const irv_type *type) {
  bool found = irv_type_is_vector(type) || (type->element && has_vector(type->element));
  for (uint32_t i = 0; !found && i < type->num_members; i++) found = has_vector(type->members[i]);
  return found;
}

static const irv_symbol *setting_of(const irv_function *function, const char *key) {
  const irv_attr *attr =
      function ? irv_attr_find_string(irv_attrs_of_function(function->global.props.attrs), key)
               : NULL;
  return attr ? attr->text : NULL;
}

// How a vector is passed depends on the processor's features.
static bool may_pass_otherwise(const irv_inst *call) {
  static const char *const keys[] = {"target-features", "target-cpu", "min-legal-vector-width"};
  for (size_t i = 0; i < IRV_COUNT_OF(keys); i++)
    if (setting_of(call->block->function, keys[i]) != setting_of(irv_call_function(call), keys[i]))
      return has_vector(call->op.type);
  return false;
}

// The interpreter has one row of variable arguments, where the machine has one for each class of
// register. A format that comes from the input may ask for the wrong class.
static bool may_mistake_arguments(const irv_inst *call) {
  const irv_function *callee = irv_call_function(call);
  const uint32_t fixed = call->op.type->num_members;
  if ((callee && !callee->first) || irv_call_num_arguments(call) == fixed || !fixed) return false;
  const irv_value *last = irv_inst_operand(call, fixed - 1);
  return irv_type_is_pointer(last->type) && !irv_is_constant(last);
}

static bool is_on_stack(const irv_value *pointer) {
  const irv_inst *object = irv_as_inst(irv_strip_pointer_casts(pointer));
  return object && object->op.code == IRV_OP_ALLOCA;
}

static bool is_widened_float(const irv_value *value) {
  const irv_inst *cast = irv_as_inst(value);
  return cast && cast->op.code == IRV_OP_FPEXT &&
         irv_type_scalar(irv_inst_operand(cast, 0)->type)->kind == IRV_TYPE_FLOAT;
}

static bool meets_emulator_fault(const irv_native_machine *machine, const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  if (machine->emulator_fault == IRV_EMULATOR_WIDENED_PRODUCT)
    return code == IRV_OP_FMUL && is_widened_float(irv_inst_operand(inst, 0)) &&
           is_widened_float(irv_inst_operand(inst, 1));
  if (machine->emulator_fault == IRV_EMULATOR_MASKED_LOAD)
    return irv_inst_intrinsic(inst) == IRV_INTRINSIC_MASKED_LOAD;
  return machine->emulator_fault == IRV_EMULATOR_VECTOR_CONVERSION &&
         (code == IRV_OP_FPTOSI || code == IRV_OP_FPTOUI) && irv_type_is_vector(inst->value.type);
}

static void survey_inst(surveyor *s, const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (!intrinsic && irv_inst_is_call(inst) && may_pass_otherwise(inst))
    refuse(s, "a vector passed between functions with other features");
  if (!intrinsic && irv_inst_is_call(inst) && may_mistake_arguments(inst))
    refuse(s, "variable arguments whose format is not constant");
  if (meets_emulator_fault(s->machine, inst)) refuse(s, "an operation that qemu may get wrong");
  const bool uses_list = inst->op.code == IRV_OP_VA_ARG || intrinsic == IRV_INTRINSIC_VA_START ||
                         intrinsic == IRV_INTRINSIC_VA_COPY;
  if (uses_list && (!is_on_stack(irv_inst_operand(inst, 0)) ||
                    !is_on_stack(irv_inst_operand(inst, intrinsic == IRV_INTRINSIC_VA_COPY))))
    refuse(s, "a list of variable arguments from outside the function");
  survey_type(s, inst->value.type);
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    survey_type(s, irv_inst_operand(inst, i)->type);
    visit(s, irv_inst_operand(inst, i));
  }
}

static void survey_constant(surveyor *s, const irv_value *value) {
  const irv_function *function = irv_as_function(value);
  if (value->kind == IRV_VALUE_IFUNC) refuse(s, "an ifunc");
  if (function && !function->first && !function->intrinsic) survey_signature(s, function);
  for (const irv_block *block = function ? function->first : NULL; block; block = block->next) {
    IRV_FOR_EACH_INST (inst, block) survey_inst(s, inst);
  }
  for (uint32_t i = 0; i < value->num_operands; i++) visit(s, irv_operand(value, i));
}

const char *irv_native_refusal(const irv_function *function, const irv_native_machine *machine,
                               unsigned llvm) {
  surveyor s = {machine, llvm};
  survey_signature(&s, function);
  visit(&s, irv_function_value(function));
  while (s.work.count && !s.refusal) survey_constant(&s, IRV_POP(s.work));
  IRV_VEC_FREE(s.work);
  irv_map_free(&s.seen);
  return s.refusal;
}
