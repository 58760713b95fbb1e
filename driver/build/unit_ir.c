#include "driver/build/unit_ir.h"

#include "driver/judge/load.h"
#include "driver/judge/pair.h"
#include "driver/subject/batch.h"
#include "oracle/identity.h"

#include <unistd.h>

static bool has_plugin(const irv_unit *unit) {
  irv_paths plugins = {0}, options = {0};
  irv_unit_llvm_options(unit, &plugins, &options);
  const bool has_one = plugins.count > 0;
  irv_paths_free(&plugins);
  irv_paths_free(&options);
  return has_one;
}

irv_subject *irv_units_subject(const irv_units *units, const irv_tools *tools, irv_buffer *error) {
  size_t chosen = units->count - 1;
  while (chosen && !has_plugin(&units->items[chosen])) chosen--;
  const irv_unit *unit = &units->items[chosen];
  return irv_unit_subject(unit, IRV_SUBJECT_OPT, irv_unit_release(unit), tools, error);
}

static bool does_the_same(const irv_subject *opt, const irv_unit_ir *files, bool has_target) {
  irv_context *context = irv_context_create();
  irv_buffer ignored = {0};
  irv_module *source = irv_load_file(context, files->source, opt->llvm, &ignored),
             *real = has_target ? irv_load_file(context, files->target, opt->llvm, &ignored) : NULL;
  irv_outcome outcome =
      source ? irv_subject_run(opt, source, NULL, opt->timeout) : (irv_outcome){0};
  bool is_same = has_target ? real && outcome.target : outcome.status == IRV_OUTCOME_FAILED;
  if (is_same && real) {
    IRV_FOR_EACH_FUNCTION (function, real) {
      const irv_function *own = function->first && function->global.value.name
                                    ? irv_pair_in(function, outcome.target).target
                                    : NULL;
      is_same = is_same && (!function->first || (own && irv_same_function(function, own)));
    }
  }
  irv_outcome_free(&outcome);
  irv_buffer_free(&ignored);
  irv_context_destroy(context);
  return is_same;
}

// Files keep their names from run to run, and are told apart by their keys only if they must be.
static char *stem_of(const irv_units *units, size_t index, const char *folder) {
  const irv_unit *unit = &units->items[index];
  bool is_unique = true;
  for (size_t i = 0; i < units->count; i++)
    is_unique &=
        i == index || strcmp(basename(units->items[i].source), basename(unit->source)) != 0;
  return irv_format("%s/%s%s%.8s", folder, basename(unit->source), is_unique ? "" : "-",
                    is_unique ? "" : unit->key);
}

// The compiler runs in another folder than this process.
static bool emit_to(const irv_unit *unit, irv_emission emission, const char *path,
                    irv_buffer *error) {
  char *here = getcwd(NULL, 0),
       *absolute = *path == '/' || !here ? irv_strdup(path) : irv_format("%s/%s", here, path);
  const bool ok =
      irv_unit_emit(unit, &(irv_variant){.emission = emission, .output = absolute}, NULL, error);
  free(here);
  free(absolute);
  return ok;
}

// opt may show a crash of the compiler's as a finding, so it then stands in too.
static void add_target(const irv_unit *unit, const irv_subject *opt, irv_unit_ir *ir,
                       irv_buffer *error) {
  irv_paths plugins = {0};
  irv_unit_llvm_options(unit, &plugins, &ir->run.arguments);
  irv_paths_free(&plugins);
  ir->run.passes = irv_format("default<%s>", unit->level);
  const bool has_target = emit_to(unit, IRV_EMIT_OPTIMISED_IR, ir->target, error);
  if (!opt || opt->llvm != ir->llvm) return;
  const irv_subject stand_in = irv_subject_for_run(opt, &ir->run);
  if (!does_the_same(&stand_in, ir, has_target)) return;
  irv_finding_set(&ir->target, NULL);
  error->size = 0;
}

irv_unit_ir irv_write_unit_ir(const irv_units *units, size_t index, const char *folder,
                              bool own_pipeline, const irv_subject *opt) {
  const irv_unit *unit = &units->items[index];
  char *stem = stem_of(units, index, folder);
  irv_unit_ir ir = {irv_strdup(unit->source), irv_unit_release(unit), irv_format("%s.ll", stem),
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
