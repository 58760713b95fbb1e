; buggy: 22
; fixed: none
; passes: simplifycfg
; kind: wrong
; why: An undef input of a phi becomes a value that may be poison.

define i8 @f(i1 %x, i8 %y) {
entry:
  br i1 %x, label %b1, label %b3

b1:
  br i1 %x, label %b3, label %b2

b2:
  ret i8 %y

b3:
  %v1 = phi i8 [ %y, %entry ], [ undef, %b1 ]
  ret i8 %v1
}
