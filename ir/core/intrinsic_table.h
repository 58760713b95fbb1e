// The intrinsics: name, spelling, overloads, signature, effects, traits, first release.
//
// Overloads has a letter for each type that is part of the name: `i` integer or a vector of them,
// `f` likewise for floating point, `p` pointer, `v` vector, `a` any.
//
// The signature gives the result, then the parameters. T0 is the first overload, E0 its element,
// and B0 an i1 for each of its lanes; braces make a struct; `!` marks a constant argument.
//
// Traits: S speculatable, C commutative, T may throw, R may not return, N never returns,
// P only passes on its first argument, I does nothing that a program can tell.
#pragma once

// clang-format off
#define IRV_INTRINSIC_TABLE(X) \
  /* integers */ \
  X(ABS, "abs", "i", "T0 T0 i1!", NONE, S, 14) \
  X(CTLZ, "ctlz", "i", "T0 T0 i1!", NONE, S, 14) \
  X(CTTZ, "cttz", "i", "T0 T0 i1!", NONE, S, 14) \
  X(SMAX, "smax", "i", "T0 T0 T0", NONE, S | C, 14) \
  X(SMIN, "smin", "i", "T0 T0 T0", NONE, S | C, 14) \
  X(UMAX, "umax", "i", "T0 T0 T0", NONE, S | C, 14) \
  X(UMIN, "umin", "i", "T0 T0 T0", NONE, S | C, 14) \
  X(SADD_SAT, "sadd.sat", "i", "T0 T0 T0", NONE, S | C, 14) \
  X(UADD_SAT, "uadd.sat", "i", "T0 T0 T0", NONE, S | C, 14) \
  X(SSUB_SAT, "ssub.sat", "i", "T0 T0 T0", NONE, S, 14) \
  X(USUB_SAT, "usub.sat", "i", "T0 T0 T0", NONE, S, 14) \
  X(SSHL_SAT, "sshl.sat", "i", "T0 T0 T0", NONE, S, 14) \
  X(USHL_SAT, "ushl.sat", "i", "T0 T0 T0", NONE, S, 14) \
  X(CTPOP, "ctpop", "i", "T0 T0", NONE, S, 14) \
  X(BSWAP, "bswap", "i", "T0 T0", NONE, S, 14) \
  X(BITREVERSE, "bitreverse", "i", "T0 T0", NONE, S, 14) \
  X(FSHL, "fshl", "i", "T0 T0 T0 T0", NONE, S, 14) \
  X(FSHR, "fshr", "i", "T0 T0 T0 T0", NONE, S, 14) \
  X(SADD_WITH_OVERFLOW, "sadd.with.overflow", "i", "{T0 B0} T0 T0", NONE, S | C, 14) \
  X(UADD_WITH_OVERFLOW, "uadd.with.overflow", "i", "{T0 B0} T0 T0", NONE, S | C, 14) \
  X(SMUL_WITH_OVERFLOW, "smul.with.overflow", "i", "{T0 B0} T0 T0", NONE, S | C, 14) \
  X(UMUL_WITH_OVERFLOW, "umul.with.overflow", "i", "{T0 B0} T0 T0", NONE, S | C, 14) \
  X(SSUB_WITH_OVERFLOW, "ssub.with.overflow", "i", "{T0 B0} T0 T0", NONE, S, 14) \
  X(USUB_WITH_OVERFLOW, "usub.with.overflow", "i", "{T0 B0} T0 T0", NONE, S, 14) \
  X(SCMP, "scmp", "ii", "T0 T1 T1", NONE, S, 19) \
  X(UCMP, "ucmp", "ii", "T0 T1 T1", NONE, S, 19) \
  X(CLMUL, "clmul", "i", "T0 T0 T0", NONE, S | C, 22) \
  X(SMUL_FIX, "smul.fix", "i", "T0 T0 T0 i32!", NONE, S | C, 14) \
  X(UMUL_FIX, "umul.fix", "i", "T0 T0 T0 i32!", NONE, S | C, 14) \
  X(SMUL_FIX_SAT, "smul.fix.sat", "i", "T0 T0 T0 i32!", NONE, S | C, 14) \
  X(UMUL_FIX_SAT, "umul.fix.sat", "i", "T0 T0 T0 i32!", NONE, S | C, 14) \
  X(SDIV_FIX, "sdiv.fix", "i", "T0 T0 T0 i32!", NONE, 0, 14) \
  X(UDIV_FIX, "udiv.fix", "i", "T0 T0 T0 i32!", NONE, 0, 14) \
  X(SDIV_FIX_SAT, "sdiv.fix.sat", "i", "T0 T0 T0 i32!", NONE, 0, 14) \
  X(UDIV_FIX_SAT, "udiv.fix.sat", "i", "T0 T0 T0 i32!", NONE, 0, 14) \
  /* floating point */ \
  X(FABS, "fabs", "f", "T0 T0", NONE, S, 14) \
  X(SQRT, "sqrt", "f", "T0 T0", NONE, S, 14) \
  X(SIN, "sin", "f", "T0 T0", NONE, S, 14) \
  X(COS, "cos", "f", "T0 T0", NONE, S, 14) \
  X(TAN, "tan", "f", "T0 T0", NONE, S, 19) \
  X(ASIN, "asin", "f", "T0 T0", NONE, S, 19) \
  X(ACOS, "acos", "f", "T0 T0", NONE, S, 19) \
  X(ATAN, "atan", "f", "T0 T0", NONE, S, 19) \
  X(SINH, "sinh", "f", "T0 T0", NONE, S, 19) \
  X(COSH, "cosh", "f", "T0 T0", NONE, S, 19) \
  X(TANH, "tanh", "f", "T0 T0", NONE, S, 19) \
  X(EXP, "exp", "f", "T0 T0", NONE, S, 14) \
  X(EXP2, "exp2", "f", "T0 T0", NONE, S, 14) \
  X(EXP10, "exp10", "f", "T0 T0", NONE, S, 18) \
  X(LOG, "log", "f", "T0 T0", NONE, S, 14) \
  X(LOG2, "log2", "f", "T0 T0", NONE, S, 14) \
  X(LOG10, "log10", "f", "T0 T0", NONE, S, 14) \
  X(FLOOR, "floor", "f", "T0 T0", NONE, S, 14) \
  X(CEIL, "ceil", "f", "T0 T0", NONE, S, 14) \
  X(TRUNC, "trunc", "f", "T0 T0", NONE, S, 14) \
  X(RINT, "rint", "f", "T0 T0", NONE, S, 14) \
  X(NEARBYINT, "nearbyint", "f", "T0 T0", NONE, S, 14) \
  X(ROUND, "round", "f", "T0 T0", NONE, S, 14) \
  X(ROUNDEVEN, "roundeven", "f", "T0 T0", NONE, S, 14) \
  X(CANONICALIZE, "canonicalize", "f", "T0 T0", NONE, S, 14) \
  X(ARITHMETIC_FENCE, "arithmetic.fence", "f", "T0 T0", NONE, S, 14) \
  X(POW, "pow", "f", "T0 T0 T0", NONE, S, 14) \
  X(ATAN2, "atan2", "f", "T0 T0 T0", NONE, S, 20) \
  X(COPYSIGN, "copysign", "f", "T0 T0 T0", NONE, S, 14) \
  X(MINNUM, "minnum", "f", "T0 T0 T0", NONE, S | C, 14) \
  X(MAXNUM, "maxnum", "f", "T0 T0 T0", NONE, S | C, 14) \
  X(MINIMUM, "minimum", "f", "T0 T0 T0", NONE, S | C, 14) \
  X(MAXIMUM, "maximum", "f", "T0 T0 T0", NONE, S | C, 14) \
  X(MINIMUMNUM, "minimumnum", "f", "T0 T0 T0", NONE, S | C, 20) \
  X(MAXIMUMNUM, "maximumnum", "f", "T0 T0 T0", NONE, S | C, 20) \
  X(FMA, "fma", "f", "T0 T0 T0 T0", NONE, S | C, 14) \
  X(FMULADD, "fmuladd", "f", "T0 T0 T0 T0", NONE, S | C, 14) \
  X(POWI, "powi", "fi", "T0 T0 T1", NONE, S, 14) \
  X(LDEXP, "ldexp", "fi", "T0 T0 T1", NONE, S, 17) \
  X(FREXP, "frexp", "fi", "{T0 T1} T0", NONE, S, 17) \
  X(MODF, "modf", "f", "{T0 T0} T0", NONE, S, 21) \
  X(SINCOS, "sincos", "f", "{T0 T0} T0", NONE, S, 20) \
  X(SINCOSPI, "sincospi", "f", "{T0 T0} T0", NONE, S, 21) \
  X(LROUND, "lround", "if", "T0 T1", NONE, S, 14) \
  X(LLROUND, "llround", "if", "T0 T1", NONE, S, 14) \
  X(LRINT, "lrint", "if", "T0 T1", NONE, S, 14) \
  X(LLRINT, "llrint", "if", "T0 T1", NONE, S, 14) \
  X(FPTOSI_SAT, "fptosi.sat", "if", "T0 T1", NONE, S, 14) \
  X(FPTOUI_SAT, "fptoui.sat", "if", "T0 T1", NONE, S, 14) \
  X(IS_FPCLASS, "is.fpclass", "f", "B0 T0 i32!", NONE, S, 15) \
  X(FPTRUNC_ROUND, "fptrunc.round", "ff", "T0 T1 md", NONE, S, 15) \
  /* vectors */ \
  X(VECTOR_REDUCE_ADD, "vector.reduce.add", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_MUL, "vector.reduce.mul", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_AND, "vector.reduce.and", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_OR, "vector.reduce.or", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_XOR, "vector.reduce.xor", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_SMAX, "vector.reduce.smax", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_SMIN, "vector.reduce.smin", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_UMAX, "vector.reduce.umax", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_UMIN, "vector.reduce.umin", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_FMAX, "vector.reduce.fmax", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_FMIN, "vector.reduce.fmin", "v", "E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_FMAXIMUM, "vector.reduce.fmaximum", "v", "E0 T0", NONE, S, 17) \
  X(VECTOR_REDUCE_FMINIMUM, "vector.reduce.fminimum", "v", "E0 T0", NONE, S, 17) \
  X(VECTOR_REDUCE_FADD, "vector.reduce.fadd", "v", "E0 E0 T0", NONE, S, 14) \
  X(VECTOR_REDUCE_FMUL, "vector.reduce.fmul", "v", "E0 E0 T0", NONE, S, 14) \
  X(VECTOR_REVERSE, "vector.reverse", "v", "T0 T0", NONE, S, 19) \
  X(VECTOR_INSERT, "vector.insert", "vv", "T0 T0 T1 i64!", NONE, S, 15) \
  X(VECTOR_EXTRACT, "vector.extract", "vv", "T0 T1 i64!", NONE, S, 15) \
  X(STEPVECTOR, "stepvector", "v", "T0", NONE, S, 20) \
  X(VSCALE, "vscale", "i", "T0", NONE, S, 14) \
  X(GET_ACTIVE_LANE_MASK, "get.active.lane.mask", "vi", "T0 T1 T1", NONE, 0, 14) \
  X(MASKED_LOAD, "masked.load", "vp", "T0 T1 B0 T0", ARG_READ, 0, 22) \
  X(MASKED_STORE, "masked.store", "vp", "void T0 T1 B0", ARG_WRITE, 0, 22) \
  X(MASKED_GATHER, "masked.gather", "vv", "T0 T1 B0 T0", READ, 0, 22) \
  X(MASKED_SCATTER, "masked.scatter", "vv", "void T0 T1 B0", WRITE, 0, 22) \
  X(MASKED_EXPANDLOAD, "masked.expandload", "vp", "T0 T1 B0 T0", READ, 0, 23) \
  X(MASKED_COMPRESSSTORE, "masked.compressstore", "vp", "void T0 T1 B0", ARG_WRITE, 0, 23) \
  /* memory */ \
  X(MEMCPY, "memcpy", "ppi", "void T0 T1 T2 i1!", ARG, 0, 14) \
  X(MEMCPY_INLINE, "memcpy.inline", "ppi", "void T0 T1 T2 i1!", ARG, 0, 14) \
  X(MEMMOVE, "memmove", "ppi", "void T0 T1 T2 i1!", ARG, 0, 14) \
  X(MEMSET, "memset", "pi", "void T0 i8 T1 i1!", ARG_WRITE, 0, 14) \
  X(MEMSET_INLINE, "memset.inline", "pi", "void T0 i8 T1 i1!", ARG_WRITE, 0, 15) \
  X(MEMCPY_ELEMENT_UNORDERED_ATOMIC, "memcpy.element.unordered.atomic", \
    "ppi", "void T0 T1 T2 i32!", ARG, 0, 14) \
  X(MEMMOVE_ELEMENT_UNORDERED_ATOMIC, "memmove.element.unordered.atomic", \
    "ppi", "void T0 T1 T2 i32!", ARG, 0, 14) \
  X(MEMSET_ELEMENT_UNORDERED_ATOMIC, "memset.element.unordered.atomic", \
    "pi", "void T0 i8 T1 i32!", ARG_WRITE, 0, 14) \
  X(LIFETIME_START, "lifetime.start", "p", "void T0", ARG, 0, 22) \
  X(LIFETIME_END, "lifetime.end", "p", "void T0", ARG, 0, 22) \
  X(INVARIANT_START, "invariant.start", "p", "ptr i64! T0", ARG, 0, 14) \
  X(INVARIANT_END, "invariant.end", "p", "void ptr i64! T0", ARG, 0, 14) \
  X(LAUNDER_INVARIANT_GROUP, "launder.invariant.group", "p", "T0 T0", HIDDEN, S, 14) \
  X(STRIP_INVARIANT_GROUP, "strip.invariant.group", "p", "T0 T0", NONE, S, 14) \
  X(THREADLOCAL_ADDRESS, "threadlocal.address", "p", "T0 T0", NONE, S | P, 16) \
  X(PTRMASK, "ptrmask", "ai", "T0 T0 T1", NONE, S, 14) \
  X(OBJECTSIZE, "objectsize", "ip", "T0 T1 i1! i1! i1!", NONE, S, 14) \
  X(PREFETCH, "prefetch", "p", "void T0 i32! i32! i32!", ARG | HIDDEN, I, 14) \
  X(STACKSAVE, "stacksave", "p", "T0", ANY, 0, 18) \
  X(STACKRESTORE, "stackrestore", "p", "void T0", ANY, 0, 18) \
  X(VA_START, "va_start", "p", "void T0", ANY, 0, 19) \
  X(VA_END, "va_end", "p", "void T0", ANY, 0, 19) \
  X(VA_COPY, "va_copy", "p", "void T0 T0", ANY, 0, 19) \
  X(LOAD_RELATIVE, "load.relative", "i", "ptr ptr T0", ARG_READ, 0, 14) \
  X(EXPERIMENTAL_NOALIAS_SCOPE_DECL, "experimental.noalias.scope.decl", \
    "", "void md", HIDDEN, 0, 14) \
  /* hints and control */ \
  X(ASSUME, "assume", "", "void i1", HIDDEN, 0, 14) \
  X(EXPECT, "expect", "i", "T0 T0 T0", NONE, P, 14) \
  X(EXPECT_WITH_PROBABILITY, "expect.with.probability", "i", "T0 T0 T0 double!", NONE, P, 14) \
  X(IS_CONSTANT, "is.constant", "a", "i1 T0", NONE, 0, 14) \
  X(DONOTHING, "donothing", "", "void", NONE, I, 14) \
  X(SIDEEFFECT, "sideeffect", "", "void", HIDDEN, 0, 14) \
  X(FAKE_USE, "fake.use", "", "void ...", HIDDEN, I, 20) \
  X(PSEUDOPROBE, "pseudoprobe", "", "void i64 i64 i32 i64", HIDDEN, I, 14) \
  X(TRAP, "trap", "", "void", HIDDEN, N | R, 14) \
  X(UBSANTRAP, "ubsantrap", "", "void i8!", HIDDEN, N | R, 14) \
  X(DEBUGTRAP, "debugtrap", "", "void", ANY, R, 14) \
  X(ALLOW_RUNTIME_CHECK, "allow.runtime.check", "", "i1 md", HIDDEN, 0, 19) \
  X(ALLOW_UBSAN_CHECK, "allow.ubsan.check", "", "i1 i8!", HIDDEN, 0, 19) \
  X(ANNOTATION, "annotation", "ip", "T0 T0 T1 T1 i32", HIDDEN, P, 16) \
  X(PTR_ANNOTATION, "ptr.annotation", "pp", "T0 T0 T1 T1 i32 T1", HIDDEN, P, 16) \
  X(VAR_ANNOTATION, "var.annotation", "pp", "void T0 T1 T1 i32 T1", HIDDEN, I, 16) \
  X(EXPERIMENTAL_GUARD, "experimental.guard", "", "void i1 ...", ANY, T | R, 14) \
  X(EXPERIMENTAL_DEOPTIMIZE, "experimental.deoptimize", "a", "T0 ...", ANY, T | R, 14) \
  X(EXPERIMENTAL_WIDENABLE_CONDITION, "experimental.widenable.condition", "", "i1", HIDDEN, S, 14) \
  X(EH_TYPEID_FOR, "eh.typeid.for", "p", "i32 T0", NONE, 0, 19) \
  X(FRAMEADDRESS, "frameaddress", "p", "T0 i32!", NONE, 0, 14) \
  X(RETURNADDRESS, "returnaddress", "p", "T0 i32!", NONE, 0, 23) \
  X(LOCALESCAPE, "localescape", "", "void ...", ANY, 0, 14) \
  X(LOCALRECOVER, "localrecover", "", "ptr ptr ptr i32!", NONE, 0, 14) \
  X(GCROOT, "gcroot", "", "void ptr ptr", ANY, R, 14) \
  X(GCREAD, "gcread", "", "ptr ptr ptr", ARG_READ, R, 14) \
  X(GCWRITE, "gcwrite", "", "void ptr ptr ptr", ARG, R, 14) \
  /* Objective-C reference counting */ \
  X(OBJC_RETAIN, "objc.retain", "", "ptr ptr", ANY, R, 14) \
  X(OBJC_RETAIN_AUTORELEASED_RETURN_VALUE, "objc.retainAutoreleasedReturnValue", \
    "", "ptr ptr", ANY, R, 14) \
  X(OBJC_AUTORELEASE, "objc.autorelease", "", "ptr ptr", ANY, R, 14) \
  X(OBJC_AUTORELEASE_RETURN_VALUE, "objc.autoreleaseReturnValue", "", "ptr ptr", ANY, R, 14) \
  X(OBJC_RETAIN_AUTORELEASE, "objc.retainAutorelease", "", "ptr ptr", ANY, R, 14) \
  X(OBJC_RETAIN_AUTORELEASE_RETURN_VALUE, "objc.retainAutoreleaseReturnValue", \
    "", "ptr ptr", ANY, R, 14) \
  X(OBJC_RETAIN_BLOCK, "objc.retainBlock", "", "ptr ptr", ANY, R, 14) \
  X(OBJC_UNSAFE_CLAIM_AUTORELEASED_RETURN_VALUE, "objc.unsafeClaimAutoreleasedReturnValue", \
    "", "ptr ptr", ANY, R, 14) \
  X(OBJC_RELEASE, "objc.release", "", "void ptr", ANY, R, 14) \
  /* since 23 */ \
  X(PEXT, "pext", "i", "T0 T0 T0", NONE, S, 23) \
  X(PDEP, "pdep", "i", "T0 T0 T0", NONE, S, 23) \
  X(SMULH, "smulh", "i", "T0 T0 T0", NONE, S | C, 24) \
  X(UMULH, "umulh", "i", "T0 T0 T0", NONE, S | C, 24) \
  X(MASKED_UDIV, "masked.udiv", "i", "T0 T0 T0 B0", NONE, 0, 23) \
  X(MASKED_SDIV, "masked.sdiv", "i", "T0 T0 T0 B0", NONE, 0, 23) \
  X(MASKED_UREM, "masked.urem", "i", "T0 T0 T0 B0", NONE, 0, 23) \
  X(MASKED_SREM, "masked.srem", "i", "T0 T0 T0 B0", NONE, 0, 23) \
  X(LOOPTRAP, "looptrap", "", "void", HIDDEN, N | R, 23) \
  X(COND_LOOP, "cond.loop", "", "void i1", ANY, R, 23)
// clang-format on
