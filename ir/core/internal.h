// What the files of the core share with each other, and with nothing else.
#pragma once

#include "ir/core/context_impl.h"
#include "ir/core/module.h"
#include "ir/support/fault.h"
#include "ir/support/hash.h"

// Makes `use` hold `value`, which may be NULL, and keeps both use lists right.
static inline void irv_use_set(irv_use *use, irv_value *value) {
  if (use->value) {
    *use->previous = use->next;
    if (use->next && !IRV_FAULT("use-back-link-stale")) use->next->previous = use->previous;
  }
  use->value = value;
  if (!value) return;
  use->next = value->uses;
  use->previous = &value->uses;
  if (use->next) use->next->previous = &use->next;
  value->uses = use;
}

// As irv_use_set(), for metadata. It does not re-unique the use's node.
static inline void irv_md_use_set(irv_md_use *use, irv_md *md) {
  if (use->md) {
    *use->previous = use->next;
    if (use->next) use->next->previous = use->previous;
  }
  use->md = md;
  if (!md) return;
  use->next = md->uses;
  use->previous = &md->uses;
  if (use->next) use->next->previous = &use->next;
  md->uses = use;
}

// One operand's share of a constant's or node's hash. The shares are added, so that changing one
// operand of a long list costs no more than changing one of a short list.
static inline uint32_t irv_operand_hash(size_t index, const void *operand) {
  return (uint32_t)irv_hash_pointer(index + 1, operand);
}

// Returns a new zeroed value of `size` bytes with `count` operands. `operands` may be NULL.
void *irv_value_allocate(irv_value_kind kind, const irv_type *type, size_t size,
                         irv_value *const *operands, size_t count);

// Empties every operand slot.
void irv_value_drop_operands(irv_value *user);

// Tells metadata that a value is about to die. It must have no use left.
void irv_value_retire(irv_value *value);

// Drops the operands of a value made by irv_value_allocate(), retires it and frees it.
void irv_value_free(irv_value *value, size_t size);

// Files a named value, adding a suffix to its name if need be; or takes it out.
void irv_names_add(irv_names *names, irv_value *value);
void irv_names_remove(irv_names *names, const irv_value *value);

// Returns the value called `name`, or NULL.
irv_value *irv_names_find(const irv_names *names, const irv_symbol *name);

// Takes a uniqued constant out of its table, before its operands change.
void irv_const_unfile(irv_value *constant);

// Files a changed constant again and returns NULL, or returns the constant that it must merge into.
irv_value *irv_const_refile(irv_value *constant);

// Frees a constant that is unfiled and unused.
void irv_const_free(irv_value *constant);

// Returns what the address of a block that no longer exists becomes.
irv_value *irv_const_dead_block_address(const irv_type *type);

// Moves the handle on `old` to `replacement`.
void irv_handle_follow(irv_value *old, irv_value *replacement);

// Frees the handle on a dying value.
void irv_handle_clear(irv_value *value);

// Makes each reference to `old` one to `in_nodes` if it is an operand of a node other than a
// DIArgList, else to `elsewhere`, and re-uniques the nodes that change.
void irv_md_redirect(irv_context *context, irv_md *old, irv_md *in_nodes, irv_md *elsewhere);

// Makes the value that wraps `old` wrap `replacement`, merging it with any that already does.
void irv_wrapper_follow(irv_context *context, irv_md *old, irv_md *replacement);

// Registers the kinds that every context has.
void irv_md_kinds_init(irv_context *context);

// Frees an instruction that is linked nowhere.
void irv_inst_free(irv_inst *inst);

// Drops all that a block's instructions and records refer to, and replaces its address.
void irv_block_drop_references(irv_block *block);

// Frees a block that is linked nowhere, after irv_block_drop_references().
void irv_block_free(irv_block *block);

// Releases what a module holds outside its context's pool.
void irv_module_free_tables(irv_module *module);
