; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A vector fshl with one amount of 0 becomes a shift by the whole width.

declare <2 x i7> @llvm.fshl.v2i7(<2 x i7>, <2 x i7>, <2 x i7>)

define <2 x i7> @f(<2 x i7> %x) {
  %v1 = call <2 x i7> @llvm.fshl.v2i7(<2 x i7> zeroinitializer, <2 x i7> %x, <2 x i7> <i7 16, i7 0>)
  ret <2 x i7> %v1
}
