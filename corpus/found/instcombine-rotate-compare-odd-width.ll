; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: Rotate amounts are subtracted at a width that is no power of two.

declare i6 @llvm.fshl.i6(i6, i6, i6)

define i1 @f(i6 %x, i6 %y) {
  %v1 = call i6 @llvm.fshl.i6(i6 %x, i6 %x, i6 1)
  %v2 = call i6 @llvm.fshl.i6(i6 %y, i6 %y, i6 %y)
  %v3 = icmp ne i6 %v1, %v2
  ret i1 %v3
}
