; buggy: 22
; fixed: none
; passes: attributor
; kind: wrong
; why: A pointer is taken not to be null because an offset from it is not.

declare void @f1(ptr)

define void @f(ptr %x) {
  %v1 = getelementptr nuw i8, ptr %x, i64 1
  call void @f1(ptr %v1)
  ret void
}
