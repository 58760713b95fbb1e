; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A signed division of a load with !range traps where the load is only poison.

target triple = "i686-unknown-linux-gnu"

define i16 @f(i16 %x, ptr %y) {
  %v1 = load i16, ptr %y, align 2, !range !0
  %v2 = sdiv i16 %v1, %x
  ret i16 %v2
}

!0 = !{i16 1, i16 8192}
