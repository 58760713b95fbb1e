// What a finding needs to be filed as a bug: a lit test, and a report in Markdown.
#pragma once

#include "driver/subject/subject.h"

// Adds test.ll and report.md to a finding against `subject`, if it has a source.
void irv_write_up(irv_finding *finding, const irv_subject *subject);

// Adds report.md alone, for a finding that the subject does not show.
void irv_write_report(irv_finding *finding, const irv_subject *subject);
