#include "checker/dag/model.h"

#include "ir/dag/query.h"

#include <inttypes.h>

typedef irv_dag_model_node model_node;
typedef irv_dag_model_value model_value;

static bool same_value(model_value a, model_value b) {
  return a.id == b.id && a.result == b.result;
}

static bool are_alike(const model_node *a, const model_node *b) {
  return a->opcode == b->opcode && a->num_results == b->num_results &&
         a->num_operands == b->num_operands && !memcmp(a->types, b->types, sizeof a->types) &&
         !memcmp(a->operands, b->operands, sizeof a->operands) &&
         !memcmp(&a->attrs, &b->attrs, sizeof a->attrs);
}

static bool are_duplicates(const model_node *a, const model_node *b) {
  return a->opcode != IRV_DAG_HANDLE && are_alike(a, b);
}

model_node irv_dag_model_describe(const irv_dag_spec *spec, uint32_t id) {
  assert(spec->types->count <= IRV_DAG_MODEL_RESULTS &&
         spec->num_operands <= IRV_DAG_MODEL_OPERANDS);
  model_node node = {id, spec->opcode, spec->types->count, (uint32_t)spec->num_operands,
                     .attrs = spec->attrs};
  for (size_t i = 0; i < node.num_results; i++) node.types[i] = spec->types->items[i];
  for (size_t i = 0; i < node.num_operands; i++)
    node.operands[i] = irv_dag_model_name(spec->operands[i]);
  return node;
}

static model_node describe_real(const irv_dag_node *node) {
  irv_dag_value operands[IRV_DAG_MODEL_OPERANDS];
  for (size_t i = 0; i < node->num_operands; i++) operands[i] = irv_dag_operand(node, i);
  return irv_dag_model_describe(
      &(irv_dag_spec){node->opcode, node->types, operands, node->num_operands, node->attrs},
      node->id);
}

irv_dag_model irv_dag_model_of(const irv_dag *dag) {
  irv_dag_model model = {dag};
  IRV_DAG_FOR_EACH_NODE (node, dag) IRV_PUSH(model.nodes, describe_real(node));
  return model;
}

void irv_dag_model_free(irv_dag_model *model) {
  IRV_VEC_FREE(model->nodes);
  IRV_VEC_FREE(model->watches);
}

static model_node *find(const irv_dag_model *model, uint32_t id) {
  model_node *node = model->nodes.items;
  while (node->id != id) node++;
  return node;
}

uint32_t irv_dag_model_get(irv_dag_model *model, const model_node *node) {
  for (size_t i = 0; i < model->nodes.count; i++)
    if (are_duplicates(&model->nodes.items[i], node)) return model->nodes.items[i].id;
  IRV_PUSH(model->nodes, *node);
  return node->id;
}

static void substitute_in(model_value *value, const model_value *olds, const model_value *news,
                          size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!same_value(*value, olds[i])) continue;
    *value = news[i];
    return;
  }
}

static void substitute(irv_dag_model *model, const model_value *olds, const model_value *news,
                       size_t count) {
  for (size_t n = 0; n < model->nodes.count; n++)
    for (size_t i = 0; i < model->nodes.items[n].num_operands; i++)
      substitute_in(&model->nodes.items[n].operands[i], olds, news, count);
  for (size_t i = 0; i < model->watches.count; i++)
    substitute_in(&model->watches.items[i], olds, news, count);
}

static void remove_node(irv_dag_model *model, model_node *node) {
  const bool passes_on = irv_dag_opcode_base(node->opcode) == IRV_DAG_TRUNC;
  for (size_t i = 0; i < model->watches.count; i++)
    if (model->watches.items[i].id == node->id)
      model->watches.items[i] = passes_on ? node->operands[0] : (model_value){IRV_DAG_MODEL_NONE};
  model->nodes.count--;
  memmove(node, node + 1, (size_t)(model->nodes.items + model->nodes.count - node) * sizeof *node);
}

static bool is_in_dag(const irv_dag *dag, uint32_t id) {
  IRV_DAG_FOR_EACH_NODE (node, dag)
    if (node->id == id) return true;
  return false;
}

// Either duplicate may survive, so the model follows the DAG in that, and in nothing else.
static void merge(irv_dag_model *model, model_node *a, model_node *b) {
  model_node *gone = is_in_dag(model->dag, a->id) ? b : a;
  const uint32_t kept = gone == a ? b->id : a->id;
  for (uint32_t i = 0; i < gone->num_results; i++)
    substitute(model, &(model_value){gone->id, i}, &(model_value){kept, i}, 1);
  remove_node(model, gone);
}

static bool merge_one_pair(irv_dag_model *model) {
  for (size_t i = 0; i < model->nodes.count; i++)
    for (size_t k = 0; k < i; k++) {
      if (!are_duplicates(&model->nodes.items[k], &model->nodes.items[i])) continue;
      merge(model, &model->nodes.items[k], &model->nodes.items[i]);
      return true;
    }
  return false;
}

void irv_dag_model_replace(irv_dag_model *model, const model_value *olds,
                           const model_value *replacements, size_t count) {
  substitute(model, olds, replacements, count);
  while (merge_one_pair(model)) continue;
}

void irv_dag_model_morph(irv_dag_model *model, const model_node *node) {
  *find(model, node->id) = *node;
  while (merge_one_pair(model)) continue;
}

// Counts the uses of one result, or of any.
static size_t count_uses(const irv_dag_model *model, model_value value, bool any_result) {
  size_t count = 0;
  for (size_t n = 0; n < model->nodes.count; n++)
    for (size_t i = 0; i < model->nodes.items[n].num_operands; i++) {
      const model_value operand = model->nodes.items[n].operands[i];
      count += operand.id == value.id && (any_result || operand.result == value.result);
    }
  return count;
}

static bool is_dead(const irv_dag_model *model, const model_node *node) {
  return node->opcode != IRV_DAG_HANDLE && node->opcode != IRV_DAG_ENTRY &&
         !count_uses(model, (model_value){node->id}, true);
}

void irv_dag_model_erase(irv_dag_model *model, uint32_t id, bool cascade) {
  IRV_VEC(uint32_t) dying = {0};
  IRV_PUSH(dying, id);
  while (dying.count) {
    model_node *place = find(model, IRV_POP(dying));
    const model_node node = *place;
    remove_node(model, place);
    for (size_t i = 0; cascade && i < node.num_operands; i++) {
      bool is_new = true;
      for (size_t k = 0; k < i; k++) is_new &= node.operands[k].id != node.operands[i].id;
      if (is_new && is_dead(model, find(model, node.operands[i].id)))
        IRV_PUSH(dying, node.operands[i].id);
    }
  }
  IRV_VEC_FREE(dying);
}

void irv_dag_model_remove_all_dead(irv_dag_model *model) {
  for (size_t i = 0; i < model->nodes.count;) {
    if (!is_dead(model, &model->nodes.items[i++])) continue;
    remove_node(model, &model->nodes.items[i - 1]);
    i = 0;
  }
}

bool irv_dag_model_depends(const irv_dag_model *model, uint32_t user, uint32_t id) {
  IRV_VEC(uint32_t) reached = {0};
  IRV_PUSH(reached, user);
  bool depends = false;
  for (size_t n = 0; !depends && n < reached.count; n++) {
    const model_node *node = find(model, reached.items[n]);
    depends = node->id == id;
    for (size_t i = 0; i < node->num_operands; i++) {
      size_t k = 0;
      while (k < reached.count && reached.items[k] != node->operands[i].id) k++;
      if (k == reached.count) IRV_PUSH(reached, node->operands[i].id);
    }
  }
  IRV_VEC_FREE(reached);
  return depends;
}

static bool differs(irv_buffer *message, uint32_t id, const char *how) {
  irv_buffer_printf(message, "t%" PRIu32 " %s", id, how);
  return false;
}

static bool counts_agree(const irv_dag_model *model, irv_dag_node *node) {
  size_t total = 0;
  for (uint32_t i = 0; i < node->types->count; i++) {
    const size_t count = count_uses(model, (model_value){node->id, i}, false);
    const irv_dag_value value = irv_dag_result(node, i);
    if (!irv_dag_has_uses(value, count) || irv_dag_has_uses(value, count + 1) ||
        irv_dag_is_used(value) != (count > 0))
      return false;
    total += count;
  }
  return irv_dag_node_unused(node) == (total == 0) &&
         irv_dag_node_has_one_use(node) == (total == 1);
}

bool irv_dag_model_agrees(const irv_dag_model *model, irv_buffer *message) {
  size_t index = 0;
  IRV_DAG_FOR_EACH_NODE (node, model->dag) {
    if (index == model->nodes.count || node->id < model->nodes.items[index].id)
      return differs(message, node->id, "should be gone");
    const model_node *expected = &model->nodes.items[index++];
    const model_node real = describe_real(node);
    if (node->id != expected->id) return differs(message, expected->id, "is missing");
    if (!are_alike(&real, expected)) return differs(message, node->id, "is not as it should be");
  }
  if (index < model->nodes.count)
    return differs(message, model->nodes.items[index].id, "is missing");
  IRV_DAG_FOR_EACH_NODE (node, model->dag)
    if (!counts_agree(model, node)) return differs(message, node->id, "miscounts its uses");
  for (size_t i = 0; i < model->watches.count; i++) {
    if (same_value(irv_dag_model_name(model->dag->watches.items[i]->parts[0].value),
                   model->watches.items[i]))
      continue;
    irv_buffer_printf(message, "watch %zu did not follow its value", i);
    return false;
  }
  return true;
}
