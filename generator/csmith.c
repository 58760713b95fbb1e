#include "generator/csmith.h"

#include "ir/support/file.h"
#include "ir/support/process.h"
#include "ir/support/rng.h"
#include "ir/text/parse.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

// What `env` exits with if it cannot find the program.
enum { NOT_FOUND = 127 };

static const irv_limits limits = {.cpu_seconds = 60, .memory_bytes = (size_t)4 << 30};

static void describe_failure(const char *program, irv_process_result *result, irv_buffer *error) {
  irv_buffer_printf(error, "%s ", program);
  irv_process_describe(result, error);
  const char *text = irv_buffer_text(&result->err);
  if (*text) irv_buffer_printf(error, ": %.*s", (int)strcspn(text, "\n"), text);
}

bool irv_csmith_source(uint64_t seed, uint64_t number, irv_buffer *source, irv_buffer *error) {
  // Csmith leaves a file in its working folder.
  const char *temporary = getenv("TMPDIR");
  char *folder = irv_format("%s/irvet-csmith-XXXXXX", temporary && *temporary ? temporary : "/tmp");
  if (!mkdtemp(folder)) {
    irv_buffer_printf(error, "cannot make %s: %s", folder, strerror(errno));
    free(folder);
    return false;
  }
  irv_rng rng = irv_rng_for(seed, number);
  char own_seed[16];
  snprintf(own_seed, sizeof own_seed, "%" PRIu32, (uint32_t)irv_rng_next(&rng));
  // Few functions keep a program quick to make, to compile and to reduce. With packed structs,
  // Csmith makes misaligned pointers.
  const char *argv[] = {"/usr/bin/env", "-C",        folder,
                        "csmith",       "--seed",    own_seed,
                        "--no-argc",    "--concise", "--no-packed-struct",
                        "--max-funcs",  "4",         NULL};
  irv_process_result result = irv_process_run(argv, NULL, 0, &limits);
  irv_remove_tree(folder);
  free(folder);
  const bool made = irv_process_succeeded(&result);
  if (made)
    irv_buffer_printf(source,
                      "#include <stdio.h>\n#define printf(...) 0\n"
                      "#define main program\nstatic int program(void);\n%s\n"
                      "uint32_t f%" PRIu64 "(void) { program(); return ~crc32_context; }\n",
                      result.out.data, number);
  else if (result.ending == IRV_ENDED_EXIT && result.code == NOT_FOUND)
    irv_buffer_puts(error, "the profile csmith needs the program csmith, which is not on PATH");
  else
    describe_failure("csmith", &result, error);
  irv_process_result_free(&result);
  return made;
}

static irv_process_result compile(const char *clang, const irv_buffer *source) {
  // At -O0 every function would be `optnone`.
  const char *argv[] = {clang,
                        "-xc",
                        "-",
                        "-S",
                        "-emit-llvm",
                        "-o",
                        "-",
                        "-w",
                        "-O1",
                        "-Xclang",
                        "-disable-llvm-passes",
                        "-idirafter",
                        "/usr/include/csmith",
                        "-idirafter",
                        "/usr/local/include/csmith",
                        NULL};
  return irv_process_run(argv, source->data, source->size, &limits);
}

irv_module *irv_csmith_generate(irv_context *context, const irv_gen_options *options,
                                irv_buffer *error) {
  irv_buffer source = {0};
  if (!irv_csmith_source(options->seed, options->first, &source, error)) return NULL;
  irv_process_result result = {IRV_ENDED_NOT_STARTED};
  char clang[24];
  const unsigned llvm = options->llvm ? options->llvm : IRV_LLVM_DEFAULT;
  for (unsigned release = llvm;
       result.ending == IRV_ENDED_NOT_STARTED && release + 1 >= IRV_LLVM_OLDEST; release--) {
    if (release < IRV_LLVM_OLDEST)
      strcpy(clang, "clang");
    else
      snprintf(clang, sizeof clang, "clang-%u", release);
    irv_process_result_free(&result);
    result = compile(clang, &source);
  }
  irv_buffer_free(&source);
  irv_module *module = NULL;
  irv_diagnostic diagnostic = {0};
  if (result.ending == IRV_ENDED_NOT_STARTED)
    irv_buffer_printf(error, "the profile csmith needs clang-%u, an older one or clang on PATH",
                      llvm);
  else if (!irv_process_succeeded(&result))
    describe_failure(clang, &result, error);
  else if (!(module = irv_parse(context, result.out.data, result.out.size,
                                &(irv_parse_options){clang, llvm}, &diagnostic)))
    irv_buffer_printf(error, "cannot read what %s wrote: %s", clang, diagnostic.message);
  irv_process_result_free(&result);
  return module;
}
