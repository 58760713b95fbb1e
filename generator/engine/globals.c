#include "generator/engine/globals.h"

#include "generator/engine/constants.h"
#include "generator/engine/types.h"
#include "ir/core/layout.h"

enum { MOST_LISTED = 8 };

static irv_value *initialiser(irv_gen *g, const irv_type *type) {
  const irv_type *part = type;
  while (part->kind == IRV_TYPE_ARRAY && part->count <= MOST_LISTED) part = part->element;
  if (part->kind == IRV_TYPE_ARRAY || irv_gen_percent(g, 20)) return irv_const_null(type);
  const irv_gen_features features = g->features;
  g->features &= ~(irv_gen_features)(IRV_GEN_EXPRESSIONS | IRV_GEN_POISON | IRV_GEN_UNDEF);
  irv_value *constant = irv_gen_constant(g, type);
  g->features = features;
  return constant;
}

irv_gen_slot irv_gen_add_global(irv_gen *g, const irv_type *type, bool writable) {
  if (g->num_globals == IRV_GEN_MAX_GLOBALS) return (irv_gen_slot){0};
  irv_global *global =
      irv_global_create(g->module, IRV_VALUE_VARIABLE, irv_gen_own_name(g, "g"), type, 0);
  const uint32_t natural = (uint32_t)irv_layout_abi_align(g->module->layout, type);
  const uint32_t align = irv_gen_percent(g, 30) ? IRV_MAX(natural, 16) : natural;
  global->props.align = irv_align_of_bytes(align);
  global->props.is_constant = !writable && irv_gen_percent(g, 45);
  if (global->props.is_constant || irv_gen_percent(g, 65)) {
    irv_set_operand(&global->value, 0, initialiser(g, type));
    if (irv_gen_percent(g, irv_gen_has(g, IRV_GEN_HELPERS) ? 50 : 10))
      global->props.linkage = IRV_LINKAGE_INTERNAL;
  }
  const uint32_t size = (uint32_t)irv_layout_alloc_size(g->module->layout, type);
  return g->globals[g->num_globals++] = (irv_gen_slot){&global->value, size, .align = align,
                                                       .read_only = global->props.is_constant};
}

irv_value *irv_gen_constant_offset(irv_gen *g, irv_value *base, uint32_t offset) {
  const irv_operation op = {IRV_OP_GEP, .type = irv_type_int(g->context, 8),
                            .flags =
                                irv_gen_percent(g, 50) ? IRV_FLAG_INBOUNDS | IRV_FLAG_NUSW : 0};
  irv_value *operands[] = {base, irv_const_uint(irv_gen_index_type(g), offset)};
  return irv_const_expression(&op, base->type, operands, 2);
}

static irv_value *some_address(irv_gen *g) {
  if (!g->num_globals) irv_gen_add_global(g, irv_type_array(irv_type_int(g->context, 32), 4), true);
  const irv_gen_slot *slot = &g->globals[irv_gen_below(g, g->num_globals)];
  const uint32_t offset = irv_gen_percent(g, 50) ? irv_gen_below(g, slot->extent) : 0;
  return offset ? irv_gen_constant_offset(g, slot->value, offset) : slot->value;
}

static irv_value *some_address_as(irv_gen *g, const irv_type *type) {
  irv_value *address = some_address(g);
  return irv_const_expression(&(irv_operation){IRV_OP_PTRTOINT}, type, &address, 1);
}

irv_value *irv_gen_expression(irv_gen *g, const irv_type *type) {
  if (irv_type_is_pointer(type)) return some_address(g);
  if (!irv_type_is_int(type) || type->bits < 8) return NULL;
  irv_value *operands[] = {some_address_as(g, type), NULL};
  if (irv_gen_percent(g, 50)) return operands[0];
  static const irv_opcode codes[] = {IRV_OP_ADD, IRV_OP_SUB, IRV_OP_XOR};
  operands[1] = irv_gen_percent(g, 50) ? some_address_as(g, type)
                                       : irv_const_uint(type, 1 + irv_gen_below(g, 9));
  const irv_operation op = {IRV_GEN_PICK(g, codes)};
  return irv_const_expression(&op, type, operands, 2);
}
