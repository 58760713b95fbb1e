; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: cttz is told that zero is poison under a select, which an undef argument defeats.

declare i8 @llvm.cttz.i8(i8, i1)

define i8 @f(i8 %x) {
  %v1 = icmp eq i8 %x, 0
  %v2 = call i8 @llvm.cttz.i8(i8 %x, i1 false)
  %v3 = select i1 %v1, i8 0, i8 %v2
  ret i8 %v3
}
