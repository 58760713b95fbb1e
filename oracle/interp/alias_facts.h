// Metadata that says which accesses do not overlap. A run keeps the accesses to each part of
// memory, and an overlap that !tbaa, a scope or invariance denies is undefined behaviour.
//
// A checked run of a source keeps all of them. Any other keeps the first few thousand, which is
// where a target's false claim shows soonest.
#pragma once

#include "ir/core/attachment.h"
#include "oracle/interp/access.h"

// What the metadata of one instruction claims.
struct irv_alias_facts {
  const irv_md_node *tag, *fields, *scopes, *excluded;
  bool is_invariant;
  bool is_in_group;   // !invariant.group
  bool is_unmodelled; // an access group
};

// Says whether metadata of this kind makes such a claim.
bool irv_is_alias_fact(irv_md_kind kind);

// Returns the claims of an instruction, from `pool`.
const irv_alias_facts *irv_alias_facts_of(irv_pool *pool, const irv_value *inst);

// Checks an access by the op executing against the earlier ones, and keeps it. It may set
// `place->poison`.
void irv_check_alias_facts(irv_machine *machine, irv_place *place, uint64_t size, irv_access how);

// Checks the value that the op executing, which has !invariant.group, has just loaded or stored. It
// may make a loaded one poison.
void irv_check_invariant_group(irv_machine *machine, const irv_word *pointer, irv_word *value);

// Returns what the metadata of the call executing, and of those in progress, claims of all that its
// callee does; or NULL.
const irv_logged_access *irv_claims_of_call(irv_machine *machine);

// Says whether such claims deny an overlap with a write that the run has made to a byte, before the
// call or after it. The callee then does not read that byte.
bool irv_claims_forbid_read(const irv_machine *machine, const irv_logged_access *claims,
                            uint64_t address);
