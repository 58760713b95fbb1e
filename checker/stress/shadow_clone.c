// What a clone must be: a copy of all that the original owns, and of all that leads to any of it.
#include "checker/stress/shadow.h"

// Says whether a function's clone shares the entity, and so all that lies behind it.
static bool is_shared(const irv_entity *entity, const irv_entity *function) {
  if (entity == function ||
      entity == irv_entity_follow(function, IRV_EDGE_ATTACHMENT + IRV_KIND_DBG))
    return false;
  if (entity->shape.sort == IRV_SORT_VALUE)
    return entity->shape.kind <= IRV_VALUE_IFUNC && entity->shape.kind != IRV_VALUE_METADATA &&
           !entity->marked;
  return irv_entity_is_node(entity, IRV_NODE_COMPILE_UNIT) ||
         (irv_entity_is_node(entity, IRV_NODE_SUBPROGRAM) && !entity->shape.uniqued);
}

static bool is_copied_anyway(const irv_entity *entity, const irv_entity *original) {
  if (!irv_entity_is_md(entity, IRV_MD_NODE) || entity->shape.uniqued) return false;
  return original->shape.sort == IRV_SORT_MODULE || entity->shape.detail == IRV_NODE_ASSIGN_ID ||
         entity->shape.detail == IRV_NODE_SUBPROGRAM;
}

// Lists what the original reaches, using `copy` to tell what has been met.
static void find_reached(irv_shadow *model, irv_entity *original) {
  for (size_t i = 0; i < model->all.count; i++) model->all.items[i]->copy = NULL;
  IRV_PUSH(model->work, original->copy = original);
  for (size_t next = 0; next < model->work.count; next++) {
    irv_entity *entity = model->work.items[next];
    entity->marked |= is_copied_anyway(entity, original);
    for (size_t i = 0; i < entity->edges.count; i++) {
      irv_entity *to = entity->edges.items[i].to;
      if (!to || to->copy || (original->shape.sort != IRV_SORT_MODULE && is_shared(to, original)))
        continue;
      IRV_PUSH(model->work, to->copy = to);
    }
  }
}

irv_entity *irv_shadow_clone(irv_shadow *model, irv_entity *original) {
  irv_entities *reached = &model->work;
  irv_shadow_mark_dependents(model, original);
  find_reached(model, original);
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t next = reached->count; next--;) {
      irv_entity *entity = reached->items[next];
      for (size_t i = 0; !entity->marked && i < entity->edges.count; i++)
        if (entity->edges.items[i].to && entity->edges.items[i].to->marked)
          grew = entity->marked = true;
    }
  }
  for (size_t next = 0; next < reached->count; next++) {
    irv_entity *entity = reached->items[next];
    if (entity->marked) entity->copy = irv_shadow_add(model, entity->shape);
  }
  for (size_t next = 0; next < reached->count; next++) {
    const irv_entity *entity = reached->items[next];
    for (size_t i = 0; entity->marked && i < entity->edges.count; i++) {
      irv_edge edge = entity->edges.items[i];
      if (edge.to && edge.to->copy) edge.to = edge.to->copy;
      IRV_PUSH(entity->copy->edges, edge);
    }
  }
  reached->count = 0;
  return original->copy;
}
