; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A small copy becomes an integer load and store, so one poison byte spoils the others.

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @f(ptr %x, ptr %y) {
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %y, i64 2, i1 false)
  ret void
}
