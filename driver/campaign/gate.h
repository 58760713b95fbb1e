// The files of a gate: a change's own tests, each with the pipelines that it is to be run with.
#pragma once

#include "driver/campaign/campaign.h"

// Appends the file `path`, or each .ll file under that folder. If the subject has no pipeline, a
// file is listed once for each that its RUN lines give and the subject knows; `pipelines`, an
// object, remembers which those are. A file of a folder that cannot be used is named on standard
// error and left out. For any other, it returns false with a message in `error`.
bool irv_gate_add_files(const irv_subject *subject, const char *path, json_t *pipelines,
                        irv_samples *files, irv_buffer *error);
