#include "driver/coverage/runtime.h"

#include "ir/support/file.h"

#include <sys/mman.h>
#include <unistd.h>

// The library is part of this program, so that there is no file to find or to install.
__asm__(".pushsection .rodata\n"
        "irv_runtime_start: .incbin \"" IRV_PRELOAD_PATH "\"\n"
        "irv_runtime_end:\n"
        ".popsection");
extern const char irv_runtime_start[] __attribute__((visibility("hidden"))),
    irv_runtime_end[] __attribute__((visibility("hidden")));

irv_coverage_runtime irv_coverage_runtime_open(void) {
  const int file = memfd_create("irvet-coverage", MFD_CLOEXEC);
  if (file < 0) return (irv_coverage_runtime){0};
  const size_t size = (uintptr_t)irv_runtime_end - (uintptr_t)irv_runtime_start;
  const char *others = getenv("LD_PRELOAD");
  irv_coverage_runtime runtime = {irv_format("LD_PRELOAD=%s%s/proc/%d/fd/%d", others ? others : "",
                                             others ? ":" : "", (int)getpid(), file),
                                  file};
  if (!irv_fd_write(file, irv_runtime_start, size)) irv_coverage_runtime_close(&runtime);
  return runtime;
}

void irv_coverage_runtime_close(irv_coverage_runtime *runtime) {
  if (runtime->setting) close(runtime->file);
  free(runtime->setting);
  *runtime = (irv_coverage_runtime){0};
}

bool irv_needs_coverage_runtime(const char *path) {
  static const char callback[] = "__sanitizer_cov_";
  irv_buffer bytes = {0};
  const bool needs = strcmp(path, "-") != 0 && irv_file_read(path, &bytes, NULL) &&
                     memmem(bytes.data, bytes.size, callback, strlen(callback));
  irv_buffer_free(&bytes);
  return needs;
}
