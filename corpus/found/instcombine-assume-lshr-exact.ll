; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A signed compare of two lshr exact is taken for one of their operands.

declare void @llvm.assume(i1)

define i1 @f(i8 %x, i8 %y) {
  %v1 = icmp slt i8 %x, %y
  call void @llvm.assume(i1 %v1)
  %v2 = lshr exact i8 %y, 7
  %v3 = lshr exact i8 %x, 7
  %v4 = icmp sle i8 %v2, %v3
  ret i1 %v4
}
