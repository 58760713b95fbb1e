#include "generator/profile.h"

#include <string.h>

static const struct {
  const char *name;
  const char *summary;
} profiles[IRV_NUM_PROFILES] = {
#define X(name, spelling, summary) {spelling, summary},
    IRV_PROFILE_TABLE(X)
#undef X
};

const char *irv_profile_name(irv_profile profile) { return profiles[profile].name; }

const char *irv_profile_summary(irv_profile profile) { return profiles[profile].summary; }

bool irv_profile_find(const char *name, irv_profile *profile) {
  for (unsigned i = 0; i < IRV_NUM_PROFILES; i++) {
    if (strcmp(profiles[i].name, name) != 0) continue;
    *profile = (irv_profile)i;
    return true;
  }
  return false;
}
