// Making and verifying the state of the suite `ir`.
#include "checker/stress/state.h"

#include "checker/check.h"
#include "checker/stress/mirror.h"
#include "generator/generate.h"
#include "ir/core/context_impl.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

// Every step checks everything, so small modules make for many steps.
enum { SMALLEST = 3, LARGEST = 14, GROWTH = 70, TOLERATED_GARBAGE = 24 };

void irv_state_start(irv_rng *rng, const irv_llvm *llvm, irv_buffer *text) {
  irv_context *context = irv_context_create();
  irv_gen_options options = {.count = 1, .profile = IRV_PROFILE_META};
  options.seed = irv_rng_next(rng);
  options.size = SMALLEST + irv_rng_below(rng, LARGEST - SMALLEST);
  options.llvm = llvm ? llvm->release : 0;
  irv_module *module = irv_generate(context, &options);
  const irv_type *metadata = irv_type_simple(context, IRV_TYPE_METADATA);
  irv_function_create(
      module, IRV_KEEP_INTRINSIC,
      irv_type_function(irv_type_simple(context, IRV_TYPE_VOID), &metadata, 1, false));
  const bool printed = irv_print_module(text, module, options.llvm, NULL);
  assert(printed);
  irv_context_destroy(context);
  if (llvm) irv_mirror_normalise(llvm, text);
}

void *irv_state_create(irv_stress_session *session, const char *text) {
  static const char *const kinds[IRV_STATE_KINDS] = {"stress.a", "stress.b", "stress.c"};
  irv_context *context = irv_context_create();
  irv_diagnostic diagnostic;
  irv_module *module = irv_parse(context, text, strlen(text), NULL, &diagnostic);
  if (!module) {
    irv_stress_fail(session, "reparse", "line %u of the starting module: %s", diagnostic.line,
                    diagnostic.message);
    irv_context_destroy(context);
    return NULL;
  }
  irv_stress_state *s = IRV_NEW(irv_stress_state);
  *s = (irv_stress_state){session, context, module, .model = {session}};
  for (size_t i = 0; i < IRV_STATE_KINDS; i++)
    irv_md_kind_register(context, kinds[i], &s->kinds[i]);
  for (size_t i = 0; i < IRV_ROOT_TRACKED + IRV_STATE_TRACKED; i++)
    irv_entity_append(&s->model.root, IRV_EDGE_OPERAND, NULL);
  s->model.root.edges.items[IRV_ROOT_MODULE].to =
      irv_shadow_import(&s->model, IRV_SORT_MODULE, module);
  s->most_entities = s->model.all.count + GROWTH;
  if (session->llvm) s->mirror = irv_mirror_create(s, text);
  return s;
}

void irv_state_destroy(void *state) {
  irv_stress_state *s = state;
  irv_mirror_destroy(s->mirror);
  irv_shadow_free(&s->model);
  irv_context_destroy(s->context);
  free(s);
}

static bool invariants_hold(irv_stress_state *s, const irv_module *module, unsigned groups) {
  irv_failures failures = {0};
  const irv_check_options options = {groups, s->mirror ? s->session->llvm->release : 0, 1};
  if (irv_check_module(module, &options, &failures)) return true;
  const irv_failure *failure = &failures.items[0];
  irv_stress_fail(s->session, failure->name, "%s%s%s", failure->where, *failure->where ? ": " : "",
                  failure->message);
  irv_failures_free(&failures);
  return false;
}

static bool is_rigid_edge(const irv_entity *from, irv_edge edge) {
  if (!irv_entity_is_md(edge.to, IRV_MD_NODE)) return false;
  if (edge.label >= IRV_EDGE_ATTACHMENT)
    return edge.label < IRV_EDGE_ATTACHMENT + IRV_NUM_FIXED_KINDS;
  if (from->shape.sort == IRV_SORT_VALUE) {
    const irv_use *use = ((const irv_value *)from->address)->uses;
    for (; use; use = use->next)
      if (!irv_symbol_is(irv_call_callee(irv_as_inst(use->user))->name, IRV_KEEP_INTRINSIC))
        return true;
    return false;
  }
  return from->shape.sort == IRV_SORT_RECORD || irv_symbol_starts_with(from->shape.name, "llvm.");
}

static void make_rigid(irv_entities *work, irv_entity *entity) {
  if (!entity || entity->rigid) return;
  entity->rigid = true;
  if (entity->shape.sort == IRV_SORT_METADATA || entity->shape.uniqued) IRV_PUSH(*work, entity);
}

static void find_rigid(irv_shadow *model) {
  for (size_t i = 0; i < model->all.count; i++) {
    irv_entity *entity = model->all.items[i];
    if (entity->shape.sort == IRV_SORT_METADATA) {
      if (entity->shape.detail != IRV_NODE_TUPLE) make_rigid(&model->work, entity);
      continue;
    }
    for (size_t k = 0; k < entity->edges.count; k++)
      if (is_rigid_edge(entity, entity->edges.items[k]))
        make_rigid(&model->work, entity->edges.items[k].to);
  }
  while (model->work.count) {
    const irv_entity *entity = IRV_POP(model->work);
    for (size_t k = 0; k < entity->edges.count; k++)
      make_rigid(&model->work, entity->edges.items[k].to);
  }
}

bool irv_state_check(irv_stress_state *s, bool guest_is_valid) {
  irv_object roots[IRV_ROOT_TRACKED + IRV_STATE_TRACKED] = {{s->module, IRV_SORT_MODULE},
                                                            {s->guest, IRV_SORT_MODULE}};
  for (size_t i = 0; i < IRV_STATE_TRACKED; i++)
    roots[IRV_ROOT_TRACKED + i] = (irv_object){s->tracked[i].md, IRV_SORT_METADATA};
  return !s->session->failed && invariants_hold(s, s->module, IRV_CHECK_ALL) &&
         (!s->guest ||
          invariants_hold(s, s->guest, guest_is_valid ? IRV_CHECK_DEFAULT : IRV_CHECK_LINKS)) &&
         irv_shadow_compare(&s->model, roots);
}

typedef IRV_VEC(irv_md_node *) node_list;

static void list_garbage(const irv_stress_state *s, const irv_table *table, node_list *garbage) {
  for (uint32_t slot = 0; slot < table->capacity; slot++)
    if (table->items[slot] && !irv_state_entity(s, table->items[slot]))
      IRV_PUSH(*garbage, table->items[slot]);
}

// Erases the nodes that nothing reaches, but cycles of uniqued ones. They would slow each check.
static void sweep(const irv_stress_state *s) {
  node_list garbage = {0};
  list_garbage(s, &s->context->other_nodes, &garbage);
  for (size_t i = 0; i < garbage.count; i++)
    for (uint32_t k = 0; k < garbage.items[i]->num_operands; k++)
      irv_node_set_operand(garbage.items[i], k, NULL);
  list_garbage(s, &s->context->nodes, &garbage);
  for (size_t before = 0; before != garbage.count;) {
    before = garbage.count;
    for (size_t i = garbage.count; i--;) {
      if (garbage.items[i]->md.uses) continue;
      irv_node_erase(garbage.items[i]);
      garbage.items[i] = IRV_LAST(garbage);
      garbage.count--;
    }
  }
  IRV_VEC_FREE(garbage);
}

void irv_state_verify(void *state) {
  irv_stress_state *s = state;
  if (!irv_state_check(s, true)) return;
  find_rigid(&s->model);
  size_t nodes = 0;
  for (size_t i = 0; i < s->model.all.count; i++)
    nodes += irv_entity_is_md(s->model.all.items[i], IRV_MD_NODE);
  if (s->context->nodes.count + s->context->other_nodes.count > nodes + TOLERATED_GARBAGE) sweep(s);
  if (s->mirror) irv_mirror_compare(s);
}

irv_entity *irv_state_as_md(irv_stress_state *s, irv_entity *entity) {
  if (!entity || entity->shape.sort != IRV_SORT_VALUE) return entity;
  return irv_bound(irv_shadow_handle(&s->model, entity), irv_md_handle_get(entity->address));
}

irv_entity *irv_state_list(irv_stress_state *s, uint32_t choice) {
  const irv_symbol *name = irv_intern_text(s->context, choice % 2 ? "stress.odd" : "stress.even");
  irv_entity *module = irv_state_entity(s, s->module);
  for (size_t i = 0; i < module->edges.count; i++) {
    const irv_edge edge = module->edges.items[i];
    if (edge.label == IRV_EDGE_NAMED_MD && edge.to->shape.name == name)
      return irv_bound(edge.to, irv_named_md_get(s->module, name));
  }
  irv_entity *list =
      irv_shadow_add(&s->model, (irv_shape){.name = name, .sort = IRV_SORT_NAMED_MD});
  irv_entity_append(module, IRV_EDGE_NAMED_MD, list);
  return irv_bound(list, irv_named_md_get(s->module, name));
}

static irv_entity *new_variable(irv_stress_state *s, irv_entity *initialiser, uint32_t choice) {
  irv_global *global =
      irv_global_create(s->module, IRV_VALUE_VARIABLE, NULL, initialiser->shape.type, 0);
  irv_entity *variable = irv_shadow_import(&s->model, IRV_SORT_VALUE, global);
  irv_entity_append(irv_state_entity(s, s->module), IRV_EDGE_VARIABLE, variable);
  irv_state_name(s, variable, choice);
  variable->edges.items[0].to = initialiser;
  irv_set_operand(&global->value, 0, initialiser->address);
  return variable;
}

// LLVM's C API has no tracked references.
void irv_state_hold(irv_stress_state *s, irv_entity *entity, uint32_t choice) {
  s->made = entity;
  if (choice % 2 && !s->mirror) {
    irv_entity *md = irv_state_as_md(s, entity);
    const size_t slot = choice / 2 % IRV_STATE_TRACKED;
    s->model.root.edges.items[IRV_ROOT_TRACKED + slot].to = md;
    irv_md_track(&s->tracked[slot], md->address);
  } else if (entity->shape.sort == IRV_SORT_VALUE) {
    s->holder = new_variable(s, entity, choice / 2);
  } else {
    s->holder = irv_state_list(s, choice / 2);
    irv_entity_append(s->holder, IRV_EDGE_OPERAND, entity);
    irv_named_md_append(s->holder->address, entity->address);
  }
}

void irv_state_name(irv_stress_state *s, irv_entity *entity, uint32_t choice) {
  static const char *const names[] = {NULL, "a", "b", "a1", "a.1", "two words"};
  irv_value *value = entity->address;
  const char *text = irv_type_is_void(value->type) ? NULL : names[choice % IRV_COUNT_OF(names)];
  const irv_symbol *name = text ? irv_intern_text(s->context, text) : NULL;
  const irv_function *function = irv_value_function(value);
  const irv_value *holder =
      function ? irv_function_find(function, name) : (irv_value *)irv_module_find(s->module, name);
  entity->shape.name = name;
  entity->renamed = holder && holder != value;
  irv_value_set_name(value, name);
}
