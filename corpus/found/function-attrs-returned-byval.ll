; buggy: 22
; fixed: none
; passes: function-attrs
; kind: wrong
; why: returned is inferred for a byval argument, so the copy is taken for the caller's pointer.

define ptr @f1(ptr byval([4 x i64]) %x) {
  ret ptr %x
}

define ptr @f(ptr %x) {
  %v1 = call ptr @f1(ptr byval([4 x i64]) %x)
  ret ptr %v1
}
