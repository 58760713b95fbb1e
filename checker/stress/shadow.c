// Making and changing entities.
#include "checker/stress/shadow.h"

static void free_entities(irv_entities *entities) {
  for (size_t i = 0; i < entities->count; i++) {
    IRV_VEC_FREE(entities->items[i]->edges);
    free(entities->items[i]);
  }
  IRV_VEC_FREE(*entities);
}

void irv_shadow_free(irv_shadow *model) {
  free_entities(&model->all);
  free_entities(&model->spare);
  IRV_VEC_FREE(model->root.edges);
  IRV_VEC_FREE(model->work);
  IRV_VEC_FREE(model->view);
  irv_map_free(&model->by_address);
}

irv_entity *irv_shadow_add(irv_shadow *model, irv_shape shape) {
  irv_entity *entity = model->spare.count ? IRV_POP(model->spare) : IRV_NEW(irv_entity);
  const uint32_t first = model->session->label * IRV_STRESS_IDS_PER_STEP;
  model->last_id = IRV_MAX(model->last_id, first);
  const bool has_id = model->last_id + 1 < first + IRV_STRESS_IDS_PER_STEP;
  *entity = (irv_entity){shape, entity->edges, .id = has_id ? ++model->last_id : 0};
  entity->edges.count = 0;
  IRV_PUSH(model->all, entity);
  return entity;
}

static irv_entity *find_equal(const irv_shadow *model, const irv_entity *entity) {
  for (size_t i = 0; entity->shape.uniqued && i < model->all.count; i++) {
    irv_entity *other = model->all.items[i];
    if (other->edges.count != entity->edges.count || other == entity ||
        !irv_shape_equal(&other->shape, &entity->shape))
      continue;
    size_t k = 0;
    while (k < entity->edges.count && other->edges.items[k].to == entity->edges.items[k].to) k++;
    if (k == entity->edges.count) return other;
  }
  return NULL;
}

// Takes an entity out of all further scans. The next comparison forgets it.
static void retire(irv_entity *entity) {
  entity->shape.uniqued = entity->changed = false;
  entity->edges.count = 0;
}

irv_entity *irv_shadow_get(irv_shadow *model, irv_shape shape, irv_entity *const *operands,
                           size_t count) {
  irv_entity *entity = irv_shadow_add(model, shape);
  for (size_t i = 0; i < count; i++) IRV_PUSH(entity->edges, (irv_edge){operands[i]});
  irv_entity *equal = find_equal(model, entity);
  if (equal) retire(entity);
  return equal ? equal : entity;
}

irv_entity *irv_shadow_handle(irv_shadow *model, irv_entity *value) {
  const irv_shape shape = {.sort = IRV_SORT_METADATA, .kind = IRV_MD_HANDLE, .uniqued = true};
  return irv_shadow_get(model, shape, &value, 1);
}

static irv_entity *entity_for(irv_shadow *model, irv_object object) {
  if (!object.address) return NULL;
  irv_entity *entity = irv_shadow_find(model, object.address);
  if (entity) return entity;
  entity = irv_shadow_add(model, (irv_shape){.sort = object.sort});
  irv_map_put(&model->by_address, entity->address = object.address, entity);
  return entity;
}

irv_entity *irv_shadow_import(irv_shadow *model, irv_sort sort, const void *address) {
  const size_t first = model->all.count;
  irv_entity *imported = entity_for(model, (irv_object){(void *)address, sort});
  for (size_t next = first; next < model->all.count; next++) {
    irv_entity *entity = model->all.items[next];
    entity->shape = irv_view((irv_object){entity->address, entity->shape.sort}, &model->view);
    for (size_t i = 0; i < model->view.count; i++) {
      const irv_edge edge = {entity_for(model, model->view.items[i]), model->view.items[i].label};
      IRV_PUSH(entity->edges, edge);
    }
  }
  for (size_t next = first; next < model->all.count; next++)
    if (find_equal(model, model->all.items[next]))
      irv_stress_fail(model->session, "model-sharing", "a new object equals one that exists");
  return imported;
}

irv_entity *irv_entity_follow(const irv_entity *entity, uint32_t label) {
  for (size_t i = 0; i < entity->edges.count; i++)
    if (entity->edges.items[i].label == label) return entity->edges.items[i].to;
  return NULL;
}

size_t irv_entity_index_of(const irv_entity *entity, const irv_entity *to) {
  size_t index = 0;
  while (index < entity->edges.count && entity->edges.items[index].to != to) index++;
  assert(index < entity->edges.count);
  return index;
}

void irv_entity_insert(irv_entity *entity, size_t index, uint32_t label, irv_entity *to) {
  IRV_PUSH(entity->edges, (irv_edge){0});
  irv_edge *place = &entity->edges.items[index];
  memmove(place + 1, place, (entity->edges.count - 1 - index) * sizeof *place);
  *place = (irv_edge){to, label};
}

void irv_entity_append(irv_entity *entity, uint32_t label, irv_entity *to) {
  size_t index = entity->edges.count;
  while (index && entity->edges.items[index - 1].label > label) index--;
  irv_entity_insert(entity, index, label, to);
}

void irv_entity_remove(irv_entity *entity, size_t index) {
  irv_edge *place = &entity->edges.items[index];
  memmove(place, place + 1, (--entity->edges.count - index) * sizeof *place);
}

void irv_entity_set(irv_entity *entity, uint32_t label, irv_entity *to) {
  for (size_t i = entity->edges.count; i--;)
    if (entity->edges.items[i].label == label) irv_entity_remove(entity, i);
  if (to) irv_entity_append(entity, label, to);
}

static void redirect(irv_entity *holder, const irv_entity *old, irv_entity *replacement) {
  for (size_t i = 0; i < holder->edges.count; i++) {
    irv_edge *edge = &holder->edges.items[i];
    if (edge->to != old || irv_edge_owns(*edge)) continue;
    edge->to = replacement;
    holder->changed = true;
  }
}

static void substitute(irv_shadow *model, const irv_entity *old, irv_entity *replacement) {
  redirect(&model->root, old, replacement);
  for (size_t i = 0; i < model->all.count; i++) redirect(model->all.items[i], old, replacement);
}

static irv_entity *leaf(irv_shadow *model, irv_value_kind kind, const irv_type *type) {
  return irv_shadow_get(model, (irv_shape){.type = type, .kind = kind, .uniqued = true}, NULL, 0);
}

// An aggregate of zeros, of poison or of undef is that constant of its own type.
static irv_entity *simpler_form(irv_shadow *model, const irv_entity *entity) {
  if (!irv_entity_is_value(entity, IRV_VALUE_AGGREGATE) &&
      !irv_entity_is_value(entity, IRV_VALUE_SPLAT))
    return NULL;
  unsigned kinds = 0;
  for (size_t i = 0; i < entity->edges.count; i++) {
    const irv_shape *part = &entity->edges.items[i].to->shape;
    const bool is_number = part->kind == IRV_VALUE_INT || part->kind == IRV_VALUE_FLOAT;
    kinds |= 1U << (is_number && !part->contents ? IRV_VALUE_NULL : part->kind);
  }
  for (unsigned kind = IRV_VALUE_NULL; kind <= IRV_VALUE_POISON; kind++)
    if (kinds == 1U << kind) return leaf(model, (irv_value_kind)kind, entity->shape.type);
  return NULL;
}

static void make_self_holders_distinct(irv_shadow *model) {
  for (size_t i = 0; i < model->all.count; i++) {
    irv_entity *entity = model->all.items[i];
    for (size_t k = 0; entity->changed && entity->shape.uniqued && k < entity->edges.count; k++) {
      if (entity->edges.items[k].to != entity) continue;
      entity->shape.uniqued = false;
      model->session->events[IRV_EVENT_SELF_REFERENCE]++;
    }
  }
}

void irv_shadow_settle(irv_shadow *model) {
  uint64_t *events = model->session->events;
  make_self_holders_distinct(model);
  for (size_t i = 0, merges = 0; i < model->all.count;) {
    irv_entity *entity = model->all.items[i++];
    if (!entity->changed) continue;
    entity->changed = false;
    if (!entity->shape.uniqued) continue;
    model->rebuilt++;
    irv_entity *equal = simpler_form(model, entity);
    if (!equal && !(equal = find_equal(model, entity))) continue;
    const bool is_node = irv_entity_is_md(entity, IRV_MD_NODE);
    if (is_node || irv_entity_is_uniqued_constant(entity)) {
      events[is_node ? IRV_EVENT_NODE_MERGE : IRV_EVENT_CONSTANT_MERGE]++;
      events[IRV_EVENT_CASCADE] += ++merges == 2;
    }
    substitute(model, entity, equal);
    retire(entity);
    i = 0;
  }
}

void irv_shadow_replace(irv_shadow *model, irv_entity *old, irv_entity *replacement) {
  if (old == replacement) return;
  substitute(model, old, replacement);
  irv_shadow_settle(model);
}

static bool holds_marked(const irv_entity *entity) {
  for (size_t i = 0; i < entity->edges.count; i++) {
    const irv_edge edge = entity->edges.items[i];
    if (edge.label == IRV_EDGE_OPERAND && edge.to && edge.to->marked) return true;
  }
  return false;
}

void irv_shadow_mark_dependents(irv_shadow *model, irv_entity *entity) {
  for (size_t i = 0; i < model->all.count; i++) model->all.items[i]->marked = false;
  IRV_PUSH(model->work, entity);
  while (model->work.count) {
    irv_entity *owner = IRV_POP(model->work);
    owner->marked = true;
    for (size_t i = 0; i < owner->edges.count; i++)
      if (irv_edge_owns(owner->edges.items[i])) IRV_PUSH(model->work, owner->edges.items[i].to);
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = model->all.count; i--;) {
      irv_entity *other = model->all.items[i];
      if (!other->marked && irv_entity_is_uniqued_constant(other) && holds_marked(other))
        grew = other->marked = true;
    }
  }
}

bool irv_shadow_marked_are_used(const irv_shadow *model) {
  for (size_t i = 0; i < model->all.count; i++) {
    const irv_entity *user = model->all.items[i];
    if (!user->marked && user->shape.sort == IRV_SORT_VALUE && holds_marked(user)) return true;
  }
  return false;
}

// A node loses a handle whose value dies. Whatever cannot hold null gets the handle of poison.
static void let_go(irv_shadow *model, irv_entity *holder) {
  const bool takes_null =
      irv_entity_is_md(holder, IRV_MD_NODE) && !irv_entity_is_node(holder, IRV_NODE_ARG_LIST);
  for (size_t i = holder->edges.count; i--;) {
    const irv_edge edge = holder->edges.items[i];
    if (!edge.to || !edge.to->marked) continue;
    if (irv_edge_owns(edge)) {
      irv_entity_remove(holder, i);
      continue;
    }
    const irv_type *type = edge.to->edges.items[0].to->shape.type;
    holder->edges.items[i].to =
        takes_null ? NULL : irv_shadow_handle(model, leaf(model, IRV_VALUE_POISON, type));
    holder->changed = true;
  }
}

void irv_shadow_erase_marked(irv_shadow *model) {
  const size_t count = model->all.count;
  for (size_t i = 0; i < count; i++) {
    irv_entity *handle = model->all.items[i];
    if (!irv_entity_is_md(handle, IRV_MD_HANDLE) || !holds_marked(handle)) continue;
    handle->marked = true;
    model->session->events[IRV_EVENT_NAMED_VALUE_DIES]++;
  }
  let_go(model, &model->root);
  for (size_t i = 0; i < count; i++)
    if (!model->all.items[i]->marked) let_go(model, model->all.items[i]);
  for (size_t i = 0; i < count; i++)
    if (model->all.items[i]->marked) retire(model->all.items[i]);
  irv_shadow_settle(model);
}
