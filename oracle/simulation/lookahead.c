#include "oracle/simulation/lookahead.h"

#include "oracle/simulation/event.h"

enum { FUEL = 3000, FUEL_IN_LOOP = 200, MAX_LEAD = 40, MAX_DECIDED_ARMS = 12, HEADER_DISTANCE = 2 };

sim_lookahead irv_sim_look(sim_state *state) {
  return (sim_lookahead){state, state, SIM_MOVED, FUEL};
}

static void note_crossing(sim_lookahead *look, const sim_block *before, uint32_t clock) {
  const sim_state *state = look->state;
  const sim_side *source = &state->sides[SIM_SOURCE];
  if (source->block == before && source->clock == clock) return;
  // Until its last pass, the source is within one iteration of the target.
  if (state->cut && source->block == state->cut->blocks[SIM_SOURCE] &&
      source->block->loop == state->cut->loops[SIM_SOURCE])
    look->has_crossed |= state->passes >= state->cut->passes;
  else
    look->has_crossed |= source->block->is_header;
  if (look->has_crossed) look->fuel = IRV_MIN(look->fuel, FUEL_IN_LOOP);
}

bool irv_sim_look_one(sim_prover *p, sim_lookahead *look) {
  if (look->stop != SIM_MOVED) return false;
  if (look->state == look->original) look->state = irv_sim_copy(p, look->original);
  sim_state *state = look->state;
  const sim_side was = state->sides[SIM_SOURCE];
  look->stop = look->fuel-- ? irv_sim_step(p, state, SIM_SOURCE) : SIM_STUCK;
  note_crossing(look, was.block, was.clock);
  if (look->stop == SIM_AT_EVENT) irv_sim_assume_operands(p, state);
  if (state->path == p->impossible) {
    look->original->path = p->impossible;
    look->stop = SIM_STUCK;
  }
  return look->stop == SIM_MOVED;
}

bool irv_sim_look_on(sim_prover *p, sim_lookahead *look) {
  const sim_path *before = look->state->path;
  while (irv_sim_look_one(p, look) && look->state->path == before) continue;
  return !p->obstacle && look->state->path != before && look->state->path != p->impossible;
}

void irv_sim_look_to_stop(sim_prover *p, sim_lookahead *look) {
  while (irv_sim_look_on(p, look)) continue;
}

const sim_path *irv_sim_path_ahead(sim_prover *p, sim_state *state) {
  sim_lookahead look = irv_sim_look(state);
  while (!look.has_crossed && irv_sim_look_one(p, &look)) continue;
  return look.state->path;
}

const sim_arm *irv_sim_decide(sim_prover *p, const sim_path *path, const sim_arms *arms,
                              sim_effort effort) {
  for (size_t i = 0; i < arms->count; i++)
    if (irv_sim_knows(p, path, arms->at[i].condition)) return &arms->at[i];
  for (size_t i = 0; effort && arms->count <= MAX_DECIDED_ARMS && i < arms->count; i++)
    if (!irv_sim_knows(p, path, irv_bv_not(arms->at[i].condition)) &&
        irv_sim_prove(p, path, arms->at[i].condition, effort))
      return &arms->at[i];
  return NULL;
}

bool irv_sim_look_past_branch(sim_prover *p, sim_lookahead *look) {
  sim_state *state = look->state;
  if (look->stop != SIM_AT_BRANCH) return false;
  const sim_arms arms = irv_sim_arms(p, state, SIM_SOURCE);
  const sim_arm *arm = irv_sim_decide(
      p, state->path, &arms, state->cut && state->cut->passes > 1 ? SIM_FULLY : SIM_IN_PASSING);
  if (!arm) return false;
  const sim_side was = state->sides[SIM_SOURCE];
  state->path = irv_sim_assume(p, state->path, arm->condition);
  irv_sim_jump(p, state, SIM_SOURCE, arm->to);
  note_crossing(look, was.block, was.clock);
  look->stop = SIM_MOVED;
  return true;
}

static bool leads_to_header(const sim_block *block, unsigned distance, const sim_block *ignored) {
  for (size_t i = 0; distance && i < block->successors.count; i++) {
    const sim_block *next = block->successors.items[i];
    if (next != ignored && (next->is_header || leads_to_header(next, distance - 1, ignored)))
      return true;
  }
  return false;
}

// Says whether the target may be about to start a loop, or an iteration that the source has
// started.
static bool is_before_loop(const sim_state *state) {
  const sim_cut *cut = state->cut;
  return leads_to_header(state->sides[SIM_TARGET].block, HEADER_DISTANCE,
                         cut && state->passes < cut->passes ? cut->blocks[SIM_TARGET] : NULL);
}

bool irv_sim_is_new_loop(const sim_prover *p, const sim_state *state, uint32_t loop) {
  const sim_program *program = &p->programs[SIM_SOURCE];
  return loop != IRV_NO_LOOP &&
         (!state->cut ||
          !sim_loop_holds(program, loop, sim_header(program, state->cut->loops[SIM_SOURCE])));
}

bool irv_sim_has_begun_iteration(const sim_prover *p, const sim_lookahead *look) {
  const sim_side *start = &look->original->sides[SIM_SOURCE];
  return look->has_crossed || (start->block->is_header && start->inst == start->block->first &&
                               irv_sim_is_new_loop(p, look->original, start->block->loop));
}

bool irv_sim_catch_up(sim_prover *p, sim_lookahead *look) {
  if (look->state == look->original) return true;
  if (sim_is_past_cut(look->original)) return false;
  const sim_block *target = look->state->sides[SIM_TARGET].block;
  const bool is_preheader = target->successors.count == 1 && leads_to_header(target, 1, NULL);
  if ((irv_sim_has_begun_iteration(p, look) && is_before_loop(look->state)) ||
      (is_preheader &&
       irv_sim_is_new_loop(p, look->original, look->original->sides[SIM_SOURCE].block->loop)))
    return false;
  *look->original = *look->state;
  look->state = look->original;
  look->has_crossed = false;
  look->fuel = FUEL;
  return true;
}

bool irv_sim_wait_for_source(sim_prover *p, sim_lookahead *look, const char *obstacle) {
  if (look->original->path == p->impossible || p->obstacle) return false;
  if (look->stop == SIM_AT_BRANCH && look->original->lead < MAX_LEAD && irv_sim_catch_up(p, look))
    return false;
  return irv_sim_fail(p, obstacle);
}

bool irv_sim_is_diamond(const sim_state *state) {
  const sim_block *block = state->sides[SIM_SOURCE].block, *join = NULL;
  for (size_t i = 0; i < block->successors.count; i++) {
    const sim_block *next = block->successors.items[i];
    while (!next->is_join && next->successors.count == 1) next = next->successors.items[0];
    if (!next->is_join || next->is_header || (join && next != join)) return false;
    join = next;
  }
  return true;
}

static bool is_met(sim_prover *p, const sim_path *path, irv_term holds, const sim_scalar *defined,
                   sim_effort effort) {
  if (defined && irv_sim_settled(p, path, defined)->undefs &&
      !irv_sim_prove(p, path, irv_bv_not(defined->may_be_undef), effort))
    return false;
  return irv_sim_prove(p, path, holds, effort);
}

bool irv_sim_require(sim_prover *p, sim_state *state, irv_term holds, const sim_scalar *defined) {
  if (is_met(p, state->path, holds, defined, SIM_PLAINLY)) return true;
  sim_lookahead look = irv_sim_look(state);
  bool met = false;
  while (!met && irv_sim_look_on(p, &look))
    met = is_met(p, look.state->path, holds, defined, SIM_PLAINLY);
  if (met) irv_sim_catch_up(p, &look);
  if (state->path == p->impossible || p->obstacle) return false;
  if (!met && !is_met(p, look.state->path, holds, defined, SIM_FULLY))
    return irv_sim_wait_for_source(p, &look, "the target may be undefined");
  state->path = defined ? irv_sim_assume_defined(p, state->path, defined) : state->path;
  state->path = irv_sim_assume(p, state->path, holds);
  return state->path != p->impossible;
}
