// Uniquing: the interned type lists and the CSE map.
#include "ir/dag/links.h"
#include "ir/support/fault.h"
#include "ir/support/hash.h"

#include <string.h>

static_assert(sizeof(irv_dag_attrs) == offsetof(irv_dag_attrs, zero) + 3, "attrs have padding");

typedef struct type_key {
  const irv_type *const *items;
  size_t count;
} type_key;

static bool types_match(const void *item, const void *key) {
  const irv_dag_types *list = item;
  const type_key *wanted = key;
  if (list->count != wanted->count) return false;
  for (size_t i = 0; i < wanted->count; i++)
    if (list->items[i] != wanted->items[i]) return false;
  return true;
}

static uint64_t hash_types(const irv_type *const *items, size_t count) {
  uint64_t hash = count;
  for (size_t i = 0; i < count; i++) hash = irv_hash_pointer(hash, items[i]);
  return hash;
}

const irv_dag_types *irv_dag_types_find(const irv_dag *dag, const irv_type *const *items,
                                        size_t count) {
  return irv_table_find(&dag->type_lists, hash_types(items, count), types_match,
                        &(type_key){items, count});
}

const irv_dag_types *irv_dag_types_get(irv_dag *dag, const irv_type *const *items, size_t count) {
  const irv_dag_types *found = irv_dag_types_find(dag, items, count);
  if (found && !(IRV_FAULT("dag-types-not-interned") && count > 2)) return found;
  irv_dag_types *list = irv_pool_alloc(&dag->pool, sizeof *list + count * sizeof *items);
  list->count = (uint32_t)count;
  for (size_t i = 0; i < count; i++) list->items[i] = items[i];
  irv_table_add(&dag->type_lists, hash_types(items, count), list);
  return list;
}

// The identity of a node, or of one to be made: one of `values` and `uses` has the operands.
typedef struct node_key {
  irv_dag_opcode opcode;
  const irv_dag_types *types;
  const irv_dag_value *values;
  const irv_dag_use *uses;
  size_t count;
  irv_dag_attrs attrs;
} node_key;

static irv_dag_attrs identifying(irv_dag_attrs attrs) {
  if (IRV_FAULT("dag-key-ignores-volatile")) attrs.flags &= ~(irv_flags)IRV_FLAG_VOLATILE;
  return attrs;
}

static node_key key_of(const irv_dag_node *node) {
  return (node_key){node->opcode,   node->types,        NULL,
                    node->operands, node->num_operands, identifying(node->attrs)};
}

static irv_dag_value key_operand(const node_key *key, size_t index) {
  return key->uses ? key->uses[index].value : key->values[index];
}

static uint32_t hash_of(const node_key *key) {
  uint64_t hash = irv_hash_bytes(&key->attrs, sizeof key->attrs) + key->opcode;
  hash = irv_hash_pointer(hash, key->types);
  for (size_t i = 0; i < key->count; i++) {
    const irv_dag_value operand = key_operand(key, i);
    hash = irv_hash_pointer(hash + operand.result, operand.node);
  }
  return (uint32_t)hash;
}

static bool node_matches(const void *item, const void *wanted) {
  const irv_dag_node *node = item;
  const node_key *key = wanted;
  const irv_dag_attrs attrs = identifying(node->attrs);
  if (node->opcode != key->opcode || node->types != key->types ||
      node->num_operands != key->count || memcmp(&attrs, &key->attrs, sizeof attrs) != 0)
    return false;
  for (size_t i = 0; i < key->count; i++)
    if (!irv_dag_same(node->operands[i].value, key_operand(key, i))) return false;
  return true;
}

irv_dag_node *irv_dag_find(const irv_dag *dag, const irv_dag_spec *spec) {
  const node_key key = {spec->opcode, spec->types,        spec->operands,
                        NULL,         spec->num_operands, identifying(spec->attrs)};
  return irv_table_find(&dag->cse, hash_of(&key), node_matches, &key);
}

bool irv_dag_is_filed(const irv_dag *dag, const irv_dag_node *node) {
  const node_key key = key_of(node);
  return node->filed && node->hash == hash_of(&key) && irv_table_holds(&dag->cse, node->hash, node);
}

irv_dag_node *irv_dag_file(irv_dag *dag, irv_dag_node *node) {
  const node_key key = key_of(node);
  node->hash = hash_of(&key);
  irv_dag_node *equal = irv_table_find(&dag->cse, node->hash, node_matches, &key);
  if (equal) return equal;
  irv_table_add(&dag->cse, node->hash, node);
  node->filed = true;
  return NULL;
}

void irv_dag_unfile(irv_dag *dag, irv_dag_node *node) {
  if (node->filed) irv_table_remove(&dag->cse, node->hash, node);
  node->filed = false;
}

void irv_dag_share(irv_dag_node *node, const irv_dag_site *site) {
  if (irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_LEAF)) return;
  node->site.order = IRV_MIN(node->site.order, site->order);
  if (!node->site.location) node->site.location = site->location;
  // What one access claimed, such as a range, need not hold for the users of the other.
  if (irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_MEMORY)) node->intact = false;
}
