; buggy: 22
; fixed: none
; passes: slp-vectorizer
; kind: wrong
; why: A shl that is bundled as a mul takes another lane's nuw.

define i8 @f(i8 %x) {
  %v1 = mul nuw i8 %x, 0
  %v2 = and i8 %v1, 0
  %v3 = add i8 %x, 0
  %v4 = and i8 %v3, 0
  %v5 = add i8 %x, 1
  %v6 = and i8 %v5, 0
  %v7 = shl i8 %x, 1
  %v8 = and i8 %v7, 0
  %v9 = add i8 %v2, %v4
  %v10 = add i8 %v9, %v6
  %v11 = add i8 %v10, %v8
  ret i8 %v11
}
