; buggy: 22
; fixed: none
; passes: simplifycfg<switch-to-lookup>
; kind: wrong
; why: The bitmap for a switch that covers every value is one bit short.

target datalayout = "E-m:e-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"

define i1 @f(i5 %x) {
entry:
  switch i5 %x, label %b4 [
    i5 0, label %b1
    i5 2, label %b2
    i5 1, label %b3
  ]

b1:
  br label %b4

b2:
  br label %b4

b3:
  ret i1 true

b4:
  %v1 = phi i1 [ false, %entry ], [ true, %b1 ], [ true, %b2 ]
  ret i1 %v1
}
