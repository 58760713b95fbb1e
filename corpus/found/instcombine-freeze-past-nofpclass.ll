; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: freeze is pushed past a call whose nofpclass makes poison.

declare double @llvm.fabs.f64(double)

define double @f(double %x) {
  %v1 = call nofpclass(qnan pzero sub norm) double @llvm.fabs.f64(double %x)
  %v2 = freeze double %v1
  ret double %v2
}
