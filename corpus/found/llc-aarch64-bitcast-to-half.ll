; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: On AArch64, a bitcast of <2 x i8> to half crashes instruction selection.

target triple = "aarch64-unknown-linux-gnu"

define half @f(<2 x i8> %x) {
  %v1 = bitcast <2 x i8> %x to half
  ret half %v1
}
