; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A compare of the top and the bottom bit of an i5 is wrong.

define i1 @f(i5 %x) {
  %v1 = lshr i5 %x, 4
  %v2 = and i5 %x, 1
  %v3 = icmp ne i5 %v1, %v2
  ret i1 %v3
}
