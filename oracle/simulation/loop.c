// Loops, by induction. The target's loop is cut at its header, and some loop of the source's at a
// block that goes with that. From any state that keeps the invariant, every path must end, leave
// the loop, or bring both sides back to their cuts with the invariant kept. The source goes round
// at least once for each time that the target does, so the target ends wherever the source does.
#include "ir/core/attachment.h"
#include "ir/core/constant.h"
#include "ir/support/fault.h"
#include "oracle/simulation/access.h"
#include "oracle/simulation/equivalents.h"
#include "oracle/simulation/invariant.h"
#include "oracle/simulation/lockstep.h"
#include "oracle/simulation/lookahead.h"
#include "oracle/simulation/memory.h"
#include "oracle/simulation/promises.h"

enum {
  MAX_ALIGNMENTS = 12,
  MAX_TRIES = 60,
  MAX_PASSES = 64,
  MAX_ADVANCES = 200,
  MAX_FORKS = 12,
  MAX_STEPS = 20000,
  MAX_SEARCHED = 64,
  UNRELATED_NAMES = 2,
};

// One way to pair the target's loop with one of the source's.
typedef struct alignment {
  uint32_t loop;
  const sim_block *block;
  uint32_t passes;
  uint32_t cost; // the likeliest has the least
  bool is_alone; // as in sim_cut
} alignment;

typedef IRV_VEC(alignment) alignment_list;

static const sim_block *block_at(const sim_program *program, uint32_t place) {
  return program->blocks.items[program->loops.order[place]->value.index];
}

static bool leads_to(const sim_block *from, const sim_block *to) {
  for (size_t i = 0; i < from->successors.count; i++)
    if (from->successors.items[i] == to) return true;
  return false;
}

// Returns the one successor in the loop of a block that may also leave it, or NULL.
static const sim_block *way_on(const sim_program *program, uint32_t loop, const sim_block *block) {
  const sim_block *inside = NULL;
  bool exits = false;
  for (size_t i = 0; i < block->successors.count; i++) {
    const sim_block *next = block->successors.items[i];
    if (sim_loop_holds(program, loop, next) && inside) return NULL;
    if (sim_loop_holds(program, loop, next)) inside = next;
    exits |= !sim_loop_holds(program, loop, next);
  }
  return exits && block->first->block->last->op.code != IRV_OP_INVOKE ? inside : NULL;
}

// What tells one loop from another.
typedef struct shape {
  const irv_block *header;
  uint32_t inner_loops;
  bool latch_exits;
  bool must_progress, may_have_to_progress;
  uint64_t strides; // a bit for each step of an integer phi, from 1 to 64
} shape;

static bool has_progress_property(const irv_inst *branch) {
  const irv_md_node *loop = irv_attachment_get(&branch->value, IRV_KIND_LOOP);
  for (uint32_t i = 1; loop && i < loop->num_operands; i++) {
    const irv_md_node *property = irv_as_node(irv_node_operand(loop, i));
    if (property && property->num_operands &&
        irv_symbol_is(irv_md_text(irv_node_operand(property, 0)), "llvm.loop.mustprogress"))
      return true;
  }
  return false;
}

static uint64_t stride_bit(const irv_inst *phi, const irv_value *next) {
  int64_t stride = 0;
  for (const irv_inst *add; next != &phi->value; next = irv_inst_operand(add, 0)) {
    add = irv_as_inst(next);
    if (!add || (add->op.code != IRV_OP_ADD && add->op.code != IRV_OP_OR) ||
        irv_inst_operand(add, 1)->kind != IRV_VALUE_INT || add->value.type->bits > 64)
      return 0;
    const uint32_t spare = 64 - add->value.type->bits;
    stride += (int64_t)(irv_const_low_bits(irv_inst_operand(add, 1)) << spare) >> spare;
    if (llabs(stride) > MAX_PASSES) return 0;
  }
  return stride ? UINT64_C(1) << (llabs(stride) - 1) : 0;
}

static shape shape_of(const sim_program *program, uint32_t loop) {
  const sim_block *header = sim_header(program, loop);
  shape s = {header->first->block, .must_progress = true};
  for (uint32_t at = program->loops.loops[loop].first; at < program->loops.loops[loop].end; at++) {
    const sim_block *block = block_at(program, at);
    const irv_inst *last = block->first->block->last;
    s.inner_loops += block->is_header && block != header;
    if (!leads_to(block, header)) continue;
    s.latch_exits |= way_on(program, loop, block) != NULL;
    s.must_progress &= has_progress_property(last);
    s.may_have_to_progress |= has_progress_property(last);
    for (const irv_inst *phi = header->first->block->first; phi->op.code == IRV_OP_PHI;
         phi = phi->next)
      if (irv_phi_value_from(phi, last->block))
        s.strides |= stride_bit(phi, irv_phi_value_from(phi, last->block));
  }
  const irv_function *function = header->frame->function;
  s.must_progress |= irv_function_has_attr(function, IRV_ATTR_MUSTPROGRESS) ||
                     irv_function_has_attr(function, IRV_ATTR_WILLRETURN);
  return s;
}

static void add_alignment(alignment_list *list, alignment a) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i].loop == a.loop && list->items[i].block == a.block &&
        list->items[i].passes == a.passes)
      return;
  size_t at = list->count;
  IRV_PUSH(*list, a);
  for (; at && list->items[at - 1].cost > a.cost; at--) list->items[at] = list->items[at - 1];
  list->items[at] = a;
}

// Returns how unlikely two loops are to be one. Passes keep the names of phis, or add to them.
static uint32_t distance(const shape *source, const shape *target) {
  uint32_t by_names = UNRELATED_NAMES;
  for (const irv_inst *a = source->header->first; a->op.code == IRV_OP_PHI; a = a->next) {
    for (const irv_inst *b = target->header->first; a->value.name && b->op.code == IRV_OP_PHI;
         b = b->next) {
      if (a->value.name == b->value.name) return 0;
      if (b->value.name && irv_symbol_starts_with(b->value.name, a->value.name->data)) by_names = 0;
    }
  }
  return by_names + 4 * (uint32_t)abs((int)source->inner_loops - (int)target->inner_loops);
}

// Unrolling and vectorising give the target a counter whose step is the number of passes.
static void add_alignments(alignment_list *list, alignment a, const shape *source,
                           const shape *target) {
  a.cost += distance(source, target);
  const uint64_t new_strides = target->strides & ~source->strides & ~UINT64_C(1);
  for (a.passes = 2; a.passes <= MAX_PASSES && !target->inner_loops; a.passes++)
    if (new_strides >> (a.passes - 1) & 1)
      add_alignment(list,
                    (alignment){a.loop, a.block, a.passes, a.cost + (target->strides & 1 ? 2 : 0)});
  a.passes = 1;
  a.cost++;
  add_alignment(list, a);
}

// Offers a loop's header, and the blocks after its first tests, at which rotation puts the header.
static void offer_loop(const sim_program *program, alignment_list *list, uint32_t loop,
                       uint32_t cost, const shape *target) {
  const shape source = shape_of(program, loop);
  const bool is_rotated = target->latch_exits && !source.latch_exits;
  const sim_block *header = sim_header(program, loop), *block = header;
  add_alignments(list, (alignment){loop, header, .cost = cost + 2 * is_rotated}, &source, target);
  for (uint32_t tests = 0, steps = 0; tests < 2 && steps < MAX_SEARCHED; steps++) {
    const sim_block *next =
        block->successors.count == 1 ? block->successors.items[0] : way_on(program, loop, block);
    if (!next || next == header) return;
    if (block->successors.count > 1)
      add_alignment(
          list, (alignment){loop, next, 1,
                            cost + (is_rotated ? 1 : 5) + 2 * tests++ + distance(&source, target)});
    if (next->is_header) return;
    block = next;
  }
}

static alignment_list find_alignments(const sim_prover *p, const sim_state *state,
                                      const shape *target) {
  const sim_program *program = &p->programs[SIM_SOURCE];
  const sim_side *source = &state->sides[SIM_SOURCE];
  alignment_list list = {0};
  if (source->ending) return list;
  if (irv_sim_is_new_loop(p, state, source->block->loop)) {
    const shape own = shape_of(program, source->block->loop);
    if (source->inst == source->block->first)
      add_alignments(&list, (alignment){source->block->loop, source->block}, &own, target);
    offer_loop(program, &list, source->block->loop, 1, target);
  }
  // The first test of an outer loop may have led the source straight to an inner one.
  const uint32_t outer =
      source->block->is_header ? program->loops.loops[source->block->loop].parent : IRV_NO_LOOP;
  if (target->inner_loops && irv_sim_is_new_loop(p, state, outer))
    offer_loop(program, &list, outer, 1, target);
  // The headers that come next, the nearest first.
  IRV_VEC(const sim_block *) queue = {0};
  irv_map seen = {0};
  IRV_PUSH(queue, source->block);
  for (uint32_t i = 0, found = 0; i < queue.count && i < MAX_SEARCHED && found < 3; i++) {
    const sim_block *block = queue.items[i];
    if (i && block->is_header && irv_sim_is_new_loop(p, state, block->loop))
      offer_loop(program, &list, block->loop, 1 + 3 * found++, target);
    for (size_t k = 0; k < block->successors.count; k++)
      if (block->successors.items[k]->order > block->order &&
          irv_map_add(&seen, block->successors.items[k]))
        IRV_PUSH(queue, block->successors.items[k]);
  }
  IRV_VEC_FREE(queue);
  irv_map_free(&seen);
  return list;
}

static bool is_at(const sim_state *state, const sim_block *block, uint32_t passes) {
  const sim_side *source = &state->sides[SIM_SOURCE];
  return !source->ending && source->block == block && source->inst == block->first &&
         (!passes || state->passes == passes);
}

// Runs the source to the next join, to `block`, or to a branch that it cannot decide.
static sim_stop advance_one(sim_prover *p, sim_state *state, const sim_block *block,
                            uint32_t passes) {
  const sim_side *source = &state->sides[SIM_SOURCE];
  for (size_t steps = 0; steps < MAX_STEPS && !(passes && state->passes > passes); steps++) {
    sim_lookahead look = {state, NULL, irv_sim_step(p, state, SIM_SOURCE)};
    if (look.stop != SIM_MOVED && (look.stop != SIM_AT_BRANCH || irv_sim_is_diamond(state) ||
                                   !irv_sim_look_past_branch(p, &look)))
      return look.stop;
    if (is_at(state, block, passes) ||
        (!source->ending && source->block->is_join && source->inst == source->block->first))
      return SIM_MOVED;
  }
  return SIM_STUCK;
}

// Takes the source of each state to the start of a block, and merges the states there. With
// `passes`, that is the source's cut, which it must come to so often, or else, if there is a list
// of `exits`, leave its loop.
static void advance(sim_prover *p, sim_states *states, const sim_block *block, uint32_t passes,
                    sim_states *exits) {
  for (size_t advances = 0, forks = 0; irv_sim_tick(p); advances++) {
    irv_sim_merge_all(p, states);
    size_t next = states->count;
    for (size_t i = 0; i < states->count; i++) {
      const sim_state *state = states->items[i];
      if (!is_at(state, block, passes) &&
          (next == states->count || state->sides[SIM_SOURCE].block->order <
                                        states->items[next]->sides[SIM_SOURCE].block->order))
        next = i;
    }
    if (next == states->count) return;
    sim_state *state = states->items[next];
    for (states->count--; next < states->count; next++)
      states->items[next] = states->items[next + 1];
    p->unproved = NULL;
    const bool is_past = !passes && state->sides[SIM_SOURCE].block->order >=
                                        p->programs[SIM_SOURCE].loops.loops[block->loop].end;
    const sim_stop stop =
        advances < MAX_ADVANCES && !is_past ? advance_one(p, state, block, passes) : SIM_STUCK;
    if (stop == SIM_MOVED) {
      IRV_PUSH(*states, state);
    } else if (exits && state->passes >= SIM_LEFT_LOOP) {
      IRV_PUSH(*exits, state);
    } else if (stop == SIM_AT_BRANCH &&
               (irv_sim_is_diamond(state) || forks++ < MAX_FORKS * IRV_MAX(passes, 1))) {
      irv_sim_fork_source(p, state, states);
    } else if (state->path != p->impossible) {
      irv_sim_fail(p, "loops whose iterations do not go together");
      irv_sim_recover(p, state);
    }
  }
}

static void leave_cut(const sim_prover *p, sim_state *state, const sim_state *entry) {
  const sim_cut *outer = state->cut = entry->cut;
  const sim_side *source = &state->sides[SIM_SOURCE];
  state->passes = entry->passes;
  if (!outer) return;
  state->passes +=
      source->block == outer->blocks[SIM_SOURCE] && source->block->loop == outer->loops[SIM_SOURCE];
  if (!sim_loop_holds(&p->programs[SIM_SOURCE], outer->loops[SIM_SOURCE], source->block))
    state->passes = SIM_LEFT_LOOP;
}

static bool has_vectors(const sim_block *block) {
  IRV_FOR_EACH_INST (inst, block->first->block)
    if (irv_type_is_vector(inst->value.type)) return true;
  return false;
}

// Says whether a variable only ever grows or shrinks on a path round its loop, or else would come
// to every value, though there is one that it never has.
static bool cannot_go_on_for_ever(const sim_invariant *v, const sim_path *path,
                                  const sim_variable *variable) {
  sim_prover *p = v->p;
  const irv_term before = variable->generic->sym.bits, after = variable->model->sym.bits;
  const irv_term step = irv_bv_sub(after, before);
  const irv_term moves[] = {irv_bv_ult(before, after), irv_bv_ult(after, before),
                            irv_bv_slt(before, after), irv_bv_slt(after, before)};
  const irv_term ends[] = {number_like(after, 0), irv_bv_int(p->graph, after->width, -1),
                           irv_bv_signed_min(p->graph, after->width),
                           irv_bv_signed_max(p->graph, after->width)};
  const bool visits_all = irv_term_is_const(step) && irv_term_uint(step) % 2;
  for (size_t i = 0; i < IRV_COUNT_OF(moves); i++)
    if (irv_sim_prove(p, path, moves[i], SIM_BRIEFLY) ||
        (visits_all && irv_sim_prove(p, path, irv_bv_ne(after, ends[i]), SIM_BRIEFLY)))
      return true;
  return false;
}

// Says whether a loop of the source's that has no events ends, given the states that have just kept
// its invariant. It does if it must progress, or if one of its variables says so.
static bool must_end(const sim_invariant *v, const sim_states *back_edges) {
  sim_prover *p = v->p;
  if (!back_edges->count ||
      shape_of(&p->programs[SIM_SOURCE], v->cut->loops[SIM_SOURCE]).must_progress)
    return true;
  if (back_edges->count == 1 && back_edges->items[0]->path == p->impossible) return true;
  for (size_t i = 0; back_edges->count == 1 && i < v->plan->variables.count; i++) {
    const sim_variable *variable = v->plan->variables.items[i];
    if (!variable->entry || variable->leader || variable->may_be_undef ||
        variable->home == SIM_IN_MEMORY)
      continue;
    if (cannot_go_on_for_ever(v, back_edges->items[0]->path, variable)) return true;
  }
  return false;
}

static void induct(sim_prover *p, sim_loop_plan *plan, const alignment *a, sim_state *entry,
                   sim_states *exits) {
  const sim_block *header = entry->sides[SIM_TARGET].block;
  const sim_cut *cut = SIM_COPY(p, (sim_cut){entry->cut,
                                             sim_next_serial(p),
                                             {a->loop, header->loop},
                                             {a->block, header},
                                             a->passes,
                                             a->passes > 1 && has_vectors(header),
                                             a->is_alone});
  for (const sim_stores *each = entry->unmatched; each; each = each->next)
    irv_sim_drop_idle_stores(p, entry, &each->store->at);
  if (!a->is_alone) irv_sim_match_phis(p, entry);
  const size_t first_ahead = p->fact_log.count;
  const sim_path *ahead = a->is_alone ? entry->path : irv_sim_path_ahead(p, entry);
  const size_t end_ahead = p->fact_log.count;
  if (plan->uses_memory) irv_sim_clear_plan(plan);
  sim_invariant invariant = {
      p,
      plan,
      cut,
      entry,
      ahead,
      a->passes > 1 || a->is_alone ||
          irv_map_find(&p->lessons.strong_loops, irv_sim_key(p, header->order, 0, 0)),
      irv_terms_count(p->graph)};
  const size_t first_claim = p->claims.count;
  bool is_kept = entry->path == p->impossible;
  for (size_t tries = 0; !is_kept && irv_sim_tick(p); tries++) {
    if (tries == MAX_TRIES) irv_sim_fail(p, "a loop whose invariant does not settle");
    sim_region region = {cut};
    p->claims.count = first_claim;
    const size_t first_fact = p->fact_log.count;
    sim_state *start = irv_sim_generalise(&invariant);
    if (a->is_alone)
      IRV_PUSH(region.back_edges, start);
    else
      irv_sim_explore(p, &region, start);
    advance(p, &region.back_edges, a->block, a->passes, a->is_alone ? &region.exits : NULL);
    is_kept = !p->obstacle;
    p->is_ever_defined |= region.back_edges.count && !a->is_alone;
    for (size_t i = 0; i < region.back_edges.count && !p->obstacle; i++) {
      is_kept &= irv_sim_is_kept(&invariant, region.back_edges.items[i]);
      if (p->obstacle) irv_sim_recover(p, region.back_edges.items[i]);
    }
    if (is_kept && a->is_alone && !IRV_FAULT("lone-loop-need-not-end") &&
        !must_end(&invariant, &region.back_edges))
      is_kept = irv_sim_fail(p, "a loop that may not end, and that the target does not have");
    if (is_kept && region.back_edges.count) irv_sim_age_claims(p, first_claim, invariant.generic);
    for (size_t i = 0; is_kept && i < region.exits.count; i++) {
      leave_cut(p, region.exits.items[i], entry);
      IRV_PUSH(*exits, region.exits.items[i]);
    }
    irv_sim_region_free(&region);
    if (!is_kept) irv_sim_forget_facts(p, first_fact, p->fact_log.count);
  }
  irv_sim_forget_facts(p, first_ahead, end_ahead);
  IRV_VEC_FREE(invariant.written);
  IRV_VEC_FREE(invariant.predicates);
}

static void forget_plans(sim_prover *p, uint32_t loop) {
  const sim_program *program = &p->programs[SIM_TARGET];
  irv_sim_clear_plan(&p->loop_plans[loop]);
  for (uint32_t inner = loop + 1; inner < program->loops.num_loops; inner++) {
    if (!sim_loop_holds(program, loop, sim_header(program, inner))) continue;
    p->loop_plans[inner].alignment = 0;
    irv_sim_clear_plan(&p->loop_plans[inner]);
  }
}

static void try_alignment(sim_prover *p, const alignment *a, const shape *target,
                          const sim_states *entries, sim_states *exits) {
  sim_loop_plan *plan = &p->loop_plans[entries->items[0]->sides[SIM_TARGET].block->loop];
  if (plan->loop != a->loop || plan->block != a->block || plan->passes != a->passes)
    forget_plans(p, entries->items[0]->sides[SIM_TARGET].block->loop);
  if (!IRV_FAULT("loop-need-not-end") &&
      !irv_sim_may_loop(p, shape_of(&p->programs[SIM_SOURCE], a->loop).must_progress,
                        target->may_have_to_progress))
    return;
  sim_states aligned = {0};
  for (size_t i = 0; i < entries->count; i++) IRV_PUSH(aligned, irv_sim_copy(p, entries->items[i]));
  advance(p, &aligned, a->block, 0, NULL);
  for (size_t i = 0; i < aligned.count && !p->obstacle; i++) {
    induct(p, plan, a, aligned.items[i], exits);
    plan->loop = a->loop;
    plan->block = a->block;
    plan->passes = a->passes;
  }
  IRV_VEC_FREE(aligned);
}

static void prove_from(sim_prover *p, const sim_states *entries, sim_states *exits) {
  sim_state *first = entries->items[0];
  const uint32_t loop = first->sides[SIM_TARGET].block->loop;
  sim_loop_plan *plan = &p->loop_plans[loop];
  const shape target = shape_of(&p->programs[SIM_TARGET], loop);
  alignment_list list = find_alignments(p, first, &target);
  const size_t count = IRV_MIN(list.count, MAX_ALIGNMENTS), known_exits = exits->count,
               known_claims = p->claims.count;
  const char *obstacle = NULL;
  const irv_inst *places[2] = {0};
  bool is_proved = false;
  for (size_t tried = 0; tried < count && !is_proved && !p->obstacle; tried++) {
    // The one that worked last is tried first.
    const size_t index = (plan->alignment + tried) % count;
    exits->count = known_exits;
    p->claims.count = known_claims;
    try_alignment(p, &list.items[index], &target, entries, exits);
    is_proved = !p->obstacle;
    if (is_proved) plan->alignment = index;
    if (is_proved || p->has_learnt || p->is_hopeless) break;
    if (!obstacle) memcpy((void *)places, (void *)p->obstacle_at, sizeof places);
    if (!obstacle) obstacle = p->obstacle;
    p->obstacle = NULL;
  }
  IRV_VEC_FREE(list);
  if (is_proved || p->obstacle) return;
  exits->count = known_exits;
  for (size_t i = 0; i < entries->count && !p->obstacle; i++) {
    irv_sim_fail(p, obstacle ? obstacle : "a loop that the source does not have");
    irv_sim_recover(p, entries->items[i]);
  }
  if (obstacle) memcpy((void *)p->obstacle_at, (void *)places, sizeof places);
}

// States in which the source is bound for the same loop are proved as one.
void irv_sim_prove_loop(sim_prover *p, sim_states *entries, sim_states *exits) {
  const shape target =
      shape_of(&p->programs[SIM_TARGET], entries->items[0]->sides[SIM_TARGET].block->loop);
  sim_states group = {0};
  while (entries->count && !p->obstacle) {
    const sim_block *wanted = NULL;
    size_t kept = 0;
    group.count = 0;
    for (size_t i = 0; i < entries->count; i++) {
      alignment_list list = find_alignments(p, entries->items[i], &target);
      const sim_block *block = list.count ? list.items[0].block : NULL;
      IRV_VEC_FREE(list);
      if (!i) wanted = block;
      if (block == wanted)
        IRV_PUSH(group, entries->items[i]);
      else
        entries->items[kept++] = entries->items[i];
    }
    entries->count = kept;
    prove_from(p, &group, exits);
  }
  entries->count = 0;
  IRV_VEC_FREE(group);
}

static irv_term key_of(sim_prover *p, const sim_block *header) {
  return irv_sim_key(p, header->frame->name, header->first->value.index, 0);
}

void irv_sim_suspect_lone_loop(sim_prover *p, sim_state *state) {
  const uint32_t loop = state->sides[SIM_SOURCE].block->loop;
  irv_sim_fail(p, "a loop that the target does not have");
  irv_sim_recover(p, state);
  if (p->obstacle && irv_sim_is_new_loop(p, state, loop))
    p->lone_loop = key_of(p, sim_header(&p->programs[SIM_SOURCE], loop));
}

bool irv_sim_is_at_lone_loop(sim_prover *p, const sim_state *state) {
  const sim_side *source = &state->sides[SIM_SOURCE];
  const sim_block *header = source->block;
  if (!p->lessons.lone_loops.count || !header->is_header || source->inst != header->first)
    return false;
  // No loop is skipped that holds a cut, and those in one that is skipped are too.
  for (const sim_cut *cut = state->cut; cut; cut = cut->parent)
    if (sim_loop_holds(&p->programs[SIM_SOURCE], header->loop, cut->blocks[SIM_SOURCE]))
      return false;
  return (state->cut && state->cut->is_alone && state->passes < SIM_LEFT_LOOP) ||
         irv_map_find(&p->lessons.lone_loops, key_of(p, header));
}

bool irv_sim_skip_lone_loop(sim_prover *p, sim_state *state) {
  const sim_block *header = state->sides[SIM_SOURCE].block;
  sim_loop_plan plan = {0};
  sim_states exits = {0};
  induct(p, &plan, &(alignment){header->loop, header, 1, .is_alone = true}, irv_sim_copy(p, state),
         &exits);
  irv_sim_clear_plan(&plan);
  size_t count = 0;
  for (size_t i = 0; i < exits.count; i++)
    if (exits.items[i]->path != p->impossible) exits.items[count++] = exits.items[i];
  exits.count = count;
  irv_sim_merge_all(p, &exits);
  if (exits.count > 1)
    irv_sim_fail(p, "a loop with several ways out that the target does not have");
  if (!p->obstacle && !exits.count) state->path = p->impossible;
  if (!p->obstacle && exits.count) {
    sim_state *after = exits.items[0];
    after->sides[SIM_TARGET].clock = state->sides[SIM_TARGET].clock;
    after->lead = state->lead;
    after->lead_clock = state->lead_clock;
    *state = *after;
  }
  IRV_VEC_FREE(exits);
  return !p->obstacle && state->path != p->impossible;
}
