; buggy: 22
; fixed: none
; passes: -O2
; kind: codegen
; why: A counter's first value is lost when its step is poison.

define i8 @f(i1 %x) {
entry:
  br label %b1

b1:
  %v1 = phi i8 [ 0, %entry ], [ %v2, %b1 ]
  %v2 = add i8 %v1, poison
  br i1 %x, label %b1, label %b2

b2:
  ret i8 %v1
}
