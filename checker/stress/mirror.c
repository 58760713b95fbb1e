// Comparing the module with its copy in LLVM. docs/stress.md lists the differences by design.
#include "checker/stress/mirror.h"

#include "ir/text/parse.h"
#include "ir/text/print.h"

// Reads text into a new context of LLVM, whose kinds have irvet's order. Returns NULL, or LLVM's
// complaint.
static char *load(irv_mirror *m, const irv_context *kinds, const char *text) {
  const irv_llvm *api = m->api;
  m->context = api->ContextCreate();
  m->module = NULL;
  for (size_t kind = IRV_NUM_FIXED_KINDS; kinds && kind < irv_md_kind_count(kinds); kind++) {
    const irv_symbol *name = irv_md_kind_name(kinds, (irv_md_kind)kind);
    api->GetMDKindIDInContext(m->context, name->data, name->size);
  }
  char *complaint = NULL;
  api->ParseIRInContext(m->context,
                        api->CreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "stress"),
                        &m->module, &complaint);
  return complaint;
}

static void unload(const irv_mirror *m) {
  if (m->module) m->api->DisposeModule(m->module);
  m->api->ContextDispose(m->context);
}

// Appends a module's text without empty lines and comments, whose lists of predecessors are in the
// order of uses.
static void add_essence(irv_buffer *out, const char *text) {
  while (*text) {
    const size_t whole = strcspn(text, "\n");
    const char *comment = *text == ';'           ? text
                          : strchr(" !@", *text) ? NULL
                                                 : memmem(text, whole, "; preds", 7);
    size_t size = comment ? (size_t)(comment - text) : whole;
    while (size && text[size - 1] == ' ') size--;
    irv_buffer_add(out, text, size);
    if (size) irv_buffer_putc(out, '\n');
    text += whole + (text[whole] != '\0');
  }
}

static void print(const irv_mirror *m, irv_buffer *out) {
  char *text = m->api->PrintModuleToString(m->module);
  out->size = 0;
  add_essence(out, text);
  m->api->DisposeMessage(text);
}

void irv_mirror_normalise(const irv_llvm *llvm, irv_buffer *text) {
  irv_mirror m = {llvm};
  char *complaint = load(&m, NULL, irv_buffer_text(text));
  // The complaint comes again when the episode starts, and is reported then.
  if (complaint)
    llvm->DisposeMessage(complaint);
  else
    print(&m, text);
  unload(&m);
}

static bool load_or_fail(irv_stress_state *s, irv_mirror *m, const char *text) {
  char *complaint = load(m, s->context, text);
  if (!complaint) return true;
  irv_stress_fail(s->session, "llvm-refuses", "%.*s", (int)strcspn(complaint, "\n"), complaint);
  m->api->DisposeMessage(complaint);
  unload(m);
  return false;
}

irv_mirror *irv_mirror_create(irv_stress_state *s, const char *text) {
  irv_mirror m = {s->session->llvm};
  return load_or_fail(s, &m, text) ? memcpy(IRV_NEW(irv_mirror), &m, sizeof m) : NULL;
}

void irv_mirror_destroy(irv_mirror *mirror) {
  if (mirror) unload(mirror);
  free(mirror);
}

static void fail_at_first_difference(irv_stress_state *s, const char *ours, const char *theirs) {
  size_t line = 0;
  for (size_t i = 0; ours[i] && ours[i] == theirs[i]; i++)
    if (ours[i] == '\n') line = i + 1;
  irv_stress_fail(s->session, "llvm-text", "irvet has `%.*s` where LLVM has `%.*s`",
                  (int)strcspn(ours + line, "\n"), ours + line, (int)strcspn(theirs + line, "\n"),
                  theirs + line);
}

// Says whether two texts differ only in which nodes are shared or distinct, and in undef for poison
// in metadata before release 22.
static bool alike_by_design(irv_stress_state *s, irv_buffer *ours, irv_buffer *theirs) {
  irv_context *context = irv_context_create();
  irv_diagnostic diagnostic;
  irv_buffer why = {0};
  const irv_module *a = irv_parse(context, ours->data, ours->size, NULL, &diagnostic);
  const irv_module *b = irv_parse(context, theirs->data, theirs->size, NULL, &diagnostic);
  const unsigned leniency =
      IRV_ALLOWING_DISTINCT |
      (s->session->llvm->release < IRV_SINCE_POISON_IN_METADATA ? IRV_IGNORING_UNDEF_IN_METADATA
                                                                : 0);
  const bool alike = a && b && irv_view_alike(a, b, leniency, &why);
  if (!alike)
    irv_stress_fail(s->session, "llvm-text", "irvet and LLVM differ: %s",
                    a && b ? irv_buffer_text(&why) : diagnostic.message);
  irv_buffer_free(&why);
  irv_context_destroy(context);
  return alike;
}

// Says whether LLVM's text, once irvet has read and printed it, is irvet's own.
static bool same_in_our_spelling(const irv_stress_state *s, const irv_buffer *ours,
                                 const irv_buffer *theirs) {
  irv_context *context = irv_context_create();
  for (size_t kind = IRV_NUM_FIXED_KINDS; kind < irv_md_kind_count(s->context); kind++)
    irv_md_kind_intern(
        context, irv_intern_text(context, irv_md_kind_name(s->context, (irv_md_kind)kind)->data));
  irv_diagnostic diagnostic;
  irv_buffer text = {0};
  const irv_module *module = irv_parse(context, theirs->data, theirs->size, NULL, &diagnostic);
  const bool same = module && irv_print_module(&text, module, s->session->llvm->release, NULL) &&
                    text.size == ours->size && !memcmp(text.data, ours->data, text.size);
  irv_buffer_free(&text);
  irv_context_destroy(context);
  return same;
}

// The two number metadata differently, so one must read and print the other's text. irvet does so
// much faster; where that shows a difference, LLVM has the last word.
// After a difference by design, that copy becomes the mirror.
static bool same_text(irv_stress_state *s, irv_buffer *ours, irv_buffer *theirs) {
  irv_mirror *m = s->mirror;
  uint64_t *events = s->session->events;
  const uint64_t hazards = s->model.rebuilt + events[IRV_EVENT_NAMED_VALUE_DIES];
  const bool may_differ = hazards != m->hazards;
  m->hazards = hazards;
  if (same_in_our_spelling(s, ours, theirs)) return true;
  irv_mirror fresh = *m;
  if (!load_or_fail(s, &fresh, irv_buffer_text(ours))) return false;
  print(&fresh, ours);
  bool same = !strcmp(irv_buffer_text(ours), irv_buffer_text(theirs));
  if (!same && !may_differ) fail_at_first_difference(s, ours->data, theirs->data);
  if (!same && may_differ && (same = alike_by_design(s, ours, theirs))) {
    events[IRV_EVENT_ALLOWED_DIFFERENCE]++;
    const irv_mirror stale = *m;
    *m = fresh;
    fresh = stale;
  }
  unload(&fresh);
  return same;
}

static void pair_up(irv_stress_state *s, irv_entity *entity, irv_ref counterpart) {
  if (!entity || !counterpart || entity->counterpart) return;
  if (irv_mirror_collapses(entity) && !(entity->shape.uniqued && entity->edges.items[0].to)) return;
  entity->counterpart = counterpart;
  IRV_PUSH(s->model.work, entity);
}

// Binds the edges with one label to a list of LLVM's. Records have no counterparts.
static void bind_list(irv_stress_state *s, const irv_entity *owner, uint32_t label,
                      irv_ref counterpart, irv_ref (*next)(irv_ref)) {
  for (size_t i = 0; i < owner->edges.count && counterpart; i++) {
    const irv_edge edge = owner->edges.items[i];
    if (edge.label != label || edge.to->shape.sort == IRV_SORT_RECORD) continue;
    pair_up(s, edge.to, counterpart);
    counterpart = next(counterpart);
  }
}

static void bind_named(irv_stress_state *s, const irv_entity *list) {
  const irv_mirror *m = s->mirror;
  const char *name = list->shape.name->data;
  const unsigned count = m->api->GetNamedMetadataNumOperands(m->module, name);
  irv_ref *counterparts = IRV_NEW_ARRAY(irv_ref, count);
  m->api->GetNamedMetadataOperands(m->module, name, counterparts);
  for (size_t i = 0; i < IRV_MIN(count, list->edges.count); i++)
    pair_up(s, list->edges.items[i].to, counterparts[i]);
  free(counterparts);
}

static void bind_module(irv_stress_state *s, const irv_entity *module) {
  const irv_llvm *api = s->mirror->api;
  irv_ref counterpart = module->counterpart;
  bind_list(s, module, IRV_EDGE_VARIABLE, api->GetFirstGlobal(counterpart), api->GetNextGlobal);
  bind_list(s, module, IRV_EDGE_ALIAS, api->GetFirstGlobalAlias(counterpart),
            api->GetNextGlobalAlias);
  bind_list(s, module, IRV_EDGE_IFUNC, api->GetFirstGlobalIFunc(counterpart),
            api->GetNextGlobalIFunc);
  bind_list(s, module, IRV_EDGE_FUNCTION, api->GetFirstFunction(counterpart), api->GetNextFunction);
  for (size_t i = 0; i < module->edges.count; i++)
    if (module->edges.items[i].label == IRV_EDGE_NAMED_MD) bind_named(s, module->edges.items[i].to);
}

static unsigned kind_in_llvm(const irv_stress_state *s, uint32_t label) {
  const irv_symbol *name = irv_md_kind_name(s->context, label - IRV_EDGE_ATTACHMENT);
  return s->mirror->api->GetMDKindIDInContext(s->mirror->context, name->data, name->size);
}

// LLVM lays out some instructions in another way, but agrees on where their constants are, save for
// a phi's. A switch's cases and a shuffle's mask are no operands there.
static void bind_operands(irv_stress_state *s, const irv_entity *user) {
  const irv_llvm *api = s->mirror->api;
  const bool is_inst = irv_entity_is_value(user, IRV_VALUE_INST);
  const uint32_t step = is_inst && user->shape.detail == IRV_OP_PHI ? 2 : 1;
  uint32_t count = (uint32_t)api->GetNumOperands(user->counterpart) * step;
  if (is_inst && user->shape.detail == IRV_OP_SWITCH) count = 1;
  for (uint32_t i = 0; i < user->edges.count; i++) {
    const irv_edge edge = user->edges.items[i];
    if (edge.label >= IRV_EDGE_ATTACHMENT && is_inst)
      pair_up(s, edge.to, api->GetMetadata(user->counterpart, kind_in_llvm(s, edge.label)));
    else if (edge.label == IRV_EDGE_OPERAND && i < count && edge.to && edge.to->shape.uniqued)
      pair_up(s, edge.to, api->GetOperand(user->counterpart, i / step));
  }
}

static void bind_all(irv_stress_state *s) {
  const irv_llvm *api = s->mirror->api;
  irv_entities *work = &s->model.work;
  for (size_t i = 0; i < s->model.all.count; i++) s->model.all.items[i]->counterpart = NULL;
  pair_up(s, irv_state_entity(s, s->module), s->mirror->module);
  for (size_t next = 0; next < work->count; next++) {
    const irv_entity *entity = work->items[next];
    irv_ref counterpart = entity->counterpart;
    if (entity->shape.sort == IRV_SORT_MODULE) {
      bind_module(s, entity);
    } else if (irv_entity_is_value(entity, IRV_VALUE_FUNCTION)) {
      bind_list(s, entity, IRV_EDGE_ARGUMENT, api->GetFirstParam(counterpart), api->GetNextParam);
      bind_list(s, entity, IRV_EDGE_PART, api->GetFirstBasicBlock(counterpart),
                api->GetNextBasicBlock);
    } else if (irv_entity_is_value(entity, IRV_VALUE_BLOCK)) {
      bind_list(s, entity, IRV_EDGE_PART, api->GetFirstInstruction(counterpart),
                api->GetNextInstruction);
    } else if (irv_entity_is_md(entity, IRV_MD_HANDLE)) {
      // The C API gives the constant itself for such an operand.
      irv_entity *value = entity->edges.items[0].to;
      if (value->shape.uniqued && api->IsConstant(counterpart)) pair_up(s, value, counterpart);
    } else if (irv_entity_is_node(entity, IRV_NODE_TUPLE) ||
               (entity->shape.sort == IRV_SORT_VALUE && entity->edges.count &&
                entity->shape.kind != IRV_VALUE_METADATA)) {
      bind_operands(s, entity);
    }
  }
  work->count = 0;
}

// Counts the uses by instructions and globals, through any constants. Dead constants add none.
static size_t uses_in_llvm(const irv_llvm *api, irv_ref value) {
  size_t count = 0;
  for (irv_ref use = api->GetFirstUse(value); use; use = api->GetNextUse(use)) {
    irv_ref user = api->GetUser(use);
    count += api->IsAInstruction(user) || api->IsAGlobalValue(user) ? 1 : uses_in_llvm(api, user);
  }
  return count;
}

// A phi's incoming block is no use in LLVM.
static size_t uses_in_irvet(const irv_value *value) {
  size_t count = 0;
  IRV_FOR_EACH_USE (use, value)
    count += irv_is_uniqued(use->user) ? uses_in_irvet(use->user)
                                       : !irv_as_block(value) || irv_use_predecessor(use);
  return count;
}

static void compare_uses(irv_stress_state *s) {
  for (size_t i = 0; i < s->model.all.count; i++) {
    const irv_entity *entity = s->model.all.items[i];
    if (!entity->counterpart || entity->shape.sort != IRV_SORT_VALUE ||
        !(irv_is_local(entity->address) || irv_is_global(entity->address)))
      continue;
    const size_t ours = uses_in_irvet(entity->address);
    const size_t theirs = uses_in_llvm(s->mirror->api, entity->counterpart);
    if (ours == theirs) continue;
    irv_buffer text = {0};
    irv_print_operand(&text, entity->address);
    irv_stress_fail(s->session, "llvm-uses", "%s has %zu uses in irvet and %zu in LLVM",
                    irv_buffer_text(&text), ours, theirs);
    irv_buffer_free(&text);
  }
}

void irv_mirror_compare(irv_stress_state *s) {

  irv_buffer ours = {0};
  irv_buffer theirs = {0};
  irv_diagnostic diagnostic;
  if (irv_print_module(&ours, s->module, s->session->llvm->release, &diagnostic)) {
    print(s->mirror, &theirs);
    if (same_text(s, &ours, &theirs)) {
      bind_all(s);
      compare_uses(s);
    }
  } else {
    irv_stress_fail(s->session, "reparse", "%s", diagnostic.message);
  }

  irv_buffer_free(&ours);
  irv_buffer_free(&theirs);
}
