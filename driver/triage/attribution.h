// Whose fault a finding is: the user's, LLVM's in a pipeline that has the user's plugin too, or one
// of LLVM's known departures from the LangRef.
#pragma once

#include "driver/triage/fault.h"

// Zero is the default of all but `oracle`. Release it with irv_attribution_free().
typedef struct irv_attribution {
  irv_oracle *oracle;
  bool may_blame; // bisect a pipeline if the likeliest passes do not show a departure alone
  irv_named_texts stock_pipelines; // private: each pipeline met, without its plugin's passes
} irv_attribution;

// Releases what it has learnt.
void irv_attribution_free(irv_attribution *attribution);

// Makes `stock` a plain copy of `subject` without its plugins and their passes, which lasts as long
// as `attribution`. Returns false if it has no plugin, or no pass is left.
bool irv_without_plugins(irv_attribution *attribution, const irv_subject *subject,
                         irv_subject *stock);

// Sets `without_plugin` and `departure` in a finding against `subject`. An instance of a departure
// also gets the pass that made it, and the signature that all its instances share.
void irv_attribute(irv_attribution *attribution, const irv_subject *subject, irv_finding *finding);
