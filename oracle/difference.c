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

static_assert(IRV_COUNT_OF(difference_names) == IRV_NUM_DIFFERENCE_KINDS, "a kind is not counted");
static_assert(IRV_COUNT_OF(causes) == IRV_NUM_CAUSES, "a cause is not counted");

const char *irv_difference_name(irv_difference_kind kind) { return difference_names[kind]; }

const char *irv_cause_name(irv_cause cause) { return causes[cause].name; }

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
