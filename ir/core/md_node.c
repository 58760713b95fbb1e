// Metadata nodes, and their re-uniquing. They are declared in metadata.h.
#include "ir/core/internal.h"

typedef IRV_VEC(irv_md_node *) node_list;

const char *irv_node_kind_name(irv_node_kind kind) {
  static const char *const names[] = {
#define X(name, spelling) spelling,
      IRV_NODE_KIND_TABLE(X)
#undef X
  };
  return names[kind];
}

static size_t node_size(size_t num_operands, size_t num_numbers) {
  return sizeof(irv_md_node) + num_operands * sizeof(irv_md_use) + num_numbers * sizeof(uint64_t);
}

static uint32_t hash_numbers(irv_node_kind kind, const uint64_t *numbers, size_t count) {
  // A sum, so that the shares can be worked out side by side.
  uint64_t hash = irv_hash_mix(kind, count);
  for (size_t i = 0; i < count; i++) hash += irv_hash_mix(i + 1, numbers[i]);
  return (uint32_t)hash;
}

uint32_t irv_node_hash(const irv_md_node *node) {
  uint32_t hash = hash_numbers(node->kind, irv_node_numbers(node), node->num_numbers);
  for (size_t i = 0; i < node->num_operands; i++) hash += irv_operand_hash(i, node->operands[i].md);
  return hash;
}

static bool same_but_for_operands(const irv_md_node *node, const irv_node_spec *spec) {
  return node->kind == spec->kind && node->num_operands == spec->num_operands &&
         node->num_numbers == spec->num_numbers &&
         (!spec->num_numbers ||
          memcmp(irv_node_numbers(node), spec->numbers, spec->num_numbers * sizeof(uint64_t)) == 0);
}

static bool has_spec(const void *item, const void *key) {
  const irv_md_node *node = item;
  const irv_node_spec *spec = key;
  if (!same_but_for_operands(node, spec)) return false;
  for (size_t i = 0; i < spec->num_operands; i++)
    if (node->operands[i].md != spec->operands[i]) return false;
  return true;
}

bool irv_node_same_structure(const irv_md_node *a, const irv_md_node *b) {
  const irv_node_spec spec = {b->kind, NULL, b->num_operands, irv_node_numbers(b), b->num_numbers};
  if (!same_but_for_operands(a, &spec)) return false;
  for (size_t i = 0; i < a->num_operands; i++)
    if (a->operands[i].md != b->operands[i].md) return false;
  return true;
}

static bool same_node(const void *item, const void *key) {
  return irv_node_same_structure(item, key);
}

static void file(irv_md_node *node) {
  if (node->storage == IRV_UNIQUED)
    irv_table_add(&node->context->nodes, node->hash, node);
  else
    irv_table_add(&node->context->other_nodes, irv_hash_pointer(0, node), node);
}

static void unfile(const irv_md_node *node) {
  if (node->storage == IRV_UNIQUED)
    irv_table_remove(&node->context->nodes, node->hash, node);
  else
    irv_table_remove(&node->context->other_nodes, irv_hash_pointer(0, node), node);
}

irv_md_node *irv_node_get(irv_context *context, const irv_node_spec *spec, irv_storage storage) {
  assert(spec->num_operands < UINT32_MAX && spec->num_numbers < UINT32_MAX);
  uint32_t hash = hash_numbers(spec->kind, spec->numbers, spec->num_numbers);
  for (size_t i = 0; i < spec->num_operands; i++) hash += irv_operand_hash(i, spec->operands[i]);
  irv_md_node *node =
      storage == IRV_UNIQUED ? irv_table_find(&context->nodes, hash, has_spec, spec) : NULL;
  if (node) return node;
  node = irv_pool_alloc(&context->pool, node_size(spec->num_operands, spec->num_numbers));
  node->md.class_ = IRV_MD_NODE;
  node->context = context;
  node->num_operands = (uint32_t)spec->num_operands;
  node->num_numbers = (uint32_t)spec->num_numbers;
  node->hash = hash;
  node->kind = spec->kind;
  node->storage = storage;
  for (size_t i = 0; i < spec->num_operands; i++) {
    node->operands[i].node = node;
    irv_md_use_set(&node->operands[i], spec->operands[i]);
  }
  if (spec->num_numbers)
    memcpy(node->operands + spec->num_operands, spec->numbers,
           spec->num_numbers * sizeof(uint64_t));
  file(node);
  return node;
}

irv_md_node *irv_node_tuple(irv_context *context, irv_md *const *operands, size_t count) {
  return irv_node_get(context, &(irv_node_spec){IRV_NODE_TUPLE, operands, count}, IRV_UNIQUED);
}

static void free_unfiled(irv_md_node *node) {
  for (size_t i = 0; i < node->num_operands; i++) irv_md_use_set(&node->operands[i], NULL);
  assert(!node->md.uses && "a node is erased while it is still used");
  if (node->md.has_wrapper) irv_wrapper_follow(node->context, &node->md, NULL);
  irv_pool_release(&node->context->pool, node, node_size(node->num_operands, node->num_numbers));
}

void irv_node_erase(irv_md_node *node) {
  unfile(node);
  free_unfiled(node);
}

// Points a use at `md`. A uniqued node that changes is unfiled and listed, once.
static void change_use(irv_md_use *use, irv_md *md, node_list *changed) {
  irv_md_node *node = use->node;
  if (node && node->storage == IRV_UNIQUED) {
    if (!node->unfiled) {
      unfile(node);
      node->unfiled = true;
      IRV_PUSH(*changed, node);
    }
    if (md == &node->md && !IRV_FAULT("self-reference-stays-uniqued")) node->storage = IRV_DISTINCT;
  }
  if (node && !IRV_FAULT("node-stale-hash")) {
    const size_t index = (size_t)(use - node->operands);
    node->hash += irv_operand_hash(index, md) - irv_operand_hash(index, use->md);
  }
  irv_md_use_set(use, md);
}

static void move_uses(irv_context *context, irv_md *old, irv_md *in_nodes, irv_md *elsewhere,
                      node_list *changed) {
  if (old->has_wrapper) irv_wrapper_follow(context, old, elsewhere);
  while (old->uses) {
    const irv_md_node *user = old->uses->node;
    change_use(old->uses, user && user->kind != IRV_NODE_ARG_LIST ? in_nodes : elsewhere, changed);
  }
}

// Files each changed node again, or merges it into its equal, which changes its users in turn.
static void settle(node_list *changed) {
  bool merged = false;
  while (changed->count) {
    irv_md_node *node = IRV_POP(*changed);
    node->unfiled = false;
    irv_md_node *equal = NULL;
    if (node->storage == IRV_UNIQUED && !IRV_FAULT("node-not-reuniqued") &&
        !(merged && IRV_FAULT("merge-does-not-cascade")))
      equal = irv_table_find(&node->context->nodes, node->hash, same_node, node);
    if (!equal) {
      file(node);
      continue;
    }
    move_uses(node->context, &node->md, &equal->md, &equal->md, changed);
    free_unfiled(node);
    merged = true;
  }
  IRV_VEC_FREE(*changed);
}

// Settles the changes, and returns what has become of `node`.
static irv_md_node *settle_around(irv_md_node *node, node_list *changed) {
  if (!changed->count) return node;
  irv_md_use tracker = {0};
  irv_md_use_set(&tracker, &node->md);
  settle(changed);
  irv_md_node *survivor = irv_as_node(tracker.md);
  irv_md_use_set(&tracker, NULL);
  return survivor;
}

void irv_md_redirect(irv_context *context, irv_md *old, irv_md *in_nodes, irv_md *elsewhere) {
  node_list changed = {0};
  move_uses(context, old, in_nodes, elsewhere, &changed);
  settle(&changed);
}

irv_md_node *irv_node_set_operand(irv_md_node *node, size_t index, irv_md *operand) {
  if (irv_node_operand(node, index) == operand) return node;
  node_list changed = {0};
  change_use(&node->operands[index], operand, &changed);
  return settle_around(node, &changed);
}

irv_md_node *irv_node_replace_operand(irv_md_node *node, const irv_md *old, irv_md *replacement) {
  node_list changed = {0};
  for (size_t i = 0; i < node->num_operands && old != replacement; i++) {
    if (node->operands[i].md != old) continue;
    change_use(&node->operands[i], replacement, &changed);
    if (IRV_FAULT("replace-first-occurrence-only")) break;
  }
  return settle_around(node, &changed);
}

irv_md_node *irv_node_finish(irv_md_node *temporary, irv_storage storage) {
  assert(temporary->storage == IRV_TEMPORARY && storage != IRV_TEMPORARY);
  for (size_t i = 0; i < temporary->num_operands; i++)
    if (temporary->operands[i].md == &temporary->md) storage = IRV_DISTINCT;
  if (storage == IRV_DISTINCT) {
    temporary->storage = IRV_DISTINCT;
    return temporary;
  }
  unfile(temporary);
  temporary->storage = IRV_UNIQUED;
  if (!irv_table_find(&temporary->context->nodes, temporary->hash, same_node, temporary)) {
    file(temporary);
    return temporary;
  }
  node_list changed = {0};
  temporary->unfiled = true;
  IRV_PUSH(changed, temporary);
  return settle_around(temporary, &changed);
}

void irv_node_replace_all_uses(irv_md_node *old, irv_md *replacement) {
  if (&old->md == replacement) return;
  const bool temporary = old->storage == IRV_TEMPORARY;
  node_list changed = {0};
  move_uses(old->context, &old->md, replacement, replacement, &changed);
  if (temporary) irv_node_erase(old);
  settle(&changed);
}
