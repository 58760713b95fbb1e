; buggy: 22
; fixed: none
; passes: loop-vectorize
; kind: wrong
; why: The trip count is tested before an early exit, and may be poison.

define i8 @f(i8 %x, i1 %y) {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 0, %entry ], [ %v2, %b2 ]
  br i1 %y, label %b3, label %b2

b2:
  %v2 = add i8 %v1, 1
  %v3 = icmp slt i8 %v2, %x
  br i1 %v3, label %b1, label %b3, !llvm.loop !0

b3:
  ret i8 %x
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
