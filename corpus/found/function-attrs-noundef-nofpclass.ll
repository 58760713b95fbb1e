; buggy: 22
; fixed: none
; passes: function-attrs
; kind: wrong
; why: noundef is inferred for a result that nofpclass makes poison.

define nofpclass(zero) half @f() {
  ret half 0xH0000
}
