; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A third floating-point result is returned through the x87, which quiets a signalling NaN.

define { float, float, float } @f({ float, float, float } %x) {
  ret { float, float, float } %x
}
