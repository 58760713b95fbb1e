#include "cli/subject_args.h"

#include <unistd.h>

// Links are not resolved: a program may act on the name that it is called by.
static json_t *absolute(const char *path) {
  char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
  char *whole = folder ? irv_format("%s/%s", folder, path + (strncmp(path, "./", 2) ? 0 : 2))
                       : irv_strdup(path);
  json_t *text = irv_json_text(whole);
  free(whole);
  free(folder);
  return text;
}

json_t *irv_program_path(const char *path) {
  return strchr(path, '/') ? absolute(path) : irv_json_text(path);
}

// A bare name that is no file here is left for the dynamic loader to find.
static json_t *file_path(const char *path) {
  return access(path, F_OK) == 0 ? absolute(path) : irv_json_text(path);
}

// Each option, its member of the spec, and the option that it makes no sense without, or with.
static const struct {
  const char *option;
  const char *key;
  json_t *(*convert)(const char *value);
  bool is_list;
  const char *needs;
  const char *excludes[3];
} text_options[] = {
    {"--opt", "opt", irv_program_path, .excludes = {"--command", "--llc", "--llvm"}},
    {"--llc", "llc", irv_program_path, .excludes = {"--command", "--passes", "--llvm"}},
    {"--command", "command", irv_json_text, .excludes = {"--passes"}},
    {"--passes", "passes", irv_json_text},
    {"--load-pass-plugin", "plugins", file_path, true, .needs = "--opt"},
    {"--opt-arg", "arguments", irv_json_text, true, .needs = "--opt"},
    {"--llc-arg", "arguments", irv_json_text, true, .needs = "--llc"},
    {"--rules", "rules", file_path, true, .excludes = {"--opt", "--llc", "--command"}},
};

bool irv_arg_names_subject(const irv_args *args) {
  for (size_t i = 0; i < IRV_COUNT_OF(text_options); i++)
    if (irv_arg_given(args, text_options[i].option)) return true;
  return false;
}

json_t *irv_arg_subject_spec(const irv_args *args, irv_buffer *error) {
  json_t *spec = json_object();
  for (size_t i = 0; i < IRV_COUNT_OF(text_options) && !error->size; i++) {
    const char *option = text_options[i].option, *needs = text_options[i].needs;
    const char *excludes = NULL;
    for (size_t j = 0; j < IRV_COUNT_OF(text_options[i].excludes) && text_options[i].excludes[j];
         j++)
      if (irv_arg_given(args, text_options[i].excludes[j])) excludes = text_options[i].excludes[j];
    const irv_words *values = irv_arg_list(args, option);
    if (!values->count) continue;
    if (needs && !irv_arg_given(args, needs))
      irv_buffer_printf(error, "%s needs %s", option, needs);
    else if (excludes)
      irv_buffer_printf(error, "%s does not go with %s", option, excludes);
    else if (!*values->items[0])
      irv_buffer_printf(error, "%s is empty", option);
    json_t *list = json_array();
    for (size_t j = 0; j < values->count; j++)
      json_array_append_new(list, text_options[i].convert(values->items[j]));
    json_object_set(spec, text_options[i].key,
                    text_options[i].is_list ? list : json_array_get(list, 0));
    json_decref(list);
  }
  if (irv_arg_given(args, "--llvm"))
    irv_json_set_count(spec, "llvm", irv_arg_number(args, "--llvm", 0));
  if (irv_arg_given(args, "--subject-timeout"))
    json_object_set_new(spec, "timeout", json_real(irv_arg_seconds(args, "--subject-timeout", 0)));
  if (!error->size) return spec;
  json_decref(spec);
  return NULL;
}

irv_subject *irv_arg_subject(const irv_args *args, irv_buffer *error) {
  json_t *spec = irv_arg_subject_spec(args, error);
  irv_subject *subject = NULL;
  if (spec && !irv_spec_is_whole(spec))
    irv_buffer_puts(error, irv_arg_given(args, "--opt")
                               ? "--opt needs --passes"
                               : "name a subject: --passes PIPELINE, with or without --opt PATH; "
                                 "--llc PATH; or --command CMD");
  else if (spec)
    subject = irv_subject_open(spec, error);
  json_decref(spec);
  return subject;
}

irv_exit irv_status_with_rules(const irv_subject *subject, irv_exit status) {
  return subject && subject->has_wrong_rule ? IRV_EXIT_FINDING : status;
}

irv_refine_options irv_arg_refine(const irv_args *args, irv_refine_options options) {
  options.timeout = irv_arg_seconds(args, "--timeout", options.timeout);
  options.unroll = (unsigned)irv_arg_number(args, "--unroll", options.unroll);
  return options;
}
