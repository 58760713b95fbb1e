// LLVM's known departures from the LangRef: faults of its own passes that its maintainers know of
// and live with.
#pragma once

#include "corpus/store/finding.h"

typedef struct irv_departure {
  const char *name; // stored with findings, so it never changes
  const char *title;
  const irv_cause *causes;   // of its instances; the last is IRV_CAUSE_NONE
  irv_severity worst;        // a worse fault with such a cause is something else
  const char *const *passes; // of LLVM's own that make it, the commonest first; the last is NULL
  unsigned first_release;
  unsigned last_release; // 0 while it is not fixed
  const char *link;      // to LLVM's tracker
} irv_departure;

// Returns departure `index`, or NULL past the last.
const irv_departure *irv_departure_at(size_t index);

// Returns the departure of this name, which may be NULL; or NULL.
const irv_departure *irv_departure_named(const char *name);

// Returns the departure that a finding is an instance of if one of its passes made it, or NULL.
const irv_departure *irv_departure_of_cause(const irv_finding *finding);

// Says whether release `llvm` of the pass with this bare name makes a departure.
bool irv_departure_is_made_by(const irv_departure *departure, const char *pass, unsigned llvm);
