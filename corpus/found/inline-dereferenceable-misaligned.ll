; buggy: 22
; fixed: none
; passes: inline
; kind: wrong
; why: dereferenceable is copied to an argument whose align may make it poison.

define void @f1(ptr dereferenceable(16) %x, i64 %y) {
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr align 8 %x, i64 %y, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @f(ptr %x) {
  call void @f1(ptr %x, i64 0)
  ret void
}
