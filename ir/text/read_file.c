// Reading a module from a file, which may hold bitcode.
#include "ir/support/file.h"
#include "ir/support/process.h"
#include "ir/text/parser.h"

#include <stdio.h>

static const char *shown_name(const char *path) { return strcmp(path, "-") ? path : "<stdin>"; }

static bool is_bitcode(const irv_buffer *bytes) {
  return bytes->size >= 4 &&
         (!memcmp(bytes->data, "BC\xC0\xDE", 4) || !memcmp(bytes->data, "\xDE\xC0\x17\x0B", 4));
}

// Runs the newest llvm-dis that there is, since each reads the bitcode of all earlier releases.
static irv_process_result run_disassembler(const irv_buffer *bitcode) {
  const irv_limits limits = {.cpu_seconds = 600};
  for (unsigned release = IRV_LLVM_NEXT;; release--) {
    char program[32] = "llvm-dis";
    if (release >= IRV_LLVM_OLDEST) snprintf(program, sizeof program, "llvm-dis-%u", release);
    const char *const argv[] = {program, "-", "-o", "-", NULL};
    irv_process_result result = irv_process_run(argv, bitcode->data, bitcode->size, &limits);
    if (result.ending != IRV_ENDED_NOT_STARTED || release < IRV_LLVM_OLDEST) return result;
    irv_process_result_free(&result);
  }
}

static bool disassemble(const char *path, irv_buffer *contents, irv_diagnostic *diagnostic) {
  irv_process_result result = run_disassembler(contents);
  const bool succeeded = irv_process_succeeded(&result);
  if (succeeded) {
    irv_buffer_free(contents);
    *contents = result.out;
    result.out = (irv_buffer){0};
  } else if (result.ending == IRV_ENDED_NOT_STARTED) {
    irv_diagnostic_set(diagnostic, IRV_TEXT_UNREADABLE, shown_name(path),
                       "this is bitcode, and there is no llvm-dis on PATH to read it with");
  } else {
    const char *cause = irv_buffer_text(&result.err);
    irv_diagnostic_set(diagnostic, IRV_TEXT_UNREADABLE, shown_name(path),
                       "llvm-dis cannot read this bitcode: %.*s", (int)strcspn(cause, "\n"), cause);
  }
  irv_process_result_free(&result);
  return succeeded;
}

// Replaces `contents` by the file's text.
static bool read_text(const char *path, irv_buffer *contents, irv_diagnostic *diagnostic) {
  irv_buffer error = {0};
  const bool found = irv_file_read(path, contents, &error);
  if (!found)
    irv_diagnostic_set(diagnostic, IRV_TEXT_UNREADABLE, NULL, "%s", irv_buffer_text(&error));
  irv_buffer_free(&error);
  return found && (!is_bitcode(contents) || disassemble(path, contents, diagnostic));
}

bool irv_read_ir_text(const char *path, irv_buffer *out, irv_diagnostic *diagnostic) {
  irv_buffer contents = {0};
  const bool succeeded = read_text(path, &contents, diagnostic);
  if (succeeded) irv_buffer_add(out, contents.data, contents.size);
  irv_buffer_free(&contents);
  return succeeded;
}

irv_module *irv_parse_file(irv_context *context, const char *path, const irv_parse_options *options,
                           irv_diagnostic *diagnostic) {
  irv_parse_options named = options ? *options : (irv_parse_options){0};
  if (!named.name) named.name = shown_name(path);
  irv_buffer contents = {0};
  irv_module *module = NULL;
  if (read_text(path, &contents, diagnostic))
    module = irv_ll_parse_terminated(context, irv_buffer_text(&contents), contents.size, &named,
                                     diagnostic);
  irv_buffer_free(&contents);
  return module;
}
