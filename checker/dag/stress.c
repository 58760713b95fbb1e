// The stress tester's actions on a SelectionDAG. Each tells the model what it did.
#include "checker/dag/stress.h"

#include "checker/dag/stress_state.h"
#include "ir/dag/replace.h"
#include "ir/support/map.h"

enum { MAX_WATCHES = 8 };
enum { EVENT_HIT, EVENT_MERGE, EVENT_CASCADE };

typedef irv_dag_stress state;

static bool is_full(const state *s) { return s->dag->num_nodes >= IRV_DAG_STRESS_NODES; }

static irv_dag_node *get_node(state *s, const irv_dag_draft *draft) {
  const irv_dag_spec spec = irv_dag_draft_spec(draft, s->dag);
  const irv_dag_model_node wanted = irv_dag_model_describe(&spec, s->dag->num_ids);
  irv_dag_node *node = irv_dag_get(s->dag, &spec);
  if (irv_dag_model_get(&s->model, &wanted) != node->id)
    irv_stress_fail(s->session, "dag-model", "t%u was given for a node that it is not", node->id);
  s->session->events[EVENT_HIT] += node->id != wanted.id;
  return node;
}

static bool get(state *s, const irv_dag_draft *draft) {
  if (is_full(s) || !irv_dag_draft_is_sound(draft, s->dag)) return false;
  get_node(s, draft);
  irv_dag_stress_number(s);
  return true;
}

static bool leaf(void *data, const uint32_t *arguments) {
  if (is_full(data)) return false;
  irv_dag_stress_add_leaf(data, arguments[0]);
  irv_dag_stress_number(data);
  return true;
}

static bool make(void *data, const uint32_t *arguments) {
  irv_dag_draft draft = irv_dag_stress_draft(data, arguments, IRV_DAG_MODEL_OPERANDS);
  irv_dag_draft_complete(&draft, ((state *)data)->dag, arguments[0] >> 9);
  return get(data, &draft);
}

// Makes a node like one that uses the first value, but over the second in its place.
static bool copy_user(void *data, const uint32_t *arguments) {
  const irv_dag_value old = irv_dag_stress_value(data, arguments[0]);
  const irv_dag_value other = irv_dag_stress_value(data, arguments[1]);
  const irv_dag_value user = irv_dag_stress_value(data, arguments[2]);
  if (!old.node || !other.node || !user.node) return false;
  irv_dag_draft draft = irv_dag_draft_of(user.node);
  for (size_t i = 0; i < draft.num_operands; i++)
    if (irv_dag_same(draft.operands[i], old)) draft.operands[i] = other;
  return get(data, &draft);
}

// Piles the same operations on two values, so that replacing one by the other cascades.
static bool pile_on_both(void *data, const uint32_t *arguments) {
  state *s = data;
  irv_dag_value tops[] = {irv_dag_stress_value(s, arguments[0]),
                          irv_dag_stress_value(s, arguments[1])};
  if (!tops[0].node || !tops[1].node || is_full(s)) return false;
  for (size_t i = 0; i < 2 * (2 + arguments[2] % 2); i++) {
    irv_dag_value *top = &tops[i % 2];
    const irv_type *type = irv_dag_type(*top);
    const size_t count = irv_type_is_int(type) ? 2 : 1;
    const irv_dag_opcode unary = type == s->dag->chain ? IRV_DAG_LABEL : IRV_DAG_FREEZE;
    const irv_dag_draft draft = {
        count == 2 ? IRV_DAG_UMUL_LOHI : unary, {type, type}, count, {*top, *top}, count};
    *top = irv_dag_result(get_node(s, &draft), count - 1);
  }
  irv_dag_stress_number(s);
  return true;
}

// Asks for a node again, as it is or with one attribute changed.
static bool vary(void *data, const uint32_t *arguments) {
  const irv_dag_node *node = irv_dag_stress_value(data, arguments[0]).node;
  if (!node || !node->num_operands) return false;
  irv_dag_draft draft = irv_dag_draft_of(node);
  const bool is_access = irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_MEMORY);
  switch (arguments[1] % 4) {
  case 0: draft.attrs.flags ^= is_access ? IRV_FLAG_VOLATILE : IRV_FLAG_NSW; break;
  case 1: draft.attrs.align ^= is_access; break;
  case 2: draft.attrs.source_offset ^= is_access; break;
  }
  return get(data, &draft);
}

static void count_merges(const state *s, uint32_t nodes_before) {
  s->session->events[EVENT_MERGE] += nodes_before - s->dag->num_nodes > 0;
  s->session->events[EVENT_CASCADE] += nodes_before - s->dag->num_nodes > 1;
}

// An undef stays, since it may be the offset of an access that is not indexed.
static bool can_replace(const state *s, const irv_dag_node *old, const irv_dag_node *replacement) {
  return old && replacement && old->opcode != IRV_DAG_UNDEF &&
         !irv_dag_model_depends(&s->model, replacement->id, old->id);
}

static bool replace_value(void *data, const uint32_t *arguments) {
  state *s = data;
  const irv_dag_value old = irv_dag_stress_value(s, arguments[0]);
  const irv_dag_value replacement = irv_dag_stress_value(s, arguments[1]);
  if (!can_replace(s, old.node, replacement.node) || irv_dag_type(old) != irv_dag_type(replacement))
    return false;
  const irv_dag_model_value names[] = {irv_dag_model_name(old), irv_dag_model_name(replacement)};
  const uint32_t before = s->dag->num_nodes;
  irv_dag_replace_value(s->dag, old, replacement);
  irv_dag_model_replace(&s->model, &names[0], &names[1], 1);
  count_merges(s, before);
  return true;
}

static bool replace_node(void *data, const uint32_t *arguments) {
  state *s = data;
  irv_dag_node *old = irv_dag_stress_value(s, arguments[0]).node;
  irv_dag_node *replacement = irv_dag_stress_value(s, arguments[1]).node;
  if (!can_replace(s, old, replacement) || old->types != replacement->types) return false;
  irv_dag_model_value olds[IRV_DAG_MODEL_RESULTS];
  irv_dag_model_value news[IRV_DAG_MODEL_RESULTS];
  const uint32_t count = old->types->count;
  for (uint32_t i = 0; i < IRV_DAG_MODEL_RESULTS; i++) {
    olds[i] = (irv_dag_model_value){old->id, i};
    news[i] = (irv_dag_model_value){replacement->id, i};
  }
  const uint32_t before = s->dag->num_nodes;
  irv_dag_replace_node(s->dag, old, replacement);
  irv_dag_model_replace(&s->model, olds, news, count);
  count_merges(s, before);
  return true;
}

static bool morph_to(state *s, irv_dag_node *node, const irv_dag_draft *draft) {
  if (node == s->dag->entry || node->opcode == IRV_DAG_UNDEF || draft->opcode == IRV_DAG_ENTRY ||
      !irv_dag_draft_is_sound(draft, s->dag))
    return false;
  const irv_dag_spec spec = irv_dag_draft_spec(draft, s->dag);
  if (spec.types != node->types) return false;
  for (size_t i = 0; i < spec.num_operands; i++)
    if (irv_dag_model_depends(&s->model, spec.operands[i].node->id, node->id)) return false;
  const irv_dag_model_node wanted = irv_dag_model_describe(&spec, node->id);
  const uint32_t before = s->dag->num_nodes;
  irv_dag_morph(s->dag, node, &spec);
  irv_dag_model_morph(&s->model, &wanted);
  count_merges(s, before);
  return true;
}

// Morphs a node into the duplicate of another.
static bool morph_like(void *data, const uint32_t *arguments) {
  irv_dag_node *node = irv_dag_stress_value(data, arguments[0]).node;
  const irv_dag_node *other = irv_dag_stress_value(data, arguments[1]).node;
  if (!node || !other) return false;
  const irv_dag_draft draft = irv_dag_draft_of(other);
  return morph_to(data, node, &draft);
}

// Morphs a node to the next opcode, from a given one on, that has its signature.
static bool morph_opcode(void *data, const uint32_t *arguments) {
  irv_dag_node *node = irv_dag_stress_value(data, arguments[0]).node;
  if (!node || !node->num_operands) return false;
  irv_dag_draft draft = irv_dag_draft_of(node);
  uint32_t next = arguments[1];
  do draft.opcode = (irv_dag_opcode)(next++ % IRV_DAG_NUM_OPCODES);
  while (strcmp(irv_dag_signature(draft.opcode), irv_dag_signature(node->opcode)) != 0);
  return morph_to(data, node, &draft);
}

static bool hold(void *data, const uint32_t *arguments) {
  state *s = data;
  const irv_dag_value value = irv_dag_stress_value(s, arguments[0]);
  if (!value.node || is_full(s)) return false;
  const irv_dag_node *handle = irv_dag_handle(s->dag, value);
  const irv_dag_model_node wanted =
      irv_dag_model_describe(&(irv_dag_spec){IRV_DAG_HANDLE, handle->types, &value, 1}, handle->id);
  irv_dag_model_get(&s->model, &wanted);
  irv_dag_stress_number(s);
  return true;
}

static bool watch(void *data, const uint32_t *arguments) {
  state *s = data;
  const irv_dag_value value = irv_dag_stress_value(s, arguments[0]);
  if (!value.node || s->dag->watches.count == MAX_WATCHES) return false;
  irv_dag_watch_add(s->dag, NULL, value);
  IRV_PUSH(s->model.watches, irv_dag_model_name(value));
  return true;
}

static bool set_root(void *data, const uint32_t *arguments) {
  state *s = data;
  const irv_dag_value chain = irv_dag_stress_value(s, arguments[0]);
  if (!chain.node || irv_dag_type(chain) != s->dag->chain) return false;
  const irv_dag_model_node wanted = irv_dag_model_describe(
      &(irv_dag_spec){IRV_DAG_HANDLE, s->dag->root->types, &chain, 1}, s->dag->root->id);
  irv_dag_set_root(s->dag, chain);
  irv_dag_model_morph(&s->model, &wanted);
  return true;
}

static bool erase(void *data, const uint32_t *arguments) {
  state *s = data;
  irv_dag_node *node = irv_dag_stress_find(s, arguments[0]).node;
  if (!node || node->uses || node == s->dag->entry || node == s->dag->root) return false;
  irv_dag_model_erase(&s->model, node->id, false);
  irv_dag_erase(s->dag, node);
  return true;
}

static bool remove_dead(void *data, const uint32_t *arguments) {
  state *s = data;
  irv_dag_node *node = irv_dag_stress_find(s, arguments[0]).node;
  if (!node || !irv_dag_is_dead(node)) return false;
  irv_dag_model_erase(&s->model, node->id, true);
  irv_dag_remove_dead(s->dag, node);
  return true;
}

static bool remove_all_dead(void *data, const uint32_t *arguments) {
  (void)arguments;
  state *s = data;
  irv_dag_remove_all_dead(s->dag);
  irv_dag_model_remove_all_dead(&s->model);
  return true;
}

// Visits the nodes in topological order through the queue, and sees each operand come first.
static bool sort(void *data, const uint32_t *arguments) {
  (void)arguments;
  state *s = data;
  irv_map seen = {0};
  irv_dag_enqueue_all(s->dag, false);
  for (const irv_dag_node *node; (node = irv_dag_dequeue(s->dag)); irv_map_add(&seen, node))
    for (size_t i = 0; i < node->num_operands; i++)
      if (!irv_map_find(&seen, irv_dag_operand(node, i).node))
        irv_stress_fail(s->session, "dag-order", "t%u comes before its operand %zu", node->id, i);
  if (seen.count != s->dag->num_nodes)
    irv_stress_fail(s->session, "dag-order", "a node is left out");
  irv_map_free(&seen);
  return true;
}

// `v` is any value, `d` a node without uses, `t` a value of the first argument's type, `u` a user
// of the first argument, and `o` the next operand for the opcode that is the first argument.
static const irv_stress_action actions[] = {
    {"dag-leaf", "n", 6, leaf},
    {"dag-make", "noooo", 30, make},
    {"dag-copy-user", "vtu", 24, copy_user},
    {"dag-pile-on-both", "vtn", 8, pile_on_both},
    {"dag-vary", "vn", 6, vary},
    {"dag-replace-value", "vt", 8, replace_value, irv_dag_stress_steer},
    {"dag-replace-node", "vt", 6, replace_node, irv_dag_stress_steer},
    {"dag-morph-like", "vt", 4, morph_like},
    {"dag-morph-opcode", "vn", 4, morph_opcode},
    {"dag-handle", "v", 3, hold},
    {"dag-watch", "v", 3, watch},
    {"dag-set-root", "v", 3, set_root},
    {"dag-erase", "d", 6, erase},
    {"dag-remove-dead", "d", 4, remove_dead},
    {"dag-remove-all-dead", "", 1, remove_all_dead},
    {"dag-sort", "", 1, sort},
};

const irv_stress_suite irv_stress_dag_suite = {"dag",
                                               1,
                                               actions,
                                               IRV_COUNT_OF(actions),
                                               {"cse-hits", "merges", "cascades"},
                                               .create = irv_dag_stress_create,
                                               .destroy = irv_dag_stress_destroy,
                                               .verify = irv_dag_stress_verify,
                                               .pick = irv_dag_stress_pick,
                                               .describe = irv_dag_stress_describe};
