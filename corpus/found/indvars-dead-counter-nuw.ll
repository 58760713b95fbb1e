; buggy: 22
; fixed: none
; passes: loop(indvars)
; kind: wrong
; why: The nuw of a counter that nothing uses is taken to hold for another, and the loop never ends.

define i8 @f(i8 %x) {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 0, %entry ], [ %v4, %b1 ]
  %v2 = phi i8 [ -1, %entry ], [ %v3, %b1 ]
  %v3 = add nuw i8 %v2, 1
  %v4 = add i8 %v1, 1
  %v5 = icmp slt i8 %v4, 2
  br i1 %v5, label %b1, label %b2

b2:
  ret i8 %x
}
