#include "cli/subject_args.h"

#include "ir/support/text.h"

#include <unistd.h>

char *irv_program_path(const char *path) {
  return strchr(path, '/') ? irv_absolute_path(path) : irv_strdup(path);
}

// A bare name that is no file here is left for the dynamic loader to find.
static char *file_path(const char *path) {
  return access(path, F_OK) == 0 ? irv_absolute_path(path) : irv_strdup(path);
}

// Each option, its member of the spec, and the option that it makes no sense without, or with.
static const struct {
  const char *option;
  size_t offset;
  char *(*convert)(const char *value);
  bool is_list;
  const char *needs; // --libllvm will do in its place
  const char *excludes[4];
} text_options[] = {
    {"--opt", offsetof(irv_subject_spec, programs[IRV_SUBJECT_OPT]), irv_program_path,
     .excludes = {"--command", "--llc", "--llvm"}},
    {"--llc", offsetof(irv_subject_spec, programs[IRV_SUBJECT_LLC]), irv_program_path,
     .excludes = {"--command", "--passes", "--llvm"}},
    {"--libllvm", offsetof(irv_subject_spec, libllvm), file_path,
     .excludes = {"--opt", "--llc", "--command", "--llvm"}},
    {"--command", offsetof(irv_subject_spec, programs[IRV_SUBJECT_COMMAND]), irv_strdup,
     .excludes = {"--passes"}},
    {"--passes", offsetof(irv_subject_spec, passes), irv_strdup},
    {"--load-pass-plugin", offsetof(irv_subject_spec, plugins), file_path, true, .needs = "--opt"},
    {"--opt-arg", offsetof(irv_subject_spec, arguments), irv_strdup, true, .needs = "--opt"},
    {"--llc-arg", offsetof(irv_subject_spec, arguments), irv_strdup, true, .needs = "--llc",
     .excludes = {"--passes", "--opt-arg"}},
    {"--rules", offsetof(irv_subject_spec, rules), file_path, true,
     .excludes = {"--opt", "--llc", "--libllvm", "--command"}},
};

bool irv_arg_names_subject(const irv_args *args) {
  for (size_t i = 0; i < IRV_COUNT_OF(text_options); i++)
    if (irv_arg_given(args, text_options[i].option)) return true;
  return false;
}

bool irv_arg_subject_spec(const irv_args *args, irv_subject_spec *spec, irv_buffer *error) {
  for (size_t i = 0; i < IRV_COUNT_OF(text_options) && !error->size; i++) {
    const char *option = text_options[i].option, *needs = text_options[i].needs;
    const char *excludes = NULL;
    for (size_t j = 0; j < IRV_COUNT_OF(text_options[i].excludes) && text_options[i].excludes[j];
         j++)
      if (irv_arg_given(args, text_options[i].excludes[j])) excludes = text_options[i].excludes[j];
    const irv_words *values = irv_arg_list(args, option);
    if (!values->count) continue;
    if (needs && !irv_arg_given(args, needs) && !irv_arg_given(args, "--libllvm"))
      irv_buffer_printf(error, "%s needs %s", option, needs);
    else if (excludes)
      irv_buffer_printf(error, "%s does not go with %s", option, excludes);
    else if (!*values->items[0])
      irv_buffer_printf(error, "%s is empty", option);
    void *member = (char *)spec + text_options[i].offset;
    for (size_t j = 0; j < values->count; j++) {
      char *value = text_options[i].convert(values->items[j]);
      if (text_options[i].is_list)
        IRV_PUSH(*(irv_paths *)member, value);
      else
        *(const char **)member = value;
    }
  }
  if (spec->libllvm && !error->size) {
    const irv_subject_kind kind =
        irv_arg_given(args, "--llc-arg") ? IRV_SUBJECT_LLC : IRV_SUBJECT_OPT;
    spec->programs[kind] = irv_strdup(irv_subject_kind_name(kind));
  }
  spec->llvm = (unsigned)irv_arg_number(args, "--llvm", 0);
  spec->timeout = irv_arg_seconds(args, "--subject-timeout", 0);
  return !error->size;
}

irv_subject *irv_arg_subject(const irv_args *args, irv_buffer *error) {
  irv_subject_spec spec = {0};
  if (irv_arg_subject_spec(args, &spec, error) && spec.libllvm && !irv_spec_is_whole(&spec)) {
    // With no passes to run, the library's code generator is meant.
    free((char *)spec.programs[IRV_SUBJECT_OPT]);
    spec.programs[IRV_SUBJECT_OPT] = NULL;
    spec.programs[IRV_SUBJECT_LLC] = irv_strdup(irv_subject_kind_name(IRV_SUBJECT_LLC));
  }
  if (!error->size && !irv_spec_is_whole(&spec))
    irv_buffer_puts(error, irv_arg_given(args, "--opt")
                               ? "--opt needs --passes"
                               : "name a subject: --passes PIPELINE, with or without --opt PATH; "
                                 "--llc PATH; --libllvm SO; or --command CMD");
  irv_subject *subject = error->size ? NULL : irv_subject_open(&spec, error);
  irv_schema_free(&irv_subject_spec_schema, &spec);
  return subject;
}

irv_refine_options irv_arg_refine(const irv_args *args, irv_refine_options options) {
  options.timeout = irv_arg_seconds(args, "--timeout", options.timeout);
  options.test_time = irv_arg_seconds(args, "--test-time", options.test_time);
  options.unroll = (unsigned)irv_arg_number(args, "--unroll", options.unroll);
  return options;
}
