; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: On PowerPC, ucmp of i1 crashes instruction selection.

target triple = "powerpc64le-unknown-linux-gnu"

declare i8 @llvm.ucmp.i8.i1(i1, i1)

define i8 @f(i1 %x) {
  %v1 = call i8 @llvm.ucmp.i8.i1(i1 %x, i1 false)
  ret i8 %v1
}
