#include "checker/stress/llvm_api.h"

#include "ir/support/alloc.h"

#include <dlfcn.h>

static const struct {
  const char *name;
  size_t offset;
} functions[] = {
#define X(name, ...) {"LLVM" #name, offsetof(irv_llvm, name)},
    IRV_LLVM_API_TABLE(X, , , )
#undef X
};

irv_llvm *irv_llvm_open(const char *path, irv_buffer *error) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    irv_buffer_printf(error, "cannot load %s", dlerror());
    return NULL;
  }
  irv_llvm *llvm = IRV_NEW(irv_llvm);
  // A trace holds the path, and may be replayed from another folder.
  char *whole = strchr(path, '/') && *path != '/' ? realpath(path, NULL) : NULL;
  *llvm = (irv_llvm){whole ? whole : irv_strdup(path), library};
  for (size_t i = 0; i < IRV_COUNT_OF(functions); i++) {
    void *function = dlsym(library, functions[i].name);
    if (!function) {
      irv_buffer_printf(error, "%s is no libLLVM of release %d or later: it lacks %s", path,
                        IRV_LLVM_OLDEST_MIRROR, functions[i].name);
      irv_llvm_close(llvm);
      return NULL;
    }
    memcpy((char *)llvm + functions[i].offset, &function, sizeof function);
  }
  unsigned minor;
  unsigned patch;
  llvm->GetVersion(&llvm->release, &minor, &patch);
  return llvm;
}

void irv_llvm_close(irv_llvm *llvm) {
  if (llvm) free(llvm->path);
  free(llvm);
}
