; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On AArch64, an fmul without contract is fused into an fadd that has it.

target triple = "aarch64-unknown-linux-gnu"

define float @f(float %x, float %y) {
  %v1 = fmul float %y, %x
  %v2 = fadd contract float %v1, %y
  ret float %v2
}
