// Metadata that says which accesses do not overlap: !tbaa, scopes, access groups and invariance.
// Its meaning is not modelled. Instead a run keeps its accesses, and where two that overlap carry
// metadata that might deny it, no difference is called wrong.
#pragma once

#include "ir/core/md_kind.h"
#include "oracle/interp/access.h"

struct irv_logged_access {
  const irv_value *by;
  uint64_t address, size;
  bool writes;
};

// Says whether metadata of this kind makes such a claim.
bool irv_is_alias_fact(irv_md_kind kind);

// Keeps an access by the op executing, in a checked run of a source.
void irv_log_access(irv_machine *machine, const irv_place *place, uint64_t size, irv_access how);

// Says whether the accesses kept may break a claim.
bool irv_alias_facts_are_approximate(const irv_machine *machine);
