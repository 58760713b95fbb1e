; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: Lanes that bypassed an fadd ninf now go through it.

define <2 x half> @f(<2 x half> nofpclass(nan) %x) {
  %v1 = fadd ninf <2 x half> %x, zeroinitializer
  %v2 = shufflevector <2 x half> %v1, <2 x half> %x, <2 x i32> <i32 0, i32 3>
  ret <2 x half> %v2
}
