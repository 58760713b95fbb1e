// A run's reports. Each is made from the store alone, and users' text stays text in all of them.
#pragma once

#include "corpus/store/store.h"

// Writes summary.json, report.html, and for CI systems junit.xml and summary.md.
bool irv_report_save(irv_store *store, irv_buffer *error);

// Each appends that report. The page is one file, with no script and no outside resource.
void irv_report_html(const irv_store *store, irv_buffer *out);
void irv_report_junit(const irv_store *store, irv_buffer *out);
void irv_report_markdown(const irv_store *store, irv_buffer *out);

// Says whether a run of a subject is without evidence: it changed nothing that could be judged.
bool irv_run_is_undecided(const irv_store *store);
