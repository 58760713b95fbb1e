// What the oracle can say of a target function, and which rung of the ladder said it.
#pragma once

#include "ir/support/compiler.h"

// name, spelling
// clang-format off
#define IRV_VERDICT_TABLE(X) \
  X(PROVED, "proved") X(BOUNDED, "bounded") X(TESTED, "tested") X(WRONG, "wrong") \
  X(UNKNOWN, "unknown") X(UNSUPPORTED, "unsupported") X(SUSPECT, "suspect")
// clang-format on

typedef enum irv_verdict {
#define X(name, spelling) IRV_VERDICT_##name,
  IRV_VERDICT_TABLE(X)
#undef X
} irv_verdict;

enum { IRV_NUM_VERDICTS = IRV_VERDICT_SUSPECT + 1 };

// The rungs, cheapest first. Each is a bit, so that they also make sets.
typedef enum irv_rung {
  IRV_RUNG_NONE = 0,
  IRV_RUNG_IDENTITY = 1 << 0,
  IRV_RUNG_TESTING = 1 << 1,
  IRV_RUNG_REWRITING = 1 << 2,
  IRV_RUNG_SOLVER = 1 << 3,
} irv_rung;

enum {
  IRV_RUNGS_CHEAP = IRV_RUNG_IDENTITY | IRV_RUNG_TESTING,
  IRV_RUNGS_SYMBOLIC = IRV_RUNG_REWRITING | IRV_RUNG_SOLVER,
  IRV_RUNGS_ALL = IRV_RUNGS_CHEAP | IRV_RUNGS_SYMBOLIC,
};

// How much a fault matters, the worst first. The oracle gives `miscompile`, `poison` and
// `pedantic`.
typedef enum irv_severity {
  IRV_SEVERITY_NONE,
  IRV_SEVERITY_MISCOMPILE, // inputs without poison or undef give another defined result
  IRV_SEVERITY_CRASH,      // also hangs and invalid IR
  IRV_SEVERITY_POISON, // the target is only more poisonous or undefined, or it needs a poison input
  IRV_SEVERITY_DEBUG,
  IRV_SEVERITY_PEDANTIC, // it needs undef, or rests on a NaN's bits
} irv_severity;

enum { IRV_NUM_SEVERITIES = IRV_SEVERITY_PEDANTIC + 1 };

// Returns a severity's spelling.
const char *irv_severity_name(irv_severity severity);

// Returns a verdict's spelling.
const char *irv_verdict_name(irv_verdict verdict);

// Returns "identity", "testing", "rewriting" or "z3"; "" for none.
const char *irv_rung_name(irv_rung rung);
