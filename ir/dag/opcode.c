#include "ir/dag/opcode.h"

#define T(trait) IRV_DAG_TRAIT_##trait
#define OWN .in_ir = false
#define OP(name) .in_ir = true, .code = IRV_OP_##name
#define CALLS(name) .in_ir = true, .code = IRV_OP_CALL, .intrinsic = IRV_INTRINSIC_##name
#define DOES(name) .generic = IRV_DAG_##name
#define FUSES(name, first) .generic = IRV_DAG_##name, .inner = IRV_DAG_##first

const irv_dag_opcode_info irv_dag_opcodes[IRV_DAG_NUM_OPCODES] = {
#define X(name, spelling, signature, meaning, traits) {spelling, signature, traits, meaning},
    IRV_DAG_OPCODE_TABLE(X)
#undef X
};

const char *irv_dag_signature(irv_dag_opcode opcode) {
  const irv_dag_opcode_info *info = &irv_dag_opcodes[opcode];
  return info->signature ? info->signature : irv_dag_opcodes[info->generic].signature;
}

bool irv_dag_opcode_for(irv_opcode code, irv_intrinsic intrinsic, irv_dag_opcode *opcode) {
  for (*opcode = IRV_DAG_ADD; irv_dag_opcode_is_generic(*opcode); ++*opcode) {
    const irv_dag_opcode_info *info = &irv_dag_opcodes[*opcode];
    if (info->code == code && info->intrinsic == intrinsic && info->in_ir) return true;
  }
  return false;
}
