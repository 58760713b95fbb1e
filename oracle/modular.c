#include "oracle/modular.h"

#include "ir/analysis/loops.h"
#include "ir/core/call.h"
#include "ir/support/process.h"
#include "oracle/simulation/simulation.h"

enum { SMALL_FUNCTION = 24 };

static bool is_small_and_plain(const irv_function *function) {
  irv_cfg cfg = irv_cfg_build(function);
  irv_loops loops = irv_loops_build(&cfg);
  bool is_plain =
      !loops.num_loops && function->num_values - function->num_arguments <= SMALL_FUNCTION;
  irv_loops_free(&loops);
  irv_cfg_free(&cfg);
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
      is_plain = is_plain && !(callee && callee->first);
    }
  }
  return is_plain;
}

bool irv_suits_one_formula(const irv_function *source, const irv_function *target) {
  return is_small_and_plain(source) && is_small_and_plain(target);
}

static double clock_of(const irv_simulation_task *task) {
  if (task->work) return *task->work;
  return irv_cpu_seconds() + (task->solver ? irv_solver_totals(task->solver).seconds : 0);
}

static void add_new(irv_function_list *list, irv_map *seen, const irv_function_list *more) {
  for (size_t i = 0; i < more->count; i++)
    if (irv_map_add(seen, more->items[i])) IRV_PUSH(*list, more->items[i]);
}

// The proofs may rest on each other, for each matches the calls of the two sides one to one.
static char *prove_callees(irv_simulation_task task, double deadline, irv_function_list *callees,
                           irv_map *seen) {
  const irv_module *target = task.target->global.module;
  // A caller may pass undef, whatever is assumed of its own arguments.
  task.undef = true;
  char *obstacle = NULL;
  for (size_t i = 0; i < callees->count && !obstacle; i++) {
    task.source = callees->items[i];
    task.target = irv_definition_in(task.source, target);
    task.seconds = deadline - clock_of(&task);
    if (!task.target || irv_function_type(task.source) != irv_function_type(task.target))
      return irv_strdup("a callee whose signature has changed");
    irv_simulation proof = irv_simulate(&task);
    if (proof.obstacle) obstacle = irv_format("in a callee, %s", proof.obstacle);
    add_new(callees, seen, &proof.assumed);
    irv_simulation_free(&proof);
  }
  return obstacle;
}

irv_refine_result irv_prove_modularly(const irv_symbolic_task *task, bool undef, double seconds,
                                      double *work) {
  const irv_simulation_task own = {
      task->source, task->target, task->options->llvm, undef, task->solver, seconds, work};
  const double deadline = clock_of(&own) + seconds;
  const uint64_t queries = task->solver ? irv_solver_totals(task->solver).queries : 0;
  irv_simulation proof = irv_simulate(&own);
  irv_function_list callees = {0};
  irv_map seen = {0};
  if (undef || task->options->assume_callees) irv_map_add(&seen, task->source);
  add_new(&callees, &seen, &proof.assumed);
  irv_refine_result result = {IRV_VERDICT_UNKNOWN, .reason = proof.obstacle};
  proof.obstacle = NULL;
  bool assumes = task->options->assume_callees;
  for (size_t i = 0; i < callees.count; i++)
    assumes = assumes && callees.items[i]->global.value.name;
  if (!result.reason && !assumes) result.reason = prove_callees(own, deadline, &callees, &seen);
  if (!result.reason) {
    const bool has_asked = task->solver && irv_solver_totals(task->solver).queries != queries;
    result = (irv_refine_result){IRV_VERDICT_PROVED,
                                 has_asked ? IRV_RUNG_SOLVER : IRV_RUNG_REWRITING, proof.vacuous};
    for (size_t i = 0; assumes && i < callees.count; i++)
      IRV_PUSH(result.assumes, callees.items[i]->global.value.name);
  }
  irv_simulation_free(&proof);
  IRV_VEC_FREE(callees);
  irv_map_free(&seen);
  return result;
}
