#include "ir/core/opcode.h"

#include "ir/core/type.h"

#define F(name) IRV_FLAG_##name
#define T(name) IRV_TRAIT_##name
const irv_opcode_info irv_opcodes[IRV_NUM_OPCODES] = {
#define X(name, spelling, form, operand, result, least, most, flags, traits) \
  {spelling, IRV_FORM_##form, IRV_DOMAIN_##operand, IRV_DOMAIN_##result, least, (uint32_t)(most), \
   flags,    traits},
    IRV_OPCODE_TABLE(X)
#undef X
};

const irv_rmw_info irv_rmws[IRV_NUM_RMWS] = {
#define X(name, spelling, domain, since) {spelling, IRV_DOMAIN_##domain, since},
    IRV_RMW_TABLE(X)
#undef X
};

// The flags that came after release 14.
static const struct {
  irv_opcode opcode;
  irv_flags flags;
  unsigned since;
} later_flags[] = {
    {IRV_OP_OR, F(DISJOINT), 18},           {IRV_OP_ZEXT, F(NNEG), 18},
    {IRV_OP_UITOFP, F(NNEG), 19},           {IRV_OP_TRUNC, IRV_FLAGS_WRAP, 19},
    {IRV_OP_GEP, F(NUSW) | F(NUW), 19},     {IRV_OP_ICMP, F(SAMESIGN), 20},
    {IRV_OP_FPTRUNC, IRV_FLAGS_FAST, 20},   {IRV_OP_FPEXT, IRV_FLAGS_FAST, 20},
    {IRV_OP_UITOFP, IRV_FLAGS_FAST, 23},    {IRV_OP_SITOFP, IRV_FLAGS_FAST, 23},
    {IRV_OP_ATOMICRMW, F(ELEMENTWISE), 23}, {IRV_OP_LOAD, F(ELEMENTWISE), 24},
    {IRV_OP_STORE, F(ELEMENTWISE), 24},
};

bool irv_domain_holds(irv_domain domain, const irv_type *type) {
  switch (domain) {
  case IRV_DOMAIN_ANY: return true;
  case IRV_DOMAIN_INT: return irv_type_is_int_like(type);
  case IRV_DOMAIN_FLOAT: return irv_type_is_float_like(type);
  case IRV_DOMAIN_POINTER: return irv_type_is_pointer_like(type);
  case IRV_DOMAIN_INT_OR_POINTER:
    return irv_type_is_int_like(type) || irv_type_is_pointer_like(type);
  case IRV_DOMAIN_VOID: return irv_type_is_void(type);
  }
  return false;
}

unsigned irv_opcode_since(irv_opcode opcode) {
  if (opcode >= IRV_OP_BITEXTRACT) return IRV_SINCE_BIT_RANGES;
  return opcode == IRV_OP_PTRTOADDR ? IRV_SINCE_PTRTOADDR : IRV_LLVM_OLDEST;
}

irv_flags irv_opcode_flags_in(irv_opcode opcode, unsigned llvm) {
  irv_flags flags = irv_opcodes[opcode].flags;
  for (size_t i = 0; i < IRV_COUNT_OF(later_flags); i++)
    if (later_flags[i].opcode == opcode && later_flags[i].since > llvm)
      flags &= ~later_flags[i].flags;
  return flags;
}

const char *irv_flag_name(irv_flag flag) {
  static const char *const names[IRV_NUM_FLAGS] = {
#define X(name, bit, spelling) [bit] = spelling,
      IRV_FLAG_TABLE(X)
#undef X
  };
  return names[__builtin_ctz(flag)];
}

#define SPELLING(name, spelling) spelling,

const char *irv_predicate_name(irv_predicate predicate) {
  static const char *const names[] = {IRV_PREDICATE_TABLE(SPELLING)};
  return names[predicate];
}

const char *irv_ordering_name(irv_ordering ordering) {
  static const char *const names[] = {IRV_ORDERING_TABLE(SPELLING)};
  return names[ordering];
}

// The integer orders come in fours, gt ge lt le, so both of these flip bits of the place in a four.
static irv_predicate flip_order(irv_predicate predicate, unsigned bits) {
  return (irv_predicate)(IRV_ICMP_UGT + ((unsigned)(predicate - IRV_ICMP_UGT) ^ bits));
}

irv_predicate irv_predicate_inverse(irv_predicate predicate) {
  if (predicate <= IRV_FCMP_TRUE) return (irv_predicate)(predicate ^ IRV_FCMP_TRUE);
  if (predicate <= IRV_ICMP_NE) return predicate == IRV_ICMP_EQ ? IRV_ICMP_NE : IRV_ICMP_EQ;
  return flip_order(predicate, 3);
}

irv_predicate irv_predicate_swapped(irv_predicate predicate) {
  if (predicate > IRV_ICMP_NE) return flip_order(predicate, 2);
  if (predicate > IRV_FCMP_TRUE) return predicate;
  const bool greater = predicate & IRV_FCMP_OGT;
  const bool less = predicate & IRV_FCMP_OLT;
  return greater == less ? predicate : (irv_predicate)(predicate ^ IRV_FCMP_ONE);
}
