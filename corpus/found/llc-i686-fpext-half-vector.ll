; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: On i686 without SSE2, a <2 x half> argument crashes type legalization.

target triple = "i686-unknown-linux-gnu"

define <2 x float> @f(<2 x half> %x) {
  %v1 = fpext <2 x half> %x to <2 x float>
  ret <2 x float> %v1
}
