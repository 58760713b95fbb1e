// The table of node opcodes, which drives building, type checking, selection, raising and stress.
#pragma once

#include "ir/core/intrinsic.h"
#include "ir/core/opcode.h"

typedef enum irv_dag_trait {
  IRV_DAG_TRAIT_LEAF = 1 << 0,      // it has no operand, and no place in the source
  IRV_DAG_TRAIT_MEMORY = 1 << 1,    // it has a memory type, an alignment and a source
  IRV_DAG_TRAIT_EFFECT = 1 << 2,    // it must happen, and in order, even if its value is unused
  IRV_DAG_TRAIT_ANY_WIDTH = 1 << 3, // it may keep integer types that the machine lacks
  IRV_DAG_TRAIT_PSEUDO = 1 << 4,    // selection leaves it as it is
  IRV_DAG_TRAIT_IMMEDIATE = 1 << 5, // its last operand is a small constant, kept in `attrs.value`
} irv_dag_trait;

// name, spelling, signature, meaning, traits.
//
// A signature is "results:operands", a letter for each: `c` a chain, `b` i1, `w` i32, `i` and `j`
// integers, `f` and `g` floating point, `p` a pointer, `x` and `y` any of those values. One letter
// is one type throughout. `?` is any type but a chain, `.` any at all, and `*` repeats the letter
// before it, perhaps no times. A chain is always the first operand and the last result.
//
// A generic opcode means an instruction, OP(), or an intrinsic, CALLS(), or has a meaning of its
// OWN. A machine opcode means a generic one, DOES(), perhaps with another as its first operand,
// FUSES(). The file that expands the last two columns defines these, and T().
// clang-format off
#define IRV_DAG_GENERIC_TABLE(X) \
  X(ENTRY, "entry", "c:", OWN, T(LEAF) | T(PSEUDO)) \
  X(TOKEN_FACTOR, "token_factor", "c:c*", OWN, T(PSEUDO)) /* after all of its operands */ \
  X(HANDLE, "handle", ":.", OWN, T(PSEUDO) | T(ANY_WIDTH)) \
  X(CONSTANT, "constant", "i:", OWN, T(LEAF) | T(PSEUDO) | T(ANY_WIDTH)) \
  X(CONSTANT_FP, "constant_fp", "f:", OWN, T(LEAF) | T(PSEUDO)) \
  X(UNDEF, "undef", "?:", OWN, T(LEAF) | T(PSEUDO) | T(ANY_WIDTH)) /* or poison */ \
  X(INPUT, "input", "?:", OWN, T(LEAF) | T(PSEUDO) | T(ANY_WIDTH)) /* from outside the block */ \
  X(EXPORT, "export", "c:c?", OWN, T(PSEUDO) | T(ANY_WIDTH)) /* to other blocks and to phis */ \
  X(LABEL, "label", "c:c", OWN, T(PSEUDO)) \
  X(STOP_POINT, "stop_point", "c:c", OWN, T(PSEUDO)) /* where a debugger may stop */ \
  X(CALL, "call", "?*c:c?*", OWN, T(EFFECT) | T(PSEUDO) | T(ANY_WIDTH)) \
  X(OPAQUE, "opaque", "?*c:c?*", OWN, T(EFFECT) | T(PSEUDO) | T(ANY_WIDTH)) \
  /* integers; a division is chained, so that it never moves above a call that does not return */ \
  X(ADD, "add", "i:ii", OP(ADD), 0) \
  X(SUB, "sub", "i:ii", OP(SUB), 0) \
  X(MUL, "mul", "i:ii", OP(MUL), 0) \
  X(UDIV, "udiv", "i:cii", OP(UDIV), 0) \
  X(SDIV, "sdiv", "i:cii", OP(SDIV), 0) \
  X(UREM, "urem", "i:cii", OP(UREM), 0) \
  X(SREM, "srem", "i:cii", OP(SREM), 0) \
  X(SHL, "shl", "i:ii", OP(SHL), 0) \
  X(LSHR, "lshr", "i:ii", OP(LSHR), 0) \
  X(ASHR, "ashr", "i:ii", OP(ASHR), 0) \
  X(AND, "and", "i:ii", OP(AND), 0) \
  X(OR, "or", "i:ii", OP(OR), 0) \
  X(XOR, "xor", "i:ii", OP(XOR), 0) \
  X(SMIN, "smin", "i:ii", CALLS(SMIN), 0) \
  X(SMAX, "smax", "i:ii", CALLS(SMAX), 0) \
  X(UMIN, "umin", "i:ii", CALLS(UMIN), 0) \
  X(UMAX, "umax", "i:ii", CALLS(UMAX), 0) \
  X(ABS, "abs", "i:ib", CALLS(ABS), 0) \
  X(CTLZ, "ctlz", "i:ib", CALLS(CTLZ), 0) \
  X(CTTZ, "cttz", "i:ib", CALLS(CTTZ), 0) \
  X(CTPOP, "ctpop", "i:i", CALLS(CTPOP), 0) \
  X(BSWAP, "bswap", "i:i", CALLS(BSWAP), 0) \
  X(BITREVERSE, "bitreverse", "i:i", CALLS(BITREVERSE), 0) \
  X(FSHL, "fshl", "i:iii", CALLS(FSHL), 0) \
  X(FSHR, "fshr", "i:iii", CALLS(FSHR), 0) \
  X(UADD_SAT, "uadd_sat", "i:ii", CALLS(UADD_SAT), 0) \
  X(SADD_SAT, "sadd_sat", "i:ii", CALLS(SADD_SAT), 0) \
  X(USUB_SAT, "usub_sat", "i:ii", CALLS(USUB_SAT), 0) \
  X(SSUB_SAT, "ssub_sat", "i:ii", CALLS(SSUB_SAT), 0) \
  /* with a second result: the carry, the borrow, the overflow, or the high half */ \
  X(UADDO, "uaddo", "ib:ii", CALLS(UADD_WITH_OVERFLOW), 0) \
  X(USUBO, "usubo", "ib:ii", CALLS(USUB_WITH_OVERFLOW), 0) \
  X(UMULO, "umulo", "ib:ii", CALLS(UMUL_WITH_OVERFLOW), 0) \
  X(SADDO, "saddo", "ib:ii", CALLS(SADD_WITH_OVERFLOW), 0) \
  X(SSUBO, "ssubo", "ib:ii", CALLS(SSUB_WITH_OVERFLOW), 0) \
  X(SMULO, "smulo", "ib:ii", CALLS(SMUL_WITH_OVERFLOW), 0) \
  X(ADD_CARRY, "add_carry", "ib:iib", OWN, 0) \
  X(SUB_CARRY, "sub_carry", "ib:iib", OWN, 0) \
  X(UMUL_LOHI, "umul_lohi", "ii:ii", OWN, 0) \
  /* comparisons, choices and conversions */ \
  X(ICMP, "icmp", "b:xx", OP(ICMP), 0) \
  X(FCMP, "fcmp", "b:ff", OP(FCMP), 0) \
  X(SELECT, "select", "x:bxx", OP(SELECT), 0) \
  X(FREEZE, "freeze", "x:x", OP(FREEZE), 0) \
  X(TRUNC, "trunc", "i:j", OP(TRUNC), 0) \
  X(ZEXT, "zext", "i:j", OP(ZEXT), 0) \
  X(SEXT, "sext", "i:j", OP(SEXT), 0) \
  X(BIT_CONVERT, "bit_convert", "x:y", OP(BITCAST), 0) \
  X(FP_ROUND, "fp_round", "f:g", OP(FPTRUNC), 0) \
  X(FP_EXTEND, "fp_extend", "f:g", OP(FPEXT), 0) \
  X(FP_TO_UINT, "fp_to_uint", "i:f", OP(FPTOUI), 0) \
  X(FP_TO_SINT, "fp_to_sint", "i:f", OP(FPTOSI), 0) \
  X(UINT_TO_FP, "uint_to_fp", "f:i", OP(UITOFP), 0) \
  X(SINT_TO_FP, "sint_to_fp", "f:i", OP(SITOFP), 0) \
  /* floating point */ \
  X(FADD, "fadd", "f:ff", OP(FADD), 0) \
  X(FSUB, "fsub", "f:ff", OP(FSUB), 0) \
  X(FMUL, "fmul", "f:ff", OP(FMUL), 0) \
  X(FDIV, "fdiv", "f:ff", OP(FDIV), 0) \
  X(FREM, "frem", "f:ff", OP(FREM), 0) \
  X(FNEG, "fneg", "f:f", OP(FNEG), 0) \
  X(FABS, "fabs", "f:f", CALLS(FABS), 0) \
  X(FSQRT, "fsqrt", "f:f", CALLS(SQRT), 0) \
  X(FSIN, "fsin", "f:f", CALLS(SIN), 0) \
  X(FCOS, "fcos", "f:f", CALLS(COS), 0) \
  X(FPOW, "fpow", "f:ff", CALLS(POW), 0) \
  X(FPOWI, "fpowi", "f:fi", CALLS(POWI), 0) \
  X(FCEIL, "fceil", "f:f", CALLS(CEIL), 0) \
  X(FTRUNC, "ftrunc", "f:f", CALLS(TRUNC), 0) \
  X(FRINT, "frint", "f:f", CALLS(RINT), 0) \
  X(FNEARBYINT, "fnearbyint", "f:f", CALLS(NEARBYINT), 0) \
  X(FFLOOR, "ffloor", "f:f", CALLS(FLOOR), 0) \
  /* base, index: steps over elements of `attrs.type` */ \
  X(PTRADD, "ptradd", "p:pi", OP(GEP), T(ANY_WIDTH)) \
  /* chain, [value,] base, offset. An indexed access also gives base plus offset. */ \
  X(LOAD, "load", "xp*c:cpj", OP(LOAD), T(MEMORY)) \
  X(STORE, "store", "p*c:cxpj", OP(STORE), T(MEMORY) | T(EFFECT)) \
  /* chain, base, [expected,] value. Each gives what memory held. */ \
  X(ATOMIC_SWAP, "atomic_swap", "xc:cpx", OP(ATOMICRMW), T(MEMORY) | T(EFFECT) | T(ANY_WIDTH)) \
  X(ATOMIC_RMW, "atomic_rmw", "xc:cpx", OP(ATOMICRMW), T(MEMORY) | T(EFFECT) | T(ANY_WIDTH)) \
  X(ATOMIC_CMP_SWAP, "atomic_cmp_swap", "xbc:cpxx", OP(CMPXCHG), \
    T(MEMORY) | T(EFFECT) | T(ANY_WIDTH))

// What the legaliser adds for the abstract target.
#define IRV_DAG_TARGET_TABLE(X) \
  /* An integer as words, lowest first, with any bits past its width. Several words are frozen. */ \
  X(SPLIT, "t.split", "w*:i", OWN, T(PSEUDO) | T(ANY_WIDTH)) \
  X(JOIN, "t.join", "i:w*", OWN, T(PSEUDO) | T(ANY_WIDTH)) \
  /* The generic opcode `attrs.routine`, done by the runtime library. */ \
  X(LIBCALL, "t.libcall", "?*:.*", OWN, T(PSEUDO) | T(ANY_WIDTH))

// The abstract target's instructions. Selection takes the first that fits.
#define IRV_DAG_MACHINE_TABLE(X) \
  X(M_MOVI, "MOVI", "w:", DOES(CONSTANT), T(LEAF)) \
  X(M_MADD, "MADD", "i:iii", FUSES(ADD, MUL), 0) \
  X(M_ADDSL, "ADDSL", "i:iii", FUSES(ADD, SHL), 0) \
  X(M_ANDSR, "ANDSR", "i:iii", FUSES(AND, LSHR), 0) \
  X(M_ADDI, "ADDI", "i:i", DOES(ADD), T(IMMEDIATE)) \
  X(M_ANDI, "ANDI", "i:i", DOES(AND), T(IMMEDIATE)) \
  X(M_ORI, "ORI", "i:i", DOES(OR), T(IMMEDIATE)) \
  X(M_XORI, "XORI", "i:i", DOES(XOR), T(IMMEDIATE)) \
  X(M_SLLI, "SLLI", "i:i", DOES(SHL), T(IMMEDIATE)) \
  X(M_SRLI, "SRLI", "i:i", DOES(LSHR), T(IMMEDIATE)) \
  X(M_SRAI, "SRAI", "i:i", DOES(ASHR), T(IMMEDIATE)) \
  X(M_CMPI, "CMPI", "b:i", DOES(ICMP), T(IMMEDIATE)) \
  X(M_LEAI, "LEAI", "p:p", DOES(PTRADD), T(IMMEDIATE)) \
  X(M_ADD, "ADD", NULL, DOES(ADD), 0) \
  X(M_ADDS, "ADDS", NULL, DOES(UADDO), 0) \
  X(M_ADC, "ADC", NULL, DOES(ADD_CARRY), 0) \
  X(M_SUB, "SUB", NULL, DOES(SUB), 0) \
  X(M_SUBS, "SUBS", NULL, DOES(USUBO), 0) \
  X(M_SBC, "SBC", NULL, DOES(SUB_CARRY), 0) \
  X(M_MUL, "MUL", NULL, DOES(MUL), 0) \
  X(M_MULW, "MULW", NULL, DOES(UMUL_LOHI), 0) \
  X(M_DIVU, "DIVU", NULL, DOES(UDIV), 0) \
  X(M_DIVS, "DIVS", NULL, DOES(SDIV), 0) \
  X(M_AND, "AND", NULL, DOES(AND), 0) \
  X(M_OR, "OR", NULL, DOES(OR), 0) \
  X(M_XOR, "XOR", NULL, DOES(XOR), 0) \
  X(M_SLL, "SLL", NULL, DOES(SHL), 0) \
  X(M_SRL, "SRL", NULL, DOES(LSHR), 0) \
  X(M_SRA, "SRA", NULL, DOES(ASHR), 0) \
  X(M_SHLD, "SHLD", NULL, DOES(FSHL), 0) \
  X(M_SHRD, "SHRD", NULL, DOES(FSHR), 0) \
  X(M_CMP, "CMP", NULL, DOES(ICMP), 0) \
  X(M_CSEL, "CSEL", NULL, DOES(SELECT), 0) \
  X(M_MOV, "MOV", NULL, DOES(FREEZE), 0) \
  X(M_TEST, "TEST", NULL, DOES(TRUNC), 0) \
  X(M_SET, "SET", NULL, DOES(ZEXT), 0) \
  X(M_SETM, "SETM", NULL, DOES(SEXT), 0) \
  X(M_FMOV, "FMOV", NULL, DOES(BIT_CONVERT), 0) \
  X(M_FADD, "FADD", NULL, DOES(FADD), 0) \
  X(M_FSUB, "FSUB", NULL, DOES(FSUB), 0) \
  X(M_FMUL, "FMUL", NULL, DOES(FMUL), 0) \
  X(M_FDIV, "FDIV", NULL, DOES(FDIV), 0) \
  X(M_FNEG, "FNEG", NULL, DOES(FNEG), 0) \
  X(M_FABS, "FABS", NULL, DOES(FABS), 0) \
  X(M_FSQRT, "FSQRT", NULL, DOES(FSQRT), 0) \
  X(M_FCMP, "FCMP", NULL, DOES(FCMP), 0) \
  X(M_LEA, "LEA", NULL, DOES(PTRADD), 0) \
  X(M_LD, "LD", NULL, DOES(LOAD), 0) \
  X(M_ST, "ST", NULL, DOES(STORE), 0) \
  X(M_SWP, "SWP", NULL, DOES(ATOMIC_SWAP), 0) \
  X(M_AMO, "AMO", NULL, DOES(ATOMIC_RMW), 0) \
  X(M_CAS, "CAS", NULL, DOES(ATOMIC_CMP_SWAP), 0)

#define IRV_DAG_OPCODE_TABLE(X) \
  IRV_DAG_GENERIC_TABLE(X) IRV_DAG_TARGET_TABLE(X) IRV_DAG_MACHINE_TABLE(X)

typedef enum IRV_PACKED irv_dag_opcode {
#define X(name, ...) IRV_DAG_##name,
  IRV_DAG_OPCODE_TABLE(X)
#undef X
  IRV_DAG_NUM_OPCODES,
  IRV_DAG_FIRST_TARGET = IRV_DAG_SPLIT,
  IRV_DAG_FIRST_MACHINE = IRV_DAG_M_MOVI,
} irv_dag_opcode;
// clang-format on

typedef struct irv_dag_opcode_info {
  const char *name;
  const char *signature;   // NULL for that of the generic opcode: see irv_dag_signature()
  unsigned traits;         // a set of irv_dag_trait; a machine opcode adds its generic one's
  bool in_ir;              // generic: `code` and `intrinsic` say what it is in the IR
  irv_opcode code;         // IRV_OP_CALL for an intrinsic
  irv_intrinsic intrinsic; // else IRV_NOT_INTRINSIC
  irv_dag_opcode generic;  // machine: what it does
  irv_dag_opcode inner;    // machine: what it fuses, or IRV_DAG_ENTRY
} irv_dag_opcode_info;

extern const irv_dag_opcode_info irv_dag_opcodes[IRV_DAG_NUM_OPCODES];

// Exactly one of these holds for each opcode.
static inline bool irv_dag_opcode_is_generic(irv_dag_opcode opcode) {
  return opcode < IRV_DAG_FIRST_TARGET;
}
static inline bool irv_dag_opcode_is_target(irv_dag_opcode opcode) {
  return opcode >= IRV_DAG_FIRST_TARGET && opcode < IRV_DAG_FIRST_MACHINE;
}
static inline bool irv_dag_opcode_is_machine(irv_dag_opcode opcode) {
  return opcode >= IRV_DAG_FIRST_MACHINE;
}

// Returns the generic opcode that a machine opcode does, or any other opcode itself.
static inline irv_dag_opcode irv_dag_opcode_base(irv_dag_opcode opcode) {
  return irv_dag_opcode_is_machine(opcode) ? irv_dag_opcodes[opcode].generic : opcode;
}

// Says whether an opcode has a trait.
static inline bool irv_dag_opcode_has(irv_dag_opcode opcode, irv_dag_trait trait) {
  return (irv_dag_opcodes[opcode].traits | irv_dag_opcodes[irv_dag_opcode_base(opcode)].traits) &
         trait;
}

// Returns an opcode's signature.
const char *irv_dag_signature(irv_dag_opcode opcode);

// Finds the first generic opcode that means this instruction or intrinsic, if there is one.
bool irv_dag_opcode_for(irv_opcode code, irv_intrinsic intrinsic, irv_dag_opcode *opcode);
