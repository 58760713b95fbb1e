#include "driver/native/survey.h"

#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "oracle/interp/word.h"

// Before this, half was converted by routines that the system's libraries do not have.
enum { MOST_WORDS = 128 };

typedef struct surveyor {
  irv_survey survey;
  const irv_layout *layout;
  unsigned llvm;
  irv_map seen;
  IRV_VEC(const irv_value *) work;
} surveyor;

static void refuse(surveyor *s, const char *why) {
  if (!s->survey.refusal) s->survey.refusal = why;
}

// Says whether a type is made of numbers alone; with `whole_bytes`, of those that leave no padding
// bits in memory.
static bool is_numbers(const irv_type *type, bool whole_bytes) {
  if (irv_type_is_int(type) || irv_type_is_float(type)) return !whole_bytes || type->bits % 8 == 0;
  if (irv_type_is_vector(type) || type->kind == IRV_TYPE_ARRAY)
    return !type->scalable && is_numbers(type->element, whole_bytes);
  bool all = type->kind == IRV_TYPE_STRUCT;
  for (uint32_t i = 0; all && i < type->num_members; i++)
    all = is_numbers(type->members[i], whole_bytes);
  return all;
}

static void visit(surveyor *s, const irv_value *value) {
  if (irv_as_inline_asm(value)) refuse(s, "inline assembly");
  if (value && irv_is_constant(value) && (value->num_operands || irv_is_global(value)) &&
      irv_map_add(&s->seen, value))
    IRV_PUSH(s->work, value);
}

static void add_region(surveyor *s, irv_global *variable) {
  const uint64_t size = irv_layout_alloc_size(s->layout, variable->value_type);
  if (size > IRV_MAX_RECORD_BYTES)
    refuse(s, "a large variable");
  else if (size)
    IRV_PUSH(s->survey.regions, (irv_region){variable, 0, (uint32_t)size});
}

// The interpreter cannot know the addresses of the real run, and only compares what is left at the
// end.
static void survey_operation(surveyor *s, const irv_operation *op) {
  if (op->code == IRV_OP_PTRTOINT || op->code == IRV_OP_PTRTOADDR || op->code == IRV_OP_INTTOPTR ||
      op->code == IRV_OP_ADDRSPACECAST)
    refuse(s, "an address as a number");
  if (op->ordering || op->flags & IRV_FLAG_VOLATILE) refuse(s, "a volatile or atomic access");
  if (irv_align_bytes(op->align) > IRV_NATIVE_ALIGN) refuse(s, "a large alignment");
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

static void survey_call(surveyor *s, const irv_inst *call) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  if (!intrinsic && irv_inst_is_call(call) && may_pass_otherwise(call))
    refuse(s, "a vector passed between functions with other features");
  if (!intrinsic) return;
  if (intrinsic == IRV_UNKNOWN_INTRINSIC) refuse(s, "an unknown intrinsic");
  const char *name = intrinsic == IRV_UNKNOWN_INTRINSIC ? "" : irv_intrinsics[intrinsic].name;
  static const char *const of_the_machine[] = {"objc.", "ptrmask", "objectsize", "is.constant",
                                               "stack", "trap",    "debugtrap",  "va_"};
  for (size_t i = 0; i < IRV_COUNT_OF(of_the_machine); i++)
    if (!strncmp(name, of_the_machine[i], strlen(of_the_machine[i])))
      refuse(s, "an intrinsic that depends on the machine");
  const irv_value *last = irv_call_num_arguments(call)
                              ? irv_inst_operand(call, irv_call_num_arguments(call) - 1)
                              : NULL;
  if (!strncmp(name, "mem", 3) && last->kind == IRV_VALUE_INT && irv_const_low_bits(last))
    refuse(s, "a volatile or atomic access");
  if (!strncmp(name, "masked.", strlen("masked.")) &&
      !is_numbers(irv_type_is_void(call->value.type) ? irv_inst_operand(call, 0)->type
                                                     : call->value.type,
                  true))
    refuse(s, "pointers, or bits of padding, in memory");
}

static void survey_inst(surveyor *s, const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  const irv_type *scalar = irv_type_scalar(inst->value.type);
  survey_operation(s, &inst->op);
  survey_call(s, inst);
  if ((code == IRV_OP_LOAD && !is_numbers(inst->value.type, true)) ||
      (code == IRV_OP_STORE && !is_numbers(irv_inst_operand(inst, 0)->type, true)))
    refuse(s, "pointers, or bits of padding, in memory");
  if (code == IRV_OP_ICMP && irv_type_is_pointer_like(irv_inst_operand(inst, 0)->type))
    refuse(s, "a comparison of addresses");
  if (irv_opcode_has(code, IRV_TRAIT_PAD) || code == IRV_OP_VA_ARG)
    refuse(s, "exceptions or variable arguments");
  for (uint32_t i = 0; i <= inst->value.num_operands; i++) {
    if (scalar->kind == IRV_TYPE_BFLOAT ||
        (scalar->kind == IRV_TYPE_HALF && s->llvm < IRV_SINCE_HALF_LIBRARY))
      refuse(s, "a floating-point type that the system's libraries lack");
    if (i == inst->value.num_operands) break;
    scalar = irv_type_scalar(irv_inst_operand(inst, i)->type);
    visit(s, irv_inst_operand(inst, i));
  }
}

static void survey_constant(surveyor *s, const irv_value *value) {
  const irv_function *function = irv_as_function(value);
  irv_global *global = irv_as_global(value);
  if (function) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) survey_inst(s, inst);
    }
  } else if (global && (value->kind != IRV_VALUE_VARIABLE || global->props.thread_local_mode ||
                        !is_numbers(global->value_type, false))) {
    refuse(s, "a global that is not a plain variable of numbers");
  } else if (global) {
    if (!global->props.is_constant) add_region(s, global);
  } else {
    if (value->kind == IRV_VALUE_EXPR) survey_operation(s, irv_operation_of(value));
  }
  for (uint32_t i = 0; i < value->num_operands; i++) visit(s, irv_operand(value, i));
}

static void survey_signature(surveyor *s, const irv_function *function) {
  static const irv_attr_kind special[] = {IRV_ATTR_BYVAL, IRV_ATTR_INALLOCA, IRV_ATTR_PREALLOCATED,
                                          IRV_ATTR_SWIFTERROR};
  irv_survey *survey = &s->survey;
  const irv_type *type = irv_function_type(function);
  for (uint32_t i = 0; i < type->num_members; i++) {
    const irv_type *parameter = type->members[i];
    const bool is_pointer = irv_type_is_pointer(parameter) && !parameter->address_space;
    if (is_pointer)
      visit(s, &irv_module_find(function->global.module,
                                irv_intern_text(type->context, IRV_NATIVE_BUFFER))
                    ->value);
    if (is_pointer || is_numbers(parameter, false))
      survey->argument_words += irv_words_of(parameter);
    else
      refuse(s, "an argument that is no number or plain pointer");
    for (size_t j = 0; j < IRV_COUNT_OF(special); j++)
      if (irv_attr_has(irv_attrs_of_parameter(function->global.props.attrs, i), special[j]))
        refuse(s, "an argument passed in memory");
  }
  const bool is_compared = is_numbers(type->element, false);
  survey->result = is_compared ? type->element : irv_type_simple(type->context, IRV_TYPE_VOID);
  survey->result_words = is_compared ? irv_words_of(type->element) : 0;
  if (survey->argument_words > MOST_WORDS || survey->result_words > MOST_WORDS)
    refuse(s, "very large arguments or result");
  if (type->variadic) refuse(s, "exceptions or variable arguments");
}

irv_survey irv_survey_of(const irv_function *function, unsigned llvm) {
  surveyor s = {.layout = function->global.module->layout, .llvm = llvm};
  survey_signature(&s, function);
  visit(&s, irv_function_value(function));
  while (s.work.count && !s.survey.refusal) survey_constant(&s, IRV_POP(s.work));
  uint64_t bytes = 8 * ((uint64_t)s.survey.argument_words + s.survey.result_words);
  for (size_t i = 0; i < s.survey.regions.count; i++) {
    s.survey.regions.items[i].offset = (uint32_t)bytes;
    bytes += (s.survey.regions.items[i].size + 7) / 8 * 8;
  }
  if (bytes > IRV_MAX_RECORD_BYTES) refuse(&s, "a large variable");
  s.survey.record_bytes = (uint32_t)IRV_MAX(bytes, 8);
  IRV_VEC_FREE(s.work);
  irv_map_free(&s.seen);
  return s.survey;
}
