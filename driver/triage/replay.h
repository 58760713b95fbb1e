// Running stored findings again.
#pragma once

#include "corpus/store/finding.h"

typedef enum irv_replay_status {
  IRV_REPLAY_FIXED,
  IRV_REPLAY_FAILS,
  IRV_REPLAY_ERROR, // it could not be run
} irv_replay_status;

// Runs a finding again in a child process, and says in `message` how it fails or why it cannot be
// run. The members of `changes` replace those of its subject (see irv_subject_open()).
irv_replay_status irv_replay(const irv_finding *finding, const json_t *changes,
                             irv_buffer *message);
