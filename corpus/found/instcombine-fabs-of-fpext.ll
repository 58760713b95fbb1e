; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: fabs moves before an fpext, which may give a NaN either sign.

declare float @llvm.fabs.f32(float)

define float @f(half %x) {
  %v1 = fpext half %x to float
  %v2 = call float @llvm.fabs.f32(float %v1)
  ret float %v2
}
