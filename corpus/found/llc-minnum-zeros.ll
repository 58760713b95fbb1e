; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: minnum of -0.0 and +0.0 gives +0.0.

declare float @llvm.minnum.f32(float, float)

define float @f(float %x) {
  %v1 = call float @llvm.minnum.f32(float %x, float 0.000000e+00)
  ret float %v1
}
