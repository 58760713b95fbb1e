// Calls: arguments against the signature, attributes that bind both sides, and musttail.
#include "checker/verifier/rules.h"

enum { CC_TAIL = 18, CC_SWIFT_TAIL = 20 };

// The conventions of shaders and kernels, which only hardware enters.
static bool is_entry_convention(unsigned convention) {
  static const uint16_t entries[] = {76, 87, 88, 89, 90, 91, 93, 95, 96, 104, 105};
  for (size_t i = 0; i < IRV_COUNT_OF(entries); i++)
    if (convention == entries[i]) return true;
  return false;
}

static bool signature(irv_checker *c, const irv_inst *call, uint32_t count, bool is_intrinsic) {
  const irv_type *type = call->op.type;
  IRV_REQUIRE(irv_type_is_pointer(irv_call_callee(call)->type), CALL_SIGNATURE,
              "the callee must be a pointer");
  IRV_REQUIRE(type->variadic || count == type->num_members, CALL_SIGNATURE,
              "it has %u arguments for %u parameters", count, type->num_members);
  IRV_REQUIRE(call->value.type == type->element, RESULT_TYPE, "the callee returns another type");
  for (uint32_t i = 0; i < type->num_members; i++) {
    const irv_type *parameter = type->members[i];
    IRV_REQUIRE(irv_inst_operand(call, i)->type == parameter, CALL_SIGNATURE,
                "argument %u has the wrong type", i);
    IRV_REQUIRE(is_intrinsic ||
                    (parameter->kind != IRV_TYPE_METADATA && parameter->kind != IRV_TYPE_TOKEN),
                CALL_SIGNATURE, "only an intrinsic takes metadata or a token");
  }
  IRV_REQUIRE(irv_call_function(call) || (type->element->kind != IRV_TYPE_TOKEN &&
                                          type->element->kind != IRV_TYPE_X86_AMX),
              CALL_SIGNATURE, "an indirect call cannot give a token or x86_amx");
  IRV_REQUIRE_SINCE(
      22, !call->op.calling_convention || !is_entry_convention(call->op.calling_convention),
      CALLING_CONVENTION, "a kernel or shader cannot be called");
  return irv_rule_type(c, type);
}

static bool naturally_aligned(irv_checker *c, const irv_type *type) {
  IRV_REQUIRE_SINCE(15,
                    type->kind < IRV_TYPE_VECTOR || !type->sized ||
                        irv_layout_abi_align(c->module->layout, type) <= UINT64_C(1) << 32,
                    ALIGNMENT, "a value that needs more alignment than 2^32 cannot be passed");
  return true;
}

// Returns the value under pointer casts and inbounds offsets.
static const irv_value *base_object(const irv_value *value) {
  irv_cycle_guard guard = {0};
  for (;;) {
    value = irv_strip_pointer_casts(value);
    const irv_operation *op = irv_operation_of(value);
    if (!op || op->code != IRV_OP_GEP || !(op->flags & IRV_FLAG_INBOUNDS) ||
        irv_cycle_found(&guard, value))
      return value;
    value = irv_operand(value, 0);
  }
}

static bool is_alloca(const irv_value *value) {
  return irv_as_inst(value) && irv_as_inst(value)->op.code == IRV_OP_ALLOCA;
}

static bool is_swifterror(const irv_value *value) {
  const irv_argument *argument = irv_as_argument(value);
  if (argument)
    return irv_attr_has(
        irv_attrs_of_parameter(argument->function->global.props.attrs, value->index),
        IRV_ATTR_SWIFTERROR);
  const irv_value *base = base_object(value);
  return is_alloca(base) && (irv_as_inst(base)->op.flags & IRV_FLAG_SWIFTERROR);
}

static bool immediate(irv_checker *c, const irv_value *value, const irv_attr_set *declared,
                      uint32_t index) {
  IRV_REQUIRE(value->kind == IRV_VALUE_INT || value->kind == IRV_VALUE_FLOAT ||
                  irv_folds_to_number(value),
              IMMEDIATE, "argument %u must be a number", index);
  const irv_attr *range = irv_attr_find(declared, IRV_ATTR_RANGE);
  int64_t number, low, high;
  if (!range || !irv_const_to_int(value, &number) || !irv_const_to_int(range->bounds[0], &low) ||
      !irv_const_to_int(range->bounds[1], &high))
    return true;
  IRV_REQUIRE_SINCE(22, (uint64_t)number - (uint64_t)low < (uint64_t)high - (uint64_t)low,
                    IMMEDIATE, "argument %u is out of its range", index);
  return true;
}

// What an argument's attributes, from the call and from the callee, demand of it.
static bool argument(irv_checker *c, const irv_inst *call, uint32_t index,
                     const irv_attr_set *declared) {
  const irv_attr_set *own = irv_attrs_of_parameter(call->op.attrs, index);
  if (!own && !declared) return true;
  const irv_value *value = irv_inst_operand(call, index);
  if (irv_attr_has(own, IRV_ATTR_INALLOCA) || irv_attr_has(declared, IRV_ATTR_INALLOCA)) {
    const irv_value *base = base_object(value);
    IRV_REQUIRE(!is_alloca(base) || (irv_as_inst(base)->op.flags & IRV_FLAG_INALLOCA),
                CALL_ATTRIBUTE, "an inalloca argument's alloca must be inalloca too");
  }
  if (irv_attr_has(own, IRV_ATTR_SWIFTERROR) || irv_attr_has(declared, IRV_ATTR_SWIFTERROR))
    IRV_REQUIRE(is_swifterror(value), SWIFTERROR,
                "argument %u must come from a swifterror alloca or parameter", index);
  if (irv_attr_has(own, IRV_ATTR_PREALLOCATED) || irv_attr_has(declared, IRV_ATTR_PREALLOCATED))
    IRV_REQUIRE(!irv_count_bundles(call, "preallocated") == (call->op.tail == IRV_TAIL_MUST),
                PREALLOCATED, "a preallocated argument needs its bundle or musttail, not both");
  const irv_function *callee = irv_call_function(call);
  if (callee && callee->intrinsic > IRV_UNKNOWN_INTRINSIC) return true;
  if (irv_attr_has(declared, IRV_ATTR_IMMARG)) return immediate(c, value, declared, index);

  IRV_REQUIRE(!irv_attr_has(own, IRV_ATTR_IMMARG) || (callee && callee->intrinsic), IMMEDIATE,
              "argument %u is immarg in the call alone", index);
  return true;
}

static bool variadic_attributes(irv_checker *c, const irv_inst *call, uint32_t count) {
  unsigned nests = 0;
  unsigned returned = 0;
  for (uint32_t i = 0; i < count; i++) {
    const irv_attr_set *set = irv_attrs_of_parameter(call->op.attrs, i);
    const irv_type *type = irv_inst_operand(call, i)->type;
    nests += irv_attr_has(set, IRV_ATTR_NEST);
    returned += irv_attr_has(set, IRV_ATTR_RETURNED);
    if (!set || i < call->op.type->num_members) continue;
    if (!irv_rule_value_attributes(c, set, type, IRV_ON_PARAMETER)) return false;
    IRV_REQUIRE(nests <= 1 && returned <= 1, ATTRIBUTE_CONFLICT,
                "two arguments are nest, or returned");
    IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_SRET) ||
                    irv_calls_intrinsic(&call->value, "experimental.gc.statepoint"),
                CALL_ATTRIBUTE, "a variadic argument cannot be sret");
    IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_INALLOCA) || i + 1 == count, ATTRIBUTE_PLACE,
                "only the last argument can be inalloca");
  }
  return true;
}

static bool attributes(irv_checker *c, const irv_inst *call, uint32_t count, irv_attr_owner owner) {
  const irv_attr_list *list = call->op.attrs;
  const irv_function *callee = irv_call_function(call);
  IRV_REQUIRE(list->num_parameters <= count, ATTRIBUTE_PLACE,
              "it has attributes past its last argument");
  IRV_REQUIRE(
      !irv_attr_has(list->function, IRV_ATTR_SPECULATABLE) ||
          (callee && (callee->intrinsic || irv_function_has_attr(callee, IRV_ATTR_SPECULATABLE))),
      CALL_ATTRIBUTE, "a call is speculatable only if its callee is");
  IRV_REQUIRE(!irv_attr_has(list->function, IRV_ATTR_PREALLOCATED) ||
                  irv_calls_intrinsic(&call->value, "call.preallocated.arg"),
              PREALLOCATED, "only llvm.call.preallocated.arg has this attribute");
  return irv_rule_attributes(c, list, call->op.type, owner) &&
         (!call->op.type->variadic || variadic_attributes(c, call, count));
}

static bool same_abi_attribute(const irv_attr_set *a, const irv_attr_set *b, irv_attr_kind kind) {
  const irv_attr *first = irv_attr_find(a, kind);
  const irv_attr *second = irv_attr_find(b, kind);
  return first && second ? irv_attr_equal(first, second) : first == second;
}

static bool same_abi(const irv_attr_set *a, const irv_attr_set *b) {
  static const irv_attr_kind kinds[] = {
      IRV_ATTR_SRET,       IRV_ATTR_BYVAL,       IRV_ATTR_INALLOCA,   IRV_ATTR_INREG,
      IRV_ATTR_ALIGNSTACK, IRV_ATTR_SWIFTSELF,   IRV_ATTR_SWIFTASYNC, IRV_ATTR_SWIFTERROR,
      IRV_ATTR_BYREF,      IRV_ATTR_PREALLOCATED};
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    if (!same_abi_attribute(a, b, kinds[i])) return false;
  return !(irv_attr_has(a, IRV_ATTR_BYVAL) || irv_attr_has(a, IRV_ATTR_BYREF)) ||
         same_abi_attribute(a, b, IRV_ATTR_ALIGN);
}

static bool suits_tail_convention(irv_checker *c, const irv_attr_list *list) {
  static const irv_attr_kind barred[] = {IRV_ATTR_INALLOCA, IRV_ATTR_INREG, IRV_ATTR_SWIFTERROR,
                                         IRV_ATTR_PREALLOCATED, IRV_ATTR_BYREF};
  for (uint32_t i = 0; list && i < list->num_parameters; i++)
    for (size_t k = 0; k < IRV_COUNT_OF(barred); k++)
      IRV_REQUIRE(!irv_attr_has(list->parameters[i], barred[k]), MUSTTAIL,
                  "this convention cannot pass %s in a tail call", irv_attr_kinds[barred[k]].name);
  return true;
}

static bool must_tail(irv_checker *c, const irv_inst *call) {
  const irv_global_properties *caller = &c->function->global.props;
  const irv_type *outer = irv_function_type(c->function);
  const irv_type *inner = call->op.type;
  IRV_REQUIRE(!irv_as_inline_asm(irv_call_callee(call)) && call->op.code == IRV_OP_CALL, MUSTTAIL,
              "only a plain call can be musttail");
  IRV_REQUIRE(outer->variadic == inner->variadic && outer->element == inner->element &&
                  caller->calling_convention == call->op.calling_convention,
              MUSTTAIL, "caller and callee differ in result, convention or being variadic");
  const irv_value *result = &call->value;
  const irv_inst *next = call->next;
  if (next->op.code == IRV_OP_BITCAST && irv_inst_operand(next, 0) == result) {
    result = &next->value;
    next = next->next;
  }
  IRV_REQUIRE(next->op.code == IRV_OP_RET, MUSTTAIL, "a ret must follow it");
  const irv_value *returned = next->value.num_operands ? irv_inst_operand(next, 0) : result;
  IRV_REQUIRE(returned == result || returned->kind == IRV_VALUE_UNDEF ||
                  returned->kind == IRV_VALUE_POISON,
              MUSTTAIL, "its result must be returned");
  if (caller->calling_convention == CC_TAIL || caller->calling_convention == CC_SWIFT_TAIL) {
    IRV_REQUIRE(!outer->variadic, MUSTTAIL, "this convention has no variadic tail call");
    return suits_tail_convention(c, caller->attrs) && suits_tail_convention(c, call->op.attrs);
  }
  const irv_function *callee = irv_call_function(call);
  IRV_REQUIRE(outer == inner || (callee && callee->intrinsic), MUSTTAIL,
              "caller and callee differ in their parameters");
  for (uint32_t i = 0; i < outer->num_members; i++)
    IRV_REQUIRE(same_abi(irv_attrs_of_parameter(caller->attrs, i),
                         irv_attrs_of_parameter(call->op.attrs, i)),
                MUSTTAIL, "caller and callee pass parameter %u differently", i);
  return true;
}

bool irv_rule_call(irv_checker *c, const irv_inst *call) {
  const uint32_t count = irv_call_num_arguments(call);
  const irv_function *named = irv_as_function(irv_call_callee(call));
  const irv_function *callee = irv_call_function(call);
  const irv_asm_spec *assembly = irv_as_inline_asm(irv_call_callee(call));
  const bool is_intrinsic = named && named->intrinsic;
  IRV_REQUIRE(!is_intrinsic || callee, INTRINSIC_SIGNATURE,
              "the intrinsic is declared with another type");
  IRV_REQUIRE(call->op.code != IRV_OP_CALLBR || assembly || is_intrinsic, INLINE_ASM,
              "callbr takes inline assembly");
  if (!signature(c, call, count, is_intrinsic)) return false;
  const irv_attr_owner owner = is_intrinsic ? IRV_OWNER_INTRINSIC
                               : assembly   ? IRV_OWNER_ASM
                                            : IRV_OWNER_FUNCTION;
  if (call->op.attrs && !attributes(c, call, count, owner)) return false;
  if (!is_intrinsic && !naturally_aligned(c, call->value.type)) return false;
  const irv_attr_list *declared = callee ? callee->global.props.attrs : NULL;
  for (uint32_t i = 0; i < call->op.type->num_members; i++)
    if (!argument(c, call, i, irv_attrs_of_parameter(declared, i)) ||
        (!is_intrinsic && !naturally_aligned(c, call->op.type->members[i])))
      return false;
  if (callee && c->body.subprogram) irv_rule_debug_call(c, call, callee);
  return (!call->op.bundles || irv_rule_bundles(c, call)) &&
         (!assembly || irv_rule_inline_asm(c, call, assembly)) &&
         (!is_intrinsic || irv_rule_intrinsic_call(c, call, callee)) &&
         (call->op.tail != IRV_TAIL_MUST || must_tail(c, call));
}
