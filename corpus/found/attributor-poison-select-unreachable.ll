; buggy: 22
; fixed: none
; passes: attributor
; kind: wrong
; why: A select on poison is taken to be unreachable.

define i8 @f(i8 %x, i8 %y) {
  %v1 = select i1 poison, i8 %y, i8 %x
  ret i8 %v1
}
