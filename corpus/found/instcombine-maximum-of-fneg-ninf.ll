; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: The ninf of an fneg moves to the fadd of an infinity under it, so a maximum loses its NaN.

declare half @llvm.maximum.f16(half, half)

define half @f(half %x, half %y) {
  %v1 = fadd half 0xH7C00, %x
  %v2 = fneg ninf nsz half %v1
  %v3 = call half @llvm.maximum.f16(half %v2, half %y)
  ret half %v3
}
