// The search's loop, and the inputs that it keeps.
#include "ir/support/process.h"
#include "oracle/search/state.h"

enum {
  MUTATIONS = 10, // of one recorded path
  MAX_REPAIRS = 10,
  MAX_KEPT = 4000,
  FIRST_INPUTS = 4,
  MAX_UNEXPLORED = 8,  // past that, only inputs with a new edge near the change wait their turn
  COST_OF_TRACING = 4, // in steps, for each of the run's
  COST_OF_A_RUN = 300, // likewise, apart from its steps
  LEAST_IDLE_WORK = 1000000,
  LEAST_IDLE_RUNS = 600,
  LEAST_WORK_TO_START_OVER = 4000000,
  MAX_LOOP_BOUNDS = 3,
  WORK_ON_LONGEST_RUNS = 1500000,
};

#define STEPS_A_SECOND 5e7

// Long runs come on top of a search that is not a brief one.
#define LEAST_SECONDS_FOR_LONG_RUNS 0.2
#define LONG_RUNS_SHARE 0.05

irv_search *irv_search_create(irv_tester *tester) {
  irv_search *search = IRV_NEW(irv_search);
  search->tester = tester;
  search->rng = irv_rng_for(tester->options.seed, UINT64_MAX);
  search->inverter = (irv_inverter){&search->path, &tester->chooser.hints, &search->rng};
  return search;
}

// The inputs that a search keeps share the accidents of its first ones, which may bar the way on.
// So one that is stuck forgets them, and keeps only what it has learned about numbers.
static void start_over(irv_search *search) {
  for (size_t i = 0; i < search->kept.count; i++) {
    irv_input_free(&search->kept.items[i]->input);
    free(search->kept.items[i]);
  }
  search->kept.count = search->unexplored.count = search->near_edges.count =
      search->far_edges.count = 0;
  for (size_t side = 0; side < 2; side++) {
    irv_edge_record *records = search->edges[side].items;
    for (size_t i = 0; i < search->edges[side].count; i++)
      records[i] = (irv_edge_record){.was_reached = records[i].was_reached};
  }
  irv_map_clear(&search->attempts);
  search->work_at_start = search->work_at_progress = search->work;
}

static bool is_stuck(const irv_search *search) {
  const uint64_t idle = search->work - search->work_at_progress;
  return idle >
             IRV_MAX(search->work_at_progress - search->work_at_start, LEAST_WORK_TO_START_OVER) &&
         idle > search->work_at_start / 8;
}

void irv_search_destroy(irv_search *search) {
  if (!search) return;
  start_over(search);
  irv_map_free(&search->turns);
  IRV_VEC_FREE(search->kept);
  IRV_VEC_FREE(search->unexplored);
  IRV_VEC_FREE(search->edges[0]);
  IRV_VEC_FREE(search->edges[1]);
  IRV_VEC_FREE(search->near_edges);
  IRV_VEC_FREE(search->far_edges);
  IRV_VEC_FREE(search->weights);
  IRV_VEC_FREE(search->assignments);
  IRV_VEC_FREE(search->mutations);
  IRV_VEC_FREE(search->repairs);
  irv_map_free(&search->attempts);
  irv_map_free(&search->instances);
  irv_path_free(&search->path);
  irv_inverter_free(&search->inverter);
  irv_input_free(&search->parent);
  free(search);
}

double irv_search_work(const irv_search *search) {
  return ((double)search->work + (double)search->inverter.work / 4) / STEPS_A_SECOND +
         search->solver_seconds;
}

static uint32_t below(irv_search *search, size_t bound) {
  return irv_rng_below(&search->rng, bound);
}

irv_edge_record *irv_record_of_edge(irv_search *search, const irv_edge *edge, bool in_target) {
  while (search->edges[in_target].count <= edge->index)
    IRV_PUSH(search->edges[in_target], (irv_edge_record){0});
  return &search->edges[in_target].items[edge->index];
}

void irv_trace_side(irv_search *search, irv_tested_side *side, uint64_t fuel) {
  side->machine.fuel = fuel;
  search->tester->chooser.running = &side->machine;
  irv_record_path(&search->path, &side->machine, side->function);
  search->work += COST_OF_TRACING * side->machine.run.steps + COST_OF_A_RUN;
  search->inverter.spare_address = irv_spare_address(search->tester);
}

static void note_news(irv_search *search) {
  search->work_at_news = search->work;
  search->runs_since_news = 0;
}

// Small counts are told apart exactly, so that a loop which matches a keyword is seen to advance.
static uint32_t magnitude_of(uint32_t hits) {
  enum { EXACT = 16 };
  return 1U << (hits <= EXACT ? hits - 1
                              : IRV_MIN(EXACT + 27U - (unsigned)__builtin_clz(hits), 31));
}

typedef enum run_quality { UNDEFINED_RUN, WEAK_RUN, GOOD_RUN } run_quality;

// Notes the edges of a side's last run, as those of the input that would be kept next. Returns how
// near to the change the nearest new one is, or 0.
static unsigned note_edges(irv_search *search, const irv_machine *machine, run_quality quality) {
  const bool in_target = machine->setting.is_target;
  unsigned news = 0;
  for (size_t i = 0; i < machine->edges.count; i++) {
    const irv_edge *edge = machine->edges.items[i];
    irv_edge_record *record = irv_record_of_edge(search, edge, in_target);
    const uint32_t magnitude = quality == UNDEFINED_RUN ? 0 : magnitude_of(edge->hits);
    const uint32_t known = record->counts | (quality == GOOD_RUN ? 0 : record->weak_counts);
    record->runs++;
    if (record->is_touched && !(magnitude & ~known)) continue;
    const unsigned nearness = irv_nearness(search, irv_as_inst(edge->to->value)->block->function);
    irv_edge_names *list = nearness > 1 ? &search->near_edges : &search->far_edges;
    if (!record->is_touched) IRV_PUSH(*list, (irv_edge_name){edge, in_target});
    // How often a callee's edge is taken says little, unless it is more often than ever.
    if (nearness > 1 || magnitude >= known) {
      news = IRV_MAX(news, known ? 1 : nearness);
      if (!known || (quality == GOOD_RUN && below(search, 2)))
        record->input = (uint32_t)search->kept.count;
    }
    if (magnitude && !record->was_reached && nearness > 1) note_news(search);
    record->was_reached |= magnitude != 0;
    record->is_touched = true;
    *(quality == GOOD_RUN ? &record->counts : &record->weak_counts) |= magnitude;
  }
  return news;
}

// A later input replaces an earlier for some of its edges, above all if it runs faster.
static void claim_edges(irv_search *search, const irv_machine *machine, uint64_t steps) {
  for (size_t i = 0; i < machine->edges.count; i++) {
    irv_edge_record *record =
        irv_record_of_edge(search, machine->edges.items[i], machine->setting.is_target);
    const irv_kept_input *old = search->kept.items[record->input];
    if (old->needs_repair || !below(search, steps < old->steps ? 3 : 16))
      record->input = (uint32_t)search->kept.count - 1;
  }
}

static void drop_unused_outcomes(irv_tester *tester) {
  irv_input *input = &tester->input;
  bool *is_used = IRV_NEW_ARRAY(bool, input->outcomes.count + 1);
  const irv_machine *source = &tester->source.machine;
  for (size_t i = 0; i < source->calls.count; i++)
    if (source->calls.items[i]->outcome) is_used[source->calls.items[i]->outcome->index] = true;
  for (size_t i = input->outcomes.count; i-- > 0;)
    if (!is_used[i]) irv_input_forget_outcome(input, i);
  free(is_used);
}

static void keep(irv_search *search, unsigned news, run_quality quality) {
  irv_tester *tester = search->tester;
  irv_kept_input *kept = IRV_NEW(irv_kept_input);
  *kept = (irv_kept_input){
      .style = tester->chooser.style, tester->source.machine.run.steps, quality == UNDEFINED_RUN};
  drop_unused_outcomes(tester);
  irv_input_copy(&kept->input, &tester->input);
  IRV_PUSH(search->kept, kept);
  if (news > 1 || search->unexplored.count < MAX_UNEXPLORED)
    IRV_PUSH(search->unexplored, (uint32_t)search->kept.count - 1);
  if (news > 1) search->work_at_progress = search->work;
  if (quality != GOOD_RUN) return;
  claim_edges(search, &tester->source.machine, kept->steps);
  claim_edges(search, &tester->target.machine, kept->steps);
}

static void learn(irv_search *search, const irv_assignment *assignments, size_t count,
                  bool is_repair) {
  for (const irv_assignment *it = assignments; it < assignments + count; it++)
    if (it->variable.reader && irv_type_is_int(it->variable.type))
      irv_learn_number(&search->tester->chooser.lookahead, it->variable.reader->value, it->bits,
                       is_repair);
}

static irv_judgement judge(irv_search *search, uint64_t fuel) {
  irv_tester *tester = search->tester;
  tester->steps = 0;
  tester->effort = search->result.suspects < 2 ? 100 : 4;
  tester->target_runs = below(search, 8) ? 1 : 0;
  const irv_judgement judgement = irv_judge_input(tester, fuel);
  tester->target_runs = 0;
  search->work += tester->steps + COST_OF_A_RUN;
  search->runs_since_news++;
  irv_count_judgement(&search->result, judgement);
  return judgement;
}

static bool has_ended_well(const irv_machine *machine) { return machine->run.end < IRV_END_UB; }

// Repairs the input until the source ends well, if it can. It may give the run more `fuel`.
static void repair(irv_search *search, uint64_t *fuel) {
  irv_tester *tester = search->tester;
  irv_machine *source = &tester->source.machine;
  for (size_t i = 0, long_runs = 0; i < MAX_REPAIRS && long_runs < 3; i++) {
    irv_trace_side(search, &tester->source, *fuel);
    if (has_ended_well(source)) return;
    const bool is_long = source->run.steps > *fuel;
    long_runs += is_long;
    if ((!is_long || below(search, 32)) && irv_repair_input(search)) continue;
    // Some code takes long whatever its input. Waiting for it must not become all that is done.
    if (!is_long || search->work_in_vain > search->work / 4) return;
    source->fuel = tester->options.fuel;
    irv_machine_run(source, tester->source.function, &(irv_policy){0});
    search->work += source->run.steps;
    if (source->run.end == IRV_END_EXHAUSTED) search->work_in_vain += source->run.steps;
    if (source->run.end != IRV_END_EXHAUSTED) *fuel += source->run.steps;
    if (source->run.end != IRV_END_UB) return;
  }
}

// Judges the tester's input, repairs it if need be, and keeps it if it is new. Returns whether it
// was.
static bool try_input(irv_search *search, uint64_t fuel, bool is_wanted) {
  irv_tester *tester = search->tester;
  const irv_machine *source = &tester->source.machine;
  search->repairs.count = 0;
  irv_judgement judgement = judge(search, fuel);
  if (judgement != IRV_JUDGED_WRONG && !has_ended_well(source)) {
    repair(search, &fuel);
    judgement = judge(search, fuel);
    if (has_ended_well(source)) learn(search, search->repairs.items, search->repairs.count, true);
  }
  if (judgement == IRV_JUDGED_WRONG || search->kept.count == MAX_KEPT) return false;
  const bool is_defined = has_ended_well(source);
  const run_quality quality = !is_defined ? UNDEFINED_RUN
                              : judgement == IRV_JUDGED_AGREES && !source->run.approximation
                                  ? GOOD_RUN
                                  : WEAK_RUN;
  unsigned news = note_edges(search, source, quality);
  if (is_defined) {
    const unsigned in_target = note_edges(search, &tester->target.machine, quality);
    news = IRV_MAX(IRV_MAX(news, in_target), is_wanted);
  }
  if (!news && search->kept.count) return false;
  keep(search, news, quality);
  if (news > 1 && judgement == IRV_JUDGED_AGREES && irv_fit_blocks(tester)) judge(search, fuel);
  return true;
}

static void try_fresh_input(irv_search *search) {
  irv_tester *tester = search->tester;
  irv_clear_input(tester, (irv_rng){irv_rng_next(&search->rng)});
  irv_choose_roomy_arguments(&tester->chooser, tester->source.function);
  try_input(search, IRV_SHORT_FUEL, false);
}

// Ranks an edge as a place to go on from, the lower the better: by how often it has been taken, and
// by whether the block that it leads to has a way out that has not.
static uint64_t staleness(irv_search *search, irv_edge_name name) {
  const irv_edge_record *record = irv_record_of_edge(search, name.edge, name.in_target);
  const uint64_t runs = record->runs, steps = search->kept.items[record->input]->steps;
  const irv_op *last = name.edge->to;
  while (!last->edges && !irv_inst_is_terminator(irv_as_inst(last->value))) last++;
  bool is_frontier = !record->counts;
  for (size_t i = 0; i < irv_inst_num_successors(irv_as_inst(last->value)); i++)
    is_frontier |= !irv_record_of_edge(search, &last->edges[i], name.in_target)->counts;
  return runs * (steps + 4000) * (is_frontier ? 1 : 8);
}

static const irv_kept_input *choose_parent(irv_search *search) {
  if (search->unexplored.count && below(search, 4))
    return search->kept.items[IRV_POP(search->unexplored)];
  const irv_edge_names *list =
      search->far_edges.count && (!search->near_edges.count || !below(search, 6))
          ? &search->far_edges
          : &search->near_edges;
  if (!list->count || !below(search, 10))
    return search->kept.items[below(search, search->kept.count)];
  irv_edge_name best = list->items[below(search, list->count)];
  for (size_t i = below(search, 8); i > 0; i--) {
    const irv_edge_name other = list->items[below(search, list->count)];
    if (staleness(search, other) < staleness(search, best)) best = other;
  }
  return search->kept.items[irv_record_of_edge(search, best.edge, best.in_target)->input];
}

static void restore(irv_search *search, const irv_input *input, irv_style style) {
  irv_tester *tester = search->tester;
  irv_input_copy(&tester->input, input);
  tester->input.rng.state = irv_rng_next(&search->rng);
  irv_chooser_resume(&tester->chooser, style);
}

static bool is_refuted(const irv_search *search) {
  return search->result.verdict == IRV_TEST_WRONG;
}

static void explore(irv_search *search, const irv_kept_input *parent) {
  irv_tester *tester = search->tester;
  const uint64_t fuel = IRV_MIN(IRV_SHORT_FUEL + 2 * parent->steps, tester->options.fuel);
  restore(search, &parent->input, parent->style);
  if (parent->needs_repair && below(search, 2)) {
    try_input(search, fuel, false);
    return;
  }
  irv_trace_side(
      search, parent->needs_repair || !below(search, 3) ? &tester->source : &tester->target, fuel);
  irv_input_copy(&search->parent, &tester->input);
  irv_plan_mutations(search, MUTATIONS);
  const uint64_t spare = search->inverter.spare_address;
  // Once in a while, all that the run reads from some point on is chosen afresh.
  const irv_path *path = &search->path;
  if (path->variables.count && !below(search, 3)) {
    for (size_t i = below(search, path->variables.count); i < path->variables.count; i++)
      irv_forget_variable(&tester->input, &path->variables.items[i]);
    irv_chooser_resume(&tester->chooser, irv_choose_roomy_style(&tester->chooser));
    try_input(search, fuel, false);
  }
  for (size_t i = 0; i < search->mutations.count && !is_refuted(search); i++) {
    const irv_mutation *mutation = &search->mutations.items[i];
    const irv_assignment *assignments =
        mutation->count ? search->assignments.items + mutation->first : NULL;
    restore(search, &search->parent,
            below(search, 4) ? parent->style : irv_choose_roomy_style(&tester->chooser));
    if (assignments) irv_assign(tester, assignments, mutation->count, spare);
    if (mutation->unwinding)
      tester->input.outcomes.items[mutation->unwinding - 1]->end = IRV_CALL_UNWINDS;
    if (try_input(search, fuel, mutation->is_first_turn) && assignments)
      learn(search, assignments, mutation->count, false);
    if (mutation->is_first_turn) note_news(search);
  }
}

// Appends the numbers of the input that decide how often the traced run goes round its loops.
static void find_loop_bounds(const irv_path *path, irv_assignments *bounds) {
  for (size_t i = 0; i < path->decisions.count && bounds->count < MAX_LOOP_BOUNDS; i++) {
    const irv_decision *decision = &path->decisions.items[i];
    if (decision->kind != IRV_DECISION_BRANCH || !decision->node) continue;
    bool is_repeated = false;
    for (size_t k = 1; k <= IRV_MIN(i, 8); k++) is_repeated |= (decision - k)->op == decision->op;
    const irv_variable *variable = &path->variables.items[path->nodes.items[decision->node].newest];
    bool is_new = irv_type_is_int(variable->type) && variable->type->bits <= 64 &&
                  (is_repeated || decision->op->edges[decision->outcome].backward);
    for (size_t k = 0; k < bounds->count; k++)
      is_new &= bounds->items[k].variable.node != variable->node;
    if (is_new) IRV_PUSH(*bounds, (irv_assignment){*variable});
  }
}

// Some faults show only after many iterations, where no new edge leads. So the bounds of the loops
// of an input are raised, to the first `count` of a few sizes, for as long as the source ends well.
static void lengthen(irv_search *search, const irv_kept_input *kept, size_t count) {
  static const uint64_t sizes[] = {(1 << 8) - 1, (1 << 14) - 1, (1 << 17) - 1};
  irv_tester *tester = search->tester;
  restore(search, &kept->input, kept->style);
  irv_trace_side(search, &tester->target, 8 * kept->steps + IRV_SHORT_FUEL);
  irv_input_copy(&search->parent, &tester->input);
  irv_assignments bounds = {0};
  find_loop_bounds(&search->path, &bounds);
  if (!bounds.count) {
    irv_trace_side(search, &tester->source, kept->steps + IRV_SHORT_FUEL);
    irv_input_copy(&search->parent, &tester->input);
    find_loop_bounds(&search->path, &bounds);
  }
  for (irv_assignment *it = bounds.items; it && it < bounds.items + bounds.count; it++) {
    for (size_t i = 0; i < IRV_MIN(count, IRV_COUNT_OF(sizes)) && !is_refuted(search); i++) {
      it->bits = sizes[i] & irv_low_mask(it->variable.type->bits);
      restore(search, &search->parent, kept->style);
      irv_assign(tester, it, 1, search->inverter.spare_address);
      const irv_judgement judgement = judge(search, IRV_MIN(tester->options.fuel, 400 * sizes[i]));
      if (judgement != IRV_JUDGED_AGREES || it->bits != sizes[i] || tester->steps < sizes[i]) break;
    }
  }
  IRV_VEC_FREE(bounds);
}

// Finding nothing new counts for less while changed blocks remain, and the more time there is.
static bool is_spent(const irv_search *search) {
  const irv_changes *changes = search->tester->options.changes;
  const double idle = (double)(search->work - search->work_at_news),
               busy = (double)search->work_at_news;
  const double budget = search->budget.seconds * STEPS_A_SECOND;
  if (changes->reached == changes->changed)
    return idle > busy / 2 && (idle > budget / 4 || (idle > (double)LEAST_IDLE_WORK &&
                                                     search->runs_since_news > LEAST_IDLE_RUNS));
  const double unreached = changes->changed - changes->reached;
  return idle > IRV_MAX(2 * busy, budget * (4 + unreached) / 16);
}

static double clock_of(const irv_search *search) {
  return search->budget.counts_work ? irv_search_work(search)
                                    : irv_cpu_seconds() + search->solver_seconds;
}

irv_test_result irv_search_run(irv_search *search, irv_search_budget budget) {
  irv_tester *tester = search->tester;
  search->budget = budget;
  search->result = (irv_test_result){0};
  tester->replaying = tester->exhaustive = false;
  const double deadline = clock_of(search) + budget.seconds;
  for (size_t round = 0; !is_refuted(search) && !is_spent(search) && clock_of(search) < deadline;
       round++) {
    if (is_stuck(search)) start_over(search);
    if (!search->kept.count || round < FIRST_INPUTS || !below(search, 8))
      try_fresh_input(search);
    else
      explore(search, choose_parent(search));
  }
  const unsigned features = tester->source.program.features | tester->target.program.features;
  if (!(features & IRV_HAS_LOOPS) || budget.seconds < LEAST_SECONDS_FOR_LONG_RUNS)
    return search->result;
  const uint64_t start = search->work;
  const double allowed = LONG_RUNS_SHARE * budget.seconds * STEPS_A_SECOND;
  for (size_t i = search->kept.count;
       i-- > 0 && !is_refuted(search) && (double)(search->work - start) < allowed;)
    if (!search->kept.items[i]->needs_repair)
      lengthen(search, search->kept.items[i],
               search->work - start < WORK_ON_LONGEST_RUNS ? SIZE_MAX : 1);
  return search->result;
}
