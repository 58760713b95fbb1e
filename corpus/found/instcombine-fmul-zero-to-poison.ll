; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A product that may be +0.0 is taken to be -0.0, which nofpclass makes poison.

define nofpclass(nzero) float @f(float %x) {
  %v1 = fmul float %x, 0.000000e+00
  %v2 = fmul nnan float %v1, -1.200000e+01
  ret float %v2
}
