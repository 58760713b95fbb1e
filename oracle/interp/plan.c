#include "oracle/interp/plan.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "oracle/interp/alias_facts.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/wide_real.h"

enum { MAX_VALUE_BYTES = 1 << 20, MAX_CLMUL_BITS = 1 << 14 };

static irv_handler *const opcode_handlers[IRV_NUM_OPCODES] = {
    [IRV_OP_RET] = irv_do_ret,
    [IRV_OP_BR] = irv_do_br,
    [IRV_OP_SWITCH] = irv_do_switch,
    [IRV_OP_INVOKE] = irv_do_call,
    [IRV_OP_RESUME] = irv_do_resume,
    [IRV_OP_UNREACHABLE] = irv_do_unreachable,
    [IRV_OP_FREEZE] = irv_do_freeze,
    [IRV_OP_PTRTOINT] = irv_do_ptrtoint,
    [IRV_OP_PTRTOADDR] = irv_do_ptrtoint,
    [IRV_OP_INTTOPTR] = irv_do_inttoptr,
    [IRV_OP_BITCAST] = irv_do_bitcast,
    [IRV_OP_ALLOCA] = irv_do_alloca,
    [IRV_OP_LOAD] = irv_do_load,
    [IRV_OP_STORE] = irv_do_store,
    [IRV_OP_FENCE] = irv_do_fence,
    [IRV_OP_CMPXCHG] = irv_do_cmpxchg,
    [IRV_OP_ATOMICRMW] = irv_do_atomicrmw,
    [IRV_OP_GEP] = irv_do_gep,
    [IRV_OP_PHI] = irv_do_phi,
    [IRV_OP_SELECT] = irv_do_select,
    [IRV_OP_CALL] = irv_do_call,
    [IRV_OP_VA_ARG] = irv_do_va_arg,
    [IRV_OP_EXTRACTELEMENT] = irv_do_extractelement,
    [IRV_OP_INSERTELEMENT] = irv_do_insertelement,
    [IRV_OP_SHUFFLEVECTOR] = irv_do_shufflevector,
    [IRV_OP_EXTRACTVALUE] = irv_do_extractvalue,
    [IRV_OP_INSERTVALUE] = irv_do_insertvalue,
    [IRV_OP_LANDINGPAD] = irv_do_landingpad,
};

const char *irv_unsupported_type(const irv_layout *layout, const irv_type *type) {
  if (type->kind == IRV_TYPE_INT && type->bits <= 64) return NULL;
  if (type->has_scalable) return "scalable vector";
  if (irv_words_of(type) > IRV_MAX_WORDS ||
      (type->sized && irv_layout_store_size(layout, type) > MAX_VALUE_BYTES))
    return "a value that is too large";
  switch (type->kind) {
  case IRV_TYPE_TOKEN:
  case IRV_TYPE_X86_AMX: return irv_type_kind_spelling(type->kind);
  case IRV_TYPE_BYTE: return "this use of a byte type";
  case IRV_TYPE_TARGET: return "target type";
  case IRV_TYPE_POINTER: {
    const irv_layout_rule *rule = irv_layout_pointer(layout, type->address_space);
    if (rule->null_is_all_ones) return "a null pointer that is all ones";
    return rule->pointer_bits > 64 || rule->pointer_bits % 8 ? "a pointer of this width" : NULL;
  }
  case IRV_TYPE_VECTOR:
  case IRV_TYPE_ARRAY: return irv_unsupported_type(layout, type->element);
  case IRV_TYPE_STRUCT:
    for (size_t i = 0; i < type->num_members; i++) {
      const char *name = irv_unsupported_type(layout, type->members[i]);
      if (name) return name;
    }
    return type->opaque ? "opaque struct" : NULL;
  default: return NULL;
  }
}

irv_scalar_op irv_plan_scalar(const irv_program *program, uint16_t code, const irv_type *type,
                              uint8_t arity) {
  return (irv_scalar_op){.code = code,
                         .arity = arity,
                         .any_nan = program->rules.any_nan,
                         .lax_minnum = program->rules.lax_minnum,
                         .nsz_flips_results = program->rules.nsz_flips_results,
                         .in_bits = type->bits,
                         .out_bits = type->bits,
                         .in = {type, type, type},
                         .out = type};
}

// A source's result stands for all that its flags and attributes allow. A target's is the IEEE one,
// or one that a rewrite gives.
static void read_float_modes(irv_program *program, const irv_function *function, irv_op *op) {
  irv_scalar_op *scalar = &op->scalar;
  const irv_attr_set *attrs = function ? irv_attrs_of_function(function->global.props.attrs) : NULL;
  scalar->denormal_inputs =
      irv_attr_denormal_mode(attrs, scalar->in[0], true, program->rules.release);
  scalar->denormal_outputs =
      irv_attr_denormal_mode(attrs, scalar->out, false, program->rules.release);
  const double error = irv_allowed_error(op->value);
  const irv_flags implied = irv_fast_math_of_function(function);
  if (implied) program->features |= IRV_HAS_LAX_FLOATS;
  if (error > 0 || (scalar->flags | implied) & IRV_REWRITE_FLAGS)
    program->features |= IRV_HAS_REWRITES;
  if (program->source) {
    op->rewrites = scalar->flags & IRV_REWRITE_FLAGS;
    // Nothing bounds the error that afn allows, so it counts only if the source allows none.
    if (program->source->features & IRV_HAS_APPROXIMATE_FUNCTIONS ||
        program->source->lax_floats & IRV_FLAG_AFN)
      op->rewrites &= ~(irv_flags)IRV_FLAG_AFN;
    op->ulps = error >= 1.5 ? (uint32_t)IRV_MIN(error - 0.5, 1e9) : 0;
    scalar->flags &= ~(irv_flags)IRV_REWRITE_FLAGS;
    if (irv_type_is_float(scalar->in[0]))
      scalar->flags |= implied & ~program->source->lax_floats & (IRV_FLAG_NNAN | IRV_FLAG_NINF);
  } else {
    if (irv_type_is_float(scalar->in[0])) scalar->flags |= implied;
    scalar->error = error > 0 ? (uint32_t)IRV_MIN(error, 1e9) + 1 : 0;
  }
}

// Says whether an op is no constrained intrinsic or library function, which have more to them.
static bool is_plain_arithmetic(const irv_op *op) {
  const irv_inst *inst = irv_as_inst(op->value);
  return !inst || !irv_inst_is_call(inst) || irv_inst_intrinsic(inst) > IRV_UNKNOWN_INTRINSIC;
}

const char *irv_check_scalar(irv_program *program, const irv_function *function, irv_op *op,
                             const char *name) {
  irv_scalar_op *scalar = &op->scalar;
  if (scalar->code >= IRV_CALLING(CLMUL) && scalar->in_bits > MAX_CLMUL_BITS) return name;
  if (irv_is_integer_op(scalar)) return NULL;
  read_float_modes(program, function, op);
  if (irv_is_real_op(scalar)) return NULL;
  if (irv_is_wide_real_op(scalar) && is_plain_arithmetic(op)) {
    program->features |= IRV_HAS_STATE; // so that trying every input is no proof
    return NULL;
  }
  if (scalar->in[0]->kind >= IRV_TYPE_X86_FP80 && irv_type_is_float(scalar->in[0]))
    return irv_type_kind_spelling(scalar->in[0]->kind);
  if (scalar->out->kind >= IRV_TYPE_X86_FP80 && irv_type_is_float(scalar->out))
    return irv_type_kind_spelling(scalar->out->kind);
  return name;
}

const char *irv_plan_lanes(irv_program *program, const irv_function *function, irv_op *op,
                           uint16_t code, uint32_t count, const char *name) {
  const irv_value *value = op->value;
  if (!count || count > IRV_MAX_ARITY) return name;
  irv_scalar_op *scalar = &op->scalar;
  *scalar = irv_plan_scalar(program, code, irv_type_scalar(irv_operand(value, 0)->type), 0);
  const bool has_immediate = code == IRV_CALLING(ABS) || code == IRV_CALLING(CTLZ) ||
                             code == IRV_CALLING(CTTZ) || code == IRV_CALLING(IS_FPCLASS);
  if (has_immediate && count == 2)
    irv_const_to_uint(irv_operand(value, --count), &scalar->immediate);
  scalar->arity = (uint8_t)count;
  for (size_t i = 1; i < count; i++) scalar->in[i] = irv_type_scalar(irv_operand(value, i)->type);
  const bool has_parts = value->type->kind == IRV_TYPE_STRUCT;
  scalar->out = irv_type_scalar(has_parts ? value->type->members[0] : value->type);
  scalar->out_bits = scalar->out->bits;
  scalar->flags = op->operation->flags;
  scalar->predicate = op->operation->predicate;
  return irv_check_scalar(program, function, op, name);
}

void irv_use_lanes(irv_op *op) {
  op->handler = op->rewrites || op->ulps ? irv_do_rewritable : irv_do_lanes;
  const irv_scalar_op *scalar = &op->scalar;
  if (!irv_type_is_int(op->value->type) || !irv_is_integer_op(scalar) || scalar->in_bits > 64 ||
      scalar->out_bits > 64)
    return;
  op->step = IRV_STEP_INTEGER;
  for (size_t i = 0; i < IRV_MAX_ARITY; i++) op->fast[i] = op->in[i < scalar->arity ? i : 0];
}

static void plan_gep(const irv_program *program, irv_pool *pool, irv_op *op) {
  const irv_value *gep = op->value;
  const irv_type *type = op->operation->type;
  op->terms = irv_pool_alloc(pool, gep->num_operands * sizeof *op->terms);
  for (size_t i = 1; i < gep->num_operands; i++)
    op->terms[i] = irv_gep_term_at(program->layout, gep, i, &type);
}

static uint32_t first_word(const irv_type *type, const irv_indices *path) {
  uint64_t first = 0;
  for (size_t step = 0; step < path->count; step++) {
    const uint64_t index = path->items[step];
    if (type->kind == IRV_TYPE_ARRAY) first += index * irv_words_of(type->element);
    for (size_t i = 0; type->kind == IRV_TYPE_STRUCT && i < index; i++)
      first += irv_words_of(type->members[i]);
    type = irv_type_member(type, index);
  }
  return (uint32_t)first;
}

static void read_attachments(irv_program *program, irv_op *op) {
  for (const irv_attachment *it = irv_attachments(op->value); it; it = it->next) {
    if (irv_is_alias_fact(it->kind) && !op->alias) {
      program->features |= IRV_HAS_ALIAS_FACTS;
      op->alias = irv_alias_facts_of(&program->pool, op->value);
    }
    op->has_facts |= irv_md_kind_role(it->kind) == IRV_ROLE_FACT && !irv_is_alias_fact(it->kind);
  }
}

static const char *plan_memory(irv_program *program, irv_op *op) {
  const irv_operation *operation = op->operation;
  const irv_value *value = op->value;
  program->features |= IRV_HAS_STATE;
  if (operation->ordering) program->features |= IRV_HAS_ATOMICS;
  if (operation->type && operation->type->has_scalable) return "scalable vector";
  switch (operation->code) {
  case IRV_OP_ALLOCA:
    op->starts_dormant = irv_starts_dormant(value);
    op->size = irv_layout_alloc_size(program->layout, operation->type);
    return operation->flags ? irv_flag_name((irv_flag)(operation->flags & -operation->flags))
                            : NULL;
  case IRV_OP_LOAD: op->size = irv_layout_store_size(program->layout, value->type); break;
  case IRV_OP_STORE:
    op->size = irv_layout_store_size(program->layout, irv_operand(value, 0)->type);
    break;
  case IRV_OP_CMPXCHG:
  case IRV_OP_ATOMICRMW:
    op->size = irv_layout_store_size(program->layout, irv_operand(value, 1)->type);
    break;
  case IRV_OP_GEP:
    for (size_t i = 1; i < value->num_operands; i++)
      if (irv_type_scalar(irv_operand(value, i)->type)->bits > 64) return "an index past 64 bits";
    break;
  default: break;
  }
  return NULL;
}

// Returns the name of what is not modelled, or NULL.
static const char *plan(irv_program *program, const irv_function *function, irv_op *op) {
  const irv_value *value = op->value;
  const irv_opcode code = op->operation->code;
  const char *name = irv_unsupported_type(program->layout, value->type);
  for (size_t i = 0; !name && i < value->num_operands; i++)
    name = irv_unsupported_type(program->layout, irv_operand(value, i)->type);
  if (!name && function && value == &function->first->first->value)
    name = irv_unsupported_attribute(function->global.props.attrs);
  if (name) return name;
  read_attachments(program, op);
  if (op->operation->flags & IRV_FLAG_AFN || irv_allowed_error(value) > 0)
    program->features |= IRV_HAS_APPROXIMATE_FUNCTIONS;
  op->handler = opcode_handlers[code];
  if (code == IRV_OP_CALL || code == IRV_OP_INVOKE) return irv_plan_call(program, function, op);
  if ((code >= IRV_OP_ALLOCA && code <= IRV_OP_GEP) || code == IRV_OP_VA_ARG)
    return plan_memory(program, op);
  if (code == IRV_OP_EXTRACTVALUE || code == IRV_OP_INSERTVALUE)
    op->first = first_word(irv_operand(value, 0)->type, op->operation->indices);
  if (code == IRV_OP_PHI && op->num_words == 1 && !op->operation->flags) {
    op->step = IRV_STEP_COPY;
    op->fast[0] = op->in[0];
  }
  if (op->handler) return NULL;
  if (code == IRV_OP_ICMP && irv_type_is_pointer_like(irv_operand(value, 0)->type)) {
    op->handler = irv_do_compare_pointers;
    return NULL;
  }
  if (irv_opcodes[code].form > IRV_FORM_COMPARE) return irv_opcodes[code].name;
  if (!function && irv_opcode_has(code, IRV_TRAIT_DIVIDES)) return "a constant that divides";
  name = irv_plan_lanes(program, function, op, code, value->num_operands, irv_opcodes[code].name);
  if (!name) irv_use_lanes(op);
  return name;
}

void irv_plan_op(irv_program *program, const irv_function *function, irv_pool *pool, irv_op *op) {
  const char *unsupported = plan(program, function, op);
  if (!unsupported && op->operation->code == IRV_OP_GEP) plan_gep(program, pool, op);
  if (!unsupported) return;
  op->handler = irv_do_unsupported;
  op->unsupported = unsupported;
  if (!program->unsupported) program->unsupported = unsupported;
}
