#include "driver/subject/input.h"

#include "driver/judge/load.h"
#include "driver/subject/crash_log.h"
#include "driver/subject/outcome.h"

static const irv_field run_fields[] = {
    {IRV_FIELD(irv_opt_run, passes)}, {IRV_FIELD(irv_opt_run, arguments)}, {0}};
const irv_schema irv_opt_run_schema = IRV_STRUCT_SCHEMA(irv_opt_run, run_fields);
const irv_schema irv_opt_runs_schema = IRV_LIST_SCHEMA(&irv_opt_run_schema);

char *irv_opt_run_text(const irv_opt_run *run) {
  irv_buffer text = {0};
  if (run->passes) irv_buffer_printf(&text, "-passes=%s", run->passes);
  for (size_t i = 0; i < run->arguments.count; i++)
    irv_buffer_printf(&text, "%s%s", text.size ? " " : "", run->arguments.items[i]);
  return irv_buffer_take(&text);
}

irv_subject irv_subject_for_run(const irv_subject *opt, const irv_opt_run *run) {
  irv_subject copy = *opt;
  copy.spec.passes = run->passes;
  copy.spec.arguments = run->arguments;
  return copy;
}

// Replaces `text` by what a run printed, or says how it failed.
static bool take_output(irv_process_result result, const char *path, const char *what,
                        irv_buffer *text, irv_buffer *error) {
  const bool ok = irv_process_succeeded(&result);
  if (ok) {
    const irv_buffer input = *text;
    *text = result.out;
    result.out = input;
  } else {
    irv_buffer_printf(error, "%s: %s: ", path, what);
    const char *complaint = irv_log_first_complaint(result.err.data);
    if (*complaint)
      irv_buffer_add(error, complaint, strcspn(complaint, "\n"));
    else
      irv_process_describe(&result, error);
  }
  irv_process_result_free(&result);
  return ok;
}

static irv_module *load_through_opt(irv_context *context, const irv_subject *opt, const char *path,
                                    const irv_opt_runs *earlier, irv_buffer *text,
                                    irv_buffer *error) {
  for (size_t i = 0; earlier && i < earlier->count; i++) {
    const irv_subject stage = irv_subject_for_run(opt, &earlier->items[i]);
    if (!take_output(irv_subject_exec(&stage, text, NULL, opt->timeout), path,
                     "an earlier opt of its RUN line fails", text, error))
      return NULL;
  }
  if (!take_output(irv_subject_reprint(opt, text), path, "opt refuses it", text, error))
    return NULL;
  char *name = irv_format("%s, as opt prints it", path);
  irv_module *module = irv_load_text(context, irv_buffer_text(text), name, opt->llvm, error);
  free(name);
  return module;
}

irv_module *irv_load_for_subject(irv_context *context, const irv_subject *subject, const char *path,
                                 const irv_opt_runs *earlier, irv_buffer *error) {
  if (subject->kind != IRV_SUBJECT_OPT) {
    irv_module *module = irv_load_file(context, path, subject->llvm, error);
    return module && irv_has_known_layout(module, path, error) ? module : NULL;
  }
  irv_buffer own_error = {0}, opt_error = {0}, text = {0};
  irv_module *own = irv_load_file(context, path, subject->llvm, &own_error), *module = own;
  if (!own || (earlier && earlier->count) || irv_subject_names_machine(subject) ||
      (own->triple && own->layout_origin != IRV_LAYOUT_STATED)) {
    // The file itself leaves alignments to the layout. irvet's text serves where opt cannot read
    // that, as with standard input, a byte order mark or another release's bitcode.
    module = strcmp(path, "-") != 0 && irv_file_read(path, &text, NULL)
                 ? load_through_opt(context, subject, path, earlier, &text, &opt_error)
                 : NULL;
    if (!module && own) {
      char *printed = irv_module_text(own, subject->llvm);
      text.size = opt_error.size = 0;
      irv_buffer_puts(&text, printed);
      free(printed);
      module = load_through_opt(context, subject, path, earlier, &text, &opt_error);
    }
    irv_module_destroy(own);
  }
  if (!module) irv_buffer_puts(error, irv_buffer_text(own_error.size ? &own_error : &opt_error));
  irv_buffer_free(&own_error);
  irv_buffer_free(&opt_error);
  irv_buffer_free(&text);
  return module;
}
