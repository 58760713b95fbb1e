// The part of a run's summary from which a later invocation carries on.
#pragma once

#include "driver/campaign/schedule.h"

// Brings a new schedule to where the store's earlier invocation stopped, if that fuzzed the same
// cases, and opens its set of shapes. Returns false if it cannot use the folder.
bool irv_resume_load(irv_schedule *schedule, irv_buffer *error);

// Notes in the store's summary where to carry on.
void irv_resume_save(const irv_schedule *schedule);
