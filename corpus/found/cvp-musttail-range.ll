; buggy: 22
; fixed: none
; passes: correlated-propagation
; kind: invalid
; why: The result of a musttail call is replaced by a constant.

declare i8 @f1(i8)

define i8 @f(i8 %x) {
  %v1 = musttail call i8 @f1(i8 %x), !range !0
  ret i8 %v1
}

!0 = !{i8 1, i8 2}
