// What attributes and metadata claim about a value.
#pragma once

#include "oracle/interp/memory.h"

// The claims of the attributes at one place, from the call and from the function together.
typedef struct irv_facts {
  uint64_t align, dereferenceable, dereferenceable_or_null, excluded_classes;
  uint64_t pointee; // the size of an sret or byref type
  const irv_attr *ranges[2];
  const irv_type *byval;
  bool noundef, nonnull, writable, returned;
  bool lasting; // what is dereferenceable is taken to stay so
  irv_promises promises;
} irv_facts;

// Returns the claims of two sets, of which either may be NULL.
irv_facts irv_facts_of(const irv_layout *layout, const irv_attr_set *a, const irv_attr_set *b);

// Makes poison of what breaks the claims, or ends the run where that is undefined.
void irv_apply_facts(irv_machine *machine, const irv_facts *facts, const irv_type *type,
                     irv_word *words);

// Likewise for the metadata of a load, call or inttoptr.
void irv_apply_metadata(irv_machine *machine, const irv_op *op, irv_word *result);

// Says whether the `size` bytes at a pointer may be loaded.
bool irv_is_dereferenceable(irv_machine *machine, const irv_word *pointer, uint64_t size);
