// Actions on whole functions and modules. A second module, the guest, lives within one step.
#include "checker/stress/actions.h"

#include "ir/core/clone.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

static irv_entity **root_edge(irv_stress_state *w, size_t index) {
  return &w->model.root.edges.items[index].to;
}

// Checks both modules, and then destroys the guest.
static void check_and_dismiss(irv_stress_state *w, bool guest_is_valid) {
  if (!irv_state_check(w, guest_is_valid)) return;
  irv_shadow_mark_dependents(&w->model, *root_edge(w, IRV_ROOT_GUEST));
  *root_edge(w, IRV_ROOT_GUEST) = NULL;
  irv_shadow_erase_marked(&w->model);
  irv_module_destroy(w->guest);
  w->guest = NULL;
}

bool irv_act_clone_function(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *w = state;
  if (!irv_state_has_room(w)) return false;
  irv_entity *copy = irv_shadow_clone(&w->model, w->arg[0]);
  copy->renamed = true;
  irv_entity_append(irv_state_entity(w, w->module), IRV_EDGE_FUNCTION, copy);
  irv_function_clone(w->arg[0]->address, w->module);
  return true;
}

// Says whether metadata that a clone of the function shares, such as its unit, names a global.
static bool shares_a_global(const irv_stress_state *w) {
  for (size_t i = 0; i < w->model.all.count; i++) {
    const irv_entity *entity = w->model.all.items[i];
    if (entity->rigid && entity->shape.sort == IRV_SORT_VALUE && irv_is_global(entity->address))
      return true;
  }
  return false;
}

// The checker shows that nothing in the new module leads back to the old one.
bool irv_act_clone_abroad(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *w = state;
  const bool self_contained = !shares_a_global(w);
  irv_shadow_mark_dependents(&w->model, irv_state_entity(w, w->module));
  if (irv_marks_block_address(w)) return false;
  irv_module *guest = irv_module_create(w->context);
  guest->layout = w->module->layout;
  irv_function_clone(w->arg[0]->address, guest);
  *root_edge(w, IRV_ROOT_GUEST) = irv_shadow_import(&w->model, IRV_SORT_MODULE, w->guest = guest);
  check_and_dismiss(w, self_contained);
  return true;
}

// Goes on with the original, or with the clone.
bool irv_act_clone_module(void *state, const uint32_t *arguments) {
  irv_stress_state *w = state;
  irv_entity *original = *root_edge(w, IRV_ROOT_MODULE);
  irv_entity *copy = irv_shadow_clone(&w->model, original);
  w->guest = irv_module_clone(w->module);
  *root_edge(w, IRV_ROOT_GUEST) = copy;
  w->index = arguments[0] % 4 == 0 && !irv_marks_block_address(w);
  if (w->index) {
    // Each copy takes over its original's ID, so that a trace can do without this step.
    for (size_t i = 0; i < w->model.all.count; i++) {
      irv_entity *entity = w->model.all.items[i];
      if (!entity->copy) continue;
      const uint32_t id = entity->id;
      entity->id = entity->copy->id;
      entity->copy->id = id;
    }
    irv_module *clone = w->guest;
    w->guest = w->module;
    w->module = clone;
    *root_edge(w, IRV_ROOT_GUEST) = original;
    *root_edge(w, IRV_ROOT_MODULE) = copy;
  }
  check_and_dismiss(w, true);
  return true;
}

// The nodes are shared, so they may name the first module's globals.
bool irv_act_copy_named(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *w = state;
  const irv_entity *list = w->arg[0];
  irv_entity *guest = irv_shadow_add(&w->model, (irv_shape){.sort = IRV_SORT_MODULE});
  irv_entity *copy = irv_shadow_add(&w->model, list->shape);
  for (size_t i = 0; i < list->edges.count; i++) IRV_PUSH(copy->edges, list->edges.items[i]);
  irv_entity_append(guest, IRV_EDGE_NAMED_MD, copy);
  *root_edge(w, IRV_ROOT_GUEST) = guest;
  w->guest = irv_module_create(w->context);
  irv_named_md_copy(list->address, w->guest);
  check_and_dismiss(w, false);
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
  irv_stress_state *w = state;
  irv_buffer text = {0};
  irv_buffer why = {0};
  irv_diagnostic diagnostic;
  const bool printed = irv_print_module(&text, w->module, 0, &diagnostic);
  irv_module *copy =
      printed ? irv_parse(w->context, text.data, text.size, NULL, &diagnostic) : NULL;
  if (!copy && (printed || !has_local_in_node(&w->model)))
    irv_stress_fail(w->session, "reparse", "%s: %s", diagnostic.message, diagnostic.excerpt);
  else if (copy && !irv_view_alike(w->module, copy, IRV_STRICTLY, &why))
    irv_stress_fail(w->session, "reparse", "it reads back changed: %s", irv_buffer_text(&why));
  irv_module_destroy(copy);
  irv_buffer_free(&text);
  irv_buffer_free(&why);
  return true;
}
