; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On Arm, fneg of an fma becomes vfnma, which gives the other zero.

target triple = "armv7-unknown-linux-gnueabihf"

declare double @llvm.fma.f64(double, double, double)

define double @f(double %x, double %y) #0 {
  %v1 = call double @llvm.fma.f64(double %x, double %y, double 0.000000e+00)
  %v2 = fneg double %v1
  ret double %v2
}

attributes #0 = { "target-features"="+vfp4" }
