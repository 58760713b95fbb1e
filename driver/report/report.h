// A run's reports. Each is made from the store alone, and users' text stays text in all of them.
#pragma once

#include "driver/report/conclusion.h"

// Writes summary.json, report.html, and for CI systems junit.xml and summary.md.
bool irv_report_save(irv_store *store, irv_buffer *error);

// Removes the reports and the summary's conclusion, so that a run that is killed does not leave an
// earlier one's as its own.
void irv_report_withdraw(irv_store *store);

// Each appends that report. The page is one file, with no script and no outside resource.
void irv_report_html(const irv_conclusion *conclusion, irv_buffer *out);
void irv_report_junit(const irv_conclusion *conclusion, irv_buffer *out);
void irv_report_markdown(const irv_conclusion *conclusion, irv_buffer *out);

// The code of a finding, as reports show it. Release it with irv_shown_code_free().
typedef struct irv_shown_code {
  char *source, *target; // either may be NULL
  bool is_one_function;  // the modules are large, so it is only the function that fails
} irv_shown_code;

// Returns the code to show of a finding.
irv_shown_code irv_shown_code_of(const irv_finding *finding);

// Releases it.
void irv_shown_code_free(irv_shown_code *code);
