; buggy: 22
; fixed: none
; passes: scalarizer
; kind: crash
; why: An extractelement past the end crashes the pass.

define i8 @f(<2 x i8> %x) {
  %v1 = extractelement <2 x i8> %x, i32 -1
  ret i8 %v1
}
