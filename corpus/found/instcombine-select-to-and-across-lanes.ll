; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A select becomes an and, though a shuffle brings poison from another lane.

define <2 x i1> @f(<2 x i1> noundef %x, <2 x i1> %y) {
  %v1 = shufflevector <2 x i1> %y, <2 x i1> %x, <2 x i32> <i32 1, i32 2>
  %v2 = select <2 x i1> %y, <2 x i1> %v1, <2 x i1> zeroinitializer
  ret <2 x i1> %v2
}
