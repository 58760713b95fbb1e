; buggy: 22
; fixed: none
; passes: instsimplify
; kind: wrong
; why: fmul x, 1.0 is dropped, though the function must take a denormal operand for zero.

define float @f(float %x) #0 {
  %v1 = fmul float %x, 1.000000e+00
  ret float %v1
}

attributes #0 = { "denormal-fp-math"="positive-zero" }
