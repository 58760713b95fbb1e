; Integers, floating point, vectors, undef and loops.
; Each pair is named for the verdict that it must get.

declare float @llvm.fabs.f32(float)
declare float @llvm.sin.f32(float)
declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)
declare i32 @llvm.vscale.i32()
declare half @llvm.experimental.constrained.fdiv.f16(half, half, metadata, metadata)

define i4 @src.proved.double(i4 %x) {
  %r = mul i4 %x, 2
  ret i4 %r
}
define i4 @tgt.proved.double(i4 %x) {
  %r = shl i4 %x, 1
  ret i4 %r
}

define i32 @src.wrong.nsw(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @tgt.wrong.nsw(i32 %x) {
  %r = add nsw i32 %x, 1
  ret i32 %r
}

define i200 @src.wrong.wide(i200 %x) {
  %r = sdiv i200 %x, 2
  ret i200 %r
}
define i200 @tgt.wrong.wide(i200 %x) {
  %r = ashr i200 %x, 1
  ret i200 %r
}

define i1 @src.wrong.select_to_and(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt.wrong.select_to_and(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

define i32 @src.wrong.undef_twice(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}
define i32 @tgt.wrong.undef_twice(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

define i32 @src.agrees.undef_once(i32 %x, i32 %y) {
  %n = sub i32 0, %y
  %r = sub i32 %x, %n
  ret i32 %r
}
define i32 @tgt.agrees.undef_once(i32 %x, i32 %y) {
  %r = add i32 %x, %y
  ret i32 %r
}

define i32 @src.proved.branch_on_extended_undef(i1 %c) {
  br i1 %c, label %test, label %no
test:
  %wide = sext i8 undef to i32
  %set = icmp ne i32 %wide, 0
  br i1 %set, label %no, label %no
no:
  ret i32 0
}
define i32 @tgt.proved.branch_on_extended_undef(i1 %c) {
  %r = zext i1 %c to i32
  ret i32 %r
}

define i32 @src.wrong.unfrozen() {
  %r = freeze i32 undef
  ret i32 %r
}
define i32 @tgt.wrong.unfrozen() {
  ret i32 undef
}

define i8 @src.proved.frozen_small() {
  %r = freeze i8 poison
  ret i8 %r
}
define i8 @tgt.proved.frozen_small() {
  ret i8 77
}

define i64 @src.proved.frozen_large() {
  %r = freeze i64 poison
  ret i64 %r
}
define i64 @tgt.proved.frozen_large() {
  ret i64 123456789
}

define i64 @src.wrong.frozen_even() {
  %f = freeze i64 poison
  %r = shl i64 %f, 1
  ret i64 %r
}
define i64 @tgt.wrong.frozen_even() {
  ret i64 7
}

define i64 @src.suspect.frozen_square() {
  %f = freeze i64 poison
  %r = mul i64 %f, %f
  ret i64 %r
}
define i64 @tgt.suspect.frozen_square() {
  ret i64 152415787501905210
}

define i8 @src.wrong.undef_to_poison() {
  ret i8 undef
}
define i8 @tgt.wrong.undef_to_poison() {
  ret i8 poison
}

define i8 @src.wrong.branch_on_undef(i1 %c) {
  ret i8 0
}
define i8 @tgt.wrong.branch_on_undef(i1 %c) {
  br i1 %c, label %a, label %a
a:
  ret i8 0
}

define i32 @src.vacuous.divides(i32 %x) {
  %r = udiv i32 %x, 0
  ret i32 %r
}
define i32 @tgt.vacuous.divides(i32 %x) {
  ret i32 5
}

define float @src.agrees.nan_kept(float noundef %x) {
  %r = fmul float %x, 1.0
  ret float %r
}
define float @tgt.agrees.nan_kept(float noundef %x) {
  ret float %x
}

define float @src.wrong.nan_made(float noundef %x) {
  ret float %x
}
define float @tgt.wrong.nan_made(float noundef %x) {
  %r = fmul float %x, 1.0
  ret float %r
}

define double @src.wrong.signed_zero(double %x) {
  %r = fadd double %x, 0.0
  ret double %r
}
define double @tgt.wrong.signed_zero(double %x) {
  ret double %x
}

define double @src.agrees.nsz(double noundef %x) {
  %r = fadd nsz double %x, 0.0
  ret double %r
}
define double @tgt.agrees.nsz(double noundef %x) {
  ret double %x
}

define half @src.wrong.ninf(half %x) {
  %r = fneg half %x
  ret half %r
}
define half @tgt.wrong.ninf(half %x) {
  %r = fneg ninf half %x
  ret half %r
}

define float @src.agrees.reassoc(float %a, float %b, float %c) {
  %s = fadd reassoc float %a, %b
  %r = fadd reassoc float %s, %c
  ret float %r
}
define float @tgt.agrees.reassoc(float %a, float %b, float %c) {
  %s = fadd reassoc float %b, %c
  %r = fadd reassoc float %s, %a
  ret float %r
}

define float @src.agrees.libm(float %x) {
  %n = fneg float %x
  %r = call float @llvm.sin.f32(float %n)
  ret float %r
}
define float @tgt.agrees.libm(float %x) {
  %s = call float @llvm.sin.f32(float %x)
  %r = fneg float %s
  ret float %r
}

define <2 x i8> @src.wrong.lane(<2 x i8> %v) {
  ret <2 x i8> %v
}
define <2 x i8> @tgt.wrong.lane(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 0, i32 poison>
  ret <2 x i8> %r
}

define i8 @src.agrees.reduce(<2 x i8> %v) {
  %r = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %v)
  ret i8 %r
}
define i8 @tgt.agrees.reduce(<2 x i8> %v) {
  %a = extractelement <2 x i8> %v, i32 0
  %b = extractelement <2 x i8> %v, i32 1
  %r = add i8 %a, %b
  ret i8 %r
}

define i8 @src.wrong.bitcast_spreads_poison(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}
define i8 @tgt.wrong.bitcast_spreads_poison(<2 x i8> %v) {
  %w = bitcast <2 x i8> %v to i16
  %r = trunc i16 %w to i8
  ret i8 %r
}

define i8 @src.wrong.range(i8 %x) {
  ret i8 %x
}
define range(i8 0, 100) i8 @tgt.wrong.range(i8 %x) {
  ret i8 %x
}

define i32 @src.wrong.late_turn() {
  br label %l
l:
  %i = phi i32 [ 0, %0 ], [ %n, %l ]
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 30000
  br i1 %c, label %l, label %e
e:
  ret i32 %i
}
define i32 @tgt.wrong.late_turn() {
  ret i32 30000
}

define i8 @src.wrong.endless() {
  ret i8 0
}
define i8 @tgt.wrong.endless() {
  br label %l
l:
  %i = phi i8 [ 0, %0 ], [ %n, %l ]
  %n = add i8 %i, 2
  %c = icmp eq i8 %n, 7
  br i1 %c, label %e, label %l
e:
  ret i8 0
}

define i64 @src.inconclusive.slow() {
  ret i64 0
}
define i64 @tgt.inconclusive.slow() {
  br label %l
l:
  %i = phi i64 [ 1, %0 ], [ %n, %l ]
  %n = add i64 %i, 1
  %c = icmp eq i64 %n, 0
  br i1 %c, label %e, label %l
e:
  ret i64 0
}

define void @src.vacuous.no_progress() mustprogress {
  br label %l
l:
  br label %l
}
define void @tgt.vacuous.no_progress() mustprogress {
  ret void
}

define i32 @src.unsupported.vscale() {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}
define i32 @tgt.unsupported.vscale() {
  ret i32 1
}

define <8 x float> @src.agrees.many_nans(<8 x double> %x) {
  %t = fptrunc <8 x double> %x to <8 x float>
  %r = fneg <8 x float> %t
  ret <8 x float> %r
}
define <8 x float> @tgt.agrees.many_nans(<8 x double> %x) {
  %t = fptrunc <8 x double> %x to <8 x float>
  %r = fneg <8 x float> %t
  ret <8 x float> %r
}

define half @src.agrees.rounds_up() strictfp {
  %r = call half @llvm.experimental.constrained.fdiv.f16(half 1.0, half 3.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  ret half %r
}
define half @tgt.agrees.rounds_up() strictfp {
  ret half 0xH3556
}

define half @src.wrong.rounds_to_nearest() strictfp {
  %r = call half @llvm.experimental.constrained.fdiv.f16(half 1.0, half 3.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  ret half %r
}
define half @tgt.wrong.rounds_to_nearest() strictfp {
  ret half 0xH3555
}

define signext i4 @src.agrees.other_extension(i4 %x) {
  ret i4 %x
}
define zeroext i4 @tgt.agrees.other_extension(i4 %x) {
  ret i4 %x
}

define void @src.wrong.endless_loop_must_progress() {
  br label %l
l:
  br label %l
}
define void @tgt.wrong.endless_loop_must_progress() {
  br label %l
l:
  br label %l, !llvm.loop !0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
