; buggy: 22
; fixed: none
; passes: memcpyopt
; kind: wrong
; why: A memmove that reads past the end of a memset is dropped.

@g1 = external global [8 x i8]

define void @f() {
  call void @llvm.memset.p0.i64(ptr @g1, i8 0, i64 4, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr @g1, ptr getelementptr (i8, ptr @g1, i64 2), i64 3, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
