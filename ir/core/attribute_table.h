// Every attribute, in the order in which LLVM prints them: name, spelling, form, places (F
// function, P parameter, R result), and the first release from 14 on that reads it.
#pragma once

// clang-format off
#define IRV_ATTRIBUTE_TABLE(X) \
  X(ALLOCALIGN, "allocalign", PLAIN, P, 15) \
  X(ALLOCPTR, "allocptr", PLAIN, P, 15) \
  X(ALWAYSINLINE, "alwaysinline", PLAIN, F, 14) \
  X(BUILTIN, "builtin", PLAIN, F, 14) \
  X(COLD, "cold", PLAIN, F, 14) \
  X(CONVERGENT, "convergent", PLAIN, F, 14) \
  X(CORO_ONLY_DESTROY_WHEN_COMPLETE, "coro_only_destroy_when_complete", PLAIN, F, 18) \
  X(CORO_ELIDE_SAFE, "coro_elide_safe", PLAIN, F, 20) \
  X(DEAD_ON_RETURN, "dead_on_return", OPTIONAL, P, 21) \
  X(DEAD_ON_UNWIND, "dead_on_unwind", PLAIN, P, 18) \
  X(DISABLE_SANITIZER_INSTRUMENTATION, "disable_sanitizer_instrumentation", PLAIN, F, 14) \
  X(FLATTEN, "flatten", PLAIN, F, 23) \
  X(FN_RET_THUNK_EXTERN, "fn_ret_thunk_extern", PLAIN, F, 15) \
  X(HOT, "hot", PLAIN, F, 14) \
  X(HYBRID_PATCHABLE, "hybrid_patchable", PLAIN, F, 19) \
  X(IMMARG, "immarg", PLAIN, P, 14) \
  X(INREG, "inreg", PLAIN, P | R, 14) \
  X(INLINEHINT, "inlinehint", PLAIN, F, 14) \
  X(JUMPTABLE, "jumptable", PLAIN, F, 14) \
  X(MINSIZE, "minsize", PLAIN, F, 14) \
  X(MUSTPROGRESS, "mustprogress", PLAIN, F, 14) \
  X(NAKED, "naked", PLAIN, F, 14) \
  X(NEST, "nest", PLAIN, P, 14) \
  X(NOALIAS, "noalias", PLAIN, P | R, 14) \
  X(NOBUILTIN, "nobuiltin", PLAIN, F, 14) \
  X(NOCALLBACK, "nocallback", PLAIN, F, 14) \
  X(NOCF_CHECK, "nocf_check", PLAIN, F, 14) \
  X(NOCREATEUNDEFORPOISON, "nocreateundeforpoison", PLAIN, F, 22) \
  X(NODIVERGENCESOURCE, "nodivergencesource", PLAIN, F, 20) \
  X(NODUPLICATE, "noduplicate", PLAIN, F, 14) \
  X(NOEXT, "noext", PLAIN, P | R, 20) \
  X(NOFREE, "nofree", PLAIN, F | P, 14) \
  X(NOFREEOBJ, "nofreeobj", PLAIN, P | R, 24) \
  X(NOIPA, "noipa", PLAIN, F, 23) \
  X(NOIMPLICITFLOAT, "noimplicitfloat", PLAIN, F, 14) \
  X(NOINLINE, "noinline", PLAIN, F, 14) \
  X(NOMERGE, "nomerge", PLAIN, F, 14) \
  X(NOOUTLINE, "nooutline", PLAIN, F, 23) \
  X(NOPROFILE, "noprofile", PLAIN, F, 14) \
  X(NORECURSE, "norecurse", PLAIN, F, 14) \
  X(NOREDZONE, "noredzone", PLAIN, F, 14) \
  X(NORETURN, "noreturn", PLAIN, F, 14) \
  X(NOSANITIZE_BOUNDS, "nosanitize_bounds", PLAIN, F, 15) \
  X(NOSANITIZE_COVERAGE, "nosanitize_coverage", PLAIN, F, 14) \
  X(NOSYNC, "nosync", PLAIN, F, 14) \
  X(NOUNDEF, "noundef", PLAIN, P | R, 14) \
  X(NOUNWIND, "nounwind", PLAIN, F, 14) \
  X(NONLAZYBIND, "nonlazybind", PLAIN, F, 14) \
  X(NONNULL, "nonnull", PLAIN, P | R, 14) \
  X(NULL_POINTER_IS_VALID, "null_pointer_is_valid", PLAIN, F, 14) \
  X(OPTFORFUZZING, "optforfuzzing", PLAIN, F, 14) \
  X(OPTDEBUG, "optdebug", PLAIN, F, 18) \
  X(OPTSIZE, "optsize", PLAIN, F, 14) \
  X(OPTNONE, "optnone", PLAIN, F, 14) \
  X(PRESPLITCOROUTINE, "presplitcoroutine", PLAIN, F, 15) \
  X(READNONE, "readnone", PLAIN, P, 14) \
  X(READONLY, "readonly", PLAIN, P, 14) \
  X(RETURNED, "returned", PLAIN, P, 14) \
  X(RETURNS_TWICE, "returns_twice", PLAIN, F, 14) \
  X(SIGNEXT, "signext", OPTIONAL, P | R, 14) \
  X(SAFESTACK, "safestack", PLAIN, F, 14) \
  X(SANITIZE_ADDRESS, "sanitize_address", PLAIN, F, 14) \
  X(SANITIZE_ALLOC_TOKEN, "sanitize_alloc_token", PLAIN, F, 22) \
  X(SANITIZE_HWADDRESS, "sanitize_hwaddress", PLAIN, F, 14) \
  X(SANITIZE_MEMTAG, "sanitize_memtag", PLAIN, F, 14) \
  X(SANITIZE_MEMORY, "sanitize_memory", PLAIN, F, 14) \
  X(SANITIZE_NUMERICAL_STABILITY, "sanitize_numerical_stability", PLAIN, F, 19) \
  X(SANITIZE_REALTIME, "sanitize_realtime", PLAIN, F, 20) \
  X(SANITIZE_REALTIME_BLOCKING, "sanitize_realtime_blocking", PLAIN, F, 20) \
  X(SANITIZE_THREAD, "sanitize_thread", PLAIN, F, 14) \
  X(SANITIZE_TYPE, "sanitize_type", PLAIN, F, 20) \
  X(SHADOWCALLSTACK, "shadowcallstack", PLAIN, F, 14) \
  X(SKIPPROFILE, "skipprofile", PLAIN, F, 16) \
  X(SPECULATABLE, "speculatable", PLAIN, F, 14) \
  X(SPECULATIVE_LOAD_HARDENING, "speculative_load_hardening", PLAIN, F, 14) \
  X(SSP, "ssp", PLAIN, F, 14) \
  X(SSPREQ, "sspreq", PLAIN, F, 14) \
  X(SSPSTRONG, "sspstrong", PLAIN, F, 14) \
  X(STRICTFP, "strictfp", PLAIN, F, 14) \
  X(SWIFTASYNC, "swiftasync", PLAIN, P, 14) \
  X(SWIFTERROR, "swifterror", PLAIN, P, 14) \
  X(SWIFTSELF, "swiftself", PLAIN, P, 14) \
  X(WILLRETURN, "willreturn", PLAIN, F, 14) \
  X(WRITABLE, "writable", PLAIN, P, 18) \
  X(WRITEONLY, "writeonly", PLAIN, P, 14) \
  X(ZEROEXT, "zeroext", OPTIONAL, P | R, 14) \
  X(BYREF, "byref", TYPE, P, 14) \
  X(BYVAL, "byval", TYPE, P, 14) \
  X(ELEMENTTYPE, "elementtype", TYPE, P | R, 14) \
  X(INALLOCA, "inalloca", TYPE, P, 14) \
  X(PREALLOCATED, "preallocated", TYPE, F | P, 14) \
  X(SRET, "sret", TYPE, P, 14) \
  X(ALIGN, "align", NUMBER, P | R, 14) \
  X(ALLOCKIND, "allockind", NUMBER, F, 15) \
  X(ALLOCSIZE, "allocsize", NUMBER, F, 14) \
  X(CAPTURES, "captures", NUMBER, P, 21) \
  X(DENORMAL_FPENV, "denormal_fpenv", NUMBER, F, 23) \
  X(DEREFERENCEABLE, "dereferenceable", NUMBER, P | R, 14) \
  X(DEREFERENCEABLE_OR_NULL, "dereferenceable_or_null", NUMBER, P | R, 14) \
  X(MEMORY, "memory", NUMBER, F, 16) \
  X(NOFPCLASS, "nofpclass", NUMBER, P | R, 17) \
  X(ALIGNSTACK, "alignstack", NUMBER, F | P | R, 14) \
  X(UWTABLE, "uwtable", NUMBER, F, 14) \
  X(VSCALE_RANGE, "vscale_range", NUMBER, F, 14) \
  X(RANGE, "range", RANGES, P | R, 19) \
  X(INITIALIZES, "initializes", RANGES, P, 19) \
  X(STRING, "", STRING, F | P | R, 14)
// clang-format on
