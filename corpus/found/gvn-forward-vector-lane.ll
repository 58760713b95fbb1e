; buggy: 22
; fixed: none
; passes: gvn
; kind: wrong
; why: One byte is taken from a stored vector through an integer, so a poison lane spoils it.

define i8 @f(ptr %x, <2 x i8> %y) {
  store <2 x i8> %y, ptr %x, align 8
  %v1 = load i8, ptr %x, align 1
  ret i8 %v1
}
