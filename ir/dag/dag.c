// The lives of a DAG and its nodes.
#include "ir/dag/links.h"
#include "ir/support/fault.h"
#include "ir/support/list.h"

void irv_dag_link(irv_dag_use *use, irv_dag_value value) {
  if (use->value.node) {
    *use->previous = use->next;
    if (use->next) use->next->previous = use->previous;
  }
  use->value = value;
  if (!value.node) return;
  use->previous = use->user ? &value.node->uses : &value.node->watches;
  use->next = *use->previous;
  if (use->next) use->next->previous = &use->next;
  *use->previous = use;
}

void irv_dag_set_operands(irv_dag *dag, irv_dag_node *node, const irv_dag_value *operands,
                          size_t count) {
  for (size_t i = 0; i < node->num_operands; i++) {
    irv_dag_touch(dag, node->operands[i].value.node);
    if (IRV_FAULT("dag-use-left-linked") && i == 2) continue;
    irv_dag_link(&node->operands[i], (irv_dag_value){0});
  }
  if (node->operands)
    irv_pool_release(&dag->pool, node->operands, node->num_operands * sizeof(irv_dag_use));
  node->operands = count ? irv_pool_alloc(&dag->pool, count * sizeof(irv_dag_use)) : NULL;
  node->num_operands = (uint32_t)count;
  for (size_t i = 0; i < count; i++) {
    node->operands[i].user = node;
    irv_dag_link(&node->operands[i], operands[i]);
  }
}

static irv_dag_node *append(irv_dag *dag, const irv_dag_spec *spec) {
  irv_dag_node *node = irv_pool_alloc(&dag->pool, sizeof *node);
  node->opcode = spec->opcode;
  node->types = spec->types;
  node->attrs = spec->attrs;
  node->id = dag->num_ids++;
  if (!irv_dag_opcode_has(spec->opcode, IRV_DAG_TRAIT_LEAF)) node->site = dag->site;
  irv_dag_set_operands(dag, node, spec->operands, spec->num_operands);
  IRV_LIST_INSERT(dag->first, dag->last, node, NULL);
  dag->num_nodes++;
  irv_dag_touch(dag, node);
  return node;
}

irv_dag_node *irv_dag_get(irv_dag *dag, const irv_dag_spec *spec) {
  assert(spec->opcode != IRV_DAG_HANDLE);
  irv_dag_node *node = irv_dag_find(dag, spec);
  if (node) {
    irv_dag_share(node, &dag->site);
    return node;
  }
  node = append(dag, spec);
  irv_dag_file(dag, node);
  return node;
}

irv_dag_node *irv_dag_handle(irv_dag *dag, irv_dag_value value) {
  irv_dag_node *handle =
      append(dag, &(irv_dag_spec){IRV_DAG_HANDLE, irv_dag_types_get(dag, NULL, 0), &value, 1});
  handle->site = (irv_dag_site){UINT32_MAX};
  if (IRV_FAULT("dag-handle-uniqued") && dag->root) irv_dag_file(dag, handle);
  return handle;
}

irv_dag_watch *irv_dag_watch_add(irv_dag *dag, irv_inst *inst, irv_dag_value value) {
  irv_dag_watch *watch = irv_pool_alloc(&dag->pool, sizeof *watch);
  watch->inst = inst;
  watch->num_parts = 1;
  watch->parts[0].whole = true;
  irv_dag_link(&watch->parts[0], value);
  IRV_PUSH(dag->watches, watch);
  return watch;
}

void irv_dag_set_root(irv_dag *dag, irv_dag_value chain) {
  irv_dag_link(&dag->root->operands[0], chain);
}

static void start(irv_dag *dag) {
  dag->entry =
      irv_dag_get(dag, &(irv_dag_spec){IRV_DAG_ENTRY, irv_dag_types_get(dag, &dag->chain, 1)});
  dag->root = irv_dag_handle(dag, irv_dag_entry(dag));
}

irv_dag *irv_dag_create(irv_context *context, const irv_layout *layout) {
  irv_dag *dag = IRV_NEW(irv_dag);
  dag->context = context;
  dag->layout = layout;
  dag->chain = irv_type_simple(context, IRV_TYPE_VOID);
  dag->bit = irv_type_int(context, 1);
  dag->word = irv_type_int(context, IRV_DAG_WORD_BITS);
  start(dag);
  return dag;
}

void irv_dag_destroy(irv_dag *dag) {
  if (!dag) return;
  irv_table_free(&dag->cse);
  irv_table_free(&dag->type_lists);
  IRV_VEC_FREE(dag->watches);
  IRV_VEC_FREE(dag->queue);
  IRV_VEC_FREE(dag->unfiled);
  IRV_VEC_FREE(dag->dying);
  irv_pool_free(&dag->pool);
  free(dag);
}

void irv_dag_clear(irv_dag *dag) {
  while (dag->watches.count)
    irv_pool_release(&dag->pool, IRV_POP(dag->watches), sizeof(irv_dag_watch));
  for (irv_dag_node *node = dag->first, *next; node; node = next) {
    next = node->next;
    if (node->operands)
      irv_pool_release(&dag->pool, node->operands, node->num_operands * sizeof(irv_dag_use));
    irv_pool_release(&dag->pool, node, sizeof *node);
  }
  irv_table_free(&dag->cse);
  dag->first = dag->last = dag->entry = dag->root = NULL;
  dag->num_nodes = dag->num_ids = 0;
  dag->queue.count = dag->queue_head = 0;
  dag->block = NULL;
  dag->stage = IRV_DAG_FREE_FORM;
  dag->site = (irv_dag_site){0};
  dag->queues_changes = false;
  start(dag);
}

static void release_watches(irv_dag_node *node) {
  const bool has_parts =
      node->opcode == IRV_DAG_JOIN || irv_dag_opcode_base(node->opcode) == IRV_DAG_TRUNC;
  while (node->watches) {
    irv_dag_use *part = node->watches;
    irv_dag_link(part, (irv_dag_value){0});
    if (!has_parts || !part->whole) continue;
    irv_dag_watch *watch = (irv_dag_watch *)part;
    watch->num_parts = node->num_operands;
    for (size_t i = 0; i < node->num_operands; i++)
      irv_dag_link(&watch->parts[i], irv_dag_operand(node, i));
    part->whole = watch->num_parts == 1;
  }
}

void irv_dag_erase(irv_dag *dag, irv_dag_node *node) {
  assert(!node->uses && node != dag->entry && node != dag->root);
  release_watches(node);
  irv_dag_unfile(dag, node);
  irv_dag_set_operands(dag, node, NULL, 0);
  if (node->slot) dag->queue.items[node->slot - 1] = NULL;
  IRV_LIST_REMOVE(dag->first, dag->last, node);
  dag->num_nodes--;
  irv_pool_release(&dag->pool, node, sizeof *node);
}

// Frees the dying nodes. An operand joins them when its last use goes, so none is listed twice.
static void bury(irv_dag *dag) {
  while (dag->dying.count) {
    irv_dag_node *node = IRV_POP(dag->dying);
    release_watches(node);
    for (size_t i = 0; i < node->num_operands; i++) {
      irv_dag_node *operand = node->operands[i].value.node;
      irv_dag_link(&node->operands[i], irv_dag_entry(dag));
      irv_dag_touch(dag, operand);
      if (irv_dag_is_dead(operand) && !(IRV_FAULT("dag-dead-operand-kept") && i > 0))
        IRV_PUSH(dag->dying, operand);
    }
    irv_dag_erase(dag, node);
  }
}

void irv_dag_remove_dead(irv_dag *dag, irv_dag_node *node) {
  assert(irv_dag_is_dead(node));
  IRV_PUSH(dag->dying, node);
  bury(dag);
}

void irv_dag_remove_all_dead(irv_dag *dag) {
  IRV_DAG_FOR_EACH_NODE (node, dag)
    if (irv_dag_is_dead(node)) IRV_PUSH(dag->dying, node);
  bury(dag);
}
