; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: On PowerPC, a select on fcmp olt becomes xsmindp, which gives a NaN for a signalling one.

target triple = "powerpc64le-unknown-linux-gnu"

define float @f(float %x) {
  %v1 = fcmp olt float %x, 0x3FD5555540000000
  %v2 = select i1 %v1, float %x, float 0x3FD5555540000000
  ret float %v2
}
