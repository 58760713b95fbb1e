// The kinds of code that the generator writes.
#pragma once

#include "ir/support/compiler.h"

// name, spelling, summary
#define IRV_PROFILE_TABLE(X) \
  X(DEFAULT, "default", "a mix of all the others") \
  X(INT, "int", "integer arithmetic, comparisons, intrinsics and short branches") \
  X(FP, "fp", "floating point, with fast-math flags and special values") \
  X(VEC, "vec", "fixed vectors, shuffles and reductions") \
  X(MEM, "mem", "loads, stores, pointers that alias, allocas and globals") \
  X(CFG, "cfg", "nested branches, switches, phis and unreachable blocks") \
  X(LOOP, "loop", "loops that end: counted, nested, with reductions and arrays") \
  X(IPO, "ipo", "calls between functions, attributes, recursion and near-duplicates") \
  X(META, "meta", "globals, aliases, constant expressions, metadata and debug info") \
  X(ARC, "arc", "Objective-C reference counting calls") \
  X(ARRAY, "array", "long loops over arrays, for the loop vectoriser") \
  X(SCALABLE, "scalable", "scalable vectors, for SVE and RISC-V") \
  X(TARGET, "target", "the intrinsics of x86, NEON and SVE")

typedef enum irv_profile {
#define X(name, spelling, summary) IRV_PROFILE_##name,
  IRV_PROFILE_TABLE(X)
#undef X
} irv_profile;

enum { IRV_NUM_PROFILES = IRV_PROFILE_TARGET + 1 };

// Returns how a profile is spelt on the command line.
const char *irv_profile_name(irv_profile profile);

// Returns a few words on what a profile writes.
const char *irv_profile_summary(irv_profile profile);

// Finds the profile spelt `name`, and returns whether there is one.
bool irv_profile_find(const char *name, irv_profile *profile);
