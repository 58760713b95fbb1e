target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f0() {
  %1 = or i8 31, -31
  %2 = and i8 %1, -31
  %3 = ashr exact i8 %2, 64
  ret i8 %3
}

declare i8 @llvm.ssub.sat.i8(i8, i8)

define i8 @f3(i8 %0, i8 %1) {
  %3 = call i8 @llvm.ssub.sat.i8(i8 %0, i8 %1)
  %4 = mul i8 %3, -1
  %5 = mul i8 %4, %1
  ret i8 %5
}

define i32 @f5(i32 %0, i4 %1) {
  %3 = zext nneg i4 %1 to i8
  %4 = zext nneg i8 %3 to i32
  %5 = mul i32 %4, %0
  ret i32 %5
}

define i1 @f6(i8 %0) {
  %2 = icmp ugt i8 %0, 0
  %3 = icmp samesign ugt i8 %0, 0
  %4 = or i1 %3, false
  %5 = select i1 %2, i1 %2, i1 %4
  ret i1 %5
}

declare void @llvm.assume(i1)

declare i16 @llvm.smax.i16(i16, i16)

define i16 @f7(i16 noundef %0, i6 range(i6 -31, 13) %1) {
  %3 = ashr i16 %0, 8
  %4 = icmp sle i16 %3, 16
  call void @llvm.assume(i1 %4)
  %5 = zext i6 %1 to i16
  %6 = ashr i16 %5, 11
  %7 = call range(i16 -4096, 0) i16 @llvm.smax.i16(i16 %6, i16 -32768)
  ret i16 %7
}

define i8 @f8(i8 %0) {
  %2 = and i8 %0, 0
  %3 = udiv i8 %2, 1
  ret i8 %3
}

define i1 @f9(i1 noundef %0, i1 %1) {
  %3 = or i1 %1, %0
  %4 = or disjoint i1 %1, %0
  %5 = icmp ugt i1 %3, %4
  %6 = icmp sle i1 %5, true
  ret i1 %6
}

declare i8 @llvm.umin.i8(i8, i8)

define i8 @f12(i8 %0) {
  %2 = sub nsw i8 %0, -6
  %3 = call noundef i8 @llvm.umin.i8(i8 %2, i8 1)
  %4 = xor i8 %3, 1
  ret i8 %4
}

define i16 @f18(i16 %0) {
  %2 = or disjoint i16 %0, 0
  %3 = lshr exact i16 %2, 1
  ret i16 %3
}

define i1 @f19(i8 %0, i1 %1) {
  %3 = trunc nuw i8 %0 to i1
  %4 = trunc nuw nsw i8 %0 to i1
  %5 = xor i1 %1, true
  %6 = and i1 %4, true
  %7 = select i1 %5, i1 %3, i1 %6
  ret i1 %7
}

define i64 @f20(i64 %0, i1 %1) {
  %3 = xor i64 %0, -1
  %4 = xor i64 %0, -1
  %5 = select i1 %1, i64 %3, i64 %4
  ret i64 %5
}

define i32 @f21(i32 noundef %0) {
  %2 = and i32 %0, -32768
  %3 = and i32 %2, -2147450880
  %4 = and i32 -1, %3
  ret i32 %4
}

declare i32 @llvm.umax.i32(i32, i32)

define i32 @f22(i32 %0, i1 %1) {
  %3 = shl nsw i32 %0, 8
  %4 = icmp ult i32 %3, 938382
  call void @llvm.assume(i1 %4)
  %5 = call i32 @llvm.umax.i32(i32 %3, i32 -512)
  %6 = call range(i32 1, 32) i32 @llvm.umax.i32(i32 %3, i32 -512)
  %7 = select i1 %1, i32 %5, i32 %6
  ret i32 %7
}
