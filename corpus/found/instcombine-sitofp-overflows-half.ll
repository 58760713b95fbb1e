; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: sitofp to half is taken to be exact, though it overflows.

define float @f(i23 %x) {
  %v1 = and i23 %x, -4096
  %v2 = sitofp i23 %v1 to half
  %v3 = fpext half %v2 to float
  ret float %v3
}
