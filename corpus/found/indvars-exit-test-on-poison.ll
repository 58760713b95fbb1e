; buggy: 22
; fixed: none
; passes: indvars
; kind: wrong
; why: The exit test is rewritten on a counter that is poison by its nuw.

target datalayout = "E-m:e-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"

define i32 @f(i5 %x, i5 %y) {
entry:
  br label %b1

b1:
  %v1 = phi i5 [ %x, %entry ], [ %v6, %b2 ]
  %v2 = phi i32 [ -1, %entry ], [ %v5, %b2 ]
  %v3 = phi i32 [ 1, %entry ], [ 0, %b2 ]
  %v4 = icmp ult i5 %v1, %y
  br i1 %v4, label %b2, label %b3

b2:
  %v5 = add nuw i32 %v2, 1
  %v6 = add i5 %v1, 1
  br label %b1

b3:
  ret i32 %v3
}
