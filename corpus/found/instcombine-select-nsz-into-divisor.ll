; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: The nsz of a select moves to a select of the divisor, and flips an infinity.

define half @f(i8 %x, half %y, i1 %z) {
  %v1 = uitofp i8 %x to half
  %v2 = fdiv half %v1, %y
  %v3 = select nsz i1 %z, half %v1, half %v2
  ret half %v3
}
