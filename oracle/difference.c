#include "oracle/difference.h"

#include <string.h>

static const char *const difference_names[] = {
#define X(name, spelling) spelling,
    IRV_DIFFERENCE_TABLE(X)
#undef X
};

static const struct {
  const char *name;
  bool groups;
  const char *phrase;
} causes[] = {
#define X(name, spelling, groups, phrase) {spelling, groups, phrase},
    IRV_CAUSE_TABLE(X)
#undef X
};

const char *irv_difference_name(irv_difference_kind kind) { return difference_names[kind]; }

const char *irv_cause_name(irv_cause cause) { return causes[cause].name; }

const char *irv_wrong_severity_name(irv_wrong_severity severity) {
  static const char *const names[] = {"none", "pedantic", "poison", "miscompile"};
  return names[severity];
}

irv_difference_kind irv_difference_named(const char *name) {
  for (size_t i = 0; name && i < IRV_COUNT_OF(difference_names); i++)
    if (!strcmp(name, difference_names[i])) return (irv_difference_kind)i;
  return IRV_DIFFERENCE_NONE;
}

irv_cause irv_cause_named(const char *name) {
  for (size_t i = 0; name && i < IRV_COUNT_OF(causes); i++)
    if (!strcmp(name, causes[i].name)) return (irv_cause)i;
  return IRV_CAUSE_NONE;
}

const char *irv_cause_phrase(irv_cause cause) { return causes[cause].phrase; }

bool irv_cause_groups(irv_cause cause) { return causes[cause].groups; }
