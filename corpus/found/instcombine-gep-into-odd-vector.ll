; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A getelementptr into <2 x i24> steps by four bytes instead of three.

define ptr @f(ptr %x, i8 %y) {
  %v1 = getelementptr <2 x i24>, ptr %x, i8 0, i8 %y
  ret ptr %v1
}
