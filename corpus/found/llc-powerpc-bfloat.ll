; buggy: 22
; fixed: none
; passes: -O2
; kind: crash
; why: On PowerPC, MIPS and SystemZ, operations on bfloat crash the back end.

target triple = "powerpc64le-unknown-linux-gnu"

define bfloat @f(bfloat %x) {
  %v1 = fneg bfloat %x
  ret bfloat %v1
}
