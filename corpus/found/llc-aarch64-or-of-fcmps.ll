; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On AArch64, an or of two compares goes through fminnm, where a signalling NaN hides the other operand.

target triple = "aarch64-unknown-linux-gnu"

define i1 @f(float %x, float %y) {
  %v1 = fcmp olt float %y, -0.000000e+00
  %v2 = fcmp olt float %x, -0.000000e+00
  %v3 = or i1 %v1, %v2
  ret i1 %v3
}
