// The machines that generated modules can be written for. Many passes ask which integer widths are
// native, how wide vectors are, or in which order bytes lie.
#pragma once

#include "ir/core/module.h"

typedef enum irv_gen_target {
  IRV_TARGET_NONE, // no triple, and the default data layout
  IRV_TARGET_X86_64,
  IRV_TARGET_AARCH64,
  IRV_TARGET_RISCV64,
  IRV_TARGET_I686,      // 32-bit pointers
  IRV_TARGET_POWERPC64, // big-endian
} irv_gen_target;

enum { IRV_NUM_GEN_TARGETS = IRV_TARGET_POWERPC64 + 1 };

// Returns how a target is spelt on the command line: "none", or its triple's architecture.
const char *irv_gen_target_name(irv_gen_target target);

// Finds the target spelt `name`, and returns whether there is one.
bool irv_gen_target_find(const char *name, irv_gen_target *target);

// Returns a target for batch `batch` of a campaign that wants to see them all.
irv_gen_target irv_gen_target_for(uint64_t seed, uint64_t batch);

// Gives a module the target's triple, and its data layout as release `llvm` has it.
void irv_gen_target_apply(irv_gen_target target, unsigned llvm, irv_module *module);

// Returns one of the target's usual values of "target-features", or NULL for its baseline. Any
// `choice` is valid.
const char *irv_gen_target_features(irv_gen_target target, uint32_t choice);
