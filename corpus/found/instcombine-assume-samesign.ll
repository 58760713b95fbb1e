; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A compare is folded to false, though an assume of the same compare makes it true.

declare void @llvm.assume(i1)

define i1 @f(i8 %x) {
  %v1 = add nsw i8 %x, 127
  %v2 = icmp slt i8 %v1, 127
  call void @llvm.assume(i1 %v2)
  %v3 = icmp samesign slt i8 %v1, 127
  ret i1 %v3
}
