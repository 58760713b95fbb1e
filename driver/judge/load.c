#include "driver/judge/load.h"

#include "ir/core/debug_info.h"
#include "ir/core/named_md.h"
#include "ir/core/triple.h"
#include "ir/text/parse.h"

#include <stdio.h>

static const unsigned verifier_checks = IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO;

static void check(irv_reading *reading, irv_module *module, unsigned llvm, unsigned groups) {
  if (!module) return;
  const irv_check_options options = {.groups = groups, .llvm = llvm};
  const bool has_version = irv_di_version(module) == IRV_DI_VERSION;
  reading->lacks_debug_version = !has_version && irv_named_md_find(module, "llvm.dbg.cu");
  irv_check_module(module, &options, &reading->failures);
  // Without the flag LLVM drops debug info unseen, so nothing that it reaches is an error.
  if (irv_failures_first_error(&reading->failures) && !has_version && irv_di_strip(module)) {
    reading->lacks_debug_version = true;
    irv_failures_free(&reading->failures);
    irv_check_module(module, &options, &reading->failures);
  }
  if (!irv_failures_first_error(&reading->failures)) reading->module = module;
}

static irv_reading read_file(irv_context *context, const char *path,
                             const irv_parse_options *options, unsigned check_groups) {
  irv_reading reading = {strcmp(path, "-") ? path : "<stdin>"};
  check(&reading, irv_parse_file(context, path, options, &reading.diagnostic), options->llvm,
        check_groups);
  return reading;
}

irv_reading irv_read_module(irv_context *context, const char *path, unsigned llvm,
                            unsigned check_groups) {
  return read_file(context, path, &(irv_parse_options){.llvm = llvm}, check_groups);
}

static void describe(const irv_reading *reading, bool with_warnings, irv_buffer *out) {
  if (reading->diagnostic.status) irv_diagnostic_write(out, &reading->diagnostic);
  if (with_warnings && reading->lacks_debug_version)
    irv_buffer_printf(out,
                      "%s: warning: LLVM drops this debug info, since the module's flag "
                      "\"Debug Info Version\" is not 3\n",
                      reading->name);
  for (size_t i = 0; i < reading->failures.count; i++) {
    const irv_failure *failure = &reading->failures.items[i];
    if (failure->debug_info && !with_warnings) continue;
    irv_buffer_printf(out, "%s: %s: ", reading->name,
                      failure->debug_info ? "warning: ignoring invalid debug info" : "error");
    irv_failure_describe(out, failure);
    irv_buffer_putc(out, '\n');
  }
}

void irv_reading_report(const irv_reading *reading) {
  irv_buffer text = {0};
  describe(reading, true, &text);
  fputs(irv_buffer_text(&text), stderr);
  irv_buffer_free(&text);
}

void irv_reading_free(irv_reading *reading) { irv_failures_free(&reading->failures); }

static irv_module *conclude(irv_reading *reading, irv_buffer *error) {
  if (error)
    describe(reading, false, error);
  else
    irv_reading_report(reading);
  if (reading->module && reading->failures.count) irv_di_strip(reading->module);
  irv_reading_free(reading);
  return reading->module;
}

irv_module *irv_load_file(irv_context *context, const char *path, unsigned llvm,
                          irv_buffer *error) {
  irv_reading reading = irv_read_module(context, path, llvm, verifier_checks);
  return conclude(&reading, error);
}

irv_module *irv_load_text(irv_context *context, const char *text, const char *name, unsigned llvm,
                          irv_buffer *error) {
  irv_reading reading = {name};
  irv_module *module =
      irv_parse(context, text, strlen(text), &(irv_parse_options){name, llvm}, &reading.diagnostic);
  check(&reading, module, llvm, verifier_checks);
  return conclude(&reading, error);
}

bool irv_has_known_layout(const irv_module *module, const char *path, irv_buffer *error) {
  if (module->layout_origin != IRV_LAYOUT_UNKNOWN) return true;
  irv_buffer_printf(error,
                    "%s: irvet knows no data layout for the triple \"%s\"; add a `target "
                    "datalayout` line",
                    path, module->triple->data);
  return false;
}

bool irv_load_pair(irv_context *context, const char *const paths[2], unsigned llvm,
                   irv_module *modules[2], irv_buffer *error) {
  for (size_t i = 0; i < 2; i++)
    if (!(modules[i] = irv_load_file(context, paths[i], llvm, error))) return false;
  for (size_t i = 0; i < 2; i++) {
    const irv_parse_options options = {.llvm = llvm,
                                       .layout = irv_layout_to_borrow(modules[i], modules[!i])};
    if (!options.layout) continue;
    // Alignments that the text leaves out depend on the layout, but standard input is gone.
    if (!strcmp(paths[i], "-")) {
      modules[i]->layout = modules[!i]->layout;
      modules[i]->layout_origin = IRV_LAYOUT_STATED;
      continue;
    }
    irv_reading reading = read_file(context, paths[i], &options, verifier_checks);
    if (!(modules[i] = conclude(&reading, error))) return false;
  }
  return irv_has_known_layout(modules[0], paths[0], error) &&
         irv_has_known_layout(modules[1], paths[1], error);
}
