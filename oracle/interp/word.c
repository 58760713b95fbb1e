#include "oracle/interp/word.h"

#include "ir/core/constant.h"

uint32_t irv_count_words(const irv_type *type) {
  uint64_t words = 0;
  switch (type->kind) {
  case IRV_TYPE_POINTER: return 1;
  case IRV_TYPE_VECTOR:
  case IRV_TYPE_ARRAY:
    words = IRV_MIN(type->count, IRV_MAX_WORDS + 1) * irv_words_of(type->element);
    break;
  case IRV_TYPE_STRUCT:
    for (uint32_t i = 0; i < type->num_members && words <= IRV_MAX_WORDS; i++)
      words += irv_words_of(type->members[i]);
    break;
  default: words = irv_words_for(type->bits); break;
  }
  return (uint32_t)IRV_MIN(words, IRV_MAX_WORDS + 1);
}

const irv_type *irv_scalar_at(const irv_type *type, uint32_t index) {
  while (irv_type_is_aggregate(type)) {
    if (type->kind == IRV_TYPE_ARRAY) {
      type = type->element;
      const uint32_t words = irv_words_of(type);
      assert(words);
      index %= words;
      continue;
    }
    const irv_type *const *member = type->members;
    for (uint32_t words; index >= (words = irv_words_of(*member)); member++) index -= words;
    type = *member;
  }
  return irv_type_scalar(type);
}
