// Actions on globals, and on the constants built over them.
#include "checker/stress/actions.h"

bool irv_marks_block_address(const irv_stress_state *s) {
  for (size_t i = 0; i < s->model.all.count; i++)
    if (s->model.all.items[i]->marked &&
        irv_entity_is_value(s->model.all.items[i], IRV_VALUE_BLOCK_ADDRESS))
      return true;
  return false;
}

bool irv_act_make_constant(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  if (!irv_state_has_room(s)) return false;
  irv_value *parts[] = {s->arg[0]->address, s->arg[1]->address};
  const irv_type *const types[] = {parts[0]->type, parts[1]->type};
  const irv_type *i64 = irv_type_int(s->context, 64);
  irv_value *constant;
  switch (arguments[2] % 5) {
  case 0:
    parts[1] = irv_const_uint(i64, 1 + arguments[2] / 5 % 2);
    constant = irv_const_expression(
        &(irv_operation){IRV_OP_GEP, .type = irv_type_int(s->context, 8)}, types[0], parts, 2);
    break;
  case 1: constant = irv_const_expression(&(irv_operation){IRV_OP_PTRTOINT}, i64, parts, 1); break;
  case 2:
    parts[1] = arguments[2] / 5 % 2 ? parts[0] : irv_const_null(types[0]);
    constant = irv_const_aggregate(irv_type_array(types[0], 2), parts);
    break;
  default:
    if (types[1]->depth > 3 || types[1]->has_scalable) return false;
    constant = irv_const_aggregate(irv_type_struct(s->context, types, 2, false), parts);
  }
  irv_state_hold(s, irv_shadow_import(&s->model, IRV_SORT_VALUE, constant), arguments[3]);
  return true;
}

bool irv_act_set_initialiser(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_global *global = s->arg[0]->address;
  if (global->value.kind != IRV_VALUE_VARIABLE || !irv_global_target(global) ||
      global->value_type != s->arg[1]->shape.type || global->props.linkage == IRV_LINKAGE_COMMON)
    return false;
  s->arg[0]->edges.items[0].to = s->arg[1];
  irv_set_operand(&global->value, 0, s->arg[1]->address);
  return true;
}

// Says whether operand `index` of a user can come to be built on `replacement`.
static bool tolerates(const irv_value *user, uint32_t index, const irv_value *replacement) {
  const irv_global *global = irv_as_global(replacement);
  const irv_inst *inst = irv_as_inst(user);
  switch (user->kind) {
  case IRV_VALUE_INST:
    if (!irv_inst_is_call(inst) || index + 1 < user->num_operands)
      return irv_operand_is_plain(inst, index);
    return !irv_as_function(replacement) || irv_attachment_get(user, IRV_KIND_DBG);
  case IRV_VALUE_VARIABLE: return !irv_symbol_starts_with(user->name, "llvm.");
  case IRV_VALUE_ALIAS:
    return global && replacement->kind <= IRV_VALUE_VARIABLE &&
           !irv_global_is_declaration(global) &&
           global->props.linkage != IRV_LINKAGE_AVAILABLE_EXTERNALLY;
  default: return user->kind >= IRV_VALUE_AGGREGATE && user->kind <= IRV_VALUE_EXPR;
  }
}

// LLVM folds the constants that it rebuilds, so beside it only a global replaces a global.
bool irv_act_replace_global(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_entity *old = s->arg[0];
  const irv_value *replacement = s->arg[1]->address;
  if (old->rigid || !irv_is_constant(replacement) || (s->mirror && !irv_is_global(replacement)))
    return false;
  irv_shadow_mark_dependents(&s->model, old);
  if (s->arg[1]->marked) return false;
  for (size_t i = 0; i < s->model.all.count; i++) {
    const irv_entity *user = s->model.all.items[i];
    for (uint32_t k = 0; user->shape.sort == IRV_SORT_VALUE && k < user->edges.count; k++) {
      const irv_edge edge = user->edges.items[k];
      if (edge.label == IRV_EDGE_OPERAND && edge.to && edge.to->marked &&
          irv_is_constant(edge.to->address) && !tolerates(user->address, k, replacement))
        return false;
    }
  }
  irv_shadow_replace(&s->model, old, s->arg[1]);
  irv_replace_all_uses(old->address, s->arg[1]->address);
  return true;
}

void irv_steer_replace_global(void *state, irv_rng *rng, uint32_t *arguments) {
  irv_near_miss miss;
  if (!irv_state_near_miss(state, rng, &miss) || !miss.ours || !miss.theirs) return;
  arguments[0] = miss.ours->id;
  arguments[1] = miss.theirs->id;
}

// Says whether an entity can die now, and leaves what dies with it marked.
static bool can_die(irv_stress_state *s, irv_entity *entity) {
  irv_shadow_mark_dependents(&s->model, entity);
  return !entity->rigid && !irv_shadow_marked_are_used(&s->model) && !irv_marks_block_address(s);
}

bool irv_act_erase_global(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  // The oldest function stays, so that there are instructions to work on.
  const irv_function *oldest = (const irv_function *)s->module->functions.first;
  while (oldest && !oldest->first) oldest = (const irv_function *)oldest->global.next;
  if (s->arg[0]->address == oldest || !can_die(s, s->arg[0])) return false;
  // LLVM's C API cannot erase an alias.
  if (s->mirror && s->arg[0]->shape.kind > IRV_VALUE_VARIABLE) return false;
  irv_shadow_erase_marked(&s->model);
  irv_global_erase(s->arg[0]->address);
  return true;
}

bool irv_act_destroy_constant(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  if (!can_die(s, s->arg[0])) return false;
  irv_shadow_erase_marked(&s->model);
  irv_const_destroy(s->arg[0]->address);
  return true;
}

bool irv_act_remove_dead_users(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  const irv_entities *all = &s->model.all;
  if (s->arg[0]->rigid) return false;
  irv_shadow_mark_dependents(&s->model, s->arg[0]);
  if (irv_marks_block_address(s)) return false;
  for (size_t i = 0; i < all->count; i++)
    all->items[i]->marked &= irv_entity_is_uniqued_constant(all->items[i]);
  // Whatever a living value uses lives too.
  for (bool spared = true; spared;) {
    spared = false;
    for (size_t i = 0; i < all->count; i++) {
      const irv_entity *user = all->items[i];
      if (user->marked || user->shape.sort != IRV_SORT_VALUE) continue;
      for (size_t k = 0; k < user->edges.count; k++) {
        irv_entity *operand = user->edges.items[k].to;
        spared |= operand && operand->marked;
        if (operand) operand->marked = false;
      }
    }
  }
  irv_shadow_erase_marked(&s->model);
  irv_const_remove_dead_users(s->arg[0]->address);
  return true;
}
