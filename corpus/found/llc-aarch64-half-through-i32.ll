; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On AArch64, fptosi of a half to i32 and back is done in 16 bits.

target triple = "aarch64-unknown-linux-gnu"

define half @f(half %x) #0 {
  %v1 = fptosi half %x to i32
  %v2 = sitofp i32 %v1 to half
  ret half %v2
}

attributes #0 = { "target-features"="+fullfp16" }
