; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: An fneg moves to the constant of an fmul, though a denormal of either sign counts as +0.0.

define double @f(double %x) #0 {
  %v1 = fneg double %x
  %v2 = fmul double %v1, 0.000000e+00
  ret double %v2
}

attributes #0 = { "denormal-fp-math"="positive-zero" }
