// Whether a finding fails a run, and if not, why not.
#pragma once

#include "corpus/store/summary.h"

// name, spelling; in the order in which reports list them
// clang-format off
#define IRV_STANDING_TABLE(X) \
  X(NEW, "new")                         /* it fails the run */ \
  X(UNREDUCED, "unreduced")             /* it may be known, and leaves the run undecided */ \
  X(SUSPECT, "suspect")                 /* it leaves a gate undecided */ \
  X(BELOW_THRESHOLD, "below threshold") /* of --fail-on */ \
  X(KNOWN, "known") \
  X(IN_LLVM, "in LLVM")                 /* it remains without the user's plugin */ \
  X(DEPARTURE, "departure")
// clang-format on

typedef enum irv_standing {
#define X(name, spelling) IRV_STANDING_##name,
  IRV_STANDING_TABLE(X)
#undef X
      IRV_NUM_STANDINGS
} irv_standing;

// What a user has seen in an earlier run. A zeroed one is nothing.
typedef struct irv_known {
  irv_findings findings;
  irv_summary summary;
} irv_known;

// Releases it and leaves it empty.
void irv_known_free(irv_known *known);

// Returns the spelling.
const char *irv_standing_name(irv_standing standing);

// Returns the finding of `known` that is the same bug, and as severe; or NULL.
const irv_finding *irv_known_as(const irv_known *known, const irv_finding *finding);

// Returns how a finding stands.
irv_standing irv_standing_of(const irv_finding *finding, const irv_known *known,
                             const irv_fail_policy *policy);

// Says whether a verdict leaves the question open: suspect, unknown or unsupported.
bool irv_verdict_is_open(irv_verdict verdict);

// Says whether `known` has the same verdict on the same part of the same file.
bool irv_file_verdict_is_known(const irv_known *known, const irv_file_verdict *verdict);
