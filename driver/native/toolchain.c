#include "driver/native/toolchain.h"

#include "driver/native/runtime.h"
#include "ir/core/release.h"
#include "ir/support/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LINK_SECONDS = 120 };

_Static_assert(IRV_ARENA_START == 0x10000 && IRV_ARENA_END == 0x10000000, "the links hold these");

#define MISSING(name) "PROVIDE(" name " = \"" IRV_NATIVE_MISSING "\");\n"
#define WITH_ALIGNED_FORMS(name, routine) \
  "PROVIDE(" name " = " routine "); PROVIDE(" name "4 = " routine "); PROVIDE(" name \
  "8 = " routine ");\n"

// clang-format off
static const char linker_script[] =
    "ENTRY(main)\n"
    "PHDRS { arena PT_LOAD FLAGS(6); code PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); }\n"
    "SECTIONS {\n"
    "  .arena 0x10000 : { LONG(0) } :arena\n"
    "  .arena.rest (NOLOAD) : { . += 0xFFE0000; } :arena\n"
    "  .text 0x10000000 : { *(.text .text.*) } :code\n"
    "  .rodata : { *(.rodata .rodata.*) } :code\n"
    "  .data ALIGN(0x10000) : { *(.data .data.*) } :data\n"
    "  .got : { *(.got .toc) } :data\n"
    "  .sdata : { *(.sdata .sdata.* .sbss .sbss.*) } :data\n"
    "  .bss : { *(.bss .bss.*) } :data\n"
    "  /DISCARD/ : { *(.eh_frame .ARM.exidx* .ARM.extab* .gcc_except_table* .debug_*) }\n"
    "}\n"
    WITH_ALIGNED_FORMS("__aeabi_memcpy", "memmove")
    WITH_ALIGNED_FORMS("__aeabi_memmove", "memmove")
    WITH_ALIGNED_FORMS("__aeabi_memset", "\"harness.aeabi_memset\"")
    WITH_ALIGNED_FORMS("__aeabi_memclr", "\"harness.aeabi_memclr\"")
    MISSING("__gcc_personality_v0") MISSING("_Unwind_Resume");
// clang-format on

// Adds an argument for each symbol that the linker missed. Returns whether there was one.
static bool supply_missing(const char *log, bool is_cc, irv_paths *words) {
  const char *marker = is_cc ? "undefined reference to `" : "undefined symbol: ";
  const size_t before = words->count;
  for (const char *name = log; (name = strstr(name, marker));) {
    name += strlen(marker);
    IRV_PUSH(*words, irv_format("%s--defsym=%.*s=" IRV_NATIVE_MISSING, is_cc ? "-Wl," : "",
                                (int)strcspn(name, "'\n"), name));
  }
  return words->count > before;
}

static irv_process_result run_words(irv_paths *words) {
  IRV_PUSH(*words, NULL);
  words->count--;
  return irv_process_run((const char *const *)words->items, NULL, 0, &(irv_limits){LINK_SECONDS});
}

// Starts the newest lld, since an old one knows fewer machines.
static irv_process_result run_lld(irv_paths *words) {
  for (unsigned release = IRV_LLVM_NEXT;; release--) {
    free(words->items[0]);
    const bool is_last = release < IRV_LLVM_OLDEST;
    words->items[0] = is_last ? irv_strdup("ld.lld") : irv_format("ld.lld-%u", release);
    irv_process_result result = run_words(words);
    if (is_last || result.ending != IRV_ENDED_NOT_STARTED) return result;
    irv_process_result_free(&result);
  }
}

static bool run_linker(bool is_cc, irv_paths *words, irv_buffer *error) {
  irv_process_result result = is_cc ? run_words(words) : run_lld(words);
  if (!irv_process_succeeded(&result) && supply_missing(result.err.data, is_cc, words)) {
    irv_process_result_free(&result);
    result = run_words(words);
  }
  const bool ok = irv_process_succeeded(&result);
  if (!ok) {
    irv_buffer_printf(error, "%s ", words->items[0]);
    irv_process_describe(&result, error);
    if (result.ending == IRV_ENDED_NOT_STARTED)
      irv_buffer_printf(error, "; install the package %s", is_cc ? "gcc" : "lld");
    else if (result.err.size)
      irv_buffer_printf(error, ": %.*s", (int)strcspn(result.err.data, "\n"), result.err.data);
  }
  irv_process_result_free(&result);
  return ok;
}

bool irv_native_link(const irv_native_machine *machine, irv_buffer *object, irv_buffer *error) {
  char *folder = irv_temporary_folder(error);
  if (!folder) return false;
  const bool is_cc = irv_native_is_host(machine);
  char *input = irv_format("%s/harness.o", folder), *output = irv_format("%s/harness", folder),
       *script = irv_format("%s/harness.ld", folder);
  const char *const for_cc[] = {
      "cc", input, "-o", output, "-no-pie", "-Wl,-Ttext-segment=0x10000000", "-lm", NULL};
  const char *const for_lld[] = {
      "",   input,     "-o",          output, "-static", "--error-limit=0",
      "-z", "norelro", "--threads=1", "-T",   script,    NULL};
  irv_paths words = {0};
  for (const char *const *word = is_cc ? for_cc : for_lld; *word; word++)
    IRV_PUSH(words, irv_strdup(*word));
  const bool ok =
      irv_file_write(input, object->data, object->size, error) &&
      (is_cc || irv_file_write(script, linker_script, sizeof linker_script - 1, error)) &&
      run_linker(is_cc, &words, error) && irv_file_read(output, object, error);
  irv_remove_tree(folder);
  irv_paths_free(&words);
  free(script);
  free(output);
  free(input);
  free(folder);
  return ok;
}

irv_process_result irv_native_run(const irv_native_machine *machine, irv_processor processor,
                                  const irv_buffer *program, const char *input, size_t input_size,
                                  const irv_limits *limits) {
  const int fd = memfd_create("harness", MFD_CLOEXEC);
  irv_process_result result = {IRV_ENDED_NOT_STARTED};
  if (fd >= 0 && irv_fd_write(fd, program->data, program->size)) {
    char *path = irv_format("/proc/%d/fd/%d", getpid(), fd), *cpu = NULL;
    const char *words[] = {machine->emulator[0], machine->emulator[1], machine->emulator[2], path,
                           NULL};
    if (processor.vscale) {
      words[1] = "-cpu";
      words[2] = cpu =
          irv_format("%s%u", machine->vector_cpu,
                     processor.vscale * machine->bits_a_vscale / machine->vector_cpu_unit);
    }
    if (!words[1]) words[1] = path;
    const bool is_direct =
        irv_native_is_host(machine) && !processor.is_emulated && !processor.vscale;
    result = irv_process_run(is_direct ? words + 3 : words, input, input_size, limits);
    free(cpu);
    free(path);
  } else {
    result.code = errno;
  }
  if (fd >= 0) close(fd);
  return result;
}

void irv_native_describe_failure(const irv_native_machine *machine, const irv_process_result *run,
                                 irv_buffer *out) {
  const bool is_host = irv_native_is_host(machine);
  irv_buffer_printf(out, "cannot run code for %s: %s ", machine->triple,
                    is_host ? "it" : machine->emulator[0]);
  irv_process_describe(run, out);
  if (!is_host && run->ending == IRV_ENDED_NOT_STARTED)
    irv_buffer_puts(out, "; install the package qemu-user");
}
