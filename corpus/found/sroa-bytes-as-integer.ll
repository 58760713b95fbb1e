; buggy: 22
; fixed: none
; passes: sroa
; kind: wrong
; why: Bytes of a variable are joined in one integer, so a poison byte spoils the others.

@g1 = external global [16 x i8], align 1

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

define i1 @f(i8 %x, i16 %y) {
  %v1 = alloca [2 x [8 x i8]], i16 1, align 1
  call void @llvm.memset.p0.i64(ptr %v1, i8 %x, i64 2, i1 false)
  store i8 0, ptr %v1, align 1
  call void @llvm.memmove.p0.p0.i64(ptr @g1, ptr %v1, i64 4, i1 false)
  store i16 %y, ptr %v1, align 1
  ret i1 false
}
