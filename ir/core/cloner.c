// Maps values and metadata to their copies. It is declared in clone.h.
#include "ir/core/clone.h"
#include "ir/core/internal.h"

void irv_cloner_set(irv_cloner *cloner, const irv_value *original, irv_value *copy) {
  irv_map_put(&cloner->values, original, copy);
}

// Returns the global of `module` that stands for one of another module.
static irv_value *declaration_of(const irv_global *global, irv_module *module) {
  irv_global *declared = irv_module_find(module, global->value.name);
  if (declared && declared->value.type == global->value.type) return &declared->value;
  const bool is_function = global->value_type->kind == IRV_TYPE_FUNCTION;
  declared =
      irv_global_create(module, is_function ? IRV_VALUE_FUNCTION : IRV_VALUE_VARIABLE,
                        global->value.name, global->value_type, global->value.type->address_space);
  irv_global_properties *props = &declared->props;
  *props = global->props;
  props->comdat = NULL;
  if (props->linkage != IRV_LINKAGE_EXTERN_WEAK) props->linkage = IRV_LINKAGE_EXTERNAL;
  return &declared->value;
}

// Maps what has no operands to wait for. Returns NULL for a constant that has.
static irv_value *map_directly(irv_cloner *cloner, irv_value *value) {
  if (irv_is_uniqued(value) && !value->num_operands) return value;
  irv_value *copy = irv_map_get(&cloner->values, value);
  if (copy || irv_is_uniqued(value)) return copy;
  const irv_global *global = irv_as_global(value);
  if (!global || !cloner->declare_in || global->module == cloner->declare_in) return value;
  copy = declaration_of(global, cloner->declare_in);
  irv_cloner_set(cloner, value, copy);
  return copy;
}

static irv_value *rebuild(irv_value *constant, irv_value *const *operands) {
  if (constant->kind == IRV_VALUE_BLOCK_ADDRESS && operands[0] != irv_operand(constant, 0) &&
      operands[1] == irv_operand(constant, 1))
    return irv_const_dead_block_address(constant->type); // its function was only declared
  return irv_const_with_operands(constant, operands);
}

irv_value *irv_cloner_value(irv_cloner *cloner, irv_value *value) {
  if (!value) return NULL;
  irv_md *wrapped = irv_value_as_md(value);
  if (wrapped) return irv_md_as_value(irv_value_context(value), irv_cloner_md(cloner, wrapped));
  irv_value *copy = map_directly(cloner, value);
  if (copy) return copy;
  IRV_VEC(irv_value *) pending = {0};
  IRV_VEC(irv_value *) operands = {0};
  IRV_PUSH(pending, value);
  while (pending.count) {
    irv_value *constant = IRV_LAST(pending);
    const size_t depth = pending.count;
    operands.count = 0;
    for (size_t i = 0; i < constant->num_operands; i++) {
      irv_value *operand = map_directly(cloner, irv_operand(constant, i));
      if (!operand) IRV_PUSH(pending, irv_operand(constant, i));
      IRV_PUSH(operands, operand);
    }
    if (pending.count > depth) continue;
    copy = rebuild(constant, operands.items);
    irv_cloner_set(cloner, constant, copy);
    pending.count--;
  }
  IRV_VEC_FREE(pending);
  IRV_VEC_FREE(operands);
  return copy;
}

// In `nodes`, a node that stands for itself has NULL. A copy is held by a tracked use, because it
// may merge with its equal once it is complete.
static irv_md *known_copy(irv_cloner *cloner, irv_md *md) {
  irv_value *value = irv_md_value(md);
  if (value) return irv_md_handle_get(irv_cloner_value(cloner, value));
  const irv_md_use *copy = irv_as_node(md) ? irv_map_get(&cloner->nodes, md) : NULL;
  return copy ? copy->md : md;
}

static bool is_always_shared(const irv_cloner *cloner, const irv_md_node *node) {
  if (node->storage == IRV_TEMPORARY) return true;
  if (cloner->depth == IRV_CLONE_MODULE || node == cloner->subprogram) return false;
  return node->kind == IRV_NODE_COMPILE_UNIT ||
         (node->kind == IRV_NODE_SUBPROGRAM && node->storage == IRV_DISTINCT);
}

static bool is_always_copied(const irv_cloner *cloner, const irv_md_node *node) {
  if (node->storage != IRV_DISTINCT) return false;
  if (cloner->depth == IRV_CLONE_MODULE) return !IRV_FAULT("module-clone-shares-distinct");
  return node->kind == IRV_NODE_ASSIGN_ID || node == cloner->subprogram;
}

// The nodes under one root that have not been mapped yet.
typedef struct region {
  IRV_VEC(irv_md_node *) nodes;
  IRV_VEC(irv_md_node *) copied;
  irv_map is_copied; // has every node of the region
} region;

static void mark_copied(region *r, irv_md_node *node) {
  irv_map_entry *entry = irv_map_find(&r->is_copied, node);
  if (!entry || entry->number) return;
  entry->number = true;
  IRV_PUSH(r->copied, node);
}

static void find_region(irv_cloner *cloner, irv_md_node *root, region *r) {
  irv_map_add(&r->is_copied, root);
  IRV_PUSH(r->nodes, root);
  for (size_t next = 0; next < r->nodes.count; next++) {
    irv_md_node *node = r->nodes.items[next];
    if (is_always_shared(cloner, node)) continue;
    if (is_always_copied(cloner, node)) mark_copied(r, node);
    for (size_t i = 0; i < node->num_operands; i++) {
      irv_md *operand = irv_node_operand(node, i);
      irv_md_node *child = irv_as_node(operand);
      if (!child || irv_map_find(&cloner->nodes, child)) {
        if (known_copy(cloner, operand) != operand) mark_copied(r, node);
      } else if (irv_map_add(&r->is_copied, child)) {
        IRV_PUSH(r->nodes, child);
      }
    }
  }
  // Whatever holds a copied node must be copied too.
  for (size_t next = 0; next < r->copied.count; next++)
    for (const irv_md_use *use = r->copied.items[next]->md.uses; use; use = use->next)
      if (use->node && !is_always_shared(cloner, use->node)) mark_copied(r, use->node);
}

static irv_md_node *copy_of(irv_cloner *cloner, irv_md_node *node) {
  return irv_as_node(known_copy(cloner, &node->md));
}

static void copy_region(irv_cloner *cloner, const region *r) {
  for (size_t i = 0; i < r->nodes.count; i++) irv_map_add(&cloner->nodes, r->nodes.items[i]);
  for (size_t i = 0; i < r->copied.count; i++) {
    const irv_md_node *node = r->copied.items[i];
    irv_md **empty = IRV_NEW_ARRAY(irv_md *, node->num_operands);
    const irv_node_spec spec = {node->kind, empty, node->num_operands, irv_node_numbers(node),
                                node->num_numbers};
    irv_md_use *copy = IRV_NEW(irv_md_use);
    irv_md_track(copy, &irv_node_get(node->context, &spec, IRV_TEMPORARY)->md);
    irv_map_put(&cloner->nodes, node, copy);
    free(empty);
  }
  for (size_t i = 0; i < r->copied.count; i++) {
    irv_md_node *node = r->copied.items[i];
    irv_md_node *copy = copy_of(cloner, node);
    for (size_t j = 0; j < node->num_operands; j++)
      irv_node_set_operand(copy, j, known_copy(cloner, irv_node_operand(node, j)));
  }
  for (size_t i = 0; i < r->copied.count; i++)
    irv_node_finish(copy_of(cloner, r->copied.items[i]), r->copied.items[i]->storage);
}

irv_md *irv_cloner_md(irv_cloner *cloner, irv_md *md) {
  irv_md_node *root = irv_as_node(md);
  if (root && !irv_map_find(&cloner->nodes, root)) {
    region r = {0};
    find_region(cloner, root, &r);
    copy_region(cloner, &r);
    IRV_VEC_FREE(r.nodes);
    IRV_VEC_FREE(r.copied);
    irv_map_free(&r.is_copied);
  }
  return known_copy(cloner, md);
}

void irv_cloner_free(irv_cloner *cloner) {
  for (size_t slot = 0; slot < cloner->nodes.capacity; slot++) {
    irv_md_use *copy = cloner->nodes.entries[slot].pointer;
    if (copy) irv_md_track(copy, NULL);
    free(copy);
  }
  irv_map_free(&cloner->nodes);
  irv_map_free(&cloner->values);
}
