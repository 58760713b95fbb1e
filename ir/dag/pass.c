#include "ir/dag/pass.h"

#include "ir/dag/phases.h"

const char *const irv_dag_phase_names[IRV_DAG_NUM_PHASES] = {"build", "combine", "legalise",
                                                             "combine-legal", "select"};

static void run_phase(irv_dag *dag, irv_block *block, size_t phase, const irv_pass_run *run) {
  switch (phase) {
  case 0: irv_dag_build(dag, block); break;
  case 2: irv_dag_legalise(dag); break;
  case 4: irv_dag_select(dag); break;
  default: irv_dag_combine(dag, run->rules, run);
  }
}

bool irv_dag_run_phases(irv_dag *dag, irv_block *block, size_t count, const irv_pass_run *run) {
  assert(count <= IRV_DAG_NUM_PHASES);
  const irv_pass_options *options = run->options;
  for (size_t phase = 0; phase < count; phase++) {
    run_phase(dag, block, phase, run);
    if (options->verify_dag &&
        !options->verify_dag(options->verify_data, dag, irv_dag_phase_names[phase], run->error))
      return false;
  }
  return true;
}

static irv_change run_on_function(irv_pass_run *run, irv_function *function) {
  const irv_module *module = function->global.module;
  const irv_cfg *cfg = irv_pass_cfg(run, function);
  irv_dag *dag = irv_dag_create(module->context, module->layout);
  irv_dag_salvage salvage = {0};
  bool changed = false;
  for (size_t i = 0; i < cfg->num_reachable; i++) {
    if (!irv_dag_run_phases(dag, cfg->order[i], IRV_DAG_NUM_PHASES, run)) break;
    changed |= irv_dag_raise(dag, &salvage);
  }
  irv_dag_salvage_finish(&salvage, function);
  irv_dag_destroy(dag);
  return changed ? IRV_CHANGED_INSTRUCTIONS : IRV_UNCHANGED;
}

const irv_pass irv_dag_pass = {
    "dag", "take each block through a SelectionDAG for a 32-bit machine, and back", run_on_function,
    .uses_rules = true};
