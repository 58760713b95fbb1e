; buggy: 22
; fixed: none
; passes: attributor
; kind: wrong
; why: A recursive call is replaced by one of its arguments.

define i32 @f(i32 %x, i32 %y) {
entry:
  %v1 = icmp eq i32 %x, 0
  br i1 %v1, label %b1, label %b2

b1:
  ret i32 %y

b2:
  %v2 = add i32 1, %y
  %v3 = call i32 @f(i32 %y, i32 %v2)
  ret i32 %v3
}
