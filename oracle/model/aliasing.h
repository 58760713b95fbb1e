// What !tbaa, !tbaa.struct, !alias.scope and !noalias say about two accesses.
#pragma once

#include "ir/core/metadata.h"

// Says whether two access tags, either of which may be NULL, let their accesses overlap.
bool irv_tbaa_may_alias(const irv_md_node *a, const irv_md_node *b);

// Says whether a tag, which may be NULL, says that its memory never changes.
bool irv_tbaa_is_constant(const irv_md_node *tag);

// Says whether an instruction is a load with such a tag, which `memory(none)` allows.
bool irv_loads_constant(const irv_value *inst);

// Says whether an access that is tagged `given` shows that `wanted` is true of its memory too.
bool irv_tbaa_implies(const irv_md_node *given, const irv_md_node *wanted);

// One field of a !tbaa.struct.
typedef struct irv_tbaa_field {
  uint64_t offset, size;
  const irv_md_node *tag;
} irv_tbaa_field;

// Stores field `index` of a !tbaa.struct, or returns false if there is no such field.
bool irv_tbaa_field_at(const irv_md_node *fields, size_t index, irv_tbaa_field *field);

// Says whether a list of scopes has this one.
bool irv_scope_list_has(const irv_md_node *list, const irv_md_node *scope);

// Says whether two accesses are in one execution of a scope, and so that what they say of it
// counts.
typedef bool irv_scope_filter(void *data, const irv_md_node *scope);

// Says whether an access in `scopes` may not overlap one whose !noalias is `excluded`. Either may
// be NULL. `counts` may be NULL, for all scopes.
bool irv_scopes_exclude(const irv_md_node *scopes, const irv_md_node *excluded,
                        irv_scope_filter *counts, void *data);
