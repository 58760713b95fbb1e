; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On SVE, a masked.load is made to sign-extend, but its pass-through is not extended so.

target triple = "aarch64-unknown-linux-gnu"

declare <vscale x 2 x i32> @llvm.masked.load.nxv2i32.p0(ptr, <vscale x 2 x i1>, <vscale x 2 x i32>)

declare <vscale x 2 x i32> @llvm.smax.nxv2i32(<vscale x 2 x i32>, <vscale x 2 x i32>)

define <vscale x 2 x i32> @f(ptr %x, <vscale x 2 x i1> %y) #0 {
  %v1 = call <vscale x 2 x i32> @llvm.masked.load.nxv2i32.p0(ptr %x, <vscale x 2 x i1> %y, <vscale x 2 x i32> splat (i32 -1))
  %v2 = call <vscale x 2 x i32> @llvm.smax.nxv2i32(<vscale x 2 x i32> %v1, <vscale x 2 x i32> zeroinitializer)
  ret <vscale x 2 x i32> %v2
}

attributes #0 = { "target-features"="+sve" }
