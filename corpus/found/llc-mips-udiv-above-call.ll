; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On MIPS, a udiv and its trap on zero move above a call that may not return.

target triple = "mipsel-unknown-linux-gnu"

declare void @f1()

define i8 @f(i8 %x, i8 %y) {
  call void @f1()
  %v1 = udiv i8 %y, %x
  ret i8 %v1
}
