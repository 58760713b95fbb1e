; buggy: 22
; fixed: none
; passes: tailcallelim
; kind: wrong
; why: The accumulator is reassociated and keeps its nsw.

define i8 @f(i32 %x, i8 %y) {
entry:
  %v1 = icmp eq i32 %x, 0
  br i1 %v1, label %b1, label %b2

b1:
  ret i8 0

b2:
  %v2 = add i32 %x, 1
  %v3 = call i8 @f(i32 %v2, i8 %y)
  %v4 = mul nsw i8 %v3, %y
  ret i8 %v4
}
