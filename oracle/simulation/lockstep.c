#include "oracle/simulation/lockstep.h"

#include "ir/core/call.h"
#include "ir/support/fault.h"
#include "oracle/simulation/compute.h"
#include "oracle/simulation/event.h"
#include "oracle/simulation/lookahead.h"
#include "oracle/simulation/memory.h"

enum {
  MAX_STATES = 2000,
  RECENT_CONDITIONS = 2,
  REFUTED_FORKS = 3,
  MAX_REFUTED_LEAD = 16,
  SOURCE_FUEL = 50000,
  MAX_LEAD = 200,
  MAX_COMPARED = 4,
  MAX_LEADING_ITERATIONS = 3
};

static bool is_at_join(const sim_side *side) {
  return !side->ending && side->block->is_join && side->inst == side->block->first;
}

static bool is_conditional(const sim_side *side) {
  return !side->ending && irv_inst_num_successors(side->inst) > 1 && !side->block->after_invoke;
}

// Says whether the source is about to compute what the target computes just after its join.
static bool belongs_after_join(const sim_state *state) {
  const sim_side *source = &state->sides[SIM_SOURCE];
  if (source->ending || irv_type_is_void(source->inst->value.type)) return false;
  size_t left = MAX_COMPARED;
  for (const irv_inst *inst = state->sides[SIM_TARGET].inst; inst && left--; inst = inst->next)
    if (inst->op.code == source->inst->op.code && inst->value.type == source->inst->value.type &&
        irv_inst_intrinsic(inst) == irv_inst_intrinsic(source->inst))
      return true;
  return false;
}

// Takes the source to the join that it is about to reach, and on through any that follow at once,
// so that the states which belong together are at one point. With `may_read`, it may load on the
// way.
static void settle(sim_prover *p, sim_state *state, bool may_read) {
  if (state->pending) irv_sim_flush(p, state, irv_sim_any_store, NULL, SIM_PLAINLY);
  bool has_joined = is_at_join(&state->sides[SIM_SOURCE]);
  sim_lookahead look = irv_sim_look(state);
  while (!(has_joined &&
           (is_conditional(&look.state->sides[SIM_SOURCE]) || belongs_after_join(look.state))) &&
         irv_sim_look_one(p, &look) && !look.has_crossed) {
    const sim_state *now = look.state;
    const bool has_written = now->memory != state->memory && (has_joined || !state->pending) &&
                             !irv_sim_same_stores(now->unmatched, state->unmatched);
    if (has_written || ((has_joined || !may_read) && now->path->access != state->path->access))
      return;
    if (!is_at_join(&now->sides[SIM_SOURCE])) continue;
    if (!irv_sim_catch_up(p, &look)) return;
    has_joined = true;
  }
}

// Says whether a join loads from a phi, as when a load of each arm has sunk into it.
static bool loads_through_phi(const sim_block *join) {
  for (const irv_inst *phi = join->first->block->first; phi->op.code == IRV_OP_PHI;
       phi = phi->next) {
    const irv_inst *user =
        irv_value_has_one_use(&phi->value) ? irv_as_inst(phi->value.uses->user) : NULL;
    if (user && user->op.code == IRV_OP_LOAD && user->block == phi->block) return true;
  }
  return false;
}

static void park(sim_prover *p, sim_region *region, sim_state *state) {
  if (state->path != p->impossible) IRV_PUSH(region->work, state);
  if (region->work.count > MAX_STATES) irv_sim_fail(p, "too many paths that do not meet");
}

// Sets a state aside if the target has come to the end of the region or to a join. Returns whether
// it did.
static bool route(sim_prover *p, sim_region *region, sim_state *state) {
  const sim_side *target = &state->sides[SIM_TARGET];
  const sim_cut *cut = region->cut;
  if (target->ending) return false;
  if (cut && target->block == cut->blocks[SIM_TARGET]) {
    IRV_PUSH(region->back_edges, state);
  } else if (cut &&
             !sim_loop_holds(&p->programs[SIM_TARGET], cut->loops[SIM_TARGET], target->block)) {
    IRV_PUSH(region->exits, state);
  } else if (target->block->is_join || target->block->is_header) {
    if (!target->block->is_header) settle(p, state, !loads_through_phi(target->block));
    park(p, region, state);
  } else {
    return false;
  }
  return true;
}

// Moves the target along an arm whose condition holds for every choice of undef.
static bool take_arm(sim_prover *p, sim_state *state, const sim_arms *arms, const sim_arm *arm) {
  // Only the arm of a branch with two ways tells that the value does not vary.
  const bool is_fixed =
      arms->is_settled || (state->sides[SIM_TARGET].inst->op.code == IRV_OP_BR && arms->count == 2);
  if (!irv_sim_require(p, state, irv_bv_not(arms->value->sym.poison),
                       is_fixed ? NULL : arms->value))
    return false;
  state->path = irv_sim_assume(p, state->path, arm->condition);
  state->lead = 0;
  irv_sim_jump(p, state, SIM_TARGET, arm->to);
  return true;
}

static sim_state *take_source_arm(sim_prover *p, sim_state *state, const sim_arm *arm) {
  const sim_path *path = irv_sim_fork(p, state->path, arm->condition);
  if (path == p->impossible) return NULL;
  sim_state *child = irv_sim_copy(p, state);
  child->path = path;
  irv_sim_jump(p, child, SIM_SOURCE, arm->to);
  return child;
}

void irv_sim_fork_source(sim_prover *p, sim_state *state, sim_states *children) {
  const sim_arms arms = irv_sim_arms(p, state, SIM_SOURCE);
  for (size_t i = 0; i < arms.count; i++) {
    sim_state *child = take_source_arm(p, state, &arms.at[i]);
    if (child) IRV_PUSH(*children, child);
  }
}

static void park_ahead(sim_prover *p, sim_region *region, sim_state *state) {
  const uint32_t clock = state->sides[SIM_SOURCE].clock;
  if (!state->lead++) state->lead_clock = clock;
  if (state->lead > MAX_LEAD || (clock > state->lead_clock + MAX_LEADING_ITERATIONS &&
                                 state->sides[SIM_SOURCE].block->loop != IRV_NO_LOOP)) {
    irv_sim_suspect_lone_loop(p, state);
    return;
  }
  settle(p, state, false);
  park(p, region, state);
}

static void fork_source_alone(sim_prover *p, sim_region *region, sim_state *state) {
  sim_states children = {0};
  irv_sim_fork_source(p, state, &children);
  for (size_t i = 0; i < children.count; i++) park_ahead(p, region, children.items[i]);
  IRV_VEC_FREE(children);
}

static bool leaves_loop(const sim_prover *p, const sim_state *state, sim_which which,
                        const sim_arm *arm) {
  const sim_block *block = state->sides[which].block;
  return !sim_loop_holds(&p->programs[which], block->loop,
                         block->frame->entries[arm->to->value.index]);
}

// Says whether two branches are shown to go together, and adds that to the source's path.
static bool go_together(sim_prover *p, sim_state *state, const sim_arms *source, sim_arms *target) {
  for (size_t i = 0; i < source->count; i++)
    for (size_t k = 0; k < target->count; k++)
      if (source->at[i].condition == target->at[k].condition) return true;
  if (source->count != 2 || target->count != 2) {
    const irv_term a = source->value->sym.bits, b = target->value->sym.bits;
    target->is_settled =
        irv_sim_look_equal(p, a, b) && irv_sim_prove_equal(p, state->path, a, b, SIM_FULLY);
    if (target->is_settled) state->path = irv_sim_assume(p, state->path, irv_bv_eq(a, b));
    return source->count > 2 && target->count > 2;
  }
  const irv_term condition = source->at[0].condition;
  const bool exits[] = {leaves_loop(p, state, SIM_SOURCE, &source->at[0]),
                        leaves_loop(p, state, SIM_SOURCE, &source->at[1])};
  for (size_t round = 0; round < 2; round++) {
    for (size_t k = 0; k < 2; k++) {
      const bool look_equal = irv_sim_look_equal(p, condition, target->at[k].condition);
      const bool exit_alike = exits[0] != exits[1] &&
                              exits[0] == leaves_loop(p, state, SIM_TARGET, &target->at[k]) &&
                              exits[1] == leaves_loop(p, state, SIM_TARGET, &target->at[!k]);
      if (!(round ? exit_alike && !look_equal : look_equal) ||
          !irv_sim_prove_equal(p, state->path, condition, target->at[k].condition, SIM_FULLY))
        continue;
      target->partners[0] = &target->at[k];
      target->partners[1] = &target->at[!k];
      return true;
    }
  }
  return false;
}

// Forks the source, and lets the target follow on each arm that decides its own branch.
static void fork_both(sim_prover *p, sim_region *region, sim_state *state, const sim_arms *source,
                      const sim_arms *target, bool are_alike) {
  for (size_t i = 0; i < source->count && !p->obstacle; i++) {
    sim_state *child = take_source_arm(p, state, &source->at[i]);
    if (!child) continue;
    const sim_arm *arm = target->partners[0] ? target->partners[i]
                                             : irv_sim_decide(p, child->path, target, SIM_PLAINLY);
    const size_t like = i + 1 == source->count ? target->count - 1 : i;
    if (!arm && are_alike && like < target->count &&
        irv_sim_prove(p, child->path, target->at[like].condition, SIM_FULLY))
      arm = &target->at[like];
    if (!arm) arm = irv_sim_decide(p, child->path, target, SIM_BRIEFLY);
    const sim_state *before = irv_sim_copy(p, child);
    if (!arm) {
      park_ahead(p, region, child);
    } else if (take_arm(p, child, target, arm)) {
      if (!route(p, region, child)) park(p, region, child);
    } else if (p->obstacle) {
      irv_sim_recover(p, (sim_state *)before);
    } else if (child->path != p->impossible) {
      fork_source_alone(p, region, child);
    }
  }
}

static void fork_target_alone(sim_prover *p, sim_region *region, sim_state *state,
                              const sim_arms *arms) {
  for (size_t i = 0; i < arms->count; i++) {
    sim_state *child = irv_sim_copy(p, state);
    child->path = irv_sim_fork(p, state->path, arms->at[i].condition);
    if (child->path == p->impossible) continue;
    child->lead = 0;
    irv_sim_jump(p, child, SIM_TARGET, arms->at[i].to);
    if (!route(p, region, child)) park(p, region, child);
  }
}

// What became of a state.
typedef enum progress {
  GOES_ON,
  IS_PASSED_ON, // to the lists of the region, or in pieces
  IS_STUCK,     // as in SIM_STUCK
} progress;

static progress moved(sim_prover *p, sim_region *region, sim_state *state, bool has_moved) {
  return !has_moved ? IS_STUCK : route(p, region, state) ? IS_PASSED_ON : GOES_ON;
}

static bool is_latch(const sim_block *block) {
  for (size_t i = 0; i < block->successors.count; i++)
    if (block->successors.items[i]->order <= block->order) return true;
  return false;
}

// Says whether the source has made an iteration that the target has yet to come to.
static bool is_too_far(const sim_prover *p, const sim_lookahead *look) {
  const sim_state *state = look->state, *original = look->original;
  return sim_is_past_cut(state) ||
         (irv_sim_has_begun_iteration(p, look) && is_latch(state->sides[SIM_SOURCE].block) &&
          state->path->access != original->path->access &&
          original->covered_from != original->sides[SIM_SOURCE].inst);
}

// Says whether a look has taken the source into a loop, which a later one of the target's may
// match.
static bool has_entered_loop(const sim_prover *p, const sim_lookahead *look) {
  return irv_sim_has_begun_iteration(p, look) &&
         irv_sim_is_new_loop(p, look->state, look->state->sides[SIM_SOURCE].block->loop);
}

static progress run_branch(sim_prover *p, sim_region *region, sim_state *state) {
  sim_arms arms = irv_sim_arms(p, state, SIM_TARGET);
  const sim_arm *arm = irv_sim_decide(p, state->path, &arms, SIM_PLAINLY);
  sim_lookahead look = irv_sim_look(state);
  while (!arm) {
    irv_sim_look_to_stop(p, &look);
    if (p->obstacle || state->path == p->impossible) return IS_STUCK;
    arms = irv_sim_arms(p, look.state, SIM_TARGET);
    arm = irv_sim_decide(p, look.state->path, &arms, SIM_PLAINLY);
    if (arm || look.stop != SIM_AT_BRANCH) break;
    const sim_arms source = irv_sim_arms(p, look.state, SIM_SOURCE);
    const bool are_alike = !is_too_far(p, &look) && go_together(p, look.state, &source, &arms);
    if (!are_alike && !irv_sim_is_diamond(look.state) &&
        (!irv_sim_has_begun_iteration(p, &look) || state->cut) &&
        irv_sim_look_past_branch(p, &look))
      continue;
    if (!are_alike) arm = irv_sim_decide(p, look.state->path, &arms, SIM_IN_PASSING);
    if (arm || (!are_alike && (has_entered_loop(p, &look) || !irv_sim_catch_up(p, &look)))) break;
    fork_both(p, region, look.state, &source, &arms, are_alike);
    return IS_PASSED_ON;
  }
  if (!arm) arm = irv_sim_decide(p, look.state->path, &arms, SIM_BRIEFLY);
  if (arm) return moved(p, region, state, take_arm(p, state, &arms, arm));
  if (!IRV_FAULT("target-may-branch-on-poison") &&
      !irv_sim_insist_defined(p, state, SIM_TARGET, arms.value))
    return IS_STUCK;
  arms = irv_sim_arms(p, state, SIM_TARGET);
  fork_target_alone(p, region, state, &arms);
  return IS_PASSED_ON;
}

// Runs the source to its next event or its end, whatever loops it must pass.
static sim_stop run_source(sim_prover *p, sim_state *state) {
  for (size_t fuel = SOURCE_FUEL; fuel--;) {
    const sim_stop stop = irv_sim_step(p, state, SIM_SOURCE);
    if (stop == SIM_MOVED) continue;
    sim_lookahead look = {state, NULL, stop};
    if (stop != SIM_AT_BRANCH || irv_sim_is_diamond(state) || !irv_sim_look_past_branch(p, &look))
      return stop;
  }
  irv_sim_suspect_lone_loop(p, state);
  return SIM_STUCK;
}

static progress run_together(sim_prover *p, sim_region *region, sim_state *state, sim_stop stop) {
  const sim_stop source_stop = run_source(p, state);
  if (source_stop == SIM_AT_BRANCH || source_stop == SIM_STUCK) return IS_STUCK;
  p->is_ever_defined = true;
  if (source_stop == SIM_AT_END && stop == SIM_AT_END)
    return irv_sim_match_ends(p, state) ? IS_PASSED_ON : IS_STUCK;
  if (source_stop == SIM_AT_END) {
    irv_sim_fail(p, "an event that only the target has");
    return IS_STUCK;
  }
  const sim_side before = state->sides[SIM_TARGET];
  sim_state *unwinding = NULL;
  const bool goes_on = irv_sim_match_event(p, state, &unwinding);
  if (unwinding) unwinding->lead = 0;
  if (unwinding && !route(p, region, unwinding)) park(p, region, unwinding);
  if (!goes_on) return IS_STUCK;
  if (before.inst == state->sides[SIM_TARGET].inst &&
      before.clock == state->sides[SIM_TARGET].clock)
    return GOES_ON;
  state->lead = 0;
  return before.inst->op.code == IRV_OP_INVOKE ? moved(p, region, state, true) : GOES_ON;
}

static progress run_one(sim_prover *p, sim_region *region, sim_state *state) {
  const sim_side *target = &state->sides[SIM_TARGET];
  const bool ends_block = !target->ending && irv_inst_is_terminator(target->inst);
  const sim_stop stop = irv_sim_step(p, state, SIM_TARGET);
  switch (stop) {
  case SIM_MOVED: state->lead = 0; return ends_block ? moved(p, region, state, true) : GOES_ON;
  case SIM_AT_BRANCH: return run_branch(p, region, state);
  case SIM_STUCK: return IS_STUCK;
  default: return run_together(p, region, state, stop);
  }
}

static bool learn_strong_loops(sim_prover *p, irv_term goal) {
  irv_term_list variables = {0};
  bool has_learnt = false;
  irv_term_collect_vars(goal, &variables);
  for (size_t i = 0; i < variables.count; i++) {
    const void *header = irv_map_get(&p->loop_of_variable, variables.items[i]);
    if (header) has_learnt |= irv_map_add(&p->lessons.strong_loops, header);
  }
  IRV_VEC_FREE(variables);
  return has_learnt;
}

void irv_sim_recover(sim_prover *p, sim_state *state) {
  if (p->has_learnt || p->is_hopeless) return;
  const char *obstacle = p->obstacle;
  p->obstacle = NULL;
  sim_lookahead look = irv_sim_look(state);
  irv_sim_look_to_stop(p, &look);
  if (p->obstacle || (look.stop == SIM_AT_EVENT && irv_sim_learn_inlining(p, look.state)) ||
      irv_sim_refute_path(p, state->path,
                          REFUTED_FORKS + IRV_MIN(state->lead % SIM_CANNOT_WAIT, MAX_REFUTED_LEAD)))
    return;
  bool has_learnt = p->unproved && learn_strong_loops(p, p->unproved);
  size_t count = 0;
  for (const sim_path *path = state->path; path->depth && count < RECENT_CONDITIONS;
       path = path->parent)
    if (path->kind == SIM_CONDITION && ++count) has_learnt |= learn_strong_loops(p, path->term);
  (has_learnt ? irv_sim_retry : irv_sim_fail)(p, obstacle);
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++)
    p->obstacle_at[which] = state->sides[which].inst;
}

static void run(sim_prover *p, sim_region *region, sim_state *state) {
  progress now = GOES_ON;
  while (now == GOES_ON) {
    p->unproved = NULL;
    now = run_one(p, region, state);
  }
  if (now == IS_PASSED_ON || state->path == p->impossible) return;
  if (p->obstacle)
    irv_sim_recover(p, state);
  else if (irv_sim_step(p, state, SIM_SOURCE) == SIM_AT_BRANCH && state->lead < SIM_CANNOT_WAIT)
    fork_source_alone(p, region, state);
  else if (state->path != p->impossible)
    irv_sim_fail(p, "a target that cannot go on");
}

static uint64_t place_of(const sim_side *side) {
  return side->ending ? UINT64_MAX : (uint64_t)side->block->order << 32 | side->inst->value.index;
}

static bool enters_loop(const sim_region *region, const sim_state *state) {
  const sim_side *target = &state->sides[SIM_TARGET];
  return !target->ending && target->block->is_header &&
         (!region->cut || target->block != region->cut->blocks[SIM_TARGET]);
}

// Moves the states that are furthest behind from the work list to `batch`.
static void take_batch(sim_region *region, sim_states *batch) {
  sim_state **work = region->work.items;
  const sim_state *first = work[0];
  for (size_t i = 1; i < region->work.count; i++) {
    const uint64_t a = place_of(&work[i]->sides[SIM_TARGET]),
                   b = place_of(&first->sides[SIM_TARGET]);
    if (a < b ||
        (a == b && place_of(&work[i]->sides[SIM_SOURCE]) < place_of(&first->sides[SIM_SOURCE])))
      first = work[i];
  }
  size_t kept = 0;
  for (size_t i = 0; i < region->work.count; i++) {
    if (place_of(&work[i]->sides[SIM_TARGET]) == place_of(&first->sides[SIM_TARGET]) &&
        (enters_loop(region, first) ||
         place_of(&work[i]->sides[SIM_SOURCE]) == place_of(&first->sides[SIM_SOURCE])))
      IRV_PUSH(*batch, work[i]);
    else
      work[kept++] = work[i];
  }
  region->work.count = kept;
}

void irv_sim_explore(sim_prover *p, sim_region *region, sim_state *start) {
  sim_states batch = {0}, exits = {0};
  run(p, region, start);
  while (region->work.count && irv_sim_tick(p)) {
    batch.count = exits.count = 0;
    take_batch(region, &batch);
    if (enters_loop(region, batch.items[0])) irv_sim_prove_loop(p, &batch, &exits);
    irv_sim_merge_all(p, &batch);
    for (size_t i = 0; i < batch.count && !p->obstacle; i++) run(p, region, batch.items[i]);
    for (size_t i = 0; i < exits.count && !p->obstacle; i++)
      if (!route(p, region, exits.items[i])) park(p, region, exits.items[i]);
  }
  IRV_VEC_FREE(batch);
  IRV_VEC_FREE(exits);
}

void irv_sim_region_free(sim_region *region) {
  IRV_VEC_FREE(region->work);
  IRV_VEC_FREE(region->back_edges);
  IRV_VEC_FREE(region->exits);
}
