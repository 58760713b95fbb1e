// Inline assembly callees, declared in constant.h.
#include "ir/core/internal.h"

typedef struct inline_asm {
  irv_value value;
  irv_asm_spec spec;
} inline_asm;

static bool has_spec(const void *item, const void *key) {
  const irv_asm_spec *a = &((const inline_asm *)item)->spec;
  const irv_asm_spec *b = key;
  return a->function_type == b->function_type && a->text == b->text &&
         a->constraints == b->constraints && a->side_effects == b->side_effects &&
         a->align_stack == b->align_stack && a->intel_dialect == b->intel_dialect &&
         a->can_unwind == b->can_unwind;
}

irv_value *irv_inline_asm_get(const irv_asm_spec *spec) {
  irv_context *context = spec->function_type->context;
  const uint64_t hash = irv_hash_pointer(
      irv_hash_pointer(irv_hash_pointer(0, spec->text), spec->constraints), spec->function_type);
  inline_asm *found = irv_table_find(&context->inline_asms, hash, has_spec, spec);
  if (!found) {
    found = irv_value_allocate(IRV_VALUE_INLINE_ASM, irv_type_pointer(context, 0), sizeof *found,
                               NULL, 0);
    found->spec = *spec;
    irv_table_add(&context->inline_asms, hash, found);
  }
  return &found->value;
}

const irv_asm_spec *irv_as_inline_asm(const irv_value *value) {
  return value && value->kind == IRV_VALUE_INLINE_ASM ? &((const inline_asm *)value)->spec : NULL;
}
