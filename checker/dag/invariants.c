// Running the DAG's invariants.
#include "checker/dag/parts.h"
#include "ir/dag/phases.h"
#include "ir/text/print.h"

#include <inttypes.h>

static const struct {
  const char *name;
  irv_dag_stage since;
  bool (*holds)(irv_dag_check *check);
} invariants[] = {
#define X(name, spelling, stage) {spelling, IRV_DAG_##stage, irv_dag_check_##name},
    IRV_DAG_INVARIANT_TABLE(X)
#undef X
};

const char *irv_dag_invariant_name(irv_dag_invariant invariant) {
  return invariants[invariant].name;
}

bool irv_dag_check_fail(irv_dag_check *check, const irv_dag_node *node, const char *format, ...) {
  if (node)
    irv_buffer_printf(check->message, "t%" PRIu32 " (%s) ", node->id,
                      irv_dag_opcodes[node->opcode].name);
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(check->message, format, arguments);
  va_end(arguments);
  return false;
}

const char *irv_check_dag(const irv_dag *dag, irv_buffer *message) {
  irv_dag_check check = {dag, message};
  const char *broken = NULL;
  for (size_t i = 0; !broken && i < IRV_COUNT_OF(invariants); i++)
    if (dag->stage >= invariants[i].since && !invariants[i].holds(&check))
      broken = invariants[i].name;
  irv_map_free(&check.nodes);
  IRV_VEC_FREE(check.order);
  return broken;
}

bool irv_check_dag_hook(void *data, const irv_dag *dag, const char *phase, irv_buffer *error) {
  (void)data;
  irv_buffer message = {0};
  const char *broken = irv_check_dag(dag, &message);
  if (!broken) return true;
  if (dag->block) {
    irv_print_value(error, irv_function_value(dag->block->function));
    irv_buffer_puts(error, ", block ");
    irv_print_value(error, &dag->block->value);
    irv_buffer_puts(error, ", ");
  }
  irv_buffer_printf(error, "after %s: %s [%s]", phase, irv_buffer_text(&message), broken);
  irv_buffer_free(&message);
  return false;
}

static irv_change run_phases(irv_pass_run *run, irv_function *function) {
  const irv_module *module = function->global.module;
  const irv_cfg *cfg = irv_pass_cfg(run, function);
  irv_dag *dag = irv_dag_create(module->context, module->layout);
  for (size_t i = 0; i < cfg->num_reachable; i++)
    if (!irv_dag_run_phases(dag, cfg->order[i], IRV_DAG_NUM_PHASES, run)) break;
  irv_dag_destroy(dag);
  return IRV_UNCHANGED;
}

bool irv_check_module_dags(irv_module *module, irv_buffer *error) {
  static const irv_pass phases = {"dag", "", run_phases, .uses_rules = true};
  return irv_passes_run((const irv_pass *[]){&phases}, 1, module,
                        &(irv_pass_options){.verify_dag = irv_check_dag_hook}, NULL, error);
}
