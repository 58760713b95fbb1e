// The findings that wait for triage. Each is on disk as it was met until its reduced form takes its
// place. One that may be a known bug again waits longest, and in a flood is only counted, so that
// one bug does not starve the search for others.
#pragma once

#include "driver/campaign/task.h"

typedef struct irv_backlog {
  irv_store *store;
  bool reduce;               // if not, nothing waits
  irv_findings running;      // those in triage; the store owns them
  uint64_t duplicates_taken; // likely ones, into triage
} irv_backlog;

// How much of the backlog there is time for.
typedef enum irv_urgency {
  IRV_TRIAGE_NOTHING,
  IRV_TRIAGE_NOVEL, // what looks like no triaged finding
  IRV_TRIAGE_ALL,
} irv_urgency;

// Says whether a finding has had its triage, or can have none.
bool irv_is_triaged(const irv_finding *finding);

// Takes a new finding. Returns false if it cannot write.
bool irv_backlog_add(irv_backlog *backlog, irv_finding *finding, irv_buffer *error);

// Makes `task` one that triages a finding. Returns false if none is so urgent.
bool irv_backlog_next(irv_backlog *backlog, irv_urgency urgency, irv_task *task);

// Takes up a task of an earlier invocation. Returns false if its finding no longer waits.
bool irv_backlog_resume(irv_backlog *backlog, const irv_task *task);

// Ends a task, with the finding that it made, which it takes; or with NULL and what happened to
// its worker. Returns false if it cannot write.
bool irv_backlog_finish(irv_backlog *backlog, const irv_task *task, irv_finding *better,
                        const char *how, irv_buffer *error);

// Counts each waiting finding that looks like a triaged one as more cases of that, and releases the
// backlog. Returns false if it cannot write.
bool irv_backlog_close(irv_backlog *backlog, irv_buffer *error);
