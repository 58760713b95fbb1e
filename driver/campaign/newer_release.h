// Fuzzing an opt that is newer than irvet, and may have dropped or respelt what irvet generates.
#pragma once

#include "driver/campaign/campaign.h"

// Finds, by showing it a sample, which generated constructs the subject does not read, or does not
// print so that irvet can. Returns them as generator/omit.h names them, on the heap. A release that
// irvet knows is not asked.
irv_paths irv_unreadable_constructs(const irv_campaign_options *options);
