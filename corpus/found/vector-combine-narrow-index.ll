; buggy: 22
; fixed: none
; passes: vector-combine
; kind: wrong
; why: The unsigned index of an insertelement becomes the signed one of a getelementptr.

define void @f(ptr %x, i8 %y) {
  %v1 = load <16 x i8>, ptr %x, align 16
  %v2 = insertelement <16 x i8> %v1, i8 %y, i2 -1
  store <16 x i8> %v2, ptr %x, align 16
  ret void
}
