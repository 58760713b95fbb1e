// Actions on whole functions and modules. A second module, the guest, lives within one step.
#include "checker/stress/actions.h"

#include "ir/core/clone.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

static irv_entity **root_edge(irv_stress_state *s, size_t index) {
  return &s->model.root.edges.items[index].to;
}

// Checks both modules, and then destroys the guest.
static void check_and_dismiss(irv_stress_state *s, bool guest_is_valid) {
  if (!irv_state_check(s, guest_is_valid)) return;
  irv_shadow_mark_dependents(&s->model, *root_edge(s, IRV_ROOT_GUEST));
  *root_edge(s, IRV_ROOT_GUEST) = NULL;
  irv_shadow_erase_marked(&s->model);
  irv_module_destroy(s->guest);
  s->guest = NULL;
}

bool irv_act_clone_function(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  if (!irv_state_has_room(s)) return false;
  irv_entity *copy = irv_shadow_clone(&s->model, s->arg[0]);
  copy->renamed = true;
  irv_entity_append(irv_state_entity(s, s->module), IRV_EDGE_FUNCTION, copy);
  irv_function_clone(s->arg[0]->address, s->module);
  return true;
}

// Says whether metadata that a clone of the function shares, such as its unit, names a global.
static bool shares_a_global(const irv_stress_state *s) {
  for (size_t i = 0; i < s->model.all.count; i++) {
    const irv_entity *entity = s->model.all.items[i];
    if (entity->rigid && entity->shape.sort == IRV_SORT_VALUE && irv_is_global(entity->address))
      return true;
  }
  return false;
}

// The checker shows that nothing in the new module leads back to the old one.
bool irv_act_clone_abroad(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  const bool self_contained = !shares_a_global(s);
  irv_shadow_mark_dependents(&s->model, irv_state_entity(s, s->module));
  if (irv_marks_block_address(s)) return false;
  irv_module *guest = irv_module_create(s->context);
  guest->layout = s->module->layout;
  irv_function_clone(s->arg[0]->address, guest);
  *root_edge(s, IRV_ROOT_GUEST) = irv_shadow_import(&s->model, IRV_SORT_MODULE, s->guest = guest);
  check_and_dismiss(s, self_contained);
  return true;
}

// Goes on with the original, or with the clone.
bool irv_act_clone_module(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_entity *original = *root_edge(s, IRV_ROOT_MODULE);
  irv_entity *copy = irv_shadow_clone(&s->model, original);
  s->guest = irv_module_clone(s->module);
  *root_edge(s, IRV_ROOT_GUEST) = copy;
  s->index = arguments[0] % 4 == 0 && !irv_marks_block_address(s);
  if (s->index) {
    // Each copy takes over its original's ID, so that a trace can do without this step.
    for (size_t i = 0; i < s->model.all.count; i++) {
      irv_entity *entity = s->model.all.items[i];
      if (!entity->copy) continue;
      const uint32_t id = entity->id;
      entity->id = entity->copy->id;
      entity->copy->id = id;
    }
    irv_module *clone = s->guest;
    s->guest = s->module;
    s->module = clone;
    *root_edge(s, IRV_ROOT_GUEST) = original;
    *root_edge(s, IRV_ROOT_MODULE) = copy;
  }
  check_and_dismiss(s, true);
  return true;
}

// The nodes are shared, so they may name the first module's globals.
bool irv_act_copy_named(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  const irv_entity *list = s->arg[0];
  irv_entity *guest = irv_shadow_add(&s->model, (irv_shape){.sort = IRV_SORT_MODULE});
  irv_entity *copy = irv_shadow_add(&s->model, list->shape);
  for (size_t i = 0; i < list->edges.count; i++) IRV_PUSH(copy->edges, list->edges.items[i]);
  irv_entity_append(guest, IRV_EDGE_NAMED_MD, copy);
  *root_edge(s, IRV_ROOT_GUEST) = guest;
  s->guest = irv_module_create(s->context);
  irv_named_md_copy(list->address, s->guest);
  check_and_dismiss(s, false);
  return true;
}

// Says whether a node holds one of a function's values, which LLVM's text cannot say.
static bool has_local_in_node(const irv_shadow *model) {
  for (size_t i = 0; i < model->all.count; i++) {
    const irv_entity *node = model->all.items[i];
    for (size_t k = 0; irv_entity_is_node(node, IRV_NODE_TUPLE) && k < node->edges.count; k++) {
      const irv_entity *operand = node->edges.items[k].to;
      if (irv_entity_is_md(operand, IRV_MD_HANDLE) &&
          irv_is_local(operand->edges.items[0].to->address))
        return true;
    }
  }
  return false;
}

bool irv_act_reparse(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_buffer text = {0};
  irv_buffer why = {0};
  irv_diagnostic diagnostic;
  const bool printed = irv_print_module(&text, s->module, 0, &diagnostic);
  irv_module *copy =
      printed ? irv_parse(s->context, text.data, text.size, NULL, &diagnostic) : NULL;
  if (!copy && (printed || !has_local_in_node(&s->model)))
    irv_stress_fail(s->session, "reparse", "%s: %s", diagnostic.message, diagnostic.excerpt);
  else if (copy && !irv_view_alike(s->module, copy, IRV_STRICTLY, &why))
    irv_stress_fail(s->session, "reparse", "it reads back changed: %s", irv_buffer_text(&why));
  irv_module_destroy(copy);
  irv_buffer_free(&text);
  irv_buffer_free(&why);
  return true;
}
