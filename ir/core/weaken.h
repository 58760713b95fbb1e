// What two claims about a value both guarantee.
#pragma once

#include "ir/core/attribute.h"
#include "ir/core/md_kind.h"

// Returns an attachment of a fact's `kind` that claims no more than `a` or `b` does, or NULL for no
// claim. Either may be NULL.
irv_md_node *irv_fact_common(irv_md_kind kind, irv_md_node *a, irv_md_node *b);

// Stores the attributes that claim no more than `a` or `b` does. Returns false if they differ in
// one that cannot be weakened, such as those that decide how an argument is passed.
bool irv_attr_list_common(irv_context *context, const irv_attr_list *a, const irv_attr_list *b,
                          const irv_attr_list **common);
