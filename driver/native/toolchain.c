#include "driver/native/toolchain.h"

#include "ir/support/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { LINK_SECONDS = 120 };

static const struct {
  irv_gen_target target;
  const char *names[2];
} machines[] = {
    {IRV_TARGET_X86_64, {"x86_64", "x86-64"}},
    {IRV_TARGET_AARCH64, {"aarch64", "arm64"}},
    {IRV_TARGET_RISCV64, {"riscv64", "riscv64"}},
};

irv_gen_target irv_native_target(const char *triple) {
  struct utsname host;
  if (!triple) triple = uname(&host) == 0 ? host.machine : "";
  for (size_t i = 0; i < IRV_COUNT_OF(machines); i++) {
    for (size_t j = 0; j < IRV_COUNT_OF(machines[i].names); j++) {
      const size_t size = strlen(machines[i].names[j]);
      if (strncmp(triple, machines[i].names[j], size) != 0) continue;
      if (!triple[size] ||
          (triple[size] == '-' && (strstr(triple, "linux") || !strcmp(triple + size, "--"))))
        return machines[i].target;
    }
  }
  return IRV_TARGET_NONE;
}

static bool is_host(irv_gen_target target) { return target == irv_native_target(NULL); }

// Adds an argument for each symbol that the linker missed. Returns whether there was one.
static bool supply_missing(const char *log, irv_paths *words) {
  static const char marker[] = "undefined reference to `";
  const size_t before = words->count;
  for (const char *name = log; (name = strstr(name, marker));) {
    name += strlen(marker);
    IRV_PUSH(*words,
             irv_format("-Wl,--defsym=%.*s=" IRV_NATIVE_MISSING, (int)strcspn(name, "'\n"), name));
  }
  return words->count > before;
}

static bool run_linker(irv_paths *words, irv_buffer *error) {
  for (bool is_first = true;; is_first = false) {
    IRV_PUSH(*words, NULL);
    irv_process_result result =
        irv_process_run((const char *const *)words->items, NULL, 0, &(irv_limits){LINK_SECONDS});
    words->count--;
    const bool ok = irv_process_succeeded(&result),
               again = !ok && is_first && supply_missing(result.err.data, words);
    if (!ok && !again) {
      irv_buffer_printf(error, "%s ", words->items[0]);
      irv_process_describe(&result, error);
      if (result.err.size)
        irv_buffer_printf(error, ": %.*s", (int)strcspn(result.err.data, "\n"), result.err.data);
    }
    irv_process_result_free(&result);
    if (!again) return ok;
  }
}

bool irv_native_link(irv_gen_target target, irv_buffer *object, irv_buffer *error) {
  char *folder = irv_temporary_folder(error);
  if (!folder) return false;
  char *input = irv_format("%s/harness.o", folder), *output = irv_format("%s/harness", folder);
  irv_paths words = {0};
  IRV_PUSH(words, is_host(target) ? irv_strdup("cc")
                                  : irv_format("%s-linux-gnu-gcc", irv_gen_target_name(target)));
  const char *const arguments[] = {is_host(target) ? "-no-pie" : "-static", input, "-o", output,
                                   "-lm"};
  for (size_t i = 0; i < IRV_COUNT_OF(arguments); i++) IRV_PUSH(words, irv_strdup(arguments[i]));
  const bool ok = irv_file_write(input, object->data, object->size, error) &&
                  run_linker(&words, error) && irv_file_read(output, object, error);
  irv_remove_tree(folder);
  irv_paths_free(&words);
  free(output);
  free(input);
  free(folder);
  return ok;
}

irv_process_result irv_native_run(irv_gen_target target, const irv_buffer *program,
                                  const char *input, size_t input_size, const irv_limits *limits) {
  const int fd = memfd_create("harness", MFD_CLOEXEC);
  irv_process_result result = {IRV_ENDED_NOT_STARTED};
  if (fd >= 0 && irv_fd_write(fd, program->data, program->size)) {
    char *path = irv_format("/proc/%d/fd/%d", getpid(), fd),
         *emulator = irv_format("qemu-%s", irv_gen_target_name(target));
    const char *const words[] = {emulator, path, NULL};
    result = irv_process_run(words + is_host(target), input, input_size, limits);
    free(emulator);
    free(path);
  } else {
    result.code = errno;
  }
  if (fd >= 0) close(fd);
  return result;
}
