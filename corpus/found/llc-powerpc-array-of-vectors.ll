; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On PowerPC, a call that passes [2 x <5 x i8>] reserves no stack for it, and overwrites the frame above.

target triple = "powerpc64le-unknown-linux-gnu"

define [2 x <5 x i8>] @f([2 x <5 x i8>] %x) {
  ret [2 x <5 x i8>] %x
}
