; buggy: 22
; fixed: none
; passes: vector-combine
; kind: wrong
; why: A chain of or is regrouped, and disjoint lands on another link.

define i8 @f(<2 x i8> %x) {
  %v1 = extractelement <2 x i8> %x, i32 1
  %v2 = extractelement <2 x i8> %x, i32 0
  %v3 = or i8 %v1, %v2
  %v4 = extractelement <2 x i8> %x, i32 1
  %v5 = or i8 %v3, %v4
  %v6 = extractelement <2 x i8> %x, i32 0
  %v7 = or disjoint i8 %v5, %v6
  ret i8 %v7
}
