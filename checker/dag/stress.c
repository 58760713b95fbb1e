// The stress tester's actions on a SelectionDAG. Each tells the model what it did.
#include "checker/dag/stress.h"

#include "checker/dag/invariants.h"
#include "ir/core/module.h"
#include "ir/dag/graphviz.h"
#include "ir/dag/make.h"
#include "ir/dag/query.h"
#include "ir/dag/replace.h"
#include "ir/support/map.h"

enum { MAX_NODES = 40, MAX_WATCHES = 8 };
enum { EVENT_HIT, EVENT_MERGE, EVENT_CASCADE };

typedef struct state {
  irv_stress_session *session;
  irv_context *context;
  irv_dag *dag;
  irv_dag_model model;
  IRV_VEC(uint32_t) numbers; // by node id: the object number of result 0; the others follow
} state;

// Returns the value with an object number, or none. A handle has the number of its result 0.
static irv_dag_value value_at(const state *s, uint32_t number) {
  IRV_DAG_FOR_EACH_NODE (node, s->dag) {
    const uint32_t result = number - s->numbers.items[node->id];
    if (!result || result < node->types->count) return (irv_dag_value){node, result};
  }
  return (irv_dag_value){0};
}

// Likewise, but none for a handle.
static irv_dag_value result_at(const state *s, uint32_t number) {
  const irv_dag_value value = value_at(s, number);
  return value.node && value.node->types->count ? value : (irv_dag_value){0};
}

static uint32_t number_of(const state *s, irv_dag_value value) {
  return s->numbers.items[value.node->id] + value.result;
}

static void number_new_nodes(state *s) {
  for (uint32_t place = 1; s->numbers.count < s->dag->num_ids; place += IRV_DAG_MODEL_RESULTS)
    IRV_PUSH(s->numbers, s->session->label * IRV_STRESS_IDS_PER_STEP + place);
}

static bool is_full(const state *s) { return s->dag->num_nodes >= MAX_NODES; }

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
  number_new_nodes(s);
  return true;
}

static void add_leaf(state *s, uint32_t number) {
  const irv_dag_node *leaf = irv_dag_leaf(s->dag, irv_dag_draft_leaf(s->dag, number)).node;
  const irv_dag_model_node described = irv_dag_model_describe(
      &(irv_dag_spec){leaf->opcode, leaf->types, .attrs = leaf->attrs}, leaf->id);
  irv_dag_model_get(&s->model, &described);
}

static bool leaf(void *data, const uint32_t *arguments) {
  if (is_full(data)) return false;
  add_leaf(data, arguments[0]);
  number_new_nodes(data);
  return true;
}

// The arguments are a number for opcode and variant, then operands up to the first that is none.
static irv_dag_draft start_draft(const state *s, const uint32_t *arguments, size_t count) {
  irv_dag_draft draft = {irv_dag_draft_opcode(arguments[0])};
  while (
      draft.num_operands < count &&
      (draft.operands[draft.num_operands] = result_at(s, arguments[draft.num_operands + 1])).node)
    draft.num_operands++;
  return draft;
}

static bool make(void *data, const uint32_t *arguments) {
  irv_dag_draft draft = start_draft(data, arguments, IRV_DAG_MODEL_OPERANDS);
  irv_dag_draft_complete(&draft, ((state *)data)->dag, arguments[0] >> 9);
  return get(data, &draft);
}

// Makes a node like one that uses the first value, but over the second in its place.
static bool copy_user(void *data, const uint32_t *arguments) {
  const irv_dag_value old = result_at(data, arguments[0]);
  const irv_dag_value other = result_at(data, arguments[1]);
  const irv_dag_value user = result_at(data, arguments[2]);
  if (!old.node || !other.node || !user.node) return false;
  irv_dag_draft draft = irv_dag_draft_of(user.node);
  for (size_t i = 0; i < draft.num_operands; i++)
    if (irv_dag_same(draft.operands[i], old)) draft.operands[i] = other;
  return get(data, &draft);
}

// Piles the same operations on two values, so that replacing one by the other cascades.
static bool pile_on_both(void *data, const uint32_t *arguments) {
  state *s = data;
  irv_dag_value tops[] = {result_at(s, arguments[0]), result_at(s, arguments[1])};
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
  number_new_nodes(s);
  return true;
}

// Asks for a node again, as it is or with one attribute changed.
static bool vary(void *data, const uint32_t *arguments) {
  const irv_dag_node *node = result_at(data, arguments[0]).node;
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
  const irv_dag_value old = result_at(s, arguments[0]);
  const irv_dag_value replacement = result_at(s, arguments[1]);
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
  irv_dag_node *old = result_at(s, arguments[0]).node;
  irv_dag_node *replacement = result_at(s, arguments[1]).node;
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

// Morphs a node into the twin of another.
static bool morph_like(void *data, const uint32_t *arguments) {
  irv_dag_node *node = result_at(data, arguments[0]).node;
  const irv_dag_node *other = result_at(data, arguments[1]).node;
  if (!node || !other) return false;
  const irv_dag_draft draft = irv_dag_draft_of(other);
  return morph_to(data, node, &draft);
}

// Morphs a node to the next opcode, from a given one on, that has its signature.
static bool morph_opcode(void *data, const uint32_t *arguments) {
  irv_dag_node *node = result_at(data, arguments[0]).node;
  if (!node || !node->num_operands) return false;
  irv_dag_draft draft = irv_dag_draft_of(node);
  uint32_t next = arguments[1];
  do draft.opcode = (irv_dag_opcode)(next++ % IRV_DAG_NUM_OPCODES);
  while (strcmp(irv_dag_signature(draft.opcode), irv_dag_signature(node->opcode)) != 0);
  return morph_to(data, node, &draft);
}

static bool hold(void *data, const uint32_t *arguments) {
  state *s = data;
  const irv_dag_value value = result_at(s, arguments[0]);
  if (!value.node || is_full(s)) return false;
  const irv_dag_node *handle = irv_dag_handle(s->dag, value);
  const irv_dag_model_node wanted =
      irv_dag_model_describe(&(irv_dag_spec){IRV_DAG_HANDLE, handle->types, &value, 1}, handle->id);
  irv_dag_model_get(&s->model, &wanted);
  number_new_nodes(s);
  return true;
}

static bool watch(void *data, const uint32_t *arguments) {
  state *s = data;
  const irv_dag_value value = result_at(s, arguments[0]);
  if (!value.node || s->dag->watches.count == MAX_WATCHES) return false;
  irv_dag_watch_add(s->dag, NULL, value);
  IRV_PUSH(s->model.watches, irv_dag_model_name(value));
  return true;
}

static bool set_root(void *data, const uint32_t *arguments) {
  state *s = data;
  const irv_dag_value chain = result_at(s, arguments[0]);
  if (!chain.node || irv_dag_type(chain) != s->dag->chain) return false;
  const irv_dag_model_node wanted = irv_dag_model_describe(
      &(irv_dag_spec){IRV_DAG_HANDLE, s->dag->root->types, &chain, 1}, s->dag->root->id);
  irv_dag_set_root(s->dag, chain);
  irv_dag_model_morph(&s->model, &wanted);
  return true;
}

static bool erase(void *data, const uint32_t *arguments) {
  state *s = data;
  irv_dag_node *node = value_at(s, arguments[0]).node;
  if (!node || node->uses || node == s->dag->entry || node == s->dag->root) return false;
  irv_dag_model_erase(&s->model, node->id, false);
  irv_dag_erase(s->dag, node);
  return true;
}

static bool remove_dead(void *data, const uint32_t *arguments) {
  state *s = data;
  irv_dag_node *node = value_at(s, arguments[0]).node;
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

static bool differ_in_one_value(const irv_dag_node *a, const irv_dag_node *b, size_t *at) {
  bool differ = false;
  for (size_t i = 0; i < a->num_operands; i++) {
    if (irv_dag_same(irv_dag_operand(a, i), irv_dag_operand(b, i))) continue;
    if (differ && !irv_dag_same(irv_dag_operand(b, i), irv_dag_operand(b, *at))) return false;
    differ = true;
    *at = i;
  }
  return differ;
}

// Aims a replacement at the one value in which two nodes differ, so that they merge.
static void steer_to_collide(void *data, irv_rng *rng, uint32_t *arguments) {
  const state *s = data;
  size_t found = 0;
  IRV_DAG_FOR_EACH_NODE (a, s->dag)
    for (const irv_dag_node *b = a->next; b && a->types->count; b = b->next) {
      if (a->opcode != b->opcode || a->num_operands != b->num_operands) continue;
      size_t at = 0;
      if (!differ_in_one_value(a, b, &at) || irv_rng_below(rng, ++found)) continue;
      arguments[0] = number_of(s, irv_dag_operand(b, at));
      arguments[1] = number_of(s, irv_dag_operand(a, at));
    }
}

// `v` is any value, `d` a node without uses, `t` a value of the first argument's type, `u` a user
// of the first argument, and `o` the next operand for the opcode that is the first argument.
static const irv_stress_action actions[] = {
    {"dag-leaf", "n", 6, leaf},
    {"dag-make", "noooo", 30, make},
    {"dag-copy-user", "vtu", 24, copy_user},
    {"dag-pile-on-both", "vtn", 8, pile_on_both},
    {"dag-vary", "vn", 6, vary},
    {"dag-replace-value", "vt", 8, replace_value, steer_to_collide},
    {"dag-replace-node", "vt", 6, replace_node, steer_to_collide},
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

static bool suits(char letter, irv_dag_value value, irv_dag_value first,
                  const irv_dag_draft *draft) {
  if (letter == 'd') return !value.node->uses;
  if (!value.node->types->count) return false;
  if (letter == 'o') return irv_dag_draft_accepts(draft, value);
  if (letter == 'v' || !first.node) return true;
  return letter == 't' ? irv_dag_type(value) == irv_dag_type(first)
                       : irv_dag_value_is_operand(first, value.node);
}

static void pick(void *data, irv_rng *rng, char letter, uint32_t *arguments, size_t index) {
  const state *s = data;
  const irv_dag_draft draft =
      letter == 'o' ? start_draft(s, arguments, index - 1) : (irv_dag_draft){0};
  const irv_dag_value first = index ? result_at(s, arguments[0]) : (irv_dag_value){0};
  irv_dag_value candidates[2 * MAX_NODES * IRV_DAG_MODEL_RESULTS];
  size_t count = 0;
  IRV_DAG_FOR_EACH_NODE (node, s->dag)
    for (uint32_t i = 0; (!i || i < node->types->count) && count < IRV_COUNT_OF(candidates); i++)
      candidates[count++] = (irv_dag_value){node, i};
  // Drawing without putting back finds a suitable one soon, if there is any.
  for (arguments[index] = 0; count && !arguments[index];) {
    irv_dag_value *drawn = &candidates[irv_rng_below(rng, count)];
    if (suits(letter, *drawn, first, &draft)) arguments[index] = number_of(s, *drawn);
    *drawn = candidates[--count];
  }
}

static void describe(void *data, const irv_stress_action *action, const uint32_t *arguments,
                     irv_buffer *note) {
  const char *separator = "";
  if (action->apply == make) {
    irv_buffer_puts(note, irv_dag_opcodes[irv_dag_draft_opcode(arguments[0])].name);
    separator = " of ";
  }
  for (size_t i = 0; action->arguments[i]; i++) {
    const irv_dag_value value = value_at(data, arguments[i]);
    if (action->arguments[i] == 'n' || !value.node) continue;
    irv_buffer_puts(note, separator);
    if (value.result) irv_buffer_printf(note, "result %u of ", value.result);
    irv_dag_print_node(note, value.node);
    separator = "; ";
  }
}

static void *create(irv_stress_session *session, const char *text) {
  (void)text;
  static const uint32_t leaves[] = {0, 1, 3, 5, 15, 6, 16, 26, 36};
  state *s = IRV_NEW(state);
  s->session = session;
  s->context = irv_context_create();
  s->dag = irv_dag_create(s->context, irv_module_create(s->context)->layout);
  s->model = irv_dag_model_of(s->dag);
  for (size_t i = 0; i < IRV_COUNT_OF(leaves); i++) add_leaf(s, leaves[i]);
  number_new_nodes(s);
  return s;
}

static void destroy(void *data) {
  state *s = data;
  irv_dag_model_free(&s->model);
  irv_dag_destroy(s->dag);
  irv_context_destroy(s->context);
  IRV_VEC_FREE(s->numbers);
  free(s);
}

static void verify(void *data) {
  const state *s = data;
  irv_buffer message = {0};
  const char *broken = irv_check_dag(s->dag, &message);
  if (broken || !irv_dag_model_agrees(&s->model, &message))
    irv_stress_fail(s->session, broken ? broken : "dag-model", "%s", irv_buffer_text(&message));
  irv_buffer_free(&message);
}

const irv_stress_suite irv_stress_dag_suite = {"dag",
                                               1,
                                               actions,
                                               IRV_COUNT_OF(actions),
                                               {"cse-hits", "merges", "cascades"},
                                               .create = create,
                                               .destroy = destroy,
                                               .verify = verify,
                                               .pick = pick,
                                               .describe = describe};
