; buggy: 22
; fixed: none
; passes: slp-vectorizer
; kind: wrong
; why: A lane that is only copied goes through another lane's fadd nnan.

define double @f(double %x, double %y) {
  %v1 = fadd nnan double %x, 0.000000e+00
  %v2 = fdiv double 0.000000e+00, %v1
  %v3 = fdiv double 0.000000e+00, %y
  %v4 = fadd double %v2, %v3
  ret double %v4
}
