#include "cli/source_args.h"

#include "cli/subject_args.h"
#include "corpus/store/store.h"

bool irv_arg_names_sources(const irv_args *args, const char *build) {
  for (size_t i = 0; i < args->operands.count; i++)
    if (irv_is_source_input(args->operands.items[i])) return true;
  return build != NULL;
}

static void read_tools(const irv_args *args, irv_sources *sources, irv_buffer *error) {
  irv_subject_spec spec = {0};
  irv_arg_subject_spec(args, &spec, error);
  sources->own_pipeline = !irv_spec_is_whole(&spec);
  if (sources->own_pipeline && (spec.plugins.count || spec.arguments.count))
    irv_buffer_puts(
        error, "without --passes, the compiler's own flags give the plugins and options, as in "
               "-fpass-plugin=FILE and -mllvm OPTION");
  const char *opt = spec.programs[IRV_SUBJECT_OPT];
  sources->tools.opt = opt ? irv_strdup(opt) : NULL;
  irv_schema_free(&irv_subject_spec_schema, &spec);
}

// Text that a newer clang writes may be more than the user's subject can read.
static unsigned release_of_subject(const irv_args *args, const irv_sources *sources) {
  irv_buffer ignored = {0};
  irv_subject *subject = sources->own_pipeline ? NULL : irv_arg_subject(args, &ignored);
  const unsigned llvm = subject ? subject->llvm : (unsigned)irv_arg_number(args, "--llvm", 0);
  irv_subject_close(subject);
  irv_buffer_free(&ignored);
  return llvm;
}

bool irv_arg_sources(const irv_args *args, const char *build, const char *output,
                     irv_sources *sources, irv_buffer *error) {
  // A folder that holds something else is refused before anything is built.
  if (output) irv_store_close(irv_store_open(output, NULL, error));
  if (error->size) return false;
  sources->is_temporary = !output;
  sources->folder = output ? irv_format("%s/ir", output) : irv_temporary_folder(error);
  read_tools(args, sources, error);
  const irv_words *flags = &args->compiler_flags;
  const irv_source_options options = {irv_arg_text(args, "--compiler", NULL),
                                      release_of_subject(args, sources),
                                      {(char **)flags->items, flags->count}};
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
  return !error->size;
}

void irv_sources_free(irv_sources *sources) {
  irv_schema_free(&irv_units_schema, &sources->units);
  irv_paths_free(&sources->remarks);
  if (sources->folder && sources->is_temporary) irv_remove_tree(sources->folder);
  free(sources->folder);
  free((char *)sources->tools.opt);
}
