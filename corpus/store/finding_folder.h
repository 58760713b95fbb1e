// Findings on disk: each is a folder with finding.json and the files of its cases.
#pragma once

#include "corpus/store/finding.h"

// Writes one of a finding's files into an existing folder.
bool irv_finding_save_file(const irv_finding *finding, irv_finding_file file, const char *folder,
                           irv_buffer *error);

// Writes finding.json there.
bool irv_finding_save_json(const irv_finding *finding, const char *folder, irv_buffer *error);

// Writes all of a finding there, finding.json last.
bool irv_finding_save(const irv_finding *finding, const char *folder, irv_buffer *error);

// Deletes the files that irvet writes in a finding's folder. Returns whether the folder is gone
// too, which it is not if it holds a file of the user's.
bool irv_finding_delete(const char *folder);

// Appends the findings of `folder`, in the order of their IDs. It is a run's, one finding's, or a
// folder of findings, as earlier/ is. A finding that cannot be read is an error, unless `damaged`
// is set: then it is skipped, and the reason is appended there.
bool irv_findings_load(const char *folder, irv_findings *findings, irv_paths *damaged,
                       irv_buffer *error);
