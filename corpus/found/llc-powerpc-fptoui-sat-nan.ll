; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On PowerPC, fptoui.sat of a signalling NaN gives the largest value instead of 0.

target triple = "powerpc64le-unknown-linux-gnu"

declare i8 @llvm.fptoui.sat.i8.f32(float)

define i8 @f(float %x) {
  %v1 = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  ret i8 %v1
}
