// What a module shows to the rest of a program, apart from what its functions do when they run.
#pragma once

#include "ir/core/module.h"
#include "ir/support/vec.h"
#include "oracle/verdict.h"

// name, spelling
// clang-format off
#define IRV_CHANGE_TABLE(X) \
  X(DROPPED, "dropped definition") X(ADDED, "added definition") X(KIND, "kind of symbol") \
  X(INITIALIZER, "initializer") X(ALIASEE, "aliasee") X(PREFIX, "prefix data") \
  X(CONSTRUCTORS, "constructors") X(DESTRUCTORS, "destructors") X(USED, "used list") \
  X(MODULE_ASM, "module asm") X(TARGET, "target") X(SIGNATURE, "signature") \
  X(CALLING_CONVENTION, "calling convention") X(ABI_ATTRIBUTES, "ABI attributes") \
  X(LINKAGE, "linkage") X(VISIBILITY, "visibility") X(DLL_STORAGE, "DLL storage") \
  X(SECTION, "section") X(COMDAT, "comdat") X(THREAD_LOCAL, "thread-local mode") \
  X(CONSTNESS, "constness") X(ALIGNMENT, "alignment") X(UNNAMED_ADDR, "unnamed_addr") \
  X(PROLOGUE, "prologue data") X(PERSONALITY, "personality") X(ATTRIBUTES, "attributes")
// clang-format on

typedef enum irv_change_kind {
#define X(name, spelling) IRV_CHANGE_##name,
  IRV_CHANGE_TABLE(X)
#undef X
} irv_change_kind;

// One change outside function bodies.
typedef struct irv_module_change {
  // The global's name, without `@`; or "module asm", "target datalayout" or "target triple".
  char *name;
  irv_change_kind kind;
  // `wrong` if other modules can tell, and `suspect` if it may be right but was not shown to be.
  // `tested` if another function took the place of one, and the two agree but are not proved to.
  irv_verdict verdict;
  char *reason; // a sentence that names the global and says what changed
} irv_module_change;

typedef IRV_VEC(irv_module_change) irv_module_changes;

typedef struct irv_interface_options {
  unsigned llvm;     // the release whose rules apply; 0 is the newest
  bool internalizes; // the pass is meant to make definitions private, and may then drop them
} irv_interface_options;

// Returns a kind's spelling, which stays the same from release to release.
const char *irv_change_kind_name(irv_change_kind kind);

// Appends the changes between two valid modules of one context, leaving out those that are shown
// to be right. It takes time in proportion to the number of globals if little has changed.
void irv_compare_interfaces(const irv_module *source, const irv_module *target,
                            const irv_interface_options *options, irv_module_changes *out);

// Releases the changes and leaves the list empty.
void irv_module_changes_free(irv_module_changes *changes);

// Returns the definition in `target` that stands for a function, or NULL. It looks through the
// alias that mergefunc leaves, and finds a private function that has taken over its alias's name.
const irv_function *irv_definition_in(const irv_function *source, const irv_module *target);

typedef IRV_VEC(const irv_function *) irv_function_list;

// Appends the source's definitions that have changed and whose address `source` can hand out: by
// itself, through its callees, or in the variables that they name. A proof of `source` takes these
// to refine their sources.
void irv_changed_callbacks(const irv_function *source, const irv_function *target,
                           irv_function_list *out);

// Says whether two types have the same structure, whatever their structs are called.
bool irv_same_shape(const irv_type *a, const irv_type *b);

// Says whether two sets pass a value in the same way: zeroext, byval, sret and so on.
bool irv_same_abi(const irv_attr_set *a, const irv_attr_set *b);

// Returns a hash of the attributes in a set that say how a value is passed.
uint64_t irv_abi_hash(const irv_attr_set *attrs);

// Says so of the result and all parameters of two functions of one signature.
bool irv_passes_values_alike(const irv_function *source, const irv_function *target);

// Names a change between two functions of one signature that no run of them shows but that may
// still break a program, or returns NULL. With one, agreement on every input is no proof.
const char *irv_interface_change(const irv_function *source, const irv_function *target);

// Likewise for a callee whose calls change with it, so that its linkage and convention may.
const char *irv_callee_change(const irv_function *source, const irv_function *target);

// Returns the callee of a musttail call that the target makes only as an ordinary one, or NULL.
const irv_symbol *irv_lost_tail_callee(const irv_function *source, const irv_function *target);

// Returns the name of an attribute that `target` gains and that only a look at its body could
// justify, or NULL.
const char *irv_new_claim(const irv_function *source, const irv_function *target);

// Likewise if they are declarations whose address is taken. No call then shows that the claim
// holds.
const char *irv_new_claim_through_pointer(const irv_function *source, const irv_function *target);
