#include "cli/source_args.h"

#include "cli/subject_args.h"
#include "corpus/store/store.h"

bool irv_arg_names_sources(const irv_args *args, const char *build) {
  for (size_t i = 0; i < args->operands.count; i++)
    if (irv_is_source_input(args->operands.items[i])) return true;
  return build != NULL;
}

// A subject that cannot be used is refused before anything is built.
static void read_subject(const irv_args *args, irv_sources *sources, irv_buffer *error) {
  irv_subject_spec spec = {0};
  const bool is_read = irv_arg_subject_spec(args, &spec, error);
  const char *opt = spec.programs[IRV_SUBJECT_OPT];
  sources->own_pipeline = !irv_spec_is_whole(&spec) && !spec.libllvm;
  if (is_read && !sources->own_pipeline)
    sources->subject = irv_arg_subject(args, error);
  else if (is_read && (spec.plugins.count || spec.arguments.count))
    irv_buffer_puts(
        error, "without --passes, the compiler's own flags give the plugins and options, as in "
               "-fpass-plugin=FILE and -mllvm OPTION");
  else if (opt)
    sources->opt = irv_strdup(opt);
  irv_schema_free(&irv_subject_spec_schema, &spec);
}

bool irv_arg_sources(const irv_args *args, const char *build, const char *output,
                     irv_sources *sources, irv_buffer *error) {
  // A folder that holds something else is refused before anything is built.
  if (output) irv_store_close(irv_store_open(output, NULL, error));
  if (error->size) return false;
  sources->is_temporary = !output;
  sources->folder = output ? irv_format("%s/ir", output) : irv_temporary_folder(error);
  if (!error->size) read_subject(args, sources, error);
  // Text that a newer clang writes may be more than the user's subject can read.
  const unsigned llvm =
      sources->subject ? sources->subject->llvm : (unsigned)irv_arg_number(args, "--llvm", 0);
  const irv_words *flags = &args->compiler_flags;
  const irv_source_options options = {
      irv_arg_text(args, "--compiler", NULL), llvm, {(char **)flags->items, flags->count}};
  for (size_t i = 0; i < args->operands.count && !error->size; i++) {
    const char *path = args->operands.items[i];
    if (irv_is_source_input(path))
      irv_units_of_file(path, &options, &sources->units, &sources->remarks, error);
    else
      irv_buffer_printf(error,
                        "%s is not source code; name that and IR in separate runs, and put a "
                        "compiler's flags after `--`",
                        path);
  }
  if (build && !error->size)
    irv_units_of_build(build, sources->folder, &sources->units, &sources->remarks, error);
  if (!error->size) irv_units_survey(&sources->units);
  return !error->size;
}

irv_subject *irv_sources_take_subject(irv_sources *sources) {
  irv_subject *subject = sources->subject;
  sources->subject = NULL;
  return subject;
}

void irv_sources_free(irv_sources *sources) {
  irv_schema_free(&irv_units_schema, &sources->units);
  irv_schema_free(&irv_named_texts_schema, &sources->remarks);
  if (sources->folder && sources->is_temporary) irv_remove_tree(sources->folder);
  free(sources->folder);
  free(sources->opt);
  irv_subject_close(sources->subject);
}
