#include "driver/subject/libllvm/c_api.h"

#include "ir/core/release.h"
#include "ir/support/alloc.h"

#include <dlfcn.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>

// Stores the address of the function `name` in the function pointer at `member`, if there is one.
static bool find(void *library, const char *name, void *member) {
  void *address = dlsym(library, name);
  if (address) memcpy(member, (const void *)&address, sizeof address);
  return address != NULL;
}

// The C API lists its targets only in macros, so each that a build may have is asked for by name.
static void initialize_targets(void *library) {
  static const char *const targets[] = {"AArch64",   "AMDGPU",      "ARC",     "ARM",     "AVR",
                                        "BPF",       "CSKY",        "DirectX", "Hexagon", "Lanai",
                                        "LoongArch", "M68k",        "MSP430",  "Mips",    "NVPTX",
                                        "PowerPC",   "RISCV",       "SPIRV",   "Sparc",   "SystemZ",
                                        "VE",        "WebAssembly", "X86",     "XCore",   "Xtensa"};
  static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter",
                                      "AsmParser"};
  for (size_t part = 0; part < IRV_COUNT_OF(parts); part++) {
    for (size_t i = 0; i < IRV_COUNT_OF(targets); i++) {
      char name[64];
      snprintf(name, sizeof name, "LLVMInitialize%s%s", targets[i], parts[part]);
      void (*initialize)(void);
      if (find(library, name, (void *)&initialize)) initialize();
    }
  }
}

static void find_optional(irv_llvm_api *api, void *library) {
  find(library, "LLVMPassBuilderOptionsSetAAPipeline",
       (void *)&api->PassBuilderOptionsSetAAPipeline);
  find(library, "_ZN4llvm3sys28PrintStackTraceOnErrorSignalENS_9StringRefEb",
       (void *)&api->print_stack_trace_on_error_signal);
#define PARSE_OPTIONS "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamE"
  find(library, PARSE_OPTIONS "S2_b", (void *)&api->parse_command_line);
  find(library, PARSE_OPTIONS "PNS_3vfs10FileSystemES2_b", (void *)&api->parse_command_line);
#undef PARSE_OPTIONS
  find(library, "mallopt", (void *)&api->mallopt);
  find(library, "malloc", (void *)&api->malloc);
  find(library, "free", (void *)&api->free);
}

// In a namespace of its own the library gets the C++ library that it came with, not the solver's.
// Rust's toolchains hold a linker script under the library's plain name, which names the real file.
static void *open_library(const char *path) {
  char target[256] = "";
  FILE *file = strchr(path, '/') ? fopen(path, "r") : NULL;
  const bool is_script = file && fscanf(file, "INPUT(%255[^)/])", target) == 1;
  if (file) fclose(file);
  if (!is_script) return dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
  char *beside = irv_format("%.*s/%s", (int)(strrchr(path, '/') - path), path, target);
  void *library = dlmopen(LM_ID_NEWLM, beside, RTLD_NOW);
  free(beside);
  return library;
}

bool irv_llvm_api_load(irv_llvm_api *api, const char *path, irv_buffer *error) {
  *api = (irv_llvm_api){0};
  void *library = open_library(path);
  if (!library) {
    irv_buffer_printf(error, "cannot load the library: %s", dlerror());
    return false;
  }
  const char *missing = NULL;
#define X(result, name, parameters) \
  if (!find(library, "LLVM" #name, (void *)&api->name)) missing = "LLVM" #name;
  IRV_LLVM_FUNCTIONS(X)
#undef X
  if (!find(library, "LLVMParseIRInContext2", (void *)&api->ParseIRInContext) &&
      !find(library, "LLVMParseIRInContext", (void *)&api->ParseIRInContext))
    missing = "LLVMParseIRInContext";
  if (missing) {
    irv_buffer_printf(error, "%s is no libLLVM of release %d or later: it lacks %s", path,
                      IRV_SINCE_TARGET_MACHINE_OPTIONS, missing);
    return false;
  }
  find_optional(api, library);
  initialize_targets(library);
  return true;
}

void irv_llvm_api_expect_large_module(const irv_llvm_api *api) {
  enum { HUGE_PAGE = 2 << 20, FIRST_BLOCK = 4 * HUGE_PAGE, ROOM = 128 * HUGE_PAGE };
  if (!api->mallopt || !api->malloc || !api->free) return;
  api->mallopt(M_MXFAST, 0);
  api->mallopt(M_MMAP_MAX, 0);
  api->mallopt(M_TRIM_THRESHOLD, INT_MAX);
  api->mallopt(M_TOP_PAD, ROOM);
  // The heap has no block of this size, so it grows, and this one lies at the start of the room.
  char *block = api->malloc(FIRST_BLOCK);
  if (block) madvise(block + (HUGE_PAGE - (uintptr_t)block % HUGE_PAGE), ROOM, MADV_HUGEPAGE);
  api->free(block);
}
