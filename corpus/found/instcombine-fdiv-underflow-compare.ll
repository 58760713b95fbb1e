; buggy: 22
; fixed: none
; passes: instcombine
; kind: wrong
; why: The sign test of C / x becomes one of x, though the quotient may underflow to zero.

define i1 @f(half %x) {
  %v1 = fdiv ninf half 0xH0001, %x
  %v2 = fcmp ninf olt half %v1, 0xH0000
  ret i1 %v2
}
