#include "ir/dag/replace.h"

#include "ir/dag/links.h"
#include "ir/support/fault.h"

// What the results of a node become: those of another `node`; else the `values`, of which there is
// one for each result from `first` on.
typedef struct substitution {
  irv_dag_node *node;
  const irv_dag_value *values;
  uint32_t first;
  uint32_t count;
} substitution;

static irv_dag_value substitute(const substitution *with, uint32_t result) {
  if (with->node) return irv_dag_result(with->node, IRV_FAULT("dag-result-lost") ? 0 : result);
  const uint32_t index = result - with->first;
  return index < with->count ? with->values[index] : (irv_dag_value){0};
}

// Moves the uses or watches on one list. Users wait, unfiled, for settle().
static void move_list(irv_dag *dag, irv_dag_use *list, const substitution *with) {
  for (irv_dag_use *use = list, *next; use; use = next) {
    next = use->next;
    const irv_dag_value value = substitute(with, use->value.result);
    if (!value.node || irv_dag_same(value, use->value)) continue;
    irv_dag_node *user = use->user;
    if (user && user->filed && !(IRV_FAULT("dag-user-not-refiled") && use != user->operands)) {
      irv_dag_unfile(dag, user);
      IRV_PUSH(dag->unfiled, user);
    }
    irv_dag_link(use, value);
    if (user) irv_dag_touch(dag, user);
  }
}

static void move_uses(irv_dag *dag, irv_dag_node *old, const substitution *with) {
  move_list(dag, old->uses, with);
  move_list(dag, old->watches, with);
}

static void merge(irv_dag *dag, irv_dag_node *node, irv_dag_node *into) {
  const substitution with = {into};
  irv_dag_share(into, &node->site);
  move_list(dag, node->uses, &with);
  if (!IRV_FAULT("dag-merge-drops-watch")) move_list(dag, node->watches, &with);
  irv_dag_erase(dag, node);
}

// Files each changed node again, or merges it, which changes its users in turn.
static void settle(irv_dag *dag) {
  for (bool merged = false; dag->unfiled.count;) {
    irv_dag_node *node = IRV_POP(dag->unfiled);
    irv_dag_node *equal = irv_dag_file(dag, node);
    if (!equal || (IRV_FAULT("dag-merge-no-cascade") && merged)) continue;
    merge(dag, node, equal);
    merged = true;
  }
}

void irv_dag_replace_value(irv_dag *dag, irv_dag_value old, irv_dag_value replacement) {
  assert(irv_dag_type(old) == irv_dag_type(replacement));
  move_uses(dag, old.node, &(substitution){NULL, &replacement, old.result, 1});
  settle(dag);
}

void irv_dag_replace_results(irv_dag *dag, irv_dag_node *old, const irv_dag_value *replacements) {
  for (size_t i = 0; i < old->types->count; i++)
    assert(!replacements[i].node || irv_dag_type(replacements[i]) == old->types->items[i]);
  move_uses(dag, old, &(substitution){NULL, replacements, 0, old->types->count});
  settle(dag);
}

void irv_dag_replace_node(irv_dag *dag, irv_dag_node *old, irv_dag_node *replacement) {
  assert(old->types == replacement->types);
  move_uses(dag, old, &(substitution){replacement});
  settle(dag);
}

irv_dag_node *irv_dag_morph(irv_dag *dag, irv_dag_node *node, const irv_dag_spec *spec) {
  assert(node->opcode != IRV_DAG_HANDLE && spec->opcode != IRV_DAG_HANDLE && node != dag->entry);
  const bool refiles = !IRV_FAULT("dag-morph-keeps-key");
  if (refiles) irv_dag_unfile(dag, node);
  node->opcode = spec->opcode;
  node->types = spec->types;
  node->attrs = spec->attrs;
  irv_dag_set_operands(dag, node, spec->operands, spec->num_operands);
  irv_dag_touch(dag, node);
  irv_dag_node *equal = refiles ? irv_dag_file(dag, node) : NULL;
  if (!equal) return node;
  // `equal` has the operands of `node`, so it does not depend on it, and outlives the cascade.
  merge(dag, node, equal);
  settle(dag);
  return equal;
}
