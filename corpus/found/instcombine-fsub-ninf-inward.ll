; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: The ninf of an fsub is copied to the fsub that feeds it.

define half @f(half %x) {
  %v1 = fsub half %x, %x
  %v2 = fsub ninf half 0xH0000, %v1
  ret half %v2
}
