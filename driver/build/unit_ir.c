#include "driver/build/unit_ir.h"

#include "driver/judge/load.h"
#include "driver/judge/pair.h"
#include "driver/subject/batch.h"
#include "ir/support/text.h"
#include "oracle/identity.h"

irv_subject *irv_units_subject(const irv_units *units, const char *opt, irv_buffer *error) {
  size_t chosen = units->count - 1;
  while (chosen && !irv_unit_has_plugin(&units->items[chosen])) chosen--;
  const irv_unit *unit = &units->items[chosen];
  return irv_unit_subject(unit, IRV_SUBJECT_OPT, unit->llvm, &(irv_tools){opt}, error);
}

// Says whether a verdict on `made` holds for `real` too: it has the same functions, and no change
// outside them that could matter.
static bool is_same_module(const irv_module *made, const irv_module *real, unsigned llvm) {
  IRV_FOR_EACH_FUNCTION (function, real) {
    if (!function->first) continue;
    const irv_function *own =
        function->global.value.name ? irv_pair_in(function, made).target : NULL;
    // Each exported callee is compared in its own turn.
    if (!own || !irv_same_but_for_exports(function, own)) return false;
  }
  irv_module_changes changes = {0};
  irv_compare_interfaces(made, real, &(irv_interface_options){llvm}, &changes);
  const bool is_same = !changes.count;
  irv_module_changes_free(&changes);
  return is_same;
}

// Says whether opt makes the compiler's target, or without one, fails as the compiler did.
static bool does_the_same(const irv_subject *opt, const irv_unit_ir *files, bool has_target) {
  irv_context *context = irv_context_create();
  irv_buffer ignored = {0};
  irv_module *source = irv_load_file(context, files->source, opt->llvm, &ignored),
             *real = has_target ? irv_load_file(context, files->target, opt->llvm, &ignored) : NULL;
  irv_outcome outcome =
      source ? irv_subject_run(opt, source, NULL, opt->timeout) : (irv_outcome){0};
  const bool is_same =
      has_target ? real && outcome.target && is_same_module(outcome.target, real, opt->llvm)
                 : outcome.status == IRV_OUTCOME_FAILED;
  irv_outcome_free(&outcome);
  irv_buffer_free(&ignored);
  irv_context_destroy(context);
  return is_same;
}

// Files keep their names from run to run, and are told apart by their keys only if they must be.
static char *stem_of(const irv_unit *unit, const char *folder) {
  return unit->shares_name ? irv_format("%s/%s-%.8s", folder, basename(unit->source), unit->key)
                           : irv_format("%s/%s", folder, basename(unit->source));
}

// The compiler runs in another folder than this process.
static bool emit_to(const irv_unit *unit, irv_emission emission, const char *path,
                    irv_buffer *error) {
  char *absolute = irv_absolute_path(path);
  const bool ok =
      irv_unit_emit(unit, &(irv_variant){.emission = emission, .output = absolute}, NULL, error);
  free(absolute);
  return ok;
}

// opt may show a crash of the compiler's as a finding, so it then stands in too.
static void add_target(const irv_unit *unit, const irv_subject *opt, irv_unit_ir *ir,
                       irv_buffer *error) {
  irv_subject_spec spec = irv_unit_spec(unit, IRV_SUBJECT_OPT);
  irv_schema_copy(&irv_opt_run_schema, &ir->run,
                  &(irv_opt_run){(char *)spec.passes, spec.arguments});
  irv_schema_free(&irv_subject_spec_schema, &spec);
  const bool has_target = emit_to(unit, IRV_EMIT_OPTIMISED_IR, ir->target, error);
  if (!opt || opt->llvm != ir->llvm) return;
  const irv_subject stand_in = irv_subject_for_run(opt, &ir->run);
  if (!does_the_same(&stand_in, ir, has_target)) return;
  irv_finding_set(&ir->target, NULL);
  error->size = 0;
}

irv_unit_ir irv_write_unit_ir(const irv_unit *unit, const char *folder, bool own_pipeline,
                              const irv_subject *opt) {
  char *stem = stem_of(unit, folder);
  irv_unit_ir ir = {irv_strdup(unit->source), unit->llvm, irv_format("%s.ll", stem),
                    .target = own_pipeline ? irv_format("%s.optimised.ll", stem) : NULL};
  irv_buffer error = {0};
  if (irv_folder_make(folder, &error) && emit_to(unit, IRV_EMIT_FRONT_END_IR, ir.source, &error) &&
      own_pipeline)
    add_target(unit, opt, &ir, &error);
  if (error.size) ir.failure = irv_buffer_take(&error);
  irv_buffer_free(&error);
  free(stem);
  return ir;
}

void irv_unit_ir_free(irv_unit_ir *ir) {
  free(ir->name);
  free(ir->source);
  free(ir->target);
  free(ir->failure);
  irv_schema_free(&irv_opt_run_schema, &ir->run);
}
