// The library that irvet preloads. In a build it sends each compiler's call to irvet, however the
// build names the compiler. In a program's run it counts an instrumented function's calls, and
// records one. It uses nothing but the C library, since it runs in other people's processes.
#include "driver/build/preload/protocol.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A larger mapping is a reservation or a data set, and is left out.
enum { LARGEST_REGION = 1 << 27 };

static bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

static void note_product(int argc, char *const *argv) {
  const char *product = "a.out";
  for (int i = 1; i + 1 < argc; i++)
    if (!strcmp(argv[i], "-o")) product = argv[i + 1];
  setenv(IRV_PRODUCT_VARIABLE, product, 1);
}

__attribute__((constructor)) static void divert_compiler(int argc, char **argv) {
  char program[PATH_MAX] = {0};
  char *self = getenv(IRV_SELF_VARIABLE);
  if (!self || argc < 2 || readlink("/proc/self/exe", program, sizeof program - 1) <= 0) return;
  const char *name = strrchr(program, '/') + 1;
  const bool is_front_end = !strcmp(argv[1], "-cc1");
  if (starts_with(name, "clang") && !is_front_end) note_product(argc, argv);
  // gcc's compilers are only noted, as what cannot be watched.
  if (!is_front_end && strcmp(name, "rustc") != 0 && !starts_with(name, "cc1")) return;
  char **words = calloc((size_t)argc + 3, sizeof *words);
  if (!words) return;
  words[0] = self;
  words[1] = (char *)IRV_WATCHED_CALL;
  words[2] = program;
  memcpy(words + 3, argv + 1, (size_t)(argc - 1) * sizeof *words);
  unsetenv("LD_PRELOAD");
  execv(self, words);
  perror(self);
  _exit(1);
}

// A page that cannot be read fails the call, where reading it here would raise a signal.
static bool write_all(int fd, const void *bytes, size_t size) {
  for (ssize_t written; size; size -= (size_t)written, bytes = (const char *)bytes + written)
    if ((written = write(fd, bytes, size)) <= 0) return false;
  return true;
}

static void write_regions(int fd) {
  FILE *maps = fopen("/proc/self/maps", "re");
  char line[PATH_MAX + 128];
  while (maps && fgets(line, sizeof line, maps)) {
    char *rest;
    irv_region_header region = {strtoull(line, &rest, 16)};
    region.size = strtoull(rest + 1, &rest, 16) - region.address;
    if (rest[1] != 'r' || rest[3] == 'x' || region.size > LARGEST_REGION) continue;
    const off_t start = lseek(fd, 0, SEEK_CUR);
    if (write_all(fd, &region, sizeof region) &&
        write_all(fd, (const void *)(uintptr_t)region.address, region.size))
      continue;
    if (ftruncate(fd, start) != 0 || lseek(fd, start, SEEK_SET) < 0) break;
  }
  if (maps) fclose(maps);
}

int irvet_on_call(const void *arguments, uint64_t argument_bytes, const void *const *globals,
                  uint64_t num_globals);

int irvet_on_call(const void *arguments, uint64_t argument_bytes, const void *const *globals,
                  uint64_t num_globals) {
  static atomic_uint_least64_t calls, limit_plus_one;
  if (!limit_plus_one) {
    const char *text = getenv(IRV_CALLS_VARIABLE);
    limit_plus_one = (text ? strtoull(text, NULL, 10) : 0) + 1;
  }
  const uint64_t number = ++calls;
  const char *path = number + 1 == limit_plus_one ? getenv(IRV_RECORD_VARIABLE) : NULL;
  const int fd = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
  if (fd >= 0) {
    const irv_recording_header header = {argument_bytes, num_globals};
    if (write_all(fd, &header, sizeof header) && write_all(fd, arguments, argument_bytes) &&
        write_all(fd, globals, num_globals * sizeof *globals))
      write_regions(fd);
    close(fd);
  }
  return number < limit_plus_one;
}
