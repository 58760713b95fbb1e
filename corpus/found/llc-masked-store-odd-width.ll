; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A masked store leaves gaps between lanes whose width is no power of two.

declare void @llvm.masked.store.v2i56.p0(<2 x i56>, ptr, <2 x i1>)

define void @f(ptr %x, <2 x i1> %y) {
  call void @llvm.masked.store.v2i56.p0(<2 x i56> zeroinitializer, ptr %x, <2 x i1> %y)
  ret void
}
