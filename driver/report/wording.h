// The sentences that all reports share, so that they agree. A result that is not const is on the
// heap.
#pragma once

#include "corpus/store/summary.h"

#define IRV_OPTNONE_ADVICE \
  "which passes skip; for clang, use -O2 -Xclang -disable-llvm-passes in place of -O0"

// Returns what a run's counters say, in one line; "" for a bisection, which counts nothing.
char *irv_totals_text(const irv_summary *summary);

// Returns a kind of finding as a sentence would name it: "invalid IR", "a crash".
const char *irv_kind_in_words(irv_finding_kind kind);

// Returns one line that says what went wrong: "wrong: the target returns poison (add -> add nsw)".
char *irv_finding_title(const irv_finding *finding);

// Returns where a finding was met in the user's code, as "@f in a.ll"; "" if it was not.
char *irv_finding_place(const irv_finding *finding);

// Returns what a verdict is on: "a.ll: @f", or the file alone, and the run if it has its own.
char *irv_file_verdict_place(const irv_file_verdict *verdict);

// Returns what is to be said beside a verdict: how much testing saw, and the reason; or "".
char *irv_verdict_detail(irv_verdict verdict, const char *reason, uint64_t runs,
                         const irv_coverage *coverage);

// Returns "s" unless `count` is 1.
static inline const char *irv_plural(uint64_t count) { return count == 1 ? "" : "s"; }

// Returns what it means that a function with this verdict is vacuous.
const char *irv_vacuous_reason(irv_verdict verdict);
