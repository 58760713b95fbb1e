; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A poison lane of a built vector changes its neighbour.

define <2 x i8> @f(i8 %x) {
  %v1 = or disjoint i8 %x, 1
  %v2 = insertelement <2 x i8> zeroinitializer, i8 %v1, i32 0
  %v3 = insertelement <2 x i8> %v2, i8 %x, i32 1
  ret <2 x i8> %v3
}
