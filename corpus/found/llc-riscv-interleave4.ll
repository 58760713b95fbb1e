; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: interleave4 of fixed vectors puts lanes in the wrong places when a vector register has more than 128 bits.

target triple = "riscv64-unknown-linux-gnu"

declare <8 x i32> @llvm.vector.interleave4.v8i32(<2 x i32>, <2 x i32>, <2 x i32>, <2 x i32>)

define <8 x i32> @f(<2 x i32> %x, <2 x i32> %y, <2 x i32> %z, <2 x i32> %w) #0 {
  %v1 = call <8 x i32> @llvm.vector.interleave4.v8i32(<2 x i32> %x, <2 x i32> %y, <2 x i32> %z, <2 x i32> %w)
  ret <8 x i32> %v1
}

attributes #0 = { "target-features"="+v" }
