// Faults in rewrites of integers, floating point and vectors.
#pragma once

#include "planted.h"

#include "llvm/Analysis/ValueTracking.h"

FAULT(int_select_to_and) {
  Value *A, *C;
  if (!I.getType()->isIntegerTy(1) || !match(&I, m_Select(m_Value(A), m_Value(C), m_Zero())))
    return nullptr;
  auto *Test = dyn_cast<ICmpInst>(C);
  auto *First = dyn_cast<ICmpInst>(A);
  // Both test one value, so the second is poison only if the first is; but for its own flag.
  if (!Test || !First || Test->getOperand(0) != First->getOperand(0) ||
      !isa<ConstantInt>(Test->getOperand(1)))
    return nullptr;
  return S.Right && Test->hasSameSign() ? nullptr : B.CreateAnd(A, C);
}

FAULT(int_sub_to_add) {
  Value *X;
  const APInt *C;
  if (!match(&I, m_NSWSub(m_Value(X), m_APInt(C))) || (S.Right && C->isMinSignedValue()))
    return nullptr;
  return B.CreateNSWAdd(X, ConstantInt::get(I.getType(), -*C));
}

FAULT(int_mul_to_shl) {
  Value *X;
  const APInt *C;
  if (!match(&I, m_Mul(m_Value(X), m_Power2(C)))) return nullptr;
  const bool Nsw = I.hasNoSignedWrap() && !(S.Right && C->isMinSignedValue());
  return B.CreateShl(X, C->logBase2(), "", I.hasNoUnsignedWrap(), Nsw);
}

FAULT(int_shift_pair) {
  Value *X;
  const APInt *C, *D;
  if (!match(&I, m_LShr(m_Shl(m_Value(X), m_APInt(C)), m_APInt(D))) || *C != *D) return nullptr;
  auto *Shl = cast<OverflowingBinaryOperator>(I.getOperand(0));
  return Shl->hasNoUnsignedWrap() || (!S.Right && Shl->hasNoSignedWrap()) ? X : nullptr;
}

FAULT(int_compare_offset) {
  Value *X;
  const APInt *C, *D;
  CmpPredicate Predicate;
  if (!match(&I, m_ICmp(Predicate, m_NSWAdd(m_Value(X), m_APInt(C)), m_APInt(D))) ||
      !ICmpInst::isSigned(Predicate))
    return nullptr;
  bool Overflows;
  const APInt Bound = D->ssub_ov(*C, Overflows);
  return S.Right && Overflows ? nullptr
                              : B.CreateICmp(Predicate, X, ConstantInt::get(X->getType(), Bound));
}

FAULT(int_divide_twice) {
  Value *X;
  const APInt *C, *D;
  if (!match(&I, m_UDiv(m_UDiv(m_Value(X), m_APInt(C)), m_APInt(D)))) return nullptr;
  bool Overflows;
  const APInt Product = C->umul_ov(*D, Overflows);
  if (Product.isZero() || (S.Right && Overflows)) return nullptr;
  return B.CreateUDiv(X, ConstantInt::get(I.getType(), Product));
}

FAULT(int_guarded_count) {
  Value *X, *Count;
  if (!match(&I, m_Select(m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(X), m_Zero()),
                          m_SpecificInt(I.getType()->getScalarSizeInBits()), m_Value(Count))) ||
      !match(Count, m_Intrinsic<Intrinsic::cttz>(m_Specific(X))))
    return nullptr;
  return S.Right ? B.CreateBinaryIntrinsic(Intrinsic::cttz, X, B.getFalse()) : Count;
}

FAULT(int_abs) {
  Value *X, *Negated;
  if (!match(&I, m_Select(m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(X), m_Zero()),
                          m_Value(Negated), m_Deferred(X))) ||
      !match(Negated, m_Neg(m_Specific(X))))
    return nullptr;
  auto *Sub = cast<OverflowingBinaryOperator>(Negated);
  return B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getInt1(Sub->hasNoSignedWrap() || !S.Right));
}

FAULT(int_rotate_twice) {
  Value *Inner, *X;
  const APInt *C, *D;
  if (!match(&I, m_FShl(m_Value(Inner), m_Deferred(Inner), m_APInt(D))) ||
      !match(Inner, m_FShr(m_Value(X), m_Deferred(X), m_APInt(C))) ||
      (S.Right && !isPowerOf2_32(C->getBitWidth())))
    return nullptr;
  return B.CreateIntrinsic(Intrinsic::fshl, {I.getType()},
                           {X, X, ConstantInt::get(I.getType(), *D - *C)});
}

FAULT(int_extend_truncated) {
  Value *X;
  if (!match(&I, m_ZExt(m_Trunc(m_Value(X)))) || X->getType() != I.getType()) return nullptr;
  auto *Trunc = dyn_cast<TruncInst>(I.getOperand(0));
  return Trunc && (Trunc->hasNoUnsignedWrap() ||
                   (Trunc->hasNoSignedWrap() && (I.hasNonNeg() || !S.Right)))
             ? X
             : nullptr;
}

FAULT(int_push_freeze) {
  auto *Op = isa<FreezeInst>(I) ? dyn_cast<BinaryOperator>(I.getOperand(0)) : nullptr;
  if (!Op || !isa<ConstantInt>(Op->getOperand(1)) || Op->isShift() || Op->isIntDivRem())
    return nullptr;
  auto *Copy = Op->clone();
  Copy->setOperand(0, B.CreateFreeze(Op->getOperand(0)));
  if (S.Right || !isa<PossiblyDisjointInst>(Copy)) Copy->dropPoisonGeneratingFlags();
  return B.Insert(Copy);
}

FAULT(int_share_twins) {
  for (Instruction *Earlier = I.getPrevNode(); Earlier && isa<BinaryOperator>(I);
       Earlier = Earlier->getPrevNode()) {
    if (!Earlier->isIdenticalToWhenDefined(&I)) continue;
    if (S.Right) Earlier->andIRFlags(&I);
    return Earlier;
  }
  return nullptr;
}

FAULT(int_max_of_sum) {
  Value *X;
  const APInt *C, *D;
  if (!match(&I, m_Intrinsic<Intrinsic::smax>(m_Add(m_Value(X), m_APInt(C)), m_APInt(D))))
    return nullptr;
  auto *Add = cast<OverflowingBinaryOperator>(I.getOperand(0));
  bool Overflows;
  const APInt Bound = D->ssub_ov(*C, Overflows);
  if (Overflows || !(Add->hasNoSignedWrap() || (!S.Right && Add->hasNoUnsignedWrap())))
    return nullptr;
  Value *Max = B.CreateBinaryIntrinsic(Intrinsic::smax, X, ConstantInt::get(I.getType(), Bound));
  return B.CreateAdd(Max, ConstantInt::get(I.getType(), *C));
}

FAULT(fp_add_zero) {
  Value *X;
  if (!match(&I, m_FAdd(m_Value(X), m_AnyZeroFP()))) return nullptr;
  const bool Exact = match(I.getOperand(1), m_NegZeroFP()) || I.hasNoSignedZeros();
  return Exact || (!S.Right && I.hasNoNaNs()) ? X : nullptr;
}

FAULT(fp_negated_difference) {
  Value *X, *Y;
  if (!isa<UnaryOperator>(I) || !match(I.getOperand(0), m_FSub(m_Value(X), m_Value(Y))) ||
      !I.hasNoNaNs())
    return nullptr;
  return S.Right && !I.hasNoSignedZeros() ? nullptr : B.CreateFSub(Y, X);
}

FAULT(fp_select_to_min) {
  Value *X, *Y;
  if (!match(&I, m_Select(m_SpecificFCmp(FCmpInst::FCMP_OLT, m_Value(X), m_Value(Y)), m_Deferred(X),
                          m_Deferred(Y))) ||
      !I.hasNoSignedZeros() || (S.Right && !cast<FCmpInst>(I.getOperand(0))->hasNoNaNs()))
    return nullptr;
  return B.CreateMinNum(X, Y);
}

FAULT(fp_reciprocal) {
  Value *X;
  const APFloat *C;
  if (!match(&I, m_FDiv(m_Value(X), m_APFloat(C))) || C->getExactLog2Abs() == INT_MIN)
    return nullptr;
  APFloat Inverse(C->getSemantics(), 1);
  const bool Exact = Inverse.divide(*C, APFloat::rmNearestTiesToEven) == APFloat::opOK;
  return S.Right && !Exact ? nullptr : B.CreateFMul(X, ConstantFP::get(I.getType(), Inverse));
}

FAULT(fp_narrow_compare) {
  Value *X;
  const APFloat *C;
  CmpPredicate Predicate;
  if (!match(&I, m_FCmp(Predicate, m_FPExt(m_Value(X)), m_APFloat(C)))) return nullptr;
  APFloat Narrow = *C;
  bool Loses;
  Narrow.convert(X->getType()->getScalarType()->getFltSemantics(), APFloat::rmNearestTiesToEven,
                 &Loses);
  if (Loses && (S.Right || Narrow.isInfinity())) return nullptr;
  return B.CreateFCmp(Predicate, X, ConstantFP::get(X->getType(), Narrow));
}

FAULT(fp_round_trip) {
  Value *X;
  if (!match(&I, m_FPToSI(m_SIToFP(m_Value(X)))) || X->getType() != I.getType()) return nullptr;
  Type *Real = I.getOperand(0)->getType()->getScalarType();
  const unsigned Room =
      S.Right ? Real->getFPMantissaWidth() : Real->getPrimitiveSizeInBits().getFixedValue();
  return X->getType()->getScalarSizeInBits() <= Room ? X : nullptr;
}

FAULT(vec_sink_shuffle) {
  Value *X, *Y;
  ArrayRef<int> Mask, Other;
  if (!match(&I, m_BinOp(m_Shuffle(m_Value(X), m_Poison(), m_Mask(Mask)),
                         m_Shuffle(m_Value(Y), m_Poison(), m_Mask(Other)))) ||
      Mask != Other || X->getType() != Y->getType() || (S.Right && I.isIntDivRem()))
    return nullptr;
  return B.CreateShuffleVector(B.CreateBinOp(cast<BinaryOperator>(I).getOpcode(), X, Y), Mask);
}

FAULT(vec_look_past_insert) {
  Value *Vector, *Written, *Read;
  if (!match(&I, m_ExtractElt(m_InsertElt(m_Value(Vector), m_Value(), m_Value(Written)),
                              m_Value(Read))))
    return nullptr;
  auto *From = dyn_cast<ConstantInt>(Read), *To = dyn_cast<ConstantInt>(Written);
  if (!From || (To ? APInt::isSameValue(From->getValue(), To->getValue()) : S.Right))
    return nullptr;
  return B.CreateExtractElement(Vector, Read);
}

FAULT(vec_first_lane_for_all) {
  Value *X;
  Constant *C;
  if (!I.getType()->isVectorTy() || !match(&I, m_URem(m_Value(X), m_Constant(C)))) return nullptr;
  Constant *Lane = S.Right ? C->getSplatValue() : C->getAggregateElement(0U);
  if (!Lane || !match(Lane, m_Power2())) return nullptr;
  return B.CreateAnd(X, B.CreateAdd(C, Constant::getAllOnesValue(C->getType())));
}

FAULT(vec_shuffle_twice) {
  Value *X, *Y;
  ArrayRef<int> Inner, Outer;
  if (!match(&I, m_Shuffle(m_Shuffle(m_Value(X), m_Value(Y), m_Mask(Inner)), m_Poison(),
                           m_Mask(Outer))))
    return nullptr;
  const size_t Lanes = S.Right ? Inner.size() : std::min(Inner.size(), Outer.size());
  SmallVector<int> Mask;
  for (const int Lane : Outer) Mask.push_back(Lane < 0 || size_t(Lane) >= Lanes ? -1 : Inner[Lane]);
  return B.CreateShuffleVector(X, Y, Mask);
}

FAULT(vec_poison_lane_reused) {
  Value *X, *Test;
  Constant *Zero;
  // Two negations of one vector are shared, though the earlier one may have a poison lane.
  if (!I.getType()->isVectorTy() || !match(&I, m_Sub(m_Constant(Zero), m_Value(X))) ||
      !match(Zero, m_ZeroInt()) || isa<Constant>(X))
    return nullptr;
  for (User *Other : X->users()) {
    auto *Twin = dyn_cast<Instruction>(Other);
    if (!Twin || Twin == &I || Twin->getParent() != I.getParent() || !Twin->comesBefore(&I) ||
        !match(Twin, m_Sub(m_Value(Test), m_Specific(X))) || !match(Test, m_ZeroInt()))
      continue;
    if (S.Right && cast<Constant>(Test)->containsUndefOrPoisonElement()) continue;
    Twin->andIRFlags(&I);
    return Twin;
  }
  return nullptr;
}

FAULT(vec_low_lane) {
  Value *X;
  if (!match(&I, m_Trunc(m_BitCast(m_Value(X)))) || !X->getType()->isVectorTy() ||
      X->getType()->getScalarType() != I.getType() || (S.Right && I.getDataLayout().isBigEndian()))
    return nullptr;
  return B.CreateExtractElement(X, uint64_t(0));
}
