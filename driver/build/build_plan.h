// How the units of one watched build are to be compiled. irvet writes the plan into the watch's
// folder, and each compiler's stand-in reads it there. That folder also holds:
//
//   units/KEY.N    a unit, as JSON; there are several if one call makes several files
//   built/KEY      the name of the variant that it was last compiled as
//   cache/         objects, their dependency files and logs
//   crashed/KEY    what its compiler said as it crashed
//   unwatched/     a file for each other compiler that ran, and `failed` for a database's entries
#pragma once

#include "driver/build/unit.h"

typedef enum irv_build_mode {
  IRV_BUILD_AS_PLANNED,
  IRV_BUILD_ONLY_LIST, // note the units, and compile nothing
  IRV_BUILD_SANITIZED, // the driver has added flags of its own, and no unit is noted
} irv_build_mode;

// A zeroed one is an ordinary build. It does not own its texts unless it was read.
typedef struct irv_build_plan {
  unsigned mode;          // an irv_build_mode
  const char *sanitizers; // for IRV_BUILD_SANITIZED: as -fsanitize takes them
  bool unoptimised;       // all units are, but for:
  irv_paths optimised;    // by their keys
  const char *focus;      // the key of the one unit that the next two apply to
  irv_optional_count limit;
  const char *ir;
} irv_build_plan;

// The name of every unit's variant in a sanitized build.
#define IRV_SANITIZED_VARIANT "sanitized"

// Returns how a plan has a unit compiled.
irv_variant irv_plan_variant(const irv_build_plan *plan, const irv_unit *unit);

// Returns, on the heap, a name for that, which differs for any other variant.
char *irv_plan_variant_name(const irv_build_plan *plan, const irv_unit *unit);

// Each writes a value of a schema to a file of the watch's folder, or reads one into a zeroed
// value.
bool irv_watch_file_write(const char *path, const irv_schema *schema, const void *value,
                          irv_buffer *error);
bool irv_watch_file_read(const char *path, const irv_schema *schema, void *value);

extern const irv_schema irv_build_plan_schema;
