// Lit tests as a campaign's samples: each run of opt that a test's RUN lines ask for is one.
#pragma once

#include "driver/campaign/campaign.h"

typedef struct irv_lit_reader irv_lit_reader;

// Returns a reader of tests for `subject`, or NULL if that has passes of its own to run.
irv_lit_reader *irv_lit_reader_open(const irv_subject *subject);

// Frees it. NULL is allowed.
void irv_lit_reader_close(irv_lit_reader *reader);

// Appends a sample for each run of a test that the subject can make, with the subject's own
// arguments added. Other runs are listed in `remarks` as skipped, and flags that are left out as
// notes. If there is no sample, it lists nothing as skipped, and returns false with the reason in
// `why`.
bool irv_lit_add_samples(irv_lit_reader *reader, const char *path, irv_samples *samples,
                         irv_counters *remarks, irv_buffer *why);
