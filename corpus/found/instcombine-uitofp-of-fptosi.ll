; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: uitofp of a negative fptosi is taken to be exact as a float.

define double @f(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = uitofp i32 %v1 to double
  %v3 = fptrunc double %v2 to float
  %v4 = fpext float %v3 to double
  ret double %v4
}
