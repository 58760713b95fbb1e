#include "driver/triage/departure.h"

#include "ir/core/release.h"

#define TRACKER "https://github.com/llvm/llvm-project/issues/"
#define CAUSES(...) ((const irv_cause[]){__VA_ARGS__, IRV_CAUSE_NONE})
#define PASSES(...) ((const char *const[]){__VA_ARGS__, NULL})

// The passes that fold what they touch with InstructionSimplify, and so share its habits.
#define SIMPLIFYING_PASSES \
  "instcombine", "instsimplify", "early-cse", "gvn", "newgvn", "simplifycfg", "jump-threading", \
      "correlated-propagation", "inline", "loop-instsimplify", "loop-rotate", "loop-unroll", \
      "loop-unroll-full", "indvars"

// docs/findings.md lists these, and a test compares the two.
static const irv_departure departures[] = {
    {"memcpy-as-integer", "a copy of bytes becomes an integer load and store",
     CAUSES(IRV_CAUSE_MEMCPY_AS_INTEGER), IRV_SEVERITY_POISON, PASSES("instcombine", "sroa"),
     IRV_LLVM_OLDEST, 0, TRACKER "176685"},
    {"type-punning", "poison spreads where bytes are read as another type",
     CAUSES(IRV_CAUSE_POISON_IN_LOAD, IRV_CAUSE_POISON_IN_BITCAST,
            IRV_CAUSE_POISON_IN_PROMOTED_VARIABLE),
     IRV_SEVERITY_POISON, PASSES("sroa", "gvn", "instcombine", "newgvn"), IRV_LLVM_OLDEST, 0,
     TRACKER "124461"},
    {"undef-alone", "a rewrite is wrong only for undef",
     CAUSES(IRV_CAUSE_UNDEF_ALONE, IRV_CAUSE_POISON_OVER_UNDEF), IRV_SEVERITY_POISON,
     PASSES(SIMPLIFYING_PASSES, "sroa", "mem2reg", "memcpyopt", "dse", "sccp", "ipsccp",
            "reassociate", "licm", "aggressive-instcombine", "vector-combine", "slp-vectorizer",
            "loop-vectorize"),
     IRV_LLVM_OLDEST, 0, TRACKER "96130"},
    {"inttoptr-of-ptrtoint", "a pointer stands in for the inttoptr of its address",
     CAUSES(IRV_CAUSE_INTTOPTR_OF_PTRTOINT), IRV_SEVERITY_MISCOMPILE, PASSES(SIMPLIFYING_PASSES),
     IRV_LLVM_OLDEST, 0, TRACKER "33896"},
    {"nan-bits", "a NaN's payload or quiet bit is not kept",
     CAUSES(IRV_CAUSE_NAN_QUIETED, IRV_CAUSE_NAN_PAYLOAD, IRV_CAUSE_NAN_LANES,
            IRV_CAUSE_MINNUM_SIGNALLING),
     IRV_SEVERITY_PEDANTIC, PASSES(SIMPLIFYING_PASSES, "sccp", "vector-combine", "slp-vectorizer"),
     IRV_LLVM_OLDEST, 0, TRACKER "66579"},
    {"rewrite-flags", "a fast-math rewrite takes in an instruction that lacks its flag",
     CAUSES(IRV_CAUSE_REWRITE_FLAG), IRV_SEVERITY_MISCOMPILE, PASSES("instcombine"),
     IRV_LLVM_OLDEST, 0, "https://github.com/llvm/llvm-project/pull/99557"},
};

const irv_departure *irv_departure_at(size_t index) {
  return index < IRV_COUNT_OF(departures) ? &departures[index] : NULL;
}

const irv_departure *irv_departure_named(const char *name) {
  for (size_t i = 0; name && i < IRV_COUNT_OF(departures); i++)
    if (!strcmp(departures[i].name, name)) return &departures[i];
  return NULL;
}

const irv_departure *irv_departure_of_cause(const irv_finding *finding) {
  for (size_t i = 0; finding->kind == IRV_FINDING_WRONG && i < IRV_COUNT_OF(departures); i++)
    for (const irv_cause *cause = departures[i].causes; *cause; cause++)
      if (*cause == finding->cause_kind && finding->severity >= departures[i].worst)
        return &departures[i];
  return NULL;
}

bool irv_departure_is_made_by(const irv_departure *departure, const char *pass, unsigned llvm) {
  if (llvm < departure->first_release ||
      (departure->last_release && llvm > departure->last_release))
    return false;
  for (const char *const *name = departure->passes; *name; name++)
    if (!strcmp(*name, pass)) return true;
  return false;
}
