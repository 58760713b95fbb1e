// An opt plugin to try irvet on. The pass `example` makes four rewrites, of which one is faulty;
// `example<fixed>` is the same pass with the fault mended.
//
//   c++ -shared -fPIC $(llvm-config-22 --cxxflags) example_plugin.cpp -o example_plugin.so
//   irvet gate --opt opt-22 --load-pass-plugin ./example_plugin.so --passes example -o out
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace {

const APInt *constantOperand(const BinaryOperator &inst) {
  const auto *constant = dyn_cast<ConstantInt>(inst.getOperand(1));
  return constant ? &constant->getValue() : nullptr;
}

// Returns the first operand, if it is the same operation and also has a constant.
BinaryOperator *innerTwin(const BinaryOperator &inst) {
  auto *inner = dyn_cast<BinaryOperator>(inst.getOperand(0));
  const bool isTwin = inner && inner != &inst && inner->getOpcode() == inst.getOpcode();
  return isTwin && constantOperand(*inner) ? inner : nullptr;
}

BinaryOperator *replace(BinaryOperator &old, Instruction::BinaryOps opcode, Value *left,
                        const APInt &right) {
  auto *result = BinaryOperator::Create(opcode, left, ConstantInt::get(old.getType(), right), "",
                                        old.getIterator());
  result->takeName(&old);
  result->setDebugLoc(old.getDebugLoc());
  old.replaceAllUsesWith(result);
  return result;
}

struct ExamplePass : PassInfoMixin<ExamplePass> {
  bool fixed;

  explicit ExamplePass(bool fixed) : fixed(fixed) {}

  // (x + C1) + C2  =>  x + (C1 + C2)
  bool foldAdds(BinaryOperator &outer, BinaryOperator &inner) const {
    bool overflows;
    const APInt sum = constantOperand(inner)->sadd_ov(*constantOperand(outer), overflows);
    // The fault: if C1 + C2 wraps, the one add can overflow where the two did not.
    const bool keepsNsw =
        outer.hasNoSignedWrap() && inner.hasNoSignedWrap() && !(fixed && overflows);
    replace(outer, Instruction::Add, inner.getOperand(0), sum)->setHasNoSignedWrap(keepsNsw);
    return true;
  }

  bool rewrite(BinaryOperator &inst) const {
    const APInt *constant = constantOperand(inst);
    if (!constant) return false;
    BinaryOperator *inner = innerTwin(inst);
    Value *left = inst.getOperand(0);
    switch (inst.getOpcode()) {
    case Instruction::Add: return inner && foldAdds(inst, *inner);
    case Instruction::Xor: // (x ^ C1) ^ C2  =>  x ^ (C1 ^ C2)
      return inner && replace(inst, Instruction::Xor, inner->getOperand(0),
                              *constantOperand(*inner) ^ *constant);
    case Instruction::Mul: // x * 2^n  =>  x << n
      return constant->isPowerOf2() &&
             replace(inst, Instruction::Shl, left,
                     APInt(constant->getBitWidth(), constant->logBase2()));
    case Instruction::URem: // x % 2^n  =>  x & (2^n - 1)
      return constant->isPowerOf2() && replace(inst, Instruction::And, left, *constant - 1);
    default: return false;
    }
  }

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) const {
    bool changed = false;
    for (Instruction &inst : make_early_inc_range(instructions(function))) {
      auto *binary = dyn_cast<BinaryOperator>(&inst);
      if (!binary || !rewrite(*binary)) continue;
      binary->eraseFromParent();
      changed = true;
    }
    return changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
  }
};

bool parsePass(StringRef name, FunctionPassManager &passes,
               ArrayRef<PassBuilder::PipelineElement>) {
  if (name != "example" && name != "example<fixed>") return false;
  passes.addPass(ExamplePass(name != "example"));
  return true;
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "example", "1",
          [](PassBuilder &builder) { builder.registerPipelineParsingCallback(parsePass); }};
}
