// What attributes mean, stated once for the interpreter and the encoder.
#pragma once

#include "ir/core/attribute.h"
#include "ir/core/layout.h"
#include "ir/core/md_kind.h"

typedef enum irv_attr_meaning {
  IRV_MEANS_UNKNOWN,     // nobody has said: code that has it is `unsupported`
  IRV_MEANS_NOTHING,     // a hint, or an instruction to the back end
  IRV_MEANS_ABI,         // how a value is passed; it may not change
  IRV_MEANS_VALUE,       // a claim about one value, which irv_facts_of() reads
  IRV_MEANS_BEHAVIOUR,   // a claim about what a function does, which each engine checks
  IRV_MEANS_UNCHECKED,   // such a claim that is not checked, so that a target may not add it
  IRV_MEANS_UNSUPPORTED, // it changes the rules in a way that is not modelled
} irv_attr_meaning;

// Returns the class of an attribute's meaning.
irv_attr_meaning irv_attr_meaning_of(irv_attr_kind kind);

// Returns the name of an attribute in the list that keeps code from being judged, or NULL.
const char *irv_unsupported_attribute(const irv_attr_list *attrs);

// What attributes promise about the pointers that are based on one argument.
typedef struct irv_promises {
  irv_access allowed;
  uint8_t captures; // as in the attribute
  bool noalias, nofree, dead_on_return, dead_on_unwind;
  const irv_attr *initializes;
  uint64_t stored_back; // how many bytes `writable` says are loaded and stored on entry
  uint64_t dead_bytes;  // how many dead_on_return speaks of; UINT64_MAX for all
} irv_promises;

// The claims of the attributes at one place, from the call and from the function together.
typedef struct irv_facts {
  uint64_t align, dereferenceable, dereferenceable_or_null, excluded_classes;
  uint64_t pointee; // the size of an sret or byref type
  const irv_attr *ranges[2];
  const irv_type *byval;
  bool noundef, nonnull, writable, returned;
  bool lasting;     // what is dereferenceable is taken to stay so, in releases that take it so
  bool never_freed; // in any release
  irv_promises promises;
} irv_facts;

// Returns the claims of two sets, of which either may be NULL.
irv_facts irv_facts_of(const irv_layout *layout, const irv_attr_set *a, const irv_attr_set *b);

// Says whether metadata of this kind is a claim about one value, as !range is.
bool irv_is_value_metadata(irv_md_kind kind);

// Returns what is true of the inline assembly that a call runs, as if it had been declared; or
// NULL.
const irv_attr_list *irv_attrs_of_assembly(const irv_inst *call);
