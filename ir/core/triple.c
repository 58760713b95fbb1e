#include "ir/core/triple.h"

#include "ir/core/layout.h"
#include "ir/support/alloc.h"
#include "ir/support/buffer.h"

#include <fnmatch.h>

// A triple is matched as it is written, ARCH-VENDOR-SYSTEM-ENVIRONMENT, since LLVM does so too.
#define ANY "?(-*)"
#define PART "*([!-])"
#define SYSTEM(names) "-" PART "-@(" names ")*"
#define ENVIRONMENT(names) "-" PART "-" PART "-@(" names ")"
#define APPLE SYSTEM("darwin|macos|ios|tvos|watchos|xros|visionos|driverkit|bridgeos")
#define WINDOWS SYSTEM("windows|win32")
#define LINUX SYSTEM("linux")
#define X86_32 "i[3-9]86"
#define X86_64 "@(x86_64|x86_64h|amd64)"
#define AARCH64 "@(aarch64|arm64|arm64e|arm64ec|aarch64_be|aarch64_32|arm64_32)"
#define ARM "@(arm|thumb|xscale)?(eb)?(v[4-9]" PART ")"
#define MIPS32 "@(mips|mipseb|mipsel|mipsisa32r6?(el))"
#define MIPS64 "@(mips64|mips64eb|mips64el|mipsisa64r6?(el))"
#define PPC32 "@(powerpc|ppc|ppc32)?(le)"
#define PPC64 "@(powerpc|ppc)64"
#define SYSTEMZ "@(s390x|systemz)"

#define X86_SPACES "-p270:32:32-p271:32:32-p272:64:64"
#define X86_64_TYPES X86_SPACES "-i64:64-i128:128-f80:128-n8:16:32:64-S128"
#define AARCH64_TYPES "-i64:64-i128:128-n32:64-S128-Fn32"
#define SMALL_INTEGERS "-i8:8:32-i16:16:32"
#define ARM_AAPCS "-m:?-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
#define ARM_APCS "-m:?-p:32:32-Fi8-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32"
#define PPC64_TYPES "-i64:64-i128:128-n32:64"
#define PPC64_VECTORS "-S128-v256:256:256-v512:512:512"
#define WASM_TYPES "-p10:8:8-p20:8:8-i64:64-i128:128"
#define WASM_END "-n32:64-S128-ni:1:10:20"
#define NVPTX_TYPES "-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
#define GPU_VECTORS "-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
#define SYSTEMZ_TYPES "-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"

typedef struct row {
  const char *pattern;
  const char *text;
} row;

static const char big_endian[] =
    "@(aarch64_be|@(arm|thumb|xscale)" PART "eb" PART "|bpfeb|bpf_be|lanai|m68k|mips?(64)?(eb)|"
    "mipsisa@(32|64)r6|@(powerpc|ppc)?(32|64)|riscv@(32|64)be|sparc?(v9|64)|s390x|systemz)" ANY;

// The first pattern that matches counts, in this table and the next.
static const row manglings[] = {
    {"*-*-*-*elf", "e"},
    {"@(*-*-*-*macho|" PART APPLE ")", "o"},
    {X86_32 SYSTEM("windows|win32|uefi"), "x"},
    {PART SYSTEM("windows|win32|uefi"), "w"},
    {PART SYSTEM("aix"), "a"},
    {"*", "e"},
};

// LLVM 22's layouts, after the byte order. A '?' is the mangling. Those without a text are
// combinations that no one builds for, on which LLVM's answer follows no pattern.
static const row layouts[] = {
    {"@(*-*-*-*coff|" X86_32 ENVIRONMENT("*macho") "|" PART SYSTEM("nacl") ")", NULL},
    {X86_64 SYSTEM("elfiamcu"), NULL},
    {"@(x86_64?(h)|amd64|i?86|" ARM "|" SYSTEMZ ")" SYSTEM("aix"), NULL},
    {"@(" PART "@(_be|eb|le)" PART "|" SYSTEMZ ")" APPLE, NULL},
    {"@(" PART "@(_be|eb|ppc|powerpc)" PART "|" SYSTEMZ ")" SYSTEM("windows|win32|uefi"), NULL},
    {X86_64 ENVIRONMENT("gnux32|muslx32"), "-m:?-p:32:32" X86_64_TYPES},
    {X86_64 ANY, "-m:?" X86_64_TYPES},
    {X86_32 APPLE, "-m:?-p:32:32" X86_SPACES "-i128:128-f64:32:64-f80:128-n8:16:32-S128"},
    {X86_32 WINDOWS "-@(gnu|cygnus|itanium)*",
     "-m:?-p:32:32" X86_SPACES "-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"},
    {X86_32 WINDOWS, "-m:?-p:32:32" X86_SPACES "-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"},
    {X86_32 SYSTEM("elfiamcu"),
     "-m:?-p:32:32" X86_SPACES "-i64:32-f64:32-f128:32-n8:16:32-a:0:32-S32"},
    {X86_32 ANY, "-m:?-p:32:32" X86_SPACES "-i128:128-f64:32:64-f80:32-n8:16:32-S128"},
    {"@(aarch64_be|riscv" PART ")" ENVIRONMENT("*macho"), NULL},
    {"@(aarch64|arm64)_32@(" APPLE "|" ENVIRONMENT("*macho") ")",
     "-m:o-p:32:32" X86_SPACES AARCH64_TYPES},
    {AARCH64 "@(" APPLE "|" ENVIRONMENT("*macho") ")", "-m:o" X86_SPACES AARCH64_TYPES},
    {AARCH64 SYSTEM("windows|win32|uefi") "-*elf", NULL},
    {AARCH64 SYSTEM("windows|win32|uefi"), "-m:w" X86_SPACES "-p:64:64-i32:32" AARCH64_TYPES},
    {AARCH64 ENVIRONMENT("gnu_ilp32"), "-m:e-p:32:32" X86_SPACES SMALL_INTEGERS AARCH64_TYPES},
    {AARCH64 ANY, "-m:e" X86_SPACES SMALL_INTEGERS AARCH64_TYPES},
    {"@(arm|thumb)" PART WINDOWS "-*macho", NULL},
    {"@(arm|thumb)v7k" APPLE, "-m:?-p:32:32-Fi8-i64:64-a:0:32-n32-S128"},
    {"@(arm|thumb)v[6-9]*([.0-9])?(e)m" PART APPLE, ARM_AAPCS},
    {ARM ENVIRONMENT("*eabi*"), ARM_AAPCS},
    {ARM "@(" APPLE "|" SYSTEM("netbsd") ")", ARM_APCS},
    {ARM ANY, ARM_AAPCS},
    {"@(amdgcn|amdgpu" PART ")" ANY,
     "-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32"
     "-p8:128:128:128:48-p9:192:256:256:32-i64:64" GPU_VECTORS
     "-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"},
    {"r600" ANY, "-m:e-p:32:32-i64:64" GPU_VECTORS "-v2048:2048-n32:64-S32-A5-G1"},
    {"avr" ANY, "-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"},
    {"@(bpf?(el|eb|_le|_be)|loongarch64|riscv64?(be))" ANY,
     "-m:e-p:64:64-i64:64-i128:128-n32:64-S128"},
    {"@(loongarch32|riscv32?(be))" ANY, "-m:e-p:32:32-i64:64-n32-S128"},
    {"hexagon" ANY,
     "-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64"
     "-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"},
    {"lanai" ANY, "-m:e-p:32:32-i64:64-a:0:32-n32-S64"},
    {"m68k" ANY, "-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16"},
    {MIPS32 ENVIRONMENT("*abin32"), NULL},
    {MIPS32 ANY, "-m:m-p:32:32" SMALL_INTEGERS "-i64:64-n32-S64"},
    {MIPS64 ENVIRONMENT("*abin32"), "-m:e-p:32:32" SMALL_INTEGERS "-i64:64-i128:128-n32:64-S128"},
    {MIPS64 ANY, "-m:e" SMALL_INTEGERS "-i64:64-i128:128-n32:64-S128"},
    {"msp430" ANY, "-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16"},
    {"nvptx" ANY, "-p:32:32-p6:32:32-p7:32:32" NVPTX_TYPES},
    {"nvptx64" ANY, "-p6:32:32" NVPTX_TYPES},
    {"@(@(powerpc|ppc)" PART "le" SYSTEM("aix") "|@(powerpc|ppc)" PART SYSTEM("lv2") ")", NULL},
    {PPC32 SYSTEM("aix"), "-m:a-p:32:32-Fi32-i64:64-n32-f64:32:64"},
    {PPC32 ANY, "-m:?-p:32:32-Fn32-i64:64-n32"},
    {PPC64 SYSTEM("aix"), "-m:a-Fi64" PPC64_TYPES "-f64:32:64" PPC64_VECTORS},
    {PPC64 "@(le" LINUX "|" LINUX "-musl*)", "-m:e-Fn32" PPC64_TYPES PPC64_VECTORS},
    {PPC64 LINUX, "-m:e-Fi64" PPC64_TYPES PPC64_VECTORS},
    {PPC64 "-" PART "-freebsd@([0-9]|1[0-2])?(.*)", "-m:e-Fi64" PPC64_TYPES},
    {PPC64 "@(le" ANY "|" SYSTEM("freebsd|openbsd") ")", "-m:?-Fn32" PPC64_TYPES},
    {PPC64 ANY, "-m:?-Fi64" PPC64_TYPES},
    {"sparc?(el)" ANY, "-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64"},
    {"sparc@(v9|64)" ANY, "-m:e-i64:64-i128:128-n32:64-S128"},
    {"spirv64-amd-amdhsa*", "-i64:64" GPU_VECTORS "-n32:64-S32-G1-P4-A0"},
    {"spirv32?(v1.[0-9])" ANY, "-p:32:32-i64:64" GPU_VECTORS "-n8:16:32:64-G1"},
    {"spirv64?(v1.[0-9])" ANY, "-i64:64" GPU_VECTORS "-n8:16:32:64-G1"},
    {"spirv?(1.[0-9])" ANY, "-i64:64" GPU_VECTORS "-n8:16:32:64-G10"},
    {SYSTEMZ SYSTEM("zos"), "-m:l-p1:32:32" SYSTEMZ_TYPES},
    {SYSTEMZ ANY, "-m:?" SYSTEMZ_TYPES},
    {"ve" ANY, "-m:e-i64:64-n32:64-S128-v64:64:64-v128:64:64-v256:64:64-v512:64:64-v1024:64:64"
               "-v2048:64:64-v4096:64:64-v8192:64:64-v16384:64:64"},
    {"wasm32" SYSTEM("emscripten"), "-m:e-p:32:32" WASM_TYPES "-f128:64" WASM_END},
    {"wasm64" SYSTEM("emscripten"), "-m:e-p:64:64" WASM_TYPES "-f128:64" WASM_END},
    {"wasm32" ANY, "-m:e-p:32:32" WASM_TYPES WASM_END},
    {"wasm64" ANY, "-m:e-p:64:64" WASM_TYPES WASM_END},
    {"xcore" ANY, "-m:e-p:32:32-i1:8:32" SMALL_INTEGERS "-i64:32-f64:32-a:0:32-n32"},
    {"xtensa" ANY, "-m:e-p:32:32" SMALL_INTEGERS "-i64:64-n32"},
};

// What each release changed in them, from the first that gives a layout to a triple.
static const struct {
  unsigned since;
  const char *pattern;
  const char *before;
  const char *after;
} changes[] = {
    {19, AARCH64 ANY, "-S128", "-S128-Fn32"},
    {19, "loongarch64*", "-n64", "-n32:64"},
    {20, AARCH64 ANY, "", X86_SPACES},
    {20, "@(" MIPS64 "|" PPC64 "?(le)|sparc*|wasm*)" ANY, "", "-i128:128"},
    {20, SYSTEMZ ANY, "", "-p1:32:32"},
    {21, "amdgcn*", "-p8:128:128", "-p8:128:128:128:48"},
    {21, "nvptx*", "", "-p6:32:32"},
    {21, "nvptx*", "", "-p7:32:32"},
    {21, "spirv*", "-G1", "-G10"},
    {22, "@(amdgcn|r600)*", "", "-m:e"},
    {22, "avr*", "-n8", "-n8:16"},
    {22, "nvptx*", "", "-i256:256"},
    {22, PART SYSTEM("aix"), "", "-f64:32:64"},
    {23, SYSTEMZ ANY, "E-", "E-S64-"},
    {23, "spirv?(1.[0-9])" ANY, "-i64:64" GPU_VECTORS, "-ve-i64:64"},
};

static bool matches(const char *pattern, const irv_symbol *triple) {
  enum { LONGEST_TRIPLE = 64 }; // matching is not linear
  return triple->size <= LONGEST_TRIPLE && !fnmatch(pattern, triple->data, FNM_EXTMATCH);
}

static const char *look_up(const row *rows, size_t count, const irv_symbol *triple) {
  for (size_t i = 0; i < count; i++)
    if (matches(rows[i].pattern, triple)) return rows[i].text;
  return NULL;
}

static void replace(irv_buffer *text, const char *old, const char *new) {
  char *whole = irv_buffer_take(text);
  const char *at = strstr(whole, old);
  irv_buffer_printf(text, "%.*s%s%s", (int)(at ? (size_t)(at - whole) : strlen(whole)), whole,
                    at ? new : "", at ? at + strlen(old) : "");
  free(whole);
}

const irv_layout *irv_layout_of_triple(irv_context *context, const irv_symbol *triple,
                                       unsigned llvm) {
  enum { TABLES_RELEASE = 22 };
  const char *rest = look_up(layouts, IRV_COUNT_OF(layouts), triple);
  if (!rest) return NULL;
  irv_buffer text = {0};
  irv_buffer_printf(&text, "%c%s", matches(big_endian, triple) ? 'E' : 'e', rest);
  replace(&text, "?", look_up(manglings, IRV_COUNT_OF(manglings), triple));
  for (size_t i = 0; llvm && i < IRV_COUNT_OF(changes); i++) {
    const bool wanted = llvm >= changes[i].since;
    if (wanted != (TABLES_RELEASE >= changes[i].since) && matches(changes[i].pattern, triple))
      replace(&text, wanted ? changes[i].before : changes[i].after,
              wanted ? changes[i].after : changes[i].before);
  }
  const char *error = NULL;
  const irv_layout *layout =
      irv_layout_get(context, irv_intern(context, text.data, text.size), &error);
  irv_buffer_free(&text);
  return layout;
}

const char *irv_layout_to_borrow(const irv_module *module, const irv_module *other) {
  if (module->layout_origin == IRV_LAYOUT_STATED || other->layout_origin != IRV_LAYOUT_STATED)
    return NULL;
  if (module->triple && other->triple && strcmp(module->triple->data, other->triple->data) != 0)
    return NULL;
  const char *text = other->layout->text->data;
  return module->layout_origin == IRV_LAYOUT_UNKNOWN ||
                 strcmp(module->layout->text->data, text) != 0
             ? text
             : NULL;
}
