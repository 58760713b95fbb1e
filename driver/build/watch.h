// Watching a user's build: running its command with each call of clang or rustc seen, and compiled
// as a plan says. No source is touched. Only the files that those calls write are set aside, so
// that the build makes them again.
#pragma once

#include "driver/build/build_plan.h"

typedef struct irv_watch {
  char *folder;  // temporary; see build_plan.h
  char *library; // to preload
  const char *command;
  double seconds;  // that one build may take, by the wall clock
  irv_units units; // in the order of their sources
} irv_watch;

// Starts a watch over a shell command, which must outlive it. Returns false, with a message in
// `error`, if it cannot write; it must be closed either way.
bool irv_watch_open(irv_watch *watch, const char *command, double seconds, irv_buffer *error);

// Removes its folder, and releases it.
void irv_watch_close(irv_watch *watch);

// Runs the build by a plan. Returns false if it fails, with the end of its output in `error`.
bool irv_watch_build(irv_watch *watch, const irv_build_plan *plan, irv_buffer *error);

// Makes `units` those that the builds so far have compiled.
void irv_watch_read_units(irv_watch *watch);

// Says whether a unit was last compiled as this plan has it.
bool irv_watch_is_built(const irv_watch *watch, const irv_unit *unit, const irv_build_plan *plan);

// Returns, on the heap, what a unit's compiler said as it crashed, or NULL if it did not.
char *irv_watch_crash_log(const irv_watch *watch, const irv_unit *unit);

// Appends a sentence on each part of the build that cannot be watched, under the name of that part.
void irv_watch_remarks(const irv_watch *watch, irv_named_texts *remarks);

// Appends why a build may have shown no unit.
void irv_watch_explain_no_unit(const irv_watch *watch, irv_buffer *error);

// Leaves the build as an ordinary one would, building again only if it is not. It may be called
// in another process than the builds were, and after one was killed.
bool irv_watch_restore(irv_watch *watch, irv_buffer *error);
