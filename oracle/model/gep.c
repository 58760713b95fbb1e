#include "oracle/model/gep.h"

#include "ir/core/constant_query.h"

irv_gep_term irv_gep_term_at(const irv_layout *layout, const irv_value *gep, size_t index,
                             const irv_type **type) {
  const irv_type *outer = *type;
  if (index == 1) return (irv_gep_term){irv_layout_alloc_size(layout, outer), false};
  const irv_value *operand = irv_operand(gep, index);
  *type = irv_gep_step(outer, operand);
  if (outer->kind == IRV_TYPE_STRUCT) {
    const uint64_t field = irv_const_low_bits(irv_const_unique_int(operand));
    return (irv_gep_term){irv_layout_field_offset(layout, outer, field), true};
  }
  // The elements of a vector are packed.
  return (irv_gep_term){irv_type_is_vector(outer) ? irv_layout_store_size(layout, *type)
                                                  : irv_layout_alloc_size(layout, *type),
                        false};
}

bool irv_gep_constant_offset(const irv_layout *layout, const irv_value *gep, uint64_t *offset) {
  const irv_type *type = irv_operation_of(gep)->type;
  if (type->has_scalable) return false;
  *offset = 0;
  for (size_t i = 1; i < gep->num_operands; i++) {
    int64_t index;
    if (!irv_const_to_int(irv_operand(gep, i), &index)) return false;
    const irv_gep_term term = irv_gep_term_at(layout, gep, i, &type);
    *offset += term.is_field ? term.stride : (uint64_t)index * term.stride;
  }
  return true;
}
