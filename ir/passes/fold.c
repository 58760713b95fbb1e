#include "ir/passes/fold.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/support/alloc.h"

// Past these, folding would cost more than the instruction is worth.
enum { MAX_OPERANDS = 3, MAX_ELEMENTS = 1024 };

static bool is_poison(const irv_value *value) { return value->kind == IRV_VALUE_POISON; }

static bool works_by_lanes(const irv_fold_request *request) {
  if (request->intrinsic)
    return request->intrinsic == IRV_INTRINSIC_FABS ||
           (request->intrinsic >= IRV_INTRINSIC_ABS && request->intrinsic <= IRV_INTRINSIC_UCMP);
  const irv_form form = irv_opcodes[request->op->code].form;
  if (request->op->code == IRV_OP_BITCAST)
    return irv_type_with_scalar(request->operands[0]->type, irv_type_scalar(request->type)) ==
           request->type;
  return request->op->code == IRV_OP_SELECT || (form != IRV_FORM_OTHER && form != IRV_FORM_CALL);
}

static irv_value *fold_scalar(const irv_fold_request *request) {
  irv_value *const *operands = request->operands;
  const irv_opcode code = request->op->code;
  if (code == IRV_OP_FREEZE) {
    if (is_poison(operands[0]) || operands[0]->kind == IRV_VALUE_UNDEF)
      return request->type->kind == IRV_TYPE_TARGET ? NULL : irv_const_null(request->type);
    return irv_const_is_number(operands[0]) || operands[0]->kind == IRV_VALUE_NULL ? operands[0]
                                                                                   : NULL;
  }
  if (code == IRV_OP_SELECT) {
    if (is_poison(operands[0])) return irv_const_poison(request->type);
    return irv_const_is_number(operands[0]) ? operands[irv_const_is_null(operands[0]) ? 2 : 1]
                                            : NULL;
  }
  bool has_poison = false;
  bool has_float = irv_type_is_float(request->type);
  for (size_t i = 0; i < request->count; i++) {
    if (!irv_const_is_number(operands[i]) && !is_poison(operands[i])) return NULL;
    has_poison |= is_poison(operands[i]);
    has_float |= irv_type_is_float(operands[i]->type);
  }
  if (has_poison) return irv_const_poison(request->type);
  return has_float ? irv_fold_floats(request) : irv_fold_integers(request);
}

// Returns element `index` of the result, or NULL.
typedef irv_value *element_maker(const irv_fold_request *request, size_t index);

static irv_value *make_elements(const irv_fold_request *request, element_maker *make) {
  const irv_type *type = request->type;
  if (type->scalable || type->count > MAX_ELEMENTS) return NULL;
  irv_value **elements = IRV_NEW_ARRAY(irv_value *, (size_t)type->count);
  size_t made = 0;
  while (made < type->count && (elements[made] = make(request, made))) made++;
  irv_value *constant = made == type->count ? irv_const_aggregate(type, elements) : NULL;
  free(elements);
  return constant;
}

static irv_value *computed_lane(const irv_fold_request *request, size_t lane) {
  irv_value *operands[MAX_OPERANDS] = {0};
  for (size_t i = 0; i < request->count; i++) {
    irv_value *operand = request->operands[i];
    operands[i] = irv_type_is_vector(operand->type) ? irv_const_element(operand, lane) : operand;
    if (!operands[i]) return NULL;
  }
  irv_fold_request scalar = *request;
  scalar.type = request->type->element;
  scalar.operands = operands;
  return fold_scalar(&scalar);
}

static irv_value *shuffled_lane(const irv_fold_request *request, size_t lane) {
  const irv_value *choice = irv_const_element(request->operands[2], lane);
  const uint64_t count = request->operands[0]->type->count;
  uint64_t index;
  if (irv_const_to_uint(choice, &index))
    return irv_const_element(request->operands[index >= count], index % count);
  // Undef refines poison, so it is right for an undef lane under every release's rule.
  return is_poison(choice) ? irv_const_poison(request->type->element)
                           : irv_const_undef(request->type->element);
}

static irv_value *inserted_element(const irv_fold_request *request, size_t index) {
  const uint64_t place = request->op->code == IRV_OP_INSERTVALUE
                             ? request->op->indices->items[0]
                             : irv_const_low_bits(request->operands[2]);
  return index == place ? request->operands[1] : irv_const_element(request->operands[0], index);
}

static irv_value *fold_lane_access(const irv_fold_request *request) {
  const irv_value *vector = request->operands[0];
  const irv_value *place = request->operands[request->count - 1];
  if (vector->type->scalable || (!irv_const_is_number(place) && !is_poison(place))) return NULL;
  uint64_t index;
  if (!irv_const_to_uint(place, &index) || index >= vector->type->count)
    return irv_const_poison(request->type);
  return request->op->code == IRV_OP_EXTRACTELEMENT ? irv_const_element(vector, index)
                                                    : make_elements(request, inserted_element);
}

static irv_value *extract(irv_value *aggregate, const irv_indices *path) {
  for (size_t i = 0; i < path->count && aggregate; i++)
    aggregate = irv_const_element(aggregate, path->items[i]);
  return aggregate;
}

irv_value *irv_fold(const irv_fold_request *request) {
  if (!request->count || request->count > MAX_OPERANDS) return NULL;
  for (size_t i = 0; i < request->count; i++)
    if (!irv_is_constant(request->operands[i]) || irv_const_can_trap(request->operands[i]))
      return NULL;
  switch (request->op->code) {
  case IRV_OP_EXTRACTVALUE: return extract(request->operands[0], request->op->indices);
  case IRV_OP_INSERTVALUE:
    return request->op->indices->count == 1 ? make_elements(request, inserted_element) : NULL;
  case IRV_OP_EXTRACTELEMENT:
  case IRV_OP_INSERTELEMENT: return fold_lane_access(request);
  case IRV_OP_SHUFFLEVECTOR: return make_elements(request, shuffled_lane);
  default: break;
  }
  if (!works_by_lanes(request)) return NULL;
  return irv_type_is_vector(request->type) ? make_elements(request, computed_lane)
                                           : fold_scalar(request);
}

irv_value *irv_fold_inst(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (irv_inst_is_terminator(inst) || inst->op.bundles || inst->op.tail == IRV_TAIL_MUST)
    return NULL;
  const size_t count = intrinsic ? irv_call_num_arguments(inst) : inst->value.num_operands;
  if (count > MAX_OPERANDS) return NULL;
  irv_value *operands[MAX_OPERANDS] = {0};
  for (size_t i = 0; i < count; i++) operands[i] = irv_inst_operand(inst, i);
  return irv_fold(&(irv_fold_request){&inst->op, intrinsic, inst->value.type, operands, count});
}
