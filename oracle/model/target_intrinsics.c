#include "oracle/model/target_intrinsics.h"

#include "ir/core/call.h"

#include <string.h>

bool irv_is_saturating_shift(const irv_inst *call, irv_opcode *code) {
  static const char *const families[] = {"llvm.x86.sse2.", "llvm.x86.avx2.", "llvm.x86.avx512."};
  static const struct {
    const char *name;
    irv_opcode code;
  } shifts[] = {{"pslli.", IRV_OP_SHL}, {"psrli.", IRV_OP_LSHR}, {"psrai.", IRV_OP_ASHR}};
  const irv_symbol *name = irv_call_callee(call)->name;
  const irv_type *type = call->op.type, *vector = type->element;
  if (type->num_members != 2 || type->members[0] != vector || !irv_type_is_vector(vector) ||
      !irv_type_is_int(vector->element) || vector->element->bits > 64 ||
      type->members[1] != irv_type_int(type->context, 32))
    return false;
  for (size_t i = 0; i < IRV_COUNT_OF(families); i++) {
    for (size_t k = 0; irv_symbol_starts_with(name, families[i]) && k < IRV_COUNT_OF(shifts); k++) {
      *code = shifts[k].code;
      if (!strncmp(name->data + strlen(families[i]), shifts[k].name, strlen(shifts[k].name)))
        return true;
    }
  }
  return false;
}
