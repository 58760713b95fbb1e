#include "generator/engine/facts.h"

#include "generator/engine/constants.h"
#include "generator/engine/types.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"

unsigned irv_gen_fp_classes(irv_gen *g) {
  enum {
    NANS = IRV_FP_SNAN | IRV_FP_QNAN,
    INFINITIES = IRV_FP_NEG_INF | IRV_FP_POS_INF,
    NEGATIVE = IRV_FP_NEG_INF | IRV_FP_NEG_NORMAL | IRV_FP_NEG_SUBNORMAL | IRV_FP_NEG_ZERO,
  };
  static const unsigned usual[] = {
      NANS,     INFINITIES,      NANS | INFINITIES, IRV_FP_NEG_ZERO | IRV_FP_POS_ZERO,
      NEGATIVE, IRV_FP_NEG_ZERO, IRV_FP_POS_INF,    IRV_FP_NEG_SUBNORMAL | IRV_FP_POS_SUBNORMAL};
  return irv_gen_percent(g, 70) ? IRV_GEN_PICK(g, usual) : 1 + irv_gen_below(g, IRV_FP_ALL - 1);
}

// Stores the ends of a range that is neither empty nor full, and mostly holds small numbers.
static void draw_range(irv_gen *g, const irv_type *type, irv_value *bounds[2]) {
  const irv_gen_bits sign = (irv_gen_bits)1 << (type->bits - 1);
  const irv_gen_bits power = (irv_gen_bits)1 << irv_gen_below(g, type->bits);
  const irv_gen_bits lows[] = {0, 0, 0, 1, 1, -power, sign + 1};
  const irv_gen_bits highs[] = {0, sign, power, power + 1, type->bits, 2 + irv_gen_below(g, 14)};
  const irv_gen_bits low = IRV_GEN_PICK(g, lows);
  bounds[0] = irv_gen_exactly(type, low);
  bounds[1] = irv_gen_remember(g, irv_gen_exactly(type, IRV_GEN_PICK(g, highs)));
  if (bounds[0] == bounds[1]) bounds[1] = irv_gen_exactly(type, low - 1);
}

void irv_gen_add_attr(irv_gen *g, const irv_attr_list **list, irv_attr_place place, size_t index,
                      irv_attr attr) {
  // Older releases spell these two another way, which the printer knows.
  const bool respelt = attr.kind == IRV_ATTR_MEMORY || attr.kind == IRV_ATTR_CAPTURES;
  if (!respelt && irv_attr_kinds[attr.kind].since > g->llvm) return;
  const irv_attr_set *set = place == IRV_ON_FUNCTION ? irv_attrs_of_function(*list)
                            : place == IRV_ON_RESULT ? irv_attrs_of_result(*list)
                                                     : irv_attrs_of_parameter(*list, index);
  *list =
      irv_attr_list_with(g->context, *list, place, index, irv_attr_set_add(g->context, set, attr));
}

// Adds an attribute that narrows what a value of `type` can be.
static void add_value_attr(irv_gen *g, const irv_attr_list **list, irv_attr_place place,
                           size_t index, const irv_type *type) {
  irv_value *bounds[2];
  irv_attr attr = {IRV_ATTR_NONNULL};
  if (irv_type_is_int_like(type)) {
    draw_range(g, irv_type_scalar(type), bounds);
    attr = (irv_attr){IRV_ATTR_RANGE, .num_bounds = 2, .bounds = bounds};
  } else if (irv_type_is_float_like(type)) {
    attr = (irv_attr){IRV_ATTR_NOFPCLASS, .number = irv_gen_fp_classes(g)};
  } else if (irv_gen_percent(g, 35)) {
    attr = (irv_attr){IRV_ATTR_ALIGN, .number = 2U << irv_gen_below(g, 3)};
  }
  irv_gen_add_attr(g, list, place, index, attr);
}

static bool add_metadata_fact(irv_gen *g, irv_inst *inst) {
  const irv_type *type = inst->value.type;
  // Before release 17 a value outside its `!range` or `!nonnull` was undefined behaviour.
  if (g->llvm < IRV_SINCE_POISON_FROM_METADATA && irv_gen_percent(g, 50)) return false;
  if (irv_type_is_int(type) && type->bits > 1 && irv_gen_percent(g, 70)) {
    irv_value *bounds[2];
    draw_range(g, type, bounds);
    irv_md *ends[] = {irv_md_handle_get(bounds[0]), irv_md_handle_get(bounds[1])};
    irv_attachment_set(&inst->value, IRV_KIND_RANGE, irv_node_tuple(g->context, ends, 2));
    return true;
  }
  if (inst->op.code != IRV_OP_LOAD) return false;
  if (g->llvm >= IRV_SINCE_NOFPCLASS_METADATA && irv_type_is_float_like(type) &&
      irv_gen_percent(g, 70)) {
    irv_md *classes =
        irv_md_handle_get(irv_const_uint(irv_type_int(g->context, 32), irv_gen_fp_classes(g)));
    irv_attachment_set(&inst->value, IRV_KIND_NOFPCLASS, irv_node_tuple(g->context, &classes, 1));
    return true;
  }
  const bool nonnull = irv_type_is_pointer(type) && irv_gen_percent(g, 70);
  irv_attachment_set(&inst->value, nonnull ? IRV_KIND_NONNULL : IRV_KIND_NOUNDEF,
                     irv_node_tuple(g->context, NULL, 0));
  return true;
}

bool irv_gen_add_fact(irv_gen *g, irv_inst *inst) {
  const irv_type *type = inst->value.type;
  if (!irv_gen_handles(type)) return false;
  if (inst->op.code == IRV_OP_LOAD) return add_metadata_fact(g, inst);
  if (!irv_inst_is_call(inst) || inst->op.tail == IRV_TAIL_MUST) return false;
  const irv_attr_list *before = inst->op.attrs;
  if (irv_gen_percent(g, 15))
    irv_gen_add_attr(g, &inst->op.attrs, IRV_ON_RESULT, 0, (irv_attr){IRV_ATTR_NOUNDEF});
  else if (irv_gen_percent(g, 70))
    add_value_attr(g, &inst->op.attrs, IRV_ON_RESULT, 0, type);
  return inst->op.attrs != before || (inst->op.code == IRV_OP_CALL && add_metadata_fact(g, inst));
}

bool irv_gen_drop_facts(irv_gen *g, irv_inst *inst) {
  static const irv_md_kind kinds[] = {IRV_KIND_RANGE, IRV_KIND_NONNULL,         IRV_KIND_NOUNDEF,
                                      IRV_KIND_ALIGN, IRV_KIND_DEREFERENCEABLE, IRV_KIND_NOFPCLASS};
  bool dropped = false;
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    dropped |= irv_attachment_remove(&inst->value, kinds[i]);
  if (!irv_attrs_of_result(inst->op.attrs)) return dropped;
  inst->op.attrs = irv_attr_list_with(g->context, inst->op.attrs, IRV_ON_RESULT, 0, NULL);
  return true;
}

static void add_parameter_facts(irv_gen *g, irv_function *function, uint32_t index) {
  const irv_attr_list **list = &function->global.props.attrs;
  const irv_type *type = irv_function_argument(function, index)->type;
  // A helper's arguments are few and often constant, so a promise about them is more often false.
  const bool called = g->body.call_depth;
  if (irv_gen_percent(g, called ? 10 : 35))
    irv_gen_add_attr(g, list, IRV_ON_PARAMETER, index, (irv_attr){IRV_ATTR_NOUNDEF});
  if (irv_gen_handles(type) && !irv_type_is_bool(type) && irv_gen_percent(g, called ? 4 : 30))
    add_value_attr(g, list, IRV_ON_PARAMETER, index, type);
  if (!irv_type_is_pointer(type)) return;
  if (irv_gen_percent(g, called ? 8 : 35))
    irv_gen_add_attr(g, list, IRV_ON_PARAMETER, index, (irv_attr){IRV_ATTR_NOALIAS});
  if (irv_gen_percent(g, 35)) {
    const irv_attr_kind kind =
        irv_gen_percent(g, 85) ? IRV_ATTR_DEREFERENCEABLE : IRV_ATTR_DEREFERENCEABLE_OR_NULL;
    const uint64_t bytes = IRV_GEN_ARGUMENT_EXTENT >> irv_gen_below(g, 5);
    irv_gen_add_attr(g, list, IRV_ON_PARAMETER, index, (irv_attr){kind, .number = bytes});
  }
}

void irv_gen_add_signature_facts(irv_gen *g, irv_function *function) {
  for (uint32_t i = 0; i < function->num_arguments; i++) add_parameter_facts(g, function, i);
  const irv_attr_list **list = &function->global.props.attrs;
  const irv_type *result = irv_function_type(function)->element;
  // A helper that flushed denormals and a caller that did not would disagree on the environment.
  if (g->llvm >= IRV_SINCE_DENORMAL_FPENV && !g->num_helpers && !g->body.call_depth &&
      irv_gen_maybe(g, IRV_GEN_FLOATS, 6)) {
    enum { IN_EACH_FIELD = 0x55 };
    const unsigned mode =
        irv_gen_percent(g, 70) ? IRV_DENORMAL_PRESERVE_SIGN : IRV_DENORMAL_POSITIVE_ZERO;
    irv_gen_add_attr(g, list, IRV_ON_FUNCTION, 0,
                     (irv_attr){IRV_ATTR_DENORMAL_FPENV, .number = (uint64_t)mode * IN_EACH_FIELD});
  }
  if (!irv_gen_handles(result)) return;
  if (irv_gen_percent(g, 5))
    irv_gen_add_attr(g, list, IRV_ON_RESULT, 0, (irv_attr){IRV_ATTR_NOUNDEF});
  else if (!irv_type_is_bool(result) && irv_gen_percent(g, g->body.call_depth ? 7 : 12))
    add_value_attr(g, list, IRV_ON_RESULT, 0, result);
}
