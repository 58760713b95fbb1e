; buggy: 22
; fixed: none
; passes: loop-simplify
; kind: wrong
; why: A call is hoisted out of a branch and keeps its noundef.

declare i6 @llvm.smax.i6(i6, i6)

define i6 @f(i6 %x, i1 %y) {
entry:
  br label %b1

b1:
  br i1 %y, label %b3, label %b2

b2:
  %v1 = call noundef i6 @llvm.smax.i6(i6 %x, i6 %x)
  %v2 = icmp ne i64 0, 0
  br i1 %v2, label %b1, label %b3

b3:
  %v3 = phi i6 [ %v1, %b2 ], [ %x, %b1 ]
  ret i6 %v3
}
