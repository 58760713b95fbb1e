; buggy: 22
; fixed: none
; passes: licm
; kind: wrong
; why: A store is hoisted above an inner loop that may never end.

define i32 @f(ptr %x, i1 %y) {
entry:
  br label %b1

b1:
  br label %b2

b2:
  br i1 %y, label %b2, label %b3

b3:
  store i32 0, ptr %x, align 4
  br label %b1
}
