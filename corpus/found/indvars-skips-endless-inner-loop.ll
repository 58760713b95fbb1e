; buggy: 22
; fixed: none
; passes: indvars
; kind: wrong
; why: An outer loop's exit is taken early, past an inner loop that may never end.

define i8 @f(i8 %x, i1 %y) {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 0, %entry ], [ 1, %b2 ]
  %v2 = icmp sge i8 %v1, 1
  br i1 %v2, label %b3, label %b2

b2:
  br i1 %y, label %b2, label %b1

b3:
  ret i8 %x
}
