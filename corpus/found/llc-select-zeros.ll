; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A select on fcmp nnan ole x, 0.0 gives the wrong zero.

define float @f(float %x) {
  %v1 = fcmp nnan ole float %x, 0.000000e+00
  %v2 = select i1 %v1, float 0.000000e+00, float %x
  ret float %v2
}
