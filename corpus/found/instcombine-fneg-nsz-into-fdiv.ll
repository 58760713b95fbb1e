; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: The nsz of an fneg moves to the fdiv under it, and flips an infinity.

define half @f(half %x, half %y) {
  %v1 = fdiv half %y, %x
  %v2 = fneg nsz half %v1
  ret half %v2
}
