// Plausible faulty rewrites, for measuring how soon a campaign finds a fault. Each is right for
// most code that it matches, and has one check missing, which `Right` puts back.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

// Where a rewrite is tried. The builder stands before the instruction.
struct Site {
  Instruction &I;
  IRBuilder<> &B;
  FunctionAnalysisManager &Analyses;
  bool Right;
};

// Returns what replaces the instruction, the instruction itself if the rewrite has made its changes
// in place, or null. A function is rewritten at most once.
using Rewrite = Value *(*)(Site &);

struct Fault {
  const char *Name;
  Rewrite Run;
};

// Registers a rewrite: FAULT(name) { ... }, in which `S`, `I` and `B` are at hand.
#define FAULT(name) \
  static Value *name(Site &S, Instruction &I, IRBuilder<> &B); \
  static const bool name##_listed = \
      (faults().push_back({#name, [](Site &S) { return name(S, S.I, S.B); }}), true); \
  static Value *name(Site &S, Instruction &I, [[maybe_unused]] IRBuilder<> &B)

inline std::vector<Fault> &faults() {
  static std::vector<Fault> All;
  return All;
}
