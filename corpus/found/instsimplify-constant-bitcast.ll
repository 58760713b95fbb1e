; buggy: 22
; fixed: none
; passes: instsimplify
; kind: wrong
; why: A constant bitcast between vectors is folded wrongly when neither lane count divides the other.

define <3 x i8> @f() {
  %v1 = bitcast <4 x i6> splat (i6 1) to <3 x i8>
  ret <3 x i8> %v1
}
