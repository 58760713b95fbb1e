; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On MIPS, atomicrmw max of an i8 compares with an operand that is not sign-extended.

target triple = "mipsel-unknown-linux-gnu"

define i8 @f(ptr %x, i8 %y) {
  %v1 = atomicrmw max ptr %x, i8 %y release, align 2
  ret i8 %v1
}
