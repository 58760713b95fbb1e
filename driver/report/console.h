// Findings and totals, as a person reads them in a terminal.
#pragma once

#include "corpus/store/store.h"

// Prints a text on standard output, each line indented. It may be NULL.
void irv_print_indented(const char *text);

// Appends what a run's counters say, in one line without its newline.
void irv_describe_totals(const json_t *summary, irv_buffer *out);

// Prints a run's findings and totals on standard output, or with `json`, their JSON Lines.
void irv_print_run(const irv_store *store, bool json);

// Returns the text of a module without its opening comments and `source_filename`.
const char *irv_module_text_body(const char *text);
