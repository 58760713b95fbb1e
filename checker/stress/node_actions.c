// Actions that make metadata nodes and change them.
#include "checker/stress/actions.h"

#include "checker/stress/mirror.h"
#include "ir/core/debug_info.h"

enum { MOST_OPERANDS = 8, DEEPEST = 4 };

static irv_entity *string(irv_stress_state *s, uint32_t choice) {
  static const char texts[] = "a\0\"\xff";
  return irv_shadow_import(&s->model, IRV_SORT_METADATA,
                           irv_md_string_get(s->context, texts, 1 + choice % 4));
}

static irv_entity *tuple(irv_stress_state *s, irv_entity *const *operands, size_t count,
                         irv_storage storage) {
  irv_md *mds[MOST_OPERANDS];
  for (size_t i = 0; i < count; i++) mds[i] = irv_address(operands[i]);
  const irv_shape shape = {
      .sort = IRV_SORT_METADATA, .kind = IRV_MD_NODE, .uniqued = storage == IRV_UNIQUED};
  const irv_node_spec spec = {IRV_NODE_TUPLE, mds, count};
  return irv_bound(irv_shadow_get(&s->model, shape, operands, count),
                   irv_node_get(s->context, &spec, storage));
}

// LLVM's C API cannot make a distinct node.
bool irv_act_make_node(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const uint32_t choice = arguments[3];
  const size_t count = 1 + choice % 3;
  if (!irv_state_has_room(s) || (s->mirror && count == 1 && !s->arg[0])) return false;
  irv_entity *operands[3];
  for (size_t i = 0; i < count; i++) operands[i] = irv_state_as_md(s, s->arg[i]);
  if (choice / 3 % 4 == 0) operands[count - 1] = operands[0];
  if (choice / 3 % 4 == 1 && !operands[0]) operands[0] = string(s, choice / 96);
  const irv_storage storage = choice / 12 % 8 || s->mirror ? IRV_UNIQUED : IRV_DISTINCT;
  irv_state_hold(s, tuple(s, operands, count, storage), arguments[4]);
  return true;
}

static bool can_vary(const irv_stress_state *s, const irv_entity *e) {
  for (size_t i = 0; s->mirror && e && i < e->edges.count; i++)
    if (e->edges.items[i].to && !e->edges.items[i].to->counterpart) return false;
  const bool is_expression = irv_entity_is_value(e, IRV_VALUE_EXPR) && !e->shape.flags &&
                             (e->shape.detail == IRV_OP_GEP || e->shape.detail == IRV_OP_PTRTOINT);
  return e && e->shape.uniqued && e->edges.count - 1 < MOST_OPERANDS &&
         (is_expression || irv_entity_is_value(e, IRV_VALUE_AGGREGATE) ||
          irv_entity_is_md(e, IRV_MD_HANDLE) ||
          (irv_entity_is_node(e, IRV_NODE_TUPLE) && !e->rigid));
}

// Returns the entity like `original`, but with `operand` at `index`.
static irv_entity *variant(irv_stress_state *s, const irv_entity *original, size_t index,
                           irv_entity *operand) {
  if (irv_entity_is_md(original, IRV_MD_HANDLE)) return irv_state_as_md(s, operand);
  irv_entity *operands[MOST_OPERANDS];
  irv_value *values[MOST_OPERANDS];
  const size_t count = original->edges.count;
  for (size_t i = 0; i < count; i++) {
    operands[i] = i == index ? operand : original->edges.items[i].to;
    values[i] = irv_address(operands[i]);
  }
  if (original->shape.sort == IRV_SORT_METADATA) return tuple(s, operands, count, IRV_UNIQUED);
  return irv_bound(irv_shadow_get(&s->model, original->shape, operands, count),
                   irv_const_with_operands(original->address, values));
}

// Makes a near copy, with one thing changed at the end of a path: the makings of a cascade.
bool irv_act_vary(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const irv_entity *path[DEEPEST];
  size_t indices[DEEPEST];
  size_t depth = 0;
  irv_entity *end = s->arg[0];
  for (uint32_t choice = arguments[2]; depth < DEEPEST && can_vary(s, end); choice /= 7) {
    path[depth] = end;
    indices[depth] = choice % end->edges.count;
    end = end->edges.items[indices[depth++]].to;
  }
  irv_entity *fresh = s->arg[1];
  const bool swaps_globals = end && fresh && end->shape.type && irv_is_global(end->address) &&
                             fresh->shape.type == end->shape.type && irv_is_global(fresh->address);
  while (!swaps_globals && depth && !irv_entity_is_md(path[depth - 1], IRV_MD_NODE)) depth--;
  if (!depth || !irv_state_has_room(s) || (s->mirror && !fresh)) return false;
  if (!swaps_globals) fresh = irv_state_as_md(s, fresh);
  while (depth--) fresh = variant(s, path[depth], indices[depth], fresh);
  irv_state_hold(s, fresh, arguments[3]);
  return true;
}

// Changes one operand, or each that equals it, in the model alone.
static void change(irv_stress_state *s, irv_entity *node, size_t index, irv_entity *operand,
                   bool all) {
  const irv_entity *old = node->edges.items[index].to;
  for (size_t i = 0; i < node->edges.count; i++)
    if (i == index || (all && node->edges.items[i].to == old)) node->edges.items[i].to = operand;
  node->changed = true;
  irv_shadow_settle(&s->model);
}

bool irv_act_set_node_operand(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_md_node *node = s->arg[0]->address;
  if (!node->num_operands || (s->mirror && irv_mirror_collapses(s->arg[0]))) return false;
  s->index = arguments[2] % node->num_operands;
  s->made = irv_state_as_md(s, s->arg[1]);
  irv_md *operand = irv_address(s->made);
  change(s, s->arg[0], s->index, s->made, false);
  irv_node_set_operand(node, s->index, operand);
  return true;
}

bool irv_act_replace_node_operand(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_md_node *node = s->arg[0]->address;
  if (!node->num_operands) return false;
  const uint32_t index = arguments[2] % node->num_operands;
  irv_entity *operand = irv_state_as_md(s, s->arg[1]);
  change(s, s->arg[0], index, operand, true);
  irv_node_replace_operand(node, irv_node_operand(node, index), irv_address(operand));
  return true;
}

// Steers to a collision, or else to a cycle.
void irv_steer_node_operand(void *state, irv_rng *rng, uint32_t *arguments) {
  const irv_stress_state *s = state;
  irv_near_miss miss;
  if (irv_rng_percent(rng, 80) && irv_state_near_miss(s, rng, &miss) && miss.node) {
    const irv_entity *wanted = miss.wanted;
    if (irv_entity_is_md(wanted, IRV_MD_HANDLE)) wanted = wanted->edges.items[0].to;
    arguments[0] = miss.node->id;
    arguments[1] = wanted ? wanted->id : 0;
    arguments[2] = miss.index;
    return;
  }
  const irv_entity *parent = irv_state_by_id(s, arguments[0]);
  if (!parent || !parent->edges.count || irv_rng_percent(rng, 50)) return;
  const irv_entity *child = parent->edges.items[irv_rng_below(rng, parent->edges.count)].to;
  arguments[1] = parent->id;
  if (irv_entity_is_md(child, IRV_MD_NODE)) arguments[0] = child->id;
}

bool irv_act_replace_node(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  if (s->arg[0] == s->arg[1]) return false;
  irv_shadow_replace(&s->model, s->arg[0], s->arg[1]);
  irv_node_replace_all_uses(s->arg[0]->address, s->arg[1]->address);
  return true;
}

void irv_steer_replace_node(void *state, irv_rng *rng, uint32_t *arguments) {
  irv_near_miss miss;
  if (!irv_state_near_miss(state, rng, &miss) || !irv_entity_is_md(miss.ours, IRV_MD_NODE) ||
      !miss.theirs)
    return;
  arguments[0] = miss.ours->id;
  arguments[1] = miss.theirs->id;
}

// Makes a node over a temporary one, which is then replaced, or finished in either storage.
bool irv_act_resolve_forward(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  if (!irv_state_has_room(s)) return false;
  irv_entity *operand = irv_state_as_md(s, s->arg[1]);
  irv_entity *temporary = tuple(s, &operand, 1, IRV_TEMPORARY);
  irv_md_node *forward = temporary->address;
  irv_entity *holder = tuple(s, &temporary, 1, IRV_UNIQUED);
  irv_state_hold(s, holder, arguments[3]);
  const uint32_t choice = arguments[2] % 4;
  if (choice < 2) {
    irv_entity *definition = choice ? s->arg[0] : holder;
    irv_shadow_replace(&s->model, temporary, definition);
    irv_node_replace_all_uses(forward, definition->address);
  } else {
    temporary->changed = temporary->shape.uniqued = choice == 2;
    irv_shadow_settle(&s->model);
    irv_node_finish(forward, choice == 2 ? IRV_UNIQUED : IRV_DISTINCT);
  }
  return true;
}

// Debug-info nodes that differ only in name collide, and so do the nodes over them.
bool irv_act_rename_debug_node(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_md_node *node = s->arg[0]->address;
  size_t slot;
  irv_di_find(node->kind, IRV_DI_NAME, &slot);
  irv_entity *name = string(s, arguments[1] % 2);
  change(s, s->arg[0], slot, name, false);
  irv_di_set_operand(node, IRV_DI_NAME, name->address);
  return true;
}
