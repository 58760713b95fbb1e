// Calls of the intrinsics that the library knows: signatures, and what each demands beyond its own.
#include "checker/verifier/rules.h"

bool irv_names_intrinsic(const irv_symbol *symbol, const char *name) {
  const size_t size = strlen(name);
  return irv_symbol_starts_with(symbol, "llvm.") && !strncmp(symbol->data + 5, name, size) &&
         (symbol->data[5 + size] == '.' || !symbol->data[5 + size]);
}

bool irv_calls_intrinsic(const irv_value *value, const char *name) {
  const irv_inst *inst = irv_as_inst(value);
  const irv_value *callee = inst && irv_inst_is_call(inst) ? irv_call_callee(inst) : NULL;
  return irv_as_function(callee) && irv_names_intrinsic(callee->name, name);
}

static const irv_type *type_at(const irv_inst *call, size_t index) {
  return irv_inst_operand(call, index)->type;
}

// The argument is an immediate, and has been checked as one.
static uint64_t number_at(const irv_inst *call, size_t index) {
  return irv_const_low_bits(irv_inst_operand(call, index));
}

static bool is_alloca(const irv_value *value) {
  return irv_as_inst(value) && irv_as_inst(value)->op.code == IRV_OP_ALLOCA;
}

static bool atomic_elements(irv_checker *c, const irv_inst *call, uint32_t pointers) {
  const uint64_t size = number_at(call, 3);
  IRV_REQUIRE(size && !(size & (size - 1)), INTRINSIC_ARGUMENT,
              "the size of an element must be a power of two");
  for (uint32_t i = 0; i < pointers; i++)
    IRV_REQUIRE(irv_attr_number(irv_attrs_of_parameter(call->op.attrs, i), IRV_ATTR_ALIGN) >= size,
                INTRINSIC_ARGUMENT, "pointer %u must be aligned to an element", i);
  return true;
}

static bool subvector(irv_checker *c, const irv_type *whole, const irv_type *part, uint64_t start) {
  if (c->llvm < irv_intrinsics[IRV_INTRINSIC_VECTOR_INSERT].since) return true;
  IRV_REQUIRE(whole->element == part->element && start % part->count == 0, INTRINSIC_ARGUMENT,
              "the part must have the vector's elements, and start at a multiple of its length");
  IRV_REQUIRE(whole->scalable != part->scalable ||
                  (start < whole->count && start + part->count <= whole->count),
              INTRINSIC_ARGUMENT, "the part runs past the vector's end");
  return true;
}

static bool pointer_mask(irv_checker *c, const irv_type *pointer, const irv_type *mask) {
  IRV_REQUIRE_SINCE(
      19,
      irv_type_is_pointer_like(pointer) && irv_same_lanes(pointer, mask) &&
          irv_type_scalar(mask)->bits ==
              irv_layout_pointer(c->module->layout, irv_type_scalar(pointer)->address_space)
                  ->index_bits,
      INTRINSIC_SIGNATURE, "the mask must be as wide as a pointer's index, for each lane");
  return true;
}

static bool collected(irv_checker *c, const irv_inst *call, irv_intrinsic intrinsic) {
  IRV_REQUIRE(c->function->global.props.gc, GARBAGE_COLLECTION, "the function names no collector");
  if (intrinsic != IRV_INTRINSIC_GCROOT) return true;
  const irv_value *slot = irv_strip_pointer_casts(irv_inst_operand(call, 0));
  const irv_value *map = irv_inst_operand(call, 1);
  IRV_REQUIRE(is_alloca(slot) && irv_is_constant(map) &&
                  (irv_type_is_pointer(irv_as_inst(slot)->op.type) || map->kind != IRV_VALUE_NULL),
              GARBAGE_COLLECTION, "a root is an alloca of a pointer, or one with a constant map");
  return true;
}

static bool local_escape(irv_checker *c, const irv_inst *call) {
  IRV_REQUIRE(call->block == c->function->first && !c->body.has_local_escape, INTRINSIC_USE,
              "a function has one llvm.localescape, in its entry block");
  c->body.has_local_escape = true;
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++) {
    const irv_value *slot = irv_strip_pointer_casts(irv_inst_operand(call, i));
    IRV_REQUIRE(slot->kind == IRV_VALUE_NULL ||
                    (is_alloca(slot) && irv_operand(slot, 0)->kind == IRV_VALUE_INT),
                INTRINSIC_ARGUMENT, "only allocas of fixed size can escape");
  }
  return true;
}

static bool local_recover(irv_checker *c, const irv_inst *call) {
  const irv_function *parent = irv_as_function(irv_strip_pointer_casts(irv_inst_operand(call, 0)));
  IRV_REQUIRE(parent && parent->first, INTRINSIC_ARGUMENT, "the parent must be defined here");
  uint32_t escaped = 0;
  IRV_FOR_EACH_INST (inst, parent->first)
    if (irv_inst_intrinsic(inst) == IRV_INTRINSIC_LOCALESCAPE)
      escaped = irv_call_num_arguments(inst);
  IRV_REQUIRE(number_at(call, 2) < escaped, INTRINSIC_ARGUMENT, "fewer slots escape the parent");
  return true;
}

static bool deoptimises(irv_checker *c, const irv_inst *call, bool returns) {
  IRV_REQUIRE(irv_count_bundles(call, "deopt") == 1, BUNDLE, "it needs one \"deopt\" bundle");
  const irv_inst *next = call->next;
  IRV_REQUIRE(!returns || (next->op.code == IRV_OP_RET &&
                           (next->value.num_operands ? irv_inst_operand(next, 0) == &call->value
                                                     : irv_type_is_void(call->value.type))),
              INTRINSIC_USE, "its result must be returned at once");
  return true;
}

static bool arithmetic(irv_checker *c, const irv_inst *call, irv_intrinsic intrinsic) {
  const irv_type *result = call->value.type;
  const uint32_t bits = irv_type_scalar(result)->bits;
  switch (intrinsic) {
  case IRV_INTRINSIC_BSWAP:
    IRV_REQUIRE(bits % 16 == 0, INTRINSIC_SIGNATURE, "bswap takes an even number of bytes");
    return true;
  case IRV_INTRINSIC_SCMP:
  case IRV_INTRINSIC_UCMP:
    IRV_REQUIRE(bits >= 2 && irv_same_lanes(result, type_at(call, 0)), INTRINSIC_SIGNATURE,
                "the result needs two bits or more for each lane");
    return true;
  case IRV_INTRINSIC_SMUL_FIX:
  case IRV_INTRINSIC_SMUL_FIX_SAT:
  case IRV_INTRINSIC_SDIV_FIX:
  case IRV_INTRINSIC_SDIV_FIX_SAT:
    IRV_REQUIRE(number_at(call, 2) < bits, INTRINSIC_ARGUMENT, "the scale leaves no sign bit");
    return true;
  case IRV_INTRINSIC_UMUL_FIX:
  case IRV_INTRINSIC_UMUL_FIX_SAT:
  case IRV_INTRINSIC_UDIV_FIX:
  case IRV_INTRINSIC_UDIV_FIX_SAT:
    IRV_REQUIRE(number_at(call, 2) <= bits, INTRINSIC_ARGUMENT, "the scale is past the width");
    return true;
  case IRV_INTRINSIC_LROUND:
  case IRV_INTRINSIC_LLROUND:
  case IRV_INTRINSIC_LRINT:
  case IRV_INTRINSIC_LLRINT:
    IRV_REQUIRE(irv_same_lanes(result, type_at(call, 0)), INTRINSIC_SIGNATURE,
                "the argument and the result differ in lanes");
    return true;
  case IRV_INTRINSIC_IS_FPCLASS:
    IRV_REQUIRE_SINCE(16, number_at(call, 1) <= IRV_FP_ALL, INTRINSIC_ARGUMENT,
                      "the mask names no class");
    return true;
  case IRV_INTRINSIC_FPTRUNC_ROUND: {
    const irv_symbol *mode = irv_md_text(irv_value_as_md(irv_inst_operand(call, 1)));
    IRV_REQUIRE(irv_is_rounding_mode(mode) && !irv_symbol_is(mode, "round.dynamic"),
                INTRINSIC_ARGUMENT, "it needs a fixed rounding mode");
    return true;
  }
  default: return true;
  }
}

static bool vectors(irv_checker *c, const irv_inst *call, irv_intrinsic intrinsic) {
  const irv_type *result = call->value.type;
  if (intrinsic >= IRV_INTRINSIC_VECTOR_REDUCE_ADD &&
      intrinsic <= IRV_INTRINSIC_VECTOR_REDUCE_FMUL) {
    IRV_REQUIRE(intrinsic < IRV_INTRINSIC_VECTOR_REDUCE_FMAX ? irv_type_is_int(result)
                                                             : irv_type_is_float(result),
                INTRINSIC_SIGNATURE, "this reduction takes another kind of element");
    return true;
  }
  switch (intrinsic) {
  case IRV_INTRINSIC_VECTOR_INSERT:
    return subvector(c, result, type_at(call, 1), number_at(call, 2));
  case IRV_INTRINSIC_VECTOR_EXTRACT:
    return subvector(c, type_at(call, 0), result, number_at(call, 1));
  case IRV_INTRINSIC_STEPVECTOR:
    IRV_REQUIRE(irv_type_is_int(result->element) && result->element->bits >= 8, INTRINSIC_SIGNATURE,
                "the lanes must be integers of 8 bits or more");
    return true;
  case IRV_INTRINSIC_GET_ACTIVE_LANE_MASK:
    IRV_REQUIRE(irv_type_is_bool(result->element), INTRINSIC_SIGNATURE, "a mask's lanes are i1");
    return true;
  case IRV_INTRINSIC_MASKED_GATHER:
  case IRV_INTRINSIC_MASKED_SCATTER: {
    const bool gathers = intrinsic == IRV_INTRINSIC_MASKED_GATHER;
    const irv_type *pointers = type_at(call, gathers ? 0 : 1);
    IRV_REQUIRE(irv_type_is_pointer_like(pointers) &&
                    irv_same_lanes(pointers, gathers ? result : type_at(call, 0)),
                INTRINSIC_SIGNATURE, "there must be a pointer for each lane");
    return true;
  }
  default: return arithmetic(c, call, intrinsic);
  }
}

static bool own_demands(irv_checker *c, const irv_inst *call, irv_intrinsic intrinsic) {
  const irv_value *first = irv_inst_operand(call, 0);
  switch (intrinsic) {
  case IRV_INTRINSIC_MEMCPY_ELEMENT_UNORDERED_ATOMIC:
  case IRV_INTRINSIC_MEMMOVE_ELEMENT_UNORDERED_ATOMIC: return atomic_elements(c, call, 2);
  case IRV_INTRINSIC_MEMSET_ELEMENT_UNORDERED_ATOMIC: return atomic_elements(c, call, 1);
  case IRV_INTRINSIC_LIFETIME_START:
  case IRV_INTRINSIC_LIFETIME_END:
    IRV_REQUIRE_SINCE(22, is_alloca(first) || first->kind == IRV_VALUE_POISON, INTRINSIC_ARGUMENT,
                      "only an alloca has a lifetime");
    return true;
  case IRV_INTRINSIC_THREADLOCAL_ADDRESS:
    IRV_REQUIRE_SINCE(19, irv_is_global(first) && irv_as_global(first)->props.thread_local_mode,
                      INTRINSIC_ARGUMENT, "the argument must be a thread-local global");
    return true;
  case IRV_INTRINSIC_PTRMASK: return pointer_mask(c, first->type, type_at(call, 1));
  case IRV_INTRINSIC_PREFETCH:
    IRV_REQUIRE(number_at(call, 1) < 2 && number_at(call, 2) < 4 &&
                    (c->llvm < IRV_SINCE_PREFETCH_CACHE_TYPE || number_at(call, 3) < 2),
                INTRINSIC_ARGUMENT, "an argument of prefetch is out of range");
    return true;
  case IRV_INTRINSIC_VA_START:
    IRV_REQUIRE_SINCE(19, irv_function_type(c->function)->variadic, INTRINSIC_USE,
                      "only a variadic function can start a va_list");
    return true;
  case IRV_INTRINSIC_EXPERIMENTAL_NOALIAS_SCOPE_DECL: {
    const irv_md_node *list = irv_as_node(irv_value_as_md(first));
    IRV_REQUIRE(list && list->num_operands == 1, ALIAS_SCOPE, "it declares a list of one scope");
    return irv_rule_scope_list(c, list);
  }
  case IRV_INTRINSIC_EXPERIMENTAL_GUARD: return deoptimises(c, call, false);
  case IRV_INTRINSIC_EXPERIMENTAL_DEOPTIMIZE: return deoptimises(c, call, true);
  case IRV_INTRINSIC_LOCALESCAPE: return local_escape(c, call);
  case IRV_INTRINSIC_LOCALRECOVER: return local_recover(c, call);
  case IRV_INTRINSIC_GCROOT:
  case IRV_INTRINSIC_GCREAD:
  case IRV_INTRINSIC_GCWRITE: return collected(c, call, intrinsic);
  default: return vectors(c, call, intrinsic);
  }
}

static bool may_be_invoked(const irv_symbol *name) {
  static const char *const names[] = {"donothing",
                                      "seh",
                                      "coro.resume",
                                      "coro.destroy",
                                      "wasm.throw",
                                      "coro.await.suspend",
                                      "wasm.rethrow",
                                      "experimental.patchpoint",
                                      "experimental.gc.statepoint"};
  for (size_t i = 0; i < IRV_COUNT_OF(names); i++)
    if (irv_names_intrinsic(name, names[i])) return true;
  return false;
}

bool irv_rule_intrinsic_call(irv_checker *c, const irv_inst *call, const irv_function *callee) {
  const irv_intrinsic intrinsic = callee->intrinsic;
  IRV_REQUIRE(call->op.code != IRV_OP_INVOKE || may_be_invoked(callee->global.value.name),
              INTRINSIC_USE, "this intrinsic cannot be invoked");
  if (intrinsic == IRV_UNKNOWN_INTRINSIC) return irv_rule_intrinsic_protocol(c, call, callee);
  IRV_REQUIRE(call->op.code != IRV_OP_CALLBR, INTRINSIC_USE, "this intrinsic does not branch");
  // The set of constant parameters is worked out once for each declaration.
  const irv_map_entry *known = irv_map_find(&c->facts, callee);
  uint64_t immediates = known ? known->number : 0;
  if (!known) {
    const irv_type *overloads[IRV_MAX_OVERLOADS];
    if (!irv_intrinsic_match(intrinsic, call->op.type, overloads)) {
      // An older release may have had another signature, or not have known the name.
      IRV_REQUIRE_SINCE(irv_intrinsics[intrinsic].since, false, INTRINSIC_SIGNATURE,
                        "llvm.%s has another signature", irv_intrinsics[intrinsic].name);
      return true;
    }
    for (uint32_t i = 0; i < call->op.type->num_members; i++)
      immediates |= (uint64_t)irv_intrinsic_wants_immediate(intrinsic, i) << i;
    irv_map_at(&c->facts, callee)->number = immediates;
  }
  for (uint32_t i = 0; immediates >> i; i++) {
    const irv_value_kind kind = irv_inst_operand(call, i)->kind;
    if (kind == IRV_VALUE_EXPR && irv_folds_to_number(irv_inst_operand(call, i))) return true;
    IRV_REQUIRE(!(immediates >> i & 1) || kind == IRV_VALUE_INT || kind == IRV_VALUE_FLOAT,
                IMMEDIATE, "argument %u must be a number", i);
  }
  return own_demands(c, call, intrinsic);
}
