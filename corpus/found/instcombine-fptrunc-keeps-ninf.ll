; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: An fadd ninf that is narrowed may now overflow.

define half @f(half %x) {
  %v1 = fpext half %x to float
  %v2 = fadd ninf float %v1, 65504.0
  %v3 = fptrunc float %v2 to half
  ret half %v3
}
