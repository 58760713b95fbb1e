// Where the interpreter knowingly departs from the rules, and what that costs. docs/semantics.md
// lists the same rows.
#pragma once

#include "ir/support/compiler.h"

typedef enum irv_approximation_side {
  IRV_AFFECTS_SOURCE, // the target is held to the mildest reading instead
  IRV_AFFECTS_BOTH,
} irv_approximation_side;

// What becomes of a difference between two runs, of which one met the approximation.
typedef enum irv_approximation_effect {
  // The input may be one on which the source is undefined, or one that cannot arise. A difference
  // is no evidence, and the input is discarded.
  IRV_EFFECT_UNDEFINED,
  // The difference may be real. It makes the verdict `suspect`.
  IRV_EFFECT_OPEN,
  // Some bits of one value are unknown. A difference in them, or in what they decide, is no
  // evidence. Any other difference counts in full.
  IRV_EFFECT_VALUE,
} irv_approximation_effect;

// name, spelling, side, effect, and the sentence that a user sees
// clang-format off
#define IRV_APPROXIMATION_TABLE(X) \
  /* The source may break a promise, or a rule of C, that runs do not follow exactly. */ \
  X(BROKEN_ATTRIBUTE, "broken-attribute", SOURCE, UNDEFINED, \
    "the source may break an attribute of a call to an intrinsic or library function") \
  X(MEMORY_ATTRIBUTE, "memory-attribute", SOURCE, UNDEFINED, \
    "the source has an effect that its memory(...) may rule out") \
  X(CAPTURES, "captures", SOURCE, UNDEFINED, \
    "the source may capture a pointer against its captures(...)") \
  X(INITIALIZES, "initializes", SOURCE, UNDEFINED, \
    "the source reads, or does not plainly write, what its initializes(...) names") \
  X(RETURNED, "returned", SOURCE, UNDEFINED, \
    "the source's result may not be the argument that is marked returned") \
  X(RESULT_ATTRIBUTE, "result-attribute", SOURCE, UNDEFINED, \
    "a result in the source may break its noalias, allocsize, allocalign or " \
    "nocreateundeforpoison") \
  X(NOSYNC, "nosync", SOURCE, UNDEFINED, \
    "a nosync function of the source may synchronise") \
  X(NORECURSE, "norecurse", SOURCE, UNDEFINED, \
    "a norecurse function of the source lies on a cycle of calls") \
  X(SPECULATABLE, "speculatable", BOTH, UNDEFINED, \
    "a speculatable function may have effects or be undefined") \
  X(PROGRESS, "progress", SOURCE, UNDEFINED, \
    "the source never ends, where mustprogress may oblige it to") \
  X(FREED_TOO_SOON, "freed-too-soon", SOURCE, UNDEFINED, \
    "the source frees an object that is !nofree, or a dereferenceable one that the target reads") \
  X(CALL_MISMATCH, "call-mismatch", BOTH, UNDEFINED, \
    "a call passes a value otherwise than its callee takes it") \
  X(NULL_POINTER, "null-pointer", BOTH, UNDEFINED, \
    "an object lies at null, where null may not be valid") \
  X(LIBRARY_ARGUMENT, "library-argument", BOTH, UNDEFINED, \
    "a library function is given an argument that it may not accept") \
  X(UNDEF_POINTER, "undef-pointer", SOURCE, UNDEFINED, \
    "the source follows a pointer that may be undef") \
  X(UNDEF_OPERAND, "undef-operand", BOTH, UNDEFINED, \
    "poison or undef reaches a library function, a cmpxchg or a mask, where its meaning is " \
    "not settled") \
  X(SPLIT_POINTER, "split-pointer", SOURCE, UNDEFINED, \
    "the target has poison or undef, and the source loads part of a pointer, or a pointer from " \
    "parts, which may give that too") \
  X(ODD_WIDTH, "odd-width", SOURCE, UNDEFINED, \
    "the source loads an integer of odd width that was not stored as one") \
  X(SELECT_FLAGS, "select-flags", SOURCE, UNDEFINED, \
    "a select's nnan or ninf may cover the arm that it does not take") \
  X(UNSAFE_MATH, "unsafe-math", SOURCE, UNDEFINED, \
    "a select gives a zero, in a function with \"no-signed-zeros-fp-math\" or the like") \
  X(ROUNDING_MODE, "rounding-mode", SOURCE, UNDEFINED, \
    "the rounding mode is not the one that an operation of the source names") \
  X(ALIAS_METADATA, "alias-metadata", SOURCE, UNDEFINED, \
    "the source changes what !invariant.group, llvm.invariant.start or an access group may " \
    "forbid") \
  /* The input may be one that no real program can give. */ \
  X(IMPOSSIBLE_CALLEE, "impossible-callee", SOURCE, UNDEFINED, \
    "an unknown callee or another thread does what no real one may be able to") \
  X(IMPOSSIBLE_ADDRESS, "impossible-address", BOTH, UNDEFINED, \
    "an object lies where it may not be able to, or the outside knows a private address") \
  X(HUGE_ALLOCATION, "huge-allocation", BOTH, UNDEFINED, \
    "an allocation cannot succeed, though LLVM may take it to") \
  X(UNREAD_VARIABLE, "unread-variable", BOTH, UNDEFINED, \
    "the two differ in a part of a private variable that the target never reads") \
  /* A difference may be real, or may come of something that is not modelled. */ \
  X(LIBRARY_CALL, "library-call", BOTH, OPEN, \
    "a call to a library function has changed, and irvet does not know all that LLVM knows of" \
    " it") \
  X(ONE_SIDED_BODY, "one-sided-body", BOTH, OPEN, \
    "a callee has a body on one side only, or one that the linker may replace") \
  X(CALL_ORDER, "call-order", BOTH, OPEN, \
    "calls have changed whose order, number or operand bundles may not matter") \
  X(MERGED_ATOMICS, "merged-atomics", BOTH, OPEN, \
    "an atomic operation is merged with its neighbour, or its ordering is left to new fences") \
  X(CUSTOM_ALLOCATOR, "custom-allocator", BOTH, OPEN, \
    "an allockind function has a body, is called through a pointer, or does not say what it " \
    "gives") \
  X(CALLBACK_ARGUMENTS, "callback-arguments", SOURCE, OPEN, \
    "a private function has arguments that its !callback broker may never pass") \
  X(CONSTRUCTORS, "constructors", BOTH, OPEN, \
    "the target lacks a constructor that could not be run, and that may write a private variable") \
  X(SIGNALLING_REDUCTION, "signalling-reduction", BOTH, UNDEFINED, \
    "a reduction meets a signalling NaN, so that its open order matters") \
  X(MIXED_BYTE, "mixed-byte", BOTH, UNDEFINED, \
    "a byte is part poison and part undef") \
  X(OPAQUE_ADDRESS, "opaque-address", BOTH, OPEN, \
    "an address is used that is the target machine's to choose: of a non-integral pointer, a " \
    "saved stack, an !absolute_symbol, no_cfi or dso_local_equivalent") \
  X(OTHER_CLAIM, "other-claim", BOTH, OPEN, \
    "the function makes a claim that irvet does not check: !captures, " \
    "!noalias.addrspace, an unusual llvm.assume bundle or lifetime marker, or an attribute of" \
    " a variable argument") \
  X(UNREADABLE_MEMORY, "unreadable-memory", BOTH, OPEN, \
    "a global's initializer could not be evaluated") \
  /* One value is known only in part. */ \
  X(INEXACT_FLOAT, "inexact-float", BOTH, VALUE, \
    "a number comes of fast-math flags, !fpmath, a dynamic denormal mode or an inexact " \
    "function such as sin") \
  X(VOLATILE_READ, "volatile-read", BOTH, VALUE, \
    "memory may or may not hold what a volatile read has given") \
  X(COMPILER_QUERY, "compiler-query", BOTH, VALUE, \
    "a number comes of llvm.objectsize or llvm.is.constant")
// clang-format on

typedef enum IRV_PACKED irv_approximation {
  IRV_EXACT,
#define X(name, ...) IRV_APPROX_##name,
  IRV_APPROXIMATION_TABLE(X)
#undef X
      IRV_NUM_APPROXIMATIONS
} irv_approximation;

typedef struct irv_approximation_info {
  const char *name;
  irv_approximation_side side;
  irv_approximation_effect effect;
  const char *sentence;
} irv_approximation_info;

// The row of IRV_EXACT is zeroed.
extern const irv_approximation_info irv_approximations[IRV_NUM_APPROXIMATIONS];

// Returns the one of two that decides what becomes of a difference: the first, unless only the
// second discards the input. Either may be IRV_EXACT.
irv_approximation irv_weightier_approximation(irv_approximation first, irv_approximation second);
