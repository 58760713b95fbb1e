// Running stored findings again.
#pragma once

#include "corpus/store/finding.h"

typedef enum irv_replay_status {
  IRV_REPLAY_FIXED,
  IRV_REPLAY_FAILS,
  IRV_REPLAY_ERROR, // it could not be run
} irv_replay_status;

// Runs a finding again in a child process, and says in `message` how it fails or why it cannot be
// run. What `changes` names replaces that part of its subject.
irv_replay_status irv_replay(const irv_finding *finding, const irv_subject_spec *changes,
                             irv_buffer *message);
