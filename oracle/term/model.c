#include "oracle/term/model.h"

#include "oracle/term/graph.h"
#include "oracle/term/walk.h"

struct irv_model {
  irv_terms *graph;
  IRV_VEC(irv_model_entry) entries;
  irv_map places; // of each unknown in `entries`
  irv_map cache;
};

irv_model *irv_model_new(irv_terms *graph) {
  irv_model *model = IRV_NEW(irv_model);
  model->graph = graph;
  return model;
}

void irv_model_free(irv_model *model) {
  if (!model) return;
  IRV_VEC_FREE(model->entries);
  irv_map_free(&model->places);
  irv_map_free(&model->cache);
  free(model);
}

void irv_model_set(irv_model *model, irv_term unknown, irv_term value) {
  assert(unknown->op == IRV_TERM_VAR || unknown->op == IRV_TERM_APPLY);
  assert(irv_term_is_const(value) && value->width == unknown->width);
  assert(unknown->graph == model->graph && value->graph == model->graph);
  if (irv_map_add(&model->places, unknown)) {
    irv_map_at(&model->places, unknown)->number = model->entries.count;
    IRV_PUSH(model->entries, (irv_model_entry){unknown, value});
  }
  model->entries.items[irv_map_at(&model->places, unknown)->number].value = value;
  if (model->cache.count) irv_map_clear(&model->cache);
}

const irv_model_entry *irv_model_entries(const irv_model *model, size_t *count) {
  *count = model->entries.count;
  return model->entries.items;
}

// Returns a function's table, applied to operands that are not all constants.
static irv_term look_up(const irv_model *model, irv_term call) {
  irv_term result = irv_term_like(call, 0);
  for (size_t i = 0; i < model->entries.count; i++) {
    const irv_model_entry entry = model->entries.items[i];
    if (entry.unknown->op != IRV_TERM_APPLY || entry.unknown->param != call->param) continue;
    irv_term same = irv_bv_bool(call->graph, true);
    for (size_t k = 0; k < call->count; k++)
      same = irv_bv_and(same, irv_bv_eq(call->args[k], entry.unknown->args[k]));
    result = irv_bv_ite(same, entry.value, result);
  }
  return result;
}

static irv_term evaluate(void *context, irv_term t, const irv_term *args) {
  const irv_model *model = context;
  const irv_term rebuilt = irv_term_rebuild(t, args);
  if (t->op != IRV_TERM_VAR && t->op != IRV_TERM_APPLY) return rebuilt;
  for (size_t i = 0; i < t->count; i++)
    if (!irv_term_is_const(args[i])) return look_up(model, rebuilt);
  const irv_map_entry *place = irv_map_find(&model->places, rebuilt);
  return place ? model->entries.items[place->number].value : irv_term_like(t, 0);
}

irv_term irv_model_eval(irv_model *model, irv_term t) {
  const irv_term value = irv_term_rewrite(t, &model->cache, evaluate, model);
  assert(irv_term_is_const(value));
  return value;
}

irv_term irv_model_bind(irv_model *model, irv_term t, const irv_term *kept, size_t count) {
  irv_map map = {0};
  for (size_t i = 0; i < count; i++) irv_term_map_put(&map, kept[i], kept[i]);
  const irv_term bound = irv_term_rewrite(t, &map, evaluate, model);
  irv_map_free(&map);
  return bound;
}
