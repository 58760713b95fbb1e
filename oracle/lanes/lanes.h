// The interpreter's tuned path. A loop-free function on integers of up to 64 bits is run one
// instruction at a time across many inputs, in vector registers. It finds suspects; only the
// complete interpreter calls one wrong.
#pragma once

#include "oracle/testing/tester.h"

typedef struct irv_lanes irv_lanes;

typedef enum irv_lanes_engine {
  IRV_LANES_FASTEST, // AVX2 where the processor has it
  IRV_LANES_PORTABLE,
} irv_lanes_engine;

// Zero is the default throughout.
typedef struct irv_lanes_options {
  unsigned llvm;   // the subject's release
  uint32_t inputs; // how many to try (default 512), unless all can be
  // Every input and choice is tried if that takes no more runs than this (default 4,096). A run
  // costs some 50 ns.
  uint64_t enumerate;
  uint64_t seed;
  irv_changes *changes; // if these are the target's, the blocks that runs reach are noted there
} irv_lanes_options;

typedef struct irv_lanes_result {
  uint64_t agreed;    // runs on which the source was defined, and allowed what the target did
  uint64_t undefined; // runs on which the source had undefined behaviour
  uint32_t suspects;  // the few that were kept, the likeliest first; with 0 there was none
  // Every input was tried, poison but not undef, with every choice of both sides. With no suspects
  // that is a proof, but for undef arguments.
  bool exhaustive;
} irv_lanes_result;

// Returns the engine that the environment variable IRVET_LANES asks for: "portable", or by default
// the fastest.
irv_lanes_engine irv_lanes_default_engine(void);

// Returns a runner. Keep it for many pairs: it reuses its storage.
irv_lanes *irv_lanes_create(irv_lanes_engine engine);

// Frees a runner. NULL is allowed.
void irv_lanes_destroy(irv_lanes *lanes);

// Tests a pair of valid definitions. Returns false, quickly, if either is beyond this path.
bool irv_lanes_run(irv_lanes *lanes, const irv_function *source, const irv_function *target,
                   const irv_lanes_options *options, irv_lanes_result *result);

// Has `tester`, loaded with the same pair, judge the suspects of the last run until one is wrong.
// Returns IRV_JUDGED_WRONG, else IRV_JUDGED_SUSPECT if one still is, with that one as the tester's
// input; else IRV_JUDGED_AGREES, which leaves an exhaustive run no proof.
irv_judgement irv_lanes_confirm(const irv_lanes *lanes, irv_tester *tester);
