#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "oracle/encode/problem.h"

enum { MAX_SCALARS = 2048, MAX_INT_BITS = 1 << 14, MAX_CONSTANT_STEPS = 400000 };

uint32_t irv_enc_count(const irv_type *type) {
  uint64_t count = 0;
  switch (type->kind) {
  case IRV_TYPE_VOID:
  case IRV_TYPE_LABEL:
  case IRV_TYPE_METADATA: return 0;
  case IRV_TYPE_VECTOR:
  case IRV_TYPE_ARRAY:
    // Even empty elements are walked over, so there may not be too many.
    count = type->count > MAX_SCALARS ? type->count : type->count * irv_enc_count(type->element);
    break;
  case IRV_TYPE_STRUCT:
    for (uint32_t i = 0; i < type->num_members && count <= MAX_SCALARS; i++)
      count += irv_enc_count(type->members[i]);
    break;
  default: return 1;
  }
  return (uint32_t)IRV_MIN(count, MAX_SCALARS + 1);
}

static void check_parts(irv_side *side, const irv_type *type) {
  if (type->has_scalable) {
    irv_enc_refuse(side, "scalable vectors");
  } else if (type->kind == IRV_TYPE_TARGET || type->kind == IRV_TYPE_X86_AMX) {
    irv_enc_refuse(side, "target-specific types");
  } else if (irv_type_is_byte(type)) {
    irv_enc_refuse(side, "this use of a byte type");
  } else if (type->opaque) {
    irv_enc_refuse(side, "values of an opaque type");
  } else if (irv_type_is_int(type) && type->bits > MAX_INT_BITS) {
    irv_enc_too_large(side, "bits in an integer");
  } else if (irv_type_is_pointer(type)) {
    if (irv_enc_width(side, type) > side->problem->address_bits)
      irv_enc_refuse(side, "pointers wider than those of address space 0");
    if (irv_layout_pointer(side->function->global.module->layout, type->address_space)
            ->null_is_all_ones)
      irv_enc_refuse(side, "a null pointer that is all ones");
    if (type->address_space) side->problem->null_may_be_valid = true;
  } else if (type->element) {
    check_parts(side, type->element);
  }
  for (uint32_t i = 0; type->kind == IRV_TYPE_STRUCT && i < type->num_members; i++)
    check_parts(side, type->members[i]);
}

bool irv_enc_accepts(irv_side *side, const irv_type *type) {
  if (irv_enc_count(type) > MAX_SCALARS)
    irv_enc_too_large(side, "elements in a value");
  else
    check_parts(side, type);
  return !side->problem->refusal;
}

uint32_t irv_enc_width(const irv_side *side, const irv_type *type) {
  if (irv_type_is_pointer(type))
    return irv_layout_pointer(side->problem->layout, type->address_space)->pointer_bits;
  return type->kind == IRV_TYPE_TOKEN ? IRV_OUTCOME_BITS : type->bits;
}

irv_sym irv_enc_scalar(irv_side *side, const irv_type *type, irv_term bits, irv_term poison) {
  irv_sym scalar = {.type = type, .bits = bits, .poison = poison};
  if (irv_type_is_float(type)) scalar.number = bits;
  if (irv_type_is_pointer(type)) {
    scalar.object = irv_enc_object(side, IRV_OBJECT_NONE);
    scalar.provenance = irv_bv_uint(side->graph, IRV_PROVENANCE_BITS, 0);
  }
  return scalar;
}

static irv_sym *fill_blank(irv_side *side, const irv_type *type, irv_sym *next) {
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
    for (uint64_t i = 0; i < type->count; i++)
      next = fill_blank(side, irv_type_member(type, i), next);
    return next;
  }
  const irv_term zero = irv_bv_uint(side->graph, irv_enc_width(side, type), 0);
  *next = irv_enc_scalar(side, type, zero, side->yes);
  return next + 1;
}

irv_syms irv_enc_blank(irv_side *side, const irv_type *type) {
  const uint32_t count = irv_enc_count(type);
  const irv_syms value = {IRV_ENC_NEW(side, irv_sym, count), count};
  if (count) fill_blank(side, type, value.at);
  return value;
}

irv_syms irv_enc_copy(irv_side *side, irv_syms value) {
  if (value.count)
    value.at = irv_pool_copy(&side->problem->pool, value.at, value.count * sizeof *value.at);
  return value;
}

irv_syms irv_enc_single(irv_side *side, irv_sym scalar) {
  return irv_enc_copy(side, (irv_syms){&scalar, 1});
}

irv_sym irv_enc_pick(irv_term condition, irv_sym then, irv_sym otherwise) {
  const irv_term poison = irv_bv_ite(condition, then.poison, otherwise.poison);
  // The bits of poison do not matter, so they need not be selected.
  if (irv_term_is_true(then.poison))
    then = otherwise;
  else if (irv_term_is_true(otherwise.poison))
    otherwise = then;
  irv_sym picked = {then.type, irv_bv_ite(condition, then.bits, otherwise.bits), poison};
  if (then.number) picked.number = irv_bv_ite(condition, then.number, otherwise.number);
  if (then.object) {
    picked.object = irv_bv_ite(condition, then.object, otherwise.object);
    picked.provenance = irv_bv_ite(condition, then.provenance, otherwise.provenance);
  }
  return picked;
}

irv_syms irv_enc_pick_all(irv_side *side, irv_term condition, irv_syms then, irv_syms otherwise) {
  if (then.at == otherwise.at) return then;
  const irv_syms picked = irv_enc_copy(side, then);
  for (uint32_t i = 0; i < picked.count; i++)
    picked.at[i] = irv_enc_pick(condition, then.at[i], otherwise.at[i]);
  return picked;
}

static irv_syms expression(irv_side *side, const irv_value *constant) {
  irv_step step = {irv_operation_of(constant), constant->type, constant,
                   IRV_ENC_NEW(side, irv_syms, constant->num_operands)};
  for (uint32_t i = 0; i < constant->num_operands; i++) {
    if (!irv_enc_accepts(side, irv_operand(constant, i)->type)) break;
    step.operands[i] = irv_enc_constant(side, irv_operand(constant, i));
  }
  if (step.op->code == IRV_OP_GEP && step.op->indices && !side->ignores_inrange)
    irv_enc_refuse(side, "a getelementptr with inrange, as of a vtable");
  if (++side->steps > MAX_CONSTANT_STEPS) irv_enc_too_large(side, "constant expressions");
  return side->problem->refusal ? irv_enc_blank(side, constant->type)
                                : irv_enc_operation(side, &step);
}

static void fill_elements(irv_side *side, const irv_value *constant, irv_sym *next) {
  for (uint64_t i = 0; i < constant->type->count; i++) {
    const irv_syms element = irv_enc_constant(side, irv_const_element(constant, i));
    for (uint32_t lane = 0; lane < element.count; lane++) *next++ = element.at[lane];
  }
}

irv_syms irv_enc_constant(irv_side *side, const irv_value *constant) {
  if (constant->kind == IRV_VALUE_EXPR) return expression(side, constant);
  const irv_syms value = irv_enc_blank(side, constant->type);
  switch (constant->kind) {
  case IRV_VALUE_INT:
  case IRV_VALUE_FLOAT: {
    const irv_term bits =
        irv_bv_words(side->graph, constant->type->bits, irv_const_words(constant));
    value.at[0] = irv_enc_scalar(side, constant->type, bits, side->no);
    break;
  }
  case IRV_VALUE_NULL:
    for (irv_sym *scalar = value.at; scalar < value.at + value.count; scalar++) {
      scalar->poison = side->no;
      if (scalar->object && irv_enc_null_is_valid(side, scalar->type))
        scalar->object = irv_enc_object(side, IRV_OBJECT_WILD);
    }
    break;
  case IRV_VALUE_UNDEF:
    for (irv_sym *scalar = value.at; scalar < value.at + value.count; scalar++)
      *scalar = irv_enc_scalar(side, scalar->type, irv_enc_undef(side, scalar->bits), side->no);
    break;
  case IRV_VALUE_DATA:
  case IRV_VALUE_AGGREGATE: fill_elements(side, constant, value.at); break;
  case IRV_VALUE_FUNCTION:
  case IRV_VALUE_VARIABLE:
  case IRV_VALUE_ALIAS:
  case IRV_VALUE_IFUNC: value.at[0] = irv_enc_global(side, irv_as_global(constant)); break;
  case IRV_VALUE_BLOCK_ADDRESS: irv_enc_refuse(side, "blockaddress"); break;
  case IRV_VALUE_DSO_LOCAL_EQUIVALENT: irv_enc_refuse(side, "dso_local_equivalent"); break;
  case IRV_VALUE_NO_CFI: irv_enc_refuse(side, "no_cfi"); break;
  case IRV_VALUE_PTRAUTH: irv_enc_refuse(side, "ptrauth"); break;
  default: break; // poison, and what is no data: blocks, metadata, assembly
  }
  return value;
}

static irv_sym select_lane(irv_side *side, const irv_step *step, uint32_t lane) {
  const irv_sym condition = irv_enc_lane(step->operands[0], lane);
  irv_sym picked =
      irv_enc_pick(condition.bits, step->operands[1].at[lane], step->operands[2].at[lane]);
  picked.poison = either(condition.poison, picked.poison);
  return irv_enc_fast_math(side, step->op->flags, picked);
}

irv_sym irv_enc_arithmetic(irv_side *side, const irv_operation *op, const irv_type *type,
                           const irv_sym *operands) {
  if (operands->number || irv_type_is_float(type))
    return irv_enc_float_op(side, op, type, operands);
  irv_term undefined = side->no;
  const irv_sym result = irv_enc_integer_op(op, type, operands, &undefined);
  irv_enc_undefined_if(side, undefined);
  return result;
}

static irv_sym lane_of_operation(irv_side *side, const irv_step *step, uint32_t lane) {
  const irv_operation *op = step->op;
  if (op->code == IRV_OP_SELECT) return select_lane(side, step, lane);
  if (op->code == IRV_OP_GEP) return irv_enc_gep(side, step, lane);
  const irv_type *type = irv_type_scalar(step->type);
  const irv_sym in[2] = {step->operands[0].at[lane],
                         step->operands[step->user->num_operands - 1].at[lane]};
  if (op->code == IRV_OP_ICMP)
    return in[0].object ? irv_enc_pointer_icmp(side, step, in[0], in[1])
                        : irv_enc_icmp(op, type, in[0], in[1]);
  if (in[0].object || irv_type_is_pointer(type))
    return irv_enc_pointer_cast(side, op->code, type, in[0]);
  return irv_enc_arithmetic(side, op, type, in);
}

irv_syms irv_enc_operation(irv_side *side, const irv_step *step) {
  switch (step->op->code) {
  case IRV_OP_FREEZE: return irv_enc_freeze(side, step->operands[0]);
  case IRV_OP_BITCAST:
  case IRV_OP_EXTRACTELEMENT:
  case IRV_OP_INSERTELEMENT:
  case IRV_OP_SHUFFLEVECTOR:
  case IRV_OP_EXTRACTVALUE:
  case IRV_OP_INSERTVALUE: return irv_enc_rearrange(side, step);
  default: break;
  }
  const irv_syms result = irv_enc_blank(side, step->type);
  for (uint32_t lane = 0; lane < result.count; lane++)
    result.at[lane] = lane_of_operation(side, step, lane);
  return result;
}
