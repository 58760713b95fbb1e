// Chooses which decisions of a path to turn: those near the change first, and among them those that
// lead to an edge that no run has taken.
#include "ir/core/constant.h"
#include "ir/support/hash.h"
#include "oracle/interp/handlers.h"
#include "oracle/search/state.h"

enum { NEW_EDGE_WEIGHT = 24, SOLVER_AFTER = 4, LOOK_BACK = 24 };

#define ANY_CONTEXT UINT32_MAX

static uint32_t below(irv_search *search, size_t bound) {
  return irv_rng_below(&search->rng, bound);
}

static bool in_target(const irv_search *search) { return search->path.machine->setting.is_target; }

unsigned irv_nearness(const irv_search *search, const irv_function *function) {
  const irv_tester *tester = search->tester;
  const irv_changes *changes = tester->options.changes;
  if (function == changes->target || function == changes->source) return 8;
  // A private callee is judged only through its callers, and one of those leads to a private goal.
  return function == tester->source.function || function == tester->target.function ||
                 irv_global_is_local(&function->global)
             ? 3
             : 1;
}

static bool is_new_edge(irv_search *search, const irv_edge *edge) {
  const irv_edge_record *record = irv_record_of_edge(search, edge, in_target(search));
  return !record->counts && (!record->weak_counts || record->runs < 64) &&
         edge->to->operation->code != IRV_OP_UNREACHABLE;
}

uint32_t irv_other_outcome(irv_search *search, const irv_decision *decision) {
  const irv_op *op = decision->op;
  if (op->operation->code != IRV_OP_SWITCH) return !decision->outcome;
  const uint32_t count = op->value->num_operands / 2, first = below(search, count);
  uint32_t other = decision->outcome;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t successor = (first + i) % count;
    if (successor == decision->outcome ||
        op->edges[successor].to->operation->code == IRV_OP_UNREACHABLE)
      continue;
    if (is_new_edge(search, &op->edges[successor])) return successor;
    if (other == decision->outcome) other = successor;
  }
  return other;
}

static bool has_case(const irv_inst *inst, uint64_t bits) {
  for (size_t i = 0; i < irv_switch_count(inst); i++)
    if (irv_const_low_bits(irv_switch_value(inst, i)) == bits) return true;
  return false;
}

irv_goal irv_goal_of_decision(irv_search *search, size_t index, uint32_t outcome) {
  const irv_decision *decision = &search->path.decisions.items[index];
  irv_goal goal = {decision->node, outcome, .decisions_kept = index};
  const irv_inst *inst = irv_as_inst(decision->op->value);
  if (inst->op.code == IRV_OP_BR) goal.low = !outcome;
  if (inst->op.code != IRV_OP_SWITCH) return goal;
  const size_t label = outcome ? outcome - 1 : below(search, irv_switch_count(inst));
  const uint64_t step = below(search, 2) ? 1 : UINT64_MAX;
  const uint64_t mask = irv_low_mask(irv_inst_operand(inst, 0)->type->bits);
  goal.low = irv_const_low_bits(irv_switch_value(inst, label));
  for (size_t i = 0; !outcome && i < irv_switch_count(inst) && has_case(inst, goal.low); i++)
    goal.low = (goal.low + step) & mask;
  return goal;
}

static irv_map_entry *attempts_at(irv_search *search, const irv_decision *decision,
                                  uint32_t outcome, uint32_t context) {
  const uint64_t key = irv_hash_pointer((uint64_t)context << 32 | outcome, decision->op);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the map takes any word but zero as a key
  return irv_map_at(context == ANY_CONTEXT ? &search->turns : &search->attempts,
                    (const void *)(uintptr_t)(key | 1));
}

// Returns the outcome by which a decision's attempts are counted. A switch's are counted together.
static uint32_t counted_outcome(const irv_decision *decision) {
  return decision->kind == IRV_DECISION_UNWIND || decision->op->operation->code == IRV_OP_SWITCH
             ? 0
             : decision->outcome;
}

static bool leads_to_new_edge(irv_search *search, const irv_decision *decision) {
  if (decision->kind == IRV_DECISION_UNWIND) return is_new_edge(search, &decision->op->edges[1]);
  return decision->kind == IRV_DECISION_BRANCH &&
         is_new_edge(search, &decision->op->edges[irv_other_outcome(search, decision)]);
}

// A decision that went its op's unusual way is counted apart, and so is likelier to be turned.
static irv_map_entry *instances_of(irv_search *search, const irv_decision *decision) {
  return irv_map_at(&search->instances,
                    (const char *)decision->op + decision->outcome % sizeof *decision->op);
}

static float weight_of(irv_search *search, const irv_decision *decision) {
  if (decision->kind == IRV_DECISION_DEFINED) return 0;
  const bool is_new = leads_to_new_edge(search, decision);
  if (!decision->node && !is_new) return 0;
  float tried =
      (float)attempts_at(search, decision, counted_outcome(decision), decision->context)->number;
  if (decision->op->operation->code == IRV_OP_SWITCH)
    tried /= (float)decision->op->value->num_operands / 2;
  const float instances = (float)instances_of(search, decision)->number;
  const float worth = is_new ? (float)NEW_EDGE_WEIGHT / (1 + tried / 2) : 1 / (1 + tried);
  return (float)irv_nearness(search, decision->code->function) * (worth + 0.02F) / instances;
}

static float weigh_decisions(irv_search *search) {
  const irv_path *path = &search->path;
  irv_map_clear(&search->instances);
  for (size_t i = 0; i < path->decisions.count; i++)
    instances_of(search, &path->decisions.items[i])->number++;
  float total = 0;
  search->weights.count = 0;
  for (size_t i = 0; i < path->decisions.count; i++)
    IRV_PUSH(search->weights, total += weight_of(search, &path->decisions.items[i]));
  search->work += 2 * path->decisions.count;
  return total;
}

static size_t draw_decision(irv_search *search, float total) {
  const float mark = total * (float)below(search, 1 << 24) / (1 << 24);
  size_t low = 0, high = search->weights.count - 1;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (search->weights.items[middle] <= mark)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// A branch that the input does not decide directly is often decided by an earlier one.
static size_t earlier_decision(irv_search *search, size_t index) {
  const irv_decision *decisions = search->path.decisions.items;
  size_t found = index;
  const size_t reach = 1 + below(search, below(search, 4) ? 1 + below(search, LOOK_BACK) : index);
  for (size_t i = index, seen = 0; i-- > 0 && seen < reach;) {
    if (!decisions[i].node || decisions[i].kind == IRV_DECISION_DEFINED) continue;
    found = i;
    seen++;
  }
  return found;
}

static irv_inversion turn(irv_search *search, size_t index, bool may_ask_solver) {
  const irv_goal goal = irv_goal_of_decision(
      search, index, irv_other_outcome(search, &search->path.decisions.items[index]));
  const size_t first = search->assignments.count;
  const irv_inversion inversion = irv_invert(&search->inverter, goal, &search->assignments);
  if (inversion == IRV_INVERTED || !may_ask_solver) return inversion;
  irv_assignments solved = {0};
  const bool is_solved = irv_solve_goal(search, goal, &solved);
  if (is_solved) search->assignments.count = first;
  for (size_t i = 0; i < solved.count; i++) IRV_PUSH(search->assignments, solved.items[i]);
  IRV_VEC_FREE(solved);
  return is_solved ? IRV_INVERTED : inversion;
}

static void plan_turn(irv_search *search, size_t index) {
  const irv_decision *decision = &search->path.decisions.items[index];
  const uint32_t outcome = counted_outcome(decision);
  attempts_at(search, decision, outcome, decision->context)->number++;
  const uint64_t attempts = ++attempts_at(search, decision, outcome, ANY_CONTEXT)->number;
  const bool is_near = irv_nearness(search, decision->code->function) > 1;
  irv_mutation mutation = {search->assignments.count, .is_first_turn = is_near && attempts == 1};
  if (decision->kind == IRV_DECISION_UNWIND) {
    mutation.unwinding = decision->outcome + 1;
  } else {
    const bool is_new = leads_to_new_edge(search, decision);
    const bool resists =
        is_new && is_near && attempts >= SOLVER_AFTER && !(attempts & (attempts - 1));
    const irv_inversion inversion = turn(search, index, resists);
    if (inversion != IRV_INVERTED && is_new && (!inversion || below(search, 2))) {
      search->assignments.count = mutation.first;
      turn(search, earlier_decision(search, index), false);
    }
  }
  mutation.count = search->assignments.count - mutation.first;
  if (mutation.count || mutation.unwinding) IRV_PUSH(search->mutations, mutation);
}

// Gives a few numbers other values, mostly without leaving the path, so that a difference which the
// run computes and then loses may come to show.
static void plan_variation(irv_search *search) {
  const irv_path *path = &search->path;
  irv_chooser *chooser = &search->tester->chooser;
  irv_mutation mutation = {search->assignments.count};
  for (size_t left = 1 + below(search, below(search, 3) ? 3 : 16); left && path->variables.count;
       left--) {
    const irv_variable *variable = &path->variables.items[below(search, path->variables.count)];
    const irv_node *node = &path->nodes.items[variable->node];
    if (irv_type_is_pointer(variable->type) ||
        (variable->type->bits > 64 && !irv_type_is_int(variable->type)))
      continue;
    const uint64_t bits = irv_type_is_float(variable->type)
                              ? irv_choose_real(&chooser->hints, &search->rng, variable->type)
                          : below(search, 3)
                              ? irv_choose_integer(&chooser->hints, &search->rng, node->width)
                              : (node->bits + below(search, 33) - 16) & node->possible;
    if (below(search, 3) && path->nodes.count < 4096) {
      const irv_goal goal = {variable->node, bits, .decisions_kept = path->decisions.count};
      const size_t before = search->assignments.count;
      if (irv_invert(&search->inverter, goal, &search->assignments) != IRV_INVERTED)
        search->assignments.count = before;
    } else {
      IRV_PUSH(search->assignments, (irv_assignment){*variable, bits});
    }
  }
  mutation.count = search->assignments.count - mutation.first;
  if (mutation.count) IRV_PUSH(search->mutations, mutation);
}

void irv_plan_mutations(irv_search *search, size_t count) {
  search->assignments.count = search->mutations.count = 0;
  const float total = weigh_decisions(search);
  for (size_t i = 0; i < count; i++) {
    if (total > 0 && below(search, 6))
      plan_turn(search, draw_decision(search, total));
    else
      plan_variation(search);
  }
}
