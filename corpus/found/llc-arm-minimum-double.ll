; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: On Arm and MIPS, minimum of double crashes instruction selection.

target triple = "armv7-unknown-linux-gnueabihf"

declare double @llvm.minimum.f64(double, double)

define double @f(double %x) {
  %v1 = call double @llvm.minimum.f64(double %x, double 0.000000e+00)
  ret double %v1
}
