; buggy: 22
; fixed: none
; passes: instsimplify
; kind: wrong
; why: fabs is dropped after an operation whose nsz may give -0.0.

declare half @llvm.fabs.f16(half)

define half @f(half %x) {
  %v1 = fmul nnan nsz half %x, %x
  %v2 = call half @llvm.fabs.f16(half %v1)
  ret half %v2
}
