; buggy: 22
; fixed: none
; passes: attributor
; kind: wrong
; why: noundef is inferred for a select whose condition may be poison.

define i8 @f(i1 %x) {
  %v1 = select i1 %x, i8 0, i8 1
  ret i8 %v1
}
