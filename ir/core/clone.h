// Cloning functions and modules within a context. A clone holds no trace of the original: operands,
// constants, debug records and metadata that named a cloned value name its copy.
#pragma once

#include "ir/core/metadata.h"
#include "ir/core/module.h"
#include "ir/support/map.h"

// Which distinct nodes a cloner copies even though no cloned value is under them.
typedef enum irv_clone_depth {
  IRV_CLONE_BODY,     // for inlining: DIAssignIDs only
  IRV_CLONE_FUNCTION, // also the function's DISubprogram, and with it its scopes and variables
  IRV_CLONE_MODULE,   // all
} irv_clone_depth;

// Maps originals to copies. Zero it, set `depth`, and free it with irv_cloner_free(). While it is
// in use, nothing may be erased or replaced.
typedef struct irv_cloner {
  irv_clone_depth depth;
  // If set, a global of another module that is met and not mapped gets a declaration here, or the
  // global of that name.
  irv_module *declare_in;
  const irv_md_node *subprogram; // for IRV_CLONE_FUNCTION: the original's
  irv_map values;
  irv_map nodes;
} irv_cloner;

// Says that `copy` stands for `original`. Do so before anything that names it is mapped.
void irv_cloner_set(irv_cloner *cloner, const irv_value *original, irv_value *copy);

// Returns what stands for a value: its copy, a constant rebuilt over copies, or itself.
irv_value *irv_cloner_value(irv_cloner *cloner, irv_value *value);

// Returns what stands for metadata, which may be NULL: a copy if it leads to anything cloned, else
// itself. Short of a module, compile units and other functions' subprograms are always shared.
irv_md *irv_cloner_md(irv_cloner *cloner, irv_md *md);

// Copies the blocks of `from` into `to`, before `before` or at the end, and returns the copy of the
// entry. The caller has mapped the arguments.
irv_block *irv_clone_body(irv_cloner *cloner, const irv_function *from, irv_function *to,
                          irv_block *before);

// Releases the maps.
void irv_cloner_free(irv_cloner *cloner);

// Returns a copy of a function at the end of `into`, which may be its own module. Its references
// to itself name the copy. In another module, the globals that it names are declared as needed, and
// its compile unit is listed.
irv_function *irv_function_clone(const irv_function *function, irv_module *into);

// Returns a copy of a module, which shares no distinct node with it.
irv_module *irv_module_clone(const irv_module *module);

// Says whether irv_module_extract() is to keep a global's definition.
typedef bool irv_global_filter(void *data, const irv_global *global);

// Returns a copy of the globals that `keep` accepts and all that they reach, with the named
// metadata. With `with_callees` false, a function that is only reached becomes a declaration.
irv_module *irv_module_extract(const irv_module *module, irv_global_filter *keep, void *data,
                               bool with_callees);
