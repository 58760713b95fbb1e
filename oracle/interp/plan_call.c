// Decides what a call does.
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/metadata.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/plan.h"
#include "oracle/model/linkage.h"
#include "oracle/model/target_intrinsics.h"
#include "oracle/model/threads.h"

// Only those that need a handler of their own. One that works lane by lane is a case in integer.c
// or real.c, and one that does nothing says so in the table of intrinsics.
#define DOES(name, handler) [IRV_INTRINSIC_##name] = irv_do_##handler
static irv_handler *const intrinsic_handlers[IRV_NUM_INTRINSICS] = {
    DOES(VECTOR_REVERSE, vector_reverse),
    DOES(VECTOR_INSERT, vector_insert),
    DOES(VECTOR_EXTRACT, vector_extract),
    DOES(STEPVECTOR, stepvector),
    DOES(GET_ACTIVE_LANE_MASK, active_lane_mask),
    DOES(MASKED_LOAD, masked_load),
    DOES(MASKED_GATHER, masked_load),
    DOES(MASKED_EXPANDLOAD, masked_load),
    DOES(MASKED_STORE, masked_store),
    DOES(MASKED_SCATTER, masked_store),
    DOES(MASKED_COMPRESSSTORE, masked_store),
    DOES(MEMCPY, memcpy),
    DOES(MEMCPY_INLINE, memcpy),
    DOES(MEMCPY_ELEMENT_UNORDERED_ATOMIC, memcpy),
    DOES(MEMMOVE, memmove),
    DOES(MEMMOVE_ELEMENT_UNORDERED_ATOMIC, memmove),
    DOES(MEMSET, memset),
    DOES(MEMSET_INLINE, memset),
    DOES(MEMSET_ELEMENT_UNORDERED_ATOMIC, memset),
    DOES(LIFETIME_START, lifetime),
    DOES(LIFETIME_END, lifetime),
    DOES(INVARIANT_START, invariant_start),
    DOES(INVARIANT_END, nothing),
    DOES(LAUNDER_INVARIANT_GROUP, launder),
    DOES(STRIP_INVARIANT_GROUP, identity),
    DOES(PTRMASK, ptrmask),
    DOES(OBJECTSIZE, compiler_query),
    DOES(IS_CONSTANT, compiler_query),
    DOES(VA_START, va_start),
    DOES(VA_COPY, va_copy),
    DOES(VA_END, va_end),
    DOES(STACKSAVE, stacksave),
    DOES(STACKRESTORE, stackrestore),
    DOES(EXPERIMENTAL_NOALIAS_SCOPE_DECL, declare_scope),
    DOES(ASSUME, assume),
    DOES(SIDEEFFECT, sideeffect),
    DOES(TRAP, trap),
    DOES(EH_TYPEID_FOR, typeid),
    DOES(UBSANTRAP, trap),
    DOES(ALLOW_RUNTIME_CHECK, either),
    DOES(ALLOW_UBSAN_CHECK, either),
    DOES(EXPERIMENTAL_WIDENABLE_CONDITION, either),
    DOES(OBJC_RETAIN, arc),
    DOES(OBJC_RETAIN_AUTORELEASED_RETURN_VALUE, arc),
    DOES(OBJC_AUTORELEASE, arc),
    DOES(OBJC_AUTORELEASE_RETURN_VALUE, arc),
    DOES(OBJC_RETAIN_AUTORELEASE, arc),
    DOES(OBJC_RETAIN_AUTORELEASE_RETURN_VALUE, arc),
    DOES(OBJC_UNSAFE_CLAIM_AUTORELEASED_RETURN_VALUE, arc),
    DOES(OBJC_RELEASE, arc),
};

// The operation that each reduction repeats, from llvm.vector.reduce.add on.
static const uint16_t reduction_steps[] = {
    IRV_OP_ADD,           IRV_OP_MUL,          IRV_OP_AND,          IRV_OP_OR,
    IRV_OP_XOR,           IRV_CALLING(SMAX),   IRV_CALLING(SMIN),   IRV_CALLING(UMAX),
    IRV_CALLING(UMIN),    IRV_CALLING(MAXNUM), IRV_CALLING(MINNUM), IRV_CALLING(MAXIMUM),
    IRV_CALLING(MINIMUM), IRV_OP_FADD,         IRV_OP_FMUL};

static const char *plan_constrained(irv_program *program, const irv_function *function, irv_op *op,
                                    const irv_symbol *name) {
  static const char prefix[] = "llvm.experimental.constrained.";
  static const char *const modes[] = {"round.tonearest", "round.downward", "round.upward",
                                      "round.towardzero", "round.dynamic"};
  const irv_type *type = op->operation->type;
  if (irv_symbol_is(name, "llvm.set.rounding") && type->num_members == 1) {
    op->callee = irv_do_set_rounding;
    program->features |= IRV_HAS_STATE | IRV_HAS_ROUNDING;
    return NULL;
  }
  const uint8_t arity = irv_symbol_starts_with(name, "llvm.experimental.constrained.sqrt.") ? 1 : 2;
  if (!irv_symbol_starts_with(name, prefix) || type->num_members != arity + 2U ||
      type->members[0] != type->element || type->members[arity - 1] != type->element)
    return name->data;
  uint16_t code = arity == 1 ? IRV_CALLING(SQRT) : IRV_OP_FADD;
  while (code <= IRV_OP_FDIV &&
         strncmp(name->data + sizeof prefix - 1, irv_opcodes[code].name, 4) != 0)
    code++;
  const irv_symbol *text = irv_md_text(irv_value_as_md(irv_operand(op->value, arity)));
  size_t mode = 0;
  while (mode < IRV_COUNT_OF(modes) && !irv_symbol_is(text, modes[mode])) mode++;
  if (code == IRV_OP_FDIV + 1 || mode == IRV_COUNT_OF(modes) ||
      !irv_type_is_float_like(type->element))
    return name->data;
  const char *unsupported = irv_plan_lanes(program, function, op, code, arity, name->data);
  op->scalar.rounding = (irv_rounding)mode;
  op->scalar.immediate = irv_symbol_is(
      irv_md_text(irv_value_as_md(irv_operand(op->value, arity + 1U))), "fpexcept.strict");
  op->callee = irv_do_constrained;
  program->features |= IRV_HAS_STATE | IRV_HAS_ROUNDING;
  return unsupported;
}

// Says whether a call of an intrinsic promises what only an audit of a source looks at.
static bool is_taken_on_trust(const irv_attr_list *attrs) {
  for (size_t i = 0; attrs && i < attrs->num_parameters; i++)
    if (irv_attr_has(attrs->parameters[i], IRV_ATTR_RETURNED)) return true;
  return irv_attr_has(irv_attrs_of_function(attrs), IRV_ATTR_NOCREATEUNDEFORPOISON);
}

static const char *plan_intrinsic(irv_program *program, const irv_function *function, irv_op *op,
                                  const irv_function *callee) {
  const irv_intrinsic intrinsic = callee->intrinsic;
  const irv_inst *call = irv_as_inst(op->value);
  const char *name = callee->global.value.name->data;
  const irv_type *overloads[IRV_MAX_OVERLOADS];
  irv_opcode shift;
  if (intrinsic == IRV_UNKNOWN_INTRINSIC && irv_is_saturating_shift(call, &shift)) {
    op->scalar = irv_plan_scalar(program, shift, call->value.type->element, 2);
    op->callee = irv_do_saturating_shift;
    return NULL;
  }
  if (intrinsic == IRV_UNKNOWN_INTRINSIC)
    return plan_constrained(program, function, op, callee->global.value.name);
  if (!irv_intrinsic_match(intrinsic, call->op.type, overloads)) return name;
  if (is_taken_on_trust(call->op.attrs)) program->features |= IRV_HAS_STATE;
  const unsigned traits = irv_intrinsics[intrinsic].traits;
  op->callee = traits & IRV_INTRINSIC_PASSES_ON || irv_canonicalizes_again(call) ? irv_do_identity
               : traits & IRV_INTRINSIC_IDLE ? irv_do_nothing
                                             : intrinsic_handlers[intrinsic];
  if (op->callee) {
    if (intrinsic == IRV_INTRINSIC_INVARIANT_START) program->features |= IRV_HAS_ALIAS_FACTS;
    if (irv_atomic_element_size(call)) program->features |= IRV_HAS_ATOMICS;
    if (irv_is_volatile_bulk(call)) program->features |= IRV_HAS_VOLATILE_BULK;
    if (intrinsic != IRV_INTRINSIC_ASSUME && intrinsic != IRV_INTRINSIC_EXPECT)
      program->features |= IRV_HAS_STATE;
    return NULL;
  }
  if (intrinsic >= IRV_INTRINSIC_VECTOR_REDUCE_ADD &&
      intrinsic <= IRV_INTRINSIC_VECTOR_REDUCE_FMUL) {
    op->callee = irv_do_reduce;
    op->scalar = irv_plan_scalar(
        program, reduction_steps[intrinsic - IRV_INTRINSIC_VECTOR_REDUCE_ADD], op->value->type, 2);
    op->scalar.flags = call->op.flags;
    return irv_check_scalar(program, function, op, name);
  }
  const char *unsupported =
      irv_plan_lanes(program, function, op, (uint16_t)(IRV_NUM_OPCODES + intrinsic),
                     irv_call_num_arguments(call), name);
  op->callee = irv_do_lanes;
  const irv_attr_list *attrs = call->op.attrs;
  if (!unsupported && call->op.code == IRV_OP_CALL && !op->has_facts && !attrs) {
    op->in = op->from;
    irv_use_lanes(op);
  }
  return unsupported;
}

static void note_unknown_call(irv_program *program, irv_op *op, const irv_function *callee) {
  const irv_inst *call = irv_as_inst(op->value);
  program->features |= IRV_HAS_UNKNOWN_CALLS;
  op->attrs = irv_with_library_attrs(op->library, callee, op->attrs);
  const irv_memory_effects limits =
      IRV_EFFECTS_ANY &
      ~(irv_call_effects(call) & (op->library ? op->library->effects : IRV_EFFECTS_ANY));
  if (callee && callee->global.value.name)
    irv_map_at(&program->callee_limits, callee->global.value.name)->number |= limits;
  else if (!callee && !irv_as_inline_asm(irv_call_callee(call)))
    program->indirect_limits |= limits;
}

static void note_allocation(irv_program *program, const irv_op *op, const irv_function *callee) {
  const irv_facts facts = irv_facts_of(program->layout, irv_attrs_of_result(op->attrs),
                                       irv_attrs_of_result(callee->global.props.attrs));
  program->features |= IRV_HAS_ALLOCATIONS;
  if ((facts.nonnull || facts.dereferenceable) &&
      !(op->library->signature && op->library->traits & IRV_LIBRARY_MAY_THROW))
    program->features |= IRV_HAS_SURE_ALLOCATIONS;
  program->heap_align = IRV_MAX(program->heap_align, facts.align);
}

static bool plan_arithmetic(irv_program *program, const irv_function *function, irv_op *op) {
  const irv_intrinsic intrinsic = op->library->intrinsic;
  const uint16_t code = intrinsic ? (uint16_t)(IRV_NUM_OPCODES + intrinsic) : IRV_OP_FREM;
  if (irv_plan_lanes(program, function, op, code, irv_call_num_arguments(irv_as_inst(op->value)),
                     ""))
    return false;
  // C does not order the two zeros, and abs of the least integer is undefined.
  if (intrinsic == IRV_INTRINSIC_MINNUM || intrinsic == IRV_INTRINSIC_MAXNUM)
    op->scalar.flags |= IRV_FLAG_NSZ;
  op->scalar.immediate = true;
  return true;
}

const char *irv_plan_call(irv_program *program, const irv_function *function, irv_op *op) {
  const irv_inst *call = irv_as_inst(op->value);
  const irv_function *callee = irv_as_function(irv_call_callee(call));
  const irv_intrinsic intrinsic = callee ? callee->intrinsic : IRV_NOT_INTRINSIC;
  const bool is_followed = callee && irv_is_followed(callee);
  if (call->op.bundles && (intrinsic ? intrinsic != IRV_INTRINSIC_ASSUME : is_followed))
    return "an operand bundle on a call that is followed";
  for (uint32_t i = 0; call->op.bundles && i < call->op.bundles->count; i++)
    if (irv_symbol_is(call->op.bundles->items[i].tag, "clang.arc.attachedcall"))
      return "clang.arc.attachedcall";
  if (call->op.bundles) program->features |= IRV_HAS_STATE;
  const char *name = irv_unsupported_attribute(call->op.attrs);
  if (!name && callee) name = irv_unsupported_attribute(callee->global.props.attrs);
  if (name) return name;
  if (intrinsic && intrinsic != IRV_INTRINSIC_OBJC_RETAIN_BLOCK)
    return plan_intrinsic(program, function, op, callee);
  program->features |= IRV_HAS_STATE;
  if (is_followed) return NULL;
  op->library = irv_library_function_of(call);
  const irv_library_meaning meaning = op->library ? op->library->meaning : IRV_LIBRARY_UNKNOWN;
  if (meaning != IRV_LIBRARY_ARITHMETIC || plan_arithmetic(program, function, op))
    op->callee = irv_library_handler(meaning);
  if (meaning == IRV_LIBRARY_ALLOCATOR || meaning == IRV_LIBRARY_STRDUP)
    note_allocation(program, op, callee);
  // The printf family is an unknown callee when its format is not one that is modelled.
  const bool has_format = meaning >= IRV_LIBRARY_PRINTF && meaning <= IRV_LIBRARY_SPRINTF;
  if (!op->callee || has_format || meaning == IRV_LIBRARY_EXIT)
    note_unknown_call(program, op, callee);
  return NULL;
}
