; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: One condition is copied to every lane, and if it is undef the lanes may differ.

define <2 x i8> @f(<2 x i1> %x) {
  %v1 = extractelement <2 x i1> %x, i32 0
  %v2 = select i1 %v1, <2 x i8> zeroinitializer, <2 x i8> splat (i8 -1)
  ret <2 x i8> %v2
}
