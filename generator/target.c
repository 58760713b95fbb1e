#include "generator/target.h"

#include "ir/core/layout.h"
#include "ir/support/rng.h"

#include <string.h>

#define X86_SPACES "-p270:32:32-p271:32:32-p272:64:64"

static const struct {
  const char *name;
  const char *triple;
  // As releases 14, 18, 19 and 20 first have it; NULL where it is as before.
  const char *layouts[4];
  const char *features[4];
} targets[IRV_NUM_GEN_TARGETS] = {
    [IRV_TARGET_NONE] = {"none"},
    [IRV_TARGET_X86_64] = {"x86_64",
                           "x86_64-unknown-linux-gnu",
                           {"e-m:e" X86_SPACES "-i64:64-f80:128-n8:16:32:64-S128",
                            "e-m:e" X86_SPACES "-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
                           {NULL, NULL, "+sse4.2,+popcnt", "+avx2,+bmi,+bmi2,+lzcnt,+popcnt"}},
    [IRV_TARGET_AARCH64] = {"aarch64",
                            "aarch64-unknown-linux-gnu",
                            {"e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128", NULL,
                             "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
                             "e-m:e" X86_SPACES
                             "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"},
                            {NULL, NULL, "+neon", "+neon,+fullfp16"}},
    [IRV_TARGET_RISCV64] = {"riscv64",
                            "riscv64-unknown-linux-gnu",
                            {"e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"},
                            {NULL, NULL, "+m,+a,+f,+d", "+m,+a,+f,+d,+zba,+zbb"}},
    [IRV_TARGET_I686] = {"i686",
                         "i686-unknown-linux-gnu",
                         {"e-m:e-p:32:32" X86_SPACES "-f64:32:64-f80:32-n8:16:32-S128",
                          "e-m:e-p:32:32" X86_SPACES "-i128:128-f64:32:64-f80:32-n8:16:32-S128"},
                         {NULL, NULL, "+sse2", "+avx2"}},
    [IRV_TARGET_POWERPC64] = {"powerpc64",
                              "powerpc64-unknown-linux-gnu",
                              {"E-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512",
                               "E-m:e-Fi64-i64:64-n32:64-S128-v256:256:256-v512:512:512", NULL,
                               "E-m:e-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"},
                              {NULL, NULL, "+altivec", "+altivec,+vsx"}},
};

const char *irv_gen_target_name(irv_gen_target target) { return targets[target].name; }

bool irv_gen_target_find(const char *name, irv_gen_target *target) {
  for (unsigned i = 0; i < IRV_NUM_GEN_TARGETS; i++) {
    if (strcmp(targets[i].name, name) != 0) continue;
    *target = (irv_gen_target)i;
    return true;
  }
  return false;
}

irv_gen_target irv_gen_target_for(uint64_t seed, uint64_t batch) {
  static const irv_gen_target cycle[] = {
      IRV_TARGET_X86_64, IRV_TARGET_NONE,   IRV_TARGET_AARCH64, IRV_TARGET_X86_64,
      IRV_TARGET_I686,   IRV_TARGET_X86_64, IRV_TARGET_NONE,    IRV_TARGET_POWERPC64,
      IRV_TARGET_X86_64, IRV_TARGET_RISCV64};
  irv_rng rng = {seed};
  return cycle[(irv_rng_below(&rng, IRV_COUNT_OF(cycle)) + batch) % IRV_COUNT_OF(cycle)];
}

void irv_gen_target_apply(irv_gen_target target, unsigned llvm, irv_module *module) {
  static const unsigned releases[] = {14, 18, 19, 20};
  const char *layout = "", *error;
  for (size_t i = 0; i < IRV_COUNT_OF(releases) && (!llvm || releases[i] <= llvm); i++)
    if (targets[target].layouts[i]) layout = targets[target].layouts[i];
  const char *triple = targets[target].triple;
  module->triple = triple ? irv_intern_text(module->context, triple) : NULL;
  module->layout =
      irv_layout_get(module->context, irv_intern_text(module->context, layout), &error);
  assert(module->layout);
}

const char *irv_gen_target_features(irv_gen_target target, uint32_t choice) {
  return targets[target].features[choice % IRV_COUNT_OF(targets[target].features)];
}
