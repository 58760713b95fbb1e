// The findings that wait for triage. Each is on disk as it was met until its reduced form takes its
// place. One that may be a known bug again waits longest, and in a flood is only counted, so that
// one bug does not starve the search for others.
#pragma once

#include "corpus/store/store.h"

typedef struct irv_backlog {
  irv_store *store;
  bool reduce;             // if not, nothing waits
  irv_findings running;    // those in triage; the store owns them
  size_t lookalikes_taken; // into triage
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

// Returns a task that triages one finding, or NULL.
json_t *irv_backlog_next(irv_backlog *backlog, irv_urgency urgency);

// Ends a task, with the finding that it made, or with NULL and what befell it (NULL: it was only
// stopped). Returns false if it cannot write.
bool irv_backlog_finish(irv_backlog *backlog, const json_t *task, const json_t *triaged,
                        const char *how, irv_buffer *error);

// Counts each waiting finding that looks like a triaged one as more cases of that, and releases the
// backlog. Returns false if it cannot write.
bool irv_backlog_close(irv_backlog *backlog, irv_buffer *error);
