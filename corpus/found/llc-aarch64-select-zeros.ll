; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On AArch64 and RISC-V, a select on a compare becomes a minimum, which gives the other zero.

target triple = "aarch64-unknown-linux-gnu"

define half @f(half %x, half %y) #0 {
  %v1 = fcmp nnan olt half %x, %y
  %v2 = select i1 %v1, half %x, half %y
  ret half %v2
}

attributes #0 = { "target-features"="+sve" }
