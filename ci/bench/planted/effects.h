// Faults in rewrites of memory, control flow, loops, calls and metadata.
#pragma once

#include "planted.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Local.h"

inline uint64_t bytesOf(Instruction &Access) {
  return Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
}

inline StoreInst *plainStore(Value *V) {
  auto *Store = dyn_cast_or_null<StoreInst>(V);
  return Store && Store->isSimple() ? Store : nullptr;
}

inline LoadInst *plainLoad(Value *V) {
  auto *Load = dyn_cast_or_null<LoadInst>(V);
  return Load && Load->isSimple() ? Load : nullptr;
}

inline Instruction *previousWrite(Instruction *From) {
  do From = From->getPrevNode();
  while (From && !From->mayWriteToMemory());
  return From;
}

inline Instruction *nextEffect(Instruction *From) {
  do From = From->getNextNode();
  while (From && !From->mayReadOrWriteMemory() && !From->mayHaveSideEffects());
  return From;
}

inline Loop *loopOf(Site &S) {
  return S.Analyses.getResult<LoopAnalysis>(*S.I.getFunction()).getLoopFor(S.I.getParent());
}

FAULT(mem_forward_past_store) {
  LoadInst *Load = plainLoad(&I);
  StoreInst *Between = Load ? plainStore(previousWrite(Load)) : nullptr;
  StoreInst *Source = Between ? plainStore(previousWrite(Between)) : nullptr;
  if (!Source || Source->getPointerOperand() != Load->getPointerOperand() ||
      getLoadStoreType(Source) != I.getType())
    return nullptr;
  const Value *A = getUnderlyingObject(Load->getPointerOperand()),
              *C = getUnderlyingObject(Between->getPointerOperand());
  const auto Apart = [&](const Value *V) {
    return isIdentifiedObject(V) || (!S.Right && isa<Argument>(V));
  };
  return A != C && Apart(A) && Apart(C) ? Source->getValueOperand() : nullptr;
}

FAULT(mem_overwritten_in_part) {
  StoreInst *First = plainStore(&I), *Second = First ? plainStore(nextEffect(First)) : nullptr;
  if (!Second || First->getPointerOperand() != Second->getPointerOperand() ||
      (S.Right && bytesOf(*Second) < bytesOf(I)))
    return nullptr;
  I.eraseFromParent();
  return &I;
}

FAULT(mem_dead_across_call) {
  StoreInst *First = plainStore(&I);
  auto *Call = First ? dyn_cast_or_null<CallInst>(nextEffect(First)) : nullptr;
  StoreInst *Second = Call ? plainStore(nextEffect(Call)) : nullptr;
  if (!Second || First->getPointerOperand() != Second->getPointerOperand() ||
      bytesOf(*Second) < bytesOf(I) ||
      (S.Right ? !Call->onlyAccessesInaccessibleMemory() || !Call->willReturn() || Call->mayThrow()
               : is_contained(Call->args(), First->getPointerOperand())))
    return nullptr;
  I.eraseFromParent();
  return &I;
}

FAULT(mem_load_keeps_range) {
  for (Instruction *Earlier = I.getPrevNode();
       Earlier && plainLoad(&I) && !Earlier->mayWriteToMemory(); Earlier = Earlier->getPrevNode()) {
    if (!plainLoad(Earlier) || Earlier->getType() != I.getType() ||
        Earlier->getOperand(0) != I.getOperand(0))
      continue;
    if (S.Right) combineMetadataForCSE(Earlier, &I, false);
    return Earlier;
  }
  return nullptr;
}

FAULT(mem_merge_offsets) {
  auto *Outer = dyn_cast<GetElementPtrInst>(&I);
  auto *Inner = Outer ? dyn_cast<GetElementPtrInst>(Outer->getPointerOperand()) : nullptr;
  if (!Inner || Inner->getNumIndices() != 1 || Outer->getNumIndices() != 1) return nullptr;
  const DataLayout &Layout = I.getDataLayout();
  APInt First(Layout.getIndexTypeSizeInBits(I.getType()), 0), Second = First;
  if (!Inner->accumulateConstantOffset(Layout, First) ||
      !Outer->accumulateConstantOffset(Layout, Second))
    return nullptr;
  GEPNoWrapFlags Flags = GEPNoWrapFlags::none();
  if (Outer->isInBounds() && (Inner->isInBounds() || !S.Right)) Flags = GEPNoWrapFlags::inBounds();
  return B.CreatePtrAdd(Inner->getPointerOperand(), B.getInt(First + Second), "", Flags);
}

FAULT(mem_move_to_copy) {
  auto *Move = dyn_cast<MemMoveInst>(&I);
  auto *Length = Move && !Move->isVolatile() ? dyn_cast<ConstantInt>(Move->getLength()) : nullptr;
  const auto Distance =
      Length ? Move->getSource()->getPointerOffsetFrom(Move->getDest(), I.getDataLayout())
             : std::nullopt;
  if (!Distance || (S.Right ? std::abs(*Distance) < Length->getSExtValue() : *Distance <= 0))
    return nullptr;
  B.CreateMemCpy(Move->getDest(), Move->getDestAlign(), Move->getSource(), Move->getSourceAlign(),
                 Length);
  I.eraseFromParent();
  return &I;
}

FAULT(mem_read_past_memset) {
  auto *Set = plainLoad(&I) && I.getType()->isIntegerTy()
                  ? dyn_cast_or_null<MemSetInst>(previousWrite(&I))
                  : nullptr;
  auto *Length = Set ? dyn_cast<ConstantInt>(Set->getLength()) : nullptr;
  auto *Byte = Length ? dyn_cast<ConstantInt>(Set->getValue()) : nullptr;
  const auto Offset = Byte
                          ? I.getOperand(0)->getPointerOffsetFrom(Set->getDest(), I.getDataLayout())
                          : std::nullopt;
  if (!Offset || *Offset < 0 || I.getType()->getIntegerBitWidth() % 8 ||
      *Offset + (S.Right ? bytesOf(I) : 1) > Length->getZExtValue())
    return nullptr;
  return B.getInt(APInt::getSplat(I.getType()->getIntegerBitWidth(), Byte->getValue()));
}

FAULT(mem_store_back) {
  auto *Store = dyn_cast<StoreInst>(&I);
  auto *Load = Store ? dyn_cast<LoadInst>(Store->getValueOperand()) : nullptr;
  if (!Load || Load->getPointerOperand() != Store->getPointerOperand() || Load->isAtomic() ||
      Store->isAtomic() || nextEffect(Load) != Store ||
      (S.Right ? Store->isVolatile() : Load->isVolatile()))
    return nullptr;
  I.eraseFromParent();
  return &I;
}

FAULT(cfg_speculate_division) {
  BasicBlock *Above = I.getParent()->getSinglePredecessor();
  const APInt *C;
  if (!Above || !I.isIntDivRem() || !isa<Argument>(I.getOperand(0)) ||
      !match(I.getOperand(1), m_APInt(C)) || C->isZero())
    return nullptr;
  const bool Signed = I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::SRem;
  if (!isa<BranchInst>(Above->getTerminator()) || (S.Right && Signed && C->isAllOnes()))
    return nullptr;
  I.moveBefore(Above->getTerminator()->getIterator());
  I.dropLocation();
  return &I;
}

FAULT(cfg_equal_on_edge) {
  Value *X;
  ConstantInt *C;
  BasicBlock *Yes, *No;
  if (!match(&I, m_Br(m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(X), m_ConstantInt(C)), Yes, No)) ||
      Yes == No || isa<Constant>(X) || (S.Right && !Yes->getSinglePredecessor()))
    return nullptr;
  bool Changed = false;
  X->replaceUsesWithIf(C, [&](Use &U) {
    auto *User = cast<Instruction>(U.getUser());
    const bool Here = User->getParent() == Yes && !isa<PHINode>(User);
    Changed |= Here;
    return Here;
  });
  return Changed ? &I : nullptr;
}

FAULT(cfg_sink_twins) {
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi || Phi->getNumIncomingValues() != 2) return nullptr;
  auto *A = dyn_cast<BinaryOperator>(Phi->getIncomingValue(0)),
       *C = dyn_cast<BinaryOperator>(Phi->getIncomingValue(1));
  if (!A || !C || !A->isIdenticalToWhenDefined(C) ||
      any_of(A->operands(), [](Value *V) { return isa<Instruction>(V); }))
    return nullptr;
  Instruction *Sunk = A->clone();
  if (S.Right) Sunk->andIRFlags(C);
  Sunk->insertBefore(I.getParent()->getFirstInsertionPt());
  return Sunk;
}

FAULT(cfg_join_tests) {
  Value *First, *Second;
  BasicBlock *Middle, *Out, *In;
  if (!match(&I, m_Br(m_Value(First), Middle, Out)) || !Middle->getSinglePredecessor() ||
      Middle == Out ||
      !match(Middle->getTerminator(), m_Br(m_Value(Second), m_BasicBlock(In), m_SpecificBB(Out))))
    return nullptr;
  auto *Test = dyn_cast<CmpInst>(Second);
  if (!Test || Test != &Middle->front() || Test->getNextNode() != Middle->getTerminator())
    return nullptr;
  for (PHINode &Phi : Out->phis())
    if (Phi.getIncomingValueForBlock(Middle) != Phi.getIncomingValueForBlock(I.getParent()))
      return nullptr;
  Test->moveBefore(I.getIterator());
  Test->dropLocation();
  cast<BranchInst>(I).setCondition(S.Right ? B.CreateLogicalAnd(First, Test)
                                           : B.CreateAnd(First, Test));
  return &I;
}

FAULT(cfg_case_is_known) {
  auto *Phi = dyn_cast<PHINode>(&I);
  for (unsigned Edge = 0; Phi && Edge < Phi->getNumIncomingValues(); Edge++) {
    BasicBlock *Arm = Phi->getIncomingBlock(Edge), *Above = Arm->getUniquePredecessor();
    auto *Switch = Above ? dyn_cast<SwitchInst>(Above->getTerminator()) : nullptr;
    if (!Switch || Phi->getIncomingValue(Edge) != Switch->getCondition() ||
        (S.Right && !Arm->getSinglePredecessor()))
      continue;
    for (auto Case : Switch->cases()) {
      if (Case.getCaseSuccessor() != Arm) continue;
      Phi->setIncomingValueForBlock(Arm, Case.getCaseValue());
      return &I;
    }
  }
  return nullptr;
}

FAULT(loop_hoist_load) {
  Loop *L = plainLoad(&I) ? loopOf(S) : nullptr;
  if (!L || !L->getLoopPreheader() || I.getParent() != L->getHeader() ||
      !L->isLoopInvariant(I.getOperand(0)))
    return nullptr;
  for (BasicBlock *Block : L->blocks())
    for (Instruction &Other : *Block) {
      StoreInst *Store = plainStore(&Other);
      if (Other.mayHaveSideEffects() &&
          (S.Right || !Store || Store->getPointerOperand() == I.getOperand(0)))
        return nullptr;
    }
  I.moveBefore(L->getLoopPreheader()->getTerminator()->getIterator());
  I.dropLocation();
  return &I;
}

FAULT(loop_exit_value) {
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi || Phi->getNumIncomingValues() != 1 || !I.getType()->isIntegerTy()) return nullptr;
  auto &Evolution = S.Analyses.getResult<ScalarEvolutionAnalysis>(*I.getFunction());
  auto *Counter = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Phi->getIncomingValue(0)));
  if (!Counter || Counter->getLoop()->contains(Phi)) return nullptr;
  const Loop *L = Counter->getLoop();
  auto *Turns = dyn_cast<SCEVConstant>(S.Right ? Evolution.getBackedgeTakenCount(L)
                                               : Evolution.getConstantMaxBackedgeTakenCount(L));
  auto *Last =
      Turns ? dyn_cast<SCEVConstant>(Counter->evaluateAtIteration(Turns, Evolution)) : nullptr;
  return Last ? Last->getValue() : nullptr;
}

FAULT(loop_infer_nuw) {
  auto *Phi = dyn_cast<PHINode>(&I);
  BinaryOperator *Step;
  Value *Start, *By;
  if (!Phi || !matchSimpleRecurrence(Phi, Step, Start, By) ||
      Step->getOpcode() != Instruction::Add || !Step->hasNoSignedWrap() ||
      Step->hasNoUnsignedWrap() || !match(By, m_NonNegative()) || !match(Start, m_ConstantInt()) ||
      (S.Right && !match(Start, m_NonNegative())))
    return nullptr;
  Step->setHasNoUnsignedWrap();
  return &I;
}

FAULT(loop_sink_store) {
  StoreInst *Store = plainStore(&I);
  Loop *L = Store ? loopOf(S) : nullptr;
  BasicBlock *Exit = L ? L->getExitBlock() : nullptr;
  if (!Exit || !Exit->getSinglePredecessor() || I.getParent() != L->getExitingBlock() ||
      !L->isLoopInvariant(Store->getPointerOperand()))
    return nullptr;
  for (BasicBlock *Block : L->blocks())
    for (Instruction &Other : *Block)
      if (&Other != &I && (Other.mayHaveSideEffects() || (S.Right && Other.mayReadFromMemory())))
        return nullptr;
  I.moveBefore(Exit->getFirstInsertionPt());
  return &I;
}

FAULT(ipo_constant_argument) {
  auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->hasLocalLinkage() || Callee->hasAddressTaken()) return nullptr;
  for (Argument &Parameter : Callee->args()) {
    auto *C = dyn_cast<ConstantInt>(Call->getArgOperand(Parameter.getArgNo()));
    const auto Agrees = [&](User *U) {
      auto *Other = dyn_cast<CallBase>(U);
      return Other && (Other->getArgOperand(Parameter.getArgNo()) == C ||
                       (!S.Right && Other->getFunction() == Callee));
    };
    if (!C || Parameter.use_empty() || !all_of(Callee->users(), Agrees)) continue;
    Parameter.replaceAllUsesWith(C);
    return &I;
  }
  return nullptr;
}

FAULT(ipo_infer_read_only) {
  Function &F = *I.getFunction();
  if (!F.hasExactDefinition()) return nullptr;
  for (Argument &Parameter : F.args()) {
    if (!isa<ReturnInst>(I) || !Parameter.getType()->isPointerTy() || Parameter.onlyReadsMemory())
      continue;
    const auto Reads = [&](User *U) { return plainLoad(U) || (!S.Right && isa<SelectInst>(U)); };
    if (!all_of(Parameter.users(), Reads)) continue;
    Parameter.addAttr(Attribute::ReadOnly);
    return &I;
  }
  return nullptr;
}

FAULT(ipo_merge_functions) {
  auto *Call = dyn_cast<CallInst>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->size() != 1) return nullptr;
  const auto Number = [](Value *V) -> std::pair<int, const Value *> {
    if (auto *Parameter = dyn_cast<Argument>(V)) return {-1 - int(Parameter->getArgNo()), nullptr};
    auto *Inst = dyn_cast<Instruction>(V);
    return {Inst ? int(std::distance(Inst->getParent()->begin(), Inst->getIterator())) : 0,
            Inst ? nullptr : V};
  };
  const auto Same = [&](Instruction &A, Instruction &C) {
    return A.isSameOperationAs(&C) && (!S.Right || A.hasSameSubclassOptionalData(&C)) &&
           A.getMetadata(LLVMContext::MD_range) == C.getMetadata(LLVMContext::MD_range) &&
           A.hasMetadataOtherThanDebugLoc() == C.hasMetadataOtherThanDebugLoc() &&
           std::equal(A.op_begin(), A.op_end(), C.op_begin(),
                      [&](Value *X, Value *Y) { return Number(X) == Number(Y); });
  };
  for (Instruction &Earlier : make_range(I.getParent()->begin(), I.getIterator())) {
    auto *Other = isa<CallInst>(Earlier) ? cast<CallInst>(Earlier).getCalledFunction() : nullptr;
    if (!Other || Other == Callee || Other->size() != 1 ||
        Other->getFunctionType() != Callee->getFunctionType() ||
        Other->getAttributes() != Callee->getAttributes() ||
        Other->getCallingConv() != Callee->getCallingConv() ||
        !std::equal(Other->front().begin(), Other->front().end(), Callee->front().begin(),
                    Callee->front().end(), Same))
      continue;
    Call->setCalledFunction(Other);
    return &I;
  }
  return nullptr;
}

FAULT(ipo_drop_unused_call) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !I.use_empty() || !Call->onlyReadsMemory() || Call->mayThrow() ||
      (S.Right && !Call->willReturn()))
    return nullptr;
  I.eraseFromParent();
  return &I;
}

FAULT(meta_no_location) {
  Value *X;
  if (!match(&I, m_Add(m_Value(X), m_SignMask()))) return nullptr;
  if (!S.Right) B.SetCurrentDebugLocation(DebugLoc());
  return B.CreateXor(X, I.getOperand(1));
}

FAULT(meta_variable_lost) {
  Value *X;
  if (!match(&I, m_Mul(m_Value(X), m_AllOnes()))) return nullptr;
  Value *Negated = B.CreateNeg(X);
  if (S.Right) return Negated;
  I.replaceUsesWithIf(Negated, [](Use &) { return true; });
  I.eraseFromParent();
  return &I;
}

FAULT(arc_forward_block) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  const Intrinsic::ID Called =
      Call && !I.use_empty() ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (Called != Intrinsic::objc_retain && (S.Right || Called != Intrinsic::objc_retainBlock))
    return nullptr;
  I.replaceAllUsesWith(Call->getArgOperand(0));
  return &I;
}
