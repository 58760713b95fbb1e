#include "oracle/interp/cell.h"

#include "ir/core/constant.h"

uint32_t irv_count_cells(const irv_type *type) {
  uint64_t cells = 0;
  switch (type->kind) {
  case IRV_TYPE_POINTER: return 1;
  case IRV_TYPE_VECTOR:
  case IRV_TYPE_ARRAY:
    cells = IRV_MIN(type->count, IRV_MAX_CELLS + 1) * irv_cells_of(type->element);
    break;
  case IRV_TYPE_STRUCT:
    for (uint32_t i = 0; i < type->num_members && cells <= IRV_MAX_CELLS; i++)
      cells += irv_cells_of(type->members[i]);
    break;
  default: cells = irv_words_for(type->bits); break;
  }
  return (uint32_t)IRV_MIN(cells, IRV_MAX_CELLS + 1);
}

const irv_type *irv_scalar_at(const irv_type *type, uint32_t index) {
  while (irv_type_is_aggregate(type)) {
    if (type->kind == IRV_TYPE_ARRAY) {
      type = type->element;
      const uint32_t cells = irv_cells_of(type);
      assert(cells);
      index %= cells;
      continue;
    }
    const irv_type *const *member = type->members;
    for (uint32_t cells; index >= (cells = irv_cells_of(*member)); member++) index -= cells;
    type = *member;
  }
  return irv_type_scalar(type);
}
