; buggy: 22
; fixed: none
; passes: indvars
; kind: wrong
; why: The exit value step * 0 is poison when the step is, though the loop never added it.

define i5 @f(i5 %x, i7 %y) {
entry:
  br label %b1

b1:
  %v1 = phi i7 [ 0, %entry ], [ %v4, %b1 ]
  %v2 = phi i5 [ 0, %entry ], [ %v3, %b1 ]
  %v3 = add i5 %v2, %x
  %v4 = add i7 %v1, 1
  %v5 = icmp eq i7 %v1, %y
  br i1 %v5, label %b2, label %b1

b2:
  ret i5 %v2
}
