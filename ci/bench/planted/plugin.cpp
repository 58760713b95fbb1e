// An `opt` plugin with a pass for each planted fault: `NAME` has the fault, and `NAME_right` has
// not.
#include "effects.h"
#include "values.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

namespace {

struct Planted : PassInfoMixin<Planted> {
  Rewrite Run;
  bool Right;

  bool rewrite(Function &F, FunctionAnalysisManager &Analyses) const {
    for (Instruction &I : instructions(F)) {
      IRBuilder<> B(&I);
      Site S{I, B, Analyses, Right};
      Value *Result = Run(S);
      if (!Result) continue;
      if (Result == &I) return true;
      I.replaceAllUsesWith(Result);
      I.eraseFromParent();
      return true;
    }
    return false;
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Outer) {
    auto &Analyses = Outer.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    for (Function &F : M)
      if (!F.isDeclaration() && rewrite(F, Analyses)) Analyses.clear();
    return PreservedAnalyses::none();
  }
};

bool addPass(StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  const bool Right = Name.consume_back("_right");
  for (const Fault &Each : faults()) {
    if (Name != Each.Name) continue;
    Passes.addPass(Planted{{}, Each.Run, Right});
    return true;
  }
  return false;
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "planted", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(addPass); }};
}
