; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On SystemZ, a byval argument is not copied, so the callee writes to the caller's memory.

target triple = "s390x-unknown-linux-gnu"

define void @f(ptr byval([4 x i64]) %x) {
  store i16 0, ptr %x, align 2
  ret void
}
