; buggy: 22
; fixed: none
; passes: function-attrs
; kind: wrong
; why: noundef is inferred for a call whose range makes poison.

define i8 @f1() {
  ret i8 0
}

define i8 @f() {
  %v1 = call range(i8 1, 8) i8 @f1()
  ret i8 %v1
}
