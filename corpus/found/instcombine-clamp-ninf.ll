; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A clamp is reordered so that the poison of its inner select ninf is used.

define float @f(float %x) {
  %v1 = fcmp olt float %x, -1.500000e+01
  %v2 = fcmp olt float 1.500000e+01, %x
  %v3 = select ninf i1 %v2, float 1.500000e+01, float %x
  %v4 = select nnan i1 %v1, float -1.500000e+01, float %v3
  ret float %v4
}
