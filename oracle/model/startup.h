// What happens before main. A pass may run a constructor itself, keep what it wrote as
// initialisers, and drop it. The source's variables are then taken as that constructor leaves them.
#pragma once

#include "ir/core/module.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"

// An entry of llvm.global_ctors or llvm.global_dtors.
typedef struct irv_structor {
  uint64_t priority;
  const irv_value *function;
  const irv_value *data; // the global that must be linked in for it to run, or NULL
} irv_structor;

typedef IRV_VEC(irv_structor) irv_structors;

// Returns the initialiser of a list such as "llvm.used", or NULL if the module has none.
const irv_value *irv_special_list(const irv_module *module, const char *name);

// Returns the entries of the list called `name`, by priority. The caller frees the vector.
irv_structors irv_structors_of(const irv_module *module, const char *name);

// A zeroed one has run nothing.
typedef struct irv_startup {
  irv_map initializers; // from each variable that was written to the constant that it then holds
  IRV_VEC(const irv_global *) written;
  // The first constructor that could not be run, if any, and a phrase for why: "calls @f".
  const irv_value *failed;
  char *why;
  bool is_visible; // that is an effect on the outside, which no initialiser can stand for
} irv_startup;

// Runs the constructors that `source` has and `target` lacks.
irv_startup irv_run_dropped_constructors(const irv_module *source, const irv_module *target,
                                         unsigned llvm);

// Releases the storage.
void irv_startup_free(irv_startup *startup);

// Returns what `startup`, which may be NULL, has left in a variable, or else its initialiser.
static inline irv_value *irv_initializer_in(const irv_startup *startup, const irv_global *global) {
  irv_value *value = startup ? irv_map_get(&startup->initializers, global) : NULL;
  return value ? value : irv_global_target(global);
}
