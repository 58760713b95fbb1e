; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: A splat of a bitcast <2 x i128> cannot be selected.

target triple = "i686-unknown-linux-gnu"

define <4 x i64> @f(<2 x i128> %x, <4 x i64> %y) "target-features"="+sse2" {
  %v1 = bitcast <2 x i128> %x to <4 x i64>
  %v2 = shufflevector <4 x i64> %v1, <4 x i64> %y, <4 x i32> zeroinitializer
  ret <4 x i64> %v2
}
