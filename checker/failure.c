// Lists of failures, and the names of invariants.
#include "checker/check.h"

const char *irv_invariant_name(irv_invariant invariant) {
  static const char *const names[] = {
#define X(name, spelling, group) spelling,
      IRV_INVARIANT_TABLE(X)
#undef X
  };
  return names[invariant];
}

const irv_failure *irv_failures_first_error(const irv_failures *failures) {
  for (size_t i = 0; i < failures->count; i++)
    if (!failures->items[i].debug_info) return &failures->items[i];
  return NULL;
}

void irv_failure_describe(irv_buffer *out, const irv_failure *failure) {
  if (*failure->where) irv_buffer_printf(out, "%s: ", failure->where);
  irv_buffer_printf(out, "%s [%s]", failure->message, failure->name);
}

void irv_failures_free(irv_failures *failures) {
  for (size_t i = 0; i < failures->count; i++) {
    free(failures->items[i].message);
    free(failures->items[i].where);
  }
  IRV_VEC_FREE(*failures);
}
