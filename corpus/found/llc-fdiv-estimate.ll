; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A vector fdiv arcp becomes an estimate, though it lacks afn: 3 / -1 is not -3.

define <2 x float> @f(<2 x float> %x, <2 x float> %y) {
  %v1 = fdiv ninf arcp <2 x float> %x, %y
  ret <2 x float> %v1
}
