; buggy: 22
; fixed: none
; passes: memcpyopt
; kind: wrong
; why: A volatile memset is dropped.

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

define void @f(ptr %x) {
  call void @llvm.memset.p0.i64(ptr %x, i8 0, i64 1, i1 true)
  %v1 = getelementptr [16 x i8], ptr %x, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %x, ptr %v1, i64 1, i1 false)
  ret void
}
