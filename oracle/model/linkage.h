// What the rest of a program can know and do about a module's globals and callees.
#pragma once

#include "ir/core/module.h"
#include "oracle/model/library.h"

typedef enum irv_global_role {
  // One block for both sides, with any contents on entry. Callees see it, and so does the caller.
  IRV_GLOBAL_OPEN,
  // One block for both sides, which starts from each side's initialiser: a constant, a function, or
  // an internal variable that the target still reads. Final contents are compared.
  IRV_GLOBAL_KNOWN,
  // A block of one side alone, like an alloca, which starts from its initialiser.
  IRV_GLOBAL_OWN,
} irv_global_role;

// Returns the global of module `other` that stands for `global`, or NULL.
const irv_global *irv_global_counterpart(const irv_global *global, const irv_module *other);

// Returns the role of a variable or function of either module. With `local_view`, the subject is
// known to look at one function at a time, so that an internal variable may hold anything.
irv_global_role irv_global_role_of(const irv_global *global, const irv_module *source,
                                   const irv_module *target, bool local_view);

// Says whether a call of `function` runs the body that it has here. LLVM inlines one that is
// alwaysinline even if the linker may replace it. A header's copy of a library function does not
// count.
static inline bool irv_is_followed(const irv_function *function) {
  const irv_global *global = &function->global;
  return function->first &&
         (!irv_global_is_interposable(global) ||
          irv_function_has_attr(function, IRV_ATTR_ALWAYSINLINE)) &&
         !(global->props.linkage == IRV_LINKAGE_AVAILABLE_EXTERNALLY &&
           irv_is_library_name(global->value.name));
}

// Says whether the program will have this very definition.
bool irv_is_final(const irv_global *global);

// Returns the alignment that a global is sure to have: the stated one, or what LLVM assumes.
uint64_t irv_assured_align(const irv_global *global);

// Says whether functions of the module run before main.
bool irv_has_constructors(const irv_module *module);

// Says whether a private function is handed to a callee whose !callback tells what it is passed.
bool irv_has_known_broker(const irv_function *function);
