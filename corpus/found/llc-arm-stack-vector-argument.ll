; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On Arm, a <4 x i8> that is passed on the stack, a word to a lane, is read as four adjacent bytes.

target triple = "armv7-unknown-linux-gnueabihf"

define <4 x i8> @f(<4 x i8> %x, ptr %y, <4 x i8> %z) {
  %v1 = alloca <4 x i8>, i8 1, align 4
  store <4 x i8> %x, ptr %y, align 8
  store <4 x i8> %z, ptr %v1, align 4
  %v2 = load <4 x i8>, ptr %v1, align 4
  ret <4 x i8> %v2
}
