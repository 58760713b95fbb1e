; buggy: 22
; fixed: none
; passes: mergefunc
; kind: wrong
; why: Functions are merged that differ in the nusw of a getelementptr.

@g1 = external global [2 x [6 x i8]], align 1

define ptr @f1(i16 %x) {
  %v1 = getelementptr nusw float, ptr @g1, i16 %x
  ret ptr %v1
}

define ptr @f2(i16 %x) {
  %v1 = getelementptr float, ptr @g1, i16 %x
  ret ptr %v1
}
