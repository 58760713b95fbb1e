; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On Arm, <1 x half> is passed as a float, which quiets a signalling NaN.

target triple = "armv7-unknown-linux-gnueabihf"

define half @f(<1 x half> %x) #0 {
  %v1 = extractelement <1 x half> %x, i32 0
  ret half %v1
}

attributes #0 = { "target-features"="+vfp4" }
