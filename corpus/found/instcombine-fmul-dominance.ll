; buggy: 22
; fixed: none
; passes: instcombine
; kind: invalid
; why: A fmul by infinity is placed after its user.

define nofpclass(nzero) double @f(double %x) {
  %v1 = fmul double %x, 0x7FF0000000000000
  %v2 = fmul double %v1, -1.310720e+05
  %v3 = fmul double %x, %v2
  ret double %v3
}
