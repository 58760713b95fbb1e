; buggy: 22
; fixed: none
; passes: vector-combine
; kind: wrong
; why: A splat moves before an operation, so its lanes may become different NaNs.

declare <2 x half> @llvm.ceil.v2f16(<2 x half>)

define <2 x half> @f(<2 x half> %x) {
  %v1 = call <2 x half> @llvm.ceil.v2f16(<2 x half> %x)
  %v2 = shufflevector <2 x half> %v1, <2 x half> poison, <2 x i32> zeroinitializer
  ret <2 x half> %v2
}
