; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: An operation on <1 x i3> or the like is done on bits that are not extended.

declare <1 x i3> @llvm.smin.v1i3(<1 x i3>, <1 x i3>)

define <1 x i3> @f(<1 x i3> %x) {
  %v1 = call <1 x i3> @llvm.smin.v1i3(<1 x i3> %x, <1 x i3> splat (i3 -1))
  ret <1 x i3> %v1
}
