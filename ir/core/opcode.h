// The opcode table, which drives the parser, printer, checker and generator, and the vocabulary
// that goes with it: flags, predicates, orderings.
#pragma once

#include "ir/core/fwd.h"

// Flags, in the order in which they are printed: name, bit, spelling.
#define IRV_FLAG_TABLE(X) \
  X(INBOUNDS, 0, "inbounds") \
  X(NUSW, 1, "nusw") /* set whenever inbounds is */ \
  X(NUW, 2, "nuw") \
  X(NSW, 3, "nsw") \
  X(EXACT, 4, "exact") \
  X(DISJOINT, 5, "disjoint") \
  X(NNEG, 6, "nneg") \
  X(SAMESIGN, 7, "samesign") \
  X(REASSOC, 8, "reassoc") \
  X(NNAN, 9, "nnan") \
  X(NINF, 10, "ninf") \
  X(NSZ, 11, "nsz") \
  X(ARCP, 12, "arcp") \
  X(CONTRACT, 13, "contract") \
  X(AFN, 14, "afn") \
  X(WEAK, 15, "weak") \
  X(VOLATILE, 16, "volatile") \
  X(INALLOCA, 17, "inalloca") \
  X(SWIFTERROR, 18, "swifterror") \
  X(CLEANUP, 19, "cleanup") \
  X(ELEMENTWISE, 20, "elementwise")

typedef enum irv_flag {
#define X(name, bit, spelling) IRV_FLAG_##name = 1 << (bit),
  IRV_FLAG_TABLE(X)
#undef X
} irv_flag;

// A set of irv_flag.
typedef uint32_t irv_flags;

#define IRV_NUM_FLAGS 21U
#define IRV_FLAGS_WRAP ((irv_flags)(IRV_FLAG_NUW | IRV_FLAG_NSW))
#define IRV_FLAGS_GEP ((irv_flags)(IRV_FLAG_INBOUNDS | IRV_FLAG_NUSW | IRV_FLAG_NUW))
#define IRV_FLAGS_FAST ((irv_flags)(2 * IRV_FLAG_AFN - IRV_FLAG_REASSOC))
// The flags that only make a promise or allow a rewrite, so that dropping one is always right.
#define IRV_FLAGS_OPTIONAL ((irv_flags)(2 * IRV_FLAG_AFN - 1))

// How an instruction is written, and so how its operands are laid out.
typedef enum irv_form {
  IRV_FORM_UNARY,   // value
  IRV_FORM_BINARY,  // left, right
  IRV_FORM_CAST,    // value
  IRV_FORM_COMPARE, // left, right
  IRV_FORM_CALL,    // arguments, bundle operands, successors, callee
  IRV_FORM_OTHER,   // as the table says
} irv_form;

// What the scalar type of an operand or result must be.
typedef enum irv_domain {
  IRV_DOMAIN_ANY,
  IRV_DOMAIN_INT,
  IRV_DOMAIN_FLOAT,
  IRV_DOMAIN_POINTER,
  IRV_DOMAIN_INT_OR_POINTER,
  IRV_DOMAIN_VOID,
} irv_domain;

typedef enum irv_trait {
  IRV_TRAIT_TERMINATOR = 1 << 0,
  IRV_TRAIT_PAD = 1 << 1, // an exception-handling pad
  IRV_TRAIT_COMMUTATIVE = 1 << 2,
  IRV_TRAIT_ASSOCIATIVE = 1 << 3,
  IRV_TRAIT_IDEMPOTENT = 1 << 4, // x op x is x
  IRV_TRAIT_NILPOTENT = 1 << 5,  // x op x is the identity
  IRV_TRAIT_DIVIDES = 1 << 6,    // undefined behaviour for some divisors
  IRV_TRAIT_SHIFTS = 1 << 7,     // poison for an amount past the width
  IRV_TRAIT_READS = 1 << 8,
  IRV_TRAIT_WRITES = 1 << 9,
  IRV_TRAIT_NARROWS = 1 << 10,
  IRV_TRAIT_WIDENS = 1 << 11,
} irv_trait;

// name, spelling, form, first operand, result, least and most operands (-1: any), flags, traits.
// F() and T() are defined by the file that expands the last two columns.
// clang-format off
#define IRV_OPCODE_TABLE(X) \
  /* [value] */ \
  X(RET, "ret", OTHER, ANY, VOID, 0, 1, 0, T(TERMINATOR)) \
  /* block; or condition, block if true, block if false */ \
  X(BR, "br", OTHER, ANY, VOID, 1, 3, 0, T(TERMINATOR)) \
  /* condition, default block, then a constant and a block for each case */ \
  X(SWITCH, "switch", OTHER, INT, VOID, 2, -1, 0, T(TERMINATOR)) \
  /* address, blocks */ \
  X(INDIRECTBR, "indirectbr", OTHER, POINTER, VOID, 1, -1, 0, T(TERMINATOR)) \
  /* successors: normal, unwind */ \
  X(INVOKE, "invoke", CALL, ANY, ANY, 3, -1, 0, T(TERMINATOR)) \
  /* successors: default, indirect ones */ \
  X(CALLBR, "callbr", CALL, ANY, ANY, 2, -1, 0, T(TERMINATOR)) \
  X(RESUME, "resume", OTHER, ANY, VOID, 1, 1, 0, T(TERMINATOR)) \
  X(UNREACHABLE, "unreachable", OTHER, ANY, VOID, 0, 0, 0, T(TERMINATOR)) \
  /* pad, [unwind block] */ \
  X(CLEANUPRET, "cleanupret", OTHER, ANY, VOID, 1, 2, 0, T(TERMINATOR)) \
  /* pad, block */ \
  X(CATCHRET, "catchret", OTHER, ANY, VOID, 2, 2, 0, T(TERMINATOR) | T(READS) | T(WRITES)) \
  /* parent pad, [unwind block, if the operation has_unwind], handlers */ \
  X(CATCHSWITCH, "catchswitch", OTHER, ANY, ANY, 2, -1, 0, T(TERMINATOR) | T(PAD)) \
  X(FNEG, "fneg", UNARY, FLOAT, FLOAT, 1, 1, IRV_FLAGS_FAST, 0) \
  X(FREEZE, "freeze", UNARY, ANY, ANY, 1, 1, 0, 0) \
  X(ADD, "add", BINARY, INT, INT, 2, 2, IRV_FLAGS_WRAP, T(COMMUTATIVE) | T(ASSOCIATIVE)) \
  X(SUB, "sub", BINARY, INT, INT, 2, 2, IRV_FLAGS_WRAP, 0) \
  X(MUL, "mul", BINARY, INT, INT, 2, 2, IRV_FLAGS_WRAP, T(COMMUTATIVE) | T(ASSOCIATIVE)) \
  X(UDIV, "udiv", BINARY, INT, INT, 2, 2, F(EXACT), T(DIVIDES)) \
  X(SDIV, "sdiv", BINARY, INT, INT, 2, 2, F(EXACT), T(DIVIDES)) \
  X(UREM, "urem", BINARY, INT, INT, 2, 2, 0, T(DIVIDES)) \
  X(SREM, "srem", BINARY, INT, INT, 2, 2, 0, T(DIVIDES)) \
  X(SHL, "shl", BINARY, INT, INT, 2, 2, IRV_FLAGS_WRAP, T(SHIFTS)) \
  X(LSHR, "lshr", BINARY, INT, INT, 2, 2, F(EXACT), T(SHIFTS)) \
  X(ASHR, "ashr", BINARY, INT, INT, 2, 2, F(EXACT), T(SHIFTS)) \
  X(AND, "and", BINARY, INT, INT, 2, 2, 0, T(COMMUTATIVE) | T(ASSOCIATIVE) | T(IDEMPOTENT)) \
  X(OR, "or", BINARY, INT, INT, 2, 2, F(DISJOINT), T(COMMUTATIVE) | T(ASSOCIATIVE) | T(IDEMPOTENT)) \
  X(XOR, "xor", BINARY, INT, INT, 2, 2, 0, T(COMMUTATIVE) | T(ASSOCIATIVE) | T(NILPOTENT)) \
  X(FADD, "fadd", BINARY, FLOAT, FLOAT, 2, 2, IRV_FLAGS_FAST, T(COMMUTATIVE)) \
  X(FSUB, "fsub", BINARY, FLOAT, FLOAT, 2, 2, IRV_FLAGS_FAST, 0) \
  X(FMUL, "fmul", BINARY, FLOAT, FLOAT, 2, 2, IRV_FLAGS_FAST, T(COMMUTATIVE)) \
  X(FDIV, "fdiv", BINARY, FLOAT, FLOAT, 2, 2, IRV_FLAGS_FAST, 0) \
  X(FREM, "frem", BINARY, FLOAT, FLOAT, 2, 2, IRV_FLAGS_FAST, 0) \
  X(TRUNC, "trunc", CAST, INT, INT, 1, 1, IRV_FLAGS_WRAP, T(NARROWS)) \
  X(ZEXT, "zext", CAST, INT, INT, 1, 1, F(NNEG), T(WIDENS)) \
  X(SEXT, "sext", CAST, INT, INT, 1, 1, 0, T(WIDENS)) \
  X(FPTRUNC, "fptrunc", CAST, FLOAT, FLOAT, 1, 1, IRV_FLAGS_FAST, T(NARROWS)) \
  X(FPEXT, "fpext", CAST, FLOAT, FLOAT, 1, 1, IRV_FLAGS_FAST, T(WIDENS)) \
  X(FPTOUI, "fptoui", CAST, FLOAT, INT, 1, 1, 0, 0) \
  X(FPTOSI, "fptosi", CAST, FLOAT, INT, 1, 1, 0, 0) \
  X(UITOFP, "uitofp", CAST, INT, FLOAT, 1, 1, F(NNEG) | IRV_FLAGS_FAST, 0) \
  X(SITOFP, "sitofp", CAST, INT, FLOAT, 1, 1, IRV_FLAGS_FAST, 0) \
  X(PTRTOINT, "ptrtoint", CAST, POINTER, INT, 1, 1, 0, 0) \
  X(PTRTOADDR, "ptrtoaddr", CAST, POINTER, INT, 1, 1, 0, 0) \
  X(INTTOPTR, "inttoptr", CAST, INT, POINTER, 1, 1, 0, 0) \
  X(BITCAST, "bitcast", CAST, ANY, ANY, 1, 1, 0, 0) \
  X(ADDRSPACECAST, "addrspacecast", CAST, POINTER, POINTER, 1, 1, 0, 0) \
  X(ICMP, "icmp", COMPARE, INT_OR_POINTER, INT, 2, 2, F(SAMESIGN), 0) \
  X(FCMP, "fcmp", COMPARE, FLOAT, INT, 2, 2, IRV_FLAGS_FAST, 0) \
  /* count, always present */ \
  X(ALLOCA, "alloca", OTHER, INT, POINTER, 1, 1, F(INALLOCA) | F(SWIFTERROR), 0) \
  X(LOAD, "load", OTHER, POINTER, ANY, 1, 1, F(VOLATILE) | F(ELEMENTWISE), T(READS)) \
  /* value, pointer */ \
  X(STORE, "store", OTHER, ANY, VOID, 2, 2, F(VOLATILE) | F(ELEMENTWISE), T(WRITES)) \
  X(FENCE, "fence", OTHER, ANY, VOID, 0, 0, 0, T(READS) | T(WRITES)) \
  /* pointer, expected, new */ \
  X(CMPXCHG, "cmpxchg", OTHER, POINTER, ANY, 3, 3, F(WEAK) | F(VOLATILE), T(READS) | T(WRITES)) \
  /* pointer, value */ \
  X(ATOMICRMW, "atomicrmw", OTHER, POINTER, ANY, 2, 2, F(VOLATILE) | F(ELEMENTWISE), \
    T(READS) | T(WRITES)) \
  /* pointer, indices */ \
  X(GEP, "getelementptr", OTHER, POINTER, POINTER, 1, -1, IRV_FLAGS_GEP, 0) \
  /* a value and a block for each incoming edge; the blocks are uses too */ \
  X(PHI, "phi", OTHER, ANY, ANY, 0, -1, IRV_FLAGS_FAST, 0) \
  X(SELECT, "select", OTHER, INT, ANY, 3, 3, IRV_FLAGS_FAST, 0) \
  X(CALL, "call", CALL, ANY, ANY, 1, -1, IRV_FLAGS_FAST, 0) \
  X(VA_ARG, "va_arg", OTHER, ANY, ANY, 1, 1, 0, T(READS) | T(WRITES)) \
  /* vector, index */ \
  X(EXTRACTELEMENT, "extractelement", OTHER, ANY, ANY, 2, 2, 0, 0) \
  /* vector, element, index */ \
  X(INSERTELEMENT, "insertelement", OTHER, ANY, ANY, 3, 3, 0, 0) \
  /* vector, vector, constant mask */ \
  X(SHUFFLEVECTOR, "shufflevector", OTHER, ANY, ANY, 3, 3, 0, 0) \
  X(EXTRACTVALUE, "extractvalue", OTHER, ANY, ANY, 1, 1, 0, 0) \
  /* aggregate, element */ \
  X(INSERTVALUE, "insertvalue", OTHER, ANY, ANY, 2, 2, 0, 0) \
  /* clauses: one of array type is a filter, any other a catch */ \
  X(LANDINGPAD, "landingpad", OTHER, ANY, ANY, 0, -1, F(CLEANUP), T(PAD)) \
  /* parent pad, arguments */ \
  X(CATCHPAD, "catchpad", OTHER, ANY, ANY, 1, -1, 0, T(PAD) | T(READS) | T(WRITES)) \
  X(CLEANUPPAD, "cleanuppad", OTHER, ANY, ANY, 1, -1, 0, T(PAD)) \
  /* bytes, offset in bits */ \
  X(BITEXTRACT, "bitextract", OTHER, ANY, ANY, 2, 2, 0, 0) \
  /* bytes, value, offset in bits */ \
  X(BITINSERT, "bitinsert", OTHER, ANY, ANY, 3, 3, 0, 0)
// clang-format on

typedef enum IRV_PACKED irv_opcode {
#define X(name, ...) IRV_OP_##name,
  IRV_OPCODE_TABLE(X)
#undef X
} irv_opcode;

enum { IRV_NUM_OPCODES = IRV_OP_BITINSERT + 1 };

typedef struct irv_opcode_info {
  const char *name;
  irv_form form;
  irv_domain operand; // of the first operand
  irv_domain result;
  uint32_t min_operands;
  uint32_t max_operands;
  irv_flags flags; // those it may carry; fast-math ones only where the type is floating point
  unsigned traits; // a set of irv_trait
} irv_opcode_info;

extern const irv_opcode_info irv_opcodes[IRV_NUM_OPCODES];

// Says whether an opcode has a trait.
static inline bool irv_opcode_has(irv_opcode opcode, irv_trait trait) {
  return (irv_opcodes[opcode].traits & trait) != 0;
}

// Says whether the scalar type of `type` lies in `domain`.
bool irv_domain_holds(irv_domain domain, const irv_type *type);

// Returns the first release, from 14 on, that reads `opcode`.
unsigned irv_opcode_since(irv_opcode opcode);

// Returns the flags of `opcode` that release `llvm` reads.
irv_flags irv_opcode_flags_in(irv_opcode opcode, unsigned llvm);

// Returns the spelling of one flag.
const char *irv_flag_name(irv_flag flag);

// A floating-point predicate is its truth table: bit 0 equal, 1 greater, 2 less, 3 unordered.
// clang-format off
#define IRV_PREDICATE_TABLE(X) \
  X(FCMP_FALSE, "false") X(FCMP_OEQ, "oeq") X(FCMP_OGT, "ogt") X(FCMP_OGE, "oge") \
  X(FCMP_OLT, "olt") X(FCMP_OLE, "ole") X(FCMP_ONE, "one") X(FCMP_ORD, "ord") \
  X(FCMP_UNO, "uno") X(FCMP_UEQ, "ueq") X(FCMP_UGT, "ugt") X(FCMP_UGE, "uge") \
  X(FCMP_ULT, "ult") X(FCMP_ULE, "ule") X(FCMP_UNE, "une") X(FCMP_TRUE, "true") \
  X(ICMP_EQ, "eq") X(ICMP_NE, "ne") \
  X(ICMP_UGT, "ugt") X(ICMP_UGE, "uge") X(ICMP_ULT, "ult") X(ICMP_ULE, "ule") \
  X(ICMP_SGT, "sgt") X(ICMP_SGE, "sge") X(ICMP_SLT, "slt") X(ICMP_SLE, "sle")

#define IRV_ORDERING_TABLE(X) \
  X(NOT_ATOMIC, "") X(UNORDERED, "unordered") X(MONOTONIC, "monotonic") X(ACQUIRE, "acquire") \
  X(RELEASE, "release") X(ACQ_REL, "acq_rel") X(SEQ_CST, "seq_cst")

// name, spelling, the domain of its value, first release that reads it
#define IRV_RMW_TABLE(X) \
  X(XCHG, "xchg", ANY, 14) X(ADD, "add", INT, 14) X(SUB, "sub", INT, 14) X(AND, "and", INT, 14) \
  X(NAND, "nand", INT, 14) X(OR, "or", INT, 14) X(XOR, "xor", INT, 14) X(MAX, "max", INT, 14) \
  X(MIN, "min", INT, 14) X(UMAX, "umax", INT, 14) X(UMIN, "umin", INT, 14) \
  X(FADD, "fadd", FLOAT, 14) X(FSUB, "fsub", FLOAT, 14) X(FMAX, "fmax", FLOAT, 15) \
  X(FMIN, "fmin", FLOAT, 15) X(FMAXIMUM, "fmaximum", FLOAT, 21) X(FMINIMUM, "fminimum", FLOAT, 21) \
  X(UINC_WRAP, "uinc_wrap", INT, 16) X(UDEC_WRAP, "udec_wrap", INT, 16) \
  X(USUB_COND, "usub_cond", INT, 20) X(USUB_SAT, "usub_sat", INT, 20) \
  X(FMAXIMUMNUM, "fmaximumnum", FLOAT, 23) X(FMINIMUMNUM, "fminimumnum", FLOAT, 23)
// clang-format on

typedef enum IRV_PACKED irv_predicate {
#define X(name, spelling) IRV_##name,
  IRV_PREDICATE_TABLE(X)
#undef X
} irv_predicate;

typedef enum IRV_PACKED irv_ordering {
#define X(name, spelling) IRV_ORDER_##name,
  IRV_ORDERING_TABLE(X)
#undef X
} irv_ordering;

typedef enum IRV_PACKED irv_rmw {
#define X(name, ...) IRV_RMW_##name,
  IRV_RMW_TABLE(X)
#undef X
} irv_rmw;

enum { IRV_NUM_RMWS = IRV_RMW_FMINIMUMNUM + 1 };

typedef struct irv_rmw_info {
  const char *name;
  irv_domain domain;
  unsigned since;
} irv_rmw_info;

extern const irv_rmw_info irv_rmws[IRV_NUM_RMWS];

// Each returns the spelling.
const char *irv_predicate_name(irv_predicate predicate);
const char *irv_ordering_name(irv_ordering ordering);

// Returns the predicate that holds exactly when this one does not.
irv_predicate irv_predicate_inverse(irv_predicate predicate);

// Returns the predicate that means the same with the operands exchanged.
irv_predicate irv_predicate_swapped(irv_predicate predicate);

// Says whether a predicate compares integers as signed.
static inline bool irv_predicate_is_signed(irv_predicate predicate) {
  return predicate >= IRV_ICMP_SGT;
}
