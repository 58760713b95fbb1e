#include "generator/engine/branches.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"

enum { MAX_NODES = 7, MAX_EDGES = 5, MAX_PHIS = 2, MAX_DEPTH = 3, MAX_EXPORTS = 8 };

// A block of a region, or the blocks that it grows into. Edges lead only to later nodes.
typedef struct node {
  uint8_t successors[MAX_EDGES];
  uint8_t num_successors;
  uint8_t dominators; // a bit for each other node that dominates it
  bool reached;
  irv_block *first;
  irv_block *last;
  irv_value *results[MAX_PHIS];      // what it hands to its successors' phis
  irv_gen_slot exports[MAX_EXPORTS]; // what the nodes that it dominates may use
  size_t num_exports;
} node;

typedef struct region {
  node nodes[MAX_NODES];
  uint32_t count;
  const irv_type *types[MAX_PHIS];
  uint32_t num_phis;
  size_t outer_scope;
  irv_value *tested; // what the first branch depends on, and so what a pass knows of in the arms
} region;

static void add_edge(region *r, uint32_t from, uint32_t to) {
  node *source = &r->nodes[from];
  source->successors[source->num_successors++] = (uint8_t)to;
}

// A branch or a switch whose arms all lead to the end, as may some of its own edges.
static void plan_fan(irv_gen *g, region *r, uint32_t arms, uint32_t edges) {
  r->count = arms + 2;
  const uint32_t turn = irv_gen_below(g, edges);
  for (uint32_t i = 0; i < edges; i++) {
    const uint32_t target = (i + turn) % edges;
    add_edge(r, 0, 1 + (target <= arms ? target : irv_gen_below(g, arms + 1)));
  }
  for (uint32_t arm = 1; arm <= arms; arm++) add_edge(r, arm, arms + 1);
}

static void plan_tangle(irv_gen *g, region *r, unsigned fuel) {
  r->count = 4 + irv_gen_below(g, IRV_MIN(fuel / 2, MAX_NODES - 4) + 1);
  for (uint32_t from = 0; from + 1 < r->count; from++) {
    const uint32_t later = r->count - 1 - from;
    const unsigned roll = irv_gen_below(g, 100);
    uint32_t edges = later == 1 ? 1 : roll < 12 ? 3 : roll < 70 || !from ? 2 : 1;
    bool entered = !from;
    for (uint32_t i = 0; i < from; i++)
      entered |= memchr(r->nodes[i].successors, (int)from + 1, r->nodes[i].num_successors) != NULL;
    // Now and then the next node is left with no way in.
    const bool skips = from && later > 1 && irv_gen_percent(g, entered ? 60 : 8);
    const uint32_t first = from + 1 + (skips ? 1 + irv_gen_below(g, later - 1) : 0);
    add_edge(r, from, first);
    while (--edges) {
      const uint32_t to = from + 1 + irv_gen_below(g, later);
      add_edge(r, from, to != first ? to : first + 1 < r->count ? first + 1 : from + 1);
    }
  }
}

static void find_dominators(region *r) {
  r->nodes[0].reached = true;
  for (uint32_t from = 0; from < r->count; from++) {
    const node *source = &r->nodes[from];
    for (uint32_t i = 0; source->reached && i < source->num_successors; i++) {
      node *target = &r->nodes[source->successors[i]];
      const uint8_t through = (uint8_t)(source->dominators | 1U << from);
      target->dominators = target->reached ? target->dominators & through : through;
      target->reached = true;
    }
  }
}

static void plan(irv_gen *g, region *r, unsigned fuel) {
  const unsigned roll = irv_gen_below(g, 100);
  if (irv_gen_maybe(g, IRV_GEN_TANGLES, 50)) {
    plan_tangle(g, r, fuel);
  } else if (roll < 72) {
    plan_fan(g, r, roll < 34 ? 1 : 2, 2);
  } else {
    const uint32_t arms = 1 + irv_gen_below(g, MAX_EDGES - 1);
    plan_fan(g, r, arms, IRV_MIN(IRV_MAX(arms + roll % 3, 3), MAX_EDGES));
  }
  find_dominators(r);
}

static uint32_t count_edges(const region *r, uint32_t from, uint32_t to) {
  uint32_t edges = 0;
  for (uint32_t i = 0; i < r->nodes[from].num_successors; i++)
    edges += r->nodes[from].successors[i] == to;
  return edges;
}

static uint32_t count_predecessors(const region *r, uint32_t to) {
  uint32_t count = 0;
  for (uint32_t from = 0; from < to; from++) count += count_edges(r, from, to) > 0;
  return count;
}

static bool has_phis(const region *r, uint32_t index) {
  return index + 1 == r->count || count_predecessors(r, index) > 1;
}

// Enters a node, with its dominators' values in scope, and stores its phis if it has any.
static void enter(irv_gen *g, const region *r, uint32_t index, irv_value *phis[MAX_PHIS]) {
  const node *here = &r->nodes[index];
  irv_gen_enter(g, here->first);
  g->body.scope.count = r->outer_scope;
  for (uint32_t i = 1; i < index; i++)
    for (size_t j = 0; here->dominators >> i & 1 && j < r->nodes[i].num_exports; j++)
      IRV_PUSH(g->body.scope, r->nodes[i].exports[j]);
  for (uint32_t p = 0; p < r->num_phis && has_phis(r, index); p++) {
    phis[p] = irv_gen_keep(g, irv_build_phi(g->body.at, r->types[p]));
    irv_inst *phi = irv_as_inst(phis[p]);
    if (irv_gen_percent(g, 40)) phi->op.flags = irv_gen_flags(g, IRV_OP_PHI, r->types[p]);
    for (uint32_t from = 0; from < index; from++)
      for (uint32_t edges = count_edges(r, from, index); edges; edges--)
        irv_phi_add(phi, r->nodes[from].results[p], r->nodes[from].last);
  }
}

static void emit_switch(irv_gen *g, irv_block *const *targets, uint32_t count, unsigned fuel) {
  const irv_type *type = irv_gen_int_type(g);
  if (type->bits < 3) type = irv_type_int(g->context, 3);
  irv_value *value = irv_gen_definite(g, type, fuel);
  irv_inst *inst = irv_as_inst(irv_gen_keep(g, irv_build_switch(g->body.at, value, targets[0])));
  // Cases are mostly evenly spaced, which lets a pass make a table or a range test of them.
  irv_value *model = irv_gen_percent(g, 50) ? irv_const_null(type) : irv_gen_divisor(g, type);
  irv_gen_bits next = irv_gen_bits_of(model);
  const unsigned step = irv_gen_percent(g, 65) ? 1 : 2 + irv_gen_below(g, 3);
  const bool scattered = irv_gen_percent(g, 25);
  while (irv_switch_count(inst) + 1 < count) {
    irv_value *constant = scattered ? irv_gen_divisor(g, type) : irv_gen_exactly(type, next);
    bool taken = false;
    for (uint32_t i = 0; i < irv_switch_count(inst); i++)
      taken |= irv_switch_value(inst, i) == constant;
    next += taken ? 1 : step;
    if (!taken)
      irv_switch_add(inst, irv_gen_remember(g, constant), targets[irv_switch_count(inst) + 1]);
  }
}

static void terminate(irv_gen *g, region *r, node *here, unsigned fuel) {
  irv_block *targets[MAX_EDGES] = {0};
  for (uint32_t i = 0; i < here->num_successors; i++)
    targets[i] = r->nodes[here->successors[i]].first;
  if (here->num_successors == 1) {
    irv_gen_keep(g, irv_build_br(g->body.at, targets[0]));
  } else if (here->num_successors == 2) {
    irv_value *condition = irv_gen_condition(g, fuel);
    const bool swap = irv_gen_percent(g, 50);
    irv_gen_keep(g, irv_build_cond_br(g->body.at, condition, targets[swap], targets[!swap]));
  } else {
    emit_switch(g, targets, here->num_successors, fuel);
  }
  here->last = g->body.at.block;
}

// Fills an arm with the variant of the arm before it, if both are plain ones of the same branch.
static bool variant_arm(irv_gen *g, region *r, uint32_t index) {
  node *here = &r->nodes[index];
  const node *model = here - 1;
  if (index < 2 || model->first != model->last || model->dominators != here->dominators ||
      has_phis(r, index) || !irv_gen_maybe(g, IRV_GEN_VARIANTS, 45))
    return false;
  for (uint32_t p = 0; p < r->num_phis; p++)
    if (!(here->results[p] = model->results[p])) return false;
  return irv_gen_variant_block(g, model->first, here->results, r->num_phis);
}

static void note_test(irv_gen *g, region *r) {
  r->tested = irv_inst_operand(r->nodes[0].last->last, 0);
  const irv_inst *compare = irv_as_inst(r->tested);
  if (compare && irv_opcodes[compare->op.code].form == IRV_FORM_COMPARE)
    r->tested = irv_inst_operand(compare, 0);
  for (unsigned i = 0; i < 2 && !irv_gen_is_constant(r->tested); i++)
    IRV_PUSH(g->body.scope, (irv_gen_slot){r->tested});
  r->outer_scope = g->body.scope.count;
}

// Returns what a node hands on to phi number `p`, with no new instruction.
static irv_value *handed_on(irv_gen *g, const region *r, uint32_t p, irv_value *own_phi) {
  if (own_phi && irv_gen_percent(g, 70)) return own_phi;
  if (r->tested && r->tested->type == r->types[p] && irv_gen_percent(g, 25)) return r->tested;
  return irv_gen_operand(g, r->types[p], 0, 60);
}

static void fill(irv_gen *g, region *r, uint32_t index, unsigned fuel) {
  node *here = &r->nodes[index];
  irv_value *phis[MAX_PHIS] = {0};
  size_t own = r->outer_scope;
  if (index) {
    enter(g, r, index, phis);
    own = g->body.scope.count - (phis[0] ? r->num_phis : 0);
  }
  const unsigned test_fuel = here->num_successors > 1 ? (index ? IRV_MIN(fuel, 2) : fuel) : 0;
  fuel -= test_fuel;
  bool feeds_phi = false;
  for (uint32_t i = 0; i < here->num_successors; i++) feeds_phi |= has_phis(r, here->successors[i]);
  if (!variant_arm(g, r, index)) {
    if (!r->num_phis || !feeds_phi) irv_gen_effects(g, fuel);
    for (uint32_t p = 0; p < r->num_phis && feeds_phi; p++) {
      const unsigned part = p ? 0 : fuel;
      here->results[p] =
          part ? irv_gen_sequence(g, r->types[p], part) : handed_on(g, r, p, phis[p]);
    }
  }
  terminate(g, r, here, test_fuel);
  if (!index) note_test(g, r);
  for (size_t i = own; i < g->body.scope.count && here->num_exports < MAX_EXPORTS; i++)
    here->exports[here->num_exports++] = g->body.scope.items[i];
}

// Writes a region, and returns the phi of `type` at its end, or NULL if `type` is.
static irv_value *write_region(irv_gen *g, const irv_type *type, unsigned fuel) {
  region r = {.types = {type}, .num_phis = type != NULL, .outer_scope = g->body.scope.count};
  if (type && irv_gen_maybe(g, IRV_GEN_TANGLES, 35))
    r.types[r.num_phis++] = irv_gen_percent(g, 50) ? g->bool_type : irv_gen_int_type(g);
  plan(g, &r, fuel);
  for (uint32_t i = 1; i < r.count; i++) r.nodes[i].first = irv_block_create(g->context);
  g->body.branch_depth++;
  for (uint32_t i = 0; i + 1 < r.count; i++) {
    const uint32_t left = r.count - 1 - i;
    const unsigned part = left == 1 ? fuel : irv_gen_below(g, IRV_MIN(2 * fuel / left, fuel) + 1);
    fuel -= part;
    fill(g, &r, i, part);
  }
  g->body.branch_depth--;
  irv_value *phis[MAX_PHIS] = {0};
  enter(g, &r, r.count - 1, phis);
  return phis[0];
}

irv_value *irv_gen_merge(irv_gen *g, const irv_type *type, unsigned fuel) {
  return g->body.branch_depth < MAX_DEPTH ? write_region(g, type, fuel) : NULL;
}

void irv_gen_branch_effects(irv_gen *g, unsigned fuel) {
  if (g->body.branch_depth < MAX_DEPTH) write_region(g, NULL, fuel);
}

void irv_gen_fork(irv_gen *g, irv_value *condition, bool both_arms, irv_block *from[2]) {
  irv_block *join = irv_block_create(g->context);
  from[0] = irv_block_create(g->context);
  from[1] = both_arms ? irv_block_create(g->context) : g->body.at.block;
  irv_gen_keep(g, irv_build_cond_br(g->body.at, condition, from[0], both_arms ? from[1] : join));
  for (unsigned i = 0; i <= both_arms; i++) {
    irv_gen_enter(g, from[i]);
    irv_gen_keep(g, irv_build_br(g->body.at, join));
  }
  irv_gen_enter(g, join);
}

irv_value *irv_gen_phi_of(irv_gen *g, irv_value *const values[2], irv_block *const from[2]) {
  irv_inst *phi = irv_as_inst(irv_build_phi(g->body.at, values[0]->type));
  for (size_t i = 0; i < 2; i++) irv_phi_add(phi, values[i], from[i]);
  return &phi->value;
}

void irv_gen_return(irv_gen *g, unsigned fuel) {
  irv_value *value = irv_gen_sequence(g, g->body.result, fuel);
  irv_gen_keep(g, irv_build_ret(g->body.at, value));
}

void irv_gen_guard(irv_gen *g, unsigned fuel) {
  const bool impossible = !g->body.loop_depth && !g->body.call_depth && irv_gen_percent(g, 20);
  const unsigned test_fuel = impossible ? 0 : irv_gen_share(g, &fuel);
  irv_value *condition = irv_gen_condition(g, test_fuel);
  irv_block *targets[] = {irv_block_create(g->context), irv_block_create(g->context)};
  const bool swap = irv_gen_percent(g, 50);
  irv_gen_keep(g, irv_build_cond_br(g->body.at, condition, targets[swap], targets[!swap]));
  const size_t scope = g->body.scope.count;
  irv_gen_enter(g, targets[0]);
  g->body.branch_depth++;
  if (impossible && !irv_gen_is_constant(condition))
    irv_gen_keep(g, irv_build_unreachable(g->body.at));
  else
    irv_gen_return(g, fuel / 2);
  g->body.branch_depth--;
  g->body.scope.count = scope;
  irv_gen_enter(g, targets[1]);
}

void irv_gen_add_orphan(irv_gen *g, irv_function *function) {
  irv_block *target = NULL;
  irv_value *used = NULL;
  uint32_t blocks = 0, values = 0;
  IRV_FOR_EACH_BLOCK (block, function) {
    const bool open =
        block->previous && irv_block_first_non_phi(block)->op.code != IRV_OP_LANDINGPAD;
    if (open && !irv_gen_below(g, ++blocks)) target = block;
    IRV_FOR_EACH_INST (inst, block)
      if (irv_type_is_int_like(inst->value.type) && !irv_inst_is_terminator(inst) &&
          !irv_gen_below(g, ++values))
        used = &inst->value;
  }
  if (!target || !used) return;
  irv_block *orphan = irv_block_append(function, NULL);
  irv_value *value = irv_build_binary(irv_at_end(orphan),
                                      irv_gen_binary_opcode(g, used->type, true), 0, used, used);
  irv_set_operand(value, irv_gen_below(g, 2), value);
  irv_build_br(irv_at_end(orphan), target);
  for (irv_inst *phi = target->first; phi->op.code == IRV_OP_PHI; phi = phi->next)
    irv_phi_add(phi, phi->value.type == value->type ? value : &phi->value, orphan);
}
