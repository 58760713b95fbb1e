; buggy: 22
; fixed: none
; passes: -O2
; kind: hang
; why: On RISC-V, fptosi.sat to <2 x i1> never finishes compiling.

target triple = "riscv64-unknown-linux-gnu"

declare <2 x i1> @llvm.fptosi.sat.v2i1.v2f32(<2 x float>)

define <2 x i1> @f(<2 x float> %x) #0 {
  %v1 = call <2 x i1> @llvm.fptosi.sat.v2i1.v2f32(<2 x float> %x)
  ret <2 x i1> %v1
}

attributes #0 = { "target-features"="+v" }
