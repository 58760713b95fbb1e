#include "driver/build/tools.h"

#include "driver/judge/load.h"
#include "driver/subject/crash_log.h"

irv_subject_spec irv_unit_spec(const irv_unit *unit, irv_subject_kind kind) {
  irv_subject_spec spec = {0};
  irv_unit_llvm_options(unit, &spec.plugins, &spec.arguments);
  if (kind == IRV_SUBJECT_OPT) {
    spec.passes = irv_format("default<%s>", unit->level);
    return spec;
  }
  irv_paths_free(&spec.plugins);
  IRV_PUSH(spec.arguments,
           irv_format("-O%c", strchr("013", unit->level[1]) ? unit->level[1] : '2'));
  return spec;
}

irv_subject *irv_unit_subject(const irv_unit *unit, irv_subject_kind kind, unsigned llvm,
                              const irv_tools *tools, irv_buffer *error) {
  const char *name = irv_subject_kind_name(kind),
             *given = kind == IRV_SUBJECT_OPT ? tools->opt : tools->llc;
  irv_paths candidates = {0};
  if (given) {
    IRV_PUSH(candidates, irv_strdup(given));
  } else {
    const char *slash = strrchr(unit->program, '/');
    if (slash)
      IRV_PUSH(candidates,
               irv_format("%.*s/%s", (int)(slash - unit->program), unit->program, name));
    IRV_PUSH(candidates, irv_format("%s-%u", name, llvm));
    IRV_PUSH(candidates, irv_strdup(name));
  }
  irv_subject_spec spec = irv_unit_spec(unit, kind);
  irv_subject *subject = NULL;
  irv_buffer why = {0};
  for (size_t i = 0; !subject && i < candidates.count; i++) {
    spec.programs[kind] = candidates.items[i];
    why.size = 0;
    subject = irv_subject_open(&spec, &why);
    if (!subject || given || subject->llvm == llvm) continue;
    irv_subject_close(subject);
    subject = NULL;
  }
  if (!subject && given)
    irv_buffer_puts(error, irv_buffer_text(&why));
  else if (!subject)
    irv_buffer_printf(error,
                      "no %s of LLVM %u was found that takes the compiler's options; install "
                      "it (in Debian, llvm-%u), or name it with --%s",
                      name, llvm, llvm, name);
  spec.programs[kind] = NULL;
  irv_schema_free(&irv_subject_spec_schema, &spec);
  irv_paths_free(&candidates);
  irv_buffer_free(&why);
  return subject;
}

bool irv_unit_emit(const irv_unit *unit, const irv_variant *variant, bool *crashed,
                   irv_buffer *error) {
  irv_process_result result = irv_unit_compile(unit, variant);
  const bool ok = irv_process_succeeded(&result);
  if (crashed) *crashed = irv_compiler_crashed(&result);
  if (!ok) {
    const char *cause = irv_log_cause(result.err.data);
    irv_buffer_printf(error, "%s: the compiler ", unit->source);
    irv_process_describe(&result, error);
    if (cause) irv_buffer_printf(error, ": %.*s", (int)strcspn(cause, "\n"), cause);
  }
  irv_process_result_free(&result);
  return ok;
}

irv_module *irv_unit_module(irv_context *context, const irv_unit *unit, const irv_variant *variant,
                            unsigned llvm, irv_buffer *error) {
  return irv_unit_emit(unit, variant, NULL, error)
             ? irv_load_file(context, variant->output, llvm, error)
             : NULL;
}

// The object goes where the IR will, and so leaves nothing behind.
static bool only_code_generation_crashes(const irv_unit *unit, const char *path) {
  irv_buffer ignored = {0};
  bool crashed = false;
  irv_unit_emit(unit, &(irv_variant){.output = path}, &crashed, &ignored);
  const bool is_so =
      crashed &&
      irv_unit_emit(unit, &(irv_variant){.emission = IRV_EMIT_OPTIMISED_IR, .output = path}, NULL,
                    &ignored);
  irv_buffer_free(&ignored);
  return is_so;
}

irv_subject *irv_unit_case(const irv_unit *unit, const irv_tools *tools, const char *path,
                           irv_buffer *error) {
  const unsigned llvm = irv_unit_release(unit);
  if (only_code_generation_crashes(unit, path))
    return irv_unit_subject(unit, IRV_SUBJECT_LLC, llvm, tools, error);
  bool crashed;
  if (irv_unit_emit(unit, &(irv_variant){.emission = IRV_EMIT_FRONT_END_IR, .output = path},
                    &crashed, error))
    return irv_unit_subject(unit, IRV_SUBJECT_OPT, llvm, tools, error);
  if (crashed)
    irv_buffer_puts(error,
                    "; that is in the front end, before there is any IR, so reduce the source "
                    "with a tool such as C-Vise");
  return NULL;
}
