; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On Arm, a shl of <2 x i64> by an amount whose low word is known to be 0 spoils the high word.

target triple = "armv7-unknown-linux-gnueabihf"

define <2 x i64> @f(<2 x i64> %x, <2 x i64> %y) {
  %v1 = shl <2 x i64> %y, splat (i64 40)
  %v2 = shl <2 x i64> %x, %v1
  ret <2 x i64> %v2
}
