; buggy: 22
; fixed: none
; passes: vector-combine
; kind: wrong
; why: or disjoint moves before a trunc, to bits that may overlap.

define <2 x i8> @f(<2 x i16> %x, <2 x i16> %y) {
  %v1 = trunc <2 x i16> %x to <2 x i8>
  %v2 = trunc <2 x i16> %y to <2 x i8>
  %v3 = or disjoint <2 x i8> %v1, %v2
  ret <2 x i8> %v3
}
