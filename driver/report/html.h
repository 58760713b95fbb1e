// The parts of report.html. Each function appends to `out`.
#pragma once

#include "driver/report/conclusion.h"

// Writes `text` as the content of one element.
void irv_html_element(irv_buffer *out, const char *tag, const char *text);

// Writes the table of findings.
void irv_html_findings_table(const irv_conclusion *conclusion, irv_buffer *out);

// Writes each finding's case.
void irv_html_cases(const irv_conclusion *conclusion, irv_buffer *out);

// Writes what was left open, and the verdict on each changed function of the user's files.
void irv_html_file_verdicts(const irv_conclusion *conclusion, irv_buffer *out);

// Writes the plots and the tables of counts.
void irv_html_statistics(const irv_summary *summary, irv_buffer *out);
