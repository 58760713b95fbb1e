; buggy: 22
; fixed: none
; passes: loop-reduce
; kind: wrong
; why: A counter is rewritten to be negative, and its compare keeps samesign.

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"

define i8 @f(i8 %x) {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 2, %entry ], [ %v2, %b1 ]
  %v2 = add i8 %v1, -1
  %v3 = icmp samesign ne i8 %v2, 0
  br i1 %v3, label %b1, label %b2

b2:
  ret i8 %x
}
