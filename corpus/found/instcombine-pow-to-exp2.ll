; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: pow of a power of two becomes exp2 of a rounded product, without fast-math flags.

declare double @llvm.pow.f64(double, double)

define double @f(double %x) {
  %v1 = call double @llvm.pow.f64(double 0x4350000000000000, double %x)
  ret double %v1
}
