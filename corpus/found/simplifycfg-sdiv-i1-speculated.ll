; buggy: 22
; fixed: none
; passes: simplifycfg
; kind: wrong
; why: sdiv i1 x, -1 is speculated.

define i1 @f(i1 %x, i1 %y) {
entry:
  br i1 %y, label %b1, label %b3

b1:
  %v1 = sdiv i1 %x, true
  br i1 %v1, label %b2, label %b3

b2:
  br label %b3

b3:
  ret i1 %x
}
