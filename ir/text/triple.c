#include "ir/text/triple.h"

#include <fnmatch.h>

#define APPLE "-*-@(darwin|macos|ios|tvos|watchos)*"
#define WINDOWS "-*-@(windows|win32)*"
#define ANY "?(-*)"
#define X86_SPACES "-p270:32:32-p271:32:32-p272:64:64"
#define X86_64 X86_SPACES "-i64:64-i128:128-f80:128-n8:16:32:64-S128"
#define AARCH64 "-i64:64-i128:128-n32:64-S128-Fn32"
#define WASM "-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"
#define NVPTX "-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

// The first pattern that matches counts. Those without a layout are variants that differ.
static const struct {
  const char *pattern;
  const char *layout;
} targets[] = {
    {"*-*-*-@(*x32|*ilp32|elf|macho|coff)", NULL},
    {"*-*-@(elfiamcu|uefi|netbsd|cygwin)*", NULL},
    {"@(x86_64|amd64)" APPLE, "e-m:o" X86_64},
    {"@(x86_64|amd64)" WINDOWS, "e-m:w" X86_64},
    {"@(x86_64|amd64)" ANY, "e-m:e" X86_64},
    {"i[3-6]86" APPLE, "e-m:o-p:32:32" X86_SPACES "-i128:128-f64:32:64-f80:128-n8:16:32-S128"},
    {"i[3-6]86-*-windows-@(gnu|cygnus|itanium)",
     "e-m:x-p:32:32" X86_SPACES "-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"},
    {"i[3-6]86" WINDOWS, "e-m:x-p:32:32" X86_SPACES "-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"},
    {"i[3-6]86" ANY, "e-m:e-p:32:32" X86_SPACES "-i128:128-f64:32:64-f80:32-n8:16:32-S128"},
    {"@(aarch64|arm64|arm64e)" APPLE, "e-m:o" X86_SPACES AARCH64},
    {"@(aarch64|arm64)" WINDOWS, "e-m:w" X86_SPACES "-p:64:64-i32:32" AARCH64},
    {"@(aarch64|arm64)" ANY, "e-m:e" X86_SPACES "-i8:8:32-i16:16:32" AARCH64},
    {"@(arm|thumb)?(v[4-9]*)@(" APPLE "|" WINDOWS ")", NULL},
    {"@(arm|thumb)?(v[4-9]*)" ANY, "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"},
    {"@(powerpc|ppc)64le-*-linux*",
     "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"},
    {"riscv32" ANY, "e-m:e-p:32:32-i64:64-n32-S128"},
    {"@(riscv|loongarch)64" ANY, "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"},
    {"wasm*-emscripten", NULL},
    {"wasm32" ANY, "e-m:e-p:32:32" WASM},
    {"wasm64" ANY, "e-m:e-p:64:64" WASM},
    {"s390x-*-linux*", "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"},
    {"nvptx64" ANY, "e-p6:32:32" NVPTX},
    {"nvptx" ANY, "e-p:32:32-p6:32:32-p7:32:32" NVPTX},
    {"amdgcn" ANY,
     "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32"
     "-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256"
     "-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"},
    {"avr" ANY, "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"},
};

const irv_symbol *irv_ll_layout_of_triple(irv_context *context, const irv_symbol *triple) {
  enum { LONGEST_TRIPLE = 64 }; // matching is not linear
  for (size_t i = 0; triple->size <= LONGEST_TRIPLE && i < IRV_COUNT_OF(targets); i++)
    if (fnmatch(targets[i].pattern, triple->data, FNM_EXTMATCH) == 0)
      return targets[i].layout ? irv_intern_text(context, targets[i].layout) : NULL;
  return NULL;
}
