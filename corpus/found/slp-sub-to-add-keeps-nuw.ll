; buggy: 22
; fixed: none
; passes: slp-vectorizer
; kind: wrong
; why: sub nuw x, 1 becomes add nuw x, -1.

define <2 x i8> @f(i8 %x) {
  %v1 = sub nuw i8 %x, 1
  %v2 = insertelement <2 x i8> zeroinitializer, i8 %v1, i32 0
  %v3 = add nuw i8 1, 0
  %v4 = insertelement <2 x i8> %v2, i8 %v3, i32 1
  ret <2 x i8> %v4
}
