; buggy: 22
; fixed: none
; passes: slp-vectorizer
; kind: wrong
; why: add y, 0 becomes mul y, 0 when it is bundled with a mul.

define <4 x i8> @f(i8 %x, i8 %y) {
  %v1 = add i8 0, 0
  %v2 = insertelement <4 x i8> zeroinitializer, i8 %v1, i64 0
  %v3 = add i8 %y, 0
  %v4 = insertelement <4 x i8> %v2, i8 %v3, i64 1
  %v5 = mul i8 %x, 0
  %v6 = insertelement <4 x i8> %v4, i8 %v5, i64 2
  %v7 = add i8 1, 0
  %v8 = insertelement <4 x i8> %v6, i8 %v7, i64 3
  ret <4 x i8> %v8
}
