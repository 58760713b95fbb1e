// The module as it is after each pass of opt's pipeline that changes one function. The snapshots
// come from one real run, so stale analyses and the order of the call graph have their usual
// effect.
#pragma once

#include "driver/subject/subject.h"

typedef struct irv_snapshot_text {
  char *pass;       // as -passes names it, or else by its class; NULL for what was done elsewhere
  const char *text; // of the module, not terminated
  size_t size;
} irv_snapshot_text;

typedef struct irv_snapshots {
  IRV_VEC(irv_snapshot_text) steps;
  irv_process_result run; // which holds the texts
} irv_snapshots;

// Says whether a subject has several passes, and can show what each does.
bool irv_subject_has_steps(const irv_subject *subject);

// Runs such a subject on `source`. There are no steps if the run fails.
irv_snapshots irv_take_snapshots(const irv_subject *subject, const irv_module *source,
                                 const irv_symbol *function);

// Returns a snapshot as a new, valid module of `context`, or NULL.
irv_module *irv_snapshot_module(const irv_snapshot_text *step, irv_context *context, unsigned llvm);

// Releases the snapshots.
void irv_snapshots_free(irv_snapshots *snapshots);
