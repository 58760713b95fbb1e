; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: canonicalize of <2 x float> crashes instruction selection.

declare <2 x float> @llvm.canonicalize.v2f32(<2 x float>)

define <2 x float> @f(<2 x float> %x) {
  %v1 = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %x)
  ret <2 x float> %v1
}
