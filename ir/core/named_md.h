// A module's named metadata: lists of nodes, such as !llvm.module.flags.
#pragma once

#include "ir/core/metadata.h"

struct irv_named_md {
  irv_module *module;
  irv_named_md *previous;
  irv_named_md *next;
  const irv_symbol *name;
  irv_md_use **operands;
  size_t count;
  size_t capacity;
};

// Returns the list called `name`, first adding an empty one at the module's end if need be.
irv_named_md *irv_named_md_get(irv_module *module, const irv_symbol *name);

// Returns the list called `name`, or NULL.
irv_named_md *irv_named_md_find(const irv_module *module, const char *name);

// Returns node `index` of a list.
static inline irv_md_node *irv_named_md_operand(const irv_named_md *list, size_t index) {
  assert(index < list->count);
  return irv_as_node(list->operands[index]->md);
}

// Appends a node.
void irv_named_md_append(irv_named_md *list, irv_md_node *node);

// Removes node `index`, keeping the order of the rest.
void irv_named_md_remove(irv_named_md *list, size_t index);

// Appends the list's nodes to the list of that name in another module of the context, and returns
// that list. The nodes are shared, not cloned.
irv_named_md *irv_named_md_copy(const irv_named_md *list, irv_module *to);

// Removes the list from its module and frees it.
void irv_named_md_erase(irv_named_md *list);
