// Modules.
#pragma once

#include "ir/core/function.h"

typedef enum irv_comdat_kind {
  IRV_COMDAT_ANY,
  IRV_COMDAT_EXACT_MATCH,
  IRV_COMDAT_LARGEST,
  IRV_COMDAT_NO_DEDUPLICATE,
  IRV_COMDAT_SAME_SIZE,
} irv_comdat_kind;

struct irv_comdat {
  const irv_symbol *name;
  irv_comdat_kind kind; // callers may change it
  irv_comdat *next;
};

typedef struct irv_global_list {
  irv_global *first;
  irv_global *last;
} irv_global_list;

// Where the reader got a module's data layout from.
typedef enum irv_layout_origin {
  IRV_LAYOUT_DEFAULT,     // the text has none, and no triple that its release would take one from
  IRV_LAYOUT_STATED,      // by the text, or by the reader's caller
  IRV_LAYOUT_FROM_TRIPLE, // as opt would supply it
  // irvet knows no layout for the triple, so the module has the default one. That is a guess, on
  // which no verdict should rest.
  IRV_LAYOUT_UNKNOWN,
} irv_layout_origin;

// The part of a module's assembly, from byte `start` on, that has its own CPU or features.
typedef struct irv_assembly_part {
  size_t start;
  const irv_symbol *features; // NULL if it is not given, as is `cpu`
  const irv_symbol *cpu;
  const struct irv_assembly_part *next;
} irv_assembly_part;

struct irv_module {
  irv_context *context;
  irv_module *previous; // in the context
  irv_module *next;
  // Callers may set these three. NULL is none.
  const irv_symbol *source_filename;
  const irv_symbol *triple;
  const irv_symbol *assembly; // all `module asm` lines, each ending in a newline
  const irv_layout *layout;   // never NULL; callers may set it to one from irv_layout_get()
  irv_layout_origin layout_origin;
  const irv_assembly_part *assembly_parts; // of the context; what precedes the first has neither
  // The release that the text shows itself to be from, if that is later than the default; else 0.
  unsigned written_by;
  irv_global_list variables;
  irv_global_list functions;
  irv_global_list aliases;
  irv_global_list ifuncs;
  irv_names names;
  irv_comdat *first_comdat;
  irv_comdat *last_comdat;
  irv_table comdats;
  irv_named_md *first_named_md;
  irv_named_md *last_named_md;
  irv_table named_mds;
};

#define IRV_FOR_EACH_FUNCTION(function, module) \
  for (irv_function *function = (irv_function *)(module)->functions.first; function; \
       function = (irv_function *)function->global.next)

// Visits variables, aliases, ifuncs and then functions, the order in which they are printed.
#define IRV_FOR_EACH_GLOBAL(global, module) \
  for (irv_global *global = irv_module_next_global(module, NULL); global; \
       global = irv_module_next_global(module, global))

// Returns a new, empty module with the default data layout.
irv_module *irv_module_create(irv_context *context);

// Frees a module and its globals. Nothing in another module may use them. NULL is allowed.
void irv_module_destroy(irv_module *module);

// Returns the global that IRV_FOR_EACH_GLOBAL visits after `global`; the first, after NULL.
irv_global *irv_module_next_global(const irv_module *module, const irv_global *global);

// Returns the global called `name`, or NULL. `name` may be NULL.
irv_global *irv_module_find(const irv_module *module, const irv_symbol *name);

// Returns the function called `name`, or NULL.
irv_function *irv_module_find_function(const irv_module *module, const char *name);

// Returns the comdat called `name`, first adding one of kind `any` if need be.
irv_comdat *irv_comdat_get(irv_module *module, const irv_symbol *name);
