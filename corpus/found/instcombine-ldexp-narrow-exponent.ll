; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: A narrow exponent of ldexp is read as unsigned.

declare half @llvm.ldexp.f16.i4(half, i4)

define half @f(half %x) {
  %v1 = call half @llvm.ldexp.f16.i4(half %x, i4 -1)
  ret half %v1
}
