; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A clamp gives its other bound for a NaN.

define float @f(float %x) {
  %v1 = fcmp ult float %x, 0x3FE9999980000000
  %v2 = fcmp ult float 0x3FE99999A0000000, %x
  %v3 = select i1 %v2, float 0x3FE99999A0000000, float %x
  %v4 = select nnan i1 %v1, float 0x3FE9999980000000, float %v3
  ret float %v4
}
