; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: SVE's asr of a value by itself is folded to 0, though a negative value gives -1.

target triple = "aarch64-unknown-linux-gnu"

declare <vscale x 4 x i32> @llvm.aarch64.sve.asr.nxv4i32(<vscale x 4 x i1>, <vscale x 4 x i32>, <vscale x 4 x i32>)

define <vscale x 4 x i32> @f(<vscale x 4 x i1> %x, <vscale x 4 x i32> %y) #0 {
  %v1 = call <vscale x 4 x i32> @llvm.aarch64.sve.asr.nxv4i32(<vscale x 4 x i1> %x, <vscale x 4 x i32> %y, <vscale x 4 x i32> %y)
  ret <vscale x 4 x i32> %v1
}

attributes #0 = { "target-features"="+sve" }
