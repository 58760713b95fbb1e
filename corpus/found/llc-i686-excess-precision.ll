; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On i686 without SSE2, a result keeps the x87's excess precision.

target triple = "i686-unknown-linux-gnu"

define i1 @f(float %x) {
  %v1 = fadd float %x, 1.000000e+00
  %v2 = fcmp one float %x, %v1
  ret i1 %v2
}
