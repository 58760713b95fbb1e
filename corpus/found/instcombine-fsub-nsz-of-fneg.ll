; buggy: 23
; fixed: none
; passes: instcombine
; kind: wrong
; why: -y - x becomes -(y + x), which gives the other zero, though the nsz of 23 frees only an operand's sign.

define half @f(half %x, half %y) {
  %v1 = fneg half %y
  %v2 = fsub nsz half %v1, %x
  ret half %v2
}
