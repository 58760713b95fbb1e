// The context's registry of attachment kinds, and what each kind does when one instruction
// replaces another.
#pragma once

#include "ir/core/fwd.h"

typedef enum irv_kind_role {
  IRV_ROLE_CUSTOM,   // unknown to irvet: it is copied to a replacement
  IRV_ROLE_LOCATION, // a replacement takes it if it has none
  IRV_ROLE_FACT,     // a claim that allows optimisation: a replacement's is only ever weakened
  IRV_ROLE_OWN,      // it describes this very instruction or global, and never moves
} irv_kind_role;

// The kinds that every context has, with LLVM's numbers: name, spelling, role.
// clang-format off
#define IRV_MD_KIND_TABLE(X) \
  X(DBG, "dbg", LOCATION) X(TBAA, "tbaa", FACT) X(PROF, "prof", OWN) X(FPMATH, "fpmath", FACT) \
  X(RANGE, "range", FACT) X(TBAA_STRUCT, "tbaa.struct", FACT) \
  X(INVARIANT_LOAD, "invariant.load", FACT) X(ALIAS_SCOPE, "alias.scope", FACT) \
  X(NOALIAS, "noalias", FACT) X(NONTEMPORAL, "nontemporal", OWN) \
  X(PARALLEL_LOOP_ACCESS, "llvm.mem.parallel_loop_access", FACT) X(NONNULL, "nonnull", FACT) \
  X(DEREFERENCEABLE, "dereferenceable", FACT) \
  X(DEREFERENCEABLE_OR_NULL, "dereferenceable_or_null", FACT) \
  X(MAKE_IMPLICIT, "make.implicit", OWN) X(UNPREDICTABLE, "unpredictable", OWN) \
  X(INVARIANT_GROUP, "invariant.group", FACT) X(ALIGN, "align", FACT) X(LOOP, "llvm.loop", OWN) \
  X(TYPE, "type", OWN) X(SECTION_PREFIX, "section_prefix", OWN) \
  X(ABSOLUTE_SYMBOL, "absolute_symbol", OWN) X(ASSOCIATED, "associated", OWN) \
  X(CALLEES, "callees", FACT) X(IRR_LOOP, "irr_loop", OWN) \
  X(ACCESS_GROUP, "llvm.access.group", FACT) X(CALLBACK, "callback", OWN) \
  X(PRESERVE_ACCESS_INDEX, "llvm.preserve.access.index", OWN) \
  X(VCALL_VISIBILITY, "vcall_visibility", OWN) X(NOUNDEF, "noundef", FACT) \
  X(ANNOTATION, "annotation", CUSTOM) X(NOSANITIZE, "nosanitize", OWN) \
  X(FUNC_SANITIZE, "func_sanitize", OWN) X(EXCLUDE, "exclude", OWN) X(MEMPROF, "memprof", OWN) \
  X(CALLSITE, "callsite", OWN) X(KCFI_TYPE, "kcfi_type", OWN) X(PCSECTIONS, "pcsections", CUSTOM) \
  X(ASSIGN_ID, "DIAssignID", OWN) X(CORO_OUTSIDE_FRAME, "coro.outside.frame", OWN) \
  X(MMRA, "mmra", FACT) X(NOALIAS_ADDRSPACE, "noalias.addrspace", FACT) \
  X(CALLEE_TYPE, "callee_type", OWN) X(NOFREE, "nofree", FACT) X(CAPTURES, "captures", FACT) \
  X(ALLOC_TOKEN, "alloc_token", OWN) X(IMPLICIT_REF, "implicit.ref", OWN) \
  X(NOFPCLASS, "nofpclass", FACT)
// clang-format on

// Registered kinds take the numbers from IRV_NUM_FIXED_KINDS on.
typedef enum irv_md_kind {
#define X(name, spelling, role) IRV_KIND_##name,
  IRV_MD_KIND_TABLE(X)
#undef X
      IRV_NUM_FIXED_KINDS
} irv_md_kind;

// Finds or registers the kind called `name`: a letter, then letters, digits, `_`, `-` or `.`.
// Returns false, and registers nothing, for any other name.
bool irv_md_kind_register(irv_context *context, const char *name, irv_md_kind *kind);

// Finds or registers a kind of any name, as LLVM's text allows.
irv_md_kind irv_md_kind_intern(irv_context *context, const irv_symbol *name);

// Finds the kind called `name`, and returns whether there is one. It never registers.
bool irv_md_kind_find(const irv_context *context, const char *name, irv_md_kind *kind);

// Returns how many kinds there are. They are numbered from 0.
size_t irv_md_kind_count(const irv_context *context);

// Returns a kind's name.
const irv_symbol *irv_md_kind_name(const irv_context *context, irv_md_kind kind);

// Returns a kind's role.
irv_kind_role irv_md_kind_role(irv_md_kind kind);

// Returns the attachment of `kind` that `replacement` is to carry once it has replaced `old`, or
// NULL for none. It is called if either has one. It may make nodes, but must change none.
typedef irv_md_node *irv_rauw_handler(void *data, irv_md_kind kind, const irv_inst *old,
                                      const irv_inst *replacement);

// Has `handler` decide for `kind`, in place of its role. NULL restores the role.
void irv_md_kind_set_handler(irv_context *context, irv_md_kind kind, irv_rauw_handler *handler,
                             void *data);
