#include "generator/engine/meta.h"

#include "generator/engine/constants.h"
#include "generator/engine/globals.h"
#include "generator/engine/types.h"
#include "ir/core/attachment.h"
#include "ir/core/named_md.h"

enum { MAX_NODES = 8, MAX_OPERANDS = 4, MAX_NAMED = 12, NUM_KINDS = 3 };

// The metadata and the globals of one case. Few nodes over few leaves make for much sharing.
typedef struct graph {
  irv_gen *g;
  irv_md_use nodes[MAX_NODES]; // tracked, since closing a cycle can merge them
  size_t num_nodes;
  irv_value *named[MAX_NAMED]; // constants for metadata and initialisers to name
  size_t num_named;
  irv_md_kind kinds[NUM_KINDS];
} graph;

static void add_named(graph *m, irv_value *constant) {
  if (m->num_named < MAX_NAMED) m->named[m->num_named++] = constant;
}

static irv_value *some_constant(graph *m) { return m->named[irv_gen_below(m->g, m->num_named)]; }

static irv_md_node *some_node(graph *m) {
  return irv_as_node(m->nodes[irv_gen_below(m->g, m->num_nodes)].md);
}

static irv_global *add_variable(irv_gen *g, const char *stem, irv_value *initialiser) {
  irv_global *variable = irv_global_create(g->module, IRV_VALUE_VARIABLE, irv_gen_own_name(g, stem),
                                           initialiser->type, 0);
  irv_set_operand(&variable->value, 0, initialiser);
  return variable;
}

static void add_alias(graph *m) {
  irv_gen *g = m->g;
  irv_global *target =
      add_variable(g, "g", irv_const_null(irv_type_array(irv_gen_index_type(g), 2)));
  irv_value *aliasee = &target->value;
  add_named(m, aliasee);
  for (unsigned links = 1 + irv_gen_below(g, 2); links; links--) {
    irv_global *alias = irv_global_create(g->module, IRV_VALUE_ALIAS, irv_gen_own_name(g, "a"),
                                          irv_type_int(g->context, 8), 0);
    if (irv_gen_percent(g, 40)) aliasee = irv_gen_constant_offset(g, aliasee, 2);
    irv_set_operand(&alias->value, 0, aliasee);
    if (irv_gen_percent(g, 30)) alias->props.linkage = IRV_LINKAGE_INTERNAL;
    add_named(m, aliasee = &alias->value);
  }
}

// Adds a table of addresses, which may hold its own.
static void add_table(graph *m) {
  irv_gen *g = m->g;
  const irv_type *pair = irv_type_array(g->pointer_type, 2);
  const irv_type *fields[] = {pair, irv_gen_index_type(g), g->pointer_type};
  const irv_type *type = irv_type_struct(g->context, fields, 3, false);
  irv_global *table = add_variable(g, "table", irv_const_null(type));
  add_named(m, &table->value);
  irv_value *addresses[2], *members[3];
  addresses[0] = some_constant(m);
  addresses[1] = some_constant(m);
  members[0] = irv_const_aggregate(pair, addresses);
  members[1] = irv_gen_expression(g, fields[1]);
  members[2] = irv_gen_expression(g, fields[2]);
  irv_set_operand(&table->value, 0, irv_const_aggregate(type, members));
  table->props.is_constant = irv_gen_percent(g, 50);
  if (irv_gen_percent(g, 25)) table->props.section = irv_intern_text(g->context, ".tables");
  if (irv_gen_percent(g, 25)) {
    table->props.linkage = IRV_LINKAGE_WEAK_ODR;
    table->props.comdat = irv_comdat_get(g->module, table->value.name);
  }
}

static irv_md *some_operand(graph *m) {
  static const struct {
    const char *bytes;
    size_t size;
  } texts[] = {{"a", 1}, {"b", 1}, {"", 0}, {"x\0\"\xff\n", 5}};
  irv_gen *g = m->g;
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 35 && m->num_nodes) return irv_node_md(some_node(m));
  if (roll < 65) return irv_md_handle_get(some_constant(m));
  if (roll < 72) return irv_md_handle_get(irv_gen_expression(g, g->pointer_type));
  if (roll < 80) return irv_md_handle_get(irv_const_uint(irv_gen_index_type(g), roll % 2));
  if (roll < 86) return NULL;
  const size_t i = irv_gen_below(g, IRV_COUNT_OF(texts));
  return irv_md_string_get(g->context, texts[i].bytes, texts[i].size);
}

static void add_nodes(graph *m) {
  irv_gen *g = m->g;
  const size_t count = 3 + irv_gen_below(g, MAX_NODES - 2);
  while (m->num_nodes < count) {
    // The first operand is the case's own, so that no node is shared with another case and then
    // changed.
    irv_md *operands[MAX_OPERANDS] = {irv_md_handle_get(some_constant(m))};
    const size_t length = 1 + irv_gen_below(g, MAX_OPERANDS);
    for (size_t i = 1; i < length; i++) operands[i] = some_operand(m);
    irv_md_node *node = irv_node_get(g->context, &(irv_node_spec){IRV_NODE_TUPLE, operands, length},
                                     irv_gen_percent(g, 25) ? IRV_DISTINCT : IRV_UNIQUED);
    irv_md_track(&m->nodes[m->num_nodes++], irv_node_md(node));
  }
  // An edge to any node, an earlier or a later one, may close a cycle.
  for (unsigned edges = irv_gen_below(g, 4); edges; edges--) {
    irv_md_node *from = some_node(m);
    irv_md_node *to = some_node(m);
    if (from->num_operands > 1) irv_node_set_operand(from, from->num_operands - 1, irv_node_md(to));
  }
}

static void attach_somehow(graph *m, irv_value *owner, unsigned percent) {
  while (irv_gen_percent(m->g, percent)) {
    const irv_md_kind kind = IRV_GEN_PICK(m->g, m->kinds);
    irv_attachment_set(owner, kind, some_node(m));
  }
}

static void add_branch_weights(irv_gen *g, irv_inst *branch) {
  const uint32_t count = irv_inst_num_successors(branch);
  irv_md *operands[8] = {irv_md_string_get(g->context, "branch_weights", strlen("branch_weights"))};
  if (count < 2 || count >= IRV_COUNT_OF(operands) || irv_gen_percent(g, 50)) return;
  for (uint32_t i = 1; i <= count; i++)
    operands[i] =
        irv_md_handle_get(irv_const_uint(irv_type_int(g->context, 32), 1U << irv_gen_below(g, 12)));
  irv_attachment_set(&branch->value, IRV_KIND_PROF,
                     irv_node_tuple(g->context, operands, count + 1));
}

static void decorate_function(graph *m, irv_function *function, bool debug_info) {
  attach_somehow(m, irv_function_value(function), 40);
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) attach_somehow(m, &inst->value, 25);
    add_branch_weights(m->g, block->last);
  }
  if (debug_info) irv_gen_add_debug_info(m->g, function);
}

void irv_gen_add_metadata(irv_gen *g, irv_function *first) {
  static const char *const kinds[NUM_KINDS] = {"note", "origin", "my.kind-2"};
  graph m = {g};
  for (size_t i = 0; i < NUM_KINDS; i++)
    m.kinds[i] = irv_md_kind_intern(g->context, irv_intern_text(g->context, kinds[i]));
  for (irv_function *f = first; f; f = (irv_function *)f->global.next)
    if (f->first && !irv_global_is_local(&f->global)) add_named(&m, irv_function_value(f));
  for (uint32_t i = 0; i < g->num_globals; i++) add_named(&m, g->globals[i].value);
  if (irv_gen_percent(g, 70)) add_alias(&m);
  for (unsigned tables = irv_gen_below(g, 3); tables; tables--) add_table(&m);
  add_nodes(&m);
  const bool debug_info = irv_gen_percent(g, 80);
  for (irv_function *f = first; f; f = (irv_function *)f->global.next)
    if (f->first) decorate_function(&m, f, debug_info);
  for (size_t i = 0; i < m.num_named; i++) {
    if (m.named[i]->kind != IRV_VALUE_VARIABLE) continue;
    irv_global *variable = irv_as_global(m.named[i]);
    attach_somehow(&m, m.named[i], 40);
    if (debug_info && irv_global_target(variable) && irv_gen_percent(g, 50))
      irv_gen_describe_global(g, variable);
  }
  irv_named_md *list = irv_named_md_get(g->module, irv_gen_own_name(g, "list"));
  for (unsigned count = 1 + irv_gen_below(g, 3); count; count--)
    irv_named_md_append(list, some_node(&m));
  for (size_t i = 0; i < m.num_nodes; i++) irv_md_track(&m.nodes[i], NULL);
}
