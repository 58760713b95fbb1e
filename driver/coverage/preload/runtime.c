// A runtime for SanitizerCoverage, which irvet preloads into opt. A stock opt has none, and clang's
// own writes its counts only after opt has unloaded the plugin that holds them. This one uses
// nothing but the C library.
//
// At exit it writes into the folder that IRVET_COVERAGE names, if that is set:
//   0.objects    a line "BASE END PATH" for each loaded object, in hexadecimal
//   N.counters   a byte for each point of instrumented object N, as clang's runtime does
//   N.pcs        its table of addresses, likewise
#include <limits.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage,readability-identifier-naming)

enum { MOST_MODULES = 256 };

static struct {
  const char *counters, *counters_end;
  size_t counter_size;
  const char *pcs, *pcs_end;
} modules[MOST_MODULES];
static size_t num_modules;

// Each of an object's files may call this, with the counters of all of them.
static void add_module(const void *start, const void *end, size_t counter_size) {
  if (num_modules == MOST_MODULES || (num_modules && modules[num_modules - 1].counters == start))
    return;
  modules[num_modules].counters = start;
  modules[num_modules].counters_end = end;
  modules[num_modules++].counter_size = counter_size;
}

void __sanitizer_cov_8bit_counters_init(char *start, char *end) { add_module(start, end, 1); }

void __sanitizer_cov_bool_flag_init(char *start, char *end) { add_module(start, end, 1); }

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end) {
  add_module(start, end, sizeof *start);
}

void __sanitizer_cov_trace_pc_guard(uint32_t *guard) { *guard = UINT32_MAX; }

void __sanitizer_cov_pcs_init(const char *start, const char *end) {
  if (!num_modules) return;
  modules[num_modules - 1].pcs = start;
  modules[num_modules - 1].pcs_end = end;
}

// What else -fsanitize=fuzzer-no-link and its kin call. The arguments are of no use here.
#define IGNORE(name) \
  void __sanitizer_cov_##name(void) {}
#define IGNORE_SIZES(name) IGNORE(name##1) IGNORE(name##2) IGNORE(name##4) IGNORE(name##8)
// clang-format off
IGNORE_SIZES(trace_cmp) IGNORE_SIZES(trace_const_cmp) IGNORE_SIZES(load) IGNORE_SIZES(store)
IGNORE(load16) IGNORE(store16) IGNORE(trace_div4) IGNORE(trace_div8) IGNORE(trace_gep)
IGNORE(trace_switch) IGNORE(trace_pc) IGNORE(trace_pc_indir) IGNORE(cfs_init)

_Thread_local uintptr_t __sancov_lowest_stack;
// clang-format on

// A plugin's counters must outlive opt's use of it.
int dlclose(void *handle) {
  (void)handle;
  return 0;
}

// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage,readability-identifier-naming)

static int list_object(struct dl_phdr_info *info, size_t size, void *file) {
  (void)size;
  uintptr_t end = 0;
  for (size_t i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_LOAD)
      end = info->dlpi_phdr[i].p_vaddr + info->dlpi_phdr[i].p_memsz;
  char path[PATH_MAX];
  if (realpath(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", path))
    fprintf(file, "%jx %jx %s\n", (uintmax_t)info->dlpi_addr, (uintmax_t)(info->dlpi_addr + end),
            path);
  return 0;
}

static FILE *create(const char *folder, size_t number, const char *extension) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%zu.%s", folder, number, extension);
  return fopen(path, "wb");
}

__attribute__((destructor)) static void dump(void) {
  const char *folder = getenv("IRVET_COVERAGE");
  FILE *file = folder ? create(folder, 0, "objects") : NULL;
  if (!file) return;
  dl_iterate_phdr(list_object, file);
  fclose(file);
  for (size_t i = 0; i < num_modules && (file = create(folder, i, "counters")); i++) {
    for (const char *at = modules[i].counters; at < modules[i].counters_end;
         at += modules[i].counter_size)
      putc_unlocked(*at, file);
    fclose(file);
    if (!modules[i].pcs || !(file = create(folder, i, "pcs"))) continue;
    fwrite(modules[i].pcs, 1, (size_t)(modules[i].pcs_end - modules[i].pcs), file);
    fclose(file);
  }
}
