; buggy: 22
; fixed: none
; passes: gvn
; kind: wrong
; why: One byte is taken from a wider load, so a poison byte beside it spoils it.

define i8 @f(ptr %x) {
  %v1 = load float, ptr %x, align 4
  %v2 = load i8, ptr %x, align 1
  store float %v1, ptr %x, align 4
  ret i8 %v2
}
