; buggy: 22
; fixed: none
; passes: loop-vectorize
; kind: wrong
; why: An induction's step wraps when it is multiplied by the width, and the add keeps its nsw.

@g1 = external global [4 x i8], align 1

define void @f(i8 %x) {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 0, %entry ], [ %v5, %b1 ]
  %v2 = phi i8 [ %x, %entry ], [ %v4, %b1 ]
  %v3 = getelementptr i8, ptr @g1, i8 %v1
  store i8 %v2, ptr %v3, align 1
  %v4 = add nsw i8 %v2, 65
  %v5 = add i8 %v1, 1
  %v6 = icmp eq i8 %v5, 4
  br i1 %v6, label %b2, label %b1, !llvm.loop !0

b2:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}
