#include "checker/dag/invariants.h"
#include "cli/command.h"
#include "driver/judge/load.h"
#include "ir/dag/graphviz.h"
#include "ir/dag/phases.h"
#include "ir/support/file.h"
#include "ir/text/print.h"

// What to draw, and the drawing so far.
typedef struct drawing {
  const char *function; // NULL for all
  const char *block;    // likewise
  size_t phase;
  irv_buffer text;
} drawing;

// Says whether `name`, with or without its sigil, is NULL or that of `value`, be it a number.
static bool is_chosen(const irv_value *value, const char *name) {
  if (!name || irv_symbol_is(value->name, name)) return true;
  irv_buffer printed = {0};
  irv_print_value(&printed, value);
  const char *text = irv_buffer_text(&printed);
  const bool matches = strcmp(text, name) == 0 || strcmp(text + 1, name) == 0;
  irv_buffer_free(&printed);
  return matches;
}

static void draw(drawing *d, const irv_dag *dag) {
  irv_buffer title = {0};
  irv_print_value(&title, irv_function_value(dag->block->function));
  irv_buffer_puts(&title, ", block ");
  irv_print_value(&title, &dag->block->value);
  irv_buffer_printf(&title, ", after %s", irv_dag_phase_names[d->phase]);
  irv_dag_print_graphviz(&d->text, dag, irv_buffer_text(&title));
  irv_buffer_free(&title);
}

static void draw_function(irv_pass_run *run, irv_dag *dag, const irv_function *function) {
  drawing *d = run->options->verify_data;
  const irv_cfg *cfg = irv_pass_cfg(run, function);
  IRV_FOR_EACH_BLOCK (block, function) {
    if (!irv_cfg_reaches(cfg, block) || !is_chosen(&block->value, d->block)) continue;
    if (!irv_dag_run_phases(dag, block, d->phase + 1, run)) return;
    draw(d, dag);
  }
}

// It runs on the module, since a pass on functions would skip those marked optnone.
static irv_change draw_module(irv_pass_run *run, irv_module *module) {
  const drawing *d = run->options->verify_data;
  irv_dag *dag = irv_dag_create(module->context, module->layout);
  IRV_FOR_EACH_FUNCTION (function, module)
    if (function->first && !run->error->size &&
        is_chosen(irv_function_value(function), d->function))
      draw_function(run, dag, function);
  irv_dag_destroy(dag);
  return IRV_UNCHANGED;
}

static irv_exit draw_and_write(const irv_args *args, drawing *d, irv_module *module) {
  static const irv_pass pass = {"dag", "", .on_module = draw_module, .uses_rules = true};
  const irv_pass_options options = {.verify_dag = irv_check_dag_hook, .verify_data = d};
  irv_buffer error = {0};
  if (!irv_passes_run((const irv_pass *[]){&pass}, 1, module, &options, NULL, &error)) {
    irv_cli_fail_with(&error);
    return IRV_EXIT_FINDING;
  }
  if (!d->text.size)
    return irv_cli_fail("%s has no reachable block%s%s%s%s", args->operands.items[0],
                        d->block ? " called " : "", d->block ? d->block : "",
                        d->function ? " in a function called " : "",
                        d->function ? d->function : "");
  if (!irv_file_write(irv_arg_text(args, "-o", "-"), d->text.data, d->text.size, &error))
    return irv_cli_fail_with(&error);
  return IRV_EXIT_OK;
}

static irv_exit run(const irv_args *args) {
  drawing d = {irv_arg_text(args, "--function", NULL), irv_arg_text(args, "--block", NULL)};
  const char *phase = irv_arg_text(args, "--phase", irv_dag_phase_names[0]);
  while (d.phase < IRV_DAG_NUM_PHASES && strcmp(irv_dag_phase_names[d.phase], phase) != 0)
    d.phase++;
  if (d.phase == IRV_DAG_NUM_PHASES)
    return irv_cli_fail("--phase takes build, combine, legalise, combine-legal or select, not '%s'",
                        phase);
  if (irv_arg_output_is_input(args)) return IRV_EXIT_USAGE;
  irv_context *context = irv_context_create();
  irv_module *module = irv_load_file(context, args->operands.items[0], 0, NULL);
  const irv_exit status = module ? draw_and_write(args, &d, module) : IRV_EXIT_USAGE;
  irv_buffer_free(&d.text);
  irv_context_destroy(context);
  return status;
}

static const irv_option options[] = {
    {"--function"},
    {"--block", IRV_OPTION_TEXT, "B", "only the block of this name or number"},
    {"--phase", IRV_OPTION_TEXT, "P", "draw the DAG as this phase leaves it (default: build)"},
    {"-o"},
    {0}};

const irv_command irv_command_dag = {
    "dag",
    "FILE [OPTION...]",
    "Draw the SelectionDAG of each block, for Graphviz",
    "The phases are build, combine, legalise, combine-legal and select. Each reachable\n"
    "block gives one graph:\n\n"
    "  irvet dag f.ll --function f --block entry | dot -Tsvg > f.svg",
    options,
    1,
    1,
    run};
