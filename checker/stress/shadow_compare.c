// Walks the model and the library together. Each entity must stand for exactly one object.
#include "checker/stress/shadow.h"

static irv_object object_of(const irv_entity *entity) {
  return (irv_object){entity->address, entity->shape.sort};
}

__attribute__((cold)) static bool differs(irv_shadow *model, const char *name,
                                          const irv_entity *entity, const char *how) {
  irv_buffer text = {0};
  if (entity == &model->root)
    irv_buffer_puts(&text, "a tracked reference");
  else
    irv_view_describe(&text, object_of(entity));
  irv_stress_fail(model->session, name, "%s: %s", how, irv_buffer_text(&text));
  irv_buffer_free(&text);
  return false;
}

// Returns the name under which a wrong edge is reported.
static const char *fault_of(const irv_entity *holder, uint32_t label) {
  if (label >= IRV_EDGE_ATTACHMENT) return "model-attachment";
  if (label != IRV_EDGE_OPERAND) return "model-order";
  return holder->shape.sort == IRV_SORT_VALUE ? "model-operand" : "model-metadata";
}

// Binds an entity to the object that the walk has met in its place. Of two uniqued objects that
// merge either may survive, so those are bound anew each time; any other keeps its address.
static bool meet(irv_shadow *model, irv_entity *holder, uint32_t index, irv_object object) {
  irv_entity *entity = holder->edges.items[index].to;
  if (entity->shape.sort != object.sort ||
      (entity->address && entity->address != object.address && !entity->shape.uniqued))
    return differs(model, fault_of(holder, object.label), holder, "it leads to another object");
  irv_map_entry *entry = irv_map_at(&model->by_address, object.address);
  if (entry->pointer)
    return differs(model, fault_of(holder, object.label), holder,
                   "it leads to an object that belongs elsewhere");
  entry->pointer = entity;
  entity->address = object.address;
  entity->round = model->round;
  entity->uses = 0;
  entity->rigid = false;
  IRV_PUSH(model->work, entity);
  return true;
}

static bool same_edges(irv_shadow *model, irv_entity *entity, const irv_object *objects,
                       size_t count) {
  const irv_edge *edges = entity->edges.items;
  const bool is_user = entity->shape.sort == IRV_SORT_VALUE && entity != &model->root;
  for (uint32_t i = 0; i < IRV_MIN(count, entity->edges.count); i++) {
    const irv_object object = objects[i];
    irv_entity *to = edges[i].to;
    if (edges[i].label != object.label || !to != !object.address)
      return differs(model, fault_of(entity, IRV_MAX(edges[i].label, object.label)), entity,
                     "it holds something else");
    if (!to) continue;
    if (to->round != model->round && !meet(model, entity, i, object)) return false;
    if (to->address != object.address)
      return differs(model, fault_of(entity, object.label), entity,
                     "it leads to a second object where there must be one");
    to->uses += is_user && object.label == IRV_EDGE_OPERAND;
  }
  if (count == entity->edges.count) return true;
  const bool too_few = count < entity->edges.count;
  return differs(model, fault_of(entity, too_few ? edges[count].label : objects[count - 1].label),
                 entity, too_few ? "it has lost something" : "it has gained something");
}

static bool same_object(irv_shadow *model, irv_entity *entity) {
  const irv_shape shape = irv_view(object_of(entity), &model->view);
  const irv_symbol *stem = entity->shape.name;
  if (entity->renamed && stem && irv_symbol_starts_with(shape.name, stem->data))
    entity->shape.name = shape.name;
  entity->renamed = false;
  if (!irv_shape_equal(&shape, &entity->shape))
    return differs(model, "model-shape", entity, "its kind, name, flags or storage are wrong");
  return same_edges(model, entity, model->view.items, model->view.count);
}

// Constants that nothing reaches may linger, and their uses with them.
static bool same_uses(irv_shadow *model, const irv_entity *entity) {
  uint32_t count = 0;
  IRV_FOR_EACH_USE (use, (const irv_value *)entity->address)
    count += !irv_is_uniqued(use->user) || irv_shadow_find(model, use->user);
  return count == entity->uses ||
         differs(model, "model-uses", entity, "its use list has another length than a scan finds");
}

bool irv_shadow_compare(irv_shadow *model, const irv_object *roots) {
  model->round++;
  irv_map_clear(&model->by_address);
  bool same = same_edges(model, &model->root, roots, model->root.edges.count);
  for (size_t next = 0; same && next < model->work.count; next++)
    same = same_object(model, model->work.items[next]);
  model->work.count = 0;
  size_t kept = 0;
  for (size_t i = 0; i < model->all.count; i++) {
    irv_entity *entity = model->all.items[i];
    if (entity->round != model->round) {
      IRV_PUSH(model->spare, entity);
      continue;
    }
    model->all.items[kept++] = entity;
    same = same && (entity->shape.sort != IRV_SORT_VALUE || same_uses(model, entity));
  }
  model->all.count = kept;
  return same;
}
