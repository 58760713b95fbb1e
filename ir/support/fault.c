#include "ir/support/fault.h"

#ifdef IRVET_FAULTS
#include <stdlib.h>
#include <string.h>

bool irv_fault_is_on(const char *name) {
  // Read once: faults sit on the library's hottest paths.
  static const char *chosen;
  if (!chosen) {
    const char *setting = getenv("IRVET_FAULT");
    chosen = setting ? setting : "";
  }
  return *chosen && strcmp(chosen, name) == 0;
}
#endif
