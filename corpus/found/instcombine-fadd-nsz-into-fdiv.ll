; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: The nsz of an fadd moves to the fdiv that feeds it, and flips an infinity.

define half @f(half %x, half %y) {
  %v1 = fneg half %x
  %v2 = fdiv half %v1, %y
  %v3 = fadd nsz half %v2, 1.000000e+00
  ret half %v3
}
