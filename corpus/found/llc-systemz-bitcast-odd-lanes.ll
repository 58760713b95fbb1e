; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On SystemZ, a bitcast of i21 to <3 x i7> takes each lane from the wrong bits.

target triple = "s390x-unknown-linux-gnu"

define <3 x i7> @f(i21 %x) {
  %v1 = bitcast i21 %x to <3 x i7>
  ret <3 x i7> %v1
}
