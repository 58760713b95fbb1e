; buggy: 22
; fixed: none
; passes: early-cse
; kind: wrong
; why: maxnum of a number is taken never to be a NaN, though a signalling one makes it so.

declare double @llvm.maxnum.f64(double, double)

define double @f(double %x) {
  %v1 = call double @llvm.maxnum.f64(double %x, double 0.000000e+00)
  %v2 = fcmp uno double %v1, 0.000000e+00
  %v3 = select i1 %v2, double 0.000000e+00, double %v1
  ret double %v3
}
