// The inside of a context. It is for the library itself and for the checker, which audits the
// uniquing tables; other code has no need of it.
#pragma once

#include "ir/core/constant.h"
#include "ir/core/md_kind.h"
#include "ir/core/metadata.h"
#include "ir/support/pool.h"
#include "ir/support/table.h"
#include "ir/support/vec.h"

enum { IRV_CACHED_INT_TYPES = 129 };

typedef struct irv_kind_entry {
  const irv_symbol *name;
  irv_md_kind kind;
  irv_rauw_handler *handler;
  void *handler_data;
} irv_kind_entry;

// An IRV_VALUE_METADATA.
typedef struct irv_md_wrapper {
  irv_value value;
  irv_md *md;
} irv_md_wrapper;

struct irv_context {
  irv_pool pool;
  irv_table symbols;
  irv_table types;       // under irv_type_hash()
  irv_table constants;   // under irv_const_hash()
  irv_table nodes;       // the uniqued ones, under irv_node_hash()
  irv_table other_nodes; // distinct and temporary ones, by address
  irv_table md_strings;  // by their symbol's hash
  irv_table handles;     // by their value's address
  irv_table wrappers;    // by their metadata's address
  irv_table attr_sets;
  irv_table attr_lists;
  irv_table index_lists;
  irv_table bundle_lists;
  irv_table inline_asms;
  irv_table layouts;
  irv_table kinds_by_name;
  IRV_VEC(irv_kind_entry *) kinds;
  IRV_VEC(const irv_symbol *) sync_scopes;
  const irv_type *simple_types[IRV_TYPE_INT];
  const irv_type *int_types[IRV_CACHED_INT_TYPES];
  const irv_type *pointer_type; // of address space 0
  irv_module *modules;          // newest first
  // The newest attachment and its owner, or NULL. A search for a later kind starts there, so that
  // adding many in order does not cost their number squared.
  irv_attachment *newest_attachment;
  const irv_value *newest_owner;
  size_t num_attachments; // how many are alive, so that a leaked one can be noticed
};

// Each computes, from the object's present contents, the hash that it must be filed under.
uint64_t irv_type_hash(const irv_type *type);
uint32_t irv_const_hash(const irv_value *constant);
uint32_t irv_node_hash(const irv_md_node *node);

// Each says whether two objects have the same structure, and so must be one object.
bool irv_type_same_structure(const irv_type *a, const irv_type *b);
bool irv_const_same_structure(const irv_value *a, const irv_value *b);
bool irv_node_same_structure(const irv_md_node *a, const irv_md_node *b);
