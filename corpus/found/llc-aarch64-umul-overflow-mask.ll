; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On AArch64, the overflow of umul.with.overflow by -1 is wrong as a gather's mask.

target triple = "aarch64-unknown-linux-gnu"

declare { <2 x i32>, <2 x i1> } @llvm.umul.with.overflow.v2i32(<2 x i32>, <2 x i32>)

declare <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr>, <2 x i1>, <2 x i8>)

define <2 x i8> @f(<2 x i32> %x, <2 x ptr> %y) #0 {
  %v1 = call { <2 x i32>, <2 x i1> } @llvm.umul.with.overflow.v2i32(<2 x i32> splat (i32 -1), <2 x i32> %x)
  %v2 = extractvalue { <2 x i32>, <2 x i1> } %v1, 1
  %v3 = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> %y, <2 x i1> %v2, <2 x i8> zeroinitializer)
  ret <2 x i8> %v3
}

attributes #0 = { "target-features"="+sve" }
