; buggy: 22
; fixed: none
; passes: sroa
; kind: wrong
; why: A volatile store of an integer becomes one of a float, which the LangRef forbids.

define double @f(double %x, i64 %y) {
  %v1 = alloca double, align 8
  store double %x, ptr %v1, align 8
  store volatile i64 %y, ptr %v1, align 8
  ret double %x
}
