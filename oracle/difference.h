// How a target differs from its source, as data. The short names are stored with findings, and so
// never change.
#pragma once

#include "ir/support/compiler.h"

// name, short name
// clang-format off
#define IRV_DIFFERENCE_TABLE(X) \
  X(NONE, "none") \
  X(VALUE, "value")                               /* the result is another */ \
  X(POISON, "poison")                             /* in a result, an argument or memory */ \
  X(UNDEF, "undef")                               /* likewise */ \
  X(UNDEFINED_BEHAVIOUR, "undefined-behaviour") \
  X(MEMORY, "memory")                             /* at the end, or as a callee sees it */ \
  X(CALL, "call")                                 /* one is missing, added, or has other arguments */ \
  X(VOLATILE, "volatile") \
  X(OUTPUT, "output")                             /* what is printed */ \
  X(SOURCE_NEVER_RETURNS, "source-never-returns") /* and the target does */ \
  X(TARGET_NEVER_RETURNS, "target-never-returns") /* and the source does */ \
  X(THREADS, "threads")                           /* what another thread can see, or race with */ \
  X(UNWINDING, "unwinding")                       /* one side unwinds, and the other returns */
// clang-format on

typedef enum irv_difference_kind {
#define X(name, spelling) IRV_DIFFERENCE_##name,
  IRV_DIFFERENCE_TABLE(X)
#undef X
} irv_difference_kind;

enum { IRV_NUM_DIFFERENCE_KINDS = IRV_DIFFERENCE_UNWINDING + 1 };

// The rules that passes overlook in many shapes of code. A cause that `groups` stands for one bug,
// whatever the shape; any other is only a trait of its counterexample.
//
// name, short name, groups, phrase
// clang-format off
#define IRV_CAUSE_TABLE(X) \
  X(NONE, "none", false, "") \
  X(MEMCPY_AS_INTEGER, "memcpy-as-integer", true, "poison spreads in a load") \
  X(POISON_IN_LOAD, "poison-in-load", true, "poison spreads in a load") \
  X(POISON_IN_BITCAST, "poison-in-bitcast", true, "poison spreads in a bitcast") \
  X(POISON_IN_PROMOTED_VARIABLE, "poison-in-promoted-variable", true, \
    "poison spreads in the arithmetic that replaces a variable") \
  X(POISON_IN_CLOSED_FORM, "poison-in-closed-form", true, \
    "poison spreads in the arithmetic that replaces a loop's") \
  X(POISON_OVER_UNDEF, "poison-over-undef", true, "poison stays where undef was stored") \
  X(POISON_REACHES_FURTHER, "poison-reaches-further", true, "the source's poison reaches further") \
  X(UNDEF_ALONE, "undef-alone", false, "only undef shows it") \
  X(INTTOPTR_OF_PTRTOINT, "inttoptr-of-ptrtoint", false, \
    "a pointer stands in for the inttoptr of its address") \
  X(MINNUM_SIGNALLING, "minnum-signalling-nan", true, "minnum or maxnum meets a signalling NaN") \
  X(MINNUM_ZEROS, "minnum-zeros", true, "minnum or maxnum does not order zeros") \
  X(NSZ_ZERO, "nsz-zero", true, "the sign of a zero is relied on, despite nsz") \
  X(REWRITE_FLAG, "rewrite-flag", true, \
    "the target allows a fast-math rewrite that the source does not") \
  X(STORE_PAST_CALL, "store-past-call", true, \
    "a store to a new object sinks past a call that may release") \
  X(FIRST_WRITE, "first-write", true, \
    "an atomic or volatile write comes first, against initializes") \
  X(NAN_LANES, "nan-lanes", true, "lanes that were copies of one NaN each choose their own bits") \
  X(NAN_QUIETED, "nan-quieted", true, "a signalling NaN is made quiet as it is moved") \
  X(NAN_PAYLOAD, "nan-payload", false, "it rests on a NaN's payload or quiet bit") \
  X(NAN_SIGN, "nan-sign", false, "a NaN's sign is changed")
// clang-format on

typedef enum irv_cause {
#define X(name, spelling, groups, phrase) IRV_CAUSE_##name,
  IRV_CAUSE_TABLE(X)
#undef X
} irv_cause;

enum { IRV_NUM_CAUSES = IRV_CAUSE_NAN_SIGN + 1 };

// Each returns a short name.
const char *irv_difference_name(irv_difference_kind kind);
const char *irv_cause_name(irv_cause cause);

// Each returns what has that short name. NULL, or a name that is not known, gives the one for none.
irv_difference_kind irv_difference_named(const char *name);
irv_cause irv_cause_named(const char *name);

// Returns a cause in words.
const char *irv_cause_phrase(irv_cause cause);

// Says whether all counterexamples with this cause are one bug of their pass.
bool irv_cause_groups(irv_cause cause);
