; buggy: 22
; fixed: none
; passes: newgvn
; kind: wrong
; why: A fold relies on a nuw that is then dropped.

define i8 @f(i8 %x, i1 %y) {
  %v1 = sub nuw i8 31, %x
  %v2 = sub i8 31, %x
  %v3 = select i1 %y, i8 %v2, i8 %v1
  %v4 = xor i8 %v3, 31
  ret i8 %v4
}
