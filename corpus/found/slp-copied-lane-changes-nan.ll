; buggy: 22
; fixed: none
; passes: slp-vectorizer
; kind: wrong
; why: A lane that is only copied goes through fadd x, -0.0, which may change a NaN's bits.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x double> @f(<2 x double> %x) {
  %v1 = extractelement <2 x double> %x, i32 0
  %v2 = fadd double %v1, 0.000000e+00
  %v3 = insertelement <2 x double> zeroinitializer, double %v2, i32 0
  %v4 = extractelement <2 x double> %x, i32 1
  %v5 = insertelement <2 x double> %v3, double %v4, i32 1
  ret <2 x double> %v5
}
