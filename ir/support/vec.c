#include "ir/support/vec.h"

void *irv_vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  *capacity = IRV_MAX(needed, IRV_MAX(*capacity * 2, 8));
  return irv_realloc(items, *capacity, item_size);
}
