// Attempts at a proof. Each starts afresh, with what the ones before it have learnt.
#include "oracle/simulation/simulation.h"

#include "ir/core/call.h"
#include "ir/support/process.h"
#include "oracle/model/interface.h"
#include "oracle/refine.h"
#include "oracle/simulation/access.h"
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/equivalents.h"
#include "oracle/simulation/event.h"
#include "oracle/simulation/execute.h"
#include "oracle/simulation/initializes.h"
#include "oracle/simulation/invariant.h"
#include "oracle/simulation/lockstep.h"
#include "oracle/simulation/memory.h"
#include "oracle/simulation/promises.h"

enum { TICKS_PER_LOOK = 256, MAX_ATTEMPTS = 200, MAX_TERMS = 6000000, LARGE_CALLEE = 1500 };

bool irv_sim_fail(sim_prover *p, const char *obstacle) {
  if (!p->obstacle) p->obstacle = obstacle;
  return false;
}

bool irv_sim_give_up(sim_prover *p, const char *obstacle) {
  p->is_hopeless = true;
  return irv_sim_fail(p, obstacle);
}

bool irv_sim_retry(sim_prover *p, const char *obstacle) {
  p->has_learnt = true;
  return irv_sim_fail(p, obstacle);
}

static double clock_of(const sim_prover *p) {
  if (p->task->work) return *p->task->work + irv_terms_work(p->graph);
  return irv_cpu_seconds() + (p->task->solver ? irv_solver_totals(p->task->solver).seconds : 0);
}

double irv_sim_time_left(const sim_prover *p) { return p->deadline - clock_of(p); }

bool irv_sim_tick(sim_prover *p) {
  if (p->problem->refusal) irv_sim_give_up(p, p->problem->refusal);
  if (++p->ticks % TICKS_PER_LOOK == 0 &&
      (irv_sim_time_left(p) < 0 || irv_terms_count(p->graph) > MAX_TERMS)) {
    p->has_learnt = false;
    irv_sim_give_up(p, "the time limit");
  }
  return !p->obstacle;
}

static irv_term name_of(sim_prover *p, sim_name name, uint32_t width, const irv_term *terms,
                        size_t count) {
  return irv_bv_apply(p->name_functions[name], width, terms, count);
}

irv_term irv_sim_key(sim_prover *p, uint64_t a, uint64_t b, uint64_t c) {
  return irv_bv_words(p->graph, 3 * 64, (uint64_t[]){a, b, c});
}

irv_term irv_sim_named(sim_prover *p, sim_name name, uint32_t width, const irv_term *terms,
                       size_t count) {
  const irv_term key = name_of(p, name, width, terms, count);
  irv_term variable = irv_term_map_get(&p->named, key);
  if (!variable) irv_term_map_put(&p->named, key, variable = irv_bv_var(p->graph, width));
  return variable;
}

// Once the target is known to have inlined something, so is all that it no longer calls.
static bool inlines(void *context, const irv_function *callee, uint64_t name) {
  sim_prover *p = context;
  if (!p->lessons.inlined.count) return false;
  irv_function_number(callee);
  return irv_map_find(&p->lessons.inlined, irv_sim_key(p, name, 0, 0)) ||
         (callee->global.value.name &&
          !irv_map_find(&p->called_by_target, callee->global.value.name) &&
          callee->num_values < LARGE_CALLEE && !irv_function_has_attr(callee, IRV_ATTR_NOINLINE));
}

static void start_attempt(sim_prover *p) {
  p->obstacle = NULL;
  p->lone_loop = NULL;
  p->obstacle_at[SIM_SOURCE] = p->obstacle_at[SIM_TARGET] = NULL;
  p->has_learnt = p->has_added_poison = p->was_hasty = false;
  p->roots = (sim_roots){.count = SIM_FIRST_ROOT};
  sim_set_add(&p->roots.objects, SIM_ROOT_OUTSIDE);
  irv_sim_program_build(&p->programs[SIM_SOURCE], p->task->source, inlines, p);
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    p->num_slots[which] = p->programs[which].num_slots;
    if (p->programs[which].loops.too_deep) irv_sim_give_up(p, "loops that nest too deeply");
  }
  p->loop_plans = SIM_NEW(p, sim_loop_plan, p->programs[SIM_TARGET].loops.num_loops);
  irv_sim_survey_calls(p);
  irv_sim_plan_allocas(p);
  irv_sim_plan_scopes(p);
}

static void end_attempt(sim_prover *p) {
  for (uint32_t i = 0; i < p->programs[SIM_TARGET].loops.num_loops; i++)
    irv_sim_clear_plan(&p->loop_plans[i]);
  irv_sim_program_free(&p->programs[SIM_SOURCE]);
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    IRV_VEC_FREE(p->allocas[which]);
    irv_map_free(&p->alloca_at[which]);
    irv_map_free(&p->alloca_of[which]);
    irv_map_free(&p->scope_slots[which]);
    irv_map_free(&p->call_counts[which]);
  }
  irv_map *const maps[] = {&p->facts,     &p->roots.by_key, &p->kept_objects,
                           &p->assembled, &p->merged_facts, &p->loop_of_variable};
  for (size_t i = 0; i < IRV_COUNT_OF(maps); i++) irv_map_free(maps[i]);
  IRV_VEC_FREE(p->claims);
  IRV_VEC_FREE(p->fact_log);
  irv_sim_clear_equivalents(p);
}

// For an attempt whose failure has taught nothing in particular. Returns whether there is one left.
static bool learn_last_resort(sim_prover *p) {
  sim_lessons *lessons = &p->lessons;
  if (p->was_hasty && !lessons->is_patient) {
    irv_map_clear(&p->hard_instructions);
    return lessons->is_patient = true;
  }
  if (p->lone_loop && irv_map_add(&lessons->lone_loops, p->lone_loop)) return true;
  if (!p->has_added_poison || lessons->keeps_own_poison) return false;
  return lessons->keeps_own_poison = true;
}

static void attempt(sim_prover *p) {
  p->assumed.count = 0;
  start_attempt(p);
  sim_state *state = irv_sim_new_state(p);
  irv_sim_start_allocas(p, state);
  sim_region region = {0};
  if (irv_sim_tick(p) && irv_sim_enter(p, state))
    irv_sim_explore(p, &region, state);
  else if (state->path != p->impossible)
    irv_sim_fail(p, "arguments that the target may not accept");
  irv_sim_region_free(&region);
  if (irv_sim_tick(p) && irv_sim_check_claims(p) && irv_sim_check_addresses(p))
    irv_sim_check_dropped_stores(p);
  if (p->obstacle && !p->has_learnt) p->has_learnt = learn_last_resort(p);
  end_attempt(p);
}

static void start(sim_prover *p) {
  const irv_simulation_task *task = p->task;
  p->problem = irv_problem_start(task->source, task->target, &(irv_encode_options){task->llvm});
  p->graph = p->problem->graph;
  p->deadline = clock_of(p) + task->seconds;
  p->yes = irv_bv_bool(p->graph, true);
  p->no = irv_bv_bool(p->graph, false);
  for (sim_name name = 0; name < SIM_NUM_NAMES; name++)
    p->name_functions[name] = irv_terms_new_function(p->graph);
  const irv_term object = irv_bv_zext(irv_bv_var(p->graph, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS);
  p->bound_functions[0] = irv_enc_low(sim_encoder(p, SIM_SOURCE), object)->param;
  p->bound_functions[1] = irv_enc_high(sim_encoder(p, SIM_SOURCE), object)->param;
  sim_path *impossible = SIM_NEW(p, sim_path, 1);
  p->impossible = impossible->jump = impossible;
  p->entry_memory =
      SIM_COPY(p, (sim_link){SIM_LINK_ENTRY, sim_next_serial(p), .may_be_undef = task->undef,
                             .provenance = irv_sim_outside_provenance(p, NULL)});
  irv_sim_program_build(&p->programs[SIM_TARGET], task->target, NULL, NULL);
  IRV_FOR_EACH_BLOCK (block, task->target) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_symbol *name = irv_inst_is_call(inst) ? irv_call_callee(inst)->name : NULL;
      if (name) irv_map_add(&p->called_by_target, name);
    }
  }
  // The calls of a private function change with it, and are judged with its callers.
  const bool is_private =
      task->source->global.module != task->target->global.module &&
      !irv_refine_stands_alone(task->source) && !irv_refine_stands_alone(task->target) &&
      task->source->global.module->layout == task->target->global.module->layout;
  const char *change =
      (is_private ? irv_callee_change : irv_interface_change)(task->source, task->target);
  if (change) irv_sim_give_up(p, change);
  if (p->problem->address_bits > 64) irv_sim_give_up(p, "pointers wider than 64 bits");
  irv_enc_accepts(sim_encoder(p, SIM_SOURCE), irv_function_type(task->source)->element);
  irv_sim_can_check_promises(p);
}

static void finish(sim_prover *p) {
  if (p->task->work) *p->task->work += irv_terms_work(p->graph);
  for (size_t i = 0; i < p->models.count; i++) irv_model_free(p->models.items[i]);
  IRV_VEC_FREE(p->models);
  IRV_VEC_FREE(p->assumed);
  irv_map *const maps[] = {&p->named,
                           &p->normals,
                           &p->untied_normals,
                           &p->undef_numbers,
                           &p->answers,
                           &p->outlines,
                           &p->timeouts,
                           &p->last_values,
                           &p->hard_instructions,
                           &p->object_at,
                           &p->callees,
                           &p->constants[SIM_SOURCE],
                           &p->constants[SIM_TARGET],
                           &p->called_by_target,
                           &p->lessons.inlined,
                           &p->lessons.in_memory,
                           &p->lessons.partners,
                           &p->lessons.strong_loops,
                           &p->lessons.lone_loops,
                           &p->lessons.alloca_objects};
  for (size_t i = 0; i < IRV_COUNT_OF(maps); i++) irv_map_free(maps[i]);
  for (size_t i = 0; i < SIM_SAMPLES; i++) irv_map_free(&p->samples[i]);
  irv_sim_program_free(&p->programs[SIM_TARGET]);
  irv_problem_free(p->problem);
  irv_pool_free(&p->pool);
}

irv_simulation irv_simulate(const irv_simulation_task *task) {
  sim_prover *p = IRV_NEW(sim_prover);
  p->task = task;
  start(p);
  for (size_t count = 0; !p->is_hopeless && count < MAX_ATTEMPTS && (!count || p->has_learnt);
       count++)
    attempt(p);
  irv_simulation result = {p->obstacle ? irv_strdup(p->obstacle) : NULL, !p->is_ever_defined};
  for (size_t i = 0; !p->obstacle && i < p->assumed.count; i++)
    IRV_PUSH(result.assumed, p->assumed.items[i]);
  finish(p);
  free(p);
  return result;
}

void irv_simulation_free(irv_simulation *simulation) {
  free(simulation->obstacle);
  IRV_VEC_FREE(simulation->assumed);
}
