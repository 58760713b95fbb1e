// A run's folder: summary.json, report.html and findings/ID/. One process at a time has it open,
// and whatever ends that process, each finding in it is whole.
#pragma once

#include "corpus/store/standing.h"

// The most findings of one kind, pass and severity; as many again may be reduced.
enum { IRV_MAX_GROUPS = 100 };

typedef struct irv_store {
  char *path;
  int lock;
  irv_findings findings;  // in the order of their arrival
  irv_findings recounted; // private: those whose finding.json is behind
  irv_known known;        // the caller may set it; the store frees it
  irv_summary summary;    // callers add to it; irv_store_save_summary() writes it
} irv_store;

// Opens and locks a folder, making it if need be, and loads what an earlier run left there. It
// refuses a folder that is in use, or that holds anything but a run of `command` ("fuzz"); NULL
// stands for any command.
irv_store *irv_store_open(const char *path, const char *command, irv_buffer *error);

// Unlocks the folder and frees the store. NULL is allowed.
void irv_store_close(irv_store *store);

// Returns the stored finding with the ID of `like`, or NULL.
irv_finding *irv_store_find(const irv_store *store, const irv_finding *like);

// Takes `finding` and writes it at once, or joins it to the one with its ID. Past IRV_MAX_GROUPS it
// only counts in the summary's `unsaved`. Returns false if it cannot write.
bool irv_store_add(irv_store *store, irv_finding *finding, irv_buffer *error);

// Puts `better`, which it takes, in the place of a stored finding, whose count and further cases it
// inherits. It may have another ID, and so join another finding.
bool irv_store_replace(irv_store *store, irv_finding *old, irv_finding *better, irv_buffer *error);

// Takes `finding`, and counts it as more cases of `stored`.
bool irv_store_join(irv_store *store, irv_finding *stored, irv_finding *finding, irv_buffer *error);

// Adds to the count of a stored finding, which the next irv_store_save_summary() writes again.
void irv_store_count(irv_store *store, irv_finding *finding, uint64_t amount);

// Removes a stored finding from the folder, and frees it. A file that the user has put beside it is
// kept, under earlier/.
void irv_store_remove(irv_store *store, irv_finding *finding);

// Moves all findings to earlier/, and zeroes the summary, for a run that starts afresh. Nothing is
// deleted. `moves`, unless it is NULL, gets each folder's real path, with its new one as the text.
bool irv_store_restart(irv_store *store, irv_named_texts *moves, irv_buffer *error);

// Returns how a stored finding stands under the summary's policy.
irv_standing irv_store_standing(const irv_store *store, const irv_finding *finding);

// Counts the stored findings that stand so.
size_t irv_store_count_standing(const irv_store *store, irv_standing standing);

// Writes summary.json, and the counts that have changed.
bool irv_store_save_summary(irv_store *store, irv_buffer *error);

// Writes a file of the folder atomically. `name` may lead through one subfolder.
bool irv_store_write(const irv_store *store, const char *name, const irv_buffer *contents,
                     irv_buffer *error);
