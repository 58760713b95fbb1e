; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: An unused lane of a masked.load's pass-through becomes poison, and the call keeps noundef.

declare <2 x double> @llvm.masked.load.v2f64.p0(ptr, <2 x i1>, <2 x double>)

define <2 x double> @f(ptr %x, <2 x i1> %y) {
  %v1 = call noundef <2 x double> @llvm.masked.load.v2f64.p0(ptr %x, <2 x i1> %y, <2 x double> zeroinitializer)
  %v2 = shufflevector <2 x double> %v1, <2 x double> zeroinitializer, <2 x i32> zeroinitializer
  ret <2 x double> %v2
}
