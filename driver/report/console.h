// Findings and totals, as a person reads them in a terminal.
#pragma once

#include "driver/report/conclusion.h"

// Prints a text on standard output, each line indented. It may be NULL.
void irv_print_indented(const char *text);

// Prints a run's findings, what it left open and its totals on standard output; or with `json`,
// the findings and the summary as JSON Lines.
void irv_print_run(const irv_conclusion *conclusion, bool json);

// Returns the text of a module without its opening comments and `source_filename`.
const char *irv_module_text_body(const char *text);
