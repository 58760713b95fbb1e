; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On AArch64 and elsewhere, the code generator too folds a constant bitcast wrongly when neither lane count divides the other.

target triple = "aarch64-unknown-linux-gnu"

define <3 x i8> @f() {
  %v1 = bitcast <4 x i6> splat (i6 1) to <3 x i8>
  ret <3 x i8> %v1
}
