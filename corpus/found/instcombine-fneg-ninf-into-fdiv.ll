; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: The ninf of an fneg moves to the fdiv under it, and to its operand.

define half @f(half %x) {
  %v1 = fdiv half %x, %x
  %v2 = fneg ninf half %v1
  ret half %v2
}
